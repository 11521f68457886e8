package chromium

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
)

// maxNavigations bounds script and meta redirects as Chromium bounds HTTP ones.
const maxNavigations = 20

// document is one navigation of the main frame, with its HTTP redirects.
type document struct {
	id       network.RequestID
	url      string
	isPost   bool
	response Page
	// setCookie holds the Set-Cookie headers, one a line. Chromium reports them apart from the rest.
	setCookie string
	size      int64
	lastData  time.Time // when a part of it last came
	received  time.Time // when its last byte came
	final     bool      // there is nothing to render: response is the result
	isFile    bool      // and the page that led to it is still on show
	mayBeCut  bool      // nothing tells whether all of the file came
}

func (d document) page() *Page {
	result := d.response
	if d.setCookie != "" && result.Header != nil {
		result.Header["Set-Cookie"] = strings.Split(d.setCookie, "\n")
	}
	return &result
}

// progress follows a page's loading through Chromium's events.
type progress struct {
	window     *window
	routeError func(url string) error
	maxBytes   int
	abort      func(error)
	requests   requestSet

	mu          sync.Mutex
	shown       *document
	coming      *document // asked for and not yet shown
	navigations int       // since the last step
	stepped     time.Time
	// posted has the addresses that were shown in answer to a POST.
	posted map[string]bool
}

// loadState is a copy of progress at one moment.
type loadState struct {
	document
	navigating   bool
	busy         bool
	lastActivity time.Time
	stepped      time.Time // when the last step began; zero before the first
}

// awaitsAnswer reports whether a request that a step caused in this document is still under way.
func (l loadState) awaitsAnswer() bool { return l.busy && l.stepped.After(l.received) }

func (p *progress) state() loadState {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.coming != nil:
		return loadState{document: *p.coming, navigating: true}
	case p.shown == nil:
		return loadState{navigating: true}
	}
	busy, lastEnd := p.requests.state()
	return loadState{document: *p.shown, busy: busy, lastActivity: lastEnd, stepped: p.stepped}
}

// startStep starts the time limits and the count of navigations anew.
func (p *progress) startStep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stepped, p.navigations = time.Now(), 0
}

func (p *progress) wasPosted(address string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	address, _, _ = strings.Cut(address, "#")
	return p.posted[address]
}

// dropFile forgets a file that has been delivered. It reports whether the window has a page on show.
func (p *progress) dropFile() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.coming != nil && p.coming.isFile {
		p.coming = nil
	}
	return p.shown != nil && (p.coming == nil || !p.coming.final)
}

// assume stands in for the events of a document that was loaded before they were listened to.
func (p *progress) assume(shown documentInfo) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown == nil {
		// A document that a script wrote has no status.
		response := Page{URL: shown.URL, Status: cmp.Or(shown.Status, http.StatusOK),
			Header: http.Header{"Content-Type": {shown.ContentType}}}
		p.shown = &document{url: shown.URL, response: response, received: time.Now()}
	}
}

func (p *progress) observe(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		p.requested(event)
	case *page.EventFrameNavigated:
		if event.Frame.ID == p.window.mainFrame {
			p.navigated(event.Frame)
		}
	case *page.EventFrameStoppedLoading:
		// After window.stop(), this is the only word of the document's end.
		if event.FrameID == p.window.mainFrame && p.shown != nil && p.shown.received.IsZero() {
			p.shown.received = time.Now()
		}
	case *network.EventResponseReceivedExtraInfo:
		if doc := p.find(event.RequestID); doc != nil {
			doc.setCookie = headerFromObject(event.Headers).Get("Set-Cookie")
		}
	case *network.EventDataReceived:
		if doc := p.find(event.RequestID); doc != nil {
			doc.lastData = time.Now()
			if doc.size += event.DataLength; doc.size > int64(p.maxBytes) {
				p.abort(ErrTooLarge)
			}
		}
	case *network.EventLoadingFinished:
		p.ended(event.RequestID)
	case *network.EventLoadingFailed:
		p.ended(event.RequestID)
		if doc := p.find(event.RequestID); doc != nil {
			p.failed(doc, event)
		}
	}
}

func (p *progress) requested(event *network.EventRequestWillBeSent) {
	switch {
	case !bringsContent(event):
	case event.Type != network.ResourceTypeDocument:
		p.requests.start(event.RequestID)
	case event.FrameID != p.window.mainFrame:
		p.window.frameRequests.start(event.RequestID)
	default:
		if event.RedirectResponse == nil {
			if p.navigations++; p.navigations > maxNavigations {
				p.abort(ErrTooManyRedirects)
			}
		}
		p.coming = &document{id: event.RequestID, url: event.Request.URL,
			isPost: event.Request.Method == http.MethodPost}
		if p.shown != nil && strings.HasPrefix(event.Request.URL, "blob:") {
			// A document that a script made has no response of its own.
			p.coming.response = p.shown.response
		}
	}
}

func (p *progress) navigated(frame *cdp.Frame) {
	expected := p.coming != nil && string(frame.LoaderID) == string(p.coming.id)
	switch errorPage := frame.UnreachableURL != ""; {
	case expected && !errorPage:
		p.shown, p.coming = p.coming, nil
		p.shown.lastData = time.Now()
		if p.shown.isPost {
			p.posted[p.shown.url] = true
		}
		p.requests.forget()
		p.window.frameRequests.forget()
	case errorPage && p.coming == nil:
		// No request was made, so none will fail.
		p.abort(errors.New("the page led to an address that the browser does not open"))
	}
}

func (p *progress) ended(id network.RequestID) {
	p.requests.end(id)
	p.window.frameRequests.end(id)
	if doc := p.find(id); doc != nil {
		doc.received = time.Now()
	}
}

func (p *progress) failed(doc *document, event *network.EventLoadingFailed) {
	switch {
	case doc.final:
	case event.Canceled && p.shown != nil:
		// The page stopped the load or led to a 204, and stays on show.
		if doc == p.coming {
			p.coming = nil
		}
	case hasNoContent(doc.response.Status), event.ErrorText == "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
		// An error status with no body, for which Chromium shows a page of its own.
		doc.final = true
	case event.ErrorText == "net::ERR_TOO_MANY_REDIRECTS":
		p.abort(ErrTooManyRedirects)
	case strings.HasPrefix(event.ErrorText, "net::ERR_CERT"):
		p.abort(certificateError(event.ErrorText))
	default:
		p.abortWithCause(doc, errors.New(event.ErrorText))
	}
}

// abortWithCause prefers the Route's error to the symptom that Chromium saw.
func (p *progress) abortWithCause(doc *document, symptom error) {
	if cause := p.routeError(doc.url); cause != nil {
		p.abort(fmt.Errorf("fetching the document: %w", cause))
		return
	}
	p.abort(symptom)
}

func (p *progress) find(id network.RequestID) *document {
	for _, doc := range []*document{p.coming, p.shown} {
		if doc != nil && doc.id == id {
			return doc
		}
	}
	return nil
}

// update changes a document, unless another navigation has replaced it.
func (p *progress) update(id network.RequestID, change func(*document)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if doc := p.find(id); doc != nil {
		change(doc)
	}
}

// maxEarlyEnds bounds the memory of requests that ended without a known start.
const maxEarlyEnds = 4096

// requestSet holds the requests that are under way. It is safe for concurrent use, and
// a request's end may be reported before its start. The zero value is empty.
type requestSet struct {
	mu        sync.Mutex
	open      map[network.RequestID]bool
	earlyEnds map[network.RequestID]bool
	lastEnd   time.Time
}

// bringsContent picks out the requests whose answers may change what a page says.
func bringsContent(event *network.EventRequestWillBeSent) bool {
	switch event.Type {
	case network.ResourceTypeDocument, network.ResourceTypeScript, network.ResourceTypeStylesheet,
		network.ResourceTypeXHR, network.ResourceTypeFetch:
		// A worker's script has no loader, and its end is reported to the worker alone.
		return event.LoaderID != ""
	}
	return false
}

func (s *requestSet) start(id network.RequestID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[network.RequestID]bool{}
	}
	if !s.earlyEnds[id] {
		s.open[id] = true
	}
}

func (s *requestSet) end(id network.RequestID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[id] {
		delete(s.open, id)
		s.lastEnd = time.Now()
		return
	}
	if s.earlyEnds == nil || len(s.earlyEnds) >= maxEarlyEnds {
		s.earlyEnds = map[network.RequestID]bool{}
	}
	s.earlyEnds[id] = true
}

func (s *requestSet) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.open)
}

func (s *requestSet) state() (busy bool, lastEnd time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.open) > 0, s.lastEnd
}
