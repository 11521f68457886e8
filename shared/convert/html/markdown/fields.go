package markdown

import (
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/html/dom"
)

// isInformative reports whether a field may tell a reader something, as those that search, sort or count do not.
func isInformative(field *dom.Node) bool {
	names := field.Attr("name") + " " + field.Attr("id") + " " + dom.ClassOf(field)
	return !dom.IsHidden(field) && !dom.HasHidingClass(dom.ClassOf(field)) && !dom.HasWord(names, "sort", "qty", "quantity", "search", "password", "token")
}

// input writes a box's state, or the value that a field shows. A page of account details is often a form.
func (r *renderer) input(n *dom.Node) {
	switch strings.ToLower(n.Attr("type")) {
	case "checkbox", "radio":
		r.checkbox(n)
	case "", "text", "email", "tel", "url", "number", "date", "time", "datetime-local", "month", "week":
		r.fieldValue(n, n.Attr("value"))
	}
}

func (r *renderer) fieldValue(field *dom.Node, value string) {
	if value = strings.TrimSpace(value); value != "" && value[0] != '<' && isInformative(field) {
		r.between(wordGap, func() { r.words(value) })
	}
}

// choices writes the chosen options of a drop-down list. Markdown also has the others, such as a
// product's sizes, unless the list is as long as one of countries or years.
func (r *renderer) choices(list *dom.Node) {
	const mostOptions, longestOption = 25, 100
	var options, chosen []string
	list.Walk(0, func(n *dom.Node) bool {
		if n.Tag != atom.Option {
			return true
		}
		text := chars.Clip(dom.OneLine(n.RawText(0)), longestOption)
		if value, hasValue := n.Lookup("value"); n.Has("selected") && text != "" && (value != "" || !hasValue) {
			chosen, text = append(chosen, text), text+" (selected)"
		}
		if text != "" && len(options) <= mostOptions {
			options = append(options, text)
		}
		return false
	})
	switch all := strings.Join(options, "; "); {
	case dom.HasWord(all, "newest", "relevance", "alphabetically"): // These sort the page.
	case r.markdown && len(options) > 1 && len(options) <= mostOptions:
		r.fieldValue(list, "[Options: "+all+"]")
	default:
		r.fieldValue(list, strings.Join(chosen, "; "))
	}
}
