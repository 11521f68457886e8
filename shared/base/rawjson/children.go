package rawjson

import (
	"iter"
)

// Check is Validate for a text that must stay as it is. The text is UTF-8, and the value keeps its line breaks.
func Check(text []byte) (Value, error) {
	return (&scanner{text: text, isReadOnly: true}).whole(nil)
}

// Children yields an object's names and values, or an array's elements with a nil name, however many there are.
func (v Value) Children() iter.Seq2[Value, Value] {
	return func(yield func(name, value Value) bool) {
		if kind := v.Kind(); kind == KindObject || kind == KindArray {
			v.visit(kind, yield)
		}
	}
}
