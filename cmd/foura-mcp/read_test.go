package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

func TestReadFlags(t *testing.T) {
	sh, page := newShell(t), articleSite(t)
	sh.run("read", page).passes("**spring tide**").omits("About us").find("uses the built-in engine")
	sh.run("read", strings.TrimPrefix(page, "http://")+"/?from=https://a.test", "--format", "text").passes("the spring tide")
	sh.run("read", "--full-page", "--format=links", page).passes(page + "/about")
	sh.run("read", "--selector", "nav", page).passes("About us").omits("moon")
	sh.run("read", "--find", "FULL MOON", page).passes("full moon")
	sh.run("read", "--query", "When is a spring tide?", page).passes("[offset ", "full moon")
	sh.run("read", "--explain", page).passes("landmark\tnav\t", "About us").omits("moon")
	sh.run("read", "--format", "metadata", page).passes(`"Tides"`)
}

func TestReadFiltersAListOfPages(t *testing.T) {
	url := harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := r.URL.Path + "x"
		harness.Page(http.StatusOK, "application/json", `["`+page+`"]`, "Link", "<"+page+">; rel=next")(w, r)
	}))
	p := newShell(t).with(direct).run("read", "--max-pages", "2", "--jq", ".[] * 50000", url).passes()
	if want := strings.Repeat("/x", 50_000) + "\n" + strings.Repeat("/xx", 50_000); strings.TrimSpace(p.stdout.String()) != want {
		t.Errorf("printed %d of %d bytes", len(p.stdout.String()), len(want))
	}
	p.find(`Next page: http.*/xx\n`)
}

func TestReadPrintsALongPageWhole(t *testing.T) {
	var page strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&page, "line %d of 潮 🌊\n", i)
	}
	var fetches atomic.Int64
	url := harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fetches.Add(1)
		harness.Page(http.StatusOK, "text/plain; charset=utf-8", page.String())(w, r)
	}))
	sh := newShell(t).with(direct)
	if p := sh.run("read", url).passes(); p.output() != page.String() || fetches.Load() != 1 {
		t.Errorf("printed %d of %d bytes from %d fetches; standard error has %q", len(p.stdout.String()), page.Len(), fetches.Load(), p.stderr.String())
	}

	first := sh.run("read", "--max-chars", "28", url).passes("line 1 of").omits("line 2 of")
	rest := sh.run(strings.Fields(first.find(`For more: foura-mcp (.*)\n`))...).passes()
	if got := first.stdout.String() + rest.stdout.String(); got != page.String() {
		t.Errorf("the parts rejoin as %.80q", got)
	}
}

func TestReadWritesAnImageAsItIs(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	p := newShell(t).run("read", harness.Serve(t, harness.Page(http.StatusOK, "image/png", picture.String()))).passes()
	if p.stdout.String() != picture.String() {
		t.Errorf("got %q", p.stdout.String())
	}
}

func TestReadSaysWhereAScanWent(t *testing.T) {
	var scan bytes.Buffer
	if err := jpeg.Encode(&scan, image.NewGray(image.Rect(0, 0, 8, 8)), nil); err != nil {
		t.Fatal(err)
	}
	const draw = "600 0 0 800 0 0 cm/X Do"
	pdf := fmt.Sprintf("%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"+
		"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</XObject<</X 5 0 R>>>>>>endobj\n"+
		"4 0 obj<</Length %d>>stream\n%s\nendstream endobj\n5 0 obj<</Subtype/Image/Filter/DCTDecode/Length %d>>stream\n%s\nendstream endobj\n"+
		"trailer<</Root 1 0 R>>", len(draw), draw, scan.Len(), &scan)
	sh, url := newShell(t), harness.Serve(t, harness.Page(http.StatusOK, "application/pdf", pdf))
	sh.run("read", url).omits(scan.String()).find("--images FOLDER")
	sh.run("read", "--images", ".", url).passes()
	if saved, err := os.ReadFile(filepath.Join(sh.dir, "image-1.jpeg")); !bytes.Equal(saved, scan.Bytes()) {
		t.Errorf("saved %d of %d bytes: %v", len(saved), scan.Len(), err)
	}
}

func TestReadDeliversAScreenshot(t *testing.T) {
	sh := newShell(t).with(direct, "FOURA_MCP_CHROMIUM="+testenv.Browser(t))
	page := harness.Serve(t, harness.Page(http.StatusOK, "text/html", `<body style="height:2500px">`+article))
	shot := sh.run("read", "--format", "screenshot", page).passes().omits("image block")
	if _, err := jpeg.Decode(strings.NewReader(shot.stdout.String())); err != nil {
		t.Errorf("standard output is no JPEG: %v", err)
	}
	sh.run("read", "--format", "screenshot", "--full-page", page).fails("2 images", "--images")
	sh.run("read", "--format", "screenshot", "--full-page", "--images", "shots", page).passes().find("Saved shots/image-2.jpeg")
	saved, err := os.ReadFile(filepath.Join(sh.dir, "shots", "image-2.jpeg"))
	if _, undecodable := jpeg.Decode(bytes.NewReader(saved)); err != nil || undecodable != nil {
		t.Errorf("the second image: %v, %v", err, undecodable)
	}
}

func TestReadUsesFourAWhenItHasAKey(t *testing.T) {
	api := mockapi.Start(t, harness.Page(http.StatusOK, "text/html", article))
	sh := newShell(t).with("FOURA_API_BASE=" + api.Base)
	sh.with("FOURA_API_KEY="+mockapi.Key).run("read", "http://"+harness.PublicIP).passes("spring tide").omits("built-in")
	sh.with("FOURA_API_KEY=stale").run("read", "http://"+harness.PublicIP).fails("auth_failed")
}

func TestReadErrors(t *testing.T) {
	sh, page := newShell(t), articleSite(t)
	for _, p := range []*process{
		sh.run("read", harness.Serve(t, http.NotFoundHandler())).fails("not_found", "Check the URL"),
		sh.with("FOURA_MCP_ALLOWED_NETWORKS=").run("read", page).fails("ssrf_blocked", "FOURA_MCP_ALLOWED_NETWORKS"),
		sh.run("read", "--format", "pdf", page).fails("bad_request", "markdown"),
		sh.run("read", "--max-chars", "many", page).fails("--max-chars"),
		sh.run("read", "--selector", "a[", page).fails("CSS selector"),
	} {
		if p.stdout.String() != "" {
			t.Errorf("%q wrote %q to standard output", p.Args[1:], p.stdout.String())
		}
	}
}
