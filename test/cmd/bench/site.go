package main

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"strconv"
	"sync"

	"foura-mcp/test/harness"
)

const (
	htmlType = "text/html; charset=utf-8"
	// mockedOrigin passes both address guards without DNS. The mock API answers for it, and nothing dials it.
	mockedOrigin = "http://" + harness.PublicIP
)

// A document is what a target answers.
type document struct {
	contentType, body string
}

func htmlDocument(body string) document { return document{htmlType, body} }

// A site plays every target.
type site struct {
	pages sync.Map
	// manuals has each manual under its package's name.
	manuals http.ServeMux
}

// add publishes a document and returns its path.
func (s *site) add(d document) string {
	path := fmt.Sprintf("/%08x", crc32.ChecksumIEEE([]byte(d.body)))
	s.pages.Store(path, harness.Page(http.StatusOK, d.contentType, d.body, "Content-Length", strconv.Itoa(len(d.body))))
	return path
}

// publish adds a document, and returns its URL for the mock API.
func (s *site) publish(d document) string { return mockedOrigin + s.add(d) }

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if page, ok := s.pages.Load(r.URL.Path); ok {
		page.(http.Handler).ServeHTTP(w, r)
		return
	}
	s.manuals.ServeHTTP(w, r)
}
