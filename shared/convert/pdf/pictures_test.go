package pdf_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	_ "image/png"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

var asPictures = document.Options{Format: document.Pictures, PageRange: "1"}

// halfBlack has images of 16 by 2 pixels, whose left half is white and whose right half is black.
func halfBlack() map[string]string {
	rows := func(white, black string, times int) string {
		return strings.Repeat(strings.Repeat(white, times)+strings.Repeat(black, times), 2)
	}
	described := func(entries, data string) string { return stream("/Subtype/Image/Width 16/Height 2"+entries, data) }
	var tall bytes.Buffer
	grey := &image.Gray{Pix: []byte(rows("\x00", "\xFF", 8)), Stride: 16, Rect: image.Rect(0, 0, 16, 2)}
	_ = jpeg.Encode(&tall, grey, nil) // A Buffer does not fail.
	const rgb = "/ColorSpace/DeviceRGB/BitsPerComponent 8"
	predicted := "\xFF\xFF\xFF" + strings.Repeat("\x00", 21) + "\x01\x01\x01" + strings.Repeat("\x00", 21)
	return map[string]string{
		"grey":     described("/ColorSpace/DeviceGray/BitsPerComponent 4", rows("\xFF", "\x00", 4)),
		"16 bits":  described("/ColorSpace/DeviceGray/BitsPerComponent 16", rows("\xFF\x00", "\x00\xFF", 8)),
		"RGB":      described(rgb, rows("\xFF\xFF\xFF", "\x00\x00\x00", 8)),
		"CMYK":     described("/ColorSpace/DeviceCMYK/BitsPerComponent 8", rows("\x00\x00\x00\x00", "\x00\x00\x00\xFF", 8)),
		"palette":  described("/ColorSpace[/Indexed/DeviceRGB 1<FFFFFF000000>]/BitsPerComponent 1", rows("\x00", "\xFF", 1)),
		"stencil":  described("/ImageMask true/Decode[1 0]", rows("\x00", "\xFF", 1)),
		"inverted": described("/Filter/DCTDecode/Decode[1 0]", tall.String()),
		"PNG filters": described(rgb+"/Filter/FlateDecode/DecodeParms<</Predictor 15/Colors 3/Columns 16>>",
			deflated("\x01"+predicted+"\x02"+strings.Repeat("\x00", 48))),
		"TIFF predictor": described(rgb+"/Filter/FlateDecode/DecodeParms<</Predictor 2/Colors 3/Columns 16>>",
			deflated(predicted+predicted)),
		"fax": described("/ColorSpace/DeviceGray/BitsPerComponent 1/Filter/CCITTFaxDecode/DecodeParms<</K -1/Columns 16>>",
			"\x33\x17\x00\x10\x01"),
	}
}

// wantCorners checks which corners of the only image are dark: top left, top right, bottom left and bottom right.
func wantCorners(t *testing.T, name string, result document.Result, want [4]bool) {
	t.Helper()
	if len(result.Images) != 1 {
		t.Fatalf("%s: got %d images and %q", name, len(result.Images), result.Notes)
	}
	decoded, _, err := image.Decode(bytes.NewReader(result.Images[0].Bytes))
	if err != nil {
		t.Fatal(name, err)
	}
	last := decoded.Bounds().Max.Sub(image.Pt(1, 1))
	for i, isDark := range want {
		if got := color.GrayModel.Convert(decoded.At(i%2*last.X, i/2*last.Y)).(color.Gray).Y; got < 128 != isDark {
			t.Errorf("%s: corner %d has the level %d", name, i, got)
		}
	}
}

func TestPicturesAndScansComeAsImages(t *testing.T) {
	const scan = "600 0 0 800 0 0 cm/X Do"
	rightIsDark := [4]bool{false, true, false, true}
	for name, picture := range halfBlack() {
		source := pages("", picture, "", at(50, 50, "Fees")+"200 0 0 100 50 600 cm/X Do")
		wantCorners(t, name, mustRead(t, source, asPictures), rightIsDark)
		wantCorners(t, name+" scan", mustRead(t, pages("", picture, "", scan), document.Options{}), rightIsDark)
	}
	fax := halfBlack()["fax"]
	wantCorners(t, "turned", mustRead(t, pages("", fax, "/Rotate 90", scan), asPictures),
		[4]bool{false, false, true, true})
	strips := "q 600 0 0 400 0 400 cm/X Do Q -600 0 0 400 600 0 cm/X Do"
	wantCorners(t, "strips", mustRead(t, pages("", fax, "", strips), asPictures), [4]bool{false, true, true, false})
}

func TestPicturesAreMarkedWhereTheyStand(t *testing.T) {
	const logo, icon = "q 100 0 0 50 450 740 cm/X Do Q ", "q 12 0 0 12 30 600 cm/X Do Q "
	outlined := strings.Repeat("50 500 m 60 510 70 490 250 540 c f ", 150)
	source := pages("", halfBlack()["RGB"],
		"", logo+icon+at(50, 200, "Above")+outlined+at(50, 400, "Below"), "", logo+at(50, 200, "Next"), "",
		at(50, 200, "Last"))
	result := mustRead(t, source, document.Options{PageRange: "1-2"})
	if got := string(result.Text); got != "[Page 1]\n\n[Image]\n\nAbove\n\n[Image: drawn as shapes]\n\nBelow\n\n[Page 2]\n\nNext" {
		t.Errorf("got\n%s", got)
	}
	wantNotes(t, result, "pictures on page 1,", "format screenshot", "shapes on page 1")
	wantNotes(t, mustRead(t, source, document.Options{Format: document.Pictures, PageRange: "3"}), "no pictures")
}

func FuzzPicture(f *testing.F) {
	for _, picture := range halfBlack() {
		f.Add(picture, "200 0 0 100 50 600 cm/X Do")
	}
	f.Fuzz(func(t *testing.T, picture, content string) {
		result, _ := read(t, pages("", picture, "", content), asPictures)
		for _, shown := range result.Images {
			if _, _, err := image.DecodeConfig(bytes.NewReader(shown.Bytes)); err != nil {
				t.Error(err)
			}
		}
	})
}
