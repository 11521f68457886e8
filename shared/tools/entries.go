package tools

import (
	"cmp"
	"context"
	"slices"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/parallel"
	"foura-mcp/shared/read"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
)

// An entry is one page of a call that reads many. It does not share the page's memory.
type entry struct {
	url, title, nextPage string
	status               int
	credits              float64
	age                  *int
	err                  *toolerr.Error
	notes                []string
	taken                selection
	// selector picked the page's records, and records counts them.
	selector string
	records  int
	// uri is where the page is stored, if it is.
	uri string
}

// A pageRequest is one page to read, and the part of it to show.
type pageRequest struct {
	read.Request
	wanted excerpt
}

// readAll reads the pages at once, so that a slow one delays no other. They share limit characters.
func readAll(ctx context.Context, call *toolkit.Call, requests []pageRequest, limit int) []entry {
	entries := make([]entry, len(requests))
	var reads parallel.Group
	for i, asked := range requests {
		reads.Go(func() { entries[i] = readEntry(ctx, call, asked, limit, len(requests)) })
	}
	reads.Wait()
	return sharing(entries, limit)
}

// readEntry reads one of count pages, and keeps all that its share of limit could come to.
func readEntry(ctx context.Context, call *toolkit.Call, asked pageRequest, limit, count int) entry {
	page := readerFor(call).Read(ctx, asked.Request)
	defer page.Close()
	e := entry{
		url: cmp.Or(page.URL, asked.URL), title: page.Title, nextPage: page.NextPage,
		status: page.Status, age: page.Age, credits: page.Credits, err: page.Err, notes: page.AllNotes(),
		selector: page.Selector, records: page.TotalRecords,
	}
	if page.Refusal != nil || page.Source == nil && !page.HasText {
		return e
	}

	isPicture := !page.HasText && page.Source.Undecoded && page.Source.Type.IsViewableImage()
	if isPicture {
		e.err = nil
	}
	leastShare := max(1, min(limit, textRoom(call, count))/count)
	if page.HasText {
		e.taken, page, e.err = takeShare(ctx, page, asked.wanted, limit, leastShare)
		e.notes = page.AllNotes()
		memory.From(ctx).Settle(keptMemory(e.taken))
	}
	if isPicture || len(page.Images) > 0 {
		e.notes = append(e.notes, "To see its images, pass its offloaded_resource_uri alone to foura_read as url.")
	}
	// The page cannot be stored later, so it is stored if it may have to be cut.
	isWhole := page.HasText && !e.taken.leavesMore() && chars.Count(e.taken.text) <= leastShare
	if !isWhole || hasOtherViews(page) || len(page.Images) > 0 {
		stored, err := page.Store(ctx)
		if err != nil {
			e.notes = append(e.notes, "The page could not be stored, so reading on fetches it again.")
		} else {
			e.uri = stored.URI
		}
	}
	return e
}

// keptMemory is what a selection takes once its page is closed: its text, the reply's copies of it, and any ranking.
func keptMemory(taken selection) int {
	const copies, rankingFactor, largestRanking = 16, 8, 3 << 19
	if taken.kind == answer {
		return copies*len(taken.text) + min(rankingFactor*taken.total, largestRanking)
	}
	return copies * len(taken.text)
}

// takeShare takes as much as a page could get, or only what it is sure of if that cannot be shortened afterwards.
func takeShare(
	ctx context.Context, page *read.Page, wanted excerpt, most, least int,
) (selection, *read.Page, *toolerr.Error) {
	if wanted.Find != "" || wanted.outline {
		most = least
	}
	taken, used, err := wanted.take(ctx, page, most)
	if err == nil && chars.Count(taken.shortened(least).text) > least {
		taken, used, err = wanted.take(ctx, page, least)
	}
	return taken, used, toolerr.Of(cmp.Or(err, taken.check()))
}

// sharing returns the entries with limit characters between them. What a short one leaves goes to the others.
func sharing(entries []entry, limit int) []entry {
	entries = slices.Clone(entries)
	shortestFirst := make([]*selection, len(entries))
	for i := range entries {
		shortestFirst[i] = &entries[i].taken
	}
	slices.SortStableFunc(shortestFirst, func(a, b *selection) int { return chars.Count(a.text) - chars.Count(b.text) })
	for i, taken := range shortestFirst {
		*taken = taken.shortened(max(1, limit/(len(entries)-i)))
		limit -= chars.Count(taken.text)
	}
	return entries
}

// textRoom is how many characters of count pages the result's text can show, beside what it says about each.
func textRoom(call *toolkit.Call, count int) int {
	const usualHeading = 500
	return max(count, call.Limit.TextRoom()-count*usualHeading)
}
