package content

import (
	"slices"

	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/object"
)

// A Picture is images that touch one another, as the strips and layers of a scan do, or else a drawing.
type Picture struct {
	layout.Box
	// Images is empty for a drawing.
	Images []Image
	// strokes counts the curves and slanted lines of a drawing.
	strokes int
	// IsBackdrop is set if text fills it, as that of a scan or of a page with a background does.
	IsBackdrop bool
}

// An Image is a stream of pixels, or an inline image if Stream is nil.
type Image struct {
	Stream *object.Dict
	// ToPage takes the unit square, whose top is the image's first row, to the page.
	ToPage Matrix
	// Colour is what a stencil paints with.
	Colour layout.Colour
}

// These bound what one page keeps.
const maxPictures, maxImages = 200, 4000

func (r *Reader) addImage(stream *object.Dict) {
	const touching = 1
	r.found++
	box := r.toPage.Bounds(layout.Box{X1: 1, Y1: 1}).Within(r.clip)
	if r.inHiddenLayer || !(box.Width() > 0 && box.Height() > 0) {
		return
	}
	r.addPatch(box, false)
	if r.images++; r.images <= maxImages && r.file.Spend(len(r.page.Pictures)) {
		image := Image{stream, r.toPage, r.colour}
		r.page.Pictures = gather(r.page.Pictures, Picture{Box: box, Images: []Image{image}}, touching, touching)
	}
}

// addDrawing notes a path with curves or slanted lines. Those of a chart or of outlined letters stand close together.
func (r *Reader) addDrawing(box layout.Box, strokes int) {
	const across, down = 60, 20
	box = box.Within(r.clip)
	if !r.inHiddenLayer && box.Width() >= 0 && box.Height() >= 0 && r.file.Spend(len(r.drawings)) {
		r.drawings = gather(r.drawings, Picture{Box: box, strokes: strokes}, across, down)
	}
}

// gather adds a picture, joined with those that are within reach of it.
func gather(pictures []Picture, added Picture, across, down float64) []Picture {
	for i, other := range slices.Backward(pictures) {
		if other.Overlaps(added.Grown(across, down)) && !other.isBehind(added) {
			added.Box, added.strokes = added.Union(other.Box), added.strokes+other.strokes
			added.Images = append(other.Images, added.Images...)
			pictures = slices.Delete(pictures, i, i+1)
		}
	}
	if len(pictures) == maxPictures {
		return pictures
	}
	return append(pictures, added)
}

// isBehind reports whether an image stands on this one as on a background, and is no strip or layer of it.
func (p Picture) isBehind(front Picture) bool {
	const most = 0.5
	if len(front.Images) != 1 || len(p.Images) != 1 || front.Images[0].Stream.Get("ImageMask") != nil {
		return false
	}
	return front.Area() < most*p.Area() && front.Within(p.Box).Area() > most*front.Area()
}

// finishPictures keeps those of some size.
func (r *Reader) finishPictures() {
	// A drawing has at least the strokes of about ten letters. The sizes are in points.
	const fewestStrokes, shortestSide, smallestArea, longestLine = 120, 20, 4000, 100
	for _, drawing := range r.drawings {
		if drawing.strokes >= fewestStrokes {
			r.page.Pictures = append(r.page.Pictures, drawing)
		}
	}
	r.page.Pictures = slices.DeleteFunc(r.page.Pictures, func(p Picture) bool {
		short, long := min(p.Width(), p.Height()), max(p.Width(), p.Height())
		isLineOfLetters := p.Images == nil && long >= longestLine
		return !isLineOfLetters && (short < shortestSide || p.Area() < smallestArea)
	})
	for _, picture := range r.page.Pictures {
		if picture.Images != nil {
			r.page.PictureShare += min(picture.Area()/r.page.Bounds.Area(), 1)
		}
	}
}

// markBackdrops needs the visible glyphs, before layout turns them.
func (r *Reader) markBackdrops() {
	// Running text covers about half of its area, and the labels of a chart a twentieth.
	const filled = 0.1
	for i := range r.page.Pictures {
		if !r.file.Spend(len(r.page.Glyphs)) {
			return
		}
		picture, covered := &r.page.Pictures[i], 0.0
		for j := range r.page.Glyphs {
			if g := &r.page.Glyphs[j]; picture.Contains(g.X, g.Y) {
				covered += g.Width * g.Size
			}
		}
		picture.IsBackdrop = covered > filled*picture.Area()
	}
}
