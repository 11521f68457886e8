package content

import (
	"math"

	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/object"
)

// This file follows the state that decides whether what is drawn can be seen: colour, transparency, clip and layers.

// ink is the part of the graphics state that says how things are painted.
type ink struct {
	colour layout.Colour
	// hasPlainColours is set if the numbers of a colour are grey, RGB or CMYK.
	hasPlainColours bool
	lineWidth       float64
	textMode        int
	isClear         bool
	// What is painted lets what lies under it show through if any of these is set. The last is an outer form's.
	isTranslucent, isBlended, isMasked, inSeeThroughForm bool
	// clip bounds the clipping path, which is that very box unless hasShapedClip is set.
	clip          layout.Box
	hasShapedClip bool
}

func (k *ink) isSeeThrough() bool {
	return k.isTranslucent || k.isBlended || k.isMasked || k.inSeeThroughForm
}

// A patch is an area that was painted, under or over text.
type patch struct {
	layout.Box
	// colour is layout.Mixed unless the patch is an opaque rectangle of one known colour.
	colour layout.Colour
	// glyphsBefore counts the glyphs that it lies over.
	glyphsBefore int
}

// maxPatches bounds the patches of one page. On a page with more, text is not judged by its colour.
const maxPatches = 5000

func (r *Reader) addPatch(box layout.Box, isSolid bool) {
	const thinnest = 1
	box = box.Within(r.clip)
	if box.Width() < thinnest || box.Height() < thinnest || len(r.patches) == maxPatches || r.isClear || r.inHiddenLayer {
		return
	}
	colour := layout.Mixed
	if isSolid && !r.isSeeThrough() && !r.hasShapedClip && r.colour < layout.Mixed {
		colour = r.colour
	}
	r.patches = append(r.patches, patch{box, colour, len(r.page.Glyphs)})
}

func (r *Reader) setColour(given operands) {
	level := func(share float64) layout.Colour { return layout.Colour(math.Round(255 * min(max(share, 0), 1))) }
	red, green, blue := given.number(0), given.number(1), given.number(2)
	switch len(given) {
	case 1:
		green, blue = red, red
	case 4:
		light := 1 - given.number(3)
		red, green, blue = (1-red)*light, (1-green)*light, (1-blue)*light
	}
	r.colour = level(red)<<16 | level(green)<<8 | level(blue)
	if !r.hasPlainColours {
		r.colour |= layout.Mixed
	}
}

func (r *Reader) setColourSpace(name object.Token, resources *object.Dict) {
	space := r.file.OneOrMany(r.file.Dict(resources.Get("ColorSpace")).Get(object.Name(name.Text)))
	family := object.Name(name.Text)
	if len(space) > 0 {
		family = r.file.Name(space[0])
	}
	switch family {
	case "DeviceGray", "DeviceRGB", "DeviceCMYK", "CalGray", "CalRGB", "ICCBased":
		r.colour, r.hasPlainColours = 0, true
	default:
		r.colour, r.hasPlainColours = layout.Mixed, false
	}
}

func (r *Reader) setParameters(parameters *object.Dict) {
	const faintest = 0.02
	if alpha := parameters.Get("ca"); alpha != nil {
		r.isClear, r.isTranslucent = r.file.Number(alpha) < faintest, r.file.Number(alpha) < 1
	}
	if mode := parameters.Get("BM"); mode != nil {
		r.isBlended = r.file.Name(mode) != "Normal"
	}
	if mask := parameters.Get("SMask"); mask != nil {
		r.isMasked = r.file.Name(mask) != "None"
	}
}

// textInk gives the traits and the colour that the state lends to text.
func (r *Reader) textInk() (style layout.Style, colour layout.Colour) {
	const filled, stroked, filledAndStroked, unpainted = 0, 1, 2, 3
	colour = r.colour
	switch {
	case r.inHiddenLayer:
		style = layout.Hidden
	case r.textMode == unpainted, r.textMode == filled && r.isClear:
		style = layout.Unpainted
	case r.textMode == filledAndStroked:
		style = layout.Bold
	}
	if r.textMode >= stroked || r.isBlended || r.font.IsDrawn {
		colour |= layout.Mixed
	}
	return style, colour
}

// hiddenLayers lists the groups of optional content that are off when the file is opened.
func hiddenLayers(file *object.File, catalog *object.Dict) map[*object.Dict]bool {
	properties := file.Dict(catalog.Get("OCProperties"))
	initial, hidden := file.Dict(properties.Get("D")), map[*object.Dict]bool{}
	set := func(groups object.Value, isHidden bool) {
		for _, group := range file.Array(groups) {
			hidden[file.Dict(group)] = isHidden
		}
	}
	set(properties.Get("OCGs"), file.Name(initial.Get("BaseState")) == "OFF")
	set(initial.Get("ON"), false)
	set(initial.Get("OFF"), true)
	delete(hidden, nil)
	return hidden
}

// isHiddenLayer takes a group, or a dictionary that shows its content by the state of several.
func (r *Reader) isHiddenLayer(layer *object.Dict) bool {
	groups, off := r.file.OneOrMany(layer.Get("OCGs")), 0
	if len(groups) == 0 {
		return r.hiddenLayers[layer]
	}
	for _, group := range groups {
		if r.hiddenLayers[r.file.Dict(group)] {
			off++
		}
	}
	switch r.file.Name(layer.Get("P")) {
	case "AllOn":
		return off > 0
	case "AnyOff":
		return off == 0
	case "AllOff":
		return off < len(groups)
	}
	return off == len(groups)
}
