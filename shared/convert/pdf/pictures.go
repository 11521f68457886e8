package pdf

import (
	"slices"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/pdf/content"
	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/raster"
)

// A result starts no further page once it has this many images, whether they are scans or were asked for.
const mostScans, mostImages = 4, 12

// A gallery is the images of a result, and what there is to say about the pictures of its pages.
type gallery struct {
	images     []document.Image
	imageBytes int
	// seen holds the places of the pictures that were marked, by which a logo on every page is marked once.
	seen map[logo]bool
	// These list page numbers.
	withImages, withDrawings, shown, later, unshown []int
}

type logo struct {
	layout.Box
	first content.Image
}

// isScan reports whether a page is a picture with no text, or with no more than a stamp or a page number.
func isScan(page *content.Page) bool {
	const muchOfPage, wholePage, longestStamp = 0.1, 0.8, 40
	glyphs := page.Known + page.Unknown
	return glyphs == 0 && page.PictureShare >= muchOfPage || glyphs <= longestStamp && page.PictureShare >= wholePage
}

// markPictures picks the pictures that get a mark in the text, and returns the marks.
func (c *conversion) markPictures(number int, page *content.Page) (marks []string) {
	const largestLogo = 0.1
	for _, picture := range page.Pictures {
		key, mark, pages := logo{Box: picture.Box}, "[Image: drawn as shapes]", &c.withDrawings
		if picture.Images != nil {
			key.first, mark, pages = picture.Images[0], "[Image]", &c.withImages
		}
		if picture.IsBackdrop || c.seen[key] || isScan(page) {
			continue
		}
		c.seen[key] = picture.Area() < largestLogo*page.Bounds.Area()
		page.Marked, marks = append(page.Marked, picture.Box), append(marks, mark)
		if !slices.Contains((*pages)[max(len(*pages)-1, 0):], number) {
			*pages = append(*pages, number)
		}
	}
	return marks
}

// showPictures adds the images of a page, unless they must wait for another call.
func (c *conversion) showPictures(number int, page *content.Page, rotate float64) {
	pictures := slices.DeleteFunc(slices.Clone(page.Pictures), func(p content.Picture) bool { return p.Images == nil })
	// A viewer's order is from the top down.
	slices.SortStableFunc(pictures, func(p, q content.Picture) int { return int(p.Y0 - q.Y0) })
	most := mostScans
	if c.format == document.Pictures {
		most = mostImages
	}
	switch {
	case len(pictures) == 0:
		return
	case c.format == document.Links || len(c.later) > 0 || len(c.images) > 0 && len(c.images)+len(pictures) > most:
		c.later = append(c.later, number)
		return
	}
	var images []document.Image
	size := 0
	for _, picture := range pictures[:min(len(pictures), mostImages)] {
		image, ok := raster.Render(c.file, picture, rotate)
		if ok && size+len(image.Bytes) <= raster.MostBytes {
			images, size = append(images, image), size+len(image.Bytes)
		}
	}
	if c.imageBytes+size > raster.MostBytes {
		c.later = append(c.later, number)
		return
	}
	if len(images) < len(pictures) {
		c.unshown = append(c.unshown, number)
	}
	if len(images) > 0 && c.file.Reserve(size) {
		c.images, c.imageBytes, c.shown = append(c.images, images...), c.imageBytes+size, append(c.shown, number)
	}
}
