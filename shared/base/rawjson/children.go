package rawjson

import (
	"cmp"
	"iter"
)

// Check is Validate for a text that must stay as it is. The text is UTF-8, and the value keeps its line breaks.
func Check(text []byte) (Value, error) {
	s := scanner{text: text, isReadOnly: true}
	start := s.skipSpace(0)
	end := s.value(start, 0, nil)
	if end == failed || s.skipSpace(end) != len(text) {
		return nil, cmp.Or(s.pastLimit, ErrSyntax)
	}
	return text[start:end:end], nil
}

// Children yields an object's names and values, or an array's elements with a nil name, however many there are.
func (v Value) Children() iter.Seq2[Value, Value] {
	return func(yield func(name, value Value) bool) {
		if kind := v.Kind(); kind == KindObject || kind == KindArray {
			v.visit(kind, yield)
		}
	}
}
