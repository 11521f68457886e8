// Package media tells what kind of content a body is, and turns text into UTF-8.
package media

import "strings"

// Type is a media type in lower case, without parameters.
type Type string

// Types of text.
const (
	HTML     Type = "text/html"
	XHTML    Type = "application/xhtml+xml"
	Plain    Type = "text/plain"
	Markdown Type = "text/markdown"
	JSON     Type = "application/json"
	XML      Type = "application/xml"
	// JSONLines has one JSON value on each line.
	JSONLines Type = "application/jsonl"
	RTF       Type = "application/rtf"
	// RSS is every version, those in RDF too.
	RSS  Type = "application/rss+xml"
	Atom Type = "application/atom+xml"
	// Sitemap is a sitemap or an index of them, for which no type is registered.
	Sitemap Type = "application/x-sitemap+xml"
)

// Types of binary data.
const (
	Binary Type = "application/octet-stream"
	PDF    Type = "application/pdf"
	Gzip   Type = "application/gzip"
	Zip    Type = "application/zip"
	DOCX   Type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	PPTX   Type = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
	XLSX   Type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	ODT    Type = "application/vnd.oasis.opendocument.text"
	ODP    Type = "application/vnd.oasis.opendocument.presentation"
	ODS    Type = "application/vnd.oasis.opendocument.spreadsheet"
	EPUB   Type = "application/epub+zip"
	DOC    Type = "application/msword"
	PPT    Type = "application/vnd.ms-powerpoint"
	XLS    Type = "application/vnd.ms-excel"
	XLSB   Type = "application/vnd.ms-excel.sheet.binary.macroenabled.12"
	// EncryptedOffice is a DOCX, PPTX or XLSX with a password. Which of them cannot be told from outside.
	EncryptedOffice Type = "application/x-ooxml-encrypted"
)

// binaryNames has the binary types outside the families of image, audio, video and font.
var binaryNames = map[Type]string{
	PDF: "a PDF", Gzip: "a gzip file", Zip: "a zip archive", EPUB: "an EPUB book",
	DOCX: "a Word document", PPTX: "a PowerPoint presentation", XLSX: "an Excel workbook",
	ODT: "an OpenDocument text", ODP: "an OpenDocument presentation", ODS: "an OpenDocument spreadsheet",
	DOC: "a Word 97-2003 document (.doc)", PPT: "a PowerPoint 97-2003 presentation (.ppt)",
	XLS: "an Excel 97-2003 workbook (.xls)", XLSB: "an Excel binary workbook (.xlsb)",
	EncryptedOffice: "an encrypted Office file that needs a password",

	"application/x-gzip": "a gzip file", "application/x-tar": "a tar archive",
	"application/x-rar-compressed": "a RAR archive", "application/x-7z-compressed": "a 7z archive",
	"application/ogg": "an Ogg recording", "application/wasm": "a WebAssembly program",
}

// Declared returns the type that a Content-Type header names.
func Declared(contentType string) Type {
	name, _, _ := strings.Cut(contentType, ";")
	return Type(strings.ToLower(strings.TrimSpace(name)))
}

// Name says in words what a binary type is, such as "a Word document".
func (t Type) Name() string {
	const longestType = 100
	if t == RTF {
		return "an RTF document"
	}
	if name, found := binaryNames[t]; found {
		return name
	}
	return "binary data of type " + strings.ToValidUTF8(string(t[:min(len(t), longestType)]), "")
}

// IsBinary reports whether the type is one that text decoding would damage.
func (t Type) IsBinary() bool {
	family, _, _ := strings.Cut(string(t), "/")
	return binaryNames[t] != "" || !t.isText() && (family == "image" || family == "audio" || family == "video" || family == "font")
}

func (t Type) isText() bool {
	name := string(t)
	return strings.HasPrefix(name, "text/") || strings.HasSuffix(name, "json") ||
		strings.HasSuffix(name, "xml") || strings.HasSuffix(name, "script")
}

// IsHTML reports whether the type is a web page.
func (t Type) IsHTML() bool { return t == HTML || t == XHTML }

// IsLegacyOffice reports whether the type is RTF or one of Office 97-2003.
func (t Type) IsLegacyOffice() bool { return t == DOC || t == XLS || t == PPT || t == RTF }

// IsFeed reports whether the type is a feed or a sitemap.
func (t Type) IsFeed() bool { return t == RSS || t == Atom || t == Sitemap }

// IsViewableImage reports whether models accept the type. Others fail the model's whole request.
func (t Type) IsViewableImage() bool {
	return t == "image/png" || t == "image/jpeg" || t == "image/gif" || t == "image/webp"
}
