package passage

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"foura-mcp/shared/base/chars"
)

// A Section is a part of the text. Its size includes its subsections.
type Section struct {
	// Level is 0 for a part that does not start with a heading.
	Level   int    `json:"level"`
	Heading string `json:"heading"`
	Offset  int    `json:"offset"`
	Size    int    `json:"size"`
}

// Sections returns a Section for each heading, in order.
func (d *Document) Sections() []Section {
	sections := make([]Section, len(d.headings))
	count := charCounter{text: d.text}
	var open []*Section
	closeDownTo := func(level, offset int) {
		for len(open) > 0 && open[len(open)-1].Level >= level {
			open[len(open)-1].Size = offset - open[len(open)-1].Offset
			open = open[:len(open)-1]
		}
	}
	for i, h := range d.headings {
		sections[i] = Section{Level: h.Level, Heading: h.Text, Offset: count.at(h.Offset)}
		closeDownTo(h.Level, sections[i].Offset)
		open = append(open, &sections[i])
	}
	closeDownTo(0, count.at(len(d.text)))
	return sections
}

// Outline lists the headings, one to a line, with their offsets and sizes. It is empty if there are none.
// To stay within maxChars it drops the deepest levels and then the last lines, and omitted counts those headings.
func (d *Document) Outline(maxChars int) (text []byte, omitted int) {
	sections := d.Sections()
	lines := make([]string, len(sections))
	var sizes, counts [deepestLevel + 1]int
	for i, s := range sections {
		lines[i] = fmt.Sprintf("%s %s [offset %d, %d chars]\n", strings.Repeat("#", s.Level), s.Heading, s.Offset, s.Size)
		for level := s.Level; level <= deepestLevel; level++ {
			sizes[level] += chars.Count([]byte(lines[i]))
			counts[level]++
		}
	}
	// A title alone is no outline, so the level below it stays even if it has to be cut short.
	deepest := deepestLevel
	for sizes[deepest]-1 > maxChars && counts[deepest-1] > 1 {
		deepest--
	}
	room := maxChars
	for i, s := range sections {
		if s.Level <= deepest {
			room -= chars.Count([]byte(lines[i]))
		}
		if s.Level > deepest || room < -1 {
			omitted++
			continue
		}
		text = append(text, lines[i]...)
	}
	return text[:max(0, len(text)-1)], omitted
}

// Section returns the part of the text that a URL's fragment leads to: a heading's section, a term with its
// definition, or else the text from that place to the next heading. The fragment has no "#", and may be percent-encoded.
func (d *Document) Section(fragment string) (Section, bool) {
	offset, ok := d.locate(fragment)
	index := d.blockAt(offset)
	if !ok || index == len(d.blocks) {
		return Section{}, false
	}
	b := d.blocks[index]
	h := d.headingAt(max(offset, b.start))
	part, section := span{b.start, len(d.text)}, Section{}
	switch {
	case h >= 0 && d.headings[h].Offset == b.start:
		part.end, section.Level = d.sectionEnd(h), d.headings[h].Level
	case d.isTerm(b):
		part.end = d.scopeEnd(index)
	case h+1 < len(d.headings):
		part.end = d.headings[h+1].Offset
	}
	if b.kind == code || b.end-b.start > largestProse {
		part.start = max(b.start, bytes.LastIndexByte(d.text[:offset], '\n')+1)
	}
	if h >= 0 {
		section.Heading = d.headings[h].Text
	}
	count := charCounter{text: d.text}
	section.Offset = count.at(part.start)
	section.Size = count.at(part.end) - section.Offset
	return section, true
}

// locate returns the byte offset of an anchor, or else of the heading that has the fragment as its slug.
func (d *Document) locate(fragment string) (int, bool) {
	decoded, err := url.PathUnescape(fragment)
	if err != nil {
		decoded = fragment
	}
	for _, a := range d.anchors {
		if a.ID == fragment || a.ID == decoded {
			return min(max(a.Offset, 0), len(d.text)), true
		}
	}
	// Generators disagree on what a slug does with punctuation, so only letters and digits are compared.
	// They number the repeats of a heading from 1.
	wanted, repeats := lettersAndDigits(decoded), map[string]int{}
	numbered := -1
	for _, h := range d.headings {
		slug := lettersAndDigits(h.Text)
		if slug == wanted && wanted != "" {
			return h.Offset, true
		}
		if repeats[slug] > 0 && fmt.Sprint(slug, repeats[slug]) == wanted {
			numbered = h.Offset
		}
		repeats[slug]++
	}
	return max(numbered, 0), numbered >= 0
}

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if isWordRune(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
