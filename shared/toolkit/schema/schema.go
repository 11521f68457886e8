// Package schema describes a tool's arguments once, and from that both publishes
// their JSON Schema and reads what models really send.
package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/toolerr"
)

// A Reader returns a value in its canonical form, or nil if it amounts to nothing.
// The path names the value in errors.
type Reader func(path string, value rawjson.Value) (rawjson.Value, error)

// A Type is a published schema and the reader that enforces it.
type Type struct {
	// Schema lacks an object's properties, which Publish adds.
	Schema rawjson.Object
	// Brief, if set, is published in its place unless offer.Whole is. It leaves out what a model has no use for.
	Brief rawjson.Object
	Read  Reader
	// fields are an object's own.
	fields []Field
}

// Literal returns a Type with a hand-written schema.
func Literal(schema string, read Reader) Type {
	return Type{Schema: rawjson.Value(schema).Members(), Read: read}
}

// Then adds a step for the values that t accepts.
func (t Type) Then(next Reader) Type {
	first := t.Read
	t.Read = func(path string, value rawjson.Value) (rawjson.Value, error) {
		value, err := first(path, value)
		if value == nil || err != nil {
			return nil, err
		}
		return next(path, value)
	}
	return t
}

// With adds a keyword to the published schema.
func (t Type) With(keyword string, value rawjson.Value) Type {
	t.Schema = append(slices.Clip(t.Schema), rawjson.Member{Name: keyword, Value: value})
	return t
}

// Briefly sets Brief.
func (t Type) Briefly(schema string) Type {
	t.Brief = rawjson.Value(schema).Members()
	return t
}

// Mismatch is the error for a value that is not what was wanted. It quotes no string, which may be a secret.
func Mismatch(path, wanted string, value rawjson.Value) error {
	got := "a string that is not one"
	switch kind := value.Kind(); kind {
	case rawjson.KindArray, rawjson.KindObject:
		got = "this " + string(kind)
	case rawjson.KindBoolean, rawjson.KindNumber, rawjson.KindNull:
		got = chars.Clip(string(value), 24)
	}
	return toolerr.Invalid("%s must be %s, not %s", path, wanted, got)
}

// IsBlank reports whether a value is null or a string of nothing but spaces.
func IsBlank(value rawjson.Value) bool {
	return value.Kind() == rawjson.KindNull ||
		value.Kind() == rawjson.KindString && strings.TrimSpace(value.Text()) == ""
}

// Unwrap returns the array or object that a string holds, or else the value itself.
func Unwrap(value rawjson.Value) rawjson.Value {
	if value.Kind() != rawjson.KindString {
		return value
	}
	inner, _ := rawjson.Validate([]byte(value.Text()))
	if inner.Kind() == rawjson.KindArray || inner.Kind() == rawjson.KindObject {
		return inner
	}
	return value
}

// Verbatim is a string that is kept even when empty. Numbers and booleans become strings.
var Verbatim = Literal(`{"type":"string"}`, func(path string, value rawjson.Value) (rawjson.Value, error) {
	switch value.Kind() {
	case rawjson.KindNull:
		return nil, nil
	case rawjson.KindString:
		return value, nil
	case rawjson.KindNumber, rawjson.KindBoolean:
		return rawjson.String(string(value)), nil
	}
	return nil, Mismatch(path, "a string", value)
})

// Text is a string whose spaces count.
var Text = Verbatim.Then(func(_ string, value rawjson.Value) (rawjson.Value, error) {
	if string(value) == `""` {
		return nil, nil
	}
	return value, nil
})

// Word is a string without the spaces around it.
var Word = Normalised(func(_, word string) (string, error) { return word, nil })

// Normalised is a Word that is then checked and rewritten.
func Normalised(normalise func(path, word string) (string, error)) Type {
	return Verbatim.Then(func(path string, value rawjson.Value) (rawjson.Value, error) {
		text := value.Text()
		word := strings.TrimSpace(text)
		if word == "" {
			return nil, nil
		}
		word, err := normalise(path, word)
		if word != text {
			value = rawjson.String(word)
		}
		return value, err
	})
}

// Enum is one of some lower-case words, in any case.
func Enum(words ...string) Type {
	var published []rawjson.Value
	for _, word := range words {
		published = append(published, rawjson.String(word))
	}
	return Normalised(func(path, word string) (string, error) {
		if word = strings.ToLower(word); !slices.Contains(words, word) {
			return "", toolerr.Invalid("%s must be one of %s", path, strings.Join(words, ", "))
		}
		return word, nil
	}).With("enum", rawjson.Array(published...))
}

// Boolean is true or false.
var Boolean = Literal(`{"type":"boolean"}`, func(path string, value rawjson.Value) (rawjson.Value, error) {
	if IsBlank(value) {
		return nil, nil
	}
	if word := strings.ToLower(strings.TrimSpace(value.Scalar())); word == "true" || word == "false" {
		return rawjson.Value(word), nil
	}
	return nil, Mismatch(path, "true or false", value)
})

// Integer is a whole number in a range.
func Integer(least, most int) Type {
	plain := UnpublishedRange(least, most)
	t := plain.With("minimum", rawjson.Int(least)).With("maximum", rawjson.Int(most))
	if least <= 1 {
		t.Brief = plain.With("maximum", rawjson.Int(most)).Schema
	}
	return t
}

// UnpublishedRange is an Integer whose range is too obvious to spend a model's tokens on.
func UnpublishedRange(least, most int) Type {
	return Literal(`{"type":"integer"}`, func(path string, value rawjson.Value) (rawjson.Value, error) {
		if IsBlank(value) {
			return nil, nil
		}
		n, ok := value.Float()
		if !ok || n != math.Trunc(n) || n < float64(least) || n > float64(most) {
			if ok {
				value = rawjson.Float(n)
			}
			return nil, Mismatch(path, "a whole number from "+strconv.Itoa(least)+" to "+strconv.Itoa(most), value)
		}
		return rawjson.Int(int(n)), nil
	})
}

// ListOf is an array. A lone element stands for an array of one.
func ListOf(element Type) Type {
	return Literal(`{"type":"array"}`, func(path string, value rawjson.Value) (rawjson.Value, error) {
		if IsBlank(value) {
			return nil, nil
		}
		given := []rawjson.Value{Unwrap(value)}
		if given[0].Kind() == rawjson.KindArray {
			given = given[0].Elements()
		}
		var elements []rawjson.Value
		for i, value := range given {
			value, err := element.Read(path+"["+strconv.Itoa(i)+"]", value)
			if err != nil {
				return nil, err
			}
			if value != nil {
				elements = append(elements, value)
			}
		}
		return rawjson.Array(elements...), nil
	}).With("items", element.Publish(offer.Everything).Value())
}

// Distinct drops the later copies of an array's elements.
func Distinct(_ string, array rawjson.Value) (rawjson.Value, error) {
	seen := map[string]bool{}
	return rawjson.Array(slices.DeleteFunc(array.Elements(), func(element rawjson.Value) bool {
		isCopy := seen[string(element)]
		seen[string(element)] = true
		return isCopy
	})...), nil
}
