package main

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// curl starts the command that serve printed, aimed at another page.
func curl(sh shell, server *process, page string) *process {
	testenv.Program(sh.t, "curl")
	line := server.find(`(?s)Try it:\n\n(curl .*'\n)\n`)
	if strings.Count(line, "https://example.com/") != 1 {
		sh.t.Fatalf("no page to swap in %s", line)
	}
	return sh.command("sh", "-c", strings.Replace(line, "https://example.com/", page, 1)).start()
}

func fetched(t *testing.T, curl *process) string {
	t.Helper()
	var reply struct {
		Result struct{ StructuredContent struct{ Data string } }
	}
	if err := json.Unmarshal([]byte(curl.wait().passes().stdout.String()), &reply); err != nil {
		t.Fatal(err)
	}
	return reply.Result.StructuredContent.Data
}

func TestServePrintsACommandThatWorks(t *testing.T) {
	sh := newShell(t).with(direct)
	server := sh.serve()
	page := strings.Repeat("\"Ebb\" & \\flow\\ — 潮 🌊\n\t\u2028.", 500)
	if got := fetched(t, curl(sh, server, harness.Serve(t, harness.Page(http.StatusOK, "text/plain; charset=utf-8", page)))); got != page {
		t.Errorf("got %d bytes, want %d: %.200q", len(got), len(page), got)
	}
	server.find(`Backend: the built-in engine`)
	server.find(`"url": "` + server.url() + `"`)
	server.find(`msg=call token=local tool=foura_read`)
	if strings.Contains(server.stderr.String(), server.token()) {
		t.Error("the token is in the log")
	}

	another := sh.serve().token()
	if got := harness.NewClient(t, server.url()).As(another).Request("ping", "{}"); got.Status != http.StatusUnauthorized {
		t.Errorf("another run's token got %d", got.Status)
	}
}

func TestServeKeepsConfiguredTokensSecret(t *testing.T) {
	server := newShell(t).with("FOURA_MCP_TOKENS=me:"+harness.Token, "PORT= 0 ").start("serve")
	if got := harness.NewClient(t, server.url()).Request("ping", "{}"); got.Status != http.StatusOK {
		t.Errorf("got %d", got.Status)
	}
	server.signal(syscall.SIGINT)
	server.wait().passes("the FourA API, but no key is set", "YOUR_TOKEN").omits(harness.Token, "fmcp_")
}

func TestServeDrainsOnSIGTERM(t *testing.T) {
	sh := newShell(t).with(direct)
	server := sh.serve()
	page, arrived, release := heldSite(t)
	call := curl(sh, server, page)
	<-arrived
	server.signal(syscall.SIGTERM)
	server.find("finishing the calls under way")
	close(release)
	if got := fetched(t, call); got != "worth the wait" {
		t.Errorf("got %q", got)
	}
	server.wait().passes()
}

func TestServeExplainsWhyItCannotStart(t *testing.T) {
	sh := newShell(t)
	busy, _ := url.Parse(articleSite(t))
	sh.run("serve", "--port", busy.Port()).fails("address already in use", "--port")
	sh.with("PORT=http").run("serve").fails(`is "http", but must be a number`)
	sh.with("FOURA_MCP_BACKEND=curl").serve().wait().fails("FOURA_MCP_BACKEND", "foura or direct")
	sh.with("FOURA_MCP_TOKENS=s3cret").serve().wait().fails("FOURA_MCP_TOKENS", "name:token").omits("s3cret")
	sh.with("FOURA_MCP_ALLOWED_HOSTS=*").serve().wait().fails("FOURA_MCP_ALLOWED_HOSTS", "can never match")
	sh.with("FOURA_MCP_SSM_PREFIX=/foura-mcp/dev").serve().wait().fails("/foura-mcp/dev cannot be read")
}
