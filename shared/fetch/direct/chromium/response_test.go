package chromium

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRenderReturnsTheDOMAndTheResponse(t *testing.T) {
	t.Parallel()
	for scheme, start := range schemes {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			route := newRoute(t)
			server := route.serve(t, start, site{
				"/": redirect("/final?a=1;b"),
				"/final": reply(http.StatusAccepted,
					"<!doctype html><img name=documentElement><p id=observer>\xcf\xf0\xe8</p><script>observer.append(6*7)</script>",
					"Content-Type", "text/html; charset=windows-1251", "X-Two", "a", "X-Two", "b", "Set-Cookie", "k=v"),
			})
			page := mustRender(t, sharedBrowser(t), Request{Route: route, Order: Order{URL: server.URL}})
			wantText(t, page, "<!DOCTYPE html><html>")
			wantText(t, page, "При42")
			if page.Status != http.StatusAccepted || page.URL != server.URL+"/final?a=1;b" || !page.Rendered {
				t.Errorf("status %d, URL %s, rendered %v", page.Status, page.URL, page.Rendered)
			}
			if !slices.Equal(page.Header["X-Two"], []string{"a", "b"}) || page.Header.Get("Set-Cookie") != "k=v" || page.Header.Get("Connection") != "" {
				t.Errorf("headers %v", page.Header)
			}
		})
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func TestStatusesAndBodies(t *testing.T) {
	t.Parallel()
	const kind, markup = "Content-Type", "<html><head></head><body>no</body></html>"
	binary := strings.Repeat("\x00\xff\x80", 500_000)
	for name, c := range map[string]struct {
		status   int
		body     string
		headers  []string
		rendered bool
	}{
		"error page":        {503, markup, []string{kind, "text/html"}, true},
		"empty error":       {404, "", []string{kind, "text/html"}, false},
		"untyped error":     {500, "", nil, false},
		"login":             {401, markup, []string{kind, "text/html", "WWW-Authenticate", `Basic realm="x"`}, true},
		"no content":        {204, "", nil, false},
		"redirect nowhere":  {302, markup, []string{kind, "text/html"}, true},
		"untyped HTML":      {200, markup, nil, true},
		"sandboxed":         {200, markup, []string{kind, "text/html", "Content-Security-Policy", "sandbox; default-src 'none'"}, true},
		"JSON":              {422, `{"a":"<b>é"}`, []string{kind, "application/json"}, false},
		"Shift_JIS text":    {200, "\x93\xfa\x96\x7b", []string{kind, "text/plain; charset=shift_jis"}, false},
		"PDF of 1.5 MB":     {200, binary, []string{kind, "application/pdf"}, false},
		"HTML for download": {200, "<p>x", []string{kind, "text/html", "Content-Disposition", "attachment; filename=a b.html"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page := mustRender(t, sharedBrowser(t), request(t, reply(c.status, c.body, c.headers...)))
			if page.Status != c.status || page.Rendered != c.rendered || string(page.Body) != c.body {
				t.Errorf("status %d, rendered %v, body %.200q", page.Status, page.Rendered, page.Body)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	bomb := gzipped(strings.Repeat("<!--"+strings.Repeat(" ", 1<<20)+"-->", 5))
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    error
	}{
		"large once decoded":  {reply(200, bomb, "Content-Type", "text/html", "Content-Encoding", "gzip"), ErrTooLarge},
		"large download":      {reply(200, bomb, "Content-Type", "text/plain", "Content-Encoding", "gzip"), ErrTooLarge},
		"large once rendered": {html(`<body><script>document.body.dataset.x = "é".repeat(3 << 20)</script>`), ErrTooLarge},
		"HTTP redirect loop":  {redirect("/"), ErrTooManyRedirects},
		"script loop":         {html(`<script>location.search = Math.random()</script>`), ErrTooManyRedirects},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := render(t, sharedBrowser(t), request(t, c.handler)); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}

func TestABodyCutShortIsAnError(t *testing.T) {
	t.Parallel()
	for scheme, start := range schemes {
		for _, contentType := range []string{"text/html", "application/json"} {
			t.Run(scheme+" "+contentType, func(t *testing.T) {
				t.Parallel()
				route := newRoute(t)
				server := route.serve(t, start, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					reply(200, strings.Repeat("part ", 500), "Content-Type", contentType, "Content-Length", "9999")(w, r)
					_ = http.NewResponseController(w).Flush()
					time.Sleep(100 * time.Millisecond)
				}))
				_, err := render(t, sharedBrowser(t), Request{Route: route, Order: Order{URL: server.URL}})
				if err == nil || scheme == "http" && !errors.Is(err, io.ErrUnexpectedEOF) {
					t.Errorf("got %v", err)
				}
			})
		}
	}
}
