package chromium

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"foura-mcp/shared/fetch"
)

const (
	// maxSide is about the largest image that a model takes without shrinking it.
	maxSide   = 1500
	maxTiles  = 4
	maxHeight = maxTiles * maxSide
	// maxImageBytes is under 1 MB in base64 too.
	maxImageBytes = 740_000
	// picturesLimit ends the wait for images and fonts.
	picturesLimit = 2 * time.Second
	// screenshotAction tells js/find.js what the element is for.
	screenshotAction fetch.Action = "screenshot"
)

// jpegQualities are tried in turn until an image is small enough. At the last, even noise is.
var jpegQualities = []int64{80, 50, 20, 5}

// box is a rectangle in CSS pixels.
type box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// layout is the size of a document, and where its viewport is.
type layout struct {
	ScrollX        float64 `json:"scrollX"`
	ScrollY        float64 `json:"scrollY"`
	Width          float64 `json:"width"`
	Height         float64 `json:"height"`
	ViewportHeight float64 `json:"viewportHeight"`
	// PaneOverflow is how much is out of sight in a page that scrolls inside a fixed layout.
	PaneOverflow float64 `json:"paneOverflow"`
}

// screenshots pictures what the request asks for, or just the viewport after a step has failed.
func (v *visit) screenshots(ctx context.Context, viewportOnly bool) (images [][]byte, err error) {
	if v.req.Screenshot == nil {
		return nil, nil
	}
	w, err := v.current(ctx)
	if err != nil {
		return nil, err
	}
	if w.progress.state().final {
		v.notes = append(v.notes,
			"There is no screenshot, because the address gave a file or an empty response, and not a page.")
		return nil, nil
	}
	wanted := *v.req.Screenshot
	if viewportOnly {
		wanted = fetch.Screenshot{}
	}
	subject := step{Step: fetch.Step{Action: screenshotAction, Target: wanted.Selector}}
	_, err = v.locate(ctx, subject, func(found match) (string, error) {
		area, err := v.areaToShow(ctx, wanted, found)
		if err == nil {
			images, err = v.tiles(ctx, found, area)
		}
		if err == nil && v.req.Session.KeepsPage() {
			err = found.window.resize(ctx, viewportHeight) // It may have been made taller.
		}
		return "", err
	})
	return images, labelStepError(err, "selector", wanted.Selector)
}

// areaToShow gets the wanted part of the page drawn, and returns its place in the document.
func (v *visit) areaToShow(ctx context.Context, wanted fetch.Screenshot, found match) (box, error) {
	main := found.frames[0]
	area := box{Width: viewportWidth, Height: viewportHeight}
	var err error
	switch {
	case wanted.Selector != "":
		area, err = v.elementBox(ctx, found)
	case wanted.FullPage:
		return v.wholePage(ctx, found)
	default:
		err = v.awaitPictures(ctx, main, viewportHeight)
	}
	if err != nil {
		return area, err
	}
	size, err := call[layout](ctx, main, "measure")
	area.X, area.Y = max(0, area.X+size.ScrollX), max(0, area.Y+size.ScrollY)
	return area, err
}

// elementBox scrolls to the target and returns its place in the viewport.
func (v *visit) elementBox(ctx context.Context, found match) (area box, err error) {
	area, err = call[box](ctx, found.frame, "targetBox")
	if err == nil && area.Height > viewportHeight && found.hasRemoteFrames() {
		err = errors.Join(found.growViewport(ctx, area.Height), found.frame.do(ctx, "targetBox"))
	}
	if err != nil {
		return area, err
	}
	found.awaitRemoteFrames(ctx)
	if err := found.frames[0].awaitPaint(ctx); err != nil {
		return area, err
	}
	if err := v.awaitPictures(ctx, found.frame, viewportHeight); err != nil {
		return area, err
	}
	if area, err = call[box](ctx, found.frame, "targetBox"); err != nil {
		return area, err
	}
	corner, err := found.frame.toWindow(ctx, aim{X: area.X, Y: area.Y})
	area.X, area.Y = corner.X, corner.Y
	return area, err
}

// wholePage scrolls through the page, as many load their pictures only then, and returns its extent.
func (v *visit) wholePage(ctx context.Context, found match) (box, error) {
	main := found.frames[0]
	size, err := call[layout](ctx, main, "measure")
	if err != nil {
		return box{}, err
	}
	var stops []float64
	switch {
	case size.PaneOverflow > 0:
		err = found.window.resize(ctx, int64(min(viewportHeight+size.PaneOverflow, maxHeight)))
	case found.hasRemoteFrames():
		err = found.growViewport(ctx, size.Height)
	default:
		for top := float64(viewportHeight); top < min(size.Height, maxHeight); top += viewportHeight {
			stops = append(stops, top)
		}
	}
	for _, top := range append(stops, 0) {
		if err == nil {
			err = main.do(ctx, "scrollTo", top)
		}
		if err == nil && !v.outOfTime() {
			err = main.awaitPaint(ctx)
		}
	}
	if err == nil {
		err = v.awaitPictures(ctx, main, maxHeight)
	}
	found.awaitRemoteFrames(ctx)
	if err == nil {
		size, err = call[layout](ctx, main, "measure")
	}
	// What sticks far out to the side is most often a hidden menu, and would shrink the rest.
	return box{Width: min(size.Width, maxSide), Height: size.Height + size.PaneOverflow}, err
}

func (f *frame) isRemote() bool { return f.parent != nil && f.session != f.parent.session }

func (m match) hasRemoteFrames() bool { return slices.ContainsFunc(m.frames, (*frame).isRemote) }

// growViewport is for pages with frames from other sites, which Chromium draws only inside the viewport.
func (m match) growViewport(ctx context.Context, height float64) error {
	if err := m.frames[0].do(ctx, "pinHeights"); err != nil {
		return err
	}
	return m.window.resize(ctx, int64(min(max(math.Ceil(height), viewportHeight), maxHeight)))
}

// awaitRemoteFrames gives frames that have just come into view a moment to be drawn.
func (m match) awaitRemoteFrames(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, m.window.frameLimit)
	defer cancel()
	var waits sync.WaitGroup
	for _, f := range m.frames {
		if f.isRemote() {
			corner, err := f.toWindow(ctx, aim{X: 1, Y: 1})
			f.isInSight = err == nil && corner.Obstacle == ""
			waits.Go(func() { _ = f.awaitPaint(ctx) }) // One that fails is pictured as it is.
		}
	}
	waits.Wait()
}

func (v *visit) awaitPictures(ctx context.Context, f *frame, height int) error {
	for start := time.Now(); time.Since(start) < picturesLimit && !v.outOfTime(); {
		loading, err := call[bool](ctx, f, "isLoadingPictures", height)
		if err != nil || !loading {
			return err
		}
		if err := sleep(ctx, searchEvery); err != nil {
			return err
		}
	}
	return nil
}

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
		clip := page.Viewport{X: area.X, Y: area.Y + top, Width: math.Ceil(area.Width),
			Height: min(tileHeight, height-top), Scale: scale}
		image, err := found.window.capture(ctx, clip, !inView)
		if err != nil {
			return nil, err
		}
		images = append(images, image)
	}
	if height < area.Height {
		v.notes = append(v.notes, fmt.Sprintf(
			"The screenshots show the top %.0f of %.0f pixels. For a lower part, give a selector.", height, area.Height))
	}
	return images, nil
}

func (w *window) capture(ctx context.Context, clip page.Viewport, beyondViewport bool) (image []byte, err error) {
	for _, quality := range jpegQualities {
		shot, err := cdp.Call(ctx, w.page, page.CaptureScreenshot, page.CaptureScreenshotParams{
			Format: page.CaptureScreenshotFormatJpeg, Quality: &quality,
			Clip: &clip, CaptureBeyondViewport: &beyondViewport,
		})
		if image = shot.Data; err != nil || len(image) <= maxImageBytes {
			return image, err
		}
	}
	return image, nil
}
