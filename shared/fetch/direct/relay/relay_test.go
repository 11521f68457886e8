package relay

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

// forbiddenRoute fails the test that uses it.
type forbiddenRoute struct{ *testing.T }

func (r forbiddenRoute) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	r.Errorf("the route was asked for %s", address)
	return nil, errors.ErrUnsupported
}

func (r forbiddenRoute) RoundTrip(req *http.Request) (*http.Response, error) {
	r.Errorf("the route was asked for %s", req.URL)
	return nil, errors.ErrUnsupported
}

func TestTheRelayServesOnlyItsBrowser(t *testing.T) {
	r, err := Listen(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r.Open(t.Context(), forbiddenRoute{t})
	for _, line := range []string{"GET http://site.test/", "CONNECT site.test:443"} {
		for _, credential := range []string{"", "Proxy-Authorization: Basic YnJvd3Nlcjo=\r\n"} {
			conn, err := net.Dial("tcp", r.Address())
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: site.test\r\n%s\r\n", line, credential)
			status, _ := bufio.NewReader(conn).ReadString('\n')
			if conn.Close(); !strings.Contains(status, " 407 ") {
				t.Errorf("%s got %q", line, status)
			}
		}
	}
}

func TestRouteFailuresAreBounded(t *testing.T) {
	var r Relay
	for i := range 5000 {
		r.record(fmt.Sprintf("host%d:443", i), io.EOF)
	}
	if last := r.CauseOf("https://host4999/"); last == nil || len(r.failures) > maxRecentErrors {
		t.Errorf("kept %d, and the last is %v", len(r.failures), last)
	}
}
