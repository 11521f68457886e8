package html

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/weburl"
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
	base, err := weburl.Parse(outer, reference)
	if err != nil || len(base.Host)+len(base.Path) > maxBaseLength {
		return nil
	}
	// A password in the page's address must not spread to every link.
	base.User = nil
	return base
}

// resolve makes a reference absolute, as a browser does. Without a base, a relative one stays as it is.
// It returns "" for one that leads nowhere an agent can go.
func resolve(base *url.URL, reference string) string {
	reference = strings.TrimFunc(reference, func(c rune) bool { return c <= ' ' })
	if reference == "" || reference == "#" || leadsNowhere(reference) {
		return ""
	}
	address := weburl.Resolve(base, reference)
	if address == "" && base == nil {
		return oneLine(reference)
	}
	if leadsNowhere(address) {
		return ""
	}
	return address
}

func leadsNowhere(address string) bool {
	return hasScheme(address, "data:") || hasScheme(address, "javascript:") || hasScheme(address, "blob:") || hasScheme(address, "vbscript:")
}

func hasScheme(reference, scheme string) bool {
	return len(reference) >= len(scheme) && strings.EqualFold(reference[:len(scheme)], scheme)
}

// appendTarget writes an address in parentheses, so that it cannot end a Markdown link early.
func appendTarget(out []byte, address string) []byte {
	out = append(roomFor(out, len(address)+len("()")), '(')
	escapesParentheses := !hasBalancedParentheses(address)
	for _, c := range []byte(address) {
		if c <= ' ' || c == '\\' || c == '<' || c == '>' || c == '`' || escapesParentheses && (c == '(' || c == ')') {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return append(out, ')')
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

// maxLinks bounds the memory that a list of links takes.
const maxLinks = 200_000

var tooManyLinksNote = fmt.Sprintf("Only the first %d links are listed. Read the others with a selector.", maxLinks)

// listLinks gives each address once, in order of first appearance, with the first label that it has.
func (d *page) listLinks(ctx context.Context, part scope, base *url.URL) ([]byte, error) {
	type link struct{ label, address string }
	var links []link
	places := map[string]int{}
	size := 0
	add := func(n *node, address string) {
		place, seen := places[address]
		if !seen && len(links) == maxLinks {
			d.note(tooManyLinksNote)
			return
		}
		if !seen {
			place, places[address] = len(links), len(links)
			links = append(roomFor(links, 1), link{address: address})
			size += len(address) + len("[]()\n")
		}
		if links[place].label == "" {
			links[place].label = linkLabel(oneLine(anchorLabel(n)))
			size += len(links[place].label)
		}
	}
	for _, root := range part.roots {
		// Frames are unreadable, but their addresses are wanted.
		root.walk(part.omit&^unreadable, func(n *node) bool {
			address := frameAddress(n, base)
			if (n.tag == atom.A || n.tag == atom.Area) && size <= maxOutput && ctx.Err() == nil {
				address = resolve(base, n.attr("href"))
			}
			if address != "" && size <= maxOutput {
				add(n, address)
			}
			return n == root || !n.is(opaque)
		})
	}
	if size > maxOutput {
		d.note(outputLimitNote)
	}
	out := make([]byte, 0, size)
	for _, l := range links {
		if len(out) > maxOutput {
			break
		}
		if l.label == "" {
			l.label = linkLabel(l.address)
		}
		out = append(append(append(roomFor(out, len(l.label)+len("[]")), '['), l.label...), ']')
		out = append(appendTarget(out, l.address), '\n')
	}
	return bytes.TrimSuffix(d.withinLimit(out), []byte("\n")), ctx.Err()
}

// anchorLabel is the text of a link, less that of links inside it, or else what describes it.
func anchorLabel(anchor *node) string {
	if anchor.tag != atom.A && anchor.tag != atom.Area {
		return frameLabel(anchor)
	}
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
