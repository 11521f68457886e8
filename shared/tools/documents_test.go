package tools_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"foura-mcp/test/fake/officefile"
	"foura-mcp/test/harness"
)

// A sample is a file with 300 numbered sacks, and a link.
type sample struct {
	body string
	// hasTitle is false for a format that has no properties.
	hasTitle bool
}

func sacks(pattern string) string {
	var out strings.Builder
	for i := range 300 {
		fmt.Fprintf(&out, pattern, fmt.Sprintf("sack-%03d", i))
	}
	return out.String()
}

func samples() map[string]sample {
	const link = officefile.Link
	var sitemap bytes.Buffer
	packer := gzip.NewWriter(&sitemap)
	fmt.Fprint(packer, "<urlset>"+sacks("<url><loc>https://example.com/%s</loc></url>")+"<url><loc>"+link+"</loc></url></urlset>")
	_ = packer.Close() // A Buffer does not fail.
	return map[string]sample{
		"docx": {officefile.Word(sacks("<w:p><w:r><w:t>%s</w:t></w:r></w:p>") +
			`<w:p><w:hyperlink r:id="` + link + `"><w:r><w:t>Guide</w:t></w:r></w:hyperlink></w:p>`).Zip(), true},
		"pptx": {officefile.Slides("<p:sp><p:txBody>"+sacks("<a:p><a:r><a:t>%s</a:t></a:r></a:p>")+"</p:txBody></p:sp>",
			`<p:sp><p:txBody><a:p><a:r><a:rPr><a:hlinkClick r:id="`+link+`"/></a:rPr><a:t>Guide</a:t></a:r></a:p></p:txBody></p:sp>`).Zip(), true},
		"xlsx": {officefile.Workbook(officefile.Sheet{Content: "<sheetData>" + sacks("<row><c><is><t>%s</t></is></c><c><v>1</v></c></row>") +
			`</sheetData><hyperlinks><hyperlink ref="B1" r:id="` + link + `"/></hyperlinks>`}).Zip(), true},
		"epub":    {officefile.Book(sacks("<p>%s</p>"), `<a href="`+link+`">Guide</a>`).Zip(), true},
		"odt":     {officefile.OpenDocument("text", "", sacks("<text:p>%s</text:p>")+`<text:p><text:a xlink:href="`+link+`">Guide</text:a></text:p>`).Zip(), true},
		"rss":     {"<rss><channel><title>The mill</title>" + sacks("<item><title>%s</title></item>") + "<item><link>" + link + "</link></item></channel></rss>", true},
		"md":      {"---\ntitle: The mill\n---\n" + sacks("%s\n\n") + "[Guide](" + link + ")", true},
		"sitemap": {sitemap.String(), false},
	}
}

// serveFiles gives each body at its name, under a label that says nothing.
func serveFiles(bodies map[string]sample) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		harness.Page(200, "application/octet-stream", bodies[strings.TrimPrefix(r.URL.Path, "/")].body)(w, r)
	}
}

func TestEveryFormatIsPagedSearchedAndStored(t *testing.T) {
	files := samples()
	onEachBackend(t, serveFiles(files), func(t *testing.T, s *harness.Server) {
		for name, file := range files {
			address := harness.Site + "/" + name
			whole := s.Call("foura_read", `{"url":%q}`, address).OK("note", "").Says("sack-000", "sack-299", officefile.Link).Body()
			if paged := readAll(s.Client, fmt.Sprintf(`{"url":%q,"max_chars":1000}`, address), 1000); paged != whole {
				t.Errorf("%s: the parts have %d bytes, and the whole has %d", name, len(paged), len(whole))
			}
			stored := s.Call("foura_read", `{"url":%q,"max_chars":100}`, address).OK().Get("offloaded_resource_uri")
			for _, from := range []string{address, stored} {
				s.Call("foura_read", `{"url":%q,"find":"SACK-150"}`, from).OK().Says("sack-150").Lacks("sack-299")
				s.Call("foura_read", `{"url":%q,"format":"links"}`, from).OK().Says(officefile.Link)
				metadata := s.Call("foura_read", `{"url":%q,"format":"metadata"}`, from).OK().Lacks("sack-")
				if file.hasTitle {
					metadata.Want("title", officefile.Title).Says(`"title":"The mill"`)
				}
			}
			s.Call("foura_single", `{"url":%q,"format":"markdown","returnBuffer":true}`, address).OK("data", whole)
		}
		s.Call("foura_read", `{"url":"http://site.test/pptx","page_range":"2"}`).OK("total_pages", "2").Says("Slide 2", "Guide").Lacks("sack-")
		refused := s.Call("foura_read", `{"url":"http://site.test/pptx","page_range":"3"}`).Fails("bad_request")
		s.Call("foura_read", `{"url":%q,"page_range":"1"}`, refused.Get("offloaded_resource_uri")).OK().Says("sack-000")
	})
}

// Without returnBuffer, FourA decodes any body as text. The built-in engine keeps the bytes.
func TestSingleNeverShowsADamagedDocument(t *testing.T) {
	files := samples()
	foura := harness.Start(t, harness.Options{Site: serveFiles(files)})
	direct := harness.Start(t, harness.Options{Site: serveFiles(files), Env: map[string]string{"FOURA_MCP_BACKEND": "direct"}})
	const arguments = `{"url":"http://site.test/%s","format":"markdown"}`
	for name := range files {
		direct.Call("foura_single", arguments, name).OK().Says("sack-299")
		if name == "rss" || name == "md" {
			foura.Call("foura_single", arguments, name).OK().Says("sack-299")
			continue
		}
		foura.Call("foura_single", arguments, name).Fails("upstream_unknown", "reason", "unsupported_content", "data", "").
			Says("fetched as text", "foura_read").Lacks("\uFFFD")
		foura.Call("foura_single", `{"url":"http://site.test/%s"}`, name).OK().Says("does not survive as text")
	}
}

func TestOptionsThatCannotApplyAreNoted(t *testing.T) {
	data := `{"sacks":[` + sacks("%q,") + `0]}`
	onEachBackend(t, harness.Page(200, "application/json", data), func(_ *testing.T, s *harness.Server) {
		stored := s.Call("foura_read", `{"url":"http://site.test/","max_chars":100}`).OK().Lacks("applying").Get("offloaded_resource_uri")
		for _, from := range []string{harness.Site, stored} {
			s.Call("foura_read", `{"url":%q,"selector":"p"}`, from).OK("data", data).Says("without applying selector")
			s.Call("foura_read", `{"url":%q,"format":"links"}`, from).OK("data", data).Says("without applying format: links")
			s.Call("foura_read", `{"url":%q,"page_range":"2"}`, from).OK("data", data).Says("page_range was not applied")
		}
	})
}

func TestATableLabelledAsExcelIsShown(t *testing.T) {
	onEachBackend(t, harness.Page(200, "application/vnd.ms-excel", "grain,price\noats,9\n"), func(_ *testing.T, s *harness.Server) {
		for _, tool := range []string{"foura_read", "foura_single"} {
			s.Call(tool, `{"url":%q}`, harness.Site).OK().Says("oats,9")
		}
	})
}

func TestAScreenshotOfAPDFsPagesGivesTheirPictures(t *testing.T) {
	file, err := os.ReadFile("../convert/pdf/testdata/picture.pdf")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]sample{"fees": {body: string(file)}, "page": {body: "<html><p>Fees"}}
	onEachBackend(t, serveFiles(files), func(t *testing.T, s *harness.Server) {
		const call = `{"url":%q,"format":"screenshot","page_range":"1"}`
		s.Call("foura_read", `{"url":%q}`, harness.Site+"/fees").OK().Says("[Image]", "format screenshot")
		result := s.Call("foura_read", call, harness.Site+"/fees").OK().Says("pictures on page 1").Lacks("Please pay")
		if len(result.Content) != 2 || result.Content[1].MIMEType != "image/png" {
			t.Errorf("got %.200v", result.Content)
		}
		s.Call("foura_read", call, harness.Site+"/page").Says("bad_request", "pictures of a PDF")
	})
}
