package server_test

import (
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

func TestNoSecretReachesTheLogAndNoneOfOursAResult(t *testing.T) {
	const secret, ours = "s3cret", "operators-pa55word"
	const request = `"headers":{"Authorization":"Bearer s3cret","Cookie":"id=s3cret"},`
	site := harness.Page(404, "text/plain", secret, "Set-Cookie", "id="+secret)
	for _, env := range []map[string]string{
		{"FOURA_MCP_PASSTHROUGH": "true"},
		{"FOURA_API_BASE": "http://user:" + ours + "@127.0.0.1:1"},
		{"FOURA_MCP_BACKEND": "direct", "FOURA_MCP_PROXIES": "socks5://user:" + ours + "@127.0.0.1:1", "FOURA_MCP_CHROMIUM": "/absent"},
	} {
		s, calls := harness.Start(t, harness.Options{Site: site, Env: env}), 0
		for _, reply := range []http.HandlerFunc{nil, mockapi.Reply(401, `{"error":"Invalid API key `+mockapi.Key+`"}`), mockapi.Reply(200, secret)} {
			s.API.Script(reply)
			for _, tool := range append(harness.FetchTools, "foura_read") {
				for _, address := range []string{"http://user:s3cret@site.test/s3cret?key=s3cret#s3cret", "http://user:s3cret@10.0.0.1/", "s3cret\nforged=1"} {
					more := map[string]string{"foura_read": `"timeout_ms":200,`, "foura_auto": `"method":"POST","forceProxy":false,` + request}[tool]
					if more == "" {
						more = request
					}
					s.Call(tool, harness.Target(tool, address, more)).Lacks(ours, mockapi.Key, harness.Token)
					calls++
				}
			}
		}
		s.Call("foura_single", `{"url":"http://site.test/","proxy":"http://user:s3cret@site.test"}`)
		s.Call("foura_single", `{"s3cret":"s3cret"}`)
		s.As(secret).Post(harness.ToolCall(1, "foura_single", `{"url":"http://site.test/"}`))
		s.Do(http.MethodPost, s.URL+"?key="+secret, secret, "Origin", "https://"+secret)

		log := s.Log.String()
		for _, hidden := range []string{secret, ours, mockapi.Key, harness.Token, "forged"} {
			if strings.Contains(log, hidden) {
				t.Errorf("the log has %q:\n%s", hidden, log)
			}
		}
		if lines := strings.Count(log, "\n"); lines != calls+4 || !strings.Contains(log, "token=tester tool=foura_single host=site.test") {
			t.Errorf("%d requests left %d lines:\n%s", calls+4, lines, log)
		}
	}
}
