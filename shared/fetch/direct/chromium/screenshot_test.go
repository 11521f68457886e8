package chromium

import (
	"bytes"
	"image"
	"image/jpeg"
	"strings"
	"testing"

	"foura-mcp/shared/fetch"
)

// colourAt names the strongest primary colour of a pixel, or gives "grey".
func colourAt(picture image.Image, x, y int) string {
	r, g, b, _ := picture.At(x, y).RGBA()
	switch {
	case r > 2*(g+b):
		return "red"
	case g > 2*(r+b):
		return "green"
	case b > 2*(r+g):
		return "blue"
	}
	return "grey"
}

func TestScreenshots(t *testing.T) {
	t.Parallel()
	const style = `<style>body{margin:0} div{height:1400px}</style>`
	const stripes = `<div style=background:red></div><div style=background:lime></div><div id=last style="background:blue;width:700px"></div>`
	whole := fetch.Screenshot{FullPage: true}
	for name, c := range map[string]struct {
		body    string
		wanted  fetch.Screenshot
		size    image.Point
		colours string // of each tile's top left and bottom left corners
		note    string
	}{
		"the viewport":              {stripes, fetch.Screenshot{}, image.Pt(1366, 900), "red red", ""},
		"a scrolled one":            {stripes + `<script>scrollTo(0, 1000)</script>`, fetch.Screenshot{}, image.Pt(1366, 900), "red green", ""},
		"the whole page":            {stripes, whole, image.Pt(1366, 1400), "red red green green blue blue", ""},
		"a page in a pane":          {`<main style="height:100vh;overflow:auto">` + stripes, whole, image.Pt(1366, 1400), "red red green green blue blue", ""},
		"a very tall page":          {`<div style="background:red;height:50000px">`, whole, image.Pt(1366, 1500), strings.Repeat("red ", 7) + "red", "top 6000 of 50000"},
		"an element":                {stripes, fetch.Screenshot{Selector: "#last"}, image.Pt(700, 1400), "blue blue", ""},
		"a wide element":            {`<p style="width:3000px;height:200px;background:red">`, fetch.Screenshot{Selector: "p"}, image.Pt(1500, 100), "red red", ""},
		"one inside a frame":        {stripes + `<iframe srcdoc="<p id=in style='width:80px;height:60px;background:red'>"></iframe>`, fetch.Screenshot{Selector: "#in"}, image.Pt(80, 60), "red red", ""},
		"a tag that is also a word": {`<p>table</p><table style="width:90px;height:70px;background:red"><td>`, fetch.Screenshot{Selector: "table"}, image.Pt(90, 70), "red red", ""},
		"a frame of another site, below a hero": {`<div style="height:100vh;background:red"></div><iframe src=http://other.test/ style="display:block;border:0;height:500px"></iframe>`,
			whole, image.Pt(1366, 1400), "red blue", ""},
		"drawn when seen": {`<div></div><div id=late></div><script>new IntersectionObserver(([e]) => { if (e.isIntersecting) late.style.background = "blue" }).observe(late)</script>`,
			whole, image.Pt(1366, 1400), "grey grey blue blue", ""},
		"noise": {`<canvas id=c width=1366 height=1500 style=display:block></canvas><script>const pen = c.getContext("2d"), dots = pen.createImageData(1366, 1500);
			for (let i = 0; i < dots.data.length; i++) dots.data[i] = i % 4 == 3 ? 255 : Math.random() * 256;
			pen.putImageData(dots, 0, 0); pen.fillStyle = "red"; pen.fillRect(0, 0, 50, 1500)</script>`, whole, image.Pt(1366, 1500), "red red", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			req := withOtherSite(t, html(style+c.body), html(`<body style=background:blue>`))
			req.Screenshot = &c.wanted
			page := patient.mustRenderInUsedTab(t, req)
			var colours []string
			for _, tile := range page.Screenshots {
				picture, err := jpeg.Decode(bytes.NewReader(tile))
				if err != nil {
					t.Fatal(err)
				}
				if size := picture.Bounds().Size(); size != c.size || len(tile) > maxImageBytes {
					t.Errorf("a tile is %v, in %d bytes", size, len(tile))
				}
				const inset = 10
				colours = append(colours, colourAt(picture, inset, inset), colourAt(picture, inset, c.size.Y-inset))
			}
			if got := strings.Join(colours, " "); got != c.colours {
				t.Errorf("the colours are %q", got)
			}
			wantNote(t, page, c.note)
		})
	}
}
