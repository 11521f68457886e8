package clients

import (
	"encoding/json"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// The suite's other scenarios call tools, prompts and resources that only its own test server has.
var conformanceScenarios = map[string][]string{
	handshakeEra: {"server-initialize", "ping", "tools-list", "prompts-list", "resources-list", "dns-rebinding-protection"},
	statelessEra: {"server-stateless", "tools-list", "prompts-list", "resources-list", "caching", "sep-2164-resource-not-found",
		"http-header-validation", "dns-rebinding-protection", "server-sse-multiple-streams"},
}

// needDiagnosticTools are the checks that cannot pass, by scenario, because they call those tools too.
var needDiagnosticTools = map[string][]string{"server-stateless": {
	"sep-2575-server-rejects-undeclared-capability",
	"sep-2575-missing-capability-http-400",
	"sep-2575-http-server-no-independent-requests-on-stream",
	"sep-2575-server-no-log-without-loglevel",
}}

func TestConformance(t *testing.T) {
	t.Parallel()
	server := launch.Serve(t, launch.Env(t, mockapi.Start(t, nil)))
	address, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	// The suite cannot send a credential. This proxy adds one, and leaves Host and Origin as they are.
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: address.Scheme, Host: address.Host})
	proxy.Transport = bearer(harness.Token)
	front := httptest.NewServer(testenv.BodyFirst(proxy))
	t.Cleanup(front.Close)

	conformanceCLI.start(t)
	for era, scenarios := range conformanceScenarios {
		for _, scenario := range scenarios {
			t.Run(era+"/"+scenario, func(t *testing.T) {
				results := t.TempDir()
				// Its exit status would count the expected failures, so the checks are read instead.
				ended, err := conformanceCLI.run("server", "--url", front.URL+address.Path, "--spec-version", era,
					"--scenario", scenario, "--timeout", "120000", "--output-dir", results)
				if err != nil {
					t.Fatal(err)
				}
				judge(t, checksIn(t, results, ended), needDiagnosticTools[scenario])
			})
		}
	}
}

type check struct{ ID, Status, ErrorMessage string }

func checksIn(t *testing.T, results string, ended outcome) (checks []check) {
	files, _ := filepath.Glob(filepath.Join(results, "*", "checks.json"))
	if len(files) != 1 {
		t.Fatalf("the suite wrote no checks: %+v", ended)
	}
	text, err := os.ReadFile(files[0])
	if err == nil {
		err = json.Unmarshal(text, &checks)
	}
	if err != nil {
		t.Fatal(err)
	}
	return checks
}

func judge(t *testing.T, checks []check, expected []string) {
	var failed []string
	passed := 0
	for _, c := range checks {
		switch {
		case c.Status == "SUCCESS":
			passed++
		case c.Status == "INFO", c.Status == "SKIPPED":
			t.Logf("%s %s %s", c.Status, c.ID, c.ErrorMessage)
		case slices.Contains(expected, c.ID):
			failed = append(failed, c.ID)
			t.Logf("as expected, %s %s: %s", c.Status, c.ID, c.ErrorMessage)
		default:
			t.Errorf("%s %s: %s", c.Status, c.ID, c.ErrorMessage)
		}
	}
	if t.Logf("%d checks passed", passed); passed == 0 || len(failed) != len(expected) {
		t.Errorf("%d checks passed, and these failed as expected: %v of %v", passed, failed, expected)
	}
}
