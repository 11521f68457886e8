package pdf

import "bytes"

const (
	maxFormDepth   = 8
	maxSavedStates = 256
	mostOperands   = 6
)

// matrix is an affine transformation, in the order a PDF writes it.
type matrix [6]float64

func translation(x, y float64) matrix {
	return matrix{1, 0, 0, 1, x, y}
}

func (m matrix) times(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// graphicsState is the part of the state that places text.
type graphicsState struct {
	toPage                   matrix
	font                     *font
	size, stretch, leading   float64
	charSpacing, wordSpacing float64
}

// textReader runs the text operators of page contents.
type textReader struct {
	*file
	layout
	graphicsState
	cursor, lineStart matrix
	fonts             map[*dict]*font
	// textless remembers the forms that only draw, such as a logo on every page.
	textless map[*dict]bool
	// mapped and unmapped count the glyphs whose characters are and are not known.
	mapped, unmapped int
}

func newTextReader(f *file) *textReader {
	return &textReader{file: f, fonts: map[*dict]*font{}, textless: map[*dict]bool{}}
}

func (r *textReader) readPage(page, resources *dict) {
	var content []byte
	for _, part := range r.oneOrMany(page.get("Contents")) {
		content = append(append(content, r.decode(r.dict(part))...), '\n')
		if len(content) > maxStream {
			r.fail(errTooComplex)
		}
	}
	r.graphicsState = graphicsState{toPage: translation(0, 0), font: r.fontFor(nil), stretch: 1}
	r.separate(paragraphGap)
	r.run(content, resources, 0)
}

func (r *textReader) run(content []byte, resources *dict, depth int) {
	r.keep(len(content))
	defer r.keep(-len(content))
	var saved []graphicsState
	p := r.parser(content)
	p.operations(mostOperands, func(operator keyword, given []value) {
		var operands [mostOperands]value
		copy(operands[:], given)
		resource := func(kind name) *dict { return r.dict(r.dict(resources.get(kind)).get(r.name(operands[0]))) }
		switch operator {
		case "q":
			if len(saved) < maxSavedStates {
				saved = append(saved, r.graphicsState)
			}
		case "Q":
			if last := len(saved) - 1; last >= 0 {
				r.graphicsState, saved = saved[last], saved[:last]
			}
		case "cm":
			r.toPage = r.matrix(given).times(r.toPage)
		case "Tf":
			r.font, r.size = r.fontFor(resource("Font")), r.number(operands[1])
		case "Do":
			r.runForm(resource("XObject"), resources, depth+1)
		case "ID":
			p.skipInlineImage()
		default:
			r.textOperation(operator, operands[:])
		}
	})
}

func (r *textReader) textOperation(operator keyword, operands []value) {
	first, second := r.number(operands[0]), r.number(operands[1])
	switch operator {
	case "BT":
		r.startLine(translation(0, 0))
	case "Tm":
		r.startLine(r.matrix(operands))
	case "TD":
		r.leading = -second
		fallthrough
	case "Td":
		r.startLine(translation(first, second).times(r.lineStart))
	case "TL":
		r.leading = first
	case "Tc":
		r.charSpacing = first
	case "Tw":
		r.wordSpacing = first
	case "Tz":
		r.stretch = first / 100
	case `"`:
		r.wordSpacing, r.charSpacing, operands = first, second, operands[2:]
		fallthrough
	case "'", "T*":
		r.startLine(translation(0, -r.leading).times(r.lineStart))
		fallthrough
	case "Tj":
		r.show(r.bytes(operands[0]))
	case "TJ":
		for _, item := range r.array(operands[0]) {
			r.advance(-r.number(item) * glyphUnit * r.size)
			r.show(r.bytes(item))
		}
	}
}

func (r *textReader) matrix(numbers []value) matrix {
	m := translation(0, 0)
	if len(numbers) == len(m) {
		for i := range m {
			m[i] = r.number(numbers[i])
		}
	}
	return m
}

func (r *textReader) fontFor(d *dict) *font {
	if r.fonts[d] == nil {
		r.fonts[d] = r.readFont(d)
	}
	return r.fonts[d]
}

func (r *textReader) runForm(form, resources *dict, depth int) {
	if depth > maxFormDepth || r.textless[form] || r.name(form.get("Subtype")) != "Form" {
		return
	}
	outer, glyphs := r.graphicsState, r.mapped+r.unmapped
	r.toPage = r.matrix(r.array(form.get("Matrix"))).times(r.toPage)
	// Until it returns, this also keeps a form from running itself.
	r.textless[form] = true
	r.run(r.decode(form), r.resources(form, resources), depth)
	r.graphicsState, r.textless[form] = outer, glyphs == r.mapped+r.unmapped
}

func (p *parser) skipInlineImage() {
	for {
		before, after, found := bytes.Cut(p.rest, []byte("EI"))
		p.rest = after
		isAlone := len(before) > 0 && isSpace(before[len(before)-1]) && (len(after) == 0 || isSpace(after[0]))
		if !p.spend(len(before)+itemCost) || !found || isAlone {
			return
		}
	}
}

func (r *textReader) startLine(at matrix) {
	r.cursor, r.lineStart = at, at
	// Without widths there is no telling where the last word ended.
	if r.font.guessesWidths && r.sinceMove > 1 {
		r.separate(wordGap)
	}
	r.sinceMove = 0
}

func (r *textReader) advance(distance float64) {
	r.cursor = translation(distance*r.stretch, 0).times(r.cursor)
}

func (r *textReader) show(codes string) {
	for length := r.font.codeLength; len(codes) >= length && r.spend(itemCost); codes = codes[length:] {
		g := r.font.glyph(&r.budget, codeOf(codes[:length]))
		if g.text == "" {
			r.unmapped++
		} else if g.text != " " {
			r.mapped++
		}
		// The text is held twice at the end, and a gap may come before it.
		r.keep(2*len(g.text) + 2)
		r.place(g, matrix{r.size * r.stretch, 0, 0, r.size, 0, 0}.times(r.cursor).times(r.toPage))
		distance := g.width*r.size + r.charSpacing
		if codes[:length] == " " {
			distance += r.wordSpacing
		}
		r.advance(distance)
	}
}
