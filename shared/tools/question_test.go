package tools_test

import (
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
)

func TestAGermanQuestionFindsItsSubject(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: http.FileServer(http.Dir("testdata/questions"))})
	s.Call("foura_read", `{"url":%q,"query":"Wie ändere ich die Zeitzone?"}`, harness.Site+"/german.html").
		OK("passages.0.heading", "Uhr", "passages.1", "").Says("tzdata")
}

func TestAnotherTownsMayorComesWithAWarningAndALead(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: http.FileServer(http.Dir("testdata/questions/towns"))})
	const call = `{"url":%q,"query":"Who is the mayor of Holt?","max_pages":%d}`
	got := s.Call("foura_crawl", call, harness.Site+"/", 2).OK().
		Says(`has "mayor" and "Holt" together`, `An unread link says "Holt" (`+harness.Site+"/holt.html)")
	s.Call("foura_crawl", call, got.Get("offloaded_resource_uri"), 1).
		OK("passages.0.heading", "Holt", "note", "").Says("Ada Brandt")
}

func TestALinkNamedAsTheSubjectIsALeadThoughAPassageHasEveryWord(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html",
		`<h1>Eskby</h1><p>The mayor is Kim. The town lies near <a href="/holt">Holt</a>.`)})
	const call = `{"url":%q,"query":"Who is the mayor of %s?","max_pages":1}`
	s.Call("foura_crawl", call, harness.Site, "Holt").OK().Says(`An unread link says "Holt"`)
	s.Call("foura_crawl", call, harness.Site, "Eskby").OK("note", "").Says("Kim")
}

func TestKeywordsChooseLinksAndPassages(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/{$}", harness.Page(200, "text/html",
		`<h1>Mill</h1><ul><li><a href="/a">History</a>
<li><a href="/b">Visits</a><li><a href="/manual">Millstones</a></ul>`))
	site.Handle("/manual", harness.Page(200, "text/html", manual))
	provider := mocksearch.SearXNG(t, hits[0])
	s := harness.Start(t, harness.Options{Site: site, Env: provider.Env()})
	const question = `"query":"sharpen the grinders"`
	s.Call("foura_read", `{"url":%q,%s}`, hits[0].URL, question).OK("passages", "[]").Says("Ask again with keywords")
	for _, keywords := range []string{`"millstones dressed whetstone"`, `["millstones","dressed"]`} {
		s.Call("foura_read", `{"url":%q,%s,"keywords":%s}`, hits[0].URL, question, keywords).OK("note", "").Says("six")
		s.Call("foura_read", `{"url":%q,"keywords":%s}`, hits[0].URL, keywords).OK().Says("six").Lacks("eleven")
		s.Call("foura_crawl", `{"url":%q,%s,"keywords":%s,"max_pages":2}`, harness.Site, question, keywords).
			OK().Says("six")
		s.Call("foura_search", `{%s,"keywords":%s,"read":1}`, question, keywords).OK().Says("six")
		if sent := provider.Queries()[0].Encode(); strings.Contains(sent, "millstones") {
			t.Errorf("the provider got %s", sent)
		}
	}
}

func TestAMapHasNoPassagesAndKeepsUnderscoresInLabels(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html",
		`<nav><a href="/f">__future__</a></nav>`+manual)})
	s.Call("foura_crawl", `{"url":%q,"max_pages":1}`, harness.Site).OK("passages", "").Says("/f __future__")
}
