package dom

import (
	"encoding/binary"
	"iter"
	"strconv"
	"strings"
)

// An element's data is a row of fields: its name if the tag has no atom, then a key and a value for
// each attribute. A field is a length and that many bytes. A length is one byte, or longField and four more.
const longField = 0xFF

func appendField(packed, field []byte) []byte {
	return append(appendLength(packed, len(field)), field...)
}

func appendLength(packed []byte, length int) []byte {
	if length < longField {
		return append(packed, byte(length))
	}
	return binary.LittleEndian.AppendUint32(append(packed, longField), uint32(length))
}

// fieldAt gives the bounds of the bytes of the field whose length stands at an offset.
func fieldAt(packed string, at int) (start, end int) {
	if length := int(packed[at]); length != longField {
		return at + 1, at + 1 + length
	}
	return at + 5, at + 5 + int(binary.LittleEndian.Uint32([]byte(packed[at+1:at+5])))
}

// keyBit hashes an attribute's name to one of 32 bits. The factors keep apart those that are asked for most, such as
// class and role.
func keyBit[T string | []byte](key T) uint32 {
	return 1 << ((3*uint(len(key)) + uint(key[0]) + 2*uint(key[len(key)-1])) % 32)
}

// Name is an element's tag name, and is empty for text.
func (n *Node) Name() string {
	if n.Tag != 0 || n.IsText || n.Data == "" {
		return n.Tag.String()
	}
	start, end := fieldAt(n.Data, 0)
	return n.Data[start:end]
}

// Attributes yields the keys and values of an element's attributes.
func (n *Node) Attributes() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for packed, at := n.packedAttributes(), 0; at < len(packed); {
			keyStart, keyEnd := fieldAt(packed, at)
			start, end := fieldAt(packed, keyEnd)
			if at = end; !yield(packed[keyStart:keyEnd], packed[start:end]) {
				return
			}
		}
	}
}

func (n *Node) Lookup(wanted string) (string, bool) {
	if n.Keys&keyBit(wanted) == 0 {
		return "", false
	}
	for packed, at := n.packedAttributes(), 0; at < len(packed); {
		keyStart, keyEnd := fieldAt(packed, at)
		start, end := fieldAt(packed, keyEnd)
		if at = end; keyEnd-keyStart == len(wanted) && packed[keyStart:keyEnd] == wanted {
			return packed[start:end], true
		}
	}
	return "", false
}

func (n *Node) packedAttributes() string {
	switch {
	case n.Keys == 0:
		return ""
	case n.Tag != 0:
		return n.Data
	}
	_, end := fieldAt(n.Data, 0)
	return n.Data[end:]
}

func (n *Node) Attr(key string) string {
	value, _ := n.Lookup(key)
	return value
}

// SetAttr gives an element with a known tag an attribute, in place of any of that name.
func (n *Node) SetAttr(key, value string) {
	packed := appendField(appendField(nil, []byte(key)), []byte(value))
	for oldKey, oldValue := range n.Attributes() {
		if oldKey != key {
			packed = appendField(appendField(packed, []byte(oldKey)), []byte(oldValue))
		}
	}
	n.Data, n.Keys = string(packed), n.Keys|keyBit(key)
}

func (n *Node) Has(key string) bool {
	_, found := n.Lookup(key)
	return found
}

// ClassOf cuts the class attribute short, since each child of an element may ask for it.
func ClassOf(n *Node) string {
	const longest = 400
	class := n.Attr("class")
	if len(class) > longest {
		return strings.ToValidUTF8(class[:longest], "")
	}
	return class
}

// Classes yields the names in a class attribute. Only ASCII white space parts them.
func Classes(attribute string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := 0, 0; start < len(attribute); start = end + 1 {
			for end = start; end < len(attribute) && !spaceBytes[attribute[end]]; {
				end++
			}
			if end > start && !yield(attribute[start:end]) {
				return
			}
		}
	}
}

// HasClass reports whether one of an element's classes is wanted.
func (n *Node) HasClass(wanted func(class string) bool) bool {
	for class := range Classes(ClassOf(n)) {
		if wanted(class) {
			return true
		}
	}
	return false
}

// LeadingNumber reads an attribute as a browser does, which ignores what follows the digits.
func LeadingNumber(value string, fallback int) int {
	if value == "" {
		return fallback
	}
	value = strings.TrimSpace(value)
	rest := strings.TrimLeft(strings.TrimLeft(value, "+-"), "0123456789")
	number, err := strconv.ParseInt(value[:len(value)-len(rest)], 10, 32)
	if err != nil {
		return fallback
	}
	return int(number)
}

// HasDeclaration reports whether a style attribute gives a property a value that starts as given.
func HasDeclaration(style, property, value string) bool {
	_, rest, found := strings.Cut(style, property)
	return found && strings.HasPrefix(strings.TrimLeft(rest, ": "), value)
}
