// Package passage finds the parts of a converted text that a reader asks for: by question, phrase or fragment.
// It does no I/O. Offsets that it takes and gives count characters.
package passage

import (
	"bytes"
	"context"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
)

// A Document is a text with its structure worked out. It shares the text's memory and takes about as much again.
// It is safe for concurrent use.
type Document struct {
	// ctx ends all work on the Document.
	ctx  context.Context
	text []byte
	// visible is text, byte for byte, with its markup replaced by hidden.
	visible  []byte
	title    string
	blocks   []block
	headings []document.Heading
	anchors  []document.Anchor
	// pages are the anchors that start the pages of a PDF.
	pages []document.Anchor
	links []link

	isMarkdown bool
	isCSV      bool
}

// A span is a range of bytes in the text.
type span struct{ start, end int }

// Parse works out the structure of a text. If the converter gave no headings, it reads them from Markdown syntax.
// Once ctx ends, this and all later work on the Document stops short: check Err before using what it gave.
func Parse(ctx context.Context, result document.Result) *Document {
	mediaType := string(result.Type)
	d := &Document{
		ctx:     ctx,
		text:    result.Text,
		visible: append([]byte(nil), result.Text...),
		title:   result.Title,
		anchors: result.Anchors,
		// Many servers send Markdown files as plain text.
		isMarkdown: mediaType == "" || strings.HasSuffix(mediaType, "markdown") ||
			mediaType == "text/plain" && result.Unchanged,
		isCSV: strings.HasSuffix(mediaType, "csv") || strings.HasSuffix(mediaType, "tab-separated-values"),
	}
	for _, anchor := range result.Anchors {
		if strings.HasPrefix(anchor.ID, pageAnchor) {
			d.pages = append(d.pages, anchor)
		}
	}
	d.readBlocks(result.Headings)
	d.nestBlocks()
	return d
}

// Err returns the error of the context that the Document was parsed under. If there is one, results may be partial.
func (d *Document) Err() error { return d.ctx.Err() }

// Title is the converter's title, or else the first heading.
func (d *Document) Title() string {
	if d.title == "" && len(d.headings) > 0 {
		return d.headings[0].Text
	}
	return d.title
}

// blockAt returns the index of the first block that ends after a byte offset, or len(d.blocks).
func (d *Document) blockAt(offset int) int {
	return sort.Search(len(d.blocks), func(i int) bool { return d.blocks[i].end > offset })
}

// headingAt returns the index of the last heading at or before a byte offset, or -1.
func (d *Document) headingAt(offset int) int {
	return sort.Search(len(d.headings), func(i int) bool { return d.headings[i].Offset > offset }) - 1
}

// sectionEnd returns the byte offset at which a heading's section ends, with its subsections.
func (d *Document) sectionEnd(heading int) int {
	for _, next := range d.headings[heading+1:] {
		if next.Level <= d.headings[heading].Level {
			return next.Offset
		}
	}
	return len(d.text)
}

// plain returns what a reader sees of a span, on one line.
func (d *Document) plain(s span) string {
	var room [2 * contextReach]byte
	line := room[:0]
	for at, size := s.start, 0; at < s.end; at += size {
		var r rune
		switch r, size = utf8.DecodeRune(d.visible[at:s.end]); {
		case r == hidden:
		case size == 1 && r > ' ':
			line = append(line, d.visible[at])
		case !unicode.IsSpace(r):
			line = append(line, d.visible[at:at+size]...)
		case len(line) > 0 && line[len(line)-1] != ' ':
			line = append(line, ' ')
		}
	}
	return string(bytes.TrimSuffix(line, []byte(" ")))
}

// A charCounter turns byte offsets into character offsets. It is quick when they come in order.
type charCounter struct {
	text         []byte
	bytes, chars int
}

func (c *charCounter) at(offset int) int {
	if offset < c.bytes {
		c.chars -= chars.Count(c.text[offset:c.bytes])
	} else {
		c.chars += chars.Count(c.text[c.bytes:offset])
	}
	c.bytes = offset
	return c.chars
}
