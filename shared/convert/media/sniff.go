package media

import (
	"bytes"
	"encoding/xml"
	"io"
	"net/http"
	"strings"

	"github.com/segmentio/asm/utf8"
)

// headSize is how much of a body tells text from binary data.
const headSize = 1024

// Of returns a body's type, and whether the body is text. Servers often label files vaguely or wrongly,
// so what the body holds counts for more than the label. Binary data that was decoded as text is not text.
func Of(contentType string, body []byte) (_ Type, isText bool) {
	declared, sniffed := Declared(contentType), Declared(http.DetectContentType(body))
	signed := bySignature(declared, sniffed, body)
	if signed != "" {
		return signed, false
	}
	if bytes.HasPrefix(bytes.TrimSpace(WithoutBOM(head(body))), []byte(`{\rtf`)) {
		return RTF, true
	}
	mediaType, isText := byLabel(contentType, sniffed, body)
	if mediaType == RTF {
		mediaType = sniffed
	}
	// A feed with a stray control character looks like binary data.
	if isText || mediaType == Binary || wideCharset(body) != "" {
		mediaType = byRootElement(mediaType, body)
	}
	return mediaType, isText || mediaType.IsFeed()
}

// bySignature knows the formats whose first bytes no text starts with. It returns "" for any other.
func bySignature(declared, sniffed Type, body []byte) Type {
	switch {
	case sniffed == PDF, sniffed.IsViewableImage():
		return sniffed
	case declared == PDF && bytes.Contains(head(body), []byte("%PDF-")):
		return PDF
	case sniffed == Zip:
		return zipType(body)
	case bytes.HasPrefix(body, []byte(compoundFileSignature)):
		return compoundFileType(declared, body)
	}
	// The last two are what is left of the first after decoding as UTF-8 and as Latin-1.
	for _, signature := range []string{"\x1F\x8B\x08", "\x1F\uFFFD\x08", "\x1F\u008B\x08"} {
		if bytes.HasPrefix(body, []byte(signature)) {
			return Gzip
		}
	}
	return ""
}

func byLabel(contentType string, sniffed Type, body []byte) (_ Type, isText bool) {
	declared, label := Declared(contentType), strings.ToLower(contentType)
	looksLikeText := strings.HasPrefix(string(sniffed), "text/")
	switch {
	case len(body) == 0 && declared != "":
		return declared, !declared.IsBinary()
	case declared == "" || strings.HasSuffix(string(declared), "/octet-stream"):
		if !looksLikeText && utf8.Valid(body) && !hasControls(body) {
			return Plain, true // Such as "BMW", which starts as a bitmap does.
		}
		return sniffed, looksLikeText
	case declared.isText() && !looksLikeText && IsNoise(body) && !strings.Contains(label, "utf-16"):
		return sniffed, false
	case declared.isText():
		return declared, looksLikeText || utf8.Valid(body) || strings.Contains(label, "charset=")
	case declared.IsBinary():
		// A sign-in page is served as a PDF, CSV as Excel, and a gzip file is unpacked on its way.
		isMislabelled := binaryNames[declared] != "" || sniffed == HTML
		if looksLikeText && isMislabelled && isMostlyValid(body) {
			return sniffed, true
		}
		return declared, false
	}
	return declared, looksLikeText && utf8.Valid(body)
}

func head(body []byte) []byte { return body[:min(len(body), headSize)] }

func isControl(c rune) bool { return c < ' ' && !strings.ContainsRune("\t\n\f\r\x1B", c) }

func hasControls(body []byte) bool { return bytes.ContainsFunc(head(body), isControl) }

// isMostlyValid is true of UTF-8, and of text in a Latin charset, which is mostly ASCII.
func isMostlyValid(body []byte) bool {
	characters := []rune(string(head(body)))
	return 2*strings.Count(string(characters), "\uFFFD") < len(characters)
}

// IsNoise reports whether a body starts as binary data does, before or after decoding:
// with both control characters and bytes that are not UTF-8. Real text has a stray one at most.
func IsNoise(body []byte) bool {
	const strays = 2
	controls, invalid := 0, 0
	for _, c := range string(head(body)) {
		switch {
		case isControl(c):
			controls++
		case c == '\uFFFD', c >= '\u0080' && c <= '\u009F': // As UTF-8, and as Latin-1.
			invalid++
		}
	}
	return controls > strays && invalid > strays
}

// byRootElement tells feeds and sitemaps from other text. What only claims to be a feed loses that type.
func byRootElement(labelled Type, body []byte) Type {
	root := rootElement(body)
	isXML := labelled == XML || labelled == "text/xml" || labelled.IsFeed()
	switch {
	case root.Name.Local == "rss", root.Name.Local == "RDF" && declaresNamespace(root, "purl.org/rss/1.0", "netscape.com/rdf/simple"):
		return RSS
	case root.Name.Local == "feed" && (labelled == Atom || declaresNamespace(root, "w3.org/2005/Atom", "purl.org/atom/ns")):
		return Atom
	case root.Name.Local == "urlset", root.Name.Local == "sitemapindex":
		return Sitemap
	case isXML && strings.EqualFold(root.Name.Local, "html"):
		return XHTML
	case labelled.IsFeed() && root.Name.Local == "":
		return Plain
	case labelled.IsFeed():
		return XML
	}
	return labelled
}

// rootElement returns the first start tag of a body that begins as XML does, or else the zero value.
func rootElement(body []byte) xml.StartElement {
	const longestProlog = 16 << 10
	prolog := body[:min(len(body), longestProlog)]
	if wideCharset(prolog) != "" {
		prolog = Decode("", prolog)
	}
	prolog = bytes.TrimSpace(WithoutBOM(prolog))
	if !bytes.HasPrefix(prolog, []byte("<")) {
		return xml.StartElement{}
	}
	decoder := xml.NewDecoder(bytes.NewReader(WithoutDeclaration(prolog)))
	decoder.Strict = false
	// The names that matter are ASCII in every charset.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for {
		token, err := decoder.RawToken()
		start, isStart := token.(xml.StartElement)
		if isStart || err != nil {
			return start
		}
	}
}

func declaresNamespace(element xml.StartElement, namespaces ...string) bool {
	for _, attribute := range element.Attr {
		for _, namespace := range namespaces {
			if strings.Contains(attribute.Value, namespace) {
				return true
			}
		}
	}
	return false
}
