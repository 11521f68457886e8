package extract

import (
	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/style"
)

// revealWaitingContent shows what a server rendered into hidden containers, for a script to move in place.
// That takes a script that has not run, and a page with nothing of its own to read without them.
func (x *extraction) revealWaitingContent() {
	body := x.body
	if !x.doc.HasHidden || 2*x.doc.MostHiddenProse < int(body.Prose) || style.IsDrawn(x.doc) {
		return
	}
	all := body.Tally
	x.measure(body, unseen)
	seen := body.Tally
	if dom.Exceeds(seen.Prose, most, all.Prose) {
		return
	}
	hasContent, asksToWait := firstImpression(body)
	isBare := seen.Prose == 0 && !dom.Exceeds(seen.Unlinked(), most, all.Unlinked()) && !hasContent
	lacksHeadline := body.Find(unseen, dom.IsHeadline) == nil
	lacksText := lacksHeadline && (seen.Prose == 0 || x.genre == article)
	x.measure(body, dom.Unreadable)
	hasScripts := asksToWait || hasProgram(x.doc)
	body.Walk(dom.Unreadable, func(n *dom.Node) bool {
		switch {
		case !n.Marked(dom.Hidden):
		case n.Tag == atom.Noscript:
			if dom.Exceeds(n.Prose, fourFifths, all.Prose) && !isNotice(n) {
				x.keep(n, scriptlessPage)
			}
		case !hasScripts || n.IsText || n.HiddenBy() >= dom.BySize && n.HiddenBy() != dom.ByOpacity || isPopup(n):
		case isBare, dom.Exceeds(n.Prose, most, all.Prose) && (lacksText || holdsPage(n, lacksHeadline)):
			x.reveal(n, waitingPage)
		}
		return true
	})
}

// firstImpression says whether a page shows a headline, a sentence or a form outside its menus, or a request to wait.
func firstImpression(body *dom.Node) (hasContent, asksToWait bool) {
	body.Walk(unseen, func(n *dom.Node) bool {
		switch {
		case hasContent, n != body && !n.IsText && isSiteFrame(n):
		case n != body && !n.IsText && (isNotice(n) || isSpinner(n)):
			asksToWait = true
		default:
			hasContent = dom.IsHeadline(n) || isFormField(n) || n.IsText && dom.EndsSentence(n.Data)
			return true
		}
		return false
	})
	return hasContent, asksToWait
}

// holdsPage reports whether an element has what only a page's main content has.
func holdsPage(n *dom.Node, mayHoldHeadline bool) bool {
	return n.Find(dom.Unreadable, func(part *dom.Node) bool {
		return dom.IsMain(part) || dom.IsHeadline(part) || isArticle(part) || mayHoldHeadline && part.Is(dom.Heading)
	}) != nil
}

// isPopup reports whether an element is shown only when something happens. Until then it is not true,
// as "This topic has been deleted" is not.
func isPopup(n *dom.Node) bool {
	return isLandmark(n) || n.Attr("role") == "alert" || n.Attr("role") == "listbox" || n.Has("popover") ||
		dom.IsCalled(n, popupWords...) && !isDropdownText(n)
}
