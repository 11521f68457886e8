package main

import (
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/harness"
)

func millSite(t *testing.T) string {
	site := http.NewServeMux()
	site.Handle("/{$}", harness.Page(http.StatusOK, "text/markdown", "# Mill\n\n[Hoist](/hoist), [Bins](/bins), [Gone](/gone), [Shop](/shop)"))
	site.Handle("/hoist", harness.Page(http.StatusOK, "text/markdown", "# Hoist\n\nThe hoist lifts two sacks."))
	site.Handle("/bins", harness.Page(http.StatusOK, "text/markdown", "# Bins\n\nThe bins hold rye."))
	return harness.Serve(t, site)
}

func TestCrawlAnswersMapsAndGoesOn(t *testing.T) {
	sh, site := newShell(t), millSite(t)
	first := sh.run("crawl", "--query", "What does the hoist lift?", site).passes("two sacks").omits("\x1b", "rye")
	first.find(`Pages read: 3\..* Stopped: done\.\nFailed: \S+ \(not_found\)`)
	again := append(strings.Fields(first.find(`another --query: foura-mcp (.*)\n`)), "--query", "rye", "--max-pages", "0")
	sh.run(again...).passes("The bins hold rye.").find("Pages read: 0")
	sh.run("crawl", "--exclude", "/gone", "--exclude", "/shop", site).passes(site + "/bins Bins\n").omits("Failed")
	sh.run("crawl", site+"/gone").fails("not_found")
}
