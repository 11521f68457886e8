package crawl

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/parallel"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/feed"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/toolerr"
)

const (
	// mostLists is how many llms.txt files and sitemaps a crawl asks for.
	// They get 1/listShare of its credits and time at most.
	mostLists = 10
	listShare = 4
	// fileTimeout is for one of those, or robots.txt.
	fileTimeout = 10 * time.Second
	llmsFile    = "llms.txt"
	// largestSitemap is what the protocol allows.
	largestSitemap = 50 << 20
)

// fetchFile gets a file that is not a page, and tells its address after redirects. It takes one step of the ladder
// only: many sites answer 403 for a file that they do not have, and a browser would wrap the text in HTML.
// A limit of 0 bytes is that of a page. The bytes belong to ctx's Arena.
func (c *crawl) fetchFile(ctx context.Context, address string, limit int) (*document.Source, string, *toolerr.Error) {
	service := fileService(c.route.step.Service)
	for redirects := 5; redirects >= 0; {
		headers := c.headersFor(address)
		got := c.Cache.File(ctx, ladder.Plan{
			Fetcher: only(c.gate, service), Timeout: min(fileTimeout, c.timeLeft()), Start: ladder.Step{Service: service},
			Request: &fetch.Request{Method: http.MethodGet, URL: address, Headers: headers, OriginOnly: true,
				FollowRedirects: new(redirects), ReturnBuffer: true, MaxBytes: limit},
			Inspect: func(context.Context, *fetch.Reply) ladder.Finding { return ladder.RealPage },
		})
		if got.Err != nil {
			return nil, address, got.Err
		}
		address = got.Reply.FinalURL(address)
		// FourA follows no redirect of a request with headers.
		location := got.Reply.Header("location")
		if got.Reply.Status/100 != 3 || location == "" || headers == nil {
			return got.Reply.Document(), address, nil
		}
		base, _ := url.Parse(address) // Without a base, only an absolute address leads on.
		address, redirects = weburl.Resolve(base, location), redirects-1-got.Reply.Redirects()
	}
	return nil, address, toolerr.New(toolerr.UpstreamClientError, toolerr.FromTarget, "Too many redirects").
		Because(toolerr.ReasonTooManyRedirects)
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

// A list is an llms.txt or a sitemap that the crawl may ask for.
type list struct {
	address string
	// isNamed is set if the site says that it has this one, and it is no guess.
	isNamed bool
	// record has what it gave, sitemaps its members if it is an index, and fault why it was not read in full, if so.
	record   record
	sitemaps []string
	fault    string
}

// guess returns where a site may have a file: at its root, and in the start's folder.
func (c *crawl) guess(name string) (atRoot, inFolder *list) {
	s := c.frontier.scope
	// A manual has them beside its first page. From any other page, the best guess is its top folder, such as /docs/.
	depth, start := min(1, len(s.folder)), strings.Split(c.start, "#")[0]
	if strings.HasSuffix(start, "/") || strings.HasPrefix(path.Base(start), "index.") {
		depth = len(s.folder)
	}
	folder := s.origin.JoinPath(s.folder[:depth]...)
	return &list{address: s.origin.JoinPath(name).String()}, &list{address: folder.JoinPath(name).String()}
}

// named returns a file's sitemaps, those first whose names fit the start's folder and language, and the query.
func (c *crawl) named(file string, sitemaps []string) (lists []*list) {
	s := c.frontier.scope
	base, _ := url.Parse(file) // Without a base, only an absolute address leads on.
	query := passage.NewQuery(strings.Join(s.folder, " ") + " " + s.language + " " + c.Query)
	fits := map[*list]float32{}
	for _, sitemap := range sitemaps {
		l := &list{address: cmp.Or(weburl.Resolve(base, chars.Clip(sitemap, longestURL)), sitemap), isNamed: true}
		_, name, _ := strings.Cut(l.address, "://")
		counts := make([]float32, query.Terms())
		query.Count([]byte(name), counts)
		for _, count := range counts {
			fits[l] += count
		}
		lists = append(lists, l)
	}
	slices.SortStableFunc(lists, func(a, b *list) int { return cmp.Compare(fits[b], fits[a]) })
	return lists
}

// readLists adds the pages that llms.txt and the sitemaps name.
func (c *crawl) readLists(ctx context.Context) {
	left := c.gate.requestsLeft(fileService(c.route.step.Service), mostLists*listShare) / listShare
	listing, cancel := context.WithTimeout(ctx, c.timeLeft()/listShare)
	defer cancel()
	llmsAtRoot, llmsInFolder := c.guess(llmsFile)
	mapAtRoot, mapInFolder := c.guess("sitemap.xml")
	sitemaps := c.named(c.robots.origin+"/robots.txt", c.robots.Sitemaps)
	if len(sitemaps) == 0 {
		sitemaps = []*list{mapAtRoot, mapInFolder}
	}
	queue := slices.Concat([]*list{llmsAtRoot, sitemaps[0], llmsInFolder}, sitemaps[1:])
	tried, hasSitemap := map[string]bool{}, false
	for len(queue) > 0 {
		var reads parallel.Group
		var round []*list
		for _, l := range queue {
			if tried[l.address] {
				continue
			}
			tried[l.address], round = true, append(round, l)
			switch {
			case left == 0 || listing.Err() != nil:
				l.fault = "over the crawl's limits"
			case c.mayAskFor(l):
				left--
				reads.Go(func() { c.readList(listing, l) })
			}
		}
		reads.Wait()
		queue = nil
		for _, l := range round {
			hasSitemap = c.keepList(ctx, l) && path.Base(l.address) != llmsFile || hasSitemap
			if len(l.sitemaps) > 0 {
				queue = append(queue, c.named(l.record.URL, l.sitemaps)...)
			}
		}
		if queue == nil && !hasSitemap && !tried[mapAtRoot.address] {
			queue = []*list{mapAtRoot, mapInFolder}
		}
	}
}

// mayAskFor applies robots.txt, which says nothing of another host. The guard and the site rules see every request.
func (c *crawl) mayAskFor(l *list) bool {
	address, err := url.Parse(l.address)
	if err != nil || !c.frontier.scope.hasHost(address) || c.robots.Allows(address) {
		return true
	}
	if l.isNamed {
		l.fault = "robots.txt disallows it"
	}
	return false
}

// keepList takes in a list, notes its fault, and reports whether it has a page of the site.
func (c *crawl) keepList(ctx context.Context, l *list) (hasPages bool) {
	base, err := url.Parse(l.record.URL)
	hasPages = err == nil && slices.ContainsFunc(l.record.Links, func(link passage.Link) bool {
		address, err := base.Parse(link.Address)
		return err == nil && c.frontier.scope.hasHost(address)
	})
	if hasPages {
		c.keep(ctx, &l.record, nil)
	} else if l.fault == "" && len(l.record.Links) > 0 {
		l.fault = "its pages are on another host"
	}
	if l.fault != "" {
		const longestShown = 150
		c.listsMissed = append(c.listsMissed, fmt.Sprintf("%s (%s)", chars.Clip(l.address, longestShown), l.fault))
	}
	return hasPages
}

// readList fills in what a list gives. It touches none of the crawl's changing state.
func (c *crawl) readList(ctx context.Context, l *list) {
	ctx, arena := memory.Fork(ctx)
	defer arena.Release()
	source, address, failure := c.fetchFile(ctx, l.address, largestSitemap)
	l.record = record{Kind: listRecord, URL: address}
	// A guess that finds nothing is no fault.
	isAbsent := false
	switch {
	case failure != nil:
		l.fault = cmp.Or(failure.Reason, string(failure.Code))
		isAbsent = failure.Source == toolerr.FromTarget && !failure.Code.IsTransient() &&
			failure.Reason != toolerr.ReasonTooLarge
	case source.Type.IsHTML():
		l.fault, isAbsent = "a web page", true // Many sites answer every address with one.
	case arena.Reserve(ctx, convert.MemoryNeeded(source)) != nil:
		l.fault = string(toolerr.AtCapacity)
	case path.Base(l.address) == llmsFile && source.IsText:
		l.record.Links = slices.Collect(passage.Parse(ctx, document.Result{Text: source.Text()}).Links())
	default:
		sitemap, err := feed.ParseSitemap(ctx, source)
		l.sitemaps = sitemap.Sitemaps
		for _, page := range sitemap.Pages {
			l.record.Links = append(l.record.Links, linkTo(page))
		}
		if len(sitemap.Pages)+len(sitemap.Sitemaps) == 0 {
			l.fault, isAbsent = "no address can be read in it", err == nil || !source.Type.IsFeed()
		} else if err != nil {
			l.fault = "damaged"
		}
	}
	if ctx.Err() != nil {
		l.fault = "out of time"
	} else if isAbsent && !l.isNamed {
		l.fault = ""
	}
}

func linkTo(address string) passage.Link { return passage.Link{Address: address} }
