package payload

import (
	"context"
	"errors"
	"time"

	"foura-mcp/shared/base/chars"
)

const formatVersion = 1

// About is the stored description of a payload. Later releases must go on reading it, so fields are only added.
type About struct {
	Version int       `json:"version"`
	Expires time.Time `json:"expires"`
	Body    Content   `json:"body"`
	// View is set if the body was being paged through, and says how it was made.
	View *View `json:"view,omitempty"`
	// Source is set if the body was converted from something else.
	Source *Content `json:"source,omitempty"`
	// SourceBlob is set if the source is kept by an earlier payload, and names that blob.
	SourceBlob string `json:"source_blob,omitempty"`
	URL        string `json:"url,omitempty"`
	Status     int    `json:"status,omitempty"`
	Title      string `json:"title,omitempty"`
	// Index is set if the body is text.
	Index *Index `json:"index,omitempty"`
	// Structure has a converted body's headings and anchors. It is stored as a blob of its own, which paging never reads,
	// and Open fills in only its size. That is 0 if the body has none, or if it is from release 0.2.0 or earlier.
	Structure     []byte `json:"-"`
	StructureSize int    `json:"structure_size,omitempty"`

	// FetchNotes say what the fetch fell short of, and ViewNotes what the conversion did.
	FetchNotes []string `json:"fetch_notes,omitempty"`
	ViewNotes  []string `json:"view_notes,omitempty"`
	NextPage   string   `json:"next_page,omitempty"`
	TotalPages int      `json:"total_pages,omitempty"`
	// TotalRecords, Selector and IsIncomplete describe a body of records, as they do in a document.Result.
	TotalRecords int    `json:"total_records,omitempty"`
	Selector     string `json:"selector,omitempty"`
	IsIncomplete bool   `json:"is_incomplete,omitempty"`
	// HasImages is set if the conversion gives images too, which are not stored.
	HasImages bool `json:"has_images,omitempty"`
	// CrawlArchive is set if the body is a crawl's map, and is the URI of the payload that has its pages.
	CrawlArchive string `json:"crawl_archive,omitempty"`
}

// Content describes one blob.
type Content struct {
	// Type is the media type, without parameters.
	Type string `json:"type"`
	// Undecoded bytes are the target's own, and ContentType is its header. Others are UTF-8.
	Undecoded   bool   `json:"undecoded,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	Size        int    `json:"size"`
}

// A View is a way to convert a page.
type View struct {
	Format string `json:"format"`
	// WithoutHidden goes with a FullPage that the caller did not ask for.
	WithoutHidden bool   `json:"without_hidden,omitempty"`
	FullPage      bool   `json:"full_page,omitempty"`
	Selector      string `json:"selector,omitempty"`
	Fields        string `json:"fields,omitempty"`
	// KeepURLs is empty for the default.
	KeepURLs  string `json:"keep_urls,omitempty"`
	PageRange string `json:"page_range,omitempty"`
	// Pointer and JQ are applied to what the others give, in that order.
	Pointer string `json:"pointer,omitempty"`
	JQ      string `json:"jq,omitempty"`
}

// An Index finds characters in a stored text, so that paging through it reads each part about once.
type Index struct {
	Chars int `json:"chars"`
	// Offsets[i] is the byte at which character i*Stride starts. The last one is the text's size.
	Stride  int   `json:"stride"`
	Offsets []int `json:"offsets"`
}

func newIndex(text []byte) *Index {
	index := &Index{Stride: 1 << 14, Offsets: []int{0}}
	for at := 0; at < len(text); {
		size, count := chars.Skip(text[at:], index.Stride)
		at += size
		index.Chars += count
		index.Offsets = append(index.Offsets, at)
	}
	return index
}

// ReadChars returns at most limit characters of a text body, from offset on.
func (p *Payload) ReadChars(ctx context.Context, offset, limit int) ([]byte, error) {
	if p.Index == nil || p.Index.Stride < 1 || len(p.Index.Offsets) == 0 {
		return nil, errors.New("the payload is not text")
	}
	stride, offsets := p.Index.Stride, p.Index.Offsets
	first := min(offset/stride, len(offsets)-1)
	last := min((offset+limit)/stride+1, len(offsets)-1)
	text, err := p.get(ctx, p.key+bodySuffix, offsets[first], offsets[last]-offsets[first])
	return chars.Slice(text, offset-first*stride, limit), err
}
