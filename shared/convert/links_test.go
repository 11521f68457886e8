package convert_test

import (
	"bytes"
	"slices"
	"testing"

	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
)

func TestAResultCarriesTheWholePagesLinksOnlyIfAsked(t *testing.T) {
	const page = `<nav><a href="/a"><img src=a.png></a> <a href="/a">[First] page</a> <a href="b(">Open</a>
		<a href="/c"></a></nav><main><h1>The mill</h1><p>The wheel turns eleven times a minute in a dry summer,
		as <a href="/ledger#1">the ledger</a> says, and faster after rain.</main>`
	source := document.NewSource([]byte(page), "text/html", false)
	plain, _ := convert.Convert(t.Context(), source, document.Options{URL: "https://mill.test/"})
	got, err := convert.Convert(t.Context(), source, document.Options{URL: "https://mill.test/", WithLinks: true})
	want := []document.Link{
		{Address: "https://mill.test/a", Label: "[First] page"},
		{Address: "https://mill.test/b%28", Label: "Open"},
		{Address: "https://mill.test/c", Label: "https://mill.test/c"},
		{Address: "https://mill.test/ledger#1", Label: "the ledger"},
	}
	if err != nil || !slices.Equal(got.Links, want) || plain.Links != nil {
		t.Errorf("got %q and %v, and unasked %q", got.Links, err, plain.Links)
	}
	if !bytes.Equal(got.Text, plain.Text) || bytes.Contains(got.Text, []byte("First")) {
		t.Errorf("the text is %q, and without links %q", got.Text, plain.Text)
	}
}
