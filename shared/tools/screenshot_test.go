package tools_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/harness"
)

func screenshotSizes(t *testing.T, result *harness.Result) (sizes []image.Point) {
	t.Helper()
	for _, block := range result.Content[1:] {
		config, err := jpeg.DecodeConfig(bytes.NewReader(block.Data))
		if err != nil || block.Type != "image" || block.MIMEType != "image/jpeg" {
			t.Fatalf("a block of the type %s, %s: %v", block.Type, block.MIMEType, err)
		}
		sizes = append(sizes, image.Pt(config.Width, config.Height))
	}
	return sizes
}

func TestReadingInTheBrowser(t *testing.T) {
	t.Parallel()
	site := http.NewServeMux()
	site.Handle("/", http.FileServer(http.Dir("testdata/rendered")))
	site.HandleFunc("/target", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/rendered/target.html") })
	site.Handle("/tall", harness.Page(200, "text/html", `<!doctype html><title>Tall</title><body style="margin:0"><div style="width:400px;height:2000px">Tall</div>`))
	site.Handle("/late", harness.Page(200, "text/html", strings.Repeat("<p>The mill is open.", 30)+
		`<script>setTimeout(() => document.body.insertAdjacentHTML("beforeend", "<p class=price>Now 9 " + "euros"), 2000)</script>`))
	site.Handle("/data", harness.Page(200, "application/json", `{"a":1}`))
	s := withBrowser(t, site, nil)
	read := func(t *testing.T, path, more string) *harness.Result {
		t.Helper()
		return s.For(t).Call("foura_read", `{"url":"%s%s"%s}`, harness.Site, path, more)
	}

	t.Run("screenshots", func(t *testing.T) {
		for more, want := range map[string]string{"": "[(1366,900)]", `,"full_page":true`: "[(1366,1000) (1366,1000)]", `,"selector":"div"`: "[(400,1000) (400,1000)]"} {
			result := read(t, "/tall", `,"format":"screenshot"`+more).OK("title", "Tall", "via", `["browser"]`, "data", "").Says("image block")
			if got := fmt.Sprint(screenshotSizes(t, result)); got != want {
				t.Errorf("%q gave %s", more, got)
			}
		}
		read(t, "/data", `,"format":"screenshot"`).OK("data", `{"a":1}`).Says("no screenshot")
		read(t, "/absent", `,"format":"screenshot"`).Fails("not_found", "status", "404")
		read(t, "/tall", `,"format":"screenshot","query":"mill"`).Fails("bad_request")
		s.For(t).Call("foura_read", `{"urls":[%q],"format":"screenshot"}`, harness.Site).Fails("bad_request")
	})
	for _, target := range []string{"p.price", "now 9 EUROS"} {
		t.Run("wait_for "+target, func(t *testing.T) {
			t.Parallel()
			read(t, "/late", `,"wait_for":`+harness.Quote(target)).OK().Says("Now 9 euros")
		})
	}
	t.Run("what never appears", func(t *testing.T) {
		t.Parallel()
		read(t, "/tall", `,"wait_for":"Sold out"`).Fails("not_found", "reason", "no_match").Says(`wait_for "Sold out"`, "Tall")
	})
	for page, want := range map[string]string{
		"shadow": "# RENDERED", "shell-name": "# RENDERED", "shell-slow": "# RENDERED", "private-script": "kept from loading", "soft-check": "TARGET",
	} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			read(t, "/"+page+".html", "").OK().Says(want, "The mill takes in")
		})
	}
}
