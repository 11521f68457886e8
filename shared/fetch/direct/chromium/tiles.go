package chromium

import (
	"context"
	"fmt"
	"math"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
)

// tiles cuts an area into images of equal height, from its top down.
func (v *visit) tiles(ctx context.Context, found match, area box) ([][]byte, error) {
	size, err := call[layout](ctx, found.frames[0], "measure")
	if err != nil {
		return nil, err
	}
	inView := area.Y >= size.ScrollY && area.Y+area.Height <= size.ScrollY+size.ViewportHeight &&
		area.X >= size.ScrollX && area.X+area.Width <= size.ScrollX+viewportWidth
	scale := min(1, maxSide/area.Width)
	height := min(math.Ceil(area.Height), maxHeight/scale)
	tileHeight := math.Ceil(height / math.Ceil(height*scale/maxSide))

	var images [][]byte
	for top := 0.0; top < height && len(images) < maxTiles; top += tileHeight {
		clip := page.Viewport{X: area.X, Y: area.Y + top, Width: math.Ceil(area.Width), Height: min(tileHeight, height-top), Scale: scale}
		image, err := found.window.capture(ctx, clip, !inView)
		if err != nil {
			return nil, err
		}
		images = append(images, image)
	}
	if height < area.Height {
		v.notes = append(v.notes, fmt.Sprintf("The screenshots show the top %.0f of %.0f pixels. For a lower part, give a selector.", height, area.Height))
	}
	return images, nil
}

func (w *window) capture(ctx context.Context, clip page.Viewport, beyondViewport bool) (image []byte, err error) {
	for _, quality := range jpegQualities {
		shot, err := cdp.Call(ctx, w.page, page.CaptureScreenshot, page.CaptureScreenshotParams{
			Format: page.CaptureScreenshotFormatJpeg, Quality: &quality, Clip: &clip, CaptureBeyondViewport: &beyondViewport,
		})
		if image = shot.Data; err != nil || len(image) <= maxImageBytes {
			return image, err
		}
	}
	return image, nil
}
