package extract

import (
	"net/url"
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/metadata"
)

// A Genre is the kind of page that a page says it is.
type Genre int

const (
	undeclared Genre = iota
	article
	thread
	// merchandise is a page about one product.
	merchandise
	// A recipe has its ingredients and times beside its running text.
	recipe
)

// GenreOf never gives merchandise, which takes a declared price.
func GenreOf(doc *dom.Page, address *url.URL) Genre {
	schemas := []string{doc.Root.Attr("itemtype")}
	for _, n := range doc.Declarations {
		if dom.IsLinkedData(n) && n.First != nil {
			schemas = append(schemas, n.First.Data)
		}
	}
	doc.Body.Walk(dom.Unreadable, func(n *dom.Node) bool {
		if itemType := n.Attr("itemtype"); itemType != "" {
			schemas = append(schemas, itemType+`"`)
		}
		return doc.HasMicrodata
	})
	declares := func(schemaType string) bool {
		return slices.ContainsFunc(schemas, func(s string) bool { return strings.Contains(s, schemaType) })
	}
	switch {
	case declares("DiscussionForumPosting"), declares("QAPage"), isForumAddress(address):
		return thread
	case declares(`"recipeIngredient"`), declares(`/Recipe"`):
		return recipe
	case declares(`"Product"`), declares(`/Product"`), isBlogIndex(doc.Body):
		return undeclared // Shops and blogs often call every page an article as well.
	case declares(`Article"`), declares("BlogPosting"), !isBlogPage(doc.Body) && metadata.Value(doc, "og:type") == "article":
		return article
	}
	return undeclared
}

// isBlogIndex knows the classes that WordPress gives to a front page and to lists of posts.
func isBlogIndex(body *dom.Node) bool {
	return !dom.IsCalled(body, "postid", "single") &&
		body.HasClass(func(class string) bool { return class == "archive" || class == "home" || class == "search-results" })
}

// isBlogPage knows the class that WordPress gives to what is not a post, which its plug-ins call an article all the same.
func isBlogPage(body *dom.Node) bool {
	return body.HasClass(func(class string) bool { return strings.HasPrefix(class, "page-id-") })
}

func isForumAddress(address *url.URL) bool {
	if address == nil {
		return false
	}
	parts := strings.FieldsFunc(address.Host+address.Path, func(c rune) bool { return c == '.' || c == '/' })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(forumWords, part) })
}

// HasOneSubject reports whether a page says that it is an article, or about one product.
func HasOneSubject(doc *dom.Page, genre Genre) bool {
	return genre.IsArticle() || metadata.ProductOf(doc).PriceRange() != "" || strings.HasSuffix(metadata.Value(doc, "og:type"), "product")
}

// IsArticle reports whether a page says that it is one text among others, as a story or a recipe is.
func (g Genre) IsArticle() bool { return g == article || g == recipe }

// IsThread reports whether a page is a forum's.
func (g Genre) IsThread() bool { return g == thread }
