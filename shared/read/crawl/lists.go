package crawl

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/parallel"
	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/feed"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/toolerr"
)

const (
	// mostLists is how many llms.txt files and sitemaps a crawl asks for. They get 1/listShare of its credits and time at most.
	mostLists = 10
	listShare = 4
	// fileTimeout is for one of those, or robots.txt.
	fileTimeout = 10 * time.Second
	llmsFile    = "llms.txt"
)

// fetchFile gets a file that is not a page. It takes one step of the ladder only: many sites answer 403
// for a file that they do not have, and a browser would wrap the text in HTML. The bytes belong to ctx's Arena.
func (c *crawl) fetchFile(ctx context.Context, address string, service fetch.Service) (*document.Source, *toolerr.Error) {
	const redirects = 5
	service = fileService(service)
	got := ladder.Run(ctx, ladder.Plan{
		Fetcher: only(c.gate, service), Timeout: min(fileTimeout, c.timeLeft()), Start: ladder.Step{Service: service},
		Request: &fetch.Request{Method: http.MethodGet, URL: address, FollowRedirects: new(redirects), ReturnBuffer: true},
		Inspect: func(context.Context, *fetch.Reply) ladder.Finding { return ladder.RealPage },
	})
	if got.Err != nil {
		return nil, got.Err
	}
	return got.Reply.Document(), nil
}

func fileService(service fetch.Service) fetch.Service {
	if service == fetch.Proxy {
		return service
	}
	return fetch.Single
}

// only refuses every service but one, so that the ladder stops there.
func only(next fetch.Fetcher, service fetch.Service) fetch.Fetcher {
	return fetch.FetcherFunc(func(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
		if call.Service != service {
			return nil, toolerr.New(toolerr.ServiceDisabled, toolerr.FromServer, "The crawl does not take this step")
		}
		return next.Fetch(ctx, call)
	})
}

// listsToTry returns where the site may list its pages, the likeliest first.
func (c *crawl) listsToTry() []string {
	s := c.frontier.scope
	in := func(depth int, name string) string {
		return s.origin.JoinPath(append(slices.Clone(s.folder[:min(depth, len(s.folder))]), name)...).String()
	}
	// A manual has them beside its first page. From any other page, the best guess is its top folder, such as /docs/.
	depth := 1
	if strings.HasSuffix(c.start, "/") || strings.HasPrefix(path.Base(c.start), "index.") {
		depth = len(s.folder)
	}
	sitemaps := c.byRelevance(c.robots.sitemaps)
	if len(sitemaps) == 0 {
		sitemaps = []string{in(0, "sitemap.xml"), in(depth, "sitemap.xml")}
	}
	return slices.Concat([]string{in(0, llmsFile), sitemaps[0], in(depth, llmsFile)}, sitemaps[1:])
}

// byRelevance sorts sitemaps by how well their names fit the start's folder and language, and the query.
func (c *crawl) byRelevance(sitemaps []string) []string {
	s := c.frontier.scope
	query := passage.NewQuery(strings.Join(s.folder, " ") + " " + s.language + " " + c.Query)
	fits := map[string]float32{}
	for _, sitemap := range sitemaps {
		_, name, _ := strings.Cut(sitemap, "://")
		counts := make([]float32, query.Terms())
		query.Count([]byte(name), counts)
		for _, count := range counts {
			fits[sitemap] += count
		}
	}
	return slices.SortedStableFunc(slices.Values(sitemaps), func(a, b string) int { return cmp.Compare(fits[b], fits[a]) })
}

// readLists adds the pages that llms.txt and the sitemaps name.
func (c *crawl) readLists(ctx context.Context) {
	left := c.gate.requestsLeft(fileService(c.route.step.Service), mostLists*listShare) / listShare
	listing, cancel := context.WithTimeout(ctx, c.timeLeft()/listShare)
	defer cancel()
	tried := map[string]bool{}
	for queue := c.listsToTry(); len(queue) > 0; {
		var reads parallel.Group
		var records []*record
		for _, name := range queue {
			address, err := url.Parse(name)
			if err != nil || tried[name] || !c.frontier.scope.hasHost(address) || !c.robots.allows(address) {
				continue
			}
			tried[name] = true
			if left == 0 || listing.Err() != nil {
				c.listsMissed++
				continue
			}
			r := &record{Kind: listRecord, URL: name}
			left, records = left-1, append(records, r)
			reads.Go(func() { c.readList(listing, r) })
		}
		reads.Wait()
		queue = nil
		for _, r := range records {
			if r.Code != "" {
				c.listsMissed++
			}
			c.keep(ctx, r, nil)
			queue = append(queue, c.byRelevance(r.sitemaps)...)
		}
	}
}

// readList fills in a record with a list's links. Its Code is set if the list may exist, but was not read in full.
func (c *crawl) readList(ctx context.Context, r *record) {
	ctx, arena := memory.Fork(ctx)
	defer arena.Release()
	source, failure := c.fetchFile(ctx, r.URL, c.route.step.Service)
	switch {
	case failure != nil && failure.Code.IsTransient():
		r.Code = failure.Code
	case failure != nil || source.Type.IsHTML():
		// Many sites answer every address with a page.
	case arena.Reserve(ctx, convert.MemoryNeeded(source)) != nil:
		r.Code = toolerr.AtCapacity
	case strings.HasSuffix(r.URL, llmsFile) && source.IsText:
		r.Links = slices.Collect(passage.Parse(ctx, document.Result{Text: source.Text()}).Links())
		if ctx.Err() != nil {
			r.Code = toolerr.UpstreamError
		}
	default:
		sitemap, err := feed.ParseSitemap(ctx, source)
		if err != nil && len(sitemap.Pages) > 0 {
			r.Code = toolerr.UpstreamUnknown
		}
		r.sitemaps = sitemap.Sitemaps
		for _, page := range sitemap.Pages {
			r.Links = append(r.Links, passage.Link{Address: page})
		}
	}
}
