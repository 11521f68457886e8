// Package signin tests OAuth sign-in on the built programs, with real clients, a real browser and a real identity provider.
package signin

import (
	"bytes"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"foura-mcp/shared/store/state"
	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

const pageText = "The page that was stored before the refresh."

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // One test only waits.
	m.Run()
}

// A deployment is a server with sign-in on, as its operator and its users see it.
type deployment struct {
	*harness.Client
	t       *testing.T
	env     []string
	store   state.Store
	servers []*launch.Server
	// written returns all that the state was given.
	written func() string
}

var deployments = map[string]func(*deployment){"serve": (*deployment).startServe, "lambda": (*deployment).startLambda}

// onEach runs a test on serve, and on two instances of the function.
func onEach(t *testing.T, test func(t *testing.T, deploy func(env ...string) *deployment)) {
	t.Parallel()
	for name, start := range deployments {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func(env ...string) *deployment { return newDeployment(t, start, env...) })
		})
	}
}

// newDeployment also checks, when the test ends, that no credential reached a log or the state.
func newDeployment(t *testing.T, start func(*deployment), env ...string) *deployment {
	api := mockapi.Start(t, harness.Page(http.StatusOK, "text/plain", pageText+strings.Repeat(" More.", 10_000)))
	d := &deployment{t: t, env: launch.Env(t, api, append([]string{"FOURA_MCP_SIGN_IN=token"}, env...)...)}
	start(d)
	t.Cleanup(func() {
		if !t.Skipped() { // It may have written no state.
			d.wantNowhere("fmcp_", harness.Token, harness.OtherToken, providerSecret)
		}
	})
	return d
}

func (d *deployment) startServe() {
	dir := d.t.TempDir()
	d.env = append(d.env, "FOURA_MCP_STATE_DIR="+dir)
	d.store, d.servers = &state.File{Dir: dir}, []*launch.Server{launch.Serve(d.t, d.env)}
	d.Client = d.servers[0].Client
	d.written = func() string {
		text, err := os.ReadFile(filepath.Join(dir, "state.db"))
		if err != nil {
			d.t.Error(err)
		}
		return string(text)
	}
}

// startLambda sends each request to the other instance than the one before.
func (d *deployment) startLambda() {
	aws, requests := localaws.Start(d.t), new(harness.Buffer)
	aws.Fail(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // The emulator refuses what is cut short.
		if localaws.IsForTable(r) {
			_, _ = requests.Write(body)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		aws.Emulator.ServeHTTP(w, r)
	})
	table := aws.NewTable()
	d.env = slices.Concat(d.env, aws.Env(), []string{"FOURA_MCP_STATE_TABLE=" + table.Name, "FOURA_MCP_PAYLOADS_BUCKET=" + aws.NewBucket()})
	d.store, d.written = table, requests.String
	d.servers = []*launch.Server{launch.Lambda(d.t, d.env), launch.Lambda(d.t, d.env)}

	var turn atomic.Int64
	front := httptest.NewServer(testenv.BodyFirst(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		instance, _ := url.Parse(d.servers[turn.Add(1)%2].URL) // httptest made it.
		r.Out.URL.Scheme, r.Out.URL.Host = instance.Scheme, instance.Host
	}}))
	d.t.Cleanup(front.Close)
	d.Client = harness.NewClient(d.t, front.URL+"/mcp")
}

func (d *deployment) log() (text string) {
	for _, server := range d.servers {
		text += server.Log.String()
	}
	return text
}

func (d *deployment) waitForLog(phrase string) {
	d.t.Helper()
	launch.Until(d.t, "the log says "+phrase, func() bool { return strings.Contains(d.log(), phrase) })
}

func (d *deployment) wantNowhere(secrets ...string) {
	d.t.Helper()
	for place, text := range map[string]string{"log": d.log(), "state": d.written()} {
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				d.t.Errorf("the %s holds %q", place, secret)
			}
		}
	}
}

// app returns a new app, in a new browser.
func (d *deployment) app() *oauthclient.Client { return oauthclient.New(d.URL, d.HTTP) }

// run runs foura-mcp as the operator, and returns its output.
func (d *deployment) run(args ...string) string {
	d.t.Helper()
	command := exec.Command(testenv.Command(d.t), args...)
	command.Env = append(slices.Clip(d.env), "FOURA_MCP_TOKEN="+harness.Token)
	output, err := command.CombinedOutput()
	if err != nil {
		d.t.Fatalf("foura-mcp %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

func (d *deployment) invite(args ...string) string {
	d.t.Helper()
	return regexp.MustCompile(`fmcp_invite_\S+`).FindString(d.run(append([]string{"token", "invite"}, args...)...))
}

// storing are the arguments of a call that stores the page.
var storing = harness.Target("foura_single", launch.Site+"/page", `"offload_large":true,`)
