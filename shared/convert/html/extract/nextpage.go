package extract

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

const (
	// longestPagerLabel bounds the text of a link such as "Next page »".
	longestPagerLabel = 30
	mostPagerLinks    = 20
)

// NextPageOf returns the address of the page that continues this one, or "".
func NextPageOf(doc *dom.Page, base *url.URL, pageURL string, genre Genre) string {
	var declared, guessed []*dom.Node
	// A manual's next chapter continues it.
	isInManual := genre != article && doc.Body.Marked(dom.HoldsVerbatim)
	for _, n := range doc.Declarations {
		isInManual = isInManual || n.Tag == atom.Link && slices.Contains([]string{"up", "index", "contents"}, n.Attr("rel"))
		if n.Tag == atom.Link && dom.HasWord(n.Attr("rel"), "next") {
			declared = append(declared, n)
		}
	}
	// WordPress gives this class to the page of one post, which may have code and an index too.
	if dom.IsCalled(doc.Body, "postid") {
		genre, isInManual = article, false
	}
	doc.Body.Walk(dom.Unreadable, func(n *dom.Node) bool {
		switch {
		case n.Tag == atom.A && dom.HasWord(n.Attr("rel"), "next"):
			declared = append(declared, n)
		case n.Tag == atom.A && saysNext(n):
			guessed = append(guessed, n)
		case isCurrentPageNumber(n):
			guessed = append(guessed, followingNumber(n)...)
		}
		return n.Tag != atom.A
	})
	candidates := slices.Concat(declared, guessed)
	for i, link := range candidates[:min(len(candidates), mostPagerLinks)] {
		target := otherPage(base, pageURL, link.Attr("href"))
		if target == "" {
			continue
		}
		if isNumberedAfter(target, pageURL) || i < len(declared) && (isInManual || endsInPageCount(target) || !isNextPost(link, genre)) {
			return target
		}
	}
	return ""
}

// isNextPost reports whether a link leads to a blog's next post, which is declared in the same way as
// a next page but does not continue this one. Such a link bears the other post's title, or its address does.
func isNextPost(link *dom.Node, genre Genre) bool {
	const fewestTitleWords = 6
	slug := path.Base(link.Attr("href"))
	return genre == article || link.Chars > longestPagerLabel || link.Tag == atom.Link && link.Has("title") ||
		strings.Count(slug, "-") >= fewestTitleWords && !strings.ContainsAny(slug, "?0123456789")
}

func endsInPageCount(address string) bool {
	parts := addressParts(strings.TrimSuffix(withoutFragment(address), ".html"))
	const longestCount = 2
	last := parts[len(parts)-1]
	return isPageCount(last) && len(strings.TrimLeft(last, "page")) <= longestCount && strings.Contains(strings.ToLower(address), "page")
}

// addressParts splits an address into its words and numbers.
func addressParts(address string) []string {
	return strings.FieldsFunc(strings.ToLower(withoutFragment(address)), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

// saysNext reports whether a link's label, name or arrow says that it leads onward.
func saysNext(link *dom.Node) bool {
	if link.Chars > longestPagerLabel || !strings.ContainsAny(link.Attr("href"), "0123456789") {
		return false
	}
	label := strings.TrimSpace(link.RawText(dom.Unreadable))
	return label == "›" || label == ">" || label == "→" || dom.HasWord(label, "next", "older") ||
		strings.ContainsFunc(label, unicode.IsLetter) && strings.ContainsAny(label, "›»→") ||
		dom.HasWord(link.Attr("aria-label"), "next") || dom.IsCalled(link, "next") || link.Parent.Chars == link.Chars && dom.IsCalled(link.Parent, "next")
}

// pageNumber returns the number that is all of an element's text, or 0.
func pageNumber(n *dom.Node) int {
	const mostDigits = 4
	if n.Chars == 0 || n.Chars > mostDigits {
		return 0
	}
	number, _ := strconv.Atoi(strings.TrimSpace(n.RawText(dom.Unreadable)))
	return number
}

// isCurrentPageNumber reports whether a node is the number that a row of page numbers highlights or leaves unlinked.
func isCurrentPageNumber(n *dom.Node) bool {
	return n.Parent != nil && n.Parent.Linked > 0 && n.Parent.Chars > n.Chars && !n.Is(dom.TableCell) && pageNumber(n) > 0 &&
		(n.Linked == 0 || n.Find(dom.Unreadable, func(part *dom.Node) bool { return part.Has("aria-current") || dom.IsCalled(part, "current", "active") }) != nil)
}

// followingNumber returns the link beside a page number that bears the next one, if there is such a link.
func followingNumber(current *dom.Node) []*dom.Node {
	next := dom.NextReadable(current)
	if next == nil || pageNumber(next) != pageNumber(current)+1 {
		return nil
	}
	if link := next.Find(dom.Unreadable, dom.Tagged(atom.A)); link != nil {
		return []*dom.Node{link}
	}
	return nil
}

// isNumberedAfter reports whether target is the page's own address with a page number added or changed.
func isNumberedAfter(target, pageURL string) bool {
	const longestAddress, mostAdded = 2000, 4
	if len(target) > longestAddress || len(pageURL) > longestAddress {
		return false
	}
	dropped, added := addressParts(pageURL), []string(nil)
	for _, part := range addressParts(target) {
		if i := slices.Index(dropped, part); i >= 0 {
			dropped = slices.Delete(dropped, i, i+1)
		} else {
			added = append(added, part)
		}
	}
	if len(added) > mostAdded || !slices.ContainsFunc(added, isPageCount) || slices.ContainsFunc(dropped, isAddressWord) {
		return false
	}
	// With no word for it, a number is a page's only if it is new or takes the place of a small one.
	isNamed := strings.Contains(strings.ToLower(target), "page") || strings.Contains(target, "?")
	return isNamed || len(added) == 1 && (len(dropped) == 0 || len(dropped) == 1 && len(dropped[0]) <= 2)
}

// isPageCount knows parts of an address such as "2", "p2" and "page2". A longer number is an id.
func isPageCount(part string) bool {
	const mostDigits = 4
	digits := strings.TrimLeft(part, "page")
	return digits != "" && len(digits) <= mostDigits && strings.Trim(digits, "0123456789") == ""
}

// isAddressWord reports whether a part of an address says which page it is, so that the next must have it too.
func isAddressWord(part string) bool {
	return !isPageCount(part) && !slices.Contains([]string{"http", "www", "index", "html", "htm", "php"}, part)
}
