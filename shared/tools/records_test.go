package tools_test

import (
	"fmt"
	"strings"
	"testing"

	"foura-mcp/test/harness"
)

func TestRecordsAreCutOnlyBetweenThemselves(t *testing.T) {
	var table, want strings.Builder
	table.WriteString("Sack;Path\n")
	for i := range 2000 {
		fmt.Fprintf(&table, "潮 %d;c:\\new\n", i)
		fmt.Fprintf(&want, `{"Sack":"潮 %d","Path":"c:\\new"}`+"\n", i)
	}
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/csv; charset=utf-8", table.String())})
	got := s.Call("foura_read", `{"url":%q,"format":"records","max_chars":5}`, page).OK("total_records", "2000").Says("records: 2000")
	all, uri := got.Body(), got.Get("offloaded_resource_uri")
	for got.Get("next_offset") != "" {
		if !strings.HasSuffix(got.Body(), "}\n") {
			t.Fatalf("a part ends within a record, at %d", len(all))
		}
		got = s.Call("foura_read", `{"url":%q,"offset":%s}`, uri, got.Get("next_offset")).OK("total_records", "2000")
		all += got.Body()
	}
	if all != want.String() {
		t.Errorf("the parts make %d bytes, and not %d", len(all), want.Len())
	}
	s.Call("foura_read", `{"url":%q,"max_chars":100000}`, uri).OK().Says("}\n\n\n[Cut after")
}

func TestFieldsAndTheSelectorInUse(t *testing.T) {
	var list strings.Builder
	for i := range 9 {
		fmt.Fprintf(&list, `<li class=sack><h3><a href="/%d">A sack of flour %[1]d</a></h3><b>%[1]d kg</b>`, i)
	}
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html", "<ul>"+list.String())})
	uri := s.Call("foura_read", `{"url":%q,"format":"records","max_chars":200}`, page).
		OK("selector", "li.sack", "total_records", "9").Says("selector: li.sack").Get("offloaded_resource_uri")
	s.Call("foura_read", `{"url":%q,"fields":{"kg":"b"}}`, uri).OK("total_records", "9").Says(`{"kg":"8 kg"}`)
	s.Call("foura_read", `{"url":%q,"fields":{"kg":"b"},"jq":".[2].kg"}`, uri).OK().Says("2 kg").Lacks("3 kg")
	s.Call("foura_read", `{"url":%q,"fields":{"kg":"b["}}`, page).Says("bad_request", "fields.kg")
	s.Call("foura_read", `{"url":%q,"fields":{"kg":"b"},"format":"links"}`, page).Says("bad_request")
}
