// Package layout finds the paragraphs, lists and tables of a page, and their order, from where its glyphs stand.
//
// Glyphs become words, and words become rows. Ruled tables are taken out first. What remains is cut into
// columns of text, and each column into tables without rules, code and paragraphs.
//
// Coordinates are in points, with y growing downwards. A distance "in ems" is a multiple of the type size.
package layout

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Page is what is drawn on one page, in the order of drawing.
type Page struct {
	Bounds Box
	Glyphs []Glyph
	// Rules are horizontal and vertical lines.
	Rules []Box
	// Dots are small shapes, which may be the bullets of a list.
	Dots  []Box
	Links []Link
	// Marked are the pictures that get a block of their own.
	Marked []Box
}

// A Glyph starts at X, Y on its baseline, which runs Angle degrees clockwise from the x axis.
type Glyph struct {
	Text              string
	X, Y, Width, Size float64
	Angle             int16
	Style             Style
	Colour            Colour
	// Level is that of the heading that the file's tags put it in, or zero.
	Level uint8
}

// Centre returns the middle of a letter.
func (g *Glyph) Centre() (x, y float64) {
	x, y = upright(g.Width/2, -middleOfLetters*g.Size, -g.Angle)
	return g.X + x, g.Y + y
}

// A Style is a set of traits of a glyph.
type Style uint16

// The traits. Field marks the value of a form field, and Cut the last glyph before an edge that hides the rest.
// Unpainted text is seen only as the picture that it was recognised in.
const (
	Bold Style = 1 << iota
	Monospaced
	Math
	Field
	Italic
	Struck
	Cut
	Hidden
	Unpainted
)

// A Link is an area that leads to an address.
type Link struct {
	Box
	URL string
}

// A Kind is a class of block.
type Kind uint8

// The kinds.
const (
	Paragraph Kind = iota
	Code
	Table
	Picture
)

// A Block is one paragraph, piece of code, table or picture.
type Block struct {
	Kind Kind
	// Box runs down to the last baseline. Its axes are those of the text.
	Box
	Text Text
	// Marker is the bullet or number of a list item. Text does not include it.
	Marker string
	// Label is the start of a paragraph's text, if a wide gap sets that apart from the rest of its line.
	Label string
	// Indent is where the first line starts, and Size the size of its type.
	Indent, Size float64
	// These describe nearly all of a paragraph.
	IsBold, IsItalic bool
	Colour           Colour
	Level            uint8
	Lines            int
	// InMargin is set for what may be a running head or foot, and IsAside for what is outside the flow, as turned text is.
	InMargin, IsAside bool
	// EndsLow is set if it reaches the last quarter of the page.
	EndsLow bool
	Rows    [][]Cell
	// Picture is an index of Page.Marked.
	Picture int
}

// A Cell may span columns and rows. The rows leave out the places that it covers.
type Cell struct {
	Text          Text
	Columns, Rows int
	// X0 and X1 bound its text.
	X0, X1 float64
	IsBold bool
}

// Text is in reading order. A line feed in it is a break that the author meant.
type Text []Span

// A Span is a stretch of text that is all part of one link, or of none.
type Span struct {
	Text, URL               string
	IsSuperscript, IsStruck bool
}

func (t Text) String() string {
	var text strings.Builder
	for _, span := range t {
		text.WriteString(span.Text)
	}
	return text.String()
}

// An arranger lays out the text that runs in one direction.
type arranger struct {
	spend func(work int) bool
	words []*word
	// top is the highest baseline.
	top float64
	// verticals are the vertical rules, from left to right.
	verticals []rule
	// horizontals are the level ones, from the top down.
	horizontals []rule
	// isMirrored is set for right-to-left text. Its x axis is reversed, so that lines start at low x here too.
	isMirrored bool
	// isTypewritten is set if nearly all is monospaced, which is then no sign of code.
	isTypewritten bool
	// drawsSpaces is set if the page parts its words with space characters. A gap without one then parts cells.
	drawsSpaces bool
	// vocabulary is filled when the first hyphen at a line's end asks for it.
	vocabulary map[string]bool
}

// wordCost is the work of one pass over one word.
const wordCost = 8

// Arrange returns a page's blocks in reading order. It changes the page. It tells spend of its work,
// and gives up with a partial result once spend returns false.
func Arrange(page *Page, spend func(work int) bool) []Block {
	for i := range page.Glyphs {
		g := &page.Glyphs[i]
		g.X, g.Y = upright(g.X, g.Y, g.Angle)
	}
	rules := page.Rules
	if len(page.Glyphs) > 0 {
		rules = strikeOut(page.Glyphs, rules, page.Glyphs[len(page.Glyphs)/2].Angle, spend)
	}
	directions := wordsByAngle(page.Glyphs)
	angles := slices.SortedFunc(maps.Keys(directions), func(a, b int16) int {
		return cmp.Or(len(directions[b])-len(directions[a]), int(a-b))
	})
	if len(angles) == 0 {
		return (&arranger{spend: spend}).withPictures(nil, page.Marked, 0)
	}
	var blocks []Block
	for i, angle := range angles {
		a := &arranger{spend: spend, words: directions[angle]}
		a.attachLinks(page.Links, angle)
		a.survey()
		words := a.words
		if i == 0 && angle%90 == 0 {
			a.addBullets(page.Dots, angle)
			words = a.takeRuledTables(rules, angle, directions)
		}
		part := a.arrange(words, 0)
		if i == 0 {
			part = a.withPictures(part, page.Marked, angle)
			markMargins(part, a.toWordSpace(page.Bounds, angle))
		}
		for _, block := range part {
			block.IsAside = i > 0
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// upright turns a point so that a baseline at this angle runs from left to right.
func upright(x, y float64, angle int16) (_, _ float64) {
	if angle == 0 {
		return x, y
	}
	sin, cos := math.Sincos(float64(angle) * math.Pi / 180)
	return x*cos + y*sin, y*cos - x*sin
}

func (b Box) upright(angle int16) Box {
	x0, y0 := upright(b.X0, b.Y0, angle)
	x1, y1 := upright(b.X1, b.Y1, angle)
	return NewBox(x0, y0, x1, y1)
}

func (a *arranger) attachLinks(links []Link, angle int16) {
	for _, link := range links {
		if !a.spend(len(a.words)) {
			return
		}
		box := link.upright(angle)
		for _, w := range a.words {
			if box.Contains(w.centre()) {
				w.url = link.URL
			}
		}
	}
}

func (a *arranger) survey() {
	const most = 0.75
	balance, monospaced, gaps, spaces := 0, 0, 0, 0
	a.top = math.Inf(1)
	for i, w := range a.words {
		a.top = min(a.top, w.y)
		if i > 0 && w.y == a.words[i-1].y && w.x0-a.words[i-1].x1 > narrowestSpace*w.size && w.x0-a.words[i-1].x1 < narrowestGutter*w.size {
			gaps++
			if w.afterSpace {
				spaces++
			}
		}
		balance += rightToLeftBalance(w.text)
		if w.style&Monospaced != 0 {
			monospaced++
		}
	}
	a.isTypewritten = float64(monospaced) > nearlyAll*float64(len(a.words))
	a.drawsSpaces = spaces > 0 && float64(spaces) >= most*float64(gaps)
	a.isMirrored = balance > 0
	if a.isMirrored {
		for _, w := range a.words {
			w.x0, w.x1 = -w.x1, -w.x0
		}
	}
}

// arrange lays out one region of the page.
func (a *arranger) arrange(words []*word, depth int) []Block {
	const deepest = 40
	rows := a.rowsOf(words)
	if depth == deepest {
		return a.flow(rows)
	}
	g, found := a.findColumns(rows)
	if !found {
		return a.flow(rows)
	}
	var left, right []*word
	for _, w := range wordsOf(rows[g.first : g.last+1]) {
		if w.x0 < g.x0 {
			left = append(left, w)
		} else {
			right = append(right, w)
		}
	}
	var blocks []Block
	for _, region := range [][]*word{wordsOf(rows[:g.first]), left, right, wordsOf(rows[g.last+1:])} {
		part := a.arrange(region, depth+1)
		if len(blocks) > 0 && len(part) > 0 && a.continueParagraph(&blocks[len(blocks)-1], part[0]) {
			part = part[1:]
		}
		blocks = append(blocks, part...)
	}
	return blocks
}

// toWordSpace puts a box of the page into the coordinates of the words.
func (a *arranger) toWordSpace(box Box, angle int16) Box {
	box = box.upright(angle)
	if a.isMirrored {
		box.X0, box.X1 = -box.X1, -box.X0
	}
	return box
}

// addBullets adds a word for each dot that stands just before the start of a line.
func (a *arranger) addBullets(dots []Box, angle int16) {
	const nearest, furthest, offCentre = 0.3, 1.5, 0.25
	words := a.words
	for _, dot := range dots {
		if !a.spend(len(words)) {
			return
		}
		dot = a.toWordSpace(dot, angle)
		var first *word
		for _, w := range words {
			_, y := w.centre()
			isNear := math.Abs(y-(dot.Y0+dot.Y1)/2) < offCentre*w.size && w.x1 > dot.X0-w.size/2 && w.x0 < dot.X1+furthest*w.size
			if isNear && (first == nil || w.x0 < first.x0) {
				first = w
			}
		}
		if first != nil && first.x0 > dot.X1+nearest*first.size && !isBullet(first.text) {
			a.words = append(a.words, &word{text: "•", x0: dot.X0, x1: dot.X1, y: first.y, size: first.size, order: first.order})
		}
	}
}
