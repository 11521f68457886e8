package fetch

import (
	"errors"
	"net"
	"net/http"
	"time"
)

// IdleTimeout is how long a connection stays pooled. One that a peer closed while
// Lambda was frozen still looks open, and a POST on it cannot be replayed, so this is
// below the shortest common keep-alive of five seconds. It is checked by the wall clock.
const IdleTimeout = 4 * time.Second

// NewTransport returns a transport that leaves it to its user to ask for compression and undo it.
func NewTransport() *http.Transport {
	return &http.Transport{
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		IdleConnTimeout:     IdleTimeout,
		MaxIdleConns:        256,
		MaxIdleConnsPerHost: 128,
		// Headers are repeated in results, and the default of 10 MiB would not fit.
		MaxResponseHeaderBytes: 256 << 10,
	}
}

// RootCause strips a network error of its wrappers, which hold URLs and internal addresses.
func RootCause(err error) error {
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New(dnsErr.Err)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
