package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/server"
	"foura-mcp/shared/tool"
	"foura-mcp/shared/tools"
)

// A runner calls the tools on the manuals under a folder.
type runner struct {
	root, payloads string
	app            *app.App
	session        tool.Session
}

func newRunner(ctx context.Context, root string) (*runner, error) {
	payloads, err := os.MkdirTemp("", "score-answers")
	if err != nil {
		return nil, err
	}
	env := map[string]string{"FOURA_MCP_BACKEND": "direct", "FOURA_MCP_ALLOWED_NETWORKS": "127.0.0.1/32", "FOURA_MCP_PAYLOADS_DIR": payloads}
	r := &runner{root: root, payloads: payloads, session: tool.Session{Principal: auth.Local, Limit: server.StdioLimit}}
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
	URL   string `json:"url"`
	Query string `json:"query,omitempty"`
}

type result struct {
	Data       string `json:"data"`
	TotalChars int    `json:"total_chars"`
	Error      string `json:"error"`
	// text is what a client that shows only the content would show.
	text string
}

func (r *runner) call(ctx context.Context, t *tool.Tool, given arguments) (result, error) {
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

// ask crawls a question's manual, and returns the result's text too.
func (r *runner) ask(ctx context.Context, q question) (outcome, string, error) {
	start := filepath.Join(r.root, startPages[q.Package])
	if info, err := os.Stat(start); err != nil || info.IsDir() {
		return outcome{}, "", fmt.Errorf("the manual of the package %s is not known or not installed", q.Package)
	}
	site := &manual{folder: filepath.Dir(start)}
	listener := httptest.NewServer(site)
	defer listener.Close()
	crawled, err := r.call(ctx, tools.Crawl, arguments{listener.URL + "/" + filepath.Base(start), q.Question})
	if err != nil {
		return outcome{}, "", err
	}
	o, cited := judge(q, crawled.Data)
	if cited == "" {
		o.wasFetched = site.hasServed(q.Answer)
		return o, crawled.text, nil
	}
	page, err := r.call(ctx, tools.Read, arguments{URL: cited})
	o.pageChars = page.TotalChars
	return o, crawled.text, err
}

// A manual serves a folder, and remembers the pages that it served.
type manual struct {
	folder string
	mu     sync.Mutex
	served [][]byte
}

func (m *manual) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := filepath.Join(m.folder, path.Clean(r.URL.Path))
	if strings.HasSuffix(r.URL.Path, "/") {
		name = filepath.Join(name, "index.html")
	}
	page, err := os.ReadFile(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	m.served = append(m.served, page)
	m.mu.Unlock()
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(page))
}

var tag = regexp.MustCompile(`<[^>]*>`)

func (m *manual) hasServed(answer string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.served, func(page []byte) bool {
		return strings.Contains(comparableText(html.UnescapeString(string(tag.ReplaceAll(page, nil)))), comparableText(answer))
	})
}
