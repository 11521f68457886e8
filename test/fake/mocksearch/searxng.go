package mocksearch

import (
	"net/http"
	"net/url"
	"slices"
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
			SearXNGAnswer(pages)(w, r)
		}
	})
	m.Setting = "searxng:http://" + url.UserPassword("agent", Password).String() + "@" + strings.TrimPrefix(m.Base, "http://") + "/searx/"
	return m
}

// SearXNGAnswer is a 200 with these pages, and a name and a reason for each engine that failed.
func SearXNGAnswer(pages []Page, unresponsive ...[2]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply := searxngReply{Query: r.FormValue("q"), Results: []searxngResult{}, Unresponsive: append([][2]string{}, unresponsive...)}
		for _, page := range pages {
			reply.Results = append(reply.Results, searxngResult{page.URL, page.Title, page.Snippet, page.timestamp()})
		}
		writeJSON(w, http.StatusOK, reply)
	}
}

// SearXNGRateLimited is the answer when the only engine got a 429: a 200 with no results.
func SearXNGRateLimited(w http.ResponseWriter, r *http.Request) {
	SearXNGAnswer(nil, [2]string{"google", "Suspended: too many requests"})(w, r)
}

// SearXNGWithoutJSON is the answer of an instance with the default settings.
func SearXNGWithoutJSON(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusForbidden)
	_, _ = w.Write([]byte("<!doctype html><title>403 Forbidden</title>"))
}
