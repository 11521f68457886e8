package raster

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"io"

	"golang.org/x/image/ccitt"

	"foura-mcp/shared/convert/pdf/content"
	"foura-mcp/shared/convert/pdf/object"
)

// pixels are a decoded image.
type pixels struct {
	width, height int
	isGrey        bool
	// at gives a colour that is not multiplied by its alpha.
	at func(x, y int) color.NRGBA
}

// decode returns nil for an image that is damaged, too large, or in a coding that is not read.
func (r *renderer) decode(placed content.Image, isMask bool) *pixels {
	file, stream := r.file, placed.Stream
	width, height := int(file.Number(stream.Get("Width"))), int(file.Number(stream.Get("Height")))
	var p *pixels
	if coding, _ := codingOf(file, stream); coding == "DCTDecode" {
		p = r.decodeJPEG(stream)
	} else if min(width, height) > 0 && max(width, height) <= longestSource {
		p = r.decodeSamples(placed, width, height)
	}
	if p == nil || isMask {
		return p
	}
	mask := file.Dict(stream.Get("SMask"))
	isSoft := mask != nil
	if !isSoft {
		mask = file.Dict(stream.Get("Mask"))
	}
	if mask == nil {
		return p
	}
	alpha, opaque := r.decode(content.Image{Stream: mask}, true), *p
	if alpha == nil {
		return nil
	}
	// A scan in layers has its letters in a mask that is finer than its colours.
	p.width, p.height = max(p.width, alpha.width), max(p.height, alpha.height)
	p.at = func(x, y int) color.NRGBA {
		c := opaque.at(x*opaque.width/p.width, y*opaque.height/p.height)
		cover := alpha.at(x*alpha.width/p.width, y*alpha.height/p.height)
		if c.A = cover.A; isSoft {
			c.A = cover.R
		}
		return c
	}
	return p
}

// codingOf gives the last filter of a stream, and its parameters.
func codingOf(file *object.File, stream *object.Dict) (_ object.Name, parameters *object.Dict) {
	filters, all := file.OneOrMany(stream.Get("Filter")), file.OneOrMany(stream.Get("DecodeParms"))
	if len(filters) == 0 {
		return "", nil
	}
	if len(all) == len(filters) {
		parameters = file.Dict(all[len(all)-1])
	}
	return file.Name(filters[len(filters)-1]), parameters
}

func (r *renderer) decodeJPEG(stream *object.Dict) *pixels {
	data, err := r.file.Decode(stream)
	config, configErr := jpeg.DecodeConfig(bytes.NewReader(data))
	// A progressive file keeps four bytes for each sample until its end.
	bytesPerPixel := 4
	if config.ColorModel == color.CMYKModel {
		bytesPerPixel = 8
	}
	if bytes.Contains(data, []byte("\xFF\xC2")) {
		bytesPerPixel *= 4
	}
	if err != nil || configErr != nil || !r.take(bytesPerPixel*config.Width*config.Height) {
		return nil
	}
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	source, isFast := decoded.(image.RGBA64Image)
	if err != nil || !isFast || decoded.Bounds().Empty() {
		return nil
	}
	// The library undoes Adobe's inversion of CMYK, which a PDF states for itself.
	inks, isCMYK := decoded.(*image.CMYK)
	if isInverted(r.file, stream) != isCMYK {
		if grey, isGrey := decoded.(*image.Gray); isGrey {
			invert(grey.Pix)
		} else if isCMYK {
			invert(inks.Pix)
		}
	}
	return &pixels{config.Width, config.Height, config.ColorModel == color.GrayModel, func(x, y int) color.NRGBA {
		c := source.RGBA64At(x, y)
		return color.NRGBA{uint8(c.R >> 8), uint8(c.G >> 8), uint8(c.B >> 8), opaque}
	}}
}

const opaque = 0xFF

func invert(data []byte) {
	for i := range data {
		data[i] = ^data[i]
	}
}

func isInverted(file *object.File, stream *object.Dict) bool {
	limits := file.Array(stream.Get("Decode"))
	return len(limits) >= 2 && file.Number(limits[0]) > file.Number(limits[1])
}

// decodeSamples reads raw pixels, and those in fax coding.
func (r *renderer) decodeSamples(placed content.Image, width, height int) *pixels {
	file, stream := r.file, placed.Stream
	space, bits := r.colourSpace(stream.Get("ColorSpace"), 0), int(file.Number(stream.Get("BitsPerComponent")))
	isStencil := file.Bool(stream.Get("ImageMask"))
	coding, parameters := codingOf(file, stream)
	if isStencil || coding == "CCITTFaxDecode" && space.components == 0 {
		space, bits = colourSpace{components: 1}, 1
	}
	columns := width
	if coding == "CCITTFaxDecode" {
		const usualColumns = 1728
		if columns = int(file.Number(parameters.Get("Columns"))); columns == 0 {
			columns = usualColumns
		}
	}
	if space.components == 0 || bits <= 0 || 16%bits != 0 || columns < width || columns > longestSource {
		return nil
	}
	stride := (columns*space.components*bits + 7) / 8
	// A predictor adds a byte to each row.
	size := (stride + 1) * height
	if !r.take(size) {
		return nil
	}
	data := file.DecodePixels(stream, size)
	if coding == "CCITTFaxDecode" {
		data = decodeFax(file, data, parameters, columns, height)
	}
	if len(data) < stride*height {
		return nil
	}
	highest, flip := 1<<min(bits, 8)-1, 0
	if isInverted(file, stream) {
		flip = highest
	}
	sample := func(x, y, component int) int {
		bit := (x*space.components + component) * bits
		return int(data[y*stride+bit/8])>>max(8-bits-bit%8, 0)&highest ^ flip
	}
	p := &pixels{width: width, height: height, isGrey: space.components == 1 && space.palette == nil}
	switch {
	case isStencil:
		ink := color.NRGBA{uint8(placed.Colour >> 16), uint8(placed.Colour >> 8), uint8(placed.Colour), opaque}
		p.isGrey = ink.R == ink.G && ink.G == ink.B
		p.at = func(x, y int) color.NRGBA { return [...]color.NRGBA{ink, {}}[sample(x, y, 0)] }
	case space.palette != nil:
		p.at = func(x, y int) color.NRGBA { return space.palette[min(sample(x, y, 0), len(space.palette)-1)] }
	default:
		p.at = func(x, y int) color.NRGBA {
			var levels [4]uint8
			for i := range space.components {
				levels[i] = uint8(sample(x, y, i) * opaque / highest)
			}
			return space.colour(levels)
		}
	}
	return p
}

// decodeFax returns the rows that it could read.
func decodeFax(file *object.File, data []byte, parameters *object.Dict, columns, rows int) []byte {
	format := ccitt.Group3
	if file.Number(parameters.Get("K")) < 0 {
		format = ccitt.Group4
	}
	options := &ccitt.Options{
		Align: file.Bool(parameters.Get("EncodedByteAlign")), Invert: file.Bool(parameters.Get("BlackIs1")),
	}
	out := make([]byte, (columns+7)/8*rows)
	size, _ := io.ReadFull(ccitt.NewReader(bytes.NewReader(data), ccitt.MSB, format, columns, rows, options), out)
	return out[:size]
}

// A colourSpace has no components if it is not known.
type colourSpace struct {
	components int
	// isInk is set if its one component is an amount of ink, and not of light.
	isInk   bool
	palette []color.NRGBA
}

func (s colourSpace) colour(levels [4]uint8) color.NRGBA {
	switch {
	case s.components == 4:
		red, green, blue := color.CMYKToRGB(levels[0], levels[1], levels[2], levels[3])
		return color.NRGBA{red, green, blue, opaque}
	case s.components == 3:
		return color.NRGBA{levels[0], levels[1], levels[2], opaque}
	case s.isInk:
		levels[0] = ^levels[0]
	}
	return color.NRGBA{levels[0], levels[0], levels[0], opaque}
}

func (r *renderer) colourSpace(value object.Value, depth int) colourSpace {
	file := r.file
	var parts [4]object.Value
	copy(parts[:], file.OneOrMany(value))
	switch file.Name(parts[0]) {
	case "DeviceGray", "CalGray":
		return colourSpace{components: 1}
	case "DeviceRGB", "CalRGB":
		return colourSpace{components: 3}
	case "DeviceCMYK":
		return colourSpace{components: 4}
	case "Separation":
		return colourSpace{components: 1, isInk: true}
	case "ICCBased":
		if n := file.Number(file.Dict(parts[1]).Get("N")); n == 1 || n == 3 || n == 4 {
			return colourSpace{components: int(n)}
		}
	case "Indexed":
		if depth == 0 {
			return r.indexed(r.colourSpace(parts[1], 1), parts[3])
		}
	}
	return colourSpace{}
}

func (r *renderer) indexed(base colourSpace, lookup object.Value) (space colourSpace) {
	const mostColours = 256
	table := []byte(r.file.Bytes(lookup))
	if stream := r.file.Dict(lookup); stream != nil {
		table, _ = r.file.Decode(stream) // A short table gives its last colour for the rest.
	}
	for base.components > 0 && len(table) >= base.components && len(space.palette) < mostColours {
		var levels [4]uint8
		copy(levels[:], table[:base.components])
		space.components, space.palette, table = 1, append(space.palette, base.colour(levels)), table[base.components:]
	}
	return space
}
