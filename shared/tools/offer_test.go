package tools_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/tools"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// setUp makes variables of words. Its Chromium is any program, which cannot render.
func setUp(words string) map[string]string {
	env := map[string]string{"FOURA_MCP_CHROMIUM": "/absent"}
	for word := range strings.FieldsSeq(words) {
		more, isKnown := map[string]map[string]string{
			"foura":       {},
			"direct":      {"FOURA_MCP_BACKEND": "direct"},
			"chromium":    {"FOURA_MCP_CHROMIUM": os.Args[0], "FOURA_MCP_OWN_BROWSER": "true"},
			"provider":    {"FOURA_MCP_SEARCH": "searxng:http://127.0.0.1:1"},
			"proxies":     {"FOURA_MCP_PROXIES": "http://127.0.0.1:1#DE"},
			"passthrough": {"FOURA_MCP_PASSTHROUGH": "true"},
		}[word]
		if !isKnown {
			more = map[string]string{"FOURA_MCP_TOOLS": word}
		}
		maps.Copy(env, more)
	}
	return env
}

func namesIn(client *harness.Client, kind string) (names []string) {
	var lists map[string]json.RawMessage
	var list []struct{ Name string }
	_ = json.Unmarshal(client.Request(kind+"/list", "{}").Result, &lists)
	_ = json.Unmarshal(lists[kind], &list)
	for _, entry := range list {
		names = append(names, strings.TrimPrefix(entry.Name, "foura_"))
	}
	return names
}

var anyTool = regexp.MustCompile(`foura_([a-z]+)`)

func checkNamesOnly(t *testing.T, names []string, text string) {
	t.Helper()
	for _, found := range anyTool.FindAllStringSubmatchIndex(text, -1) {
		if !slices.Contains(names, text[found[2]:found[3]]) {
			t.Errorf("only %v are listed, but: %s", names, text[max(0, found[0]-100):found[1]])
		}
	}
	if strings.Contains(text, strings.TrimSpace(offer.Else)) {
		t.Errorf("the text was not tailored: %.2000s", text)
	}
}

func TestOnlyWhatCanWorkIsListed(t *testing.T) {
	const everyTool, fourAs = "read crawl search interact single proxy browser auto", `"profile" "os" "exitClass"`
	for words, c := range map[string]struct {
		tools, has, lacks string
		mostBytes         int
	}{
		"foura": {"read crawl single proxy browser auto",
			fourAs, `"wait_for" "session"`, 22_000},
		"foura chromium provider": {everyTool, fourAs + ` "wait_for" "session"`, "", 22_000},
		"direct": {"read crawl single", `"connect_timeout_ms"`,
			fourAs + ` "wait_for" FourA`, 16_000},
		"direct chromium provider": {"read crawl search interact single browser",
			`"session"`, fourAs + " FourA", 16_000},
		"direct chromium provider proxies": {everyTool, `"exitCountries"`, fourAs + " FourA", 16_000},
		"direct chromium read,crawl":       {"read crawl", `"wait_for"`, `"session"`, 16_000},
		"direct proxies Proxy,search":      {"proxy", `"connect_timeout_ms"`, fourAs, 16_000},
	} {
		s := harness.Start(t, harness.Options{Env: setUp(words)})
		list := s.Request("tools/list", "{}").Body
		if names := strings.Join(namesIn(s.Client, "tools"), " "); names != c.tools || len(list) >= c.mostBytes {
			t.Errorf("%s lists %s in %d bytes", words, names, len(list))
		}
		for word := range strings.FieldsSeq(c.has + " " + c.lacks) {
			if wanted := strings.Contains(c.has, word); strings.Contains(list, word) != wanted {
				t.Errorf("%s: %s should be listed: %v", words, word, wanted)
			}
		}
	}
}

func TestEveryToolHasAName(t *testing.T) {
	for i, tool := range tools.List(tools.Config{}) {
		if !tool.IsIn(1 << i) {
			t.Errorf("%s is not at place %d of offer.Names", tool.Name, i)
		}
	}
}

func TestACallerWithAKeyIsOfferedFourA(t *testing.T) {
	s := harness.Start(t, harness.Options{Env: setUp("direct chromium provider passthrough")})
	own, stranger := namesIn(s.Client, "tools"), namesIn(s.As("pk_live_someone_elses_key"), "tools")
	if fmt.Sprint(own,
		stranger) != "[read crawl search interact single browser] [read crawl single proxy browser auto]" {
		t.Errorf("a token is offered %v, and a key %v", own, stranger)
	}
}

func TestWhatIsNotListedStillAnswersUnlessItIsLeftOut(t *testing.T) {
	site := harness.Page(200, "text/plain", "Hello")
	s := harness.Start(t, harness.Options{Site: site, Env: setUp("direct")})
	s.Call("foura_proxy", harness.Target("foura_proxy", harness.Site)).
		Fails("service_disabled").Says("FOURA_MCP_PROXIES")
	s.Call("foura_auto", `{"url":%q}`, harness.Site).OK("data", "Hello")
	s.Call("foura_single", `{"url":%q,"os":"macOS"}`, harness.Site).Fails("bad_request").Says("os needs FourA")

	s = harness.Start(t, harness.Options{Site: site, Env: setUp("read,crawl")})
	s.Call("foura_read", `{"url":%q}`, harness.Site).OK("data", "Hello")
	for method, params := range map[string]string{
		"tools/call":  `{"name":"foura_single","arguments":{"url":"` + harness.Site + `"}}`,
		"prompts/get": `{"name":"check_endpoint_health","arguments":{"url":"` + harness.Site + `"}}`,
	} {
		if got := s.Request(method, params); !strings.Contains(got.Body, `"code":-32602,"message":"Unknown `) {
			t.Errorf("%s answers %s", method, got.Body)
		}
	}
	if sent := len(s.API.Requests()); sent != 1 {
		t.Errorf("%d requests were sent", sent)
	}
}

const nearlyEmptyPage = `<title>Shop</title><h1>Shop</h1><p>Welcome to the shop, where all is cheap.</p>` +
	`<script>document.body.append("Added by a script")</script>`

// troubledSite has a page for each kind of advice.
func troubledSite() http.Handler {
	site := http.NewServeMux()
	site.Handle("/refused", harness.Page(403, "text/plain", "No"))
	site.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	site.Handle("/empty", harness.Page(200, "text/html", nearlyEmptyPage))
	site.Handle("/long", harness.Page(200, "text/html", "<p>"+strings.Repeat("Some words. ", 5000)))
	site.Handle("/binary", harness.Page(200, "application/octet-stream", "\x00\x01\xff\xfe"))
	site.Handle("/broken", harness.Page(200, "application/json", `{"a":`))
	return site
}

func TestNothingNamesAToolThatIsNotListed(t *testing.T) {
	const hello = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}`
	setUps := []string{"foura", "direct", "direct read,crawl", "direct single,crawl", "foura single,proxy,browser"}
	for _, name := range offer.Names {
		setUps = append(setUps, "foura chromium provider "+name)
	}
	for _, words := range setUps {
		t.Run(words, func(t *testing.T) {
			s := harness.Start(t, harness.Options{Site: troubledSite(), Env: setUp(words)})
			names := namesIn(s.Client, "tools")
			checkNamesOnly(t, names, s.Request("initialize", hello).Body+s.Request("tools/list", "{}").Body)
			for _, prompt := range namesIn(s.Client, "prompts") {
				arguments := map[string]string{"bulk_fetch_urls": `"urls":"u"`,
					"answer_from_site": `"url":"u","question":"q"`}[prompt]
				if arguments == "" {
					arguments = `"url":"u"`
				}
				got := s.Request("prompts/get", fmt.Sprintf(`{"name":%q,"arguments":{%s}}`, prompt, arguments)).Body
				if checkNamesOnly(t, names, got); !strings.Contains(got, `\nCall foura_`) {
					t.Errorf("the prompt calls nothing: %s", got)
				}
			}
			for _, name := range names {
				for _, page := range []string{"/refused", "/loop", "/empty", "/long", "/binary", "/broken"} {
					for _, arguments := range troubledCalls("foura_"+name, harness.Site+page) {
						result := s.Call("foura_"+name, "%s", arguments)
						checkNamesOnly(t, names, result.Text()+string(result.StructuredContent))
					}
				}
			}
		})
	}
}

func troubledCalls(tool, address string) []string {
	with := func(more string) string { return harness.Target(tool, address, more) }
	switch tool {
	case "foura_search", "foura_interact":
		return nil
	case "foura_crawl":
		return []string{with("")}
	case "foura_read":
		return []string{with(""), fmt.Sprintf(`{"urls":[%q]}`, address)}
	}
	return []string{with(""), with(`"format":"markdown","max_chars":100,`), with(`"offload_large":true,`)}
}

func TestABrowserIsAdvisedThroughReadWhereThatCanRender(t *testing.T) {
	const page = harness.Site + "/empty"
	harness.Start(t, harness.Options{Site: troubledSite()}).Call("foura_read", `{"url":%q}`, page).
		OK().Says("foura_browser runs them").Lacks("wait_for")

	env := map[string]string{"FOURA_MCP_BACKEND": "direct", "FOURA_MCP_CHROMIUM": testenv.Browser(t)}
	s := harness.Start(t, harness.Options{Site: troubledSite(), Env: env})
	s.Call("foura_read", `{"url":%q}`, page).OK().Says(`foura_read with wait_for "body"`).
		Lacks("foura_browser", "Added")
	s.Call("foura_read", `{"url":%q,"wait_for":"body"}`, page).OK().Says("Added by a script").Lacks("wait_for")
}
