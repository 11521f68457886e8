package object

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// A Value is a float64, a string, a Name, a Keyword, a reference, a []Value, a *Dict, or nil.
type Value any

type (
	// A Name is written with a slash before it, which it does not include.
	Name string
	// A Keyword is a bare word, such as true.
	Keyword   string
	reference int
)

// A Dict is a dictionary, or a stream and its dictionary. A nil *Dict is an empty one.
type Dict struct {
	entries map[Name]Value
	// stream is the data as the file has it.
	stream []byte
	owner  objectID
	// isCutOff is set if the file ends within the stream.
	isCutOff bool
}

// dictCost is the memory that an empty Dict takes.
const dictCost = 400

// Get returns an entry, which may be a reference. The methods of File follow references.
func (d *Dict) Get(key Name) Value {
	if d == nil {
		return nil
	}
	return d.entries[key]
}

// A parser builds values from tokens. What it builds is kept until the file is dropped.
type parser struct {
	*Lexer
	// decrypt, when set, is applied to each string.
	decrypt func([]byte) []byte
}

func (p parser) value(token Token, depth int) Value {
	if !p.budget.Reserve(ItemCost + len(token.Text)) {
		return nil
	}
	switch token.Kind {
	case NumberToken:
		return token.Number
	case NameToken:
		return Name(token.Text)
	case StringToken:
		if p.decrypt != nil {
			return string(p.decrypt(token.Text))
		}
		return string(token.Text)
	case ArrayStart:
		return p.items(ArrayEnd, depth)
	case DictStart:
		return p.dict(depth)
	}
	if token.Is("null") {
		return nil
	}
	return Keyword(token.Text)
}

// items reads values up to a closing token, and folds each "12 0 R" into a reference.
func (p parser) items(closing Kind, depth int) []Value {
	var items []Value
	for depth < MaxNesting {
		token := p.Next()
		switch last := len(items) - 1; {
		case token.Kind == End, token.Kind == closing, token.Is("endobj"):
			return items
		case token.Is("R") && last >= 1:
			number, _ := items[last-1].(float64)
			items = append(items[:last-1], reference(number))
			p.budget.Release(ItemCost)
		default:
			items = append(items, p.value(token, depth+1))
		}
	}
	return nil
}

func (p parser) dict(depth int) *Dict {
	items := p.items(DictEnd, depth)
	p.budget.Reserve(dictCost)
	d := &Dict{entries: make(map[Name]Value, len(items)/2)}
	for i := 0; i+1 < len(items); i++ {
		if key, ok := items[i].(Name); ok {
			i++
			d.entries[key] = items[i]
		}
	}
	return d
}

// Resolve follows a reference. An object is never itself a reference, so there are no cycles.
func (f *File) Resolve(v Value) Value {
	number, isReference := v.(reference)
	if !isReference {
		return v
	}
	if o := f.objects[int(number)]; o != nil {
		return f.load(o)
	}
	return nil
}

// Dict returns a dictionary or a stream. Like the methods below, it gives the zero value for any other type.
func (f *File) Dict(v Value) *Dict {
	d, _ := f.Resolve(v).(*Dict)
	return d
}

// Array charges for going through the items, since many objects may share one long array.
func (f *File) Array(v Value) []Value {
	items, _ := f.Resolve(v).([]Value)
	if !f.Spend(len(items) * ItemCost) {
		return nil
	}
	return items
}

// OneOrMany reads an entry that is either an array or its only item.
func (f *File) OneOrMany(v Value) []Value {
	if _, isArray := f.Resolve(v).([]Value); isArray || v == nil {
		return f.Array(v)
	}
	return []Value{v}
}

// Number returns an integer or a real.
func (f *File) Number(v Value) float64 {
	number, _ := f.Resolve(v).(float64)
	return number
}

// Bool reports whether a value is true.
func (f *File) Bool(v Value) bool {
	keyword, _ := f.Resolve(v).(Keyword)
	return keyword == "true"
}

// Tree yields the keys and values of a name tree or a number tree, whose nodes list them under Names or Nums.
func (f *File) Tree(root Value, list Name) iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		seen := map[*Dict]bool{nil: true}
		var descend func(node *Dict, depth int) (more bool)
		descend = func(node *Dict, depth int) bool {
			if seen[node] || depth > MaxNesting {
				return true
			}
			seen[node] = true
			for pairs := f.Array(node.Get(list)); len(pairs) >= 2; pairs = pairs[2:] {
				if !yield(pairs[0], pairs[1]) {
					return false
				}
			}
			for _, kid := range f.Array(node.Get("Kids")) {
				if !descend(f.Dict(kid), depth+1) {
					return false
				}
			}
			return true
		}
		descend(f.Dict(root), 0)
	}
}

// Name returns a name.
func (f *File) Name(v Value) Name {
	name, _ := f.Resolve(v).(Name)
	f.Spend(len(name))
	return name
}

// Bytes returns a string as it is.
func (f *File) Bytes(v Value) string {
	s, _ := f.Resolve(v).(string)
	f.Spend(len(s))
	return s
}

// Text decodes a string meant for people, which the caller keeps.
func (f *File) Text(v Value) string {
	s := f.Bytes(v)
	if s == "" || !f.Reserve(ItemCost+len(s)) {
		return ""
	}
	return DecodeText(s)
}

// DecodeText decodes a text string. It makes all white space plain, and drops control characters.
func DecodeText(s string) string {
	if units, found := strings.CutPrefix(s, "\xFE\xFF"); found {
		s = FromUTF16(units)
	} else if !utf8.ValidString(s) {
		s = fromDocEncoding(s)
	}
	return strings.Map(func(c rune) rune {
		switch {
		case unicode.IsSpace(c):
			return ' '
		case unicode.IsControl(c), c == '\uFEFF':
			return -1
		}
		return c
	}, s)
}

// FromUTF16 decodes big-endian UTF-16.
func FromUTF16(s string) string {
	units := make([]uint16, len(s)/2)
	for i := range units {
		units[i] = uint16(s[2*i])<<8 | uint16(s[2*i+1])
	}
	return string(utf16.Decode(units))
}

// fromDocEncoding decodes PDFDocEncoding, which is Latin-1 but for the codes from 128 to 160.
func fromDocEncoding(s string) string {
	differences := []rune("•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\uFFFD€")
	var text strings.Builder
	for _, c := range []byte(s) {
		if place := int(c) - 128; place >= 0 && place < len(differences) {
			text.WriteRune(differences[place])
		} else {
			text.WriteRune(rune(c))
		}
	}
	return text.String()
}
