package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/test/harness"
)

const (
	// manyURLs is the most that one call takes, and the default size of a crawl.
	manyURLs = 20
	// The lines in a small and in a large document.
	fewLines, manyLines = 100, 10_000
)

// questions has one for each manual, as members of a request.
var questions = map[string]string{
	postgres: `"query":"How do I build an index without locking out writes?",`,
	python:   `"query":"How do I split a string at its last separator?",`,
}

// A size picks the small or the large input of a row.
type size int

const (
	small size = iota
	large
)

func pick[T any](s size, ifSmall, ifLarge T) T { return [...]T{ifSmall, ifLarge}[s] }

// A sizedCall is a row that is timed on both sizes.
type sizedCall struct {
	name string
	call func(size) call
}

func sizedColumns(title string) []string {
	return []string{title, "Small: Lambda", "HTTP", "stdio", "Large: Lambda", "HTTP", "stdio"}
}

// timeSizes adds a row for each of the calls that the table wants, with a cell for each size and transport.
func (b *bench) timeSizes(t *table, on setup, rows []sizedCall, write func(cost) string) error {
	rows = slices.DeleteFunc(rows, func(row sizedCall) bool { return !t.wants(row.name) })
	if len(rows) == 0 {
		return nil
	}
	on.kinds = ourKinds
	return b.using(on, func(servers []*server) error {
		for _, row := range rows {
			var cells []string
			for _, s := range []size{small, large} {
				got, err := costs(servers, row.call(s), b.alone)
				if err != nil {
					return fmt.Errorf("%s: %w", row.name, err)
				}
				for _, k := range ourKinds {
					cells = append(cells, write(got[k]))
				}
			}
			t.row(row.name, cells...)
		}
		return nil
	})
}

// callTable times each kind of call, with nothing to wait for.
func (b *bench) callTable(t *table) error {
	t.columns = sizedColumns("CPU, ms")
	pages, err := b.manualSamples()
	if err != nil {
		return err
	}
	documents, err := b.documentCalls()
	if err != nil {
		return err
	}
	single := sizedCall{"`foura_single`", func(s size) call { return b.pageCall(pick(s, smallPage, megabyte)) }}
	rows := slices.Concat([]sizedCall{single}, b.pageCalls(pages), b.dataCalls(), documents)
	return b.timeSizes(t, setup{}, rows, func(c cost) string { return figure(c.cpu) })
}

// A sample is a real page, with a question and a word of its answer.
type sample struct {
	manualPage
	question, answer string
}

// manualSamples returns a page of each size.
func (b *bench) manualSamples() (samples [2]sample, err error) {
	for s, source := range []struct{ manual, file, answer string }{
		{postgres, "sql-createindex.html", "CONCURRENTLY"}, {python, "library/stdtypes.html", "rpartition"},
	} {
		pages, err := b.manualPages(source.manual, source.file)
		if err != nil {
			return samples, err
		}
		samples[s] = sample{pages[0], questions[source.manual], source.answer}
	}
	return samples, nil
}

func (b *bench) pageCalls(pages [2]sample) []sizedCall {
	// after reads a page, so that it is cached and stored, before the call that is timed.
	after := func(s size, then func(stored string) call) call {
		first := read(mockedOrigin+pages[s].path, drawnFrom(pages[s].html), `"max_chars":1000,`)
		first.then = func(result json.RawMessage) call { return then(storedURI(result)) }
		return first
	}
	return []sizedCall{
		{"Page, cache miss", func(s size) call { return read(mockedOrigin+pages[s].path, drawnFrom(pages[s].html)) }},
		{"Page, cache hit", func(s size) call {
			want := all(drawnFrom(pages[s].html), mentions("structuredContent", `"age":`))
			hit := storing(fetch("foura_read", mockedOrigin+pages[s].path, want, `"max_age":3600,`))
			return after(s, func(string) call { return hit })
		}},
		{"Page, `query`", func(s size) call {
			return read(mockedOrigin+pages[s].path, says(pages[s].answer), pages[s].question)
		}},
		{"Stored, `query`", func(s size) call {
			return after(s, func(stored string) call { return read(stored, says(pages[s].answer), pages[s].question) })
		}},
		{"Hidden text", func(s size) call {
			lines := pick(s, fewLines, manyLines)
			page := "<title>Prose</title><style>" + b.words.lines(0, lines,
				"main .h{n}{display:none}") + "</style><main>" +
				b.words.lines(0, lines, `<p>{words} <span class=h{n}>Nobody who looks at the page sees this.</span></p>`)
			want := all(drawnFrom(string(b.html)), mentions("structuredContent.note", "hid"), lacks("Nobody who"))
			return read(b.site.publish(htmlDocument(page)), want)
		}},
	}
}

func (b *bench) dataCalls() []sizedCall {
	const count = `"jq":"map(select(.price > 0)) | length",`
	counts := func(records int) check { return has("structuredContent.data", strconv.Itoa(records)) }
	list := func(from, to int) string {
		const record = `{"id":{n},"name":"{words}","price":{n}.25,"tags":["{word}"]},`
		return "[" + strings.TrimSuffix(b.words.lines(from, to, record), ",") + "]"
	}
	return []sizedCall{
		{"`jq`", func(s size) call {
			lines := pick(s, fewLines, manyLines)
			return read(b.site.publish(document{jsonType, list(0, lines)}), counts(lines), count)
		}},
		{"`records`", func(s size) call {
			lines := pick(s, fewLines, manyLines)
			want := has("structuredContent.total_records", strconv.Itoa(lines))
			return read(b.site.publish(htmlDocument(b.listing(0, lines))), want, `"format":"records",`)
		}},
		{"Paging `records`", func(s size) call { return b.readListing(pick(s, 2, 50)) }},
	}
}

// listing is a page of a shop.
func (b *bench) listing(from, to int) string {
	const card = `<li class=card><h3><a href="/item/{n}">{word} {n}</a></h3><p>{words}</p><p class=price>${n}.25</p></li>`
	return "<title>Shop</title><main><h1>Shop</h1><ul>" + b.words.lines(from, to, card) + "</ul>"
}

// readListing joins the records of so many pages, each of which links to the next.
func (b *bench) readListing(pages int) call {
	var path, next string
	for page := pages; page > 0; page-- {
		path = b.site.add(htmlDocument(b.listing((page-1)*fewLines, page*fewLines) + next))
		next = `<a rel=next href="` + path + `">Next</a>`
	}
	return read(mockedOrigin+path, has("structuredContent.total_records", strconv.Itoa(pages*fewLines)),
		fmt.Sprintf(`"format":"records","max_credits":10000,"max_pages":%d,`, pages))
}

// crawlManual asks a manual its question.
func crawlManual(name string, pages int, more ...string) call {
	count := strconv.Itoa(pages)
	want := all(has("structuredContent.pages_read", count), isAbsent("structuredContent.pages_cached"))
	more = append(more, questions[name], `"max_credits":10000,"max_pages":`+count+",")
	return storing(fetch("foura_crawl", mockedOrigin+"/"+name+"/index.html", want, more...))
}

// lacks checks that a result's data does not contain some text.
func lacks(text string) check {
	return func(result json.RawMessage) error {
		if strings.Contains(harness.Lookup(result, "structuredContent.data"), text) {
			return fmt.Errorf("the text has %q", text)
		}
		return nil
	}
}
