package relay

import (
	"cmp"
	"net"
	"net/url"
	"sync"
)

const maxRecentErrors = 1024

// routeFailures remembers what a Route returned, in bounded space.
type routeFailures struct {
	mu     sync.Mutex
	recent map[string]error // by routeKey
}

// routeKey names a request as the relay sees it: the whole URL for http, the address for a tunnel.
func routeKey(u *url.URL) string {
	if u.Scheme == "http" {
		return "http://" + u.Host + u.RequestURI()
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "443"))
}

// record notes the outcome of a request; a nil err is a success.
func (f *routeFailures) record(key string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		delete(f.recent, key)
		return
	}
	if f.recent == nil || len(f.recent) >= maxRecentErrors {
		f.recent = map[string]error{}
	}
	f.recent[key] = err
}

// CauseOf returns the Route's error for the last request to rawURL, if it had one.
func (r *Relay) CauseOf(rawURL string) error {
	r.failures.mu.Lock()
	defer r.failures.mu.Unlock()
	if u, err := url.Parse(rawURL); err == nil {
		return r.failures.recent[routeKey(u)]
	}
	return nil
}
