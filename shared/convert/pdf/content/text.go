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
		r.startLine(translation(first, second).Times(r.lineStart))
	case "Tr":
		const firstClipping = 4
		r.textMode = int(first)
		r.hasShapedClip = r.hasShapedClip || r.textMode >= firstClipping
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
		r.startLine(translation(0, -r.leading).Times(r.lineStart))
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
		r.cursor = translation(pen.unit.x*pen.distance, pen.unit.y*pen.distance).Times(r.cursor)
	}
}

func (r *Reader) startLine(at Matrix) { r.cursor, r.lineStart = at, at }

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
	clip      layout.Box
}

func (r *Reader) newPen() pen {
	const smallestType, largestType = 0.01, 1e5
	toPage := r.cursor.Times(r.toPage)
	p := pen{unit: point{r.stretch, 0}, origin: toPage.apply(0, r.rise), forward: 1}
	if r.font.IsVertical {
		p.unit, p.forward = point{0, -1}, -1
	}
	p.step = point{p.unit.x*toPage[0] + p.unit.y*toPage[2], p.unit.x*toPage[1] + p.unit.y*toPage[3]}
	p.scale = math.Hypot(p.step.x, p.step.y)
	height := math.Abs(toPage[0]*toPage[3]-toPage[1]*toPage[2]) / math.Hypot(toPage[0], toPage[1])
	p.glyph = layout.Glyph{Size: math.Abs(r.size) * height * r.font.Scale,
		Angle: angleOf(p.step.x*r.size, p.step.y*r.size)}
	p.glyph.Style, p.glyph.Colour = r.textInk()
	p.glyph.Style, p.glyph.Level = p.glyph.Style|r.style, r.level
	for style, isSet := range [...]bool{
		layout.Bold: r.font.IsBold, layout.Monospaced: r.font.IsMonospaced, layout.Math: r.font.IsMath,
		layout.Italic: r.font.IsItalic,
	} {
		if isSet {
			p.glyph.Style |= layout.Style(style)
		}
	}
	// A line whose clip shows only its top or its foot can still be read.
	const peeking = 0.25
	p.clip = r.clip.Grown(0, peeking*p.glyph.Size)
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
	// A letter's own margin, in ems, may lie beyond a clip that hides nothing of it.
	const overhang = 0.1
	for len(codes) > 0 && r.file.Spend(object.ItemCost) {
		glyph, length := r.font.Next(codes)
		placed := p.glyph
		placed.Text, placed.Width = glyph.Text, math.Abs(glyph.Width*r.size)*p.scale
		placed.X, placed.Y = p.origin.x+p.step.x*p.distance, p.origin.y+p.step.y*p.distance
		if p.isVisible && (point{placed.X + placed.Width, placed.Y}).isSane() {
			if !p.clip.Contains(placed.Centre()) {
				placed.Style |= layout.Hidden
			} else if placed.Angle == 0 && placed.X+placed.Width > p.clip.X1+overhang*placed.Size && placed.Text != " " {
				cutOff(&placed)
			}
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

// marking is what the marked content that is open says of all that is drawn in it.
type marking struct {
	level         uint8
	inHiddenLayer bool
}

// A markedContent is the start of marked content, which may say what text its glyphs stand for.
type markedContent struct {
	actualText string
	firstGlyph int
	outer      marking
}

func (r *Reader) beginMarkedContent(given operands, properties *object.Dict, depth int) markedContent {
	text, outer, id := r.file.Bytes(properties.Get("ActualText")), r.marking, properties.Get("MCID")
	for i, token := range given {
		switch {
		case token.Kind != object.NameToken:
		case string(token.Text) == "ActualText":
			text = string(given.at(i + 1).Text)
		case string(token.Text) == "MCID":
			id = given.number(i + 1)
		case string(token.Text) == "OC" && r.isHiddenLayer(properties):
			r.inHiddenLayer = true
		}
	}
	// A form numbers its marked content afresh.
	if id != nil && depth == 0 {
		r.level = r.tags.levelOf(int(r.file.Number(id)))
	}
	return markedContent{font.Printable(object.DecodeText(text)), len(r.page.Glyphs), outer}
}

// endMarkedContent puts the actual text in place of the glyphs, unless they are known and take several lines.
func (r *Reader) endMarkedContent(m markedContent) {
	r.marking = m.outer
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
	for i := len(r.patches) - 1; i >= 0 && r.patches[i].glyphsBefore > m.firstGlyph; i-- {
		r.patches[i].glyphsBefore = m.firstGlyph
	}
	whole.Text, whole.X, whole.Y, whole.Width = m.actualText, whole.X+start*cos, whole.Y+start*sin, end-start
	r.addGlyph(whole)
}
