package mocksearch

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type searxngResult struct {
	URL           string  `json:"url"`
	Title         string  `json:"title"`
	Content       string  `json:"content"`
	PublishedDate *string `json:"publishedDate"`
}

type searxngReply struct {
	Query        string          `json:"query"`
	Results      []searxngResult `json:"results"`
	Unresponsive [][2]string     `json:"unresponsive_engines"`
}

// SearXNG starts an instance under a path prefix and behind a password, until the test ends.
func SearXNG(t testing.TB, pages ...Page) *Mock {
	m := start(t, func(w http.ResponseWriter, r *http.Request) {
		switch user, password, _ := r.BasicAuth(); {
		case user != "agent" || password != Password:
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
		case r.URL.Path != "/searx/search":
			http.NotFound(w, r)
		case r.FormValue("format") != "json":
			_, _ = w.Write([]byte("<!DOCTYPE html><title>SearXNG</title>"))
		case r.FormValue("q") == "" || !slices.Contains([]string{"", "day", "week", "month", "year"}, r.FormValue("time_range")):
			writeJSON(w, http.StatusBadRequest, map[string]string{"error": "Invalid parameter"})
		default:
			const pageSize = 10
			page, _ := strconv.Atoi(r.FormValue("pageno"))
			rest := pages[min(len(pages), max(0, page-1)*pageSize):]
			SearXNGAnswer(rest[:min(len(rest), pageSize)])(w, r)
		}
	})
	m.Setting = "searxng:http://" + url.UserPassword("agent", Password).String() + "@" + strings.TrimPrefix(m.Base, "http://") + "/searx/"
	return m
}

// SearXNGAnswer is a 200 with the pages that one engine found, and a name and a reason for each engine that failed.
func SearXNGAnswer(pages []Page, unresponsive ...[2]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply := searxngReply{Query: r.FormValue("q"), Results: []searxngResult{}, Unresponsive: append([][2]string{}, unresponsive...)}
		for _, page := range pages {
			reply.Results = append(reply.Results, searxngResult{page.URL, page.Title, page.Snippet, page.timestamp()})
		}
		w.Header().Set("Server-Timing", "total;dur=310.5, render;dur=0, total_0_mojeek;dur=301.2")
		writeJSON(w, http.StatusOK, reply)
	}
}

// SearXNGRateLimited is the answer when the only engine got a 429: a 200 with no results.
func SearXNGRateLimited(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Server-Timing", "total;dur=2.5, render;dur=0")
	failed := [][2]string{{"google", "Suspended: too many requests"}}
	writeJSON(w, http.StatusOK, searxngReply{r.FormValue("q"), []searxngResult{}, failed})
}

// SearXNGLimiter is the answer of an instance with its limiter on, to any client that is no browser.
func SearXNGLimiter(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusTooManyRequests)
	_, _ = w.Write([]byte("Too Many Requests"))
}

// SearXNGWithoutJSON is the answer of an instance with the default settings.
func SearXNGWithoutJSON(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusForbidden)
	_, _ = w.Write([]byte("<!doctype html><title>403 Forbidden</title>"))
}
