package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
)

const (
	postgresQuestion = `"query":"How do I build an index without locking out writes?",`
	pythonQuestion   = `"query":"How do I split a string at its last separator?",`
	// manyURLs is the most that one call takes, and the default size of a crawl.
	manyURLs = 20
)

// callTable times each kind of call on each transport, with nothing to wait for.
func (b *bench) callTable(t *table) error {
	t.columns = []string{"CPU (and elapsed time) a call, ms", string(ourLambda), string(ourHTTP), string(ourStdio)}
	reading, err := b.readingCalls()
	if err != nil {
		return err
	}
	urls, err := b.commandPages(mockedOrigin)
	if err != nil {
		return err
	}
	files, err := b.realFileCalls()
	if err != nil {
		return err
	}
	small := b.pageCall(smallPage)
	limited := small
	limited.check = all(small.check, mentions("structuredContent", `"budget_left"`))
	limits := []string{"FOURA_MCP_BUDGET=100000000/month", "FOURA_MCP_RATE=1000000"}
	const name = "`foura_single`, 2 KB"
	for _, group := range []struct {
		setup
		calls []namedCall
	}{
		{setup{kinds: ourKinds}, []namedCall{{name, small}}},
		{setup{kinds: ourKinds, env: limits}, []namedCall{{name + ", with a budget and a rate", limited}}},
		{setup{[]kind{ourLambda, ourHTTP}, []string{"FOURA_MCP_SIGN_IN=token"}, b.signIn}, []namedCall{{name + ", signed in", small}}},
		{setup{kinds: ourKinds, env: []string{startSearch(urls, 0)}}, slices.Concat(reading, files, manyPageCalls(mockedOrigin, urls), searchCalls())},
	} {
		err := b.timeCalls(t, group.setup, b.alone, group.calls, func(got map[kind]cost) []string {
			return onEach(got, func(c cost) string { return fmt.Sprintf("%s (%s)", figure(c.cpu), figure(c.wait)) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// signIn has a server's later calls made with an access token.
func (b *bench) signIn(s *server) error {
	if err := s.repeat(b.pageCall(smallPage), 1); err != nil { // This waits for it to listen.
		return err
	}
	token, err := s.signIn()
	s.credential = token
	return s.blame(err)
}

func (b *bench) readingCalls() ([]namedCall, error) {
	var calls []namedCall
	for _, source := range []struct{ manual, file, question, answer string }{
		{postgres, "sql-createindex.html", postgresQuestion, "CONCURRENTLY"},
		{python, "library/stdtypes.html", pythonQuestion, "rpartition"},
	} {
		pages, err := b.manualPages(source.manual, source.file)
		if err != nil {
			return nil, err
		}
		url, page := mockedOrigin+pages[0].path, pages[0].html
		later := func(want check, arguments string) call {
			first := read(url, drawnFrom(page), `"max_chars":1000,`)
			first.then = func(result json.RawMessage) call { return read(storedURI(result), want, arguments) }
			return first
		}
		name := "`foura_read`, " + sizeName(len(page))
		calls = append(calls,
			namedCall{name, read(url, drawnFrom(page))},
			namedCall{name + ", with `query`", read(url, says(source.answer), source.question)},
			namedCall{name + ", stored, the next part", later(drawnFrom(page), `"offset":1000,`)},
			namedCall{name + ", stored, with `query`", later(says(source.answer), source.question)})
	}
	return calls, nil
}

// realFileCalls reads the largest file of each type under -documents.
func (b *bench) realFileCalls() ([]namedCall, error) {
	if b.documents == "" {
		return nil, nil
	}
	types := []string{".pdf", ".docx", ".pptx", ".xlsx", ".odt", ".odp", ".ods", ".epub"}
	largest := make([]string, len(types))
	err := filepath.WalkDir(b.documents, func(name string, _ fs.DirEntry, err error) error {
		i := slices.Index(types, strings.ToLower(filepath.Ext(name)))
		if err != nil || i < 0 {
			return err
		}
		file, err := os.ReadFile(name)
		if len(file) > len(largest[i]) {
			largest[i] = string(file)
		}
		return err
	})
	var calls []namedCall
	for i, file := range largest {
		if file != "" {
			name := fmt.Sprintf("`foura_read`, a real `%s` of %s", types[i], sizeName(len(file)))
			calls = append(calls, namedCall{name, read(b.site.publish(document{binaryType, file}), succeeds(isLong(100)))})
		}
	}
	return calls, err
}

// commandPages returns the addresses of twenty pages of PostgreSQL's manual at an origin.
func (b *bench) commandPages(origin string) ([]string, error) {
	pages, err := b.manualPages(postgres, "sql-create*.html")
	var urls []string
	for _, page := range pages[:min(len(pages), manyURLs)] {
		urls = append(urls, origin+page.path)
	}
	return urls, err
}

// manyPageCalls reads some pages at once, and crawls the manuals at an origin.
func manyPageCalls(origin string, urls []string) []namedCall {
	return []namedCall{
		{"20 `urls`", readAll(urls)},
		{"20-page crawl of PostgreSQL's manual", crawl(origin+"/"+postgres+"/index.html", manyURLs, postgresQuestion)},
		{"20-page crawl of Python's manual", crawl(origin+"/"+python+"/index.html", manyURLs, pythonQuestion)},
	}
}

// startSearch runs a search provider that finds these pages after a delay, and returns the variable that leads to it.
func startSearch(urls []string, delay time.Duration) string {
	var hits []mocksearch.Page
	for _, url := range urls {
		hits = append(hits, mocksearch.Page{Title: path.Base(url), URL: url, Snippet: "It defines a new object in the database."})
	}
	provider := mocksearch.SearXNG(untilExit{})
	provider.Script(delayed(mocksearch.SearXNGAnswer(hits), delay))
	return "FOURA_MCP_SEARCH=" + provider.Setting
}

func searchCalls() []namedCall {
	search := func(arguments string, want check) call {
		return storing(call{message: harness.ToolCall(1, "foura_search", `{`+arguments+`"query":"create a new object"}`), check: want})
	}
	return []namedCall{
		{"`foura_search`", search("", succeeds(mentions("structuredContent.results.9.url", postgres)))},
		{"`foura_search` that reads 3 results", search(`"read":3,`, hasPages(3))},
	}
}
