package convert

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/toolerr"
)

const documentURL = "https://example.com/dir/file"

func testFile(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func gzipped(text string) string {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	_, _ = packer.Write([]byte(text)) // A Buffer does not fail.
	_ = packer.Close()
	return out.String()
}

// served is a body as its server sent it.
func served(body, contentType string) *document.Source {
	return document.NewSource([]byte(body), contentType, true)
}

func mustConvert(t testing.TB, source *document.Source, options document.Options) document.Result {
	t.Helper()
	if options.URL == "" {
		options.URL = documentURL
	}
	result, err := Convert(t.Context(), source, options)
	if err != nil {
		t.Fatalf("converting %s with %+v: %v", source.Type, options, err)
	}
	return result
}

func wantText(t testing.TB, result document.Result, want string) {
	t.Helper()
	if string(result.Text) != want {
		t.Errorf("got:\n%.3000s\nwant:\n%s", result.Text, want)
	}
}

func wantParts(t testing.TB, result document.Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(result.Text), part) {
			t.Errorf("%q is missing from:\n%.3000s", part, result.Text)
		}
	}
}

// wantNote checks that the notes hold a phrase, or that there are none if it is empty.
func wantNote(t testing.TB, result document.Result, phrase string) {
	t.Helper()
	notes := strings.Join(result.Notes.Texts(), " ")
	if !strings.Contains(notes, phrase) || phrase == "" && notes != "" {
		t.Errorf("got the notes %q, want %q", notes, phrase)
	}
}

// wantRefusal returns the error's hint.
func wantRefusal(t testing.TB, source *document.Source, options document.Options, reason, phrase string) string {
	t.Helper()
	result, err := Convert(t.Context(), source, options)
	refused, isTyped := errors.AsType[*toolerr.Error](err)
	if !isTyped || refused.Reason != reason || !strings.Contains(refused.Message, phrase) {
		t.Fatalf("%s: got %.100q and %#v, want the reason %q and %q", source.Type, result.Text, err, reason, phrase)
	}
	return refused.Hint
}
