// Package paging follows a list from page to page, and joins the pages into one.
package paging

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/read"
	"foura-mcp/shared/read/crawl"
	"foura-mcp/shared/toolerr"
)

// The reasons to stop, beside a crawl's.
const (
	// Repeated means that the next page's address or content had been read already.
	Repeated    crawl.Stop = "repeated"
	OtherOrigin crawl.Stop = "other_origin"
	PageFailed  crawl.Stop = "page_failed"
	// NoAddress means that a page says that there is more, but not where.
	NoAddress crawl.Stop = "no_address"
)

const (
	// leastTime is what is worth starting a page with.
	leastTime = 100 * time.Millisecond
	// mostNotes bounds those of the later pages.
	mostNotes = 3
)

// A Plan says what to read. The Reader's Fetcher is the Pacer.
type Plan struct {
	Reader read.Reader
	Pacer  crawl.Pacer
	// Request is for the first page.
	Request  read.Request
	MaxPages int
}

// A Result is the joined pages. If the first page failed, it is that page, and PagesRead is 0.
type Result struct {
	*read.Page
	PagesRead int
	Stopped   crawl.Stop
}

type walk struct {
	Plan
	join read.Join
	// origin is the first page's address after redirects, and next is the address that has yet to be read.
	origin, next string
	pagesRead    int
	credits      float64
	via          []string
	// age is that of the oldest page that was a copy.
	age *int
	// addresses and texts are those of the pages so far.
	addresses map[string]bool
	texts     map[[sha256.Size]byte]bool
	// known are the notes that the result has already, and notes are those to add.
	known, notes []string
}

// Read follows next_page on the first page's origin. A later page that fails ends the list, with a note.
func Read(ctx context.Context, plan Plan) Result {
	plan.Request.DefersJQ, plan.Request.PartsOnly = true, false
	first := plan.Reader.Read(ctx, plan.Request)
	if first.Err != nil || !first.HasText {
		return Result{Page: first}
	}
	w := &walk{Plan: plan, origin: first.URL, credits: first.Credits, via: first.Via, age: first.Age,
		known:     first.AllNotes(),
		addresses: map[string]bool{plan.Request.URL: true}, texts: map[[sha256.Size]byte]bool{}}
	if first.NextPage == "" || w.join.Add(ctx, first) != nil {
		stop := w.end(first)
		first.FetchNotes = append(first.FetchNotes, w.notes...)
		first.Refine(ctx)
		return Result{first, 1, stop}
	}
	w.adopt(first)
	w.count(first)
	first.Close()

	var stop crawl.Stop
	for stop == "" {
		if stop = w.reasonToStop(); stop == "" {
			stop = w.readNext(ctx)
		}
	}
	page := w.join.Page(w.next)
	page.Credits, page.Via, page.Age = w.credits, w.via, w.age
	page.FetchNotes = slices.Concat(w.notes, page.FetchNotes)
	page.Refine(ctx)
	return Result{page, w.pagesRead, stop}
}

// adopt has the later pages read as the first was.
func (w *walk) adopt(first *read.Page) {
	request := &w.Request
	if !read.SameOrigin(request.URL, first.URL) {
		request.Headers = nil
	}
	request.Start, request.Pointer = first.Step, first.View.Pointer
	// A last page may have too few records for its list to be found unaided.
	request.Selector = cmp.Or(request.Selector, first.Selector)
	request.MayFollow = func(next *url.URL) bool { return read.SameOrigin(w.origin, next.String()) }
}

func (w *walk) count(page *read.Page) {
	w.pagesRead++
	w.next, w.addresses[page.URL], w.texts[sha256.Sum256(page.Text)] = page.NextPage, true, true
}

// end is why the list stops at a page that names no next one.
func (w *walk) end(last *read.Page) crawl.Stop {
	switch {
	case last.Cursor() != "":
		w.notes = append(w.notes, read.CursorNote(last.Cursor()))
	case last.Notes.Index(note.MoreBehindButton) < 0:
		return crawl.Done
	}
	return NoAddress
}

func (w *walk) reasonToStop() crawl.Stop {
	address, _, _ := strings.Cut(w.next, "#")
	switch {
	case w.addresses[w.next] || w.addresses[address] && read.SectionFragment(w.next) != "":
		w.next = ""
		return w.stop(Repeated, "Page %d leads back to a page that was read, so the list ends there.", w.pagesRead)
	case w.pagesRead >= w.MaxPages:
		return w.stop(crawl.MaxPages, "The list goes on after these %d pages: pass next_page as url.", w.pagesRead)
	case !read.SameOrigin(w.origin, w.next):
		return w.stop(OtherOrigin, "The list goes on at another origin, which is not followed: pass next_page as url.")
	case w.Pacer.TimeLeft() < leastTime:
		return w.stop(crawl.Deadline, "The time ran out after %d pages, and the list goes on: pass next_page as url.",
			w.pagesRead)
	}
	return ""
}

// stop puts the note on why the list ends before any other.
func (w *walk) stop(reason crawl.Stop, format string, args ...any) crawl.Stop {
	w.notes = slices.Insert(w.notes, 0, fmt.Sprintf(format, args...))
	return reason
}

// readNext adds the next page. It returns why to stop there, if so.
func (w *walk) readNext(ctx context.Context) crawl.Stop {
	request, number := w.Request, w.pagesRead+1
	request.URL, request.Timeout, w.addresses[w.next] = w.next, w.Pacer.TimeLeft(), true
	page := w.Reader.Read(ctx, request)
	defer page.Close()
	w.credits += page.Credits
	if page.Age != nil && (w.age == nil || *page.Age > *w.age) {
		w.age = page.Age
	}
	for _, step := range page.Via {
		if !slices.Contains(w.via, step) {
			w.via = append(w.via, step)
		}
	}

	switch {
	case page.Err != nil:
		return w.stop(w.reasonFor(page.Err),
			"Page %d could not be read (%v), so the list is incomplete: it goes on at next_page.", number, page.Err)
	case page.Redirect != "" || !read.SameOrigin(w.origin, page.URL):
		return w.stop(OtherOrigin,
			"Page %d redirects to another origin, which is not followed, so the list may be incomplete.", number)
	case len(page.Text) > 0 && w.texts[sha256.Sum256(page.Text)]:
		w.next = ""
		return w.stop(Repeated, "Page %d repeats an earlier one, so the list ends before it.", number)
	}
	switch err := w.join.Add(ctx, page); {
	case errors.Is(err, read.ErrEmptyPage) && page.NextPage == "":
		w.next = ""
		return w.stop(crawl.Done, "Page %d is empty.", number)
	case errors.Is(err, read.ErrJoinFull):
		return w.stop(crawl.TooLarge, "Page %d was left out, since %v: the list goes on at next_page.", number, err)
	case err != nil:
		return w.stop(PageFailed, "Page %d was left out, since %v: the list may go on at next_page.", number, err)
	}
	w.count(page)
	w.Request.Start = page.Step
	for _, text := range page.AllNotes() {
		if len(w.notes) < mostNotes && !slices.Contains(w.known, text) {
			w.known, w.notes = append(w.known, text), append(w.notes, fmt.Sprintf("Page %d: %s", number, text))
		}
	}
	if w.next == "" {
		return w.end(page)
	}
	return ""
}

func (w *walk) reasonFor(failure *toolerr.Error) crawl.Stop {
	reason := PageFailed
	switch {
	case failure.Code == toolerr.RateLimited:
		reason = crawl.RateLimited
	case w.Pacer.TimeLeft() < leastTime:
		reason = crawl.Deadline
	}
	return cmp.Or(w.Pacer.Stopped(), reason)
}
