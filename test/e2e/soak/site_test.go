package soak

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"foura-mcp/test/fake/mocksearch"
)

// A page belongs to one call of one caller, and says so in every word.
type page struct {
	mark   string
	size   int
	status int
}

// markPrefix starts every mark, so that a stray one can be found in any reply.
const markPrefix = "mark0"

func newMark(token, worker, call int) string {
	return fmt.Sprintf("%st%dw%dc%dz", markPrefix, token, worker, call)
}

func (p page) path(kind string) string {
	return fmt.Sprintf("/%s/%s/%d/%d", kind, p.mark, p.size, p.status)
}

// text has characters that must be escaped, and some of several bytes.
func (p page) text() string {
	word := p.mark + ` "é" `
	return strings.Repeat(word, 1+p.size/len(word)) + "end"
}

// newSite serves each page from its path alone, so it keeps nothing.
func newSite() http.Handler {
	site := http.NewServeMux()
	site.HandleFunc("/{kind}/{mark}/{size}/{status}", func(w http.ResponseWriter, r *http.Request) {
		p := page{mark: r.PathValue("mark")}
		p.size, _ = strconv.Atoi(r.PathValue("size"))
		p.status, _ = strconv.Atoi(r.PathValue("status"))
		body, contentType := p.text(), "text/plain"
		switch r.PathValue("kind") {
		case "html":
			body, contentType = "<title>"+p.mark+"</title><article><p>"+body+"</p></article>", "text/html"
		case "fresh":
			w.Header().Set("Cache-Control", "max-age=3600")
		case "cookie":
			body = r.Header.Get("Cookie")
		case "list":
			number, _ := strconv.Atoi(r.FormValue("page"))
			if number+1 < listPages {
				w.Header().Set("Link", fmt.Sprintf(`<?page=%d>; rel="next"`, number+1))
			}
			body, contentType = fmt.Sprintf(`[{"page":%d,"text":%q}]`, number, body), "application/json"
		case "echo":
			sent, _ := io.ReadAll(r.Body)
			body = string(sent)
		}
		w.Header().Set("Content-Type", contentType+"; charset=utf-8")
		w.Header().Set("X-Mark", p.mark)
		w.WriteHeader(p.status)
		_, _ = io.WriteString(w, body)
	})
	site.HandleFunc("/book/{chapter}", serveChapter)
	return site
}

// listPages is the number of pages in a list.
const listPages = 3

// chapters is the number of pages in a book.
const chapters = 4

// bookAt is the first page of a book that has a host to itself, so that whatever a server keeps for each host would show as growth.
func bookAt(mark string) string { return "http://" + mark + ".test/book/1" }

func serveChapter(w http.ResponseWriter, r *http.Request) {
	mark := strings.TrimSuffix(r.Host, ".test")
	chapter, _ := strconv.Atoi(r.PathValue("chapter"))
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(w, `<title>Chapter %d</title><main><p>The miller of %s owns %[1]d sacks.</p><a href="%[3]d">Next</a></main>`, chapter, mark, chapter%chapters+1)
}

// serveHits plays a search provider that finds the book whose mark is the query's first word.
func serveHits(w http.ResponseWriter, r *http.Request) {
	mark, _, _ := strings.Cut(r.FormValue("q"), " ")
	mocksearch.SearXNGAnswer([]mocksearch.Page{{Title: mark, URL: bookAt(mark)}})(w, r)
}
