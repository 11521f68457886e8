package content

import (
	"math"

	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/object"
)

// A Matrix is an affine transformation, in the order in which a PDF writes it.
type Matrix [6]float64

var (
	identity = translation(0, 0)
	// flipped takes a PDF's y axis, which points up, to that of layout.
	flipped    = Matrix{1, 0, 0, -1, 0, 0}
	everywhere = layout.Box{X0: -furthest, Y0: -furthest, X1: furthest, Y1: furthest}
)

const furthest = 1e7

func translation(x, y float64) Matrix { return Matrix{1, 0, 0, 1, x, y} }

// Times returns the transformation that does m and then n.
func (m Matrix) Times(n Matrix) Matrix {
	return Matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

type point struct{ x, y float64 }

func (m Matrix) apply(x, y float64) point {
	return point{x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5]}
}

func (p point) box() layout.Box { return layout.Box{X0: p.x, Y0: p.y, X1: p.x, Y1: p.y} }

// Bounds returns the smallest upright box that holds a transformed one.
func (m Matrix) Bounds(b layout.Box) layout.Box {
	return m.apply(b.X0, b.Y0).box().Union(m.apply(b.X1, b.Y0).box()).
		Union(m.apply(b.X0, b.Y1).box()).Union(m.apply(b.X1, b.Y1).box())
}

// isSane is false for a point that is absurdly far out, or not a number.
func (p point) isSane() bool {
	return math.Abs(p.x) < furthest && math.Abs(p.y) < furthest
}

func (r *Reader) matrix(array object.Value) Matrix {
	m := identity
	if numbers := r.file.Array(array); len(numbers) == len(m) {
		for i := range m {
			m[i] = r.file.Number(numbers[i])
		}
	}
	return m
}

// transformedBox reads a rectangle. It is empty if the array is not one.
func (r *Reader) transformedBox(array object.Value, m Matrix) layout.Box {
	numbers := r.file.Array(array)
	if len(numbers) != 4 {
		return layout.Box{}
	}
	p := m.apply(r.file.Number(numbers[0]), r.file.Number(numbers[1]))
	q := m.apply(r.file.Number(numbers[2]), r.file.Number(numbers[3]))
	return layout.NewBox(p.x, p.y, q.x, q.y)
}

func (r *Reader) box(array object.Value) layout.Box { return r.transformedBox(array, r.toPage) }

// A path keeps its bounds, and the parts that could be the rules of a table.
type path struct {
	start, current point
	// edges are its level and upright lines. thin holds the outlines, of its closed parts, that are as thin as a line.
	edges, thin []layout.Box
	// dots are the outlines of its parts that have the shape of a bullet.
	dots []layout.Box
	// outline bounds the part that is being drawn.
	outline layout.Box
	// bounds holds all of it, its control points too.
	bounds layout.Box
	// parts counts its subpaths, and strokes its curves and slanted lines.
	parts, strokes int
	isClip         bool
}

// isRectangle allows for a last side that is left to the filling.
func (p *path) isRectangle() bool {
	return p.parts == 1 && p.strokes == 0 && 3 <= len(p.edges) && len(p.edges) <= 4
}

const (
	// maxRules bounds the rules of one page. More than that are a drawing.
	maxRules = 20_000
	maxDots  = 200
	// These are in points.
	thickestRule, smallestDot, largestDot = 3.5, 2, 7
)

func (p *path) moveTo(to point) {
	p.endPart()
	if p.parts++; p.parts == 1 {
		p.bounds = to.box()
	}
	p.start, p.current, p.outline = to, to, to.box()
}

func (p *path) lineTo(to point) {
	const slant = 0.5
	edge := layout.NewBox(p.current.x, p.current.y, to.x, to.y)
	switch isUpright, isLevel := edge.Width() < slant, edge.Height() < slant; {
	case !isUpright && !isLevel:
		p.strokes++
	case isUpright != isLevel && len(p.edges) < maxRules && to.isSane() && p.current.isSane():
		p.edges = append(p.edges, edge)
	}
	p.current, p.outline = to, p.outline.Union(to.box())
}

func (p *path) curveTo(first, second, to point) {
	p.bounds, p.strokes = p.bounds.Union(layout.NewBox(first.x, first.y, second.x, second.y)), p.strokes+1
	p.current, p.outline = to, p.outline.Union(to.box())
}

func (p *path) endPart() {
	o := p.outline
	if o == (layout.Box{}) {
		return
	}
	p.bounds = p.bounds.Union(o)
	width, height := o.X1-o.X0, o.Y1-o.Y0
	isSane := point{o.X0, o.Y0}.isSane() && point{o.X1, o.Y1}.isSane()
	if min(width, height) <= thickestRule && max(width, height) > thickestRule && len(p.thin) < maxRules && isSane {
		p.thin = append(p.thin, o)
	}
	if smallestDot < width && width < largestDot && math.Abs(width-height) < width/10 && len(p.dots) < maxDots && isSane {
		p.dots = append(p.dots, o)
	}
	p.outline = layout.Box{}
}

func (r *Reader) pathOperation(operator []byte, given operands) {
	p := &r.path
	at := func(i int) point { return r.toPage.apply(given.number(i), given.number(i+1)) }
	switch string(operator) {
	case "m":
		p.moveTo(at(0))
	case "l":
		p.lineTo(at(0))
	case "c":
		p.curveTo(at(0), at(2), at(4))
	case "v", "y":
		p.curveTo(at(0), at(0), at(2))
	case "h":
		p.lineTo(p.start)
	case "re":
		x, y, width, height := given.number(0), given.number(1), given.number(2), given.number(3)
		p.moveTo(at(0))
		p.lineTo(r.toPage.apply(x+width, y))
		p.lineTo(r.toPage.apply(x+width, y+height))
		p.lineTo(r.toPage.apply(x, y+height))
		p.lineTo(p.start)
	case "w":
		r.lineWidth = given.number(0)
	case "W", "W*":
		p.isClip = true
	case "s", "b", "b*":
		p.lineTo(p.start)
		r.paint(operator[0] == 'b', true)
	case "S", "B", "B*":
		r.paint(operator[0] == 'B', true)
	case "f", "F", "f*":
		r.paint(true, false)
	case "n":
		r.paint(false, false)
	}
}

// paint ends the path.
func (r *Reader) paint(fills, strokes bool) {
	// A line wider than this, in points, is a band of colour.
	const widestLine = 6
	p := &r.path
	p.endPart()
	var rules []layout.Box
	if fills {
		rules = p.thin
		r.addPatch(p.bounds, p.isRectangle())
	}
	if strokes {
		rules = p.edges
		if width := r.lineWidth * math.Sqrt(math.Abs(r.toPage[0]*r.toPage[3]-r.toPage[1]*r.toPage[2])); width > widestLine {
			rules = nil
			r.addPatch(p.bounds.Grown(width/2, width/2), false)
		}
	}
	r.found += len(rules)
	if (fills || strokes) && !r.inHiddenLayer && p.bounds.Overlaps(r.clip.Grown(1, 1)) {
		if len(r.page.Dots) < maxDots && len(p.dots) == 1 {
			r.page.Dots = append(r.page.Dots, p.dots[0])
		} else if p.strokes > 0 {
			r.addDrawing(p.bounds, p.strokes)
		}
		if len(r.page.Rules) < maxRules && r.file.Spend(len(rules)*object.ItemCost) {
			r.page.Rules = append(r.page.Rules, rules...)
		}
	}
	if p.isClip && p.parts > 0 {
		r.clip, r.hasShapedClip = r.clip.Within(p.bounds), r.hasShapedClip || !p.isRectangle()
	}
	*p = path{edges: p.edges[:0], thin: p.thin[:0], dots: p.dots[:0]}
}
