package markdown

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
)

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

// MaxLinks bounds the memory that a list of links takes.
const MaxLinks = 200_000

var tooManyLinksNote = fmt.Sprintf("Only the first %d links are listed. Read the others with a selector.", MaxLinks)

// Links gives each address once, in order of first appearance. It stops at MaxLinks, and at MaxOutput bytes.
func Links(ctx context.Context, part dom.Scope, base *url.URL) (links []document.Link, areTooMany bool) {
	places := map[string]int{}
	size := 0
	add := func(n *dom.Node, address string) {
		place, seen := places[address]
		if !seen && len(links) == MaxLinks {
			areTooMany = true
			return
		}
		if !seen {
			place, places[address] = len(links), len(links)
			links = append(roomFor(links, 1), document.Link{Address: address})
			size += len(address) + len("[]()\n")
		}
		if links[place].Label == "" {
			links[place].Label = dom.OneLine(anchorLabel(n))
			size += len(links[place].Label)
		}
	}
	for _, root := range part.Roots {
		// Frames are unreadable, but their addresses are wanted.
		root.Walk(part.Omit&^dom.Unreadable, func(n *dom.Node) bool {
			address := dom.FrameAddress(n, base)
			if (n.Tag == atom.A || n.Tag == atom.Area) && size <= MaxOutput && ctx.Err() == nil {
				address = dom.Resolve(base, n.Attr("href"))
			}
			if address != "" && size <= MaxOutput {
				add(n, address)
			}
			return n == root || !n.Is(dom.Opaque)
		})
	}
	for i, l := range links {
		target := appendTarget(nil, l.Address)
		links[i] = document.Link{Address: string(target[1 : len(target)-1]), Label: cmp.Or(l.Label, l.Address)}
	}
	return links, areTooMany
}

// WriteLinks writes the Links, one to a line.
func WriteLinks(ctx context.Context, d *dom.Page, part dom.Scope, base *url.URL) ([]byte, error) {
	links, areTooMany := Links(ctx, part, base)
	if areTooMany {
		d.Note(tooManyLinksNote)
	}
	var out []byte
	for _, l := range links {
		if len(out) > MaxOutput {
			break
		}
		line := "[" + linkLabel(l.Label) + "](" + l.Address + ")\n"
		out = append(roomFor(out, len(line)), line...)
	}
	return bytes.TrimSuffix(withinLimit(d, out), []byte("\n")), ctx.Err()
}

// anchorLabel is the text of a link, less that of links inside it, or else what describes it.
func anchorLabel(anchor *dom.Node) string {
	if anchor.Tag != atom.A && anchor.Tag != atom.Area {
		return frameLabel(anchor)
	}
	var text strings.Builder
	alt := anchor.Attr("alt")
	anchor.Walk(dom.Unreadable|dom.Hidden, func(n *dom.Node) bool {
		switch {
		case n.IsText:
			text.WriteString(n.Data)
		case n.Tag == atom.Img:
			alt = cmp.Or(alt, n.Attr("alt"))
		case n.Is(dom.Block) || n.Tag == atom.Br:
			text.WriteByte(' ')
		}
		return n == anchor || n.Tag != atom.A
	})
	return cmp.Or(strings.TrimSpace(text.String()), alt, anchor.Attr("aria-label"), anchor.Attr("title"))
}

// linked writes a link's label with its address, or only its words if the address would tell the reader nothing.
func (r *renderer) linked(n *dom.Node, label func()) {
	href, isLink := n.Lookup("href")
	keepsAddresses := r.markdown && r.keepURLs != document.NoURLs
	address := ""
	if isLink && (keepsAddresses || strings.Contains(href, "#")) {
		address = dom.Resolve(r.base, href)
	}
	isInPage := r.isInPage(address)
	switch {
	case isPermalink(n) && (isInPage || r.inHeading || href == "#"):
		r.anchorsBelow(n)
	case isInPage && r.isFootnoteMark(n):
		r.bracketed(n)
	case address == "" || !keepsAddresses || r.keepURLs != document.AllURLs && (isInPage || r.wasJustGiven(address)):
		label()
	default:
		before := len(r.out)
		r.wrapped(span{opening: "[", closing: "]", address: address}, label)
		if len(r.out) > before {
			if len(r.linkOffsets) == mostRecentLinks {
				clear(r.linkOffsets)
			}
			r.linkOffsets[address] = before
		}
	}
}

// An address is not written again within linkReach bytes: a card links its picture, its title and its button to one place.
const (
	linkReach       = 3000
	mostRecentLinks = 4096
)

// wasJustGiven is false in a table, whose rows must read alone.
func (r *renderer) wasJustGiven(address string) bool {
	offset, found := r.linkOffsets[address]
	return found && len(r.out)-offset < linkReach && !r.inCell
}

// isInPage reports whether an address leads to a place on this page. Fragments such as "#/shop" are the routes of an app.
func (r *renderer) isInPage(address string) bool {
	target, fragment, found := strings.Cut(address, "#")
	return found && (target == r.pageAddress || target == "") && !strings.HasPrefix(fragment, "/") && !strings.HasPrefix(fragment, "!")
}

// isPermalink reports whether a link is only the sign beside a heading, or the way back from a footnote.
func isPermalink(n *dom.Node) bool {
	const longestLabel = 40
	if n.Chars > longestLabel || !strings.Contains(n.Attr("href"), "#") {
		return false
	}
	text := strings.TrimFunc(n.RawText(dom.Unreadable), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.In(c, unicode.Co, unicode.Cf, unicode.Variation_Selector)
	})
	switch strings.ToLower(text) {
	case "":
		return n.Find(0, dom.Tagged(atom.Img)) == nil || n.Parent.Is(dom.Heading) && n.Parent.Chars > 0
	case "¶", "🔗", "⚓", "↩", "↵", "◆", "link to this heading", "link to this section":
		return true
	case "#", "§", "∞", "permalink", "anchor":
		// These can be words too, as they are in a sentence or alone in a cell.
		holder := dom.Enclosing(n, dom.OfKind(dom.Block))
		return dom.IsCalled(n, "anchor", "permalink", "headerlink") || holder != nil && holder.Chars > n.Chars && n.Find(0, dom.Tagged(atom.Code)) == nil &&
			(nextWithText(n) == nil || holder.Is(dom.Heading) && n == dom.FirstElement(holder) && (holder.First == n || holder.First.IsBlank()))
	}
	return false
}

// isFootnoteMark reports whether a link within the page is raised text, or a number that touches the word before it.
func (r *renderer) isFootnoteMark(n *dom.Node) bool {
	if n.Chars > longestScript {
		return false
	}
	text, only := dom.OneLine(n.RawText(r.omit)), dom.OnlyChild(n)
	isRaised := only != nil && only.Tag == atom.Sup && needsScriptSign(text, "^")
	// Sphinx sets its marks off with a space, and leaves their brackets to the style sheet.
	isNamed := n.HasClass(func(class string) bool { return class == "footnote-reference" })
	return isRaised || isDigits(text) && (isNamed || r.touchesWord() && !strings.ContainsRune("[(", rune(r.out[len(r.out)-1])))
}
