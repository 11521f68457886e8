package passage

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A group is passages that are shown as one, in the order of the text: neighbours, or parts of one definition or table.
type group []*candidate

// nearby is the most bytes between two spans that have only line breaks and indent between them.
const nearby = 4

func (g group) takes(c *candidate) bool {
	return g[0].document == c.document && g[0].heading == c.heading && slices.ContainsFunc(g, func(member *candidate) bool {
		if c.owner().start != member.owner().start || (c.owner() == span{}) != (member.owner() == span{}) {
			return false
		}
		return c.owner() != span{} || max(c.start-member.end, member.start-c.end) <= nearby
	})
}

// shows reports whether a passage is a part of one in the group, or of its footnotes.
func (g group) shows(c *candidate) bool {
	return slices.ContainsFunc(g, func(member *candidate) bool {
		isFootnote := slices.ContainsFunc(member.excerpt.footnotes, func(f footnote) bool { return f.holds(c.span) })
		return member.document == c.document && (member.holds(c.span) || isFootnote)
	})
}

// owner is the term or table header that a passage comes under, if any.
func (p piece) owner() span {
	if p.term == (span{}) && len(p.leads) > 0 {
		return p.leads[len(p.leads)-1]
	}
	return p.term
}

func (g group) with(c *candidate) group {
	grown := append(slices.Clone(g), c)
	slices.SortFunc(grown, func(a, b *candidate) int { return cmp.Compare(a.start, b.start) })
	return grown
}

func (g group) passage() Passage {
	p, last := g[0].excerpt.Passage, g[len(g)-1].excerpt
	p.Length = last.Offset + last.Length - p.Offset
	return p
}

func (g group) render() []byte {
	p := g.passage()
	label := fmt.Sprintf("[offset %d] %s", p.Offset, p.Heading)
	if p.URL != "" {
		label = fmt.Sprintf("[%s] %s", p.URL, p.Heading)
	}
	if p.Page > 0 {
		label = fmt.Sprintf("%s (page %d)", strings.TrimSpace(label), p.Page)
	}
	text, end := []byte(strings.TrimSpace(label)), -1
	write := func(s span, content []byte) {
		switch {
		case s.start < end:
			return
		case end < 0:
			text = append(text, '\n')
		case s.start-end > nearby:
			text = append(text, "\n"+gap+"\n"...)
		default:
			text = append(text, "\n\n"[:min(s.start-end, 2)]...)
		}
		text, end = append(text, content...), s.end
	}
	for _, c := range g {
		for i, lead := range c.leads {
			write(lead, c.excerpt.leadTexts[i])
		}
		write(c.span, c.excerpt.text)
	}
	text = bytes.TrimRight(text, " \n")
	switch last := g[len(g)-1]; {
	case last.fence != nil:
		text = fmt.Appendf(text, "\n%s\n%s", gap, last.fence)
	case last.goesOn:
		text = append(text, "\n"+gap...)
	}
	return g.appendFootnotes(text)
}

// appendFootnotes adds those that the passages refer to and do not have, each once.
func (g group) appendFootnotes(text []byte) []byte {
	written := map[span]bool{}
	for _, c := range g {
		for _, f := range c.excerpt.footnotes {
			isShown := slices.ContainsFunc(g, func(member *candidate) bool { return member.holds(f.span) })
			if !isShown && !written[f.span] {
				text, written[f.span] = fmt.Appendf(text, "\n\n%s", f.text), true
			}
		}
	}
	return text
}

func (s span) holds(inner span) bool { return s.start <= inner.start && inner.end <= s.end }
