package main

import (
	"net/http"
	"testing"

	"foura-mcp/test/harness"
)

func TestReadWritesCSVWithNoFormula(t *testing.T) {
	const table = `<table><tr><th>=Name<th>Kilos<tr><td>=1+1<td>-2.5<tr><td>@x, y<td>-2+3<tr><td><a href="/r">Raku</a><td>4`
	url, sh := harness.Serve(t, harness.Page(http.StatusOK, "text/html", table)), newShell(t).with(direct)
	want := "'=Name,Kilos,'=Name_url\n'=1+1,-2.5,\n\"'@x, y\",'-2+3,\nRaku,4," + url + "/r\n"
	if got := sh.run("read", "--csv", url).passes().output(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	sh.run("read", "--csv", "--fields", "é=td", "--fields", `{"to":"a@href"}`, url).passes("\uFEFFé,to\n", "Raku,"+url+"/r\n")
	sh.run("read", "--csv", "--jq", ".[].Kilos", url).fails("one JSON object a line")
}
