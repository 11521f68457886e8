// Package rawjson handles JSON as the bytes it arrived in. A page of several
// megabytes is validated once and passed on undecoded, and key order and large
// numbers survive.
package rawjson

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"
)

// Value is one valid JSON value with no space around it. Nil means absent.
type Value []byte

// Kind is a JSON type, named as in JSON Schema.
type Kind string

// The kinds. An absent value is KindNull.
const (
	KindNull    Kind = "null"
	KindBoolean Kind = "boolean"
	KindNumber  Kind = "number"
	KindString  Kind = "string"
	KindArray   Kind = "array"
	KindObject  Kind = "object"
)

// Kind tells the value's type.
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return KindNull
	}
	switch v[0] {
	case 'n':
		return KindNull
	case 't', 'f':
		return KindBoolean
	case '"':
		return KindString
	case '[':
		return KindArray
	case '{':
		return KindObject
	}
	return KindNumber
}

// Text decodes a string. It is empty for any other kind.
func (v Value) Text() string {
	if v.Kind() != KindString {
		return ""
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	return string(v.AppendText(make([]byte, 0, len(v))))
}

// Scalar returns a string's text, or any other value as it is written.
func (v Value) Scalar() string {
	if v.Kind() == KindString {
		return v.Text()
	}
	return string(v)
}

// Float reads a finite number, or a string that holds one.
func (v Value) Float() (float64, bool) {
	if kind := v.Kind(); kind != KindNumber && kind != KindString {
		return 0, false
	}
	return ParseFloat(v.Scalar())
}

// ParseFloat reads a finite number from text.
func ParseFloat(text string) (float64, bool) {
	if text == "" {
		return 0, false
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return 0, false
	}
	return f, true
}

// Members splits an object. It is nil for any other kind, and for one that is too wide.
func (v Value) Members() Object {
	s := scanner{text: v, split: KindObject}
	if v.Kind() != KindObject || s.value(0, 0) == failed {
		return nil
	}
	return s.members
}

// Elements splits an array. It is nil for any other kind, and for one that is too wide.
func (v Value) Elements() []Value {
	s := scanner{text: v, split: KindArray}
	if v.Kind() != KindArray || s.value(0, 0) == failed {
		return nil
	}
	return s.elements
}

// MarshalJSON lets a Value stand in a struct.
func (v Value) MarshalJSON() ([]byte, error) {
	if len(v) == 0 {
		return []byte("null"), nil
	}
	return v, nil
}

// UnmarshalJSON lets a Value stand in a struct.
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = bytes.Clone(text)
	return nil
}

// String encodes text, replacing any bytes that are not UTF-8.
func String(text string) Value {
	return AppendQuoted(make([]byte, 0, len(text)+len(text)/16+2), []byte(strings.ToValidUTF8(text, "\uFFFD")))
}

// Int encodes an integer.
func Int(n int) Value { return strconv.AppendInt(nil, int64(n), 10) }

// Float encodes a finite number.
func Float(f float64) Value { return strconv.AppendFloat(nil, f, 'f', -1, 64) }

// Bool encodes a boolean.
func Bool(b bool) Value { return strconv.AppendBool(nil, b) }

// Array encodes its elements as an array.
func Array(elements ...Value) Value {
	array := Value{'['}
	for i, element := range elements {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, element...)
	}
	return append(array, ']')
}

// Of encodes one of our own types. It panics on one that has no JSON form, which is a bug.
func Of(v any) Value {
	text, err := json.Append(nil, v, json.SortMapKeys)
	if err != nil {
		panic(err)
	}
	return text
}

// Member is one name and value of an object.
type Member struct {
	Name  string
	Value Value
}

// Object is an object's members in order.
type Object []Member

// Get returns the last value of that name, as JavaScript would, or nil.
func (o Object) Get(name string) Value {
	for _, member := range slices.Backward(o) {
		if member.Name == name {
			return member.Value
		}
	}
	return nil
}

// Set replaces every value of that name with one at the end. A nil value only removes.
func (o *Object) Set(name string, value Value) {
	*o = slices.DeleteFunc(*o, func(member Member) bool { return member.Name == name })
	if value != nil {
		*o = append(*o, Member{name, value})
	}
}

// SetText sets a string, unless it is empty.
func (o *Object) SetText(name, text string) {
	if text != "" {
		o.Set(name, String(text))
	}
}

// Value encodes the object.
func (o Object) Value() Value {
	parts := o.Parts()
	if len(parts) == 1 {
		return parts[0]
	}
	return bytes.Join(parts, nil)
}

// Parts encodes the object as pieces to be written in order. Long values are not copied.
func (o Object) Parts() [][]byte {
	const longValue = 1024
	size, count := len("{}"), 1
	for _, member := range o {
		if size += len(member.Name) + len(`,"":`) + 1; len(member.Value) < longValue {
			size += len(member.Value)
		} else {
			count += 2
		}
	}
	parts, piece := make([][]byte, 0, count), append(make([]byte, 0, size), '{')
	for i, member := range o {
		if i > 0 {
			piece = append(piece, ',')
		}
		piece = append(AppendQuoted(piece, []byte(member.Name)), ':')
		if len(member.Value) < longValue {
			piece = append(piece, member.Value...)
			continue
		}
		parts, piece = append(parts, slices.Clip(piece), member.Value), piece[len(piece):]
	}
	return append(parts, slices.Clip(append(piece, '}')))
}
