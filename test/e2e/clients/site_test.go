package clients

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"net/http"
	"strings"

	"codeberg.org/go-pdf/fpdf"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/fake/officefile"
	"foura-mcp/test/harness"
)

var (
	picture = func() []byte {
		var file bytes.Buffer
		_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 3, 2)))
		return file.Bytes()
	}()
	longPage = strings.Repeat("A \"long\" päge\\ 😀\n", 5000)
	// hugePage is too much for one reply on Lambda or stdio.
	hugePage = strings.Repeat("0123456789abcde\n", 10<<20/16) + "the end"
)

// scannedPDF has two pages, each of which is one JPEG.
func scannedPDF() string {
	var scan, file bytes.Buffer
	_ = jpeg.Encode(&scan, image.NewGray(image.Rect(0, 0, 850, 1100)), nil)
	pdf, options := fpdf.New("P", "pt", "Letter", ""), fpdf.ImageOptions{ImageType: "JPEG"}
	pdf.RegisterImageOptionsReader("scan", options, &scan)
	for range 2 {
		pdf.AddPage()
		pdf.ImageOptions("scan", 0, 0, 612, 792, false, options, 0, "")
	}
	_ = pdf.Output(&file) // A broken file fails the scenario that reads it.
	return file.String()
}

func htmlPage(title, body string) http.Handler {
	return harness.Page(http.StatusOK, "text/html", "<!doctype html><title>"+title+"</title><main><h1>"+title+"</h1>"+body+"</main>")
}

// site plays the target. Its /guarded page admits only proxies.
var site = func() http.Handler {
	const text, file = "text/plain; charset=utf-8", "application/octet-stream"
	mux, welcome := http.NewServeMux(), harness.Page(http.StatusOK, text, "welcome")
	mux.Handle("/{$}", welcome)
	mux.HandleFunc("/guarded", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(mockapi.ExitHeader) == "" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		welcome(w, r)
	})
	mux.Handle("/picture", harness.Page(http.StatusOK, "image/png", string(picture)))
	mux.Handle("/long", harness.Page(http.StatusOK, text, longPage))

	mux.Handle("/mill/{$}", htmlPage("The mill", `<p>Read about the <a href="manual">wheel and the sacks</a>, or the <a href="gone">old weight of a sack</a>.`))
	mux.Handle("/mill/manual", htmlPage("Manual", "<h2>Wheel</h2><p>The wheel turns eleven times a minute.<h2>Sacks</h2><p>The weight of a sack is 127 kilograms."))
	mux.Handle("/order", htmlPage("Order", `<label>Grain <input id=grain></label><p id=answer></p>
		<button onclick="answer.textContent = 'Ordered ' + grain.value; document.cookie = 'grain=' + grain.value">Send</button>`))

	mux.Handle("/scan.pdf", harness.Page(http.StatusOK, "application/pdf", scannedPDF()))
	mux.Handle("/damaged.pdf", harness.Page(http.StatusOK, "application/pdf", "%PDF-1.7\n\xff\xfe"))
	for path, parts := range map[string]officefile.Parts{
		"/letter.docx": officefile.Word("<w:p><w:r><w:t>Dear miller</w:t></w:r></w:p>"),
		"/talk.pptx":   officefile.Slides("<p:sp><p:txBody><a:p><a:r><a:t>Grind finer</a:t></a:r></a:p></p:txBody></p:sp>"),
		"/prices.xlsx": officefile.Workbook(officefile.Sheet{Content: "<sheetData><row><c><is><t>Oats</t></is></c><c><v>9</v></c></row></sheetData>"}),
	} {
		mux.Handle(path, harness.Page(http.StatusOK, file, parts.Zip()))
	}
	return mux
}()

// hits are what every search finds.
var hits = []mocksearch.Page{
	{Title: "Manual", URL: launch.Site + "/mill/manual", Snippet: "All about the mill", Date: "2026-05-01"},
	{Title: "Gone", URL: launch.Site + "/mill/gone", Snippet: "It was here"},
}
