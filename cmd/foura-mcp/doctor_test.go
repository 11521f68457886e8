package main

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/server/funcurl"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

const hasToken = tokenVariable + "=" + harness.Token

func TestDoctorPassesAHealthyServer(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: harness.Page(http.StatusOK, "text/html", article)})
	sh := newShell(t)
	typed := strings.TrimSuffix(strings.TrimPrefix(s.URL, "http://"), "/mcp")
	sh.piping("Bearer "+harness.Token+"\n").run("doctor", typed).passes("Checking "+s.URL, "foura_read", "All 20 checks passed").omits("FAIL", harness.Token)
	if requests := s.API.Requests(); len(requests) != 0 {
		t.Errorf("it spent credits without --fetch: %v", requests)
	}
	sh.with(hasToken).run("doctor", s.URL, "--fetch", harness.Site).passes("status 200", "2 credits", "All 21 checks passed")
	if requests := s.API.Requests(); len(requests) != 1 {
		t.Errorf("%d fetches, want 1", len(requests))
	}
}

func TestDoctorPassesAPassthroughServer(t *testing.T) {
	s := harness.Start(t, harness.Options{Env: map[string]string{"FOURA_MCP_PASSTHROUGH": "true"}})
	newShell(t).with(hasToken).run("doctor", s.URL).passes()
}

func TestCommandsCopeWithOnlySomeTools(t *testing.T) {
	doctor := func(tools string) *process {
		s := harness.Start(t, harness.Options{Env: map[string]string{"FOURA_MCP_TOOLS": tools}})
		return newShell(t).with(hasToken).run("doctor", s.URL, "--fetch", harness.Site)
	}
	doctor("Crawl, single").passes("foura_crawl, foura_single", "does not offer foura_read")
	doctor("search").fails("lists none", "FOURA_MCP_TOOLS")
	newShell(t).with("FOURA_MCP_TOOLS=read,fetch").run("stdio").fails(`FOURA_MCP_TOOLS: there is no tool "fetch"`)
	newShell(t).with("FOURA_MCP_TOOLS=crawl", "FOURA_MCP_ALLOWED_NETWORKS=127.0.0.1").run("read", articleSite(t)).passes()
}

// altered puts a proxy that changes each reply in front of a handler.
func altered(next http.Handler, change func(*httptest.ResponseRecorder)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		change(reply)
		reply.Header().Del("Content-Length")
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}
}

func TestDoctorPassesWhatAFunctionURLIsKnownToDo(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	function := harness.FunctionURL(funcurl.Handler{HTTP: s.App, Log: calllog.NewText(s.Log)}.Invoke)
	url := harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Host, "127.0.0.1") {
			mockapi.Reply(http.StatusForbidden, `{"Message":null}`)(w, r)
			return
		}
		function.ServeHTTP(w, r)
	}))
	newShell(t).with(hasToken).run("doctor", url).passes("renamed to x-amzn-Remapped-www-authenticate", "403 before it reached the server")
}

func TestDoctorFindsWhatAProxyBreaks(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	changing := func(change func(*http.Request)) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			change(r)
			s.App.ServeHTTP(w, r)
		}
	}
	body := func(status int, text string) http.Handler {
		return altered(s.App, func(reply *httptest.ResponseRecorder) {
			if reply.Code == status {
				reply.Body.Reset()
				reply.Body.WriteString(text)
			}
		})
	}
	for check, proxy := range map[string]http.Handler{
		"notification":  body(http.StatusAccepted, "null"),
		"large request": body(http.StatusRequestEntityTooLarge, "<h1>Too large</h1>"),
		"401 header":    altered(s.App, func(reply *httptest.ResponseRecorder) { reply.Header().Del("WWW-Authenticate") }),
		"preflight":     altered(s.App, func(reply *httptest.ResponseRecorder) { reply.Header().Del("Access-Control-Allow-Headers") }),
		"wrong Host":    changing(func(r *http.Request) { r.Host = "localhost" }),
		"wrong Origin":  changing(func(r *http.Request) { r.Header.Del("Origin") }),
		"wrong version": changing(func(r *http.Request) { r.Header.Del("MCP-Protocol-Version") }),
	} {
		newShell(t).with(hasToken).run("doctor", harness.Serve(t, proxy)).fails("FAIL  "+check, "1 of 20 checks failed", "proxy")
	}
}

func TestDoctorNamesTheRemedy(t *testing.T) {
	sh := newShell(t).with(hasToken)
	server := func(env map[string]string) string { return harness.Start(t, harness.Options{Env: env}).URL }
	sh.run("doctor", "127.0.0.1:1").fails("FAIL  connect", "server is running", "the rest did not run")
	sh.run("doctor", server(map[string]string{"FOURA_MCP_ALLOWED_HOSTS": "mcp.example.com"})).fails("Host 127.0.0.1 is not", "AllowedHosts=")
	sh.run("doctor", server(map[string]string{"FOURA_MCP_TOKENS": "", "FOURA_API_KEY": ""})).fails("503", "admits nobody")
	sh.run("doctor", server(map[string]string{"FOURA_API_KEY": "stale"}), "--fetch", harness.Site).fails("FAIL  fetch", "auth_failed", "key set")
	sh.run("doctor", harness.Serve(t, mockapi.Reply(http.StatusForbidden, `{"Message":"Forbidden"}`))).fails("AuthType NONE")
	sh.run("doctor", harness.Serve(t, mockapi.Reply(http.StatusTooManyRequests, ""))).fails("MaxConcurrency")
	sh.run("doctor", harness.Serve(t, mockapi.Reply(http.StatusBadGateway, "Internal Server Error"))).fails("Read its log")
}

func TestDoctorKeepsTheTokenToItself(t *testing.T) {
	sh := newShell(t)
	sh.run("doctor", "127.0.0.1:1").fails(tokenVariable)
	sh.run("doctor", "127.0.0.1:1", harness.Token).fails("no other argument").omits(harness.Token)

	var leaks atomic.Int64
	elsewhere := harness.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			leaks.Add(1)
		}
	}))
	sh.with(hasToken).run("doctor", elsewhere).fails("FAIL  connect")

	s := harness.Start(t, harness.Options{})
	onToken := func(answer http.Handler) string {
		return harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") == "Bearer "+harness.Token {
				answer.ServeHTTP(w, r)
				return
			}
			s.App.ServeHTTP(w, r)
		}))
	}
	sh.with(hasToken).run("doctor", onToken(http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect))).fails("a redirect to " + elsewhere)
	if leaks.Load() != 0 {
		t.Error("the token reached another server")
	}
	sh.with(hasToken).run("doctor", onToken(mockapi.Reply(http.StatusBadRequest, "\x1b[2J\u009bno "+harness.Token+"\npass  tools"))).
		fails("no [token] pass tools").omits("\x1b", "\u009b", harness.Token)
}
