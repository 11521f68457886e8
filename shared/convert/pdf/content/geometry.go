package content

import (
	"math"

	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/object"
)

// matrix is an affine transformation, in the order in which a PDF writes it.
type matrix [6]float64

var identity = translation(0, 0)

func translation(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) times(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

type point struct{ x, y float64 }

func (m matrix) apply(x, y float64) point {
	return point{x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5]}
}

// isSane is false for a point that is absurdly far out, or not a number.
func (p point) isSane() bool {
	const furthest = 1e7
	return math.Abs(p.x) < furthest && math.Abs(p.y) < furthest
}

func (r *Reader) matrix(array object.Value) matrix {
	m := identity
	if numbers := r.file.Array(array); len(numbers) == len(m) {
		for i := range m {
			m[i] = r.file.Number(numbers[i])
		}
	}
	return m
}

// transformedBox reads a rectangle. It is empty if the array is not one.
func (r *Reader) transformedBox(array object.Value, m matrix) layout.Box {
	numbers := r.file.Array(array)
	if len(numbers) != 4 {
		return layout.Box{}
	}
	p := m.apply(r.file.Number(numbers[0]), r.file.Number(numbers[1]))
	q := m.apply(r.file.Number(numbers[2]), r.file.Number(numbers[3]))
	return layout.NewBox(p.x, p.y, q.x, q.y)
}

func (r *Reader) box(array object.Value) layout.Box { return r.transformedBox(array, r.toPage) }

// A path keeps only the parts that could be the rules of a table.
type path struct {
	start, current point
	// edges are its level and upright lines. thin holds the outlines, of its closed parts, that are as thin as a line.
	edges, thin []layout.Box
	// dots are the outlines of its parts that have the shape of a bullet.
	dots []layout.Box
	// outline bounds the part that is being drawn.
	outline layout.Box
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
	p.start, p.current, p.outline = to, to, layout.NewBox(to.x, to.y, to.x, to.y)
}

func (p *path) lineTo(to point) {
	const slant = 0.5
	edge := layout.NewBox(p.current.x, p.current.y, to.x, to.y)
	if (edge.X1-edge.X0 < slant) != (edge.Y1-edge.Y0 < slant) && len(p.edges) < maxRules && to.isSane() && p.current.isSane() {
		p.edges = append(p.edges, edge)
	}
	p.curveTo(to)
}

func (p *path) curveTo(to point) {
	o := p.outline
	p.current, p.outline = to, layout.Box{X0: min(o.X0, to.x), Y0: min(o.Y0, to.y), X1: max(o.X1, to.x), Y1: max(o.Y1, to.y)}
}

func (p *path) endPart() {
	o := p.outline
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
		p.curveTo(at(4))
	case "v", "y":
		p.curveTo(at(2))
	case "h":
		p.lineTo(p.start)
	case "re":
		x, y, width, height := given.number(0), given.number(1), given.number(2), given.number(3)
		p.moveTo(at(0))
		p.lineTo(r.toPage.apply(x+width, y))
		p.lineTo(r.toPage.apply(x+width, y+height))
		p.lineTo(r.toPage.apply(x, y+height))
		p.lineTo(p.start)
	case "s", "b", "b*":
		p.lineTo(p.start)
		r.paint(p.edges, true)
	case "S", "B", "B*":
		r.paint(p.edges, true)
	case "f", "F", "f*":
		p.endPart()
		r.paint(p.thin, true)
	case "n":
		r.paint(nil, false)
	}
}

func (r *Reader) paint(rules []layout.Box, isVisible bool) {
	r.path.endPart()
	if isVisible && len(r.page.Dots) < maxDots && len(r.path.dots) == 1 {
		r.page.Dots = append(r.page.Dots, r.path.dots[0])
	}
	r.found += len(rules)
	if len(r.page.Rules) < maxRules && r.file.Spend(len(rules)*object.ItemCost) {
		r.page.Rules = append(r.page.Rules, rules...)
	}
	r.path = path{edges: r.path.edges[:0], thin: r.path.thin[:0], dots: r.path.dots[:0]}
}
