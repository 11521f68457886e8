package main

import "testing"

func TestSearchProvider(t *testing.T) {
	sh, aws, _ := newAccount(t)
	for _, input := range []string{"brave:s3cret", "\uFEFFbrave:s3cret\r\n", `export FOURA_MCP_SEARCH="brave:s3cret"`} {
		aws.Set("search", "earlier")
		sh.piping(input).run("search-provider", "set").passes(aws.Prefix + "/search in us-east-1").omits("s3cret")
		if got := aws.Get("search"); got != "brave:s3cret" {
			t.Errorf("%q was stored as %q", input, got)
		}
	}
	sh.piping("s3cret").run("search-provider", "set").fails("searxng:URL or brave:KEY").omits("s3cret")
	sh.piping("\n").run("search-provider", "set").fails("no provider")
	sh.run("search-provider", "set", "brave:s3cret").fails("takes no argument").omits("s3cret")
	sh.run("search-provider", "remove").passes("Deleted")
	sh.run("search-provider", "remove").fails("there is no " + aws.Prefix + "/search")
}
