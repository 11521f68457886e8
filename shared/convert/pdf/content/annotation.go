package content

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"foura-mcp/shared/convert/pdf/font"
	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/object"
)

// Flags of an annotation, and of a form field.
const (
	hiddenFlags    = 1<<1 | 1<<5
	passwordFlag   = 1 << 13
	pushButtonFlag = 1 << 16
)

func (r *Reader) readAnnotations(source Source) {
	file := r.file
	for _, item := range file.Array(source.Dict.Get("Annots")) {
		annotation := file.Dict(item)
		if int(file.Number(annotation.Get("F")))&hiddenFlags != 0 || r.isHiddenLayer(file.Dict(annotation.Get("OC"))) {
			continue
		}
		r.reset()
		// A reader can move an annotation off the text that it covers.
		r.inSeeThroughForm = true
		box := r.box(annotation.Get("Rect"))
		if target := file.Text(file.Dict(annotation.Get("A")).Get("URI")); target != "" {
			r.page.Links = append(r.page.Links, layout.Link{Box: box, URL: target})
		}
		switch file.Name(annotation.Get("Subtype")) {
		case "Link", "Popup":
		case "Widget":
			r.style = layout.Field
			r.readField(annotation, box, source)
			r.style = 0
		case "FreeText", "Stamp", "Watermark":
			if !r.drawAppearance(annotation, box, source) {
				r.write(file.Text(annotation.Get("Contents")), box, source)
			}
		case "StrikeOut":
			r.strikeOut(annotation, box)
			fallthrough
		default:
			if comment := strings.TrimSpace(file.Text(annotation.Get("Contents"))); comment != "" {
				r.page.Comments = append(r.page.Comments, comment)
			}
		}
	}
}

// strikeOut draws a rule through each line that an annotation marks.
func (r *Reader) strikeOut(annotation *object.Dict, box layout.Box) {
	const numbersInQuad, belowTop = 8, 0.55
	var lines []layout.Box
	for quads := r.file.Array(annotation.Get("QuadPoints")); len(quads) >= numbersInQuad; quads = quads[numbersInQuad:] {
		lines = append(lines, r.box(quads[:4]).Union(r.box(quads[4:numbersInQuad])))
	}
	if lines == nil {
		lines = append(lines, box)
	}
	for _, line := range lines[:min(len(lines), max(maxRules-len(r.page.Rules), 0))] {
		y := line.Y0 + belowTop*line.Height()
		r.page.Rules = append(r.page.Rules, layout.Box{X0: line.X0, Y0: y, X1: line.X1, Y1: y})
	}
}

// inherited looks an entry up in a field and its ancestors.
func (r *Reader) inherited(field *object.Dict, key object.Name) object.Value {
	for depth := 0; field != nil && depth < object.MaxNesting; depth++ {
		if value := field.Get(key); value != nil {
			return value
		}
		field = r.file.Dict(field.Get("Parent"))
	}
	return nil
}

func (r *Reader) readField(widget *object.Dict, box layout.Box, source Source) {
	file := r.file
	kind, flags := file.Name(r.inherited(widget, "FT")), int(file.Number(r.inherited(widget, "Ff")))
	switch {
	case kind == "Btn" && flags&pushButtonFlag == 0:
		sign := "☒"
		if state := cmp.Or(file.Name(widget.Get("AS")), file.Name(r.inherited(widget, "V"))); state == "" || state == "Off" {
			sign = "☐"
		}
		r.write(sign, box, source)
	case kind == "Tx" && flags&passwordFlag != 0:
	default:
		// The appearance of a text field has its value as formatted. That of a list shows the choices not taken too.
		value := r.fieldValue(widget)
		trustsAppearance := value == "" && kind != "Ch" || kind == "Tx" && !r.staleFields
		if !trustsAppearance || !r.drawAppearance(widget, box, source) {
			r.write(value, box, source)
		}
	}
}

func (r *Reader) fieldValue(widget *object.Dict) string {
	file := r.file
	var values []string
	for _, item := range file.OneOrMany(r.inherited(widget, "V")) {
		value := file.Text(item)
		// A choice may be a pair of the value and what is shown for it.
		for _, option := range file.Array(r.inherited(widget, "Opt")) {
			if pair := file.Array(option); len(pair) == 2 && file.Bytes(pair[0]) == file.Bytes(item) {
				value = file.Text(pair[1])
			}
		}
		values = append(values, value)
	}
	return strings.Join(values, ", ")
}

// drawAppearance fits an annotation's own drawing to its box, and reports whether that has any text.
func (r *Reader) drawAppearance(annotation *object.Dict, box layout.Box, source Source) bool {
	form := r.file.Dict(r.file.Dict(annotation.Get("AP")).Get("N"))
	own := r.transformedBox(form.Get("BBox"), r.matrix(form.Get("Matrix")))
	if own.X0 == own.X1 || own.Y0 == own.Y1 {
		return false
	}
	scaleX, scaleY := (box.X1-box.X0)/(own.X1-own.X0), (box.Y1-box.Y0)/(own.Y1-own.Y0)
	r.toPage = Matrix{scaleX, 0, 0, -scaleY, box.X0 - own.X0*scaleX, box.Y1 + own.Y0*scaleY}
	known, rules, dots := r.page.Known, len(r.page.Rules), len(r.page.Dots)
	r.runForm(form, source.Resources, 1)
	// The border of a field is no table.
	r.page.Rules, r.page.Dots = r.page.Rules[:rules], r.page.Dots[:dots]
	return r.page.Known > known
}

// write puts text in a box as one word, upright for someone who views the page.
func (r *Reader) write(text string, box layout.Box, source Source) {
	const usualSize, usualWidth, tallestLine, belowMiddle = 10, 0.5, 24, 0.3
	text = strings.TrimSpace(font.Printable(text))
	if text == "" || !(point{box.X0, box.Y0}).isSane() || !(point{box.X1, box.Y1}).isSane() {
		return
	}
	sin, cos := math.Sincos(-math.Round(source.Rotate/90) * math.Pi / 2)
	width, height := box.X1-box.X0, box.Y1-box.Y0
	if math.Abs(sin) > math.Abs(cos) {
		width, height = height, width
	}
	// The baseline starts this far from the middle of the box.
	along, across := -width/2, belowMiddle*usualSize-max(height-tallestLine, 0)/2
	r.addGlyph(layout.Glyph{
		Text: text, Size: usualSize, Angle: angleOf(cos, sin), Style: r.style,
		X:     (box.X0+box.X1)/2 + along*cos - across*sin,
		Y:     (box.Y0+box.Y1)/2 + along*sin + across*cos,
		Width: min(width, usualWidth*usualSize*float64(utf8.RuneCountInString(text))),
	})
}
