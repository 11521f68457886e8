// Package object reads the objects of a PDF file within a budget of work and memory: their syntax,
// compression and encryption. Nothing in it is safe for concurrent use.
package object

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
)

// Errors of Open.
var (
	ErrNotPDF    = errors.New("not a PDF")
	ErrEncrypted = errors.New("the PDF is encrypted and needs a password")
)

type objectID struct {
	number, generation int
}

// An indirect is a numbered value, parsed when it is first asked for.
type indirect struct {
	id     objectID
	source []byte
	// position orders the versions of an object, of which the last one counts.
	position int
	// isPacked is set inside an object stream, which is decrypted as a whole.
	isPacked, isParsed bool
	value              Value
}

const indirectCost = 4 * ItemCost

// A File is an open PDF. It refers to the source, which must not change.
type File struct {
	Budget
	Trailer *Dict

	objects  map[int]*indirect
	cipher   *standardCipher
	inflater io.ReadCloser
}

// Open finds the objects by skimming the file from start to end. The cross-reference table would
// save little, and it is the part that is most often wrong or cut off.
func Open(ctx context.Context, source []byte) (*File, error) {
	const latestHeader = 1024
	start := bytes.Index(source[:min(len(source), latestHeader)], []byte("%PDF-"))
	if start < 0 {
		return nil, ErrNotPDF
	}
	f := &File{
		Budget:  newBudget(ctx, len(source)),
		Trailer: &Dict{entries: map[Name]Value{}},
		objects: map[int]*indirect{},
	}
	packs := f.findObjects(source[start:])
	f.unlock()
	for _, pack := range packs {
		f.unpack(pack)
	}
	return f, f.Err()
}

// findObjects fills in the objects and the trailer, and returns the object streams.
func (f *File) findObjects(source []byte) (packs []*indirect) {
	var number, generation float64
	l := f.Lexer(source)
	for token := l.Next(); token.Kind != End; token = l.Next() {
		switch {
		case token.Kind == NumberToken:
			number, generation = generation, token.Number
		case token.Is("trailer"):
			f.addTrailer(parser{Lexer: l}.value(l.Next(), 0))
		case token.Is("obj"):
			found := &indirect{id: objectID{int(number), int(generation)}, source: l.rest, position: len(source) - len(l.rest)}
			f.add(found)
			switch string(l.skimObject()) {
			case "ObjStm":
				packs = append(packs, found)
			case "XRef":
				f.addTrailer(f.load(found))
			case "Catalog":
				f.Trailer.entries["Root"] = reference(number)
			}
		}
	}
	return packs
}

// skimObject moves past a dictionary and its stream without building them, and returns its Type.
func (l *Lexer) skimObject() (objectType []byte) {
	if l.Next().Kind != DictStart {
		return nil
	}
	var previous Token
	var length float64
	for depth := 1; depth > 0; {
		token := l.Next()
		isValue := depth == 1 && previous.Kind == NameToken
		switch {
		case token.Kind == End, token.Is("endobj"):
			return objectType
		case token.Kind == DictStart:
			depth++
		case token.Kind == DictEnd:
			depth--
		case isValue && string(previous.Text) == "Type":
			objectType = token.Text
		case isValue && string(previous.Text) == "Length":
			length = token.Number
		}
		previous = token
	}
	l.stream(length)
	return objectType
}

// stream reads the stream that may follow a dictionary. It believes the declared length only if the stream ends there.
func (l *Lexer) stream(length float64) (data []byte, isCutOff bool) {
	const end, bytesPerWork = "endstream", 16
	before := len(l.rest)
	l.skipSpace()
	l.budget.Spend(before - len(l.rest))
	if !l.skip("stream") {
		return nil, false
	}
	_ = l.skip(" \r") || l.skip("\r")
	l.skip("\n")
	data = l.rest
	if length > 0 && length <= float64(len(data)) {
		after := data[int(length):]
		if bytes.Contains(after[:min(len(after), len("\r\n"+end))], []byte(end)) {
			l.rest = after
			return data[:int(length)], false
		}
	}
	var found bool
	data, l.rest, found = bytes.Cut(data, []byte(end))
	l.budget.Spend(len(data) / bytesPerWork)
	return bytes.TrimSuffix(data, []byte("\n")), !found
}

func (f *File) addTrailer(v Value) {
	if trailer, ok := v.(*Dict); ok {
		maps.Copy(f.Trailer.entries, trailer.entries)
	}
}

func (f *File) add(o *indirect) {
	old := f.objects[o.id.number]
	if f.Reserve(indirectCost) && (old == nil || old.position <= o.position) {
		f.objects[o.id.number] = o
	}
}

// unpack adds the objects of an object stream.
func (f *File) unpack(pack *indirect) {
	d, _ := f.load(pack).(*Dict)
	data, _ := f.Decode(d) // Whatever needs a lost object reports it.
	first := f.Number(d.Get("First"))
	if !f.Reserve(cap(data)) || first < 0 || first > float64(len(data)) {
		return
	}
	index, bodies := f.Lexer(data[:int(first)]), data[int(first):]
	for {
		number, offset := index.Next().Number, index.Next()
		if offset.Kind != NumberToken || offset.Number < 0 || offset.Number > float64(len(bodies)) {
			return
		}
		f.add(&indirect{id: objectID{number: int(number)}, source: bodies[int(offset.Number):], position: pack.position, isPacked: true})
	}
}

func (f *File) load(o *indirect) Value {
	if o.isParsed {
		return o.value
	}
	p := parser{Lexer: f.Lexer(o.source)}
	if f.cipher != nil && !o.isPacked {
		p.decrypt = func(text []byte) []byte { return f.cipher.decrypt(o.id, text) }
	}
	o.value, o.isParsed = p.value(p.Next(), 0), true
	if d, isDict := o.value.(*Dict); isDict {
		d.owner = o.id
		// A length in another object is not followed, since that one could name a third, without end.
		length, _ := d.Get("Length").(float64)
		d.stream, d.isCutOff = p.stream(length)
	}
	return o.value
}
