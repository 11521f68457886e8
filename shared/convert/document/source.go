package document

import "foura-mcp/shared/convert/media"

// A Source is a fetched body and what is needed to understand it. It is not safe for concurrent use.
type Source struct {
	Bytes []byte
	Type  media.Type
	// IsText is false for images, PDFs and other binary data, even if it came as text.
	IsText bool
	// Undecoded is set when Bytes are the target's own, and ContentType may name their charset. Other Bytes are UTF-8.
	Undecoded   bool
	ContentType string

	decoded   []byte
	isGuessed bool
}

// NewSource identifies a body, given the target's Content-Type.
func NewSource(body []byte, contentType string, undecoded bool) *Source {
	mediaType, isText := media.Of(contentType, body)
	if !undecoded && !mediaType.IsBinary() && !media.IsNoise(body) {
		isText = true // It came as text, and nothing shows that it was anything else.
	}
	return &Source{Bytes: body, Type: mediaType, IsText: isText, Undecoded: undecoded, ContentType: contentType}
}

// Damaged reports whether the body is binary data that was decoded as text, which loses bytes for good.
func (s *Source) Damaged() bool { return !s.IsText && !s.Undecoded && len(s.Bytes) > 0 }

// Text returns a text body as UTF-8. It decodes the body once, and only if it must.
func (s *Source) Text() []byte {
	if !s.Undecoded {
		return s.Bytes
	}
	if s.decoded == nil {
		s.decoded, s.isGuessed = media.DecodeOrGuess(s.ContentType, s.Bytes)
	}
	return s.decoded
}

// IsGuessed reports whether Text was called, and had to guess the charset.
func (s *Source) IsGuessed() bool { return s.isGuessed }
