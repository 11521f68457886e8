package pdf

import (
	"bytes"
	"context"
	"maps"
	"strings"
	"unicode/utf8"
)

type objectID struct {
	number, generation int
}

// object is a numbered value, parsed when it is first asked for.
type object struct {
	id     objectID
	source []byte
	// position orders the versions of an object, of which the last one counts.
	position int
	// isPacked is set inside an object stream, which is decrypted as a whole.
	isPacked, isParsed bool
	value              value
}

const objectCost = 4 * itemCost

type file struct {
	budget
	objects map[int]*object
	trailer *dict
	cipher  *standardCipher
	// undecoded is why a stream was skipped, if one was.
	undecoded error
}

// open finds the objects by reading the file from start to end. The cross-reference table would
// save little, and it is the part that is most often wrong or cut off.
func open(ctx context.Context, source []byte) *file {
	f := &file{budget: budget{ctx: ctx}, objects: map[int]*object{}, trailer: &dict{entries: map[name]value{}}}
	var packs []*object
	var number, generation float64
	p := f.parser(source)
	for v := p.next(); v != nil; v = p.next() {
		switch v := v.(type) {
		case float64:
			number, generation = generation, v
		case *dict: // Only a trailer stands outside an object.
			f.addTrailer(v, p.size)
		case keyword:
			if v != "obj" {
				break
			}
			found := &object{id: objectID{int(number), int(generation)}, source: p.rest, position: len(source) - len(p.rest)}
			f.add(found)
			d, _ := p.objectBody(found.id).(*dict)
			switch d.get("Type") {
			case name("ObjStm"):
				packs = append(packs, found)
			case name("XRef"):
				f.addTrailer(d, p.size)
			case name("Catalog"):
				f.trailer.entries["Root"] = reference(number)
			}
		}
		p.size = 0
	}
	f.unlock()
	for _, pack := range packs {
		f.unpack(pack)
	}
	return f
}

func (f *file) parser(source []byte) *parser {
	return &parser{budget: &f.budget, rest: source}
}

func (f *file) addTrailer(trailer *dict, size int) {
	f.keep(size)
	maps.Copy(f.trailer.entries, trailer.entries)
}

func (f *file) add(o *object) {
	if old := f.objects[o.id.number]; f.keep(objectCost) && (old == nil || old.position <= o.position) {
		f.objects[o.id.number] = o
	}
}

// objectBody reads a value and the stream that may follow it.
func (p *parser) objectBody(id objectID) value {
	v := p.next()
	d, isDict := v.(*dict)
	if !isDict {
		return v
	}
	before := len(p.rest)
	if p.skipSpace(); p.skip("stream") {
		p.skip("\r")
		p.skip("\n")
		d.owner, d.stream = id, p.streamData(d)
	}
	p.spend(before - len(p.rest))
	return d
}

// streamData believes the declared length only if the stream ends there.
func (p *parser) streamData(d *dict) []byte {
	const end = "endstream"
	data := p.rest
	if length, ok := d.get("Length").(float64); ok && length >= 0 && length <= float64(len(data)) {
		after := data[int(length):]
		if bytes.Contains(after[:min(len(after), len("\r\n"+end))], []byte(end)) {
			p.rest = after
			return data[:int(length)]
		}
	}
	data, p.rest, _ = bytes.Cut(data, []byte(end))
	return bytes.TrimSuffix(data, []byte("\n"))
}

// unpack adds the objects of an object stream.
func (f *file) unpack(pack *object) {
	d, _ := f.load(pack).(*dict)
	data := f.decode(d)
	first := f.number(d.get("First"))
	if !f.keep(len(data)) || !(first >= 0 && first <= float64(len(data))) {
		return
	}
	index, bodies := f.parser(data[:int(first)]), data[int(first):]
	for {
		number, _ := index.next().(float64)
		offset, ok := index.next().(float64)
		if !ok || !(offset >= 0 && offset <= float64(len(bodies))) {
			return
		}
		f.add(&object{id: objectID{number: int(number)}, source: bodies[int(offset):], position: pack.position, isPacked: true})
	}
}

func (f *file) load(o *object) value {
	if !o.isParsed {
		p := f.parser(o.source)
		if f.cipher != nil && !o.isPacked {
			p.decrypt = func(text []byte) []byte { return f.cipher.decrypt(o.id, text) }
		}
		o.value, o.isParsed = p.objectBody(o.id), true
		f.keep(p.size)
	}
	return o.value
}

// resolve follows a reference. An object is never itself a reference, so there are no cycles.
func (f *file) resolve(v value) value {
	number, isReference := v.(reference)
	if !isReference {
		return v
	}
	if o := f.objects[int(number)]; o != nil {
		return f.load(o)
	}
	return nil
}

func (f *file) dict(v value) *dict {
	d, _ := f.resolve(v).(*dict)
	return d
}

// array charges for going through the items, since many objects may share one long array.
func (f *file) array(v value) []value {
	items, _ := f.resolve(v).([]value)
	if !f.spend(len(items) * itemCost) {
		return nil
	}
	return items
}

// oneOrMany reads an entry that is either an array or its only item.
func (f *file) oneOrMany(v value) []value {
	switch f.resolve(v).(type) {
	case nil, keyword:
		return nil
	case []value:
		return f.array(v)
	}
	return []value{v}
}

func (f *file) number(v value) float64 {
	number, _ := f.resolve(v).(float64)
	return number
}

func (f *file) name(v value) name {
	n, _ := f.resolve(v).(name)
	f.spend(len(n))
	return n
}

func (f *file) bytes(v value) string {
	s, _ := f.resolve(v).(string)
	return s
}

// text decodes a string meant for people, which the caller keeps.
func (f *file) text(v value) string {
	s := f.bytes(v)
	if s == "" || !f.keep(itemCost+len(s)) {
		return ""
	}
	if units, found := strings.CutPrefix(s, "\xFE\xFF"); found {
		return printable(fromUTF16(units))
	}
	if utf8.ValidString(s) {
		return printable(s)
	}
	return printable(fromDocEncoding(s))
}
