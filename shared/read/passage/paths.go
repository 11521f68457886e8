package passage

import (
	"cmp"
	"net/url"
	"slices"
	"sort"
	"strconv"
	"strings"

	"foura-mcp/shared/base/chars"
)

// A pathCounter counts the query's terms in the headings above each passage in turn.
type pathCounter struct {
	*Document
	query      *Query
	current    int
	hasStarted bool
	// byLevel has the counts for the title, and for the open heading of each level.
	byLevel    [deepestLevel + 1][]float32
	own, outer []float32
}

// newPathCounter takes the words of the URL's path as a part of the title.
func newPathCounter(d *Document, query *Query, address string) *pathCounter {
	p := &pathCounter{Document: d, query: query, current: -1, own: make([]float32, query.Terms())}
	query.Count([]byte(d.title), p.own)
	if parsed, err := url.Parse(address); err == nil {
		query.Count([]byte(parsed.Path), p.own)
	}
	p.byLevel[0] = p.own
	return p
}

// moveTo goes on to a heading, and reports whether it is another than before.
func (p *pathCounter) moveTo(heading int) bool {
	if heading == p.current {
		isFirst := !p.hasStarted
		p.hasStarted = true
		return isFirst
	}
	p.hasStarted = true
	level := 0
	for p.current < heading {
		p.current++
		h := p.headings[p.current]
		level = h.Level
		clear(p.byLevel[level:])
		p.byLevel[level] = make([]float32, p.query.Terms())
		p.query.Count([]byte(h.Text), p.byLevel[level])
	}
	p.own, p.outer = p.byLevel[level], make([]float32, p.query.Terms())
	for _, counts := range p.byLevel[:level] {
		addScaled(p.outer, counts, 1)
	}
	return true
}

// paths returns a function that gives the headings above and at a heading. Its argument must not decrease.
func (d *Document) paths() func(heading int) string {
	var open [deepestLevel + 1]string
	next := 0
	return func(heading int) string {
		for ; next <= heading; next++ {
			clear(open[d.headings[next].Level:])
			open[d.headings[next].Level] = d.headings[next].Text
		}
		path := slices.Compact(slices.DeleteFunc(slices.Clone(open[:]), func(text string) bool { return text == "" }))
		return cmp.Or(strings.Join(path, " > "), strings.Join(strings.Fields(d.title), " "))
	}
}

// withTitle puts the document's title before a heading path that does not already say which page it is on.
func (d *Document) withTitle(path string) string {
	const longestTitle = 60
	top, _, _ := strings.Cut(path, " > ")
	title := strings.Join(strings.Fields(d.title), " ")
	// What follows a dash or bar is usually the site's name.
	for _, separator := range []string{" - ", " – ", " — ", " | "} {
		title, _, _ = strings.Cut(title, separator)
	}
	if strings.Contains(lettersAndDigits(title), lettersAndDigits(top)) || strings.Contains(lettersAndDigits(top), lettersAndDigits(title)) {
		return path
	}
	return chars.Clip(title, longestTitle) + " > " + path
}

// anchorFor returns the fragment of a passage's term, or else of its heading. The top of the text needs none.
func (d *Document) anchorFor(c *candidate) string {
	places := []int{c.term.start}
	for _, lead := range slices.Backward(c.leads) {
		places = append(places, lead.start)
	}
	if c.heading >= 0 {
		places = append(places, d.headings[c.heading].Offset)
	}
	for _, place := range places {
		if id := d.anchorAt(place); id != "" && place > 0 {
			return id
		}
	}
	return ""
}

// pageAt returns the number of the PDF page that a byte offset is on, or 0.
func (d *Document) pageAt(offset int) int {
	after := sort.Search(len(d.pages), func(i int) bool { return d.pages[i].Offset > offset })
	if after == 0 {
		return 0
	}
	number, _ := strconv.Atoi(strings.TrimPrefix(d.pages[after-1].ID, pageAnchor))
	return number
}

// anchorAt returns the anchor at the start of a line. Of several, one without a generated number is likelier to last.
func (d *Document) anchorAt(start int) string {
	content := readLine(d.text[:min(len(d.text), start+deepestIndent)], start).content
	first := sort.Search(len(d.anchors), func(i int) bool { return d.anchors[i].Offset >= start })
	id := ""
	for _, a := range d.anchors[first:] {
		if a.Offset > content {
			break
		}
		if id == "" || strings.ContainsAny(id, digits) && !strings.ContainsAny(a.ID, digits) {
			id = a.ID
		}
	}
	return id
}

const (
	digits = "0123456789"
	// pageAnchor starts the anchor of each page of a PDF, as in "page=3".
	pageAnchor = "page="
)
