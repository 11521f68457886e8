// Package pager finds how a page goes on: the link to its next page, or the button that shows more.
package pager

import (
	"cmp"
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

// Next returns the address of the page that continues this one, or "".
func Next(doc *dom.Page, base *url.URL, pageURL string, isArticle bool) string {
	var declared, worded []*dom.Node
	// A manual's next chapter continues it.
	isInManual := !isArticle && doc.Body.Marked(dom.HoldsVerbatim)
	for _, n := range doc.Declarations {
		isInManual = isInManual ||
			n.Tag == atom.Link && slices.Contains([]string{"up", "index", "contents"}, n.Attr("rel"))
		if n.Tag == atom.Link && dom.HasWord(n.Attr("rel"), "next") {
			declared = append(declared, n)
		}
	}
	// WordPress gives this class to the page of one post, which may have code and an index too.
	if dom.IsCalled(doc.Body, "postid") {
		isArticle, isInManual = true, false
	}
	var numbered, arrows []*dom.Node
	doc.Body.Walk(dom.Unreadable, func(n *dom.Node) bool {
		switch says := signOf(n); {
		case n.Tag == atom.A && dom.HasWord(n.Attr("rel"), "next"):
			declared = append(declared, n)
		case says >= nextWord:
			worded = append(worded, n)
		case says == arrow:
			arrows = append(arrows, n)
		case isCurrentPageNumber(n):
			numbered = append(numbered, followingNumber(n)...)
		}
		return n.Tag != atom.A
	})
	// The kinds of link come in the order in which they can be trusted.
	for _, kind := range []struct {
		links     []*dom.Node
		continues func(link *dom.Node, target string) bool
	}{
		{declared, func(link *dom.Node, target string) bool {
			return isNumberedAfter(target, pageURL) || isInManual || endsInPageCount(target) || !isNextPost(link, isArticle)
		}},
		{worded, func(link *dom.Node, target string) bool {
			isOfPages := signOf(link) == nextPageWords || isAmongPageNumbers(link) ||
				!isArticle && endsInPageCount(target)
			return isNumberedAfter(target, pageURL) || movesCursor(target, pageURL) ||
				isOfPages && dom.SiteOf(target) == dom.SiteOf(pageURL)
		}},
		{numbered, func(link *dom.Node, target string) bool {
			return isNumberedAfter(target, pageURL) ||
				dom.SiteOf(target) == dom.SiteOf(pageURL) && isInPager(link) &&
					slices.Contains(addressParts(target), labelOf(link))
		}},
		// An arrow may as well lead to the last page.
		{arrows, func(_ *dom.Node, target string) bool {
			return isNumberedAfter(target, pageURL) && !skipsPages(target, pageURL)
		}},
	} {
		for _, link := range kind.links[:min(len(kind.links), mostPagerLinks)] {
			if target := dom.OtherPage(base, pageURL, link.Attr("href")); target != "" && kind.continues(link, target) {
				return target
			}
		}
	}
	return ""
}

// isNextPost reports whether a link leads to a blog's next post, which is declared in the same way as
// a next page but does not continue this one. Such a link bears the other post's title, or its address does.
func isNextPost(link *dom.Node, isArticle bool) bool {
	const fewestTitleWords = 6
	slug := path.Base(link.Attr("href"))
	return isArticle || link.Chars > longestPagerLabel || link.Tag == atom.Link && link.Has("title") ||
		strings.Count(slug, "-") >= fewestTitleWords && !strings.ContainsAny(slug, "?0123456789")
}

// A sign is how plainly a link says that it leads to the next page.
type sign int

const (
	noSign sign = iota
	arrow
	// A nextWord may as well lead to the next post, product or slide.
	nextWord
	nextPageWords
)

// These are whole labels in lower case, without their arrows.
var (
	nextPageLabels = []string{
		"next page", "older posts", "older entries", "nächste seite", "page suivante", "página siguiente",
		"siguiente página", "próxima página", "pagina successiva", "volgende pagina", "następna strona",
		"следующая страница", "下一页", "下一頁", "下页", "后页", "次のページ", "次のページへ", "次ページ", "다음 페이지",
	}
	nextLabels = []string{
		"weiter", "nächste", "suivant", "suivante", "siguiente", "próxima", "próximo", "seguinte", "successiva",
		"avanti", "volgende", "nästa", "następna", "další", "sonraki", "далее", "дальше", "вперед",
		"вперёд", "следующая", "次へ", "次", "다음", "التالي",
	}
)

func signOf(link *dom.Node) sign {
	if link.Tag != atom.A || link.Chars > longestPagerLabel || !strings.ContainsAny(link.Attr("href"), "0123456789?") {
		return noSign
	}
	label := labelOf(link)
	if !strings.ContainsFunc(label, unicode.IsLetter) {
		label += " " + cmp.Or(link.Attr("aria-label"), link.Attr("title"), pictureLabel(link))
	}
	words := strings.ToLower(strings.TrimFunc(label, isSeparator))
	switch {
	case slices.Contains(nextPageLabels, words):
		return nextPageWords
	case slices.Contains(nextLabels, words), len(words) <= longestPagerLabel && dom.HasWord(words, "next", "older"),
		dom.HasWord(link.Attr("aria-label"), "next"):
		return nextWord
	case dom.HasWord(words, "last") || dom.HasWord(link.Attr("class"), "last"):
		return noSign
	case dom.IsCalled(link, "next"), link.Parent.Chars == link.Chars && dom.IsCalled(link.Parent, "next"):
		return nextWord
	case strings.ContainsFunc(label, isArrow), words == "more", words == "load more", words == "show more":
		return arrow
	}
	return noSign
}

func isArrow(c rune) bool {
	return c == '>' || c > unicode.MaxASCII && strings.ContainsRune("›»→❯〉＞", c)
}

func labelOf(link *dom.Node) string {
	return dom.OneLine(link.RawText(dom.Unreadable))
}

func pictureLabel(link *dom.Node) string {
	if picture := link.Find(dom.Unreadable, dom.Tagged(atom.Img)); picture != nil {
		return cmp.Or(picture.Attr("alt"), picture.Attr("title"))
	}
	return ""
}

// pagerDepth is how far a pager's links may lie below it, and longestPager bounds its text.
const pagerDepth, longestPager = 3, 200

// isAmongPageNumbers reports whether a link stands in a short row with two numbers that follow each other.
func isAmongPageNumbers(link *dom.Node) bool {
	row := link
	for depth := 0; depth < pagerDepth && row.Parent != nil && row.Parent.Chars <= longestPager; depth++ {
		row = row.Parent
	}
	return row.Find(dom.Unreadable, func(n *dom.Node) bool {
		return pageNumber(n) > 0 && followingNumber(n) != nil
	}) != nil
}

func isInPager(link *dom.Node) bool {
	for n, depth := link.Parent, 0; n != nil && depth < pagerDepth; n, depth = n.Parent, depth+1 {
		if n.Chars <= longestPager &&
			dom.IsCalled(n, "pagination", "pager", "paging", "pages", "pagelist", "pagenav", "pagenavi") {
			return true
		}
	}
	return false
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
	return n.Parent != nil && n.Parent.Linked > 0 && n.Parent.Chars > n.Chars && !n.Is(dom.TableCell) &&
		pageNumber(n) > 0 &&
		(n.Linked == 0 || n.Find(dom.Unreadable, func(part *dom.Node) bool {
			return part.Has("aria-current") || dom.IsCalled(part, "current", "active")
		}) != nil)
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

// MoreButtonAfter returns the label of a button that follows a list's last record and shows more records, or "".
func MoreButtonAfter(last *dom.Node) string {
	const deepest, mostBetween = 5, 400
	between := int32(0)
	for depth := 0; last != nil && depth < deepest; last, depth = last.Parent, depth+1 {
		for next := last.Next; next != nil && between < mostBetween; next = next.Next {
			if button := next.Find(dom.Unreadable|dom.Hidden, isMoreButton); button != nil && next.Chars < mostBetween {
				return cmp.Or(labelOf(button), button.Attr("aria-label"), "Next")
			}
			between += next.Chars
		}
	}
	return ""
}

// isMoreButton is false for a carousel's arrow, which has neither these words nor a pager around it.
func isMoreButton(n *dom.Node) bool {
	isScripted := n.Tag == atom.A && (!dom.LeavesPage(n) || dom.HasScheme(n.Attr("href"), "javascript:"))
	if n.Tag != atom.Button && !isScripted || n.Chars > longestPagerLabel {
		return false
	}
	isOff := func(n *dom.Node) bool {
		return n.Has("disabled") || n.Attr("aria-disabled") == "true" || n.HasClass(func(class string) bool {
			return strings.HasSuffix(class, "disabled")
		})
	}
	words := strings.ToLower(labelOf(n) + " " + n.Attr("aria-label"))
	saysMore := dom.HasWord(words, "more") && dom.HasWord(words, "load", "show", "results")
	saysNext := dom.HasWord(words, "next", "older") || dom.IsCalled(n, "next") || dom.IsCalled(n.Parent, "next")
	return (saysMore || saysNext && (isInPager(n) || dom.HasWord(words, "page"))) && !isOff(n) && !isOff(n.Parent)
}
