package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"foura-mcp/shared/config/awsclient"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/direct/remote"
	"foura-mcp/shared/fetch/netguard"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// A deployment is the main function, with a stand-in for Lambda's API on loopback.
type deployment struct {
	*harness.Server
	invocations atomic.Int64
}

func deploy(t *testing.T, lambda http.Handler, site http.Handler, env ...string) *deployment {
	d := new(deployment)
	endpoint := harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.invocations.Add(1)
		if r.URL.Path != "/2015-03-31/functions/foura-browser-dev/invocations" ||
			!strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/lambda/aws4_request") {
			t.Errorf("Lambda got %s with %q", r.URL, r.Header.Get("Authorization"))
		}
		lambda.ServeHTTP(w, r)
	}))
	variables := map[string]string{"FOURA_MCP_BACKEND": "direct", "FOURA_MCP_BROWSER_FUNCTION": "foura-browser-dev"}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	d.Server = harness.Start(t, harness.Options{Env: variables, Site: site, Freezes: true, AWS: awsclient.New(
		config.WithRegion("eu-west-1"), config.WithBaseEndpoint(endpoint),
		config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider("id", "secret", "")))})
	return d
}

// An instance runs the function for one event at a time.
type instance struct {
	mu sync.Mutex
	remote.Handler
}

func newInstance(t *testing.T, newBrowser func() direct.Browser) *instance {
	i := &instance{Handler: remote.Handler{Dir: filepath.Join(t.TempDir(), "browser"), NewBrowser: newBrowser}}
	t.Cleanup(i.stop)
	return i
}

func (i *instance) stop() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.Close()
}

func (i *instance) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	event, _ := io.ReadAll(r.Body)
	answer, err := i.Invoke(r.Context(), event)
	if err != nil {
		w.Header().Set("X-Amz-Function-Error", "Unhandled")
		answer, _ = json.Marshal(err.Error())
	}
	_, _ = w.Write(answer)
}

func TestTheTwoFunctionsWithChromium(t *testing.T) {
	testenv.Browser(t)
	site := http.NewServeMux()
	site.Handle("/shell", harness.Page(200, "text/html", `<div id=root></div><img src="http://blocked.test/a.png">
		<img src="http://private.test/a.png"><script>root.innerHTML = "<p>Written by a script.</p>"</script>`))
	site.Handle("/count", harness.Page(200, "text/html", `<button onclick="localStorage.n = ++n; show()">Add</button><p id=out>
		<script>let n = 0; const show = () => out.textContent = "live " + n + ", stored " + localStorage.n; show()</script>`))
	guard, starts := netguard.New(harness.Network(t, site)), 0
	function := newInstance(t, func() direct.Browser {
		starts++
		return direct.New(direct.Config{Guard: guard, IsBrowserFunction: true}).Browser()
	})
	d := deploy(t, function, site, "FOURA_MCP_BLOCKED_SITES=blocked.test", "FOURA_MCP_BACKEND=foura")

	d.Call("foura_read", `{"url":"http://site.test/shell","wait_for":"Written by"}`).OK("credits", "1").
		Says("Written by a script.", "do not allow blocked.test", "private.test")
	const add = `"steps":[{"action":"click","target":"Add"}]`
	session := d.Call("foura_interact", `{"url":"http://site.test/count",`+add+`}`).OK().Get("session")
	d.Call("foura_interact", `{"session":%q,`+add+`}`, session).OK().Says("live 2, stored 2")

	left := filepath.Join(function.Dir, "left")
	if err := os.WriteFile(left, nil, 0o600); err != nil || starts != 1 {
		t.Fatalf("%d starts for one caller, %v", starts, err)
	}
	d.As(harness.OtherToken).Call("foura_read", `{"url":%q,"format":"screenshot"}`, direct.SelfTestURL).OK().Says("image block")
	if _, err := os.Stat(left); err == nil || starts != 2 {
		t.Errorf("after another caller: %d starts, and the folder's file gives %v", starts, err)
	}
	d.Call("foura_interact", `{"session":%q}`, session).OK().Says("live 0, stored 2")
	if requests := d.API.Requests(); len(requests) > 0 {
		t.Errorf("FourA got %d requests", len(requests))
	}
}

// noise does not compress.
func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return data
}

func lambdaError(status int, kind string) http.Handler {
	return harness.Page(status, "application/json", `{"Message":"arn:aws:iam::123456789012:role/x"}`, "X-Amzn-Errortype", kind)
}

func functionError(kind, message string) http.Handler {
	report := fmt.Sprintf(`{"errorType":%q,"errorMessage":%q}`, kind, message)
	return harness.Page(200, "application/json", report, "X-Amz-Function-Error", "Unhandled")
}

const click = `{"url":"http://site.test/","steps":[{"action":"click","target":"Pay"}],"timeout_ms":%d}`

func TestLambdasFailures(t *testing.T) {
	hangUp := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for name, test := range map[string]struct {
		lambda          http.Handler
		code, says      string
		retryable, cost string
	}{
		"throttle":  {lambdaError(429, "TooManyRequestsException"), "at_capacity", "throttled", "true", "0"},
		"asleep":    {lambdaError(409, "ResourceConflictException"), "service_unavailable", "no calls for weeks", "true", "0"},
		"missing":   {lambdaError(404, "ResourceNotFoundException:http://x"), "service_disabled", "Browser=true", "false", "0"},
		"denied":    {lambdaError(403, "AccessDeniedException"), "service_disabled", "AccessDeniedException", "false", "0"},
		"fault":     {lambdaError(500, "ServiceException"), "upstream_error", "may already have acted", "false", "1"},
		"hang-up":   {hangUp, "upstream_error", "may already have acted", "false", "1"},
		"crash":     {functionError("Runtime.ExitError", "signal: killed"), "upstream_error", "crashed", "false", "1"},
		"timeout":   {functionError("Sandbox.Timedout", "Task timed out after 200.00 seconds"), "upstream_error", "in time", "false", "1"},
		"too large": {functionError("Function.ResponseSizeTooLarge", ""), "output_validation_failed", "6 MiB", "false", "1"},
		"release":   {harness.Page(200, "application/json", `{"version":2}`), "service_disabled", "another release", "false", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			d := deploy(t, test.lambda, nil)
			d.Call("foura_interact", click, 30_000).Fails(test.code, "retryable", test.retryable).Says(test.says).Lacks("arn:aws")
			isCharged := strings.Contains(d.Log.String(), "credits=1")
			if n := d.invocations.Load(); n != 1 || isCharged != (test.cost == "1") {
				t.Errorf("%d invocations, and the log has %s", n, d.Log)
			}
		})
	}
}
