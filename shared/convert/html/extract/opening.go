package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// This file keeps what stands between a page's headline and its content, such as a standfirst.

// eachBetween visits what follows the headline and comes before end, less what is marked as omit.
// It goes below an element if visit returns true.
func (x *extraction) eachBetween(end *dom.Node, omit dom.Mark, visit func(*dom.Node) bool) {
	holdsEnd := dom.Lineage(end)
	hasStarted, hasEnded := false, false
	x.body.Walk(unseen, func(n *dom.Node) bool {
		switch {
		case hasEnded, n == end:
			hasEnded = true
		case n == x.headline:
			hasStarted = true
		case holdsEnd[n], x.holdsHeadline[n]:
			return true
		case hasStarted && n.Chars > 0 && !n.Marked(omit):
			return visit(n)
		}
		return false
	})
}

// keepIntroduction puts back the prose between a headline that is outside the root, and the root.
func (x *extraction) keepIntroduction() {
	x.eachBetween(x.root, x.omit, func(n *dom.Node) bool {
		isProse := dom.Exceeds(n.Prose, most, n.Chars) || n.Tag == atom.P && !isMostlyLinks(n)
		if isProse && !n.Marked(dom.HoldsField|dom.HoldsTeaser) && x.keep(n, introduction) {
			x.before = append(x.before, n)
		}
		return false
	})
}

// openingOf lists the prose between an article's headline and its running text, unless the text repeats it.
// One short line there is a subtitle, which only restates the story.
func (x *extraction) openingOf(text *dom.Node) []*dom.Node {
	const longestSubtitle, compared, searched = 140, 50, 3000
	parts := x.proseBefore(text)
	if totalChars(parts) <= longestSubtitle {
		return nil
	}
	said, previous := dom.OneLine(text.RawText(x.omit)), ""
	parts = slices.DeleteFunc(parts, func(n *dom.Node) bool {
		words := dom.OneLine(n.RawText(x.omit | aside))
		isSentence := n.Marked(dom.HoldsSentence) || n.Is(dom.Heading) || dom.EndsSentence(strings.TrimRight(words, `"”“»«)`))
		isRepeat := words == previous
		previous = words
		return !isSentence || isRepeat || len(words) < compared ||
			n.Chars < longestTeaser && strings.Contains(said[:min(len(said), searched)], words[:compared])
	})
	if totalChars(parts) <= longestSubtitle {
		return nil
	}
	return parts
}

// proseBefore passes over captions, teasers and the words of a form.
func (x *extraction) proseBefore(text *dom.Node) (parts []*dom.Node) {
	previous := x.headline
	x.eachBetween(text, x.omit|aside, func(n *dom.Node) bool {
		next := dom.NextReadable(n)
		hasOwnLine := (previous.Parent != n.Parent || previous.Is(dom.Block)) && (next == nil || next.Is(dom.Block))
		switch previous = n; {
		case n.Unlinked() < dom.ShortestProse, n.Tag == atom.Figure, isTeaser(n):
		case !n.Is(dom.Block) && n.Prose == 0 && hasOwnLine, n.Tag == atom.P && !isMostlyLinks(n),
			dom.Exceeds(n.Prose, fourFifths, n.Chars) && !n.Marked(dom.HoldsPicture|dom.HoldsField|dom.HoldsButton):
			parts = append(parts, n)
		default:
			return n.Chars > longestPitch || !n.Marked(dom.HoldsField)
		}
		return false
	})
	return parts
}

func totalChars(nodes []*dom.Node) (chars int32) {
	for _, n := range nodes {
		chars += n.Chars
	}
	return chars
}

// include widens the root to hold n, and takes n out of what was set aside. All else that this gains is set aside.
func (x *extraction) include(n *dom.Node, why *rule) {
	if !x.applies(why) {
		return
	}
	setAside := func(parent, kept *dom.Node) {
		for child := range parent.Children(x.omit) {
			if child != kept {
				x.drop(child, besideArticle)
			}
		}
		x.keep(parent, why)
	}
	for ; !x.root.Holds(n); x.root = x.root.Parent {
		setAside(x.root.Parent, x.root)
	}
	var outermost *dom.Node
	for part := n; part != x.root; part = part.Parent {
		if part.Marked(aside) {
			outermost = part
		}
	}
	x.keep(n, why)
	for part := n; outermost != nil && part != outermost; part = part.Parent {
		setAside(part.Parent, part)
	}
}
