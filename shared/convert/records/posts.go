package records

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// This file reads a thread's posts and an article's comments. They have no title, their text may hold any markup,
// and the names, dates and links around it are mostly those of other things.

// postKeys are given post by post, so that no slot may have one.
var postKeys = []string{"author", "date", "text"}

// bodiesOf returns the elements that hold what each person wrote, or nil if the records are not posts.
func (p *page) bodiesOf(items []item) map[*dom.Node]bool {
	bodies, cards := map[*dom.Node]bool{}, 0
	for _, it := range items {
		if !p.isThread && !isCalledPost(it[0]) {
			continue
		}
		if body := bodyOf(it[0]); body != nil {
			bodies[body] = true
		}
		if it[0].Find(unseen, isLinkedTitle) != nil {
			cards++
		}
	}
	if len(bodies) == 0 || 10*len(bodies) < 7*len(items) || 2*cards > len(items) {
		return nil
	}
	return bodies
}

func isCalledPost(n *dom.Node) bool {
	const deepest = 3
	for depth := 0; n != nil && n.Tag != atom.Body && depth < deepest; n, depth = n.Parent, depth+1 {
		if dom.IsCalled(n, postWords...) {
			return true
		}
	}
	return false
}

// bodyOf asks the microdata, then the classes of written text, and then takes the largest part called the content.
func bodyOf(post *dom.Node) (body *dom.Node) {
	for _, isBody := range []func(*dom.Node) bool{
		func(n *dom.Node) bool { return n.Attr("itemprop") == "text" },
		func(n *dom.Node) bool { return dom.IsCalled(n, writtenWords...) },
	} {
		if body = post.Find(unseen, func(n *dom.Node) bool { return n != post && isBody(n) }); body != nil {
			return body
		}
	}
	post.Walk(unseen, func(n *dom.Node) bool {
		isBody := n != post && n.Is(dom.Block) && n.Chars > 0 && dom.IsCalled(n, bodyWords...) && !holdsByline(n)
		if isBody && (body == nil || n.Chars > body.Chars) {
			body = n
		}
		return !isBody
	})
	return body
}

// holdsByline reports whether an element has a time or an author, other than those of a quotation.
func holdsByline(part *dom.Node) (found bool) {
	part.Walk(unseen, func(n *dom.Node) bool {
		found = found || !n.IsText && (isTime(n) || dom.IsCalled(n, bylineWords...))
		return !found && n.Tag != atom.Blockquote
	})
	return found
}

// isLinkedTitle tells a card from a post, whose subject leads at most to its place in the thread.
func isLinkedTitle(n *dom.Node) bool {
	if n.IsText || n.Chars == 0 || !n.Is(dom.Heading) && knownName(n) != "title" ||
		dom.Enclosing(n, dom.Tagged(atom.Blockquote)) != nil {
		return false
	}
	link := cmp.Or(n.Find(unseen, isLink), dom.Enclosing(n, isLink))
	return link != nil && !isPerson(link, nil) && !strings.Contains(link.Attr("href"), "#")
}

// isPerson reports whether the markup around a node, up to a record's element, says that it names the writer.
func isPerson(n, root *dom.Node) bool {
	const deepest = 4
	for depth := 0; n != nil && n != root && depth < deepest; n, depth = n.Parent, depth+1 {
		if n.Attr("itemprop") == "author" || knownName(n) == "author" || isLink(n) && isProfile(n) {
			return true
		}
	}
	return false
}

// markPost finds who wrote a post and when.
func markPost(pieces []piece, root *dom.Node) {
	markBest(pieces, "author", func(i int, p piece) int {
		// An avatar may be drawn as an initial.
		if p.kind != words || p.label != "" || len([]rune(p.text)) < 2 || !isLabel(p.text) || isAction(p) ||
			p.slot.isFiller() {
			return 0
		}
		isDeclared := around(p.node, func(n *dom.Node) bool { return n.Attr("itemprop") == "author" }) != nil
		return points(i == 0) + points(isDeclared) + 2*points(isPerson(p.node, root))
	})
	markBest(pieces, "date", func(_ int, p piece) int {
		if p.kind != date && p.slot.name != "date" || dom.HasWord(p.label+" "+p.text, otherDateWords...) {
			return 0
		}
		return 1 + points(p.label == "" && p.node.Tag != atom.Dd) + points(p.label == "" && isTime(p.node))
	})
	for i := range pieces {
		if p := &pieces[i]; p.key == "date" {
			p.text = strings.TrimLeft(p.text, "» ")
		}
	}
}

// markBest gives a key to the first piece with the most merit, and drops the pieces that repeat it.
func markBest(pieces []piece, key string, meritOf func(int, piece) int) {
	best, most := -1, 0
	for i, p := range pieces {
		if p.key != "" {
			continue
		}
		// The first post may have the thread's latest writer and date too, in a place that no other post has.
		if merit := meritOf(i, p) * min(len(p.slot.records), 2); merit > most {
			best, most = i, merit
		}
	}
	for i := range pieces {
		if i == best {
			pieces[i].key = key
		} else if best >= 0 && pieces[i].key == "" && pieces[i].text == pieces[best].text {
			pieces[i].key = dropped
		}
	}
}

// permalink is the address of the post itself: a link on its date or number, or else its anchor.
func (p *page) permalink(root *dom.Node, pieces []piece) string {
	var link *dom.Node
	if i := slices.IndexFunc(pieces, func(p piece) bool { return p.key == "date" }); i >= 0 {
		link = cmp.Or(pieces[i].link, around(pieces[i].node, dom.Tagged(atom.A)))
	}
	link = cmp.Or(link, root.Find(unseen, func(n *dom.Node) bool {
		if n.Tag != atom.A || n.Chars > longestAmount {
			return false
		}
		number, isNumber := strings.CutPrefix(strings.TrimSpace(n.RawText(unseen)), "#")
		return isNumber && number != "" && number == digitsOf(number) && isLink(n) && !dom.IsCalled(n, "mention")
	}))
	if link != nil && len(link.Attr("href")) > len("#") {
		return p.address(link)
	}
	for n := root; n != nil && 10*n.Chars <= 11*root.Chars; n = n.Parent {
		if id := n.Attr("id"); id != "" {
			address, _, _ := strings.Cut(p.options.URL, "#")
			return dom.Resolve(p.base, address+"#"+id)
		}
	}
	return ""
}
