package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"golang.org/x/net/http/httpguts"
)

// visit is one call of Render.
type visit struct {
	req      Request
	origin   string
	header   http.Header
	maxBytes int

	tab      *tab
	started  bool // the page has been asked for
	progress *progress
}

func newVisit(req Request, maxBytes int) (*visit, error) {
	origin := originOf(req.URL)
	if origin == "" {
		return nil, errors.New("the browser opens only http and https URLs")
	}
	if req.Route == nil {
		return nil, errors.New("the request has no route")
	}
	header, err := callerHeaders(req.Headers)
	if err != nil {
		return nil, err
	}
	req.UserAgent = cmp.Or(req.UserAgent, header.Get("User-Agent"))
	if !httpguts.ValidHeaderFieldValue(req.UserAgent) {
		return nil, errors.New("invalid user agent")
	}
	header.Del("User-Agent")
	return &visit{req: req, origin: origin, header: header, maxBytes: maxBytes}, nil
}

func (v *visit) run(caller context.Context, t *tab) (*Page, error) {
	ctx, abort := context.WithCancelCause(caller)
	defer abort(nil)
	defer context.AfterFunc(t.ctx, func() { abort(errCrashed) })()
	defer t.relay.close()
	v.tab = t
	v.progress = newProgress(t, v.maxBytes, abort)

	result, err := v.load(ctx)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("loading the page: %w", context.Cause(ctx))
	case errors.Is(err, context.Canceled), errors.Is(err, chromedp.ErrTargetDetached):
		// A command can learn of a crash before the tab does.
		return nil, errCrashed
	}
	return nil, err
}

func (v *visit) load(ctx context.Context) (*Page, error) {
	if err := v.prepare(ctx); err != nil {
		return nil, err
	}
	v.started = true
	v.tab.relay.open(ctx, v.req.Route)
	// The reply comes only with the response, and the events say all that it does.
	go func() {
		if err := send(ctx, v.tab.page, page.Navigate, page.NavigateParams{URL: v.req.URL}); isRefusal(err) {
			v.progress.abort(err)
		}
	}()

	result, err := v.settle(ctx)
	if err != nil {
		return nil, err
	}
	result.Cookies, err = v.tab.cookies(ctx)
	return result, err
}

func (v *visit) prepare(ctx context.Context) error {
	t, seen := v.tab, v.progress
	if err := t.setCookies(ctx, v.origin, v.req.Cookies); err != nil {
		return err
	}
	if v.req.UserAgent != "" {
		if err := send(ctx, t.page, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: v.req.UserAgent}); err != nil {
			return err
		}
	}
	if err := t.intercept(ctx, len(v.header) > 0); err != nil {
		return err
	}
	// A listener must not wait for a command. The answers fail only if the page has moved on.
	return chromedp.Listen(t.ctx, func(event any) {
		switch event := event.(type) {
		case *fetch.EventRequestPaused:
			go v.resume(ctx, event)
		case *fetch.EventAuthRequired:
			go func() { _ = t.declineLogin(ctx, event.RequestID) }()
		case *page.EventJavascriptDialogOpening:
			go func() {
				_ = send(ctx, t.page, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
			}()
		default:
			seen.observe(event)
		}
	})
}
