// Package manuals checks that a default read of a real manual keeps its headings, terms and code.
package manuals

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/andybalholm/cascadia"
	xhtml "golang.org/x/net/html"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
	"foura-mcp/test/testenv"
)

// leastKept is the share of a manual's parts that must survive.
const leastKept = 0.995

var partSelector = cascadia.MustCompile("h1, h2, h3, h4, h5, h6, dt, pre")

// A manual is a folder of pages from a Debian package.
type manual struct {
	name, folder string
	// body selects what the generator wrote for each page, without its navigation.
	body string
}

var manuals = []manual{
	{"python3.11-doc", "/usr/share/doc/python3.11/html", "div[role=main]"},
	{"postgresql-doc-15", "/usr/share/doc/postgresql-doc-15/html", "body > :not(.navheader):not(.navfooter)"},
}

func TestManualsKeepTheirParts(t *testing.T) {
	for _, m := range manuals {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			checkManual(t, m)
		})
	}
}

func checkManual(t *testing.T, m manual) {
	pages := pagesIn(m.folder)
	if len(pages) == 0 {
		testenv.Missing(t, m.name)
	}
	const mostShown = 12
	body := cascadia.MustCompile(m.body)
	var parts, lost, notes int
	for i, path := range pages {
		if i%pageStride != 0 {
			continue
		}
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		address := "https://example.com" + strings.TrimPrefix(path, m.folder)
		result, err := html.FromHTML(t.Context(), source, document.Options{Format: document.Text, URL: address})
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		wanted := partsOf(t, source, body)
		// A search page has a heading and a form, and is rightly a shell.
		if (result.Shell && len(wanted) > 1) || result.BotCheck {
			t.Errorf("%s: Shell is %v and BotCheck is %v", path, result.Shell, result.BotCheck)
		}
		missing := missingFrom(lettersOf(string(result.Text)), wanted)
		if len(missing) > 0 && lost < mostShown {
			t.Logf("%s loses %d, such as %.60q", path, len(missing), missing[0])
		}
		parts, lost, notes = parts+len(wanted), lost+len(missing), notes+len(result.Notes)
	}
	kept := 1 - float64(lost)/float64(parts)
	t.Logf("%d pages keep %.2f%% of %d headings, terms and code blocks, with %d notes", len(pages)/pageStride, 100*kept, parts, notes)
	if parts == 0 || kept < leastKept {
		t.Errorf("want at least %.1f%%", 100*leastKept)
	}
}

func pagesIn(folder string) (pages []string) {
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".html") {
			pages = append(pages, path)
		}
		return nil
	})
	return pages
}

// partsOf lists the headings, terms and code blocks of a page's body, as the standard parser sees them.
func partsOf(t *testing.T, source []byte, body cascadia.Selector) (parts []string) {
	tree, err := xhtml.Parse(bytes.NewReader(source))
	if err != nil {
		t.Fatal(err)
	}
	for _, region := range body.MatchAll(tree) {
		for _, part := range partSelector.MatchAll(region) {
			var text strings.Builder
			for n := range part.Descendants() {
				if n.Type == xhtml.TextNode {
					text.WriteString(n.Data)
				}
			}
			parts = append(parts, lettersOf(text.String()))
		}
	}
	return parts
}

// missingFrom looks for the parts in order, so that an entry in a list of contents cannot stand in for two.
func missingFrom(text string, parts []string) (missing []string) {
	for _, part := range parts {
		_, rest, found := strings.Cut(text, part)
		if found {
			text = rest
		} else {
			missing = append(missing, part)
		}
	}
	return missing
}

// lettersOf leaves out the spaces and punctuation, which a rendering may change.
func lettersOf(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return -1
	}, text)
}
