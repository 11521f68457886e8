package html

import (
	"encoding/binary"
	"iter"
	"strings"
)

// An element's data is a row of fields: its name if the tag has no atom, then a key and a value for
// each attribute. A field is a length and that many bytes. A length is one byte, or longField and four more.
const longField = 0xFF

func appendField(packed, field []byte) []byte {
	if len(field) < longField {
		return append(append(packed, byte(len(field))), field...)
	}
	return append(binary.LittleEndian.AppendUint32(append(packed, longField), uint32(len(field))), field...)
}

func cutField(packed string) (field, rest string) {
	start, length := 1, int(packed[0])
	if length == longField {
		start, length = 5, int(binary.LittleEndian.Uint32([]byte(packed[1:5])))
	}
	return packed[start : start+length], packed[start+length:]
}

// keyBit hashes an attribute's name to one of 32 bits. The factors keep apart those that are asked for most, such as class and role.
func keyBit[T string | []byte](key T) uint32 {
	return 1 << ((3*uint(len(key)) + uint(key[0]) + 2*uint(key[len(key)-1])) % 32)
}

// name is an element's tag name, and is empty for text.
func (n *node) name() string {
	if n.tag != 0 || n.isText || n.data == "" {
		return n.tag.String()
	}
	name, _ := cutField(n.data)
	return name
}

// attributes yields the keys and values of an element's attributes.
func (n *node) attributes() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		if n.keys == 0 {
			return
		}
		var key, value string
		rest := n.data
		if n.tag == 0 {
			_, rest = cutField(rest)
		}
		for rest != "" {
			key, rest = cutField(rest)
			value, rest = cutField(rest)
			if !yield(key, value) {
				return
			}
		}
	}
}

func (n *node) lookup(wanted string) (string, bool) {
	if n.keys&keyBit(wanted) != 0 {
		for key, value := range n.attributes() {
			if key == wanted {
				return value, true
			}
		}
	}
	return "", false
}

func (n *node) attr(key string) string {
	value, _ := n.lookup(key)
	return value
}

func (n *node) has(key string) bool {
	_, found := n.lookup(key)
	return found
}

// classOf cuts the class attribute short, since each child of an element may ask for it.
func classOf(n *node) string {
	const longest = 400
	class := n.attr("class")
	if len(class) > longest {
		return strings.ToValidUTF8(class[:longest], "")
	}
	return class
}

// hasClass reports whether one of an element's classes is wanted.
func (n *node) hasClass(wanted func(class string) bool) bool {
	for class := range strings.FieldsSeq(classOf(n)) {
		if wanted(class) {
			return true
		}
	}
	return false
}
