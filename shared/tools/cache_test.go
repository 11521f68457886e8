package tools_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"foura-mcp/shared/convert/media"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/harness"
)

// A noticeboard serves one text, with the Cache-Control that the query names, and notes how it answered.
type noticeboard struct {
	mu      sync.Mutex
	text    string
	answers []string
}

func (n *noticeboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.mu.Lock()
	defer n.mu.Unlock()
	query, answer := r.URL.Query(), "200"
	w.Header().Set("Cache-Control", query.Get("cc"))
	w.Header().Set("Set-Cookie", "session=from-the-site")
	changed := time.Date(2020, 1, len(n.text), 0, 0, 0, 0, time.UTC).Format(http.TimeFormat)
	w.Header().Set("Last-Modified", changed)
	if query.Has("etag") {
		w.Header().Set("ETag", `"`+n.text+`"`)
	}
	switch {
	case query.Has("to"):
		answer = "301"
		http.Redirect(w, r, query.Get("to"), http.StatusMovedPermanently)
	case r.Header.Get("If-None-Match") == `"`+n.text+`"`, r.Header.Get("If-Modified-Since") == changed:
		answer = "304"
		w.WriteHeader(http.StatusNotModified)
	default:
		harness.Page(http.StatusOK, "text/html; charset=latin1", "<h1>Caf\xe9</h1><p>"+n.text+r.Header.Get("X-Member"))(w, r)
	}
	n.answers = append(n.answers, answer)
}

// answered checks the answers since the last check.
func (n *noticeboard) answered(t *testing.T, want string) {
	t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	if got := strings.Join(n.answers, " "); got != want {
		t.Errorf("the site answered %q, want %q", got, want)
	}
	n.answers = nil
}

const freshNotice = "http://site.test/?cc=max-age%3D600"

func TestARepeatIsFreeOnAnyInstance(t *testing.T) {
	for _, backend := range []string{"foura", "direct"} {
		aws, site := localaws.Start(t), &noticeboard{text: "open"}
		options := harness.Options{Site: site, AWS: aws.Clients(), Freezes: true,
			Env: map[string]string{"FOURA_MCP_BACKEND": backend, "FOURA_MCP_PAYLOADS_BUCKET": aws.NewBucket()}}
		first, second := harness.Start(t, options), harness.Start(t, options)
		first.Call("foura_read", `{"url":%q}`, freshNotice).OK("age", "")
		hit := second.Call("foura_read", `{"url":%q,"format":"text"}`, freshNotice+"#top").
			OK("data", "Café\n\nopen", "via", `["cache"]`, "credits", "0", "request_id", "").Says("age ")
		many := second.Call("foura_read", `{"urls":[%q],"query":"open"}`, freshNotice).OK("credits", "0")
		if !hit.Has("age") || many.Get("results.0.age") == "" {
			t.Errorf("no age in %s or %s", hit.Text(), many.Text())
		}
		site.answered(t, "200")

		second.As(harness.OtherToken).Call("foura_read", `{"url":%q,"max_age":3600}`, freshNotice).OK("age", "")
		second.Call("foura_read", `{"url":%q,"max_age":0}`, freshNotice).OK("age", "")
		second.Call("foura_single", `{"url":%q}`, freshNotice).OK()
		second.Call("foura_auto", `{"url":%q,"forceProxy":false}`, freshNotice).OK()
		site.answered(t, "200 200 200 200")

		for range 2 {
			first.Call("foura_read", `{"url":"http://site.test/?to=/?cc=max-age%253D60"}`).OK().Says("open")
		}
		site.answered(t, "301 200")
		first.Call("foura_read", `{"url":%q,"max_age":3601}`, freshNotice).Fails("bad_request")

		aws.Fail(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
		first.Call("foura_read", `{"url":%q}`, freshNotice).OK("age", "", "note", "").Says("open")
	}
}

func TestTheEngineRevalidates(t *testing.T) {
	site := &noticeboard{text: "open"}
	s := harness.Start(t, harness.Options{Site: site, Env: map[string]string{"FOURA_MCP_BACKEND": "direct"}})
	for address, via := range map[string]string{"/?etag": "", "/?cc=no-cache": "", "/?to=/?etag": "301 "} {
		site.text = "open"
		s.Call("foura_read", `{"url":%q}`, harness.Site+address).OK("age", "")
		s.Call("foura_read", `{"url":%q}`, harness.Site+address).OK("age", "0", "status", "200", "data", "# Café\n\nopen")
		site.answered(t, via+"200 "+via+"304")
		site.text = "closed"
		s.Call("foura_read", `{"url":%q}`, harness.Site+address).OK("age", "").Says("closed")
		s.Call("foura_read", `{"url":%q,"max_age":600}`, harness.Site+address).OK().Says("closed")
		site.answered(t, via+"200")
	}
}

func TestACopyIsForTheSameHeadersAndRules(t *testing.T) {
	dir, site := t.TempDir(), &noticeboard{text: "for "}
	start := func(more map[string]string) *harness.Server {
		env := map[string]string{"FOURA_MCP_BACKEND": "direct", "FOURA_MCP_PAYLOADS_DIR": dir}
		maps.Copy(env, more)
		return harness.Start(t, harness.Options{Site: site, Env: env})
	}
	s := start(nil)
	for _, member := range []string{"ana", "bo", "ana"} {
		s.Call("foura_read", `{"url":%q,"headers":{"X-Member":%q,"Cookie":"a=secret"}}`, freshNotice, member).OK().Says("for " + member)
	}
	s.Call("foura_read", `{"url":%q}`, freshNotice).OK().Lacks("ana", "bo")
	site.answered(t, "200 200 200")
	nothingStoredHas(t, dir, "secret", "from-the-site")

	redirected := "http://other.test/?to=" + strings.ReplaceAll(freshNotice, "%", "%25")
	s.Call("foura_read", `{"url":%q}`, redirected).OK()
	ruled := start(map[string]string{"FOURA_MCP_BLOCKED_SITES": "site.test"})
	for _, address := range []string{freshNotice, redirected} {
		ruled.Call("foura_read", `{"url":%q,"max_age":600}`, address).Fails("ssrf_blocked", "reason", "site_rule")
	}

	local := harness.Serve(t, site)
	start(map[string]string{"FOURA_MCP_ALLOWED_NETWORKS": "127.0.0.1/32"}).Call("foura_read", `{"url":%q}`, local).OK()
	s.Call("foura_read", `{"url":%q,"max_age":600}`, local).Fails("ssrf_blocked")
}

func nothingStoredHas(t *testing.T, dir string, secrets ...string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(paths) == 0 {
		t.Error("nothing was stored")
	}
	for _, path := range paths {
		blob, _ := os.ReadFile(path)
		for _, secret := range secrets {
			if strings.Contains(fmt.Sprint(string(blob), gunzipped(blob)), secret) {
				t.Errorf("%s has %s", path, secret)
			}
		}
	}
}

// gunzipped is empty for what is not gzip.
func gunzipped(blob []byte) string {
	content, _ := media.Gunzip(context.Background(), blob)
	return string(content)
}
