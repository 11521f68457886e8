package extract

import (
	"cmp"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/html/dom"
)

// A Trace records why the parts of one page were dropped.
type Trace struct {
	// Without names a rule that is switched off, to see what it does.
	Without string
	drops   map[*dom.Node][]*rule
}

func (t *Trace) record(n *dom.Node, why *rule) {
	if t == nil {
		return
	}
	if t.drops == nil {
		t.drops = map[*dom.Node][]*rule{}
	}
	t.drops[n] = append(t.drops[n], why)
}

// Explain gives a line for each part of the page that is left out: its rule, its element and the start of its text.
func (t *Trace) Explain(doc *dom.Page, part dom.Scope) []byte {
	const mostLines, longestText = 10_000, 80
	isRoot, holdsRoot := map[*dom.Node]bool{}, map[*dom.Node]bool{}
	for _, n := range part.Roots {
		for isRoot[n] = true; n != nil && !holdsRoot[n]; n = n.Parent {
			holdsRoot[n] = true
		}
	}
	var lines []string
	var visit func(n *dom.Node, isInside bool)
	visit = func(n *dom.Node, isInside bool) {
		isInside = isInside || isRoot[n]
		if holdsRoot[n] || isInside && !n.Marked(part.Omit) {
			for child := range n.Children(dom.Unreadable) {
				visit(child, isInside)
			}
		} else if text := dom.OneLine(n.RawText(dom.Unreadable)); text != "" && len(lines) < mostLines {
			lines = append(lines, t.reason(n, doc.Body, part.Omit)+"\t"+describe(n)+"\t"+chars.Clip(text, longestText))
		}
	}
	visit(doc.Body, false)
	if len(lines) == mostLines {
		lines = append(lines, "Later parts are not listed.")
	}
	return []byte(cmp.Or(strings.Join(lines, "\n"), "Nothing was left out."))
}

// reason names the first rule whose drop of n still stands, or else the last one that chose the root.
func (t *Trace) reason(n, body *dom.Node, omit dom.Mark) string {
	if n.Marked(dom.Hidden) {
		return n.HiddenBy().String()
	}
	for _, why := range t.drops[n] {
		if n.Marked(why.marks & omit) {
			return why.name
		}
	}
	if narrowings := t.drops[body]; len(narrowings) > 0 {
		return narrowings[len(narrowings)-1].name
	}
	return "selector"
}

// describe writes an element as a selector would.
func describe(n *dom.Node) string {
	const longest = 60
	name := cmp.Or(n.Name(), "text")
	if id := n.Attr("id"); id != "" {
		name += "#" + id
	}
	name = strings.Join(append([]string{name}, strings.Fields(dom.ClassOf(n))...), ".")
	return chars.Clip(dom.OneLine(name), longest)
}
