package clients

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// spoiling runs serve behind a proxy that turns a result's status into a string, which the output schema forbids.
func spoiling(t testing.TB, env []string) *launch.Server {
	server := launch.Serve(t, env)
	address, err := url.Parse(strings.TrimSuffix(server.URL, "/mcp"))
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.ModifyResponse = func(r *http.Response) error {
		body, err := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(`"status":200`), []byte(`"status":"x"`))))
		return err
	}
	server.URL = harness.Serve(t, testenv.BodyFirst(proxy)) + "/mcp"
	return server
}

// A client's acceptance proves something only if it would refuse. The Go SDK's never does, so harness.CheckResult validates for it.
func TestClientsRefuseAResultThatBreaksItsSchema(t *testing.T) {
	t.Parallel()
	for _, c := range append([]client{{"inspector", handshakeEra, inspector}, {"inspector", statelessEra, inspector}}, sdks...) {
		if c.name == "go" {
			continue
		}
		t.Run(c.name+"/"+c.version, func(t *testing.T) {
			t.Parallel()
			s := open(t, plain, launch.Transport{Name: "serve", Start: spoiling}, c.connect, c.version)
			result, err := s.request("tools/call", params{Name: "foura_read", Arguments: json.RawMessage(harness.Target("foura_read", launch.Site))})
			if err == nil || !strings.Contains(err.Error(), "status must be integer") {
				t.Errorf("got %.300s, %v", result, err)
			}
		})
	}
}
