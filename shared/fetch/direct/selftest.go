package direct

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"

	"foura-mcp/shared/fetch"
)

const (
	// SelfTestURL is a page that the browser renders without any network. Its script writes SelfTestText.
	SelfTestURL  = "http://self-test.foura-mcp.invalid/"
	SelfTestText = "The browser ran this script"

	selfTestPage = `<!doctype html><title>Self-test</title><body>` +
		`<script>document.body.append("` + SelfTestText + `")</script>`
)

// IsSelfTest reports whether a call only looks at that page. It reaches no address, so there is none to check.
func IsSelfTest(call *fetch.Call) bool {
	request := call.Request
	return call.Service == fetch.Browser && request.URL == SelfTestURL && request.Browse != nil &&
		request.Session == nil && request.Proxy == "" && !request.HasSteps()
}

// selfTestRoute answers every request with that page, and connects to nothing.
type selfTestRoute struct{}

func (selfTestRoute) DialContext(context.Context, string, string) (net.Conn, error) {
	return nil, errors.New("the self-test has no network")
}

func (selfTestRoute) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}},
		ContentLength: int64(len(selfTestPage)), Body: io.NopCloser(strings.NewReader(selfTestPage)),
	}, nil
}
