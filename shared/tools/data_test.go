package tools_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"foura-mcp/test/harness"
)

// A listSite has three pages of two sacks in each of several forms, and counts its requests.
type listSite struct{ requests atomic.Int64 }

func (s *listSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	number, _ := strconv.Atoi(r.FormValue("page"))
	number = max(number, 1)
	sacks := fmt.Sprintf(`[{"n": %d, "key": %q},`+"\n"+`{"n": %d}]`, 2*number-1, r.Header.Get("X-Key"), 2*number)
	next := fmt.Sprintf("%s?page=%d", r.URL.Path, number+1)
	kind, body := "application/json", sacks
	switch path := r.URL.Path; {
	case path == "/wrapped" && number < 3:
		body, next = fmt.Sprintf(`{"items": %s, "links": {"next": %q}}`, sacks, next), ""
	case path == "/wrapped":
		body = fmt.Sprintf(`{"items": %s, "links": {"next": null}}`, sacks)
	case path == "/story":
		kind, body = "text/html", fmt.Sprintf(`<main><p>Chapter %d of the mill's story.</p></main>`, number)
	case path == "/table":
		kind, body = "text/html", fmt.Sprintf(`<table><tr><th>Sack<th>Note<tr><td>%d<td>%s<tr><td>%d<td>torn</table>`,
			2*number-1, strings.Repeat("dry ", 2500), 2*number)
	case path == "/loop" && number == 2:
		next = "/loop"
	case path == "/same":
		body = "[1]"
	case path == "/away":
		next = "http://other.test/sacks"
	case path == "/moved" && number == 2:
		http.Redirect(w, r, "http://other.test/sacks", http.StatusFound)
		return
	case path == "/broken" && number == 2:
		http.NotFound(w, r)
		return
	case path == "/busy" && number == 2:
		harness.Page(429, "text/plain", "Slow down", "Retry-After", "600")(w, r)
		return
	case path == "/cursor":
		body, next = `{"items": [1], "next_cursor": "abc"}`, ""
	case path == "/api.php" && r.FormValue("sroffset") == "":
		body, next = `{"continue": {"sroffset": 2, "continue": "-||"}, "query": {"search": `+sacks+`}}`, ""
	case path == "/api.php" && r.FormValue("continue") == "-||" && r.FormValue("list") == "search":
		body, next = `{"query": {"search": [{"n": `+r.FormValue("sroffset")+`0}]}}`, ""
	case path == "/button":
		kind, body, next = "text/html", `<table><tr><th>Sack<th>Kilos<tr><td>1<td>9</table><button>Load more</button>`, ""
	case path == "/spec.yaml":
		kind, body, next = "text/plain", "paths:\n  /sacks:\n    get: {summary: List sacks}\n", ""
	case path == "/mislabelled":
		kind, body, next = "text/html", `{"a": "<b>bold</b>"}`, ""
	case path == "/cut":
		body, next = `{"a": [1, 2`, ""
	}
	if next != "" && number < 3 {
		w.Header().Add("Link", `</last>; title="a, b; rel=next"; rel="last", <`+next+`>; rel="next"`)
		w.Header().Add("X-Total-Count", "6")
	}
	harness.Page(200, kind, body)(w, r)
}

func TestJQ(t *testing.T) {
	site := new(listSite)
	onEachBackend(t, site, func(t *testing.T, s *harness.Server) {
		read := func(address, more string) *harness.Result {
			return s.Call("foura_read", `{"url":%q,%s}`, address, more)
		}
		const sacks = harness.Site + "/sacks"
		read(sacks, `"jq":".[].n"`).OK("data", "1\n2", "next_page", sacks+"?page=2").Says("one page of a longer list")
		read(sacks, `"jq":"length","format":"records"`).OK("data", "2", "total_records", "")
		read(harness.Site+"/spec.yaml", `"jq":".paths | keys[]"`).OK("data", "/sacks")
		read(harness.Site+"/mislabelled", `"jq":".a"`).OK("data", "<b>bold</b>")
		read(harness.Site+"/cursor", `"jq":".items[]"`).OK().Says(".next_cursor says that there is more")
		read(harness.Site+"/cut", `"jq":"."`).Fails("upstream_unknown", "reason", "unreadable_content").Says("at byte 11")
		read(harness.Site+"/broken?page=2", `"jq":".a"`).Fails("not_found").Says("404 page not found")
		s.Call("foura_single", `{"url":%q,"jq":"map(.n) | @csv"}`, sacks).OK("data", "1,2").Says(`rel="next"`, "x-total-count: 6")
		s.Call("foura_single", `{"url":%q,"method":"POST","jq":".n"}`, sacks).Fails("bad_request", "retryable", "false").Says(".[].n number 1", "foura-mcp://")
		s.Call("foura_read", `{"urls":[%q,%q],"jq":".[0].n"}`, sacks, sacks+"?page=3").OK("results.0.data", "1", "results.1.data", "5")
		failed := read(sacks, `"jq":".n"`).Fails("bad_request").Says("expected an object", ". array of 2", ".[].n number 1")

		before := site.requests.Load()
		read(sacks, `"jq":".["`).Fails("bad_request").Says("does not compile")
		uri := read(failed.Get("offloaded_resource_uri"), `"jq":".[].name"`).OK("data", "null\nnull").Says(".[].n number 1").Get("offloaded_resource_uri")
		read(uri, `"jq":".[] | select(.n > 7)"`).OK("data", "", "next_page", sacks+"?page=2").Says("no output", ".[].n number 1")
		long := read(uri, `"jq":"\"0123456789\" * 3","max_chars":25`).OK("next_offset", "25").Get("offloaded_resource_uri")
		read(long, `"offset":25`).OK("data", "56789")
		read(long, `"offset":25,"jq":"\"0123456789\" * 3"`).OK("data", "56789")
		read(long, `"jq":"length"`).OK("data", "2")
		read(long, `"format":"outline"`).OK().Says(". array of 2")
		if site.requests.Load() != before {
			t.Error("something was fetched again")
		}
	})
}

func TestFindingTheWayInJSON(t *testing.T) {
	onEachBackend(t, new(listSite), func(_ *testing.T, s *harness.Server) {
		const wrapped = harness.Site + "/wrapped"
		uri := s.Call("foura_read", `{"url":%q,"max_chars":10}`, wrapped).OK("next_page", wrapped+"?page=2").Says("jq gives only").Get("offloaded_resource_uri")
		for _, address := range []string{wrapped, uri} {
			s.Call("foura_read", `{"url":%q}`, address+"#/items/1").OK("data", `{"n":2}`)
			s.Call("foura_read", `{"url":%q,"jq":"length"}`, address+"#/items").OK("data", "2")
			s.Call("foura_read", `{"url":%q,"format":"outline"}`, address+"#/items/1").OK("data", ". object\n.n number 2")
			s.Call("foura_read", `{"url":%q}`, address+"#/items/7").Fails("not_found", "reason", "no_match").Says("at #/items: . array of 2")
			s.Call("foura_read", `{"url":%q,"query":"next"}`, address).OK("data", ".links\n"+`{"next":"/wrapped?page=2"}`)
		}
		s.Call("foura_read", `{"url":%q}`, harness.Site+"/spec.yaml#/paths/~1sacks/get").OK("data", `{"summary":"List sacks"}`)
		s.Call("foura_read", `{"url":%q,"format":"outline"}`, harness.Site+"/spec.yaml").OK().Says(`.paths["/sacks"].get.summary string`)
	})
}

func TestMaxPages(t *testing.T) {
	onEachBackend(t, new(listSite), func(t *testing.T, s *harness.Server) {
		read := func(path, more string) *harness.Result {
			return s.Call("foura_read", `{"url":%q,"max_pages":9,%s}`, harness.Site+path, more)
		}
		const numbers = `"jq":"map(.n) | @csv"`
		uri := read("/sacks", numbers).OK("data", "1,2,3,4,5,6", "pages_read", "3", "stopped", "done", "next_page", "").Get("offloaded_resource_uri")
		s.Call("foura_read", `{"url":%q,"jq":"length"}`, uri).OK("data", "6")
		read("/sacks", `"jq":".[4].key","headers":{"X-Key":"k"}`).OK("data", "k")
		read("/sacks?page=3", numbers).OK("data", "5,6", "pages_read", "1", "stopped", "done")
		uri = read("/wrapped", `"jq":".items[0].n"`).OK("data", "1\n3\n5").Says("each page in turn", "#/items").Get("offloaded_resource_uri")
		s.Call("foura_read", `{"url":%q,"jq":".items | length"}`, uri).OK("data", "2\n2\n2")
		read("/wrapped", `"format":"records"`).OK("total_records", "6", "stopped", "done").Says("#/items")
		read("/api.php?action=query&list=search#/query/search", numbers).OK("data", "1,2,20", "stopped", "done")
		read("/story", `"format":"records"`).OK("total_records", "0", "stopped", "page_failed").Says("no main list")
		read("/wrapped#/items", numbers).OK("data", "1,2,3,4,5,6")
		read("/wrapped?page=3#/items", numbers).OK("data", "5,6")
		read("/table", `"jq":"map(.Sack) | add"`).OK("data", "123456", "total_records", "6")
		if got := read("/table", `"format":"records"`).OK("total_records", "6", "next_offset", ""); !got.Has("selector") {
			t.Error("the joined records name no selector")
		}
		read("/story", `"find":"Chapter"`).OK("pages_read", "3").Says("Chapter 1", "Chapter 3")
		s.Call("foura_read", `{"url":%q,"max_pages":2,%s}`, harness.Site+"/sacks", numbers).
			OK("data", "1,2,3,4", "stopped", "max_pages", "next_page", harness.Site+"/sacks?page=3").Says("goes on")

		read("/loop", numbers).OK("data", "1,2,3,4", "stopped", "repeated", "next_page", "")
		read("/same", `"offset":0`).OK("data", "[1]", "stopped", "repeated", "pages_read", "1")
		read("/away", numbers).OK("data", "1,2", "stopped", "other_origin", "next_page", "http://other.test/sacks")
		read("/moved", numbers).OK("data", "1,2", "stopped", "other_origin")
		read("/broken", numbers).OK("data", "1,2", "stopped", "page_failed", "next_page", harness.Site+"/broken?page=2").Says("Page 2", "not_found")
		read("/busy", numbers).OK("data", "1,2", "stopped", "rate_limited")
		read("/cursor", `"offset":0`).OK("stopped", "no_address").Says(".next_cursor")
		read("/button", `"jq":"length"`).OK("data", "1", "stopped", "no_address").Says("behind the button")
		read("/broken?page=2", numbers).Fails("not_found")
	})
	s := harness.Start(t, harness.Options{Site: new(listSite)})
	price := s.Call("foura_read", `{"url":%q}`, harness.Site+"/sacks").OK().Get("credits")
	got := s.Call("foura_read", `{"url":%q,"max_pages":9,"max_credits":%s}`, harness.Site+"/sacks", price).OK("stopped", "max_credits", "credits", price)
	if !strings.HasSuffix(got.Get("next_page"), "page=2") {
		t.Errorf("next_page is %q", got.Get("next_page"))
	}
}
