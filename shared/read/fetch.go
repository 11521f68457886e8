package read

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/toolerr"
)

// mostRedirects counts HTTP redirects, meta refreshes and frames together.
const mostRedirects = 10

// viaCache is the one step of a page that the site was not asked for.
const viaCache = "cache"

// fetch reads a URL, and then each address that the page only leads on to.
func (r Reader) fetch(ctx, fetchCtx context.Context, request Request) *Page {
	start, deadline := request.URL, time.Now().Add(request.Timeout)
	var via, visited []string
	credits, redirectsLeft := 0.0, mostRedirects
	for {
		page, reply := r.climb(ctx, fetchCtx, request, redirectsLeft)
		via, credits = append(via, page.Via...), credits+page.Credits
		page.Via, page.Credits = slices.Compact(via), credits
		if len(visited) > 0 && page.Err != nil && page.Err.Source == toolerr.FromRequest && page.Err.Reason != toolerr.ReasonNoMatch {
			page.Err.Source, page.Err.Message = toolerr.FromTarget, "A redirect cannot be followed: "+page.Err.Message
		}
		// The browser has followed all that a reader would see followed.
		if reply == nil || request.Browse != nil {
			return page
		}
		visited = append(visited, page.URL)
		redirectsLeft -= reply.Redirects() + 1

		next, isHTTP := leadsTo(page, reply)
		switch {
		case next == "":
			return page
		// Unless each redirect has to be looked at, the backend follows HTTP redirects for as long as it may.
		case redirectsLeft < 0, isHTTP && len(request.Headers) == 0 && request.MayFollow == nil, slices.Contains(visited, next):
			page.Refusal = reply
			page.Err = toolerr.Of(toolerr.New(toolerr.UpstreamClientError, toolerr.FromTarget, "Too many redirects: they did not end at a page").
				Because(toolerr.ReasonTooManyRedirects))
			return page
		case !request.follows(next):
			page.Redirect = next
			return page
		case !SameOrigin(start, next):
			request.Headers = nil
		}
		request.URL, request.Timeout = next, max(time.Millisecond, time.Until(deadline))
	}
}

func (r Request) follows(next string) bool {
	if r.MayFollow == nil {
		return true
	}
	address, err := url.Parse(next)
	return err == nil && r.MayFollow(address)
}

// leadsTo returns the address that a page stands in for, or "", and whether an HTTP redirect says so.
func leadsTo(page *Page, reply *fetch.Reply) (next string, isHTTP bool) {
	location := reply.Header("location")
	isHTTP = page.Status/100 == 3 && location != ""
	if !isHTTP {
		location = page.Redirect
	}
	if location == "" {
		return "", false
	}
	base, _ := url.Parse(page.URL) // Without a base, only an absolute address leads on.
	address, err := weburl.Parse(base, location)
	if err != nil {
		return location, isHTTP // The guard says what is wrong with it.
	}
	return address.String(), isHTTP
}

// climb gets one address by the ladder. It also returns the reply, if that was a success.
func (r Reader) climb(ctx, fetchCtx context.Context, request Request, redirects int) (*Page, *fetch.Reply) {
	// Telling whether a page needs a browser takes converting it, so that work is kept.
	converted := map[*fetch.Reply]*Page{}
	plan := ladder.Plan{
		Fetcher: r.Fetcher, Timeout: request.Timeout, Start: request.Start,
		// Bytes, because FourA's decoding would ruin a PDF or an image, and finding out would cost a second fetch.
		Request: &fetch.Request{Method: http.MethodGet, URL: request.URL, Headers: request.Headers, OriginOnly: true,
			FollowRedirects: &redirects, ReturnBuffer: true},
		Inspect: func(_ context.Context, reply *fetch.Reply) ladder.Finding {
			converted[reply] = r.Convert(ctx, fetchCtx, reply, request.URL, request.Options)
			finding := ladder.FindingOf(converted[reply].Result)
			// The server never sees a hash route, so only a browser gets the page that it names.
			if finding == ladder.RealPage && weburl.HashRoute(request.URL) != "" && converted[reply].Source.Type.IsHTML() {
				return ladder.Shell
			}
			return finding
		},
	}
	plan.Request.WillConvert = true
	if request.Browse != nil {
		plan.Request.Browse, plan.Start.Service = request.Browse, fetch.Browser
	}
	if request.MayFollow != nil {
		plan.Request.FollowRedirects = nil
	}
	got := r.Cache.Page(fetchCtx, plan)

	page, success := converted[got.Reply], got.Reply
	if got.Err != nil {
		page, success = r.failed(ctx, fetchCtx, request, got.Outcome), nil
	}
	page.Step, page.Credits, page.FetchNotes = got.Step, got.Credits, slices.Concat(page.FetchNotes, got.Notes)
	if got.Service == fetch.Browser && page.URL != "" {
		if got.Reply == nil || got.Reply.URL == "" {
			page.URL += weburl.HashRoute(request.URL) // FourA does not say which route its browser ended on.
		}
		page.MarkRendered()
	}
	if page.Age = got.Age; got.Age != nil && got.Via == nil {
		page.Via = []string{viaCache}
	}
	for _, service := range got.Via {
		page.Via = append(page.Via, string(service))
	}
	return page, success
}

// failed makes the Page of a failed fetch. It has the text of the refusal, which often says what went wrong.
func (r Reader) failed(ctx, fetchCtx context.Context, request Request, got ladder.Outcome) *Page {
	reply := cmp.Or(got.Reply, new(fetch.Reply))
	var page *Page
	if reply.Body == nil {
		page = r.Describe(reply, request.URL)
		page.Source = nil
	} else {
		options := request.Options
		options.Selector, options.PageRange, options.JQ, options.Pointer = "", "", "", ""
		if options.Format == document.Records || options.Fields != "" {
			options.Format, options.Fields = document.Markdown, "" // A refusal is a text, and no list.
		}
		page = r.Convert(ctx, fetchCtx, reply, request.URL, options)
		page.Notes, page.NextPage = nil, ""
	}
	page.Err, page.Refusal = got.Err, got.Reply
	return page
}
