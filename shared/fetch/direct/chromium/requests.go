package chromium

import (
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"
)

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
	case network.ResourceTypeDocument, network.ResourceTypeScript, network.ResourceTypeStylesheet, network.ResourceTypeXHR, network.ResourceTypeFetch:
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
