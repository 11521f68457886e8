package chromium

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/input"

	"foura-mcp/shared/fetch"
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
		if obstacle == "" {
			obstacle = point.Obstacle
		}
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

func (v *visit) click(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (string, error) { return v.clickOn(ctx, s, found) })
}

func (v *visit) clickOn(ctx context.Context, s step, found match) (obstacle string, err error) {
	at, err := found.aim(ctx)
	if err != nil || at.Obstacle != "" {
		return at.Obstacle, err
	}
	return "", v.act(ctx, s, found, func() error { return found.window.click(ctx, at) })
}

func (v *visit) fill(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (string, error) {
		obstacle, err := call[string](ctx, found.frame, "checkField", s.Value)
		if err != nil || obstacle != "" {
			return obstacle, err
		}
		return "", v.act(ctx, s, found, func() error {
			needsKeys, err := call[bool](ctx, found.frame, "startTyping", s.Value)
			if err != nil || !needsKeys {
				return err
			}
			return found.window.typeText(ctx, s.Value)
		})
	})
}

// choose picks an option of a select element. Any other menu is clicked open, and then its option is clicked.
func (v *visit) choose(ctx context.Context, s step) (match, error) {
	menu, err := v.locate(ctx, s, func(found match) (string, error) {
		if !found.IsMenu {
			return v.clickOn(ctx, s, found)
		}
		obstacle, err := call[string](ctx, found.frame, "checkOption", s.Value)
		if err != nil || obstacle != "" {
			return obstacle, err
		}
		return "", v.act(ctx, s, found, func() error { return found.frame.do(ctx, "chooseOption") })
	})
	if err != nil || menu.IsMenu {
		return menu, err
	}
	if err := v.settle(ctx); err != nil {
		return menu, err
	}
	return v.click(ctx, step{Step: fetch.Step{Action: fetch.Click, Target: s.Value}})
}

func (v *visit) press(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (obstacle string, err error) {
		if s.Target != "" {
			obstacle, err = call[string](ctx, found.frame, "focus")
		}
		if err != nil || obstacle != "" {
			return obstacle, err
		}
		return "", v.act(ctx, s, found, func() error { return found.window.press(ctx, s.key) })
	})
}

func (v *visit) scroll(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (string, error) {
		return "", v.act(ctx, s, found, func() error { return found.frame.do(ctx, "scroll", s.Target != "", s.Value) })
	})
}
