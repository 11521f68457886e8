package passage

import (
	"bytes"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// footnoteRoom is how many bytes of footnotes one passage brings, so that citations do not crowd out other passages.
const footnoteRoom = 700

// Marks are written as [^name], [1], [3,4], [a], [note 2], ^1, ^{1} or a dagger. The groups make up the label.
const marks = `\\?\[(?:\^([\w-]{1,20})|(\d[\d, ]{0,20}|[a-z]|note \d+))\\?\]|(\^)\{?(\d+)|([†‡])`

var (
	// An asterisk is a mark at the end of a word, and is escaped at the start of its footnote.
	footnoteMark  = regexp.MustCompile(marks + `|[^\s*\\]\\?(\*)(?:[\s.,;)]|$)`)
	footnoteStart = regexp.MustCompile(`^(?:` + marks + `|\\(\*))`)
	// footnoteName matches the anchors and headings that tell a list of footnotes from a list of steps.
	footnoteName = regexp.MustCompile(
		`(?i)(?:^|[-_])(?:fn|ftn)|cite.note|(?:foot|end)note|^note.?\d|^(?:notes|references)$`)
)

// footnotes has the places of a document's footnotes by their labels, in order. Numbers may start again on each page.
type footnotes map[string][]span

// A footnote is a passage's own copy of one that it refers to.
type footnote struct {
	span
	text []byte
}

func (d *Document) footnotes() footnotes {
	found := footnotes{}
	for i, b := range d.blocks {
		if b.kind != paragraph && b.kind != item {
			continue
		}
		if label := d.footnoteNumber(b); label != "" {
			found[label] = append(found[label], span{b.start, d.scopeEnd(i)})
			continue
		}
		// Markdown's own footnotes follow one another with no blank line.
		end := b.end
		for _, line := range slices.Backward(d.footnoteLines(b)) {
			label := footnoteStart.FindSubmatch(d.text[line.start:line.end])
			place := span{line.start, end}
			if place == b.span && !bytes.ContainsFunc(d.visible[b.start+len(label[0]):b.end], unicode.IsLetter) &&
				i+1 < len(d.blocks) {
				place.end = d.blocks[i+1].end // The mark stands above its text, with only the ways back.
			}
			key := string(bytes.Join(label[1:], nil))
			found[key], end = append(found[key], place), line.start
		}
	}
	return found
}

// footnoteLines returns the lines of a block that start a footnote, if its first one does.
func (d *Document) footnoteLines(b block) (lines []span) {
	// Nearly every block starts with a word or a link, which shows without the pattern.
	if first := bytes.TrimLeft(d.visible[b.start:b.end], "\x00"); len(first) > 0 && unicode.IsLetter(rune(first[0])) &&
		first[0] < utf8.RuneSelf {
		return nil
	}
	for at := b.start; at < b.end; {
		l := readLine(d.text[:b.end], at)
		text := d.text[l.marker.start:l.end]
		if mark := footnoteStart.Find(text); mark != nil && !bytes.HasPrefix(text[len(mark):], []byte("(")) {
			lines = append(lines, span{l.marker.start, l.end})
		} else if len(lines) == 0 {
			break
		}
		at = l.next
	}
	return lines
}

// footnoteNumber returns the number of a footnote that is written as a term or a numbered item, or nothing.
func (d *Document) footnoteNumber(b block) string {
	const longest = len("1000")
	text := d.text[b.start:min(b.end, b.start+longest+1)]
	rest := bytes.TrimLeft(text, digits)
	number := text[:len(text)-len(rest)]
	switch {
	case len(number) == 0:
	case len(rest) == 0 && b.isParent,
		b.kind == item && footnoteName.MatchString(d.anchorAt(b.start)),
		b.kind == item && footnoteName.MatchString(d.headingOver(b.start)):
		return string(number)
	}
	return ""
}

// labelsIn returns the labels of the footnote marks in a span, but for those in code.
func (d *Document) labelsIn(s span) (labels []string) {
	const mostMarks = 30
	for i := d.blockAt(s.start); i < len(d.blocks) && d.blocks[i].start < s.end; i++ {
		b := d.blocks[i]
		if b.kind == code {
			continue
		}
		text := d.text[max(b.start, s.start):min(b.end, s.end)]
		if !bytes.ContainsAny(text, "[^†‡*") {
			continue
		}
		for _, at := range footnoteMark.FindAllIndex(text, mostMarks) {
			before := text[:at[0]]
			label := string(bytes.Join(footnoteMark.FindSubmatch(text[at[0]:at[1]])[1:], nil))
			endsEmphasis := label == "*" && bytes.Count(before, []byte("*"))%2 == 1
			if bytes.Count(before, []byte("`"))%2 == 0 && !endsEmphasis && len(before) > 0 {
				labels = append(labels, strings.Split(label, ",")...)
			}
		}
	}
	return labels
}

// footnotesOf copies the footnotes that a passage refers to: for each mark, the next one that has its label.
func (d *Document) footnotesOf(s span, all footnotes) (brought []footnote) {
	if len(all) == 0 {
		return nil
	}
	room := footnoteRoom
	for _, label := range d.labelsIn(s) {
		label = strings.TrimSpace(label)
		places := all[label]
		if places == nil {
			places = all["^"+label]
		}
		next := sort.Search(len(places), func(i int) bool { return places[i].start >= s.start })
		if next == len(places) || places[next].start < s.end || room <= 0 ||
			slices.ContainsFunc(brought, func(f footnote) bool { return f.start == places[next].start }) {
			continue
		}
		place, ending := places[next], ""
		if place.end-place.start > footnoteRoom {
			place.end, ending = d.breakBefore(place.start, place.start+footnoteRoom), gap
		}
		text := append(bytes.TrimSpace(d.withoutAddresses(place)), ending...)
		brought, room = append(brought, footnote{place, text}), room-len(text)
	}
	return brought
}
