package passage

import (
	"bytes"
	"iter"
	"sort"
)

// A link is "[label](address)" in the text, or an image if it starts with "!".
type link struct {
	span
	labelEnd int
}

// A Link is a link of a Markdown text, with the words that say where it leads.
type Link struct {
	// Address is as written, so it may be relative.
	Address string `json:"address"`
	Label   string `json:"label,omitempty"`
	// Context is the text around the link on its line, and that of the list item or term that it is under.
	Context string `json:"context,omitempty"`
	// Heading is that of the link's section.
	Heading string `json:"heading,omitempty"`
}

// contextReach is how many bytes on each side of a link, and of its parent, go into its Context.
const contextReach = 160

// Links yields the document's links in order, without its images.
func (d *Document) Links() iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for _, l := range d.links {
			if d.text[l.start] == '!' {
				continue
			}
			found := Link{Address: d.address(l), Label: d.plain(span{l.start, runeStart(d.text, min(l.labelEnd, l.start+longestLead))})}
			found.Context, found.Heading = d.context(l), d.headingOver(l.start)
			if !yield(found) {
				return
			}
		}
	}
}

func (d *Document) headingOver(offset int) string {
	if h := d.headingAt(offset); h >= 0 {
		return d.headings[h].Text
	}
	return ""
}

func (d *Document) address(l link) string {
	address := d.text[l.labelEnd+len("](") : l.end]
	if d.text[l.labelEnd+1] == '(' {
		address = address[:len(address)-1]
	}
	address, _, _ = bytes.Cut(bytes.TrimSpace(address), []byte(` "`))
	return string(bytes.ReplaceAll(bytes.Trim(address, "<>"), []byte(`\`), nil))
}

func (d *Document) context(l link) string {
	b := d.blocks[d.blockAt(l.start)]
	before := span{runeStart(d.text, max(b.start, l.start-contextReach)), l.start}
	after := span{l.end, runeStart(d.text, min(b.end, l.end+contextReach))}
	before.start += bytes.LastIndexByte(d.text[before.start:before.end], '\n') + 1
	if i := bytes.IndexByte(d.text[after.start:after.end], '\n'); i >= 0 {
		after.end = after.start + i
	}
	context := d.plain(before) + " " + d.plain(after)
	if b.parent >= 0 && b.kind != tableRow {
		parent := d.blocks[b.parent]
		context = d.plain(span{parent.start, runeStart(d.text, min(parent.end, parent.start+contextReach))}) + " " + context
	}
	return context
}

// linksIn returns the links that end within a span.
func (d *Document) linksIn(s span) []link {
	first := sort.Search(len(d.links), func(i int) bool { return d.links[i].end > s.start })
	last := sort.Search(len(d.links), func(i int) bool { return d.links[i].end > s.end })
	return d.links[first:last]
}

// linkedShare is the part of a span's visible text that is the labels of links, from 0 to 1.
func (d *Document) linkedShare(s span) float64 {
	linked := 0
	for _, l := range d.linksIn(s) {
		linked += d.size(span{max(l.start, s.start), l.end})
	}
	return min(1, float64(linked)/float64(max(1, d.size(s))))
}

// withoutAddresses returns a span's text with each link and image reduced to its label.
func (d *Document) withoutAddresses(s span) []byte {
	text := bytes.Clone(d.text[s.start:s.end])
	for _, l := range d.linksIn(s) {
		if l.start < s.start {
			continue
		}
		opening := bytes.IndexByte(d.text[l.start:], '[') + 1
		clear(text[l.start-s.start:][:opening])
		clear(text[l.labelEnd-s.start : l.end-s.start])
	}
	return bytes.ReplaceAll(text, []byte{hidden}, nil)
}
