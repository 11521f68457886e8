package score

import (
	"context"
	"encoding/json"
	"errors"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/server"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/tools"
)

// A runner calls the tools on the manuals under a folder.
type runner struct {
	root, payloads string
	app            *app.App
	session        toolkit.Session
}

func newRunner(ctx context.Context, root string) (*runner, error) {
	payloads, err := os.MkdirTemp("", "score-answers")
	if err != nil {
		return nil, err
	}
	env := map[string]string{"FOURA_MCP_BACKEND": "direct", "FOURA_MCP_ALLOWED_NETWORKS": "127.0.0.1/32", "FOURA_MCP_PAYLOADS_DIR": payloads}
	r := &runner{root: root, payloads: payloads, session: toolkit.Session{Principal: auth.Local, Limit: server.StdioLimit}}
	r.app, err = app.New(app.Config{Getenv: func(name string) string { return env[name] }, Log: calllog.NewText(io.Discard)})
	if err != nil {
		return nil, err
	}
	r.session.Settings, err = r.app.Settings.Get(ctx)
	return r, err
}

func (r *runner) close() {
	r.app.Close()
	os.RemoveAll(r.payloads)
}

type arguments struct {
	URL      string `json:"url"`
	Query    string `json:"query,omitempty"`
	Keywords string `json:"keywords,omitempty"`
	MaxChars int    `json:"max_chars,omitempty"`
}

type result struct {
	Data       string `json:"data"`
	TotalChars int    `json:"total_chars"`
	Note       string `json:"note"`
	Error      string `json:"error"`
	// text is what a client that shows only the content would show.
	text string
}

func (r *runner) call(ctx context.Context, t *toolkit.Tool, given arguments) (result, error) {
	ctx, arena := r.app.Budget.NewArena(ctx)
	defer arena.Release()
	answer := r.app.Tools.Call(ctx, r.session, t, rawjson.Of(given))
	got := result{text: rawjson.Value(slices.Concat(answer.Text...)).Text()}
	if err := json.Unmarshal(slices.Concat(answer.Structured...), &got); err != nil {
		return got, err
	}
	if answer.IsError {
		return got, errors.New(got.Error)
	}
	return got, nil
}

// ask crawls a question's manual.
func (r *runner) ask(ctx context.Context, q Question, maxChars int) (Answer, error) {
	site, start, err := OpenManual(r.root, q.Package)
	if err != nil {
		return Answer{}, err
	}
	watched := &watchedSite{Handler: site}
	listener := httptest.NewServer(watched)
	defer listener.Close()
	crawled, err := r.call(ctx, tools.Crawl, arguments{listener.URL + "/" + start, q.Text, q.Keywords, maxChars})
	if err != nil {
		return Answer{}, err
	}
	a, cited := judge(q, crawled.Data)
	a.IsWarned = warning.MatchString(crawled.Note)
	if a.Result = crawled.text; cited == "" {
		a.WasFetched = watched.hasServed(q.Expected)
		return a, nil
	}
	page, err := r.call(ctx, tools.Read, arguments{URL: cited})
	a.PageChars = page.TotalChars
	return a, err
}

// A watchedSite remembers the addresses that it was asked for.
type watchedSite struct {
	http.Handler
	mu    sync.Mutex
	paths []string
}

func (s *watchedSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.paths = append(s.paths, r.URL.RequestURI())
	s.mu.Unlock()
	s.Handler.ServeHTTP(w, r)
}

var tag = regexp.MustCompile(`<[^>]*>`)

func (s *watchedSite) hasServed(answer string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.paths, func(path string) bool {
		page := httptest.NewRecorder()
		s.Handler.ServeHTTP(page, httptest.NewRequest(http.MethodGet, path, nil))
		return strings.Contains(comparableText(html.UnescapeString(tag.ReplaceAllString(page.Body.String(), ""))), comparableText(answer))
	})
}
