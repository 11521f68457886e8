package records

import (
	"net/url"
	"path"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
)

// An entry is a line of a web server's index of a folder, which is laid out with spaces in a pre element.
type entry struct {
	link       *dom.Node
	date, size string
}

// entriesOf returns the links of a pre element that have a day, a time and a size after them.
func entriesOf(pre *dom.Node) (entries []entry) {
	if pre.Tag != atom.Pre {
		return nil
	}
	for link := range pre.Children(unseen) {
		if !isLink(link) || link.Next == nil || !link.Next.IsText {
			continue
		}
		line, _, _ := strings.Cut(link.Next.Data, "\n")
		columns := strings.Fields(line)
		if len(columns) > 2 && isDate(columns[0]) && strings.Contains(columns[1], ":") {
			entries = append(entries, entry{link, columns[0] + " " + columns[1], columns[2]})
		}
	}
	return entries
}

// indexLists returns the index in a part of the page, if it has one.
func (p *page) indexLists(root *dom.Node) []list {
	pre := root.Find(unseen, func(n *dom.Node) bool { return n.Tag == atom.Pre && 2*n.Chars > root.Chars })
	if pre == nil || entriesOf(pre) == nil {
		return nil
	}
	size := len(entriesOf(pre))
	return []list{{
		elements: []*dom.Node{pre}, items: []string{"pre"}, size: size, score: p.tableScore(pre, size), canBeMain: true,
	}}
}

func (p *page) writeIndex(entries []entry) {
	for _, e := range entries {
		name := e.link.RawText(unseen)
		// A long name is cut short, and is whole only in the address.
		whole, err := url.PathUnescape(path.Base(e.link.Attr("href")))
		if err == nil && strings.HasSuffix(name, "..>") {
			name = whole
		}
		p.out.Add("title", name)
		if p.options.KeepURLs != document.NoURLs {
			p.out.Add("url", p.address(e.link))
		}
		p.out.Add("date", e.date)
		p.out.Add("size", e.size)
		if !p.out.End() {
			return
		}
	}
}
