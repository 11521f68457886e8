package direct

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"

	"foura-mcp/shared/toolerr"
)

// maxRefusals is how many of a page's stopped requests a note names.
const maxRefusals = 3

// A watchedRoute remembers why the guard or the caller's rules stopped a page's requests. It is safe for concurrent use.
type watchedRoute struct {
	route route

	mu       sync.Mutex
	refusals []string
}

func (w *watchedRoute) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := w.route.DialContext(ctx, network, address)
	w.record(err)
	return conn, err
}

func (w *watchedRoute) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.route.RoundTrip(request)
	w.record(err)
	return response, err
}

func (w *watchedRoute) record(err error) {
	refusal, ok := errors.AsType[*toolerr.Error](err)
	if !ok || refusal.Code != toolerr.SSRFBlocked {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.refusals) < maxRefusals && !slices.Contains(w.refusals, refusal.Message) {
		w.refusals = append(w.refusals, refusal.Message)
	}
}

func (w *watchedRoute) notes() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.refusals == nil {
		return nil
	}
	return []string{"The page was kept from loading something, and may lack a part: " + strings.Join(w.refusals, "; ") + "."}
}
