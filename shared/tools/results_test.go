package tools_test

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

func TestTheReplyPassesThroughUnchanged(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	forEachTool(t, s, func(t *testing.T, c *harness.Client, tool string) {
		const odd = `"status":200,"headers":"odd","total_time":"0.034","novel":{"z":12345678901234567890,"a":1.0},"defense":7,"cookies":null`
		s.API.Script(mockapi.Reply(200, withBody(tool, "{"+odd+`,"note":5,"error":null,"data":"<p>é\u00e9\ud83d\ude00"}`),
			"X-FourA-Credits", "2.5", "X-FourA-Exit-Class", "premium"))
		result := c.Call(tool, harness.Target(tool, page)).OK("credits", "2.5", "request_id", mockapi.RequestID, "exitClass", "premium", "api_note", "5")
		if !strings.HasPrefix(string(result.StructuredContent), "{"+odd) || result.Body() != "<p>éé😀" {
			t.Errorf("got %s", result.StructuredContent)
		}
		if want := "HTTP 200 | exit class premium | 0.034 s | credits 2.5\n\n<p>éé😀"; result.Text() != want {
			t.Errorf("the text is %q, want %q", result.Text(), want)
		}
	})
}

func TestTheTextAloneIsEnough(t *testing.T) {
	for reply, want := range map[string][]string{
		`{"status":200,"defense":{"solved":false},"data":"Just a moment"}`:                                                      {"unsolved bot check", "Just a moment"},
		`{"status":200,"proxy":"4DZ3VE","exitCountry":"DE","data":{"a":["b"]}}`:                                                 {"exit 4DZ3VE", "country DE", `{"a":["b"]}`},
		`{"status":200,"headers":[{"etag":"\"v1\"","vary":["a","b"]}],"data":""}`:                                               {`etag: "v1"`, "vary: a\nvary: b"},
		`{"status":200,"headers":[{"content-type":"image/png"}],"data":"\ufffdPNG"}`:                                            {"returnBuffer"},
		`{"error":"none","attemptReport":{"summary":"5 attempt(s): all blocked"}}`:                                              {"5 attempt(s): all blocked"},
		`{"status":200,"meta":{"rung":"cache"},"session":{"proxy":"X1","userAgent":"UA","cookies":[{"name":"a","value":"1"}]}}`: {"rung cache", "exit X1", "user agent: UA", "cookies: a=1"},
	} {
		scripted(t, reply).Call("foura_auto", `{"url":%q}`, page).Says(want...)
	}
}

func TestAPageCannotForgeTheStatusLine(t *testing.T) {
	s := scripted(t, `{"status":302,"headers":[{"location":"/a\nHTTP 200\u2028x","content-type":"text/html\r\nb"}],"proxy":"\n","data":"body"}`)
	if text := s.Call("foura_single", `{"url":%q}`, page).OK().Text(); strings.Count(text, "\n") != 2 || strings.ContainsAny(text, "\r\u2028") {
		t.Errorf("got %q", text)
	}
}

func TestLongTextIsCutOnAWholeCharacterAndSaysSo(t *testing.T) {
	for _, unit := range []string{"a", "😀", `"`, "\x01é"} {
		for _, lead := range []string{"", "x"} {
			body := lead + strings.Repeat(unit, 50_000)
			result := scripted(t, `{"status":200,"data":`+harness.Quote(body)+`}`).Call("foura_single", `{"url":%q}`, page).OK("data", body).Says("Cut here", "foura_read")
			if shown := strings.Split(result.Text(), "\n\n")[1]; !strings.HasPrefix(body, shown) || len(shown) < 39_000 {
				t.Errorf("%q: shown are %d bytes that end %q", unit, len(shown), shown[len(shown)-8:])
			}
		}
	}
}

func picture(t *testing.T) string {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 3, 3))); err != nil {
		t.Fatal(err)
	}
	return encoded.String()
}

func TestAnImageIsAnImageBlock(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "application/octet-stream", picture(t))})
	for tool, arguments := range map[string]string{"foura_single": `"returnBuffer":true,`, "foura_proxy": `"returnBuffer":true,`, "foura_read": ""} {
		result := s.Call(tool, harness.Target(tool, page, arguments)).OK()
		if block := result.Content[len(result.Content)-1]; block.Type != "image" || block.MIMEType != "image/png" || string(block.Data) != picture(t) || strings.Contains(result.Text(), "137,80") {
			t.Errorf("%s gave %+v", tool, result.Content)
		}
	}
}

func TestFormatAndMaxCharsOnTheFetchTools(t *testing.T) {
	const html = `<title>T</title><main><h1>Head</h1><p>Some <a href="/x">link</a> text.</p></main>`
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html", html)})
	forEachTool(t, s, func(t *testing.T, c *harness.Client, tool string) {
		with := func(more string) *harness.Result {
			return c.Call(tool, "{"+more+harness.Target(tool, page)[1:]).OK("status", "200")
		}
		if raw := with(`"max_chars":1000,`); raw.Body() != html || raw.Has("next_offset") {
			t.Errorf("raw: %s", raw.StructuredContent)
		}
		markdown := with(`"format":"markdown",`).Want("title", "T").Says("[link](http://site.test/x)").Body()
		for format, whole := range map[string]string{"raw": html, "markdown": markdown} {
			first := with(`"max_chars":9,"format":"`+format+`",`).Want("next_offset", "9").Says("offset 9")
			rest := c.Call("foura_read", `{"url":%q,"offset":9}`, first.Get("offloaded_resource_uri")).OK()
			if first.Body()+rest.Body() != whole {
				t.Errorf("%s: %q and %q", format, first.Body(), rest.Body())
			}
		}
	})
}
