package html

import (
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/chars"
)

// isInformative reports whether a field may tell a reader something, as those that search, sort or count do not.
func isInformative(field *node) bool {
	names := field.attr("name") + " " + field.attr("id") + " " + classOf(field)
	return !isHidden(field) && !hasHidingClass(classOf(field)) && !hasWord(names, "sort", "qty", "quantity", "search", "password", "token")
}

// input writes a box's state, or the value that a field shows. A page of account details is often a form.
func (r *renderer) input(n *node) {
	switch strings.ToLower(n.attr("type")) {
	case "checkbox", "radio":
		r.checkbox(n)
	case "", "text", "email", "tel", "url", "number", "date", "time", "datetime-local", "month", "week":
		r.fieldValue(n, n.attr("value"))
	}
}

func (r *renderer) fieldValue(field *node, value string) {
	if value = strings.TrimSpace(value); value != "" && value[0] != '<' && isInformative(field) {
		r.between(wordGap, func() { r.words(value) })
	}
}

// choices writes the chosen options of a drop-down list. Markdown also has the others, such as a
// product's sizes, unless the list is as long as one of countries or years.
func (r *renderer) choices(list *node) {
	const mostOptions, longestOption = 25, 100
	var options, chosen []string
	list.walk(0, func(n *node) bool {
		if n.tag != atom.Option {
			return true
		}
		text := chars.Clip(oneLine(n.rawText(0)), longestOption)
		if value, hasValue := n.lookup("value"); n.has("selected") && text != "" && (value != "" || !hasValue) {
			chosen, text = append(chosen, text), text+" (selected)"
		}
		if text != "" && len(options) <= mostOptions {
			options = append(options, text)
		}
		return false
	})
	switch all := strings.Join(options, "; "); {
	case hasWord(all, "newest", "relevance", "alphabetically"): // These sort the page.
	case r.markdown && len(options) > 1 && len(options) <= mostOptions:
		r.fieldValue(list, "[Options: "+all+"]")
	default:
		r.fieldValue(list, strings.Join(chosen, "; "))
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
