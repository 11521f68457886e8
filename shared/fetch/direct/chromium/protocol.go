package chromium

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
)

// send runs a command whose result is of no interest.
func send[P, R any](ctx context.Context, session cdp.Session, command cdp.Command[P, R], params P) error {
	_, err := cdp.Call(ctx, session, command, params)
	return err
}

// isRefusal tells a command that Chromium turned down from one that got no answer.
func isRefusal(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}

// isGone reports whether a call failed because its document was replaced or removed meanwhile, or is an inner one that hangs.
func isGone(err error) bool {
	return isRefusal(err) || errors.Is(err, chromedp.ErrTargetDetached) || errors.Is(err, errFrameStuck)
}

// onEvent handles one kind of event in the background, until ctx ends.
func onEvent[E any](ctx context.Context, session cdp.Session, kind cdp.Event[E], handle func(E)) {
	events := cdp.Events(ctx, session, kind)
	go func() {
		for event, err := range events {
			if err != nil {
				return
			}
			handle(event)
		}
	}()
}
