package tools_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/harness"
)

func TestALineFragmentGivesThoseLines(t *testing.T) {
	t.Parallel()
	var rows, chunks, raw strings.Builder
	for i := 1; i <= 30; i++ {
		line := fmt.Sprintf("  é%d()", i)
		if i == 1 || i == 11 {
			line = ""
		}
		fmt.Fprintf(&rows, `<tr><td class="lines-num"><span id="L%d" data-line-number="%[1]d"></span><td class="lines-code"><code>%s</code>`, i, line)
		if i%15 == 1 {
			chunks.WriteString("</code></pre><pre><code>")
		}
		fmt.Fprintf(&chunks, "<span id=\"LC%d\" class=\"line\">%s</span>\n", i, line)
		raw.WriteString(line + "\n")
	}
	site := http.NewServeMux()
	site.Handle("/table", harness.Page(200, "text/html", "<h1>a.go</h1><table>"+rows.String()+"</table><p>The end"))
	site.Handle("/chunks", harness.Page(200, "text/html", "<h1>a.go</h1><pre><code>"+chunks.String()+"</code></pre><p>The end"))
	site.Handle("/raw", harness.Page(200, "text/plain", raw.String()))
	s := harness.Start(t, harness.Options{Site: site})
	for _, path := range []string{"/table", "/chunks", "/raw"} {
		for fragment, want := range map[string]string{
			"L10-L12": "  é10()\n\n  é12()", "L2": "  é2()", "2-2": "  é2()",
			"L12-10": "  é10()\n\n  é12()", "L29C3-L99C1": "  é29()\n  é30()", "n20": "  é20()",
		} {
			got := s.Call("foura_read", `{"url":"%s%s#%s"}`, harness.Site, path, fragment).OK().Body()
			if strings.TrimSuffix(got, "\n") != want {
				t.Errorf("%s#%s gave %q", path, fragment, got)
			}
		}
		stored := s.Call("foura_read", `{"url":"%s%s#L31"}`, harness.Site, path).OK("note", "No section has the fragment #L31, "+
			"so this is the page from its start; format: outline lists the sections.")
		uri := s.Call("foura_read", `{"url":%q,"max_chars":5}`, stored.Get("url")).Get("offloaded_resource_uri")
		s.Call("foura_read", `{"url":"%s#L14-L17"}`, uri).OK().Says("é14", "é17").Lacks("é13", "é18")
	}
}

func TestHiddenTextAnswersNoQuery(t *testing.T) {
	t.Parallel()
	site := http.NewServeMux()
	site.Handle("/", harness.Page(200, "text/html", `<nav>Turbine repairs</nav><main><h1>Mill</h1><p>It grinds.<p hidden>The turbine is sold.</main>`))
	site.Handle("/a.md", harness.Page(200, "text/markdown", "Rye\U000E0073 flour"))
	site.Handle("/a.json", harness.Page(200, "application/json", "[\"Rye\U000E0073\"]"))
	s := harness.Start(t, harness.Options{Site: site})
	s.Call("foura_read", `{"url":"%s/","query":"turbine"}`, harness.Site).OK().Says("Turbine repairs").Lacks("is sold")
	s.Call("foura_read", `{"url":"%s/a.md"}`, harness.Site).OK("data", "Rye flour")
	s.Call("foura_read", `{"url":"%s/a.json"}`, harness.Site).OK().Says("Rye\U000E0073", "invisible tag characters")
	s.Call("foura_single", `{"url":"%s/a.md"}`, harness.Site).OK("data", "Rye\U000E0073 flour")
}
