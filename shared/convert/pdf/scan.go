package pdf

import (
	"bytes"
	"image/color"
	"image/jpeg"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/pdf/content"
	"foura-mcp/shared/convert/pdf/object"
)

const (
	mostScans = 4
	// mostScanBytes bounds the scans of one result, so that they fit in a Lambda's reply as base64.
	mostScanBytes = 3_500_000
	// longestScanSide is the most pixels that models take.
	longestScanSide = 8000
)

// isScan reports whether a page is a picture with no text, or with no more than a stamp or a page number.
func isScan(page *content.Page) bool {
	const muchOfPage, wholePage, longestStamp = 0.1, 0.8, 40
	glyphs := page.Known + page.Unknown
	return glyphs == 0 && page.PictureShare >= muchOfPage || glyphs <= longestStamp && page.PictureShare >= wholePage
}

func (c *conversion) addScan(number int, picture *object.Dict) {
	file := c.file
	filters := file.OneOrMany(picture.Get("Filter"))
	if len(filters) == 0 || file.Name(filters[len(filters)-1]) != "DCTDecode" {
		c.otherScans = append(c.otherScans, number)
		return
	}
	if !c.wantsScans || len(c.images) == mostScans || len(c.laterScans) > 0 {
		c.laterScans = append(c.laterScans, number)
		return
	}
	data, err := file.Decode(picture)
	switch {
	case err != nil || !canBeShown(data):
		c.otherScans = append(c.otherScans, number)
	case c.imageBytes+len(data) > mostScanBytes:
		c.laterScans = append(c.laterScans, number)
	default:
		c.images = append(c.images, document.Image{Type: "image/jpeg", Bytes: bytes.Clone(data)})
		c.shownScans, c.imageBytes = append(c.shownScans, number), c.imageBytes+len(data)
	}
}

// canBeShown guards the whole reply, which a client refuses if one image in it is bad.
func canBeShown(data []byte) bool {
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	return err == nil && len(data) <= mostScanBytes && config.ColorModel != color.CMYKModel &&
		min(config.Width, config.Height) > 0 && max(config.Width, config.Height) <= longestScanSide
}
