package layout

// A Box is a rectangle. It is empty unless X0 <= X1 and Y0 <= Y1.
type Box struct{ X0, Y0, X1, Y1 float64 }

// NewBox returns the box between two corners.
func NewBox(x0, y0, x1, y1 float64) Box {
	return Box{min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)}
}

// Contains reports whether a point is in the box.
func (b Box) Contains(x, y float64) bool { return b.X0 <= x && x <= b.X1 && b.Y0 <= y && y <= b.Y1 }

// Width is negative for an empty box.
func (b Box) Width() float64 { return b.X1 - b.X0 }

// Height is negative for an empty box.
func (b Box) Height() float64 { return b.Y1 - b.Y0 }

// Area is zero for an empty box.
func (b Box) Area() float64 { return max(b.Width(), 0) * max(b.Height(), 0) }

// Within returns the part of the box that is in another.
func (b Box) Within(c Box) Box {
	return Box{max(b.X0, c.X0), max(b.Y0, c.Y0), min(b.X1, c.X1), min(b.Y1, c.Y1)}
}

// Union returns the smallest box that holds both.
func (b Box) Union(c Box) Box {
	return Box{min(b.X0, c.X0), min(b.Y0, c.Y0), max(b.X1, c.X1), max(b.Y1, c.Y1)}
}

// Overlaps reports whether two boxes have a point in common.
func (b Box) Overlaps(c Box) bool { return b.IsOverOrUnder(c) && b.Y0 <= c.Y1 && c.Y0 <= b.Y1 }

// IsOverOrUnder reports whether two boxes have some x in common.
func (b Box) IsOverOrUnder(c Box) bool { return b.X0 <= c.X1 && c.X0 <= b.X1 }

// Grown returns the box with a margin at its sides, and another above and below.
func (b Box) Grown(across, down float64) Box {
	return Box{b.X0 - across, b.Y0 - down, b.X1 + across, b.Y1 + down}
}

// A Colour is 8 bits each of red, green and blue.
type Colour uint32

// Mixed is added to a colour that is not known for sure, such as a pattern or a printer's special ink.
const Mixed Colour = 1 << 24

// Resembles reports whether two colours are known, and too alike for text in one to be read on the other.
func (c Colour) Resembles(d Colour) bool {
	const nearest = 8
	return c < Mixed && d < Mixed && c.Distance(d) <= nearest
}

// Distance is the largest difference in red, green or blue.
func (c Colour) Distance(d Colour) (distance int) {
	for shift := 0; shift < 24; shift += 8 {
		difference := int(c>>shift&0xFF) - int(d>>shift&0xFF)
		distance = max(distance, difference, -difference)
	}
	return distance
}
