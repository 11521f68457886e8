package tools

import (
	"context"
	"fmt"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/note"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
)

// A selectionKind says how a selection relates to the page's text.
type selectionKind int

const (
	// A stretch is the text from start to end, and a matchList is the matches between the two.
	stretch selectionKind = iota
	matchList
	// An answer and an outline draw on the whole text.
	answer
	outline
)

// A selection is what an excerpt takes of a page's text. Its offsets count characters.
type selection struct {
	kind              selectionKind
	text              []byte
	start, end, total int
	// sectionEnd is set if a stretch is the section that a fragment leads to.
	sectionEnd int
	// isLines is set if a stretch may be cut only between its lines.
	isLines  bool
	matches  []passage.Match
	passages []passage.Passage
	notes    []string
	// retake ranks an answer's passages again for less room.
	retake func(limit int) selection
}

// shortened returns the selection within a lower limit. Only a stretch and an answer with passages get shorter.
func (s selection) shortened(limit int) selection {
	switch {
	case chars.Count(s.text) <= limit:
	case s.retake != nil:
		return s.retake(limit)
	case s.isLines:
		s.text = wholeLines(s.text, limit)
		s.end = s.start + chars.Count(s.text)
	case s.kind == stretch:
		s.text, s.end = chars.Slice(s.text, 0, limit), s.start+limit
	}
	return s
}

// withNote returns the selection with a note before its others, which stays when it is shortened.
func (s selection) withNote(note string) selection {
	s.notes = append([]string{note}, s.notes...)
	if retake := s.retake; retake != nil {
		s.retake = func(limit int) selection { return retake(limit).withNote(note) }
	}
	return s
}

// nextOffset is where to read or search on from, or 0 if nothing is left.
func (s selection) nextOffset() int {
	if s.kind == answer || s.kind == outline || s.end >= s.total {
		return 0
	}
	return s.end
}

// leavesMore reports whether the caller may come back to the page for more of its text.
func (s selection) leavesMore() bool { return s.end != s.total || s.kind != stretch && s.total > 0 }

// hasOtherViews reports whether a page's notes or range point to another way to read it, which should not cost another
// fetch.
func hasOtherViews(page *read.Page) bool {
	return len(page.Notes) > 0 || page.View.PageRange != "" || page.Input != nil
}

func (s selection) check() error {
	if s.start > s.total {
		return toolerr.Invalid("offset %d is past the end: the text has %d characters", s.start, s.total)
	}
	return nil
}

// showStart presents at most maxChars characters from the start of a page's text.
func showStart(ctx context.Context, call *toolkit.Call, out *present.Output, page *read.Page, maxChars int) error {
	taken, err := takePart(ctx, page, 0, call.Limit.Chars(maxChars))
	if err != nil {
		return err
	}
	return showSelection(ctx, call, out, page, taken)
}

// showSelection presents part of a page's text, and stores the whole if the caller may come back for more.
func showSelection(
	ctx context.Context, call *toolkit.Call, out *present.Output, page *read.Page, taken selection,
) error {
	out.Body, out.IsConverted, out.Keep = fetch.TextBody(taken.text), true, page.Store
	out.IsLines = taken.isLines
	out.AddNote(taken.notes...)
	switch taken.kind {
	case matchList:
		out.Fields.Set("matches", rawjson.Of(taken.matches))
	case answer:
		out.Fields.Set("passages", rawjson.Of(taken.passages))
	}
	out.Fields.Set("total_chars", rawjson.Int(taken.total))
	if next := taken.nextOffset(); next != 0 {
		out.Fields.Set("next_offset", rawjson.Int(next))
	}

	// Clients that show only the text get less of a long part than the others.
	_, textHasAll := out.Body.JSON(memory.From(ctx)).EscapedPrefix(call.Limit.TextRoom())
	uri, takesOffset := "", call.Service == "read"
	isCut := taken.leavesMore() || !textHasAll && len(taken.text) > 0
	switch {
	case !isCut && page.Input != nil:
		out.Keep = page.Input.Store // Nothing is left of the result, but there is more to ask of its input.
	case isCut && taken.kind == stretch && taken.start == 0 && page.IsData() && out.Err == nil:
		out.AddNoteOf(note.TryJQ, jqAdvice)
	}
	if isCut || hasOtherViews(page) {
		if stored := call.Store(ctx, out); stored != nil {
			uri = stored.URI
		}
	}
	if err := taken.check(); err != nil {
		out.Body = nil
		return err
	}
	out.GoOn = func(shown int, isAll bool) string { return taken.howToGoOn(uri, takesOffset, shown, isAll) }
	return nil
}

// howToGoOn tells a reader how to get the rest. Unless isAll is set, the reader got only the first shown characters.
// The page is stored at uri, unless that is empty. takesOffset is set if the tool that fetched it takes an offset.
func (s selection) howToGoOn(uri string, takesOffset bool, shown int, isAll bool) string {
	source := "the same url"
	if uri != "" {
		source = fmt.Sprintf("url %q", uri)
	}
	next := s.end
	if !isAll {
		next = s.start + shown
	}
	switch {
	case s.kind != stretch && !isAll:
		return fmt.Sprintf("Cut here. To see all that fits, call foura_read the same way with %s and no max_chars.",
			source)
	case s.kind == matchList && next < s.total:
		return fmt.Sprintf("For more matches, call foura_read with %s, the same find and offset %d.", source, next)
	case s.kind != stretch && s.total > 0:
		return fmt.Sprintf("The page has %d characters. To read from an offset or ask again, call foura_read with %s.",
			s.total, source)
	case next < s.total && next == s.sectionEnd:
		return fmt.Sprintf("The section ends here. To read on, call foura_read with %s and offset %d.", source, next)
	case next < s.total && uri == "" && !takesOffset:
		return fmt.Sprintf("Cut after %d of %d characters. For more, raise max_chars.", next, s.total)
	case next < s.total:
		return fmt.Sprintf("Cut after %d of %d characters. For the rest, call foura_read with %s and offset %d.",
			next, s.total, source, next)
	case uri != "":
		return fmt.Sprintf("To read it another way without fetching it again, call foura_read with %s.", source)
	}
	return ""
}
