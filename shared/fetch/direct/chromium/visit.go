package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"golang.org/x/net/http/httpguts"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/note"
	"foura-mcp/shared/fetch"
)

// visit is one call of Render. Its methods run on the caller's goroutine.
type visit struct {
	req   Request
	steps []step
	manner
	limits limits

	tab     *tab
	started bool // the page has been asked for
	acted   bool // a step has sent the page input
	// hasFinished is set once every step has been taken.
	hasFinished bool
	// waitUntil is when every wait ends, so that the page can still be read. Zero means never.
	waitUntil time.Time

	// targetFollows is set while the next thing to do after settling is to wait for a target.
	targetFollows bool
	// hasTurnedBack is set from when a popup closes until the visit waits for its opener to settle.
	hasTurnedBack bool

	// resumed is set if the tab is a session's, and shows its page already.
	resumed bool
	// saved is the session's state after the call, and canKeep says that its page can serve another.
	saved   *fetch.SavedPage
	canKeep bool

	// caveat says what the last wait gave up on, if anything.
	caveat note.Note
	notes  []string
	done   []string
}

func newVisit(req Request, maxBytes int, limits limits) (*visit, error) {
	origin := originOf(req.URL)
	if origin == nil {
		return nil, errors.New("the browser opens only http and https URLs")
	}
	if req.Route == nil {
		return nil, errors.New("the request has no route")
	}
	header, err := callerHeaders(req.Headers)
	if err != nil {
		return nil, err
	}
	steps, err := parseSteps(req.Steps)
	if err != nil {
		return nil, err
	}
	req.UserAgent = cmp.Or(req.UserAgent, header.Get("User-Agent"))
	if !httpguts.ValidHeaderFieldValue(req.UserAgent) {
		return nil, errors.New("invalid user agent")
	}
	header.Del("User-Agent")
	return &visit{req: req, steps: steps, manner: manner{origin, header, req.UserAgent, maxBytes}, limits: limits}, nil
}

func (v *visit) outOfTime() bool { return !v.waitUntil.IsZero() && time.Now().After(v.waitUntil) }

func (v *visit) run(caller context.Context, t *tab) (*Page, error) {
	ctx, abort := context.WithCancelCause(caller)
	defer abort(nil)
	defer context.AfterFunc(t.life, func() { abort(context.Cause(t.life)) })()
	defer t.relay.Pause()
	defer t.process.LimitMemory()()
	v.tab = t
	if deadline, ok := ctx.Deadline(); ok {
		v.waitUntil = v.limits.lastWait(deadline)
	}

	result, err := v.browse(ctx)
	if result == nil && v.acted {
		v.salvage(ctx)
	}
	switch {
	case err == nil, result != nil, errors.Is(err, memory.ErrExhausted):
		return result, err
	case ctx.Err() != nil:
		return nil, fmt.Errorf("loading the page: %w", context.Cause(ctx))
	case errors.Is(err, context.Canceled), errors.Is(err, chromedp.ErrTargetDetached):
		// A command can learn of a crash before the tab does.
		return nil, t.crashCause()
	}
	return nil, err
}

// browse returns a *StepError together with the page as it stood, and any other error alone.
func (v *visit) browse(ctx context.Context) (*Page, error) {
	if err := v.open(ctx); err != nil {
		return nil, err
	}
	stopped := v.runSteps(ctx)
	if stopped != nil && !isStepError(stopped) {
		return nil, stopped
	}
	v.hasFinished = stopped == nil
	screenshots, err := v.screenshots(ctx, stopped != nil)
	if err != nil && !isStepError(err) {
		return nil, err
	}
	stopped = cmp.Or(stopped, err)

	result, err := v.result(ctx)
	if err != nil {
		return nil, err
	}
	result.Done, result.Screenshots, result.Acted = v.done, screenshots, v.acted
	if v.tab.wasUnfinished = v.caveat.Text != ""; v.tab.wasUnfinished {
		result.Notes = append(result.Notes, v.caveat.Text)
	}
	result.Notes = append(append(result.Notes, v.notes...), v.tab.dialogs.takeNotes()...)
	if result.Cookies, err = v.tab.cookies(ctx); err != nil {
		return nil, err
	}
	if v.req.Session.KeepsPage() {
		result.Notes = append(result.Notes, v.save(ctx, result.Cookies)...)
		result.Saved, result.Resumed = v.saved, v.resumed
	}
	return result, stopped
}

// open loads the page and waits for it to settle.
func (v *visit) open(ctx context.Context) error {
	v.targetFollows = v.req.WaitFor != "" || v.hasTarget(0)
	if v.resumed {
		return v.resume(ctx)
	}
	v.tab.manner = v.manner
	if err := v.restore(ctx); err != nil {
		return err
	}
	if err := v.tab.setCookies(ctx, v.origin.String(), v.req.Cookies); err != nil {
		return err
	}
	if err := v.tab.watch(ctx, v.tab.window, v.limits.frame); err != nil {
		return err
	}
	v.started = true
	v.tab.relay.Open(ctx, v.req.Route)
	v.navigate(ctx, v.tab.window, v.req.URL)
	return v.settle(ctx)
}

// navigate does not wait, because the reply comes only with the response, and the events say all that it does.
func (v *visit) navigate(ctx context.Context, w *window, address string) {
	go func() {
		if err := send(ctx, w.page, page.Navigate, page.NavigateParams{URL: address}); isRefusal(err) {
			v.tab.abort(err)
		}
	}()
}

// result reads the current window as it stands.
func (v *visit) result(ctx context.Context) (result *Page, err error) {
	err = v.poll(ctx, func(w *window) (bool, error) {
		load := w.progress.state()
		// For an error with no body, the headless shell shows an empty document.
		if load.final || load.response.Status >= http.StatusBadRequest && load.size == 0 && !load.received.IsZero() {
			memory.From(ctx).Settle(len(load.response.Body))
			if result = load.page(); load.mayBeCut {
				result.Notes = append(result.Notes, noteMayBeCut)
			}
			return true, nil
		}
		if load.navigating || v.hasTurnedBack {
			return false, v.settle(ctx)
		}
		if result, err = v.read(ctx, w, load.document); result == nil {
			return false, err
		}
		if v.req.Interactive {
			result.Notes = append(result.Notes, w.messages(ctx, v.req.Screenshot != nil)...)
			if w != v.tab.window {
				result.Notes = append(result.Notes, notePopup)
			}
			for _, c := range v.controls(ctx, w.lastFrames, true) {
				result.Controls = append(result.Controls, c.Control)
			}
		}
		return true, nil
	})
	return result, err
}
