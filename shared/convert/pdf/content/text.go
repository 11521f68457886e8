package content

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"foura-mcp/shared/convert/pdf/font"
	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/object"
)

func (r *Reader) textOperation(operator []byte, given operands) {
	const percent, thousandths = 100, 1000
	first, second := given.number(0), given.number(1)
	switch string(operator) {
	case "BT":
		r.startLine(identity)
	case "Tm":
		r.startLine(given.matrix())
	case "TD":
		r.leading = -second
		fallthrough
	case "Td":
		r.startLine(translation(first, second).times(r.lineStart))
	case "TL":
		r.leading = first
	case "Tc":
		r.characterSpacing = first
	case "Tw":
		r.wordSpacing = first
	case "Ts":
		r.rise = first
	case "Tz":
		r.stretch = first / percent
	case `"`:
		r.wordSpacing, r.characterSpacing, given = first, second, given[min(2, len(given)):]
		fallthrough
	case "'", "T*":
		r.startLine(translation(0, -r.leading).times(r.lineStart))
		fallthrough
	case "Tj", "TJ":
		pen := r.newPen()
		for _, item := range given {
			if item.Kind == object.StringToken {
				r.show(&pen, item.Text)
			} else {
				pen.distance -= item.Number / thousandths * r.size * pen.forward
			}
		}
		r.cursor = translation(pen.unit.x*pen.distance, pen.unit.y*pen.distance).times(r.cursor)
	}
}

func (r *Reader) startLine(at matrix) { r.cursor, r.lineStart = at, at }

// A pen draws the strings of one operator, which all lie on one baseline.
type pen struct {
	// glyph has what its glyphs share.
	glyph layout.Glyph
	// unit is one step along the baseline in text space, and step the same on the page.
	unit, step, origin point
	// scale is the length of step, and distance the number of steps so far.
	scale, distance float64
	// forward is -1 in vertical writing, where a PDF counts spacings against the direction of the text.
	forward   float64
	isVisible bool
}

func (r *Reader) newPen() pen {
	const smallestType, largestType = 0.01, 1e5
	toPage := r.cursor.times(r.toPage)
	p := pen{unit: point{r.stretch, 0}, origin: toPage.apply(0, r.rise), forward: 1}
	if r.font.IsVertical {
		p.unit, p.forward = point{0, -1}, -1
	}
	p.step = point{p.unit.x*toPage[0] + p.unit.y*toPage[2], p.unit.x*toPage[1] + p.unit.y*toPage[3]}
	p.scale = math.Hypot(p.step.x, p.step.y)
	height := math.Abs(toPage[0]*toPage[3]-toPage[1]*toPage[2]) / math.Hypot(toPage[0], toPage[1])
	p.glyph = layout.Glyph{Size: math.Abs(r.size) * height * r.font.Scale, Angle: angleOf(p.step.x*r.size, p.step.y*r.size), Style: r.style}
	for style, isSet := range [...]bool{layout.Bold: r.font.IsBold, layout.Monospaced: r.font.IsMonospaced, layout.Math: r.font.IsMath} {
		if isSet {
			p.glyph.Style |= layout.Style(style)
		}
	}
	p.isVisible = p.origin.isSane() && smallestType < p.glyph.Size && p.glyph.Size < largestType && p.scale < largestType
	return p
}

// angleOf gives a direction in whole degrees. One that is nearly square, as in a skewed scan, is made square.
func angleOf(x, y float64) int16 {
	const skew = 5
	if y == 0 && x >= 0 {
		return 0
	}
	degrees := math.Atan2(y, x) * 180 / math.Pi
	if square := math.Round(degrees/90) * 90; math.Abs(degrees-square) < skew {
		degrees = square
	}
	return int16(math.Round(degrees)+360) % 360
}

func (r *Reader) show(p *pen, codes []byte) {
	for len(codes) > 0 && r.file.Spend(object.ItemCost) {
		glyph, length := r.font.Next(codes)
		placed := p.glyph
		placed.Text, placed.Width = glyph.Text, math.Abs(glyph.Width*r.size)*p.scale
		placed.X, placed.Y = p.origin.x+p.step.x*p.distance, p.origin.y+p.step.y*p.distance
		if p.isVisible && (point{placed.X + placed.Width, placed.Y}).isSane() {
			r.addGlyph(placed)
		}
		p.distance += glyph.Width*r.size + r.characterSpacing*p.forward
		if length == 1 && codes[0] == ' ' {
			p.distance += r.wordSpacing
		}
		codes = codes[length:]
	}
}

func (r *Reader) addGlyph(glyph layout.Glyph) {
	r.found++
	if r.file.Reserve(glyphCost) {
		r.page.Glyphs = append(r.page.Glyphs, glyph)
		r.count(glyph.Text, 1)
	}
}

func (r *Reader) count(text string, change int) {
	switch text {
	case "", " ":
	case font.Unknown:
		r.page.Unknown += change
	default:
		r.page.Known += change
	}
}

// A markedContent is the start of marked content, which may say what text its glyphs stand for.
type markedContent struct {
	actualText string
	firstGlyph int
}

func (r *Reader) beginMarkedContent(given operands, properties *object.Dict) markedContent {
	text := r.file.Bytes(properties.Get("ActualText"))
	for i, token := range given {
		if token.Kind == object.NameToken && string(token.Text) == "ActualText" {
			text = string(given.at(i + 1).Text)
		}
	}
	return markedContent{font.Printable(object.DecodeText(text)), len(r.page.Glyphs)}
}

// endMarkedContent puts the actual text in place of the glyphs, unless they are known and take several lines.
func (r *Reader) endMarkedContent(m markedContent) {
	glyphs := r.page.Glyphs[m.firstGlyph:]
	if m.actualText == "" || len(glyphs) == 0 || strings.Contains(m.actualText, font.Unknown) || !r.file.Spend(len(glyphs)*object.ItemCost) {
		return
	}
	// The widest glyph is a letter on the baseline, and no accent.
	whole := slices.MaxFunc(glyphs, func(g, h layout.Glyph) int { return cmp.Compare(g.Width, h.Width) })
	sin, cos := math.Sincos(float64(whole.Angle) * math.Pi / 180)
	start, end, isOneLine, hasUnknown := 0.0, 0.0, true, false
	for _, g := range glyphs {
		along, across := (g.X-whole.X)*cos+(g.Y-whole.Y)*sin, (g.Y-whole.Y)*cos-(g.X-whole.X)*sin
		start, end = min(start, along), max(end, along+g.Width)
		isOneLine = isOneLine && math.Abs(across) < whole.Size
		hasUnknown = hasUnknown || g.Text == font.Unknown
	}
	if !isOneLine && !hasUnknown || !r.file.Reserve(len(m.actualText)) {
		return
	}
	for _, g := range glyphs {
		r.count(g.Text, -1)
	}
	r.file.Release(len(glyphs) * glyphCost)
	r.page.Glyphs = r.page.Glyphs[:m.firstGlyph]
	whole.Text, whole.X, whole.Y, whole.Width = m.actualText, whole.X+start*cos, whole.Y+start*sin, end-start
	r.addGlyph(whole)
}
