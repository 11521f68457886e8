package chromium

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/chromedp/cdproto/input"

	"foura-mcp/shared/fetch"
)

// aim is a point in a viewport, or what keeps a click from reaching the target there.
type aim struct {
	X        float64 `json:"x"`
	Y        float64 `json:"y"`
	Obstacle string  `json:"obstacle"`
	Height   float64 `json:"height"` // of a drag's destination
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
func (m match) aim(ctx context.Context, isHover bool) (aim, error) {
	const maxMovingTime = time.Second // What moves for longer is clicked where it is.
	var last aim
	for start := time.Now(); ; {
		point, err := call[aim](ctx, m.frame, "aim", isHover)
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
	if err := f.do(ctx, "expectPaint", f.isInSight); err != nil {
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

// mouse sends one event. With isDown, the left button is the one that is pressed, held or released.
func (w *window) mouse(ctx context.Context, kind input.DispatchMouseEventType, at aim, isDown bool, count int) error {
	event := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, ClickCount: int64(count)}
	if isDown {
		event.Button = input.MouseButtonLeft
	}
	if isDown && kind != input.DispatchMouseEventTypeMouseReleased {
		event.Buttons = 1
	}
	return send(ctx, w.page, input.DispatchMouseEvent, event)
}

// click moves to a point, and presses so many times.
func (w *window) click(ctx context.Context, at aim, presses int) error {
	err := w.mouse(ctx, input.DispatchMouseEventTypeMouseMoved, at, false, 0)
	for count := 1; count <= presses && err == nil; count++ {
		if err = w.mouse(ctx, input.DispatchMouseEventTypeMousePressed, at, true, count); err == nil {
			err = w.mouse(ctx, input.DispatchMouseEventTypeMouseReleased, at, true, count)
		}
	}
	return err
}

// drag finds both ends before it presses, so that it never leaves the button down.
func (v *visit) drag(ctx context.Context, s step) (match, error) {
	var destination match
	if s.offset == nil {
		var err error
		wanted := step{Step: fetch.Step{Action: fetch.Drag, Target: s.Value}, ref: refIn(s.Value)}
		destination, err = v.locate(ctx, wanted, func(found match) (string, error) {
			return "", found.frame.do(ctx, "keepDestination")
		})
		if failure, ok := errors.AsType[*StepError](err); ok {
			failure.Problem = "as for where to drop it, " + failure.Problem
		}
		if err != nil {
			return destination, err
		}
	}
	source, err := v.locate(ctx, s, func(found match) (string, error) {
		from, err := found.aim(ctx, false)
		if err != nil || from.Obstacle != "" {
			return from.Obstacle, err
		}
		return "", v.act(ctx, s, found, func() error {
			return found.window.drag(ctx, from, func() (aim, error) {
				if s.offset != nil {
					return aim{X: from.X + s.offset.X, Y: from.Y + s.offset.Y}, nil
				}
				return destination.dropPoint(ctx, from)
			})
		})
	})
	if s.offset == nil {
		source.Description += " to " + destination.Description
	}
	return source, err
}

// dropPoint is a little past the destination's middle, which is where a sortable list changes places.
func (m match) dropPoint(ctx context.Context, from aim) (aim, error) {
	const mostPast = 10
	middle, err := call[aim](ctx, m.frame, "aimAtDestination")
	if err != nil {
		return middle, err
	}
	to, err := m.frame.toWindow(ctx, middle)
	if math.Abs(to.Y-from.Y) > middle.Height/2 {
		to.Y += math.Copysign(min(middle.Height/4, mostPast), to.Y-from.Y)
	}
	return to, err
}

// drag asks for the destination once the button is down, since finding it may scroll the page.
func (w *window) drag(ctx context.Context, from aim, destination func() (aim, error)) error {
	// Pages start a drag only after a few pixels, and notice a destination only on a move within it.
	const moves = 6
	const moved = input.DispatchMouseEventTypeMouseMoved
	err := errors.Join(w.click(ctx, from, 0), w.mouse(ctx, input.DispatchMouseEventTypeMousePressed, from, true, 1))
	to := from
	if err == nil {
		to, err = destination()
	}
	for i := 1; i <= moves+1 && err == nil; i++ {
		part := min(float64(i)/moves, 1)
		err = w.mouse(ctx, moved, aim{X: from.X + (to.X-from.X)*part, Y: from.Y + (to.Y-from.Y)*part}, true, 0)
	}
	return errors.Join(err, w.mouse(ctx, input.DispatchMouseEventTypeMouseReleased, to, true, 1))
}
