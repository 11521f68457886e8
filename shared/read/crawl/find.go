package crawl

import (
	"bytes"
	"context"
	"fmt"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/store/payload"
)

// Find is passage.Document.Find for a stored crawl. It searches each page, and then the site's map. The offset, Next
// and total count the characters of all of them in that order, while a match's offset is in its own page or the map.
func Find(
	ctx context.Context, stored *payload.Payload, siteMap *passage.Document, phrase string, offset, maxChars int,
) (found passage.Found, total int, err error) {
	loading, arena := memory.Fork(ctx)
	defer arena.Release()
	archive, err := readArchive(loading, stored)
	if err != nil {
		return found, 0, err
	}
	s := &search{phrase: phrase, offset: offset, room: maxChars, Found: passage.Found{Matches: []passage.Match{}}}
	for r, err := range records(loading, archive) {
		if err != nil {
			return found, 0, damaged(ctx, err)
		}
		if r.isPage() {
			s.add(r.URL, chars.Count(r.Text), func() *passage.Document { return r.parse(ctx) })
		}
	}
	s.add("", stored.Index.Chars, func() *passage.Document { return siteMap })
	return s.Found, s.total, ctx.Err()
}

// A search goes through texts as if they were one.
type search struct {
	passage.Found
	phrase              string
	offset, room, total int
	isFull              bool
}

// add searches the next text, which has size characters, and is the page at an address unless that is empty.
func (s *search) add(address string, size int, parse func() *passage.Document) {
	start := s.total
	s.total += size
	if s.isFull {
		return
	}
	if s.Next = s.total; s.total <= s.offset {
		return
	}
	label := []byte("\n\n[the site's map]\n")
	if address != "" {
		label = fmt.Appendf(nil, "\n\n[%s]\n", address)
	}
	isFirst := len(s.Matches) == 0
	if isFirst {
		label = bytes.TrimLeft(label, "\n")
	}
	// Only the very first match may be cut, so a later page is given room that shows whether its first one fits.
	room, spare := max(1, s.room-chars.Count(label)), 1
	if isFirst {
		spare = 0
	}
	found := parse().Find(s.phrase, max(0, s.offset-start), room+spare)
	switch {
	case len(found.Matches) == 0:
		return
	case chars.Count(found.Text) > room:
		s.Next, s.isFull = start+found.Matches[0].Offset, true
		return
	}
	for _, match := range found.Matches {
		match.URL = address
		s.Matches = append(s.Matches, match)
	}
	s.Text = append(append(s.Text, label...), found.Text...)
	s.room -= chars.Count(label) + chars.Count(found.Text)
	s.Next, s.isFull = start+found.Next, found.Next < size
}
