package soak

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/direct/chromium"
	"foura-mcp/shared/fetch/direct/remote"
	"foura-mcp/test/harness"
)

// readAgain reads a page that may be cached. Its copy is for nobody else.
func (c *caller) readAgain() error {
	c.page.size %= 16 << 10
	for i, token := range []string{c.token(), c.token(), c.neighbour()} {
		r, err := c.call(token, "", "foura_read", c.address("fresh"))
		if err := c.wantPageIn(r, err); err != nil {
			return err
		}
		switch {
		case r.Fields.Age == nil:
		case i != 1 || r.Fields.Credits != 0:
			return fmt.Errorf("read %d got a copy: %.200s", i+1, r.Content[0].Text)
		default:
			c.totals.cached.Add(1)
		}
	}
	return nil
}

// filterList joins the pages of an API, and has jq's process pick from them.
func (c *caller) filterList() error {
	c.page.size %= 4 << 10
	got, err := c.requestAs(c.token(), "tools/call", toolParams("foura_read", c.address("list"),
		`"max_pages":10,"jq":"(map(.page) | add), .[-1].text",`+patient))
	switch {
	case err != nil:
		return err
	case got.Result.Fields.Code == "bad_request" && got.Result.Fields.Reason == "timeout":
		return nil // Its limit is by the clock.
	}
	c.totals.filtered.Add(1)
	return c.wantPage(strings.TrimPrefix(got.Result.Fields.Data, "3\n"))
}

// useSession logs in, goes on in the session and lends its cookie to a read, none of which another token may do.
func (c *caller) useSession() error {
	first, err := c.call(c.token(), "", "foura_interact", c.address("text"))
	if err != nil {
		return err
	}
	session := `"session":` + string(first.Fields.Session) + `,`
	again, err := c.callWith(c.token(), "", "foura_interact", `{`+session+patient+`"format":"text"}`)
	if err != nil {
		return err
	}
	read, err := c.call(c.token(), "", "foura_read", c.address("cookie"), session)
	if err != nil {
		return err
	}
	if want := "login=" + c.page.mark; strings.TrimSpace(again.Fields.Data) != want || read.Fields.Data != want {
		return fmt.Errorf("the session has %q, and lends %q", again.Fields.Data, read.Fields.Data)
	}
	_, err = c.call(c.neighbour(), "not_found", "foura_read", c.address("cookie"), session)
	return err
}

// A loginBrowser gives a new session the mark in its address as a cookie, and shows the cookie.
// Chromium has a soak of its own, so this one is about what the server keeps of a session.
type loginBrowser struct{}

func (loginBrowser) IsInstalled() bool { return true }
func (loginBrowser) Close()            {}

func (loginBrowser) Visit(_ context.Context, request *direct.BrowserRequest) (*direct.BrowserResult, error) {
	address, err := url.Parse(request.URL)
	if err != nil {
		return nil, err
	}
	saved := request.Session.Saved
	if !request.Session.Stay {
		mark := strings.Split(address.Path, "/")[2]
		saved.URL, saved.Cookies = request.URL, []fetch.Cookie{{Name: "login",
			Value: mark, Domain: address.Hostname(), Path: "/"}}
	}
	return &direct.BrowserResult{Page: &chromium.Page{
		URL: saved.URL, Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}, Rendered: true,
		Body: []byte("<p>login=" + saved.Cookies[0].Value), Browsed: fetch.Browsed{Saved: &saved},
	}}, nil
}

// newBrowserFunction plays Lambda's API, with one instance of the browser function behind it.
func newBrowserFunction(t *testing.T) http.HandlerFunc {
	var turn sync.Mutex
	function := remote.Handler{Dir: filepath.Join(t.TempDir(), "browser"),
		NewBrowser: func() direct.Browser { return loginBrowser{} }}
	return func(w http.ResponseWriter, r *http.Request) {
		event, _ := io.ReadAll(r.Body) // The function refuses half an event.
		turn.Lock()
		defer turn.Unlock()
		answer, err := function.Invoke(r.Context(), event)
		if err != nil {
			t.Error(err)
		}
		harness.Page(http.StatusOK, "application/json", string(answer))(w, r)
	}
}
