package read

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read/jsondoc"
)

// findNextPage adds what the Link header and a JSON reply say to what the converter found. The header wins.
func (p *Page) findNextPage() {
	if text := media.WithoutBOM(p.Text); p.linkedNext == "" && p.Source.IsText && !p.Source.Type.IsHTML() {
		if !p.Unchanged {
			text = media.WithoutBOM(p.Source.Bytes)
		}
		if jsondoc.StartsAsJSON(text) {
			reply, _ := jsondoc.Parse(text) // What is no JSON names no page.
			onward := reply.NextPage(p.URL)
			p.NextPage = cmp.Or(p.NextPage, otherAddress(p.URL, onward.Address))
			if p.NextPage == "" {
				p.cursor = onward.Cursor
			}
		}
	}
	p.NextPage = cmp.Or(p.linkedNext, p.NextPage)
}

// Cursor is the path of the member by which a JSON reply says that there is more, if it gives no address for that.
func (p *Page) Cursor() string { return p.cursor }

// CursorNote tells a caller what to do about a Cursor.
func CursorNote(path string) string {
	return "The reply's " + chars.Clip(path, 100) +
		" says that there is more, but it gives no address: ask for the next page as the API describes."
}

// otherAddress resolves a reference. It is empty unless that is a web address, and not the page's own.
func otherAddress(pageURL, reference string) string {
	base, _ := url.Parse(pageURL) // Without a base, only an absolute address leads on.
	address, err := weburl.Parse(base, reference)
	if reference == "" || err != nil || address.String() == pageURL {
		return ""
	}
	return address.String()
}

// linkedNext returns the target of a response's Link header with rel="next" (RFC 8288), or "".
func linkedNext(response fetch.Hop) string {
	for _, header := range response.Headers {
		if !strings.EqualFold(header.Name, "link") {
			continue
		}
		for rest := strings.Join(header.Values, ","); rest != ""; {
			var target string
			_, rest, _ = strings.Cut(rest, "<")
			target, rest, _ = strings.Cut(rest, ">")
			var parameters []string
			parameters, rest = linkParameters(rest)
			if slices.ContainsFunc(parameters, isRelNext) {
				return target
			}
		}
	}
	return ""
}

// linkParameters splits a link's parameters from the links after it. Separators inside quotes are text.
func linkParameters(text string) (parameters []string, rest string) {
	start, isQuoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted && c == '\\':
			i++
		case !isQuoted && c == ';':
			parameters, start = append(parameters, text[start:i]), i+1
		case !isQuoted && c == ',':
			return append(parameters, text[start:i]), text[i+1:]
		}
	}
	return append(parameters, text[start:]), ""
}

func isRelNext(parameter string) bool {
	name, value, _ := strings.Cut(strings.ToLower(parameter), "=")
	return strings.TrimSpace(name) == "rel" && slices.Contains(strings.Fields(strings.Trim(value, ` "'`)), "next")
}

// IsPartOfList reports whether the text is data from one page of several, which could be taken for all of it.
func (p *Page) IsPartOfList() bool {
	return p.NextPage != "" && !p.isJoined && (p.View.JQ != "" || p.IsData())
}
