package main

import (
	"testing"

	"foura-mcp/test/fake/mocksearch"
)

func TestSearchPrintsResultsAndQuotes(t *testing.T) {
	page := articleSite(t)
	provider := mocksearch.SearXNG(t, mocksearch.Page{Title: "Tide tables", URL: page, Snippet: "When the sea rises"})
	sh := newShell(t).with(direct, "FOURA_MCP_SEARCH="+provider.Setting)
	sh.run("search", "spring", "tide").passes("1. Tide tables", page, "When the sea rises").omits("moon")
	sh.run("search", "--read", "1", "spring tide").passes("full moon")
	newShell(t).with(direct).run("search", "tide").fails("FOURA_MCP_SEARCH")
}
