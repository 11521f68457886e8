package office

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/xmltree"
)

// This file puts a slide's shapes in the order in which they are seen: by column, and from the top.

// An extent is where a shape starts and ends along one axis.
type extent struct{ from, to float64 }

// A frame is a shape's extents across and down. The zero value means that it is not known.
type frame [2]extent

const across, down = 0, 1

type placedShape struct {
	*xmltree.Node
	frame
}

// arrange sorts the children of a group. Those that frameOf does not place follow the others, as the file has them.
func arrange(group *xmltree.Node, frameOf func(*xmltree.Node) frame) {
	const mostShapes = 500
	if group == nil || len(group.Children) > mostShapes {
		return
	}
	var placed []placedShape
	var others []*xmltree.Node
	for _, shape := range group.Children {
		if shape.Name == "grpSp" || shape.Name == "g" {
			arrange(shape, frameOf)
		}
		if own := frameOf(shape); own != (frame{}) {
			placed = append(placed, placedShape{shape, own})
		} else {
			others = append(others, shape)
		}
	}
	group.Children = append(appendInOrder(nil, placed), others...)
}

// splitAtGaps sorts shapes along an axis, and parts them where none lies across. Boxes may overlap a little.
func splitAtGaps(shapes []placedShape, axis int) (parts [][]placedShape) {
	const overlap = 0.15
	slices.SortStableFunc(shapes, func(s, t placedShape) int {
		return cmp.Compare(s.frame[axis].from, t.frame[axis].from)
	})
	start, end := 0, math.Inf(-1)
	for i, shape := range shapes {
		own := shape.frame[axis]
		if i > 0 && own.from >= end {
			parts, start = append(parts, shapes[start:i:i]), i
		}
		end = max(end, own.to-overlap*(own.to-own.from))
	}
	return append(parts, shapes[start:])
}

func appendInOrder(ordered []*xmltree.Node, shapes []placedShape) []*xmltree.Node {
	if len(shapes) == 0 {
		return ordered
	}
	parts := splitAtGaps(slices.Clone(shapes), across)
	if bands := splitAtGaps(shapes, down); len(parts) > 1 && areLabelledRows(parts, bands) {
		parts = bands
	} else if len(parts) == 1 {
		parts = joinColumns(bands)
	}
	if len(parts) == 1 {
		return appendInOrder(append(ordered, shapes[0].Node), shapes[1:])
	}
	for _, part := range parts {
		ordered = appendInOrder(ordered, part)
	}
	return ordered
}

// joinColumns joins the bands, under a shape that spans the slide, that the same columns run through.
func joinColumns(bands [][]placedShape) (parts [][]placedShape) {
	for _, band := range bands {
		if last := len(parts) - 1; last >= 0 && len(splitAtGaps(slices.Clone(parts[last]), across)) > 1 {
			if both := slices.Concat(parts[last], band); len(splitAtGaps(both, across)) > 1 {
				parts[last] = both
				continue
			}
		}
		parts = append(parts, band)
	}
	return parts
}

// areLabelledRows reports whether a narrow first column has a label for each row beside it.
func areLabelledRows(columns, bands [][]placedShape) bool {
	width := func(s placedShape) float64 { return s.frame[across].to - s.frame[across].from }
	return len(bands) > 1 && len(columns[0]) == len(bands) && len(columns[1]) == len(bands) &&
		width(columns[0][0]) < width(columns[1][0])/2
}

// drawingFrame is that of a DrawingML shape, if it has its own.
func drawingFrame(shape *xmltree.Node) frame {
	place := cmp.Or(shape.Child("xfrm"), shape.Child("spPr", "xfrm"), shape.Child("grpSpPr", "xfrm"))
	if shape.Name == "AlternateContent" {
		place = shape.Find("xfrm")
	}
	x, y := float64(place.Child("off").Int("x", 0)), float64(place.Child("off").Int("y", 0))
	return frame{{x, x + float64(place.Child("ext").Int("cx", 0))}, {y, y + float64(place.Child("ext").Int("cy", 0))}}
}

// placeholderFrames has where a layout and its master put each placeholder, by its index and by its role.
func (s *slideReader) placeholderFrames(layout string) map[string]frame {
	if s.layouts[layout] == nil && layout != "" {
		frames := map[string]frame{}
		for _, part := range []string{s.relationsOf(layout).first("slideMaster"), layout} {
			for shape := range s.tree(part).Descendants("sp") {
				if own := drawingFrame(shape); own != (frame{}) && placeholder(shape) != "" {
					frames[placeholder(shape)] = own
					if part == layout {
						frames[shape.Find("ph").Attr("idx")] = own
					}
				}
			}
		}
		delete(frames, "")
		frames["obj"] = frames["body"]
		s.layouts[layout] = frames
	}
	return s.layouts[layout]
}

// arrangeSlide leaves out of account the title, and what gives no text, such as a background.
func (s *slideReader) arrangeSlide(tree, title *xmltree.Node, layout string) {
	arrange(tree, func(shape *xmltree.Node) frame {
		hasText := shape.Find("t") != nil || shape.Name == "graphicFrame" || shape.Find("cNvPr").Attr("descr") != ""
		own, role := drawingFrame(shape), placeholder(shape)
		switch {
		case shape == title:
			return frame{{-math.MaxInt32, math.MaxInt32}, {-math.MaxInt32, -math.MaxInt32}}
		case !hasText, role == "ftr", role == "dt", role == "sldNum":
			return frame{}
		case own == frame{} && role != "":
			inherited := s.placeholderFrames(layout)
			return cmp.Or(inherited[shape.Find("ph").Attr("idx")], inherited[role])
		}
		return own
	})
}

var pointsPerUnit = map[string]float64{"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}

// openFrame is that of an OpenDocument shape with text. A group has that of its members.
func openFrame(shape *xmltree.Node) (own frame) {
	if shape.Name == "g" {
		for member := range shape.Elements() {
			if part := openFrame(member); own == (frame{}) {
				own = part
			} else if part != (frame{}) {
				for axis := range own {
					own[axis] = extent{min(own[axis].from, part[axis].from), max(own[axis].to, part[axis].to)}
				}
			}
		}
		return own
	}
	if shape.Line() == "" || slices.Contains([]string{"title", "footer", "date-time", "page-number"},
		shape.Attr("class")) {
		return frame{}
	}
	length := func(name string) float64 {
		text := shape.Attr(name)
		digits := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz")
		value, _ := strconv.ParseFloat(digits, 64) // A bad length is 0.
		return value * pointsPerUnit[text[len(digits):]]
	}
	return frame{{length("x"), length("x") + length("width")}, {length("y"), length("y") + length("height")}}
}
