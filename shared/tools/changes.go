package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/toolkit/present"
)

const (
	// longestRemembered is the longest text, in bytes, that a session keeps to compare with.
	longestRemembered = 128 << 10
	// fewChangedChars of changes are shown in place of a page however short its main content is.
	fewChangedChars = 1000
	// longestOldLine is enough to recognise a line that the caller has already read.
	longestOldLine = 80

	noteChanged   = "Only what changed is given (+ new line, - gone). A call with no steps gives all."
	noteUnchanged = "The text has not changed. A call with no steps gives it, and all controls."
)

// A sight is a page's text as a session's caller last had it. The zero value is none.
type sight struct {
	// View names the address and the way of reading it.
	View string `json:"view"`
	// Text is that of the full page, since the answer to a step may appear outside the main content.
	Text string `json:"text"`
}

// sightOf is zero for a page that is no running text, or is too long to keep.
func sightOf(ctx context.Context, page *read.Page) sight {
	format := document.Format(page.View.Format)
	if !page.HasText || !page.Source.Type.IsHTML() || format != document.Markdown && format != document.Text ||
		len(page.Text) > longestRemembered {
		return sight{}
	}
	address, _, _ := strings.Cut(page.URL, "#")
	seen := sight{View: fmt.Sprint(address, page.View), Text: string(page.Text)}
	if whole := page.FullPage(ctx); whole != nil {
		seen.Text = string(whole.Text)
	}
	if len(seen.Text) > longestRemembered {
		return sight{}
	}
	return seen
}

// changesSince gives the lines that differ, each run after the line that it follows.
// It reports false if the page is better given whole, which would take so many bytes.
func (s sight) changesSince(earlier sight, whole int) (changes string, isLittle bool) {
	if s.View == "" || s.View != earlier.View {
		return "", false
	}
	before, after := withoutBlankLines(earlier.Text), withoutBlankLines(s.Text)
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), 1)
	if err != nil {
		return "", false
	}
	var text strings.Builder
	for _, hunk := range diff.Hunks {
		for i, line := range hunk.Lines {
			content := strings.TrimSuffix(line.Content, "\n")
			switch {
			case line.Kind == udiff.Insert:
				text.WriteString("+ " + content + "\n")
			case line.Kind == udiff.Delete:
				text.WriteString("- " + chars.Clip(content, longestOldLine) + "\n")
			case i+1 < len(hunk.Lines) && hunk.Lines[i+1].Kind != udiff.Equal:
				text.WriteString("  " + chars.Clip(content, longestOldLine) + "\n")
			}
		}
	}
	changes = strings.TrimSuffix(text.String(), "\n")
	return changes, len(changes)+len(noteChanged) < len(s.Text)/2 && len(changes) <= max(whole/2, fewChangedChars)
}

func withoutBlankLines(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }), "\n") + "\n"
}

// showChanges makes the Output for a page of which only the changes are given.
func showChanges(page *read.Page, changes string) *present.Output {
	page.Notes = nil // They are about the main content.
	out := describePage(page)
	out.Body, out.IsConverted = fetch.TextBody([]byte(changes)), true
	out.Set("changes_only", true)
	if changes == "" {
		out.AddNote(noteUnchanged)
	} else {
		out.AddNote(noteChanged)
	}
	return out
}
