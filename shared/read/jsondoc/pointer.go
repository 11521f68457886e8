package jsondoc

import (
	"net/url"
	"strconv"
	"strings"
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
