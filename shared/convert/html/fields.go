package html

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// choices writes the options of a drop-down list, such as a product's sizes. Long lists are of countries
// or years, and like those that sort a page or count items they tell a reader nothing.
func (r *renderer) choices(list *node) {
	const mostOptions, longestOption = 25, 100
	if !r.markdown || isHidden(list) || isCalled(list, "sort", "qty", "quantity") || hasWord(list.attr("name"), "sort", "qty", "quantity") {
		return
	}
	var options []string
	list.walk(0, func(n *node) bool {
		if n.tag != atom.Option {
			return len(options) <= mostOptions
		}
		if text := oneLine(n.rawText(0)); text != "" && len(text) <= longestOption && len(options) <= mostOptions {
			options = append(options, text)
		}
		return false
	})
	text := strings.Join(options, "; ")
	if len(options) > 1 && len(options) <= mostOptions && !hasWord(text, "newest", "relevance", "alphabetically") {
		r.between(wordGap, func() { r.words("[Options: " + text + "]") })
	}
}

// isShownText reports whether a text area shows several lines to read or copy, as that of a paste or a
// licence does. One that starts with a tag holds a template for a script.
func isShownText(area *node) bool {
	if area.first == nil || isHidden(area) || hasHidingClass(classOf(area)) {
		return false
	}
	text := strings.TrimSpace(area.first.data)
	return strings.Contains(text, "\n") && text[0] != '<'
}
