package passage

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"sync"

	"foura-mcp/shared/convert/document"
)

// lineFragment reads L10-L20, and the forges' other spellings: L10-20, L10C2-L20C5, l10, n10 and 10-20.
var lineFragment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[Lln]?(\d{1,9})(?:C\d+)?(?:-[Lln]?(\d{1,9})(?:C\d+)?)?$`)
})

// Lines returns the lines that a fragment such as L10-L20 names, in the first listing that numbers them.
// If isSource is set, the whole text is that listing. A range that runs past the last line ends there.
func (d *Document) Lines(fragment string, isSource bool) (Section, bool) {
	numbers := lineFragment().FindStringSubmatch(fragment)
	if numbers == nil {
		return Section{}, false
	}
	from, _ := strconv.Atoi(numbers[1]) // The pattern allows only digits.
	to, _ := strconv.Atoi(cmp.Or(numbers[2], numbers[1]))
	from, to = min(from, to), max(from, to)
	anchors := d.anchors
	if isSource {
		anchors = []document.Anchor{{ID: document.LinesAnchor(1, bytes.Count(bytes.TrimSuffix(d.text, []byte("\n")), []byte("\n"))+1)}}
	}
	part, next := span{-1, -1}, from
	// A long file may come in several blocks, each of which goes on from the one before.
	for _, a := range anchors {
		first, last, isListing := a.Lines()
		if !isListing || next < first || next > min(last, to) || part.start >= 0 && next != first {
			continue
		}
		if part.start < 0 {
			part.start = d.afterLines(a.Offset, from-first)
		}
		next = min(last, to) + 1
		part.end = d.afterLines(a.Offset, next-first)
	}
	if part.start < 0 {
		return Section{}, false
	}
	count := charCounter{text: d.text}
	offset := count.at(part.start)
	return Section{Offset: offset, Size: count.at(part.end) - offset}, true
}

func (d *Document) afterLines(offset, count int) int {
	offset = min(offset, len(d.text))
	for line := range bytes.Lines(d.text[offset:]) {
		if count--; count < 0 {
			break
		}
		offset += len(line)
	}
	return offset
}
