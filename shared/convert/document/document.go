// Package document holds what every converter takes and gives.
package document

import (
	"errors"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/convert/media"
)

// Format names a rendering of a document.
type Format string

// The formats. Raw leaves a text body as it is, and Explain lists the parts of a web page that are left out.
const (
	Markdown Format = "markdown"
	Text     Format = "text"
	HTML     Format = "html"
	Links    Format = "links"
	Metadata Format = "metadata"
	Raw      Format = "raw"
	Explain  Format = "explain"
	// Records is JSON Lines, with an object for each row of a table or item of a list.
	Records Format = "records"
	// Pictures gives the pictures of a PDF's pages as Result.Images, in place of its text.
	Pictures Format = "pictures"
)

// KeepURLs says which addresses stay in Markdown.
type KeepURLs string

// The choices. LinkURLs keeps the addresses of links that leave the page, and none of an image.
const (
	LinkURLs KeepURLs = "links"
	AllURLs  KeepURLs = "all"
	NoURLs   KeepURLs = "none"
)

// Options say which part of a document to give, and how.
type Options struct {
	// Format is Markdown when zero.
	Format Format
	// FullPage gives the whole page instead of its main content.
	FullPage bool
	// WithoutHidden leaves hidden text out of the whole page, as it is left out of the main content.
	WithoutHidden bool
	// Selector gives the outermost matches of a CSS selector. It overrides FullPage.
	Selector string
	// Fields is a JSON object that names the parts of each record by their selectors.
	Fields string
	// KeepURLs is LinkURLs when zero.
	KeepURLs KeepURLs
	// PageRange picks pages, such as "1,4-6". Empty means all of them.
	PageRange string
	// URL is the document's final address. Without it, relative links stay relative.
	URL string
	// WithoutRule names a rule of the main content to switch off, to see what it does.
	WithoutRule string
	// WithLinks asks for Result.Links.
	WithLinks bool
	// IsRestated is set if the HTML stands for a document of another format.
	IsRestated bool
}

// A Result is a converted document. It shares no memory with the source, unless Unchanged is set.
type Result struct {
	// Text is valid UTF-8, of the media type Type.
	Text []byte
	Type media.Type
	// Unchanged is set if Text is the source's own text, as it is for JSON and CSV.
	Unchanged bool
	Title     string
	// Notes say what Text lacks, and how to get it.
	Notes note.List

	// Headings and Anchors locate places in Markdown and plain text, in the order of their offsets.
	Headings []Heading
	Anchors  []Anchor
	// Links are those of a whole web page, whichever part of it Text is. Each address comes once.
	Links []Link
	// NextPage is the absolute address of the page that continues this one.
	NextPage string
	// TotalPages counts the pages of a paged document, whatever PageRange picked.
	TotalPages int
	// TotalRecords counts the lines of Records, and Selector is what picked them from a page or a document.
	TotalRecords int
	Selector     string
	// IsIncomplete is set if a limit, or damage to the source, left records out.
	IsIncomplete bool
	// Images are scanned pages, which a model has to look at.
	Images []Image

	// Shell reports that the page is empty until a browser runs its scripts.
	Shell bool
	// BotCheck reports that the page is a test for robots, served in place of the real one.
	BotCheck bool
	// Redirect is the absolute address of the real page, if this one is only a meta refresh or a frame around it.
	Redirect string
}

// A Heading starts a section at a byte offset of the text.
type Heading struct {
	Level  int    `json:"level"`
	Text   string `json:"text"`
	Offset int    `json:"offset"`
}

// An Anchor is a fragment that leads to a byte offset of the text.
type Anchor struct {
	ID     string `json:"id"`
	Offset int    `json:"offset"`
}

// A Link is an address, spelt as it is in Markdown, with the first label that the page gives it or else itself.
type Link struct{ Address, Label string }

// An Image is a picture that a model can take.
type Image struct {
	Type  media.Type
	Bytes []byte
}

var (
	// ErrNoMatch means that Options.Selector matched nothing. The Result is still filled in, but for its text.
	ErrNoMatch = errors.New("the selector matched nothing")
	// ErrUnreadable wraps the reason why a document gives no text.
	ErrUnreadable = errors.New("unreadable document")
	// ErrTooLarge wraps the name of a limit that a document is over.
	ErrTooLarge = errors.New("document too large")
	// ErrPageRange wraps what is wrong with Options.PageRange.
	ErrPageRange = errors.New("invalid page_range")
)
