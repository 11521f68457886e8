package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"golang.org/x/net/http/httpguts"

	"foura-mcp/shared/base/note"
)

// visit is one call of Render. Its methods run on the caller's goroutine, but for the listener's.
type visit struct {
	req      Request
	steps    []step
	origin   *url.URL
	header   http.Header
	maxBytes int
	limits   limits

	tab     *tab
	abort   context.CancelCauseFunc
	started bool // the page has been asked for
	acted   bool // a step has sent the page input
	// waitUntil is when every wait ends, so that the page can still be read. Zero means never.
	waitUntil time.Time

	// targetFollows is set while the next thing to do after settling is to wait for a target.
	targetFollows bool

	popups  popups
	dialogs dialogs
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
	return &visit{req: req, steps: steps, origin: origin, header: header, maxBytes: maxBytes, limits: limits}, nil
}

func (v *visit) outOfTime() bool { return !v.waitUntil.IsZero() && time.Now().After(v.waitUntil) }

func (v *visit) run(caller context.Context, t *tab) (*Page, error) {
	ctx, abort := context.WithCancelCause(caller)
	defer abort(nil)
	defer context.AfterFunc(t.alive, func() { abort(t.crashCause()) })()
	defer t.relay.Close()
	defer t.process.LimitMemory()()
	v.tab, v.abort = t, abort
	if deadline, ok := ctx.Deadline(); ok {
		v.waitUntil = v.limits.lastWait(deadline)
	}

	result, err := v.browse(ctx)
	switch {
	case err == nil || result != nil:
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
	if v.caveat.Text != "" {
		result.Notes = append(result.Notes, v.caveat.Text)
	}
	result.Notes = append(append(result.Notes, v.notes...), v.dialogs.notes()...)
	if result.Cookies, err = v.tab.cookies(ctx); err != nil {
		return nil, err
	}
	return result, stopped
}

// open loads the page and waits for it to settle.
func (v *visit) open(ctx context.Context) error {
	if err := v.tab.setCookies(ctx, v.origin.String(), v.req.Cookies); err != nil {
		return err
	}
	if err := v.watch(ctx, v.tab.window); err != nil {
		return err
	}
	v.started = true
	v.tab.relay.Open(ctx, v.req.Route)
	v.navigate(ctx, v.tab.window, v.req.URL)
	v.targetFollows = v.req.WaitFor != "" || v.hasTarget(0)
	return v.settle(ctx)
}

// navigate does not wait, because the reply comes only with the response, and the events say all that it does.
func (v *visit) navigate(ctx context.Context, w *window, address string) {
	go func() {
		if err := send(ctx, w.page, page.Navigate, page.NavigateParams{URL: address}); isRefusal(err) {
			v.abort(err)
		}
	}()
}

// result reads the current window as it stands.
func (v *visit) result(ctx context.Context) (result *Page, err error) {
	err = v.poll(ctx, func(w *window) (bool, error) {
		load := w.progress.state()
		// For an error with no body, the headless shell shows an empty document.
		if load.final || load.response.Status >= http.StatusBadRequest && load.size == 0 && !load.received.IsZero() {
			result = load.page()
			return true, nil
		}
		if load.navigating {
			return false, v.settle(ctx)
		}
		if result, err = v.read(ctx, w, load.document); result == nil {
			return false, err
		}
		if v.req.Interactive {
			result.Controls = summarise(w.controls(ctx))
			result.Notes = append(result.Notes, w.messages(ctx)...)
		}
		return true, nil
	})
	return result, err
}

// watch makes a window follow the request, and starts to track its loading.
func (v *visit) watch(ctx context.Context, w *window) error {
	w.frameLimit = v.limits.frame
	w.progress = &progress{window: w, routeError: v.tab.relay.CauseOf, maxBytes: v.maxBytes, abort: v.abort}
	if v.req.UserAgent != "" {
		if err := send(ctx, w.page, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: v.req.UserAgent}); err != nil {
			return err
		}
	}
	// A listener must not wait for a command. The answers fail only if the page has moved on.
	err := chromedp.Listen(w.ctx, func(event any) {
		switch event := event.(type) {
		case *fetch.EventRequestPaused:
			go v.resume(ctx, w, event)
		case *fetch.EventAuthRequired:
			go func() { _ = send(ctx, w.page, fetch.ContinueWithAuth, v.tab.answerChallenge(event)) }()
		case *page.EventJavascriptDialogOpening:
			answer := v.dialogs.answer(event)
			go func() { _ = send(ctx, w.page, page.HandleJavaScriptDialog, answer) }()
		case *page.EventFrameNavigated:
			if event.Frame.ID == w.mainFrame {
				v.dialogs.accepting.Store(false) // The next page's questions are not the step's own.
			}
			w.progress.observe(event)
		case *target.EventTargetCreated:
			if w == v.tab.window && v.tab.isPopup(event.TargetInfo) {
				v.popups.opened.Store(&event.TargetInfo.TargetID)
			}
		default:
			w.progress.observe(event)
		}
	})
	if err != nil {
		return err
	}
	return w.intercept(ctx, len(v.header) > 0)
}
