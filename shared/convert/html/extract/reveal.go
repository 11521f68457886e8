package extract

import (
	"strings"

	"foura-mcp/shared/convert/html/dom"
)

// Reveal shows what a reader sees once the page has loaded, or after a click. Content does so by itself.
func Reveal(doc *dom.Page, genre Genre) {
	x := extraction{doc: doc, body: doc.Body, genre: genre, root: doc.Body, omit: unseen | boilerplate, isWhole: true}
	for _, pass := range passes[:revealingPasses] {
		pass(&x)
	}
}

// HasOneSubject reports whether a page says that it is an article, or about one product.
func HasOneSubject(doc *dom.Page, genre Genre) bool {
	return genre == article || productOf(doc).priceRange() != "" || strings.HasSuffix(meta(doc, "og:type"), "product")
}
