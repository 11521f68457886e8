package direct

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/ladder"
)

// autoSteps is the engine as auto's steps see it: every reply carries a session.
type autoSteps struct{ *Engine }

func (s autoSteps) Fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	return s.fetch(ctx, call, true)
}

type autoMeta struct {
	Rung     string `json:"rung"`
	Solved   bool   `json:"solved"`
	Attempts int    `json:"attempts"`
	Credits  int    `json:"credits"`
}

func (e *Engine) auto(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	request := *call.Request
	request.Method = cmp.Or(request.Method, http.MethodGet)
	request.FollowRedirects = cmp.Or(request.FollowRedirects, new(5))
	forceProxy := *cmp.Or(request.ForceProxy, new(len(call.Exits) > 0))
	if forceProxy && len(call.Exits) == 0 {
		return nil, errNoProxies()
	}
	got := ladder.Run(ctx, ladder.Plan{
		Fetcher: fetch.WithAccess(autoSteps{e}, call.Key, call.Exits), Request: &request, Timeout: call.Timeout(), SkipDirect: forceProxy,
		Inspect: func(ctx context.Context, reply *fetch.Reply) ladder.Finding {
			if request.Validate != nil && len(request.Validate.Data.Accept) > 0 {
				return ladder.RealPage // It has the text that the caller named.
			}
			return inspect(ctx, reply.Document())
		},
	})

	reply, step := fetch.NewReply(), cmp.Or(got.Reply, fetch.NewReply())
	reply.Body, reply.URL = step.Body, step.URL
	for _, name := range []string{"status", "headers", "defense", "attemptReport"} {
		reply.Fields.Set(name, step.Fields.Get(name))
	}
	reply.Notes = slices.Concat(step.Notes, got.Notes)
	meta := autoMeta{Rung: string(got.Service), Attempts: got.Attempts}
	if got.Err != nil {
		meta.Rung = "fail"
		reply.Fields.Set("meta", rawjson.Of(meta))
		reply.Fields.Set("attempts", rawjson.Int(got.Attempts))
		return reply, got.Err
	}
	if got.Service == fetch.Single {
		meta.Rung = "probe"
	}
	reply.Fields.Set("meta", rawjson.Of(meta))
	if *cmp.Or(request.ReturnSession, new(true)) {
		var session rawjson.Object
		session.SetText("proxy", got.Exit)
		session.Set("cookies", step.Fields.Get("cookies"))
		session.Set("userAgent", step.Fields.Get("userAgent"))
		reply.Fields.Set("session", session.Value())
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
