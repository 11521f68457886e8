package direct

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/ladder"
)

func (e *Engine) auto(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	request := *call.Request
	request.Method = cmp.Or(request.Method, http.MethodGet)
	request.FollowRedirects = cmp.Or(request.FollowRedirects, new(5))
	forceProxy := *cmp.Or(request.ForceProxy, new(len(call.Exits) > 0))
	if forceProxy && len(call.Exits) == 0 {
		return nil, errNoProxies()
	}
	got := ladder.Run(ctx, ladder.Plan{
		Fetcher: fetch.WithAccess(fetch.FetcherFunc(e.fetch), call.Key, call.Exits), Request: &request,
		Timeout: call.Timeout(), SkipDirect: forceProxy,
		Inspect: func(ctx context.Context, reply *fetch.Reply) ladder.Finding {
			if request.Validate != nil && len(request.Validate.Data.Accept) > 0 {
				return ladder.RealPage // It has the text that the caller named.
			}
			return inspect(ctx, reply.Document())
		},
	})

	step := cmp.Or(got.Reply, &fetch.Reply{NoStatus: true})
	reply := &fetch.Reply{
		Status: step.Status, NoStatus: step.NoStatus, Hops: step.Hops, URL: step.URL, Body: step.Body,
		Notes: slices.Concat(step.Notes, got.Notes), Challenged: step.Challenged, Vendor: step.Vendor,
		Report: step.Report, Rung: string(got.Service), Attempts: got.Attempts,
	}
	if got.Err != nil {
		reply.Rung = "fail"
		return reply, got.Err
	}
	if got.Service == fetch.Single {
		reply.Rung = "probe"
	}
	if *cmp.Or(request.ReturnSession, new(true)) {
		reply.SessionExit, reply.Cookies, reply.UserAgent = got.Exit, step.Cookies, step.UserAgent
	}
	return reply, nil
}

// inspect tells a shell or a bot check from the page. One that cannot be read is neither.
func inspect(ctx context.Context, source *document.Source) ladder.Finding {
	if !source.Type.IsHTML() {
		return ladder.RealPage
	}
	result, _ := convert.InTurn(ctx, ctx, source, document.Options{Format: document.Metadata})
	return ladder.FindingOf(result)
}
