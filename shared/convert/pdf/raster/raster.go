// Package raster turns the pictures of a PDF into images that a model can take.
package raster

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/pdf/content"
	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/object"
)

const (
	// MostBytes bounds the images of one result, so that they fit in a Lambda's reply as base64.
	MostBytes = 3_500_000
	// longestTaken is the most pixels that models take, and longestDrawn about the most that they look at.
	longestTaken, longestDrawn, longestSource = 8000, 2000, 1 << 15
)

// A renderer draws one picture, within the file's budget.
type renderer struct {
	file *object.File
	held int
}

// take reserves memory, and the work of filling it. A picture that has no room does not stop the reading.
func (r *renderer) take(size int) bool {
	if !r.file.HasRoom(size) {
		return false
	}
	r.held += size
	return r.file.Reserve(size) && r.file.Spend(size)
}

// Render gives a picture as it stands on a page that is turned by some degrees. It reports whether it could.
func Render(file *object.File, picture content.Picture, rotate float64) (_ document.Image, ok bool) {
	if len(picture.Images) == 0 {
		return document.Image{}, false
	}
	sin, cos := math.Sincos(math.Round(rotate/90) * math.Pi / 2)
	turn := content.Matrix{math.Round(cos), math.Round(sin), -math.Round(sin), math.Round(cos), 0, 0}
	own := ownJPEG(file, picture)
	if m := picture.Images[0].ToPage.Times(turn); own != nil && m[0] > 0 && m[3] < 0 {
		return document.Image{Type: "image/jpeg", Bytes: bytes.Clone(own)}, true
	}
	r := &renderer{file: file}
	defer func() { file.Release(r.held) }()
	if canvas := r.draw(picture, turn); canvas != nil {
		return encode(canvas), true
	}
	// One on its side is better than none.
	return document.Image{Type: "image/jpeg", Bytes: bytes.Clone(own)}, own != nil
}

// ownJPEG returns the file that a picture is, if that can be passed on. A client refuses a reply with one bad image.
func ownJPEG(file *object.File, picture content.Picture) []byte {
	stream := picture.Images[0].Stream
	coding, _ := codingOf(file, stream)
	if len(picture.Images) > 1 || coding != "DCTDecode" || isInverted(file, stream) {
		return nil
	}
	data, err := file.Decode(stream)
	config, configErr := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil || configErr != nil || len(data) > MostBytes || config.ColorModel == color.CMYKModel ||
		min(config.Width, config.Height) == 0 || max(config.Width, config.Height) > longestTaken {
		return nil
	}
	return data
}

// draw returns nil if any part of the picture cannot be read.
func (r *renderer) draw(picture content.Picture, turn content.Matrix) image.Image {
	var sources []*pixels
	scale, isGrey := 0.0, true
	for _, placed := range picture.Images {
		source := r.decode(placed, false)
		if source == nil {
			return nil
		}
		sources, isGrey = append(sources, source), isGrey && source.isGrey
		scale = max(scale, float64(source.width)/math.Hypot(placed.ToPage[0], placed.ToPage[1]))
	}
	box := turn.Bounds(picture.Box)
	scale = min(scale, longestDrawn/max(box.Width(), box.Height()))
	size := image.Rect(0, 0, max(int(math.Round(box.Width()*scale)), 1), max(int(math.Round(box.Height()*scale)), 1))
	// The encoders' buffers take as much again.
	if !(scale > 0) || !r.take(5*size.Dx()*size.Dy()) {
		return nil
	}
	canvas := image.NewRGBA(size)
	draw.Draw(canvas, size, image.White, image.Point{}, draw.Src)
	toCanvas := turn.Times(content.Matrix{scale, 0, 0, scale, -box.X0 * scale, -box.Y0 * scale})
	for i, source := range sources {
		r.paint(canvas, source, picture.Images[i].ToPage.Times(toCanvas))
	}
	switch {
	case r.file.Err() != nil:
		return nil
	case !isGrey:
		return canvas
	}
	for i := range len(canvas.Pix) / 4 {
		canvas.Pix[i] = canvas.Pix[4*i]
	}
	return &image.Gray{Pix: canvas.Pix[:len(canvas.Pix)/4], Stride: size.Dx(), Rect: size}
}

// paint draws an image whose unit square m takes to the canvas. It averages four points where it shrinks the image.
func (r *renderer) paint(canvas *image.RGBA, source *pixels, m content.Matrix) {
	box := m.Bounds(layout.Box{X1: 1, Y1: 1})
	area := image.Rect(int(box.X0), int(box.Y0), int(math.Ceil(box.X1)), int(math.Ceil(box.Y1))).Intersect(canvas.Rect)
	determinant, width, height := m[0]*m[3]-m[1]*m[2], float64(source.width), float64(source.height)
	offsets := [][2]float64{{0.5, 0.5}}
	if width*height > 1.1*math.Abs(determinant) {
		offsets = [][2]float64{{0.25, 0.25}, {0.75, 0.25}, {0.25, 0.75}, {0.75, 0.75}}
	}
	for y := area.Min.Y; y < area.Max.Y && r.file.Spend(area.Dx()*len(offsets)); y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			under := canvas.Pix[canvas.PixOffset(x, y):][:3]
			var sums [3]int
			for _, offset := range offsets {
				dx, dy := float64(x)+offset[0]-m[4], float64(y)+offset[1]-m[5]
				column, row := (dx*m[3]-dy*m[2])/determinant*width, (1-(dy*m[0]-dx*m[1])/determinant)*height
				var c color.NRGBA
				if 0 <= column && column < width && 0 <= row && row < height {
					c = source.at(int(column), int(row))
				}
				for i, level := range [...]uint8{c.R, c.G, c.B} {
					sums[i] += int(level)*int(c.A) + int(under[i])*int(opaque-c.A)
				}
			}
			for i, sum := range sums {
				under[i] = uint8(sum / (opaque * len(offsets)))
			}
		}
	}
}

// encode keeps letters sharp with PNG, unless the picture is a photograph, which that makes large.
func encode(canvas image.Image) document.Image {
	const largestPNG, quality = MostBytes / 4, 80
	var out bytes.Buffer
	// Neither encoder fails on a canvas of this size and a Buffer.
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, canvas)
	if out.Len() <= largestPNG {
		return document.Image{Type: "image/png", Bytes: out.Bytes()}
	}
	out = bytes.Buffer{}
	_ = jpeg.Encode(&out, canvas, &jpeg.Options{Quality: quality})
	return document.Image{Type: "image/jpeg", Bytes: out.Bytes()}
}
