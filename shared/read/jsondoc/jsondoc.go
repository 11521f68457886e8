// Package jsondoc finds the way in JSON: its shape, the value at a pointer, the values that fit a query,
// and the address of the next page. It works on the text, which it neither decodes nor changes, and does no I/O.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"
	"strings"

	"foura-mcp/shared/base/rawjson"
)

// A Document is one valid JSON value, or JSON Lines, which count as the array of their values.
type Document struct {
	Text    []byte
	IsLines bool
}

// Parse reads JSON, or else JSON Lines. The error is rawjson.ErrSyntax, or wraps rawjson.ErrLimit.
func Parse(text []byte) (Document, error) {
	value, err := rawjson.Check(text)
	if err == nil {
		return Document{Text: value}, nil
	}
	if lines, linesErr := ParseLines(text); linesErr == nil {
		return lines, nil
	}
	return Document{}, err
}

// ParseLines reads JSON Lines, of which there may be one or none.
func ParseLines(text []byte) (Document, error) {
	lines := Document{Text: text, IsLines: true}
	for _, line := range lines.Children() {
		if _, err := rawjson.Check(line.Text); err != nil {
			return Document{}, err
		}
	}
	return lines, nil
}

// StartsAsJSON reports whether a text opens an object or an array.
func StartsAsJSON(text []byte) bool {
	text = bytes.TrimLeft(text, whiteSpace)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

const whiteSpace = " \t\r\n"

// Kind tells the value's type.
func (d Document) Kind() rawjson.Kind {
	if d.IsLines {
		return rawjson.KindArray
	}
	return rawjson.Value(d.Text).Kind()
}

func (d Document) isContainer() bool {
	return d.Kind() == rawjson.KindArray || d.Kind() == rawjson.KindObject
}

// Children yields an object's names and values, or an array's elements with a nil name.
func (d Document) Children() iter.Seq2[rawjson.Value, Document] {
	return func(yield func(rawjson.Value, Document) bool) {
		if !d.IsLines {
			for name, value := range rawjson.Value(d.Text).Children() {
				if !yield(name, Document{Text: value}) {
					return
				}
			}
			return
		}
		for line := range bytes.Lines(d.Text) {
			if line = bytes.Trim(line, whiteSpace); len(line) > 0 && !yield(nil, Document{Text: line}) {
				return
			}
		}
	}
}

// Len counts the children.
func (d Document) Len() (count int) {
	for range d.Children() {
		count++
	}
	return count
}

// AppendCompact appends the value without its white space. JSON Lines stay lines.
func (d Document) AppendCompact(text []byte) []byte {
	if d.IsLines {
		return append(text, d.Text...)
	}
	buffer := bytes.NewBuffer(text)
	_ = json.Compact(buffer, d.Text) // A Document is valid.
	return buffer.Bytes()
}

// isShorterThan reports whether the value has fewer bytes than that, not counting white space.
func (d Document) isShorterThan(size int) bool {
	if len(d.Text) < size {
		return true
	}
	for _, c := range d.Text {
		if c > ' ' {
			size--
		}
		if size == 0 {
			return false
		}
	}
	return true
}

// memberPath extends a path, as jq writes it, by a member's name. The root's path is empty.
func memberPath(path, name string) string {
	isPlain := name != "" && name[0] > '9' && !strings.ContainsFunc(name, func(c rune) bool {
		return c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9')
	})
	if isPlain {
		return path + "." + name
	}
	return shownPath(path) + "[" + string(rawjson.String(name)) + "]"
}

func elementPath(path string, index int) string {
	return shownPath(path) + "[" + strconv.Itoa(index) + "]"
}

func shownPath(path string) string {
	if path == "" {
		return "."
	}
	return path
}
