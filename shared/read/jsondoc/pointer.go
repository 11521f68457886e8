package jsondoc

import (
	"net/url"
	"strconv"
	"strings"

	"foura-mcp/shared/base/rawjson"
)

// At returns the value at a JSON pointer, written as in a URL's fragment. "/" is the root, unless that has such a key.
// If there is no such value, it returns the last one on the way, and the part of the pointer that leads to that.
func (d Document) At(pointer string) (value Document, reached string, found bool) {
	for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		child, hasChild := d.child(step)
		if unescaped, err := url.PathUnescape(step); err == nil && unescaped != step {
			// People leave a % unescaped too, so the step as it was written stays the second choice.
			if meant, hasMeant := d.child(unescaped); hasMeant {
				child, hasChild = meant, true
			}
		}
		if !hasChild {
			return d, reached, pointer == reached+"/"
		}
		d, reached = child, reached+"/"+step
	}
	return d, reached, true
}

// child finds a member or an element. Of two members with one name, the last counts, as it does in jq.
func (d Document) child(step string) (child Document, found bool) {
	step = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	wanted, err := strconv.Atoi(step)
	index := 0
	for name, value := range d.Children() {
		switch {
		case name == nil && err == nil && index == wanted:
			return value, true
		case name != nil && name.Text() == step:
			child, found = value, true
		}
		index++
	}
	return child, found
}

// WrappedList returns the pointer to the list that an object is there to carry, such as an API's "results", or "".
func (d Document) WrappedList() (pointer string) {
	const deepest = 3
	largest, total := 0, 0
	var search func(object Document, path string, depth int)
	search = func(object Document, path string, depth int) {
		for name, value := range object.Children() {
			if !value.isContainer() || 16*len(value.Text) < len(d.Text) {
				continue
			}
			at := path + "/" + url.PathEscape(escapeStep(name.Text()))
			if value.Kind() == rawjson.KindObject {
				if depth < deepest {
					search(value, at, depth+1)
				}
			} else if first, _ := value.child("0"); first.isContainer() {
				if total += len(value.Text); len(value.Text) > largest {
					pointer, largest = at, len(value.Text)
				}
			}
		}
	}
	if d.Kind() == rawjson.KindObject {
		search(d, "", 1)
	}
	if 2*largest <= total || 3*largest < len(d.Text) {
		return ""
	}
	return pointer
}

func escapeStep(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
}
