package html

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/html/atom"
)

// maxBaseLength bounds what each relative link can add to the output.
const maxBaseLength = 2048

// baseURL is the address that the page's links are relative to, or nil.
func (d *page) baseURL(pageURL string) *url.URL {
	base := parseBase(nil, pageURL)
	for _, n := range d.declarations {
		if n.tag == atom.Base && n.has("href") {
			return cmp.Or(parseBase(base, n.attr("href")), base)
		}
	}
	return base
}

func parseBase(outer *url.URL, reference string) *url.URL {
	base, err := url.Parse(resolve(outer, reference))
	if err != nil || !base.IsAbs() || len(base.Host)+len(base.Path) > maxBaseLength {
		return nil
	}
	// A password in the page's address must not spread to every link.
	base.User, base.Fragment = nil, ""
	return base
}

// resolve makes a reference absolute. It returns "" for one that leads nowhere an agent can go.
func resolve(base *url.URL, reference string) string {
	reference = strings.TrimSpace(reference)
	if strings.ContainsAny(reference, "\t\r\n") {
		reference = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(reference)
	}
	if reference == "" || reference == "#" || hasScheme(reference, "data:") ||
		hasScheme(reference, "javascript:") || hasScheme(reference, "blob:") {
		return ""
	}
	if base == nil || hasScheme(reference, "https://") || hasScheme(reference, "http://") {
		return reference
	}
	target, err := base.Parse(reference)
	if err != nil {
		// Browsers take a stray percent sign literally.
		if target, err = base.Parse(strings.ReplaceAll(reference, "%", "%25")); err != nil {
			return ""
		}
	}
	return target.String()
}

func hasScheme(reference, scheme string) bool {
	return len(reference) >= len(scheme) && strings.EqualFold(reference[:len(scheme)], scheme)
}

// linkTarget writes an address so that it cannot end a Markdown link early.
func linkTarget(address string) string {
	unsafe := "\\<>`"
	if !hasBalancedParentheses(address) {
		unsafe += "()"
	}
	target := make([]byte, 0, len(address))
	for _, c := range []byte(address) {
		if c <= ' ' || strings.IndexByte(unsafe, c) >= 0 {
			target = fmt.Appendf(target, "%%%02X", c)
		} else {
			target = append(target, c)
		}
	}
	return string(target)
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "`", "\\`", "<", `\<`)

// linkLabel does the same for the text of a link.
func linkLabel(text string) string {
	return labelEscaper.Replace(text)
}

func hasBalancedParentheses(text string) bool {
	depth := 0
	for i := 0; i < len(text) && depth >= 0; i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	return depth == 0
}

// linkList holds each address once, in order of first appearance, with the first label it was given.
type linkList struct {
	addresses []string
	labels    map[string]string
	size      int
}

func (l *linkList) add(label, address string) {
	if address == "" || l.size > maxOutput {
		return
	}
	known, seen := l.labels[address]
	if !seen {
		l.addresses = append(l.addresses, address)
		l.size += len(address)
	}
	if l.labels == nil {
		l.labels = map[string]string{}
	}
	if known == "" {
		l.labels[address] = oneLine(label)
	}
}

func (l *linkList) lines() (string, error) {
	if l.size > maxOutput {
		return "", errOutputLimit
	}
	var out strings.Builder
	for _, address := range l.addresses {
		out.WriteString("[" + linkLabel(cmp.Or(l.labels[address], address)) + "](" + linkTarget(address) + ")\n")
	}
	return strings.TrimSuffix(out.String(), "\n"), nil
}

func listLinks(part scope, base *url.URL) (string, error) {
	var links linkList
	for _, root := range part.roots {
		root.walk(part.omit, func(n *node) bool {
			if (n.tag == atom.A || n.tag == atom.Area) && links.size <= maxOutput {
				links.add(anchorLabel(n), resolve(base, n.attr("href")))
			}
			return true
		})
	}
	return links.lines()
}

// anchorLabel is the text of a link, less that of links inside it, or else what describes it.
func anchorLabel(anchor *node) string {
	var text strings.Builder
	alt := anchor.attr("alt")
	anchor.walk(unreadable, func(n *node) bool {
		switch {
		case n.isText:
			text.WriteString(n.data)
		case n.tag == atom.Img:
			alt = cmp.Or(alt, n.attr("alt"))
		case n.is(block) || n.tag == atom.Br:
			text.WriteByte(' ')
		}
		return n == anchor || n.tag != atom.A
	})
	return cmp.Or(strings.TrimSpace(text.String()), alt, anchor.attr("aria-label"), anchor.attr("title"))
}

// imageAddress is where an image can be fetched, or "". Lazy loaders keep it in data-src.
func imageAddress(image *node, base *url.URL) string {
	return cmp.Or(resolve(base, image.attr("data-src")), resolve(base, image.attr("src")))
}
