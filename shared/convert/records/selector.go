package records

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/selector"
)

// matches returns the elements that a selector picks and that show some text or a picture.
func (p *page) matches(wanted string) (shown []*dom.Node, err error) {
	all, err := selector.Select(p.ctx, p.doc.Root, wanted)
	return slices.DeleteFunc(all, func(n *dom.Node) bool {
		return !isShown(n) || n.Chars == 0 && !n.Marked(dom.HoldsPicture) && !isLink(n)
	}), err
}

func isShown(n *dom.Node) bool {
	for n != nil && !n.Marked(unseen) {
		n = n.Parent
	}
	return n == nil
}

// selectorsFor returns selectors that may pick a list's elements, with the simplest first.
func (p *page) selectorsFor(l list) (tries []string) {
	const mostItems = 4
	first, last := l.elements[0], l.elements[len(l.elements)-1]
	items := l.items[:min(len(l.items), mostItems)]
	if l.isTables {
		items = []string{nameOf(first), tagOf(first)}
	}
	holder := first.Parent
	for _, n := range l.elements {
		for !holder.Holds(n.Parent) {
			holder = holder.Parent
		}
	}
	try := func(prefix string) {
		for _, item := range items {
			if prefix != "" || l.isTables || item == "pre" || strings.ContainsAny(item, ".[") {
				tries = append(tries, prefix+item)
			}
		}
	}
	try("")
	if names := namesFor(first.Parent); len(names) > 0 {
		try(names[0] + " > ")
	}
	areSiblings := !slices.ContainsFunc(l.elements, func(n *dom.Node) bool { return n.Parent != holder })
	switch path := p.pathTo(holder); {
	case len(l.elements) == 1 && l.isTables:
		tries = append(tries, p.pathTo(first))
	case areSiblings && l.isTables:
		tries = append(tries, fmt.Sprintf("%s > %s:nth-of-type(n+%d):nth-of-type(-n+%d)",
			path, tagOf(first), placeOf(first), placeOf(last)))
	case areSiblings:
		try(anchorOf(holder, nil))
		try(path + " > ")
	default:
		try(anchorOf(first.Parent, nil))
		try(path + " ")
		try(path + " " + anchorOf(first.Parent, holder))
	}
	return slices.Compact(tries)
}

// selectorFor returns a selector for a list's elements, by names that the site's other pages are likely to share.
// If none picks just those, it picks others like them too.
func (p *page) selectorFor(l list) string {
	tries := p.selectorsFor(l)
	best, fewest := tries[len(tries)-1], -1
	wanted := setOf(l.elements)
	for _, try := range tries {
		found, _ := p.matches(try)
		hits := count(found, func(n *dom.Node) bool { return wanted[n] })
		errors := len(wanted) - hits + count(found, func(n *dom.Node) bool { return !wanted[n] && n.Chars > 0 })
		if hits > 0 && (fewest < 0 || errors < fewest) {
			best, fewest = try, errors
		}
		if fewest == 0 {
			break
		}
	}
	return best
}

func setOf(nodes []*dom.Node) map[*dom.Node]bool {
	set := make(map[*dom.Node]bool, len(nodes))
	for _, n := range nodes {
		set[n] = true
	}
	return set
}

// anchorOf leads down to n's children from its nearest ancestor with a class, or from just below top.
func anchorOf(n, top *dom.Node) (path string) {
	const longest = 4
	for depth := 0; n != top && n != nil && depth < longest; n, depth = n.Parent, depth+1 {
		name := nameOf(n)
		if path = name + " > " + path; strings.Contains(name, ".") {
			break
		}
	}
	return path
}

// pathTo returns a selector for one element alone.
func (p *page) pathTo(n *dom.Node) string {
	uses := map[string]int{}
	for outer := n; outer != nil; outer = outer.Parent {
		for _, name := range namesFor(outer) {
			uses[name] = 0
		}
	}
	p.doc.Body.Walk(0, func(n *dom.Node) bool {
		for _, name := range namesFor(n) {
			if used, isWanted := uses[name]; isWanted {
				uses[name] = used + 1
			}
		}
		return true
	})
	path := ""
	for ; n.Parent != nil && n != p.doc.Body; n = n.Parent {
		for _, name := range namesFor(n) {
			if uses[name] == 1 {
				return name + path
			}
		}
		step := tagOf(n)
		for sibling := range n.Parent.Children(0) {
			if sibling != n && sibling.Name() == n.Name() {
				step = fmt.Sprintf("%s:nth-of-type(%d)", tagOf(n), placeOf(n))
				break
			}
		}
		path = " > " + step + path
	}
	return "body" + path
}

// placeOf counts an element among its siblings with the same tag, from 1.
func placeOf(n *dom.Node) int {
	place := 1
	for sibling := n.Parent.First; sibling != n; sibling = sibling.Next {
		if sibling.Name() == n.Name() {
			place++
		}
	}
	return place
}

// namesFor returns the simple selectors that may stand for an element, the likeliest to last first.
func namesFor(n *dom.Node) (names []string) {
	if n.Tag == atom.Main {
		names = append(names, "main")
	}
	if id := n.Attr("id"); isLasting(id) && !strings.ContainsAny(id, "0123456789") {
		names = append(names, "#"+id)
	}
	for _, class := range classesOf(n) {
		names = append(names, tagOf(n)+"."+class)
	}
	return names
}

// nameOf is an element's tag with its first class.
func nameOf(n *dom.Node) string {
	if classes := classesOf(n); len(classes) > 0 {
		return tagOf(n) + "." + classes[0]
	}
	return tagOf(n)
}

func tagOf(n *dom.Node) string {
	if n.Tag == 0 && !isLasting(n.Name()) {
		return "*"
	}
	return n.Name()
}

// classesOf returns the first few classes that say what an element is, and not which one or in what state.
func classesOf(n *dom.Node) (classes []string) {
	const most = 5
	for class := range dom.Classes(dom.ClassOf(n)) {
		if len(classes) < most && isLasting(class) && !isState(class) {
			classes = append(classes, class)
		}
	}
	return classes
}

// isLasting is true of a name that a selector can spell as it is, unless it ends in a serial number.
func isLasting(name string) bool {
	const longest, longestNumber = 80, 2
	if name == "" || len(name) > longest || name[0] == '-' || dom.IsDigit(name[0]) {
		return false
	}
	for _, c := range []byte(name) {
		if lower := c | ' '; (lower < 'a' || lower > 'z') && !dom.IsDigit(c) && c != '-' && c != '_' {
			return false
		}
	}
	stem := strings.TrimRight(name, "0123456789")
	return len(name)-len(stem) <= longestNumber || !strings.HasSuffix(stem, "-") && !strings.HasSuffix(stem, "_")
}

func isState(class string) bool {
	switch class {
	case "odd", "even", "first", "last", "active", "selected", "current", "alt", "clearfix":
		return true
	}
	return strings.HasPrefix(class, "is-") || strings.HasPrefix(class, "has-")
}
