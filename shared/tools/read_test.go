package tools_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"codeberg.org/go-pdf/fpdf"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

const article = `<!doctype html><html><head><title>Tides</title><meta name="author" content="The harbour office"></head><body>
<nav><a href="/">Home</a> <a href="/about">About</a></nav>
<article><h1>Tides</h1><p>The moon pulls the sea twice a day, and the <a href="tables">tide tables</a> say when, to the minute.</p>
<p class="spring">Spring tides follow the new and the full moon, and run higher than any other in the month.</p></article>
<footer>All rights reserved</footer></body></html>`

// readAll follows next_offset as the tool's description says to.
func readAll(c *harness.Client, arguments string, maxChars int) string {
	var text strings.Builder
	for {
		part := c.Call("foura_read", arguments).OK()
		if text.WriteString(part.Body()); !part.Has("next_offset") {
			return text.String()
		}
		arguments = fmt.Sprintf(`{"url":%q,"offset":%s,"max_chars":%d}`, part.Get("offloaded_resource_uri"), part.Get("next_offset"), maxChars)
	}
}

// changing is a site with one page, which the test replaces.
type changing struct {
	atomic.Pointer[http.HandlerFunc]
}

func (c *changing) ServeHTTP(w http.ResponseWriter, r *http.Request) { (*c.Load())(w, r) }
func (c *changing) serve(contentType, body string) {
	c.Store(new(harness.Page(200, contentType, body)))
}

func TestReadGivesEachFormatAndScope(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/old", http.RedirectHandler("/sea/tides", http.StatusMovedPermanently))
	site.Handle("/sea/tides", harness.Page(200, "text/html", article))
	s := harness.Start(t, harness.Options{Site: site})
	stored := s.Call("foura_read", `{"url":"http://site.test/old","max_chars":1}`).Get("offloaded_resource_uri")
	for _, c := range []struct{ options, has, lacks string }{
		{`"format":"markdown"`, "[tide tables](http://site.test/sea/tables)", "About"},
		{`"format":"text"`, "the tide tables say when", "http"},
		{`"format":"html"`, "<p", "<nav"},
		{`"format":"links"`, "http://site.test/sea/tables", "moon"},
		{`"format":"metadata"`, "The harbour office", "<meta"},
		{`"full_page":true`, "All rights reserved", "<footer"},
		{`"full_page":true,"format":"html"`, article, "\x00"},
		{`"selector":"p.spring"`, "Spring tides", "twice a day"},
	} {
		s.API.Requests()
		fresh := s.Call("foura_read", `{"url":"http://site.test/old",%s}`, c.options).Says(c.has).
			OK("title", "Tides", "url", "http://site.test/sea/tides", "status", "200", "via", `["single"]`, "credits", "2", "next_offset", "", "offloaded_resource_uri", "")
		if strings.Contains(fresh.Body(), c.lacks) || fresh.Get("total_chars") != strconv.Itoa(len(fresh.Body())) {
			t.Errorf("%s gave %s", c.options, fresh.StructuredContent)
		}
		s.Call("foura_read", `{"url":%q,%s}`, stored, c.options).OK("data", fresh.Body(), "title", "Tides", "url", fresh.Get("url"), "credits", "0")
		if calls := s.API.Requests(); len(calls) != 1 {
			t.Errorf("%s cost %d calls", c.options, len(calls))
		}
	}

	s.Call("foura_read", `{"url":"http://user:s3cret@site.test/old"}`).OK().Lacks("s3cret")
	missed := s.Call("foura_read", `{"url":"http://site.test/old","selector":"table"}`).Fails("not_found", "reason", "no_match")
	s.Call("foura_read", `{"url":%q}`, missed.Get("offloaded_resource_uri")).OK().Says("Spring tides")
	s.Call("foura_read", `{"url":%q,"offset":9999}`, stored).Fails("bad_request").Says("past the end")
}

func TestTextPassesThroughUnchanged(t *testing.T) {
	site := new(changing)
	s := harness.Start(t, harness.Options{Site: site})
	for contentType, body := range map[string]string{
		"application/json": "{ \"b\": 12345678901234567890,\n\"a\": \"<p>\" }\n",
		"text/plain":       "<html>\r\n  # *not* converted\t\n\n\n",
		"text/markdown":    "# Title\n\n    code\n",
		"text/csv":         "",
	} {
		site.serve(contentType, body)
		s.Call("foura_read", `{"url":%q}`, page).OK("data", body, "content_type", contentType)
	}
}

func TestAPDFGivesItsTextOrATypedError(t *testing.T) {
	document := fpdf.New("P", "mm", "A4", "")
	document.AddPage()
	document.SetFont("Helvetica", "", 12)
	document.Text(20, 20, "Quarterly tide report")
	var encoded bytes.Buffer
	if err := document.Output(&encoded); err != nil {
		t.Fatal(err)
	}
	site := new(changing)
	s := harness.Start(t, harness.Options{Site: site})
	site.serve("application/octet-stream", encoded.String())
	s.Call("foura_read", `{"url":%q}`, page).OK().Says("Quarterly tide report")
	site.serve("application/pdf", "%PDF-1.4\n\xff\x00 broken")
	s.Call("foura_read", `{"url":%q}`, page).Fails("upstream_unknown", "reason", "unreadable_content", "data", "")
	s.Call("foura_single", `{"url":%q,"format":"text"}`, page).Fails("upstream_unknown").Says("returnBuffer")
}

func TestThePartsRejoinExactly(t *testing.T) {
	site, random := new(changing), rand.New(rand.NewPCG(1, 2))
	s := harness.Start(t, harness.Options{Site: site})
	for range 25 {
		var text strings.Builder
		length := random.IntN(60_000) >> random.IntN(12)
		for range length {
			text.WriteString([]string{"a", " ", "\r\n", "é", "漢", "😀", "👩‍👩‍👧", `"`, `\`}[random.IntN(9)])
		}
		site.serve("text/plain; charset=utf-8", text.String())
		size := 1 + length/(1+random.IntN(12))
		if got := readAll(s.Client, fmt.Sprintf(`{"url":%q,"max_chars":%d}`, page, size), size+random.IntN(5)); got != text.String() {
			t.Fatalf("%d bytes in parts of %d came back as %d", text.Len(), size, len(got))
		}
	}
}

func FuzzPaging(f *testing.F) {
	f.Add("one 😀 two\nTHREE two", "two", uint8(3))
	f.Add("İıſK ßẞ", "k", uint8(0))
	site := new(changing)
	s := harness.Start(f, harness.Options{Site: site})
	f.Fuzz(func(t *testing.T, text, phrase string, size uint8) {
		text = "text " + strings.ToValidUTF8(text, "?")
		site.serve("text/plain; charset=utf-8", text)
		c, maxChars := s.For(t), 1+int(size)+len(text)/20
		if got := readAll(c, fmt.Sprintf(`{"url":%q,"max_chars":%d}`, page, maxChars), maxChars); got != text {
			t.Fatalf("%q came back as %q", text, got)
		}
		if result := c.Call("foura_read", `{"url":%q,"find":%s}`, page, harness.Quote(phrase)); result.Get("source") == "server" {
			t.Fatal(result.Line(), s.Log)
		}
		s.API.Requests()
	})
}

func TestAClientThatSeesOnlyTheTextCanReadItAll(t *testing.T) {
	body := strings.Repeat("😀 word ", 15_000) + "end"
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/plain; charset=utf-8", body)})
	goOn := regexp.MustCompile(`\n\n\[Cut after .* with url "(.*)" and offset (\d+)\.\]$`)
	got, next := "", []string{"", page, "0"}
	for next != nil {
		_, text, _ := strings.Cut(s.Call("foura_read", `{"url":%q,"offset":%s,"max_chars":200000}`, next[1], next[2]).OK().Text(), "\n\n")
		got, next = got+goOn.ReplaceAllString(text, ""), goOn.FindStringSubmatch(text)
	}
	if got != body {
		t.Errorf("got %d of %d bytes", len(got), len(body))
	}
	s.Call("foura_read", `{"url":%q}`, page).OK("next_offset", "20000", "total_chars", "105003")
}

func TestFindGivesEveryMatchOnceAtItsOffset(t *testing.T) {
	site, random := new(changing), rand.New(rand.NewPCG(1, 2))
	s := harness.Start(t, harness.Options{Site: site})
	for range 20 {
		var text strings.Builder
		lineLength := 5 + random.IntN(400)
		for range 3000 {
			switch n := random.IntN(lineLength); {
			case n == 0:
				text.WriteString("\n")
			case random.IntN(150) == 0:
				text.WriteString([]string{"ÉBB tide ", "ébb\nTide "}[random.IntN(2)])
			default:
				text.WriteString([]string{"sea ", "海", "😀 "}[n%3])
			}
		}
		site.serve("text/plain; charset=utf-8", text.String())
		runes, found := []rune(text.String()), 0
		count := func(text string) int { return strings.Count(text, "ÉBB tide") + strings.Count(text, "ébb\nTide") }
		for source, offset := page, "0"; offset != ""; {
			result := s.Call("foura_read", `{"url":%q,"find":" Ébb  tide","max_chars":1500,"offset":%s}`, source, offset).OK()
			var matches []struct{ Offset, Length int }
			if err := json.Unmarshal([]byte(result.Get("matches")), &matches); err != nil || len([]rune(result.Body())) > 1500 {
				t.Fatalf("got %s", result.StructuredContent)
			}
			for _, match := range matches {
				passage := string(runes[match.Offset : match.Offset+match.Length])
				if result.Says(fmt.Sprintf("[offset %d] %s", match.Offset, passage)); count(passage) == 0 {
					t.Errorf("no match in %q", passage)
				}
				found += count(passage)
			}
			source, offset = result.Get("offloaded_resource_uri"), result.Get("next_offset")
		}
		if found != count(text.String()) {
			t.Fatalf("found %d of %d", found, count(text.String()))
		}
	}
	s.Call("foura_read", `{"url":%q,"find":"absent"}`, page).OK("matches", "[]", "data", "").Says("not found")
}

func TestReadEscalatesOnFourAAndSumsTheCredits(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get(mockapi.ExitHeader) == "":
			harness.Page(403, "text/html", "Denied")(w, r)
		case r.Header.Get(mockapi.RenderHeader) != "true":
			harness.Page(200, "text/html", `<div id="root"></div><script src="/app.js"></script>`)(w, r)
		default:
			harness.Page(200, "text/html", article)(w, r)
		}
	})})
	s.Call("foura_read", `{"url":%q}`, page).OK("via", `["single","proxy","browser"]`, "credits", "11", "proxy", mockapi.Exits[0].ID, "note", "").Says("Spring tides")
}

func TestAFailedReadKeepsTheTargetsBodyAndHeaders(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: harness.Page(401, "text/html", "<h1>Log in first</h1>", "WWW-Authenticate", "Basic")})
	s.Call("foura_read", `{"url":%q,"selector":"table"}`, page).Fails("upstream_client_error", "status", "401", "data", "# Log in first", "headers.0.www-authenticate", "Basic")
}

func TestAPageTooLargeAsBytesIsFetchedAsText(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	s.API.Script(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ ReturnBuffer bool }
		if _ = json.NewDecoder(r.Body).Decode(&request); request.ReturnBuffer {
			mockapi.Reply(200, "", "Content-Length", "99999999", "X-FourA-Credits", "2")(w, r)
		} else {
			mockapi.Reply(200, `{"status":200,"data":"text"}`, "X-FourA-Credits", "2")(w, r)
		}
	})
	s.Call("foura_read", `{"url":%q}`, page).OK("data", "text", "credits", "4")
}
