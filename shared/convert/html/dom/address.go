package dom

import (
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/weburl"
)

// maxBaseLength bounds what each relative link can add to the output.
const maxBaseLength = 2048

// BaseURL is the address that the page's links are relative to, or nil.
func (d *Page) BaseURL() *url.URL {
	for _, n := range d.Declarations {
		if n.Tag == atom.Base && n.Has("href") {
			return cmp.Or(ParseBase(d.Address, n.Attr("href")), d.Address)
		}
	}
	return d.Address
}

func ParseBase(outer *url.URL, reference string) *url.URL {
	base, err := weburl.Parse(outer, reference)
	if err != nil || len(base.Host)+len(base.Path) > maxBaseLength {
		return nil
	}
	// A password in the page's address must not spread to every link.
	base.User = nil
	return base
}

// Resolve makes a reference absolute, as a browser does. Without a base, a relative one stays as it is.
// It returns "" for one that leads nowhere an agent can go.
func Resolve(base *url.URL, reference string) string {
	reference = strings.TrimFunc(reference, func(c rune) bool { return c <= ' ' })
	if reference == "" || reference == "#" || leadsNowhere(reference) {
		return ""
	}
	address := weburl.Resolve(base, reference)
	if address == "" && base == nil {
		return OneLine(reference)
	}
	if leadsNowhere(address) {
		return ""
	}
	return address
}

// OtherPage makes a reference absolute. It returns "" unless that gives a web page other than this one.
func OtherPage(base *url.URL, pageURL, reference string) string {
	target := Resolve(base, reference)
	if !HasScheme(target, "http://") && !HasScheme(target, "https://") {
		return ""
	}
	if WithoutFragment(target) == WithoutFragment(Resolve(base, pageURL)) {
		return ""
	}
	return target
}

func WithoutFragment(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return address
}

// SiteOf is the host of an address, less any "www.".
func SiteOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(strings.ToLower(parsed.Hostname()), "www.")
}

func leadsNowhere(address string) bool {
	return HasScheme(address, "data:") || HasScheme(address, "javascript:") || HasScheme(address, "blob:") ||
		HasScheme(address, "vbscript:")
}

func HasScheme(reference, scheme string) bool {
	return len(reference) >= len(scheme) && strings.EqualFold(reference[:len(scheme)], scheme)
}

// FrameAddress is the address of the document that an element shows inside the page, or "".
func FrameAddress(n *Node, base *url.URL) string {
	var reference string
	switch n.Tag {
	case atom.Iframe, atom.Frame, atom.Embed:
		reference = cmp.Or(n.Attr("data-src"), n.Attr("data-lazy-src"), n.Attr("src"))
	case atom.Object:
		reference = n.Attr("data")
	default:
		return ""
	}
	if IsTiny(n) || n.Marked(Hidden) || HasScheme(reference, "about:") {
		return ""
	}
	return Resolve(base, reference)
}

// IsTiny reports whether an image or a frame is too small to show anything, as those that count visits are.
func IsTiny(n *Node) bool {
	const smallest = 3
	return LeadingNumber(n.Attr("width"), smallest) < smallest || LeadingNumber(n.Attr("height"), smallest) < smallest
}
