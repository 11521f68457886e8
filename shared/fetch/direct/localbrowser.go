package direct

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct/chromium"
	"foura-mcp/shared/fetch/direct/relay"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/toolerr"
)

// localBrowser is a Chromium on this machine, whose traffic leaves by the engine's routes.
type localBrowser struct {
	engine *Engine
	*chromium.Browser
}

// Visit implements Browser.
func (b localBrowser) Visit(parent context.Context, request *BrowserRequest) (*BrowserResult, error) {
	ctx, cancel := context.WithTimeout(policy.WithSiteRules(parent, request.Sites), request.Timeout)
	defer cancel()
	watched := &watchedRoute{route: route{Engine: b.engine, isTrusted: request.TrustsExit}}
	if request.Exit != "" {
		var err error
		if watched.route.proxy, err = url.Parse(request.Exit); err != nil {
			return &BrowserResult{Refusal: toolerr.Invalid("proxy is not a URL")}, nil //nolint:nilerr // It has a password.
		}
	}
	var way relay.Route = watched
	if request.URL == SelfTestURL && request.Session == nil {
		way = selfTestRoute{}
	}
	page, err := b.Render(ctx, chromium.Request{
		Order: request.Order, Route: way, RouteName: fmt.Sprint(request.Sites, request.Exit),
		IsBotCheck: func(page []byte) bool {
			ctx, arena := memory.Fork(ctx)
			defer arena.Release()
			return inspect(ctx, fetch.TextBody(page).Document("text/html")) == ladder.BotCheck
		},
	})
	result := &BrowserResult{Page: page}
	if page != nil {
		page.Notes = append(page.Notes, watched.notes()...)
		result.Stopped, _ = errors.AsType[*chromium.StepError](err)
		return result, nil
	}
	if acted, ok := errors.AsType[chromium.ActedError](err); ok {
		result.Acted, result.Saved = true, acted.Saved
	}
	if result.Refusal, _ = errors.AsType[*toolerr.Error](refusalOf(err)); result.Refusal != nil {
		return result, nil
	}
	if parent.Err() != nil {
		return nil, parent.Err()
	}
	result.Cause, result.Failure = causeOf(err), "The page did not load: "+fetch.RootCause(err).Error()
	switch {
	case errors.Is(err, chromium.ErrBusy):
		result.Refusal = toolerr.New(toolerr.AtCapacity, toolerr.FromServer, "Every browser page stayed in use")
		result.Refusal.RetryAfter = new(2.0)
	case errors.Is(err, chromium.ErrCertificate):
		result.Cause = fetch.UntrustedSite
	case errors.Is(err, chromium.ErrTooManyRedirects):
		result.Cause, result.Failure = fetch.TooManyRedirects, "Too many redirects"
	case errors.Is(err, context.DeadlineExceeded):
		result.Cause = fetch.TimedOut
		result.Failure = fmt.Sprintf("The page timed out after %d ms", request.Timeout.Milliseconds())
	}
	return result, nil
}

// refusalOf gives their codes to the failures that no other route would mend. It returns nil for the rest.
func refusalOf(err error) error {
	switch refusal, isRefusal := errors.AsType[*toolerr.Error](err); {
	case isRefusal:
		return blameTarget(refusal) // The first address was checked before the call.
	case errors.Is(err, chromium.ErrNotInstalled):
		return toolerr.New(toolerr.ServiceDisabled, toolerr.FromServer, "The built-in engine has no browser").
			Then("The operator can install Chromium or name it in FOURA_MCP_CHROMIUM; on Lambda, deploy with Browser=true.")
	case errors.Is(err, chromium.ErrNoSandbox):
		return toolerr.New(toolerr.ServiceDisabled, toolerr.FromServer,
			"Chromium cannot set up its sandbox here, and is not run without it").
			Then("The operator must allow user namespaces: with Docker, add --security-opt seccomp=unconfined, " +
				"or see docs/image.md for a narrower way.")
	case errors.Is(err, chromium.ErrCannotStart):
		const longestReport = 300
		return toolerr.New(toolerr.ServiceDisabled, toolerr.FromServer, "The site was not asked, because %s",
			chars.Clip(strings.Join(strings.Fields(err.Error()), " "), longestReport)).
			Then("The operator can check the server's Chromium with `foura-mcp doctor`.")
	case errors.Is(err, memory.ErrExhausted):
		return toolerr.Of(err)
	case errors.Is(err, chromium.ErrBadCookie):
		return toolerr.Invalid("cookies has one that the browser refuses")
	case errors.Is(err, chromium.ErrTooLarge):
		return errTooLarge(MaxPageBytes)
	case errors.Is(err, chromium.ErrOutOfMemory):
		return toolerr.New(toolerr.OutputValidationFailed, toolerr.FromTarget,
			"The page used over %d MiB of memory, and was closed", chromium.DefaultMaxMemory>>20).
			Because(toolerr.ReasonTooLarge).Then("Fetch it without a browser.")
	}
	return nil
}
