package tools_test

import (
	"encoding/json"
	"strings"
	"testing"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

func scripted(t testing.TB, reply string) *harness.Server {
	s := harness.Start(t, harness.Options{})
	s.API.Script(mockapi.Reply(200, reply))
	return s
}

// In these tables, U stands for a URL member.
func expand(text string) string { return strings.ReplaceAll(text, "U,", `"url":"`+page+`",`) }

func TestArgumentsReachTheAPIInTheFormThatItWants(t *testing.T) {
	s := scripted(t, `{"status":200}`)
	for _, c := range []struct{ tool, given, want string }{
		{"single", `{"timeout_ms":0,"method":"PROPFIND","url":"http://site.test/a b?t={ts}&é","data":{"z":12345678901234567890,"a":[1.0,null,""]}}`, ""},
		{"single", `{U,"method":"POST","data":"{\"a\": 1}","proxy":"4DZ3VE","validate":{"data":{"fail":[" x "]},"headers":{"accept":{"etag":""}}}}`, ""},
		{"single", `{U,"method":"POST","data":""}`, ""},
		{"single", `{U,"method":"PUT","data":[1,2]}`, `{U,"method":"PUT","data":"[1,2]","headers":[["Content-Type","application/json"]]}`},
		{"single", `{U,"method":"PUT","data":[],"headers":{"content-type":"text/x"}}`, `{U,"method":"PUT","data":"[]","headers":[["content-type","text/x"]]}`},
		{"auto", `{U,"data":[{"n":12345678901234567890}]}`, `{U,"data":"[{\"n\":12345678901234567890}]","headers":[["Content-Type","application/json"]]}`},
		{"proxy", `{"request":{U,"method":"PUT","data":[1]}}`, `{"request":{U,"method":"PUT","data":"[1]","headers":[["Content-Type","application/json"]]}}`},
		{"single", `{U,"method":"GET","unblocker":false,"profile":"p","browser":"Edge","os":"Windows 10","version":"18.4","connect_timeout_ms":1,"accept_timeout_ms":2,` +
			`"server_response_timeout_ms":3,"dns_cache_timeout_sec":0,"followRedirects":0,"tryJsonData":false,"returnBuffer":true}`, ""},
		{"auto", `{U,"returnSession":false,"forceProxy":false,"ignoreProxies":["A"],"timeout_ms":180000}`, ""},
		{"browser", `{U,"userAgent":"UA","checkStatus":200,"checkText":" x","unblocker":true}`, ""},

		{"single", `{"url":" http://site.test/page\n","data":"","proxy":"","headers":null,"timeout_ms":"","validate":""}`, `{U,"method":"GET"}`},
		{"single", `{U,"method":" post ","timeout_ms":"5000","followRedirects":3.0,"tryJsonData":"True","version":147,"data":5}`,
			`{U,"method":"POST","timeout_ms":5000,"followRedirects":3,"tryJsonData":true,"version":"147","data":"5"}`},
		{"single", `{U,"validate":"{\"status\":{\"accept\":\"404\"}}","offload_large":true,"format":"RAW","max_chars":5}`, `{U,"validate":{"status":{"accept":[404]}},"method":"GET"}`},
		{"single", `{U,"offload_large":false}`, `{U,"method":"GET"}`},
		{"single", `{U,"format":"raw"}`, `{U,"method":"GET"}`},
		{"single", `{U,"max_chars":1}`, `{U,"method":"GET"}`},
		{"single", `"{\"url\":\"http://site.test/page\"}"`, `{U,"method":"GET"}`},
		{"auto", `{U,"headers":{"B":"1","A":2,"C":null,"D":""}}`, `{U,"headers":[["B","1"],["A","2"],["D",""]]}`},
		{"auto", `{U,"headers":"[{\"name\":\"A\",\"value\":\"1\"}]"}`, `{U,"headers":[["A","1"]]}`},
		{"browser", `{U,"headers":[["Cookie","a=1"],["X","1"],["cookie","b=2"],["X","2"]]}`, `{U,"headers":{"Cookie":"a=1; b=2","X":"1, 2"}}`},
		{"browser", `{U,"cookies":[{"name":"a","value":"","domain":".site.test","path":"/","expires":-1,"size":1,"httpOnly":true,"sameSite":"Lax","partitionKey":{}}]}`,
			`{U,"cookies":[{"name":"a","value":"","domain":".site.test"}]}`},
		{"proxy", `{"exitCountries":[" de","US","DE"],"exitClass":"Premium","request":"{\"url\":\"http://site.test/page\"}","ignoreProxies":"A","maxTries":"9"}`,
			`{"exitCountries":["DE","US"],"exitClass":"premium","request":{U,"method":"GET"},"ignoreProxies":["A"],"maxTries":9}`},
	} {
		if c.want == "" {
			c.want = c.given
		}
		s.Call("foura_"+c.tool, expand(c.given)).OK()
		got := s.API.Requests()[0]
		if got.Body != expand(c.want) || strings.Trim(got.Path, "/") != "api/"+c.tool || got.Header.Get("X-Api-Key") != mockapi.Key || got.Header.Get("Authorization") != "" {
			t.Errorf("given %s\n got %+v\nwant %s", c.given, got, expand(c.want))
		}
	}
}

func TestBadArgumentsAreRefusedByName(t *testing.T) {
	s := scripted(t, `{"status":200}`)
	for _, c := range []struct{ tool, given, says string }{
		{"single", `null`, "url is required"},
		{"single", `[1]`, "arguments must be an object"},
		{"single", `{"url":" "}`, "url is required"},
		{"single", `{"url":["a"]}`, "url must be a string"},
		{"single", `{U,"url":"http://private.test/"}`, "url is given twice"},
		{"single", `{U,"timeout":5}`, `Did you mean "timeout_ms"`},
		{"single", `{U,"follow_redirects":5}`, `Did you mean "followRedirects"`},
		{"single", `{"URL":"x"}`, `Did you mean "url"`},
		{"single", `{U,"validate":{"data":{"acept":["x"]}}}`, `"validate.data.acept". Did you mean "validate.data.accept"`},
		{"single", `{U,"timeout_ms":120001}`, "timeout_ms must be a whole number from 0 to 120000, not 120001"},
		{"single", `{U,"followRedirects":true}`, "followRedirects must be a whole number from 0 to 20, not true"},
		{"single", `{U,"timeout_ms":1.5}`, "not 1.5"},
		{"single", `{U,"tryJsonData":"maybe"}`, "tryJsonData must be true or false"},
		{"single", `{U,"method":"GET /\r\nX: y"}`, "method must be one word"},
		{"single", `{U,"headers":{"A":"s3cret\r\nB: 2"}}`, "headers.A has a line break"},
		{"single", `{U,"headers":[["A\n","2"]]}`, "headers has a name"},
		{"single", `{U,"headers":{"Authorization: s3cret":""}}`, `starting "Authorization"`},
		{"single", `{U,"headers":[["A"]]}`, "[name, value] pairs"},
		{"single", `{U,"format":"pdf"}`, "format must be one of raw, markdown"},
		{"proxy", `{"request":{U,"method":"GET"},"exitCountry":"DE"}`, `Did you mean "exitCountries"`},
		{"proxy", `{"request":{U,"method":"GET"},"country":"DE"}`, `Did you mean "exitCountries"`},
		{"proxy", `{U,"maxTries":1}`, `Did you mean "request.url"`},
		{"proxy", `{"request":{U,"proxy":"A"}}`, `Unknown argument "request.proxy"`},
		{"proxy", `{"request":{U,"method":"GET"},"exitCountries":[]}`, "at least one country"},
		{"proxy", `{"request":{U,"method":"GET"},"exitCountries":["Germany"]}`, "exitCountries[0] must be a two-letter"},
		{"proxy", `{"request":{U,"method":"GET"},"timeout_ms":0}`, "from 1 to 120000"},
		{"browser", `{U,"userAgent":"a\nb"}`, "userAgent has a line break"},
		{"browser", `{U,"cookies":[{"name":"a","value":"b","domian":"x"}]}`, `Did you mean "cookies[0].domain"`},
		{"browser", `{U,"cookies":[{"name":"a"}]}`, "cookies[0].value is required"},
		{"auto", `{U,"timeout_ms":4999}`, "from 5000 to 180000"},
		{"read", `{U,"selector":"a["}`, "selector is not a usable CSS selector"},
		{"read", `{U,"max_chars":200001}`, "from 1 to 200000"},
		{"read", `{U,"find":"` + strings.Repeat("x", 501) + `"}`, "limit of 500"},
		{"read", `{U,"method":"POST"}`, `Unknown argument "method"`},
	} {
		result := s.Call("foura_"+c.tool, expand(c.given)).Fails("bad_request", "source", "request").Says(c.says)
		if strings.Contains(result.Text(), "s3cret") {
			t.Errorf("a secret is quoted: %s", result.Text())
		}
	}
	if calls := s.API.Requests(); len(calls) != 0 {
		t.Errorf("the API got %v", calls)
	}
}

// What is forwarded is canonical: given again, it is forwarded unchanged.
func FuzzArguments(f *testing.F) {
	for i, seed := range []string{`{U,"headers":{"a":1},"data":[],"validate":{"status":{"fail":"[1]"}}}`, `{"request":{U,"method":"x"},"exitCountries":"de"}`,
		`{U,"cookies":{"name":1,"value":true,"x":0},"headers":[["a","b"],["A","c"]]}`, `{U,"timeout_ms":"5e3","ignoreProxies":[null,""]}`} {
		f.Add(uint8(i), expand(seed))
	}
	s := scripted(f, `{"status":200}`)
	f.Fuzz(func(t *testing.T, choice uint8, arguments string) {
		if !json.Valid([]byte(arguments)) || strings.Count(arguments, "[")+strings.Count(arguments, "{") > 150 {
			return
		}
		tool := harness.FetchTools[choice%4]
		if result := s.For(t).Call(tool, arguments); result.IsError {
			if code := result.Get("code"); code == "upstream_unknown" || code == "output_validation_failed" {
				t.Fatal(result.Line(), s.Log)
			}
			return
		}
		first := s.API.Requests()[0].Body
		s.For(t).Call(tool, first).OK()
		if second := s.API.Requests()[0].Body; second != first {
			t.Fatalf("%s became %s", first, second)
		}
	})
}
