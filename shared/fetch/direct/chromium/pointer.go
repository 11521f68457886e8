package chromium

import (
	"cmp"
	"context"
	"time"

	"github.com/chromedp/cdproto/input"
)

// aim is a point in a viewport, or what keeps a click from reaching the target there.
type aim struct {
	X        float64 `json:"x"`
	Y        float64 `json:"y"`
	Obstacle string  `json:"obstacle"`
}

// toWindow moves a point from the frame's viewport to the window's.
func (f *frame) toWindow(ctx context.Context, point aim) (_ aim, err error) {
	obstacle := point.Obstacle
	for ; f.parent != nil && err == nil; f = f.parent {
		point, err = call[aim](ctx, f.parent, "fromFrame", f.index, point.X, point.Y)
		obstacle = cmp.Or(obstacle, point.Obstacle)
	}
	point.Obstacle = obstacle
	return point, err
}

// aim scrolls the target into view and returns its place, once that has stayed the same for one drawn frame.
func (m match) aim(ctx context.Context) (aim, error) {
	const maxMovingTime = time.Second // What moves for longer is clicked where it is.
	var last aim
	for start := time.Now(); ; {
		point, err := call[aim](ctx, m.frame, "aim")
		if err == nil {
			point, err = m.frame.toWindow(ctx, point)
		}
		if err != nil || point == last || time.Since(start) > maxMovingTime {
			return point, err
		}
		last = point
		// Chromium sends a click to a frame by what it last drew.
		if err := m.frames[0].awaitPaint(ctx); err != nil {
			return point, err
		}
	}
}

// awaitPaint returns once the frame has been drawn again.
func (f *frame) awaitPaint(ctx context.Context) error {
	if err := f.do(ctx, "expectPaint"); err != nil {
		return err
	}
	for {
		if err := sleep(ctx, pollEvery); err != nil {
			return err
		}
		due, err := call[bool](ctx, f, "isPaintDue")
		if err != nil || !due {
			return err
		}
	}
}

func (w *window) click(ctx context.Context, at aim) error {
	for _, event := range []input.DispatchMouseEventParams{
		{Type: input.DispatchMouseEventTypeMouseMoved},
		{Type: input.DispatchMouseEventTypeMousePressed, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1},
		{Type: input.DispatchMouseEventTypeMouseReleased, Button: input.MouseButtonLeft, ClickCount: 1},
	} {
		event.X, event.Y = at.X, at.Y
		if err := send(ctx, w.page, input.DispatchMouseEvent, event); err != nil {
			return err
		}
	}
	return nil
}
