package extract

import (
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

const (
	// longestAppName is the text in sentences that a shell may show beside the place where its content will go.
	longestAppName = 25
	// longestShellText is all the text that it may show there, with its headings and labels.
	longestShellText = 120
	// longestWait bounds a request to wait, and longestNotice one to enable scripts.
	longestWait   = 80
	longestNotice = 300
)

// shellSigns is what a page shows, apart from its menus and banners, before its scripts have run.
type shellSigns struct {
	// text counts the characters outside links, and sentences those of them that are not headings or names.
	text, sentences, links int32
	// hasPlaceholder is set by an element that stands in for content to come, and hasAppRoot by a framework's.
	hasPlaceholder, hasAppRoot bool
	// hasEmptyBox is set by an empty child of the body that has an id.
	hasEmptyBox bool
	// hasNamedBox is set by a container with no more than a name in it.
	hasNamedBox                       bool
	asksForScripts                    bool
	hasHeading, hasSiteMenu, hasMedia bool
	// smallIDs are those of the first elements with little or no text, which a script might fill.
	smallIDs []string
}

// IsShell reports whether a page is empty until its scripts run. It errs towards no, since a yes
// costs the user a browser call.
func IsShell(doc *dom.Page, source []byte) bool {
	if !hasProgram(doc) {
		return false
	}
	var signs shellSigns
	doc.Body.Walk(0, signs.visit)
	// A link or two, such as one that leads back, is all that some shells have beside the box that their script fills.
	if signs.hasEmptyBox && signs.text == 0 && signs.links <= longestWait && !signs.hasMedia && slices.ContainsFunc(doc.Declarations, isOwnProgram) {
		return true
	}
	if !signs.hasAppRoot || signs.links > longestShellText {
		signs.text += signs.links
		signs.sentences += signs.links
	}
	switch {
	case !signs.hasSiteMenu && leavesByScript(doc, source):
		return true
	case signs.text > longestShellText:
		return false
	case signs.sentences <= longestWait && isFilledByScript(signs.smallIDs, source):
		return true
	case signs.hasPlaceholder:
		return signs.sentences <= longestAppName
	case signs.sentences > 0:
		return false
	case signs.asksForScripts:
		return true
	case signs.hasMedia, signs.hasHeading:
		return false
	}
	return signs.hasNamedBox && slices.ContainsFunc(doc.Declarations, isOwnProgram) || signs.text == 0 && !signs.hasSiteMenu
}

func (s *shellSigns) visit(n *dom.Node) (descend bool) {
	switch {
	case s.text > longestShellText, s.links > 2*longestNotice:
	case n.IsText:
		s.addText(n)
	case n.Tag == atom.Body:
		return true
	case isRenderedFrame(n):
		s.text += longestShellText + 1
	case isMedia(n):
		s.hasMedia = s.hasMedia || !n.Marked(dom.Hidden)
	case n.Marked(dom.Unreadable):
	case n.Tag == atom.Noscript:
		// A long fallback is the content itself. A short one may be about a widget only.
		if n.Chars > longestNotice && !isNotice(n) {
			s.text += n.Chars
		}
		s.asksForScripts = s.asksForScripts || isNotice(n)
	case isSiteFrame(n):
		s.hasSiteMenu = s.hasSiteMenu || n.Chars > 0
	case isNotice(n), isSpinner(n):
		s.hasPlaceholder = true
	case isAppRoot(n) && n.Chars <= longestAppName && !n.Marked(dom.HoldsHeading|dom.HoldsSentence|dom.HoldsField):
		s.hasPlaceholder, s.hasAppRoot = true, true
	case n.Chars == 0 && isMountPoint(n):
		isFilled := n.Find(0, isMedia) != nil
		s.hasPlaceholder, s.hasMedia = s.hasPlaceholder || !isFilled, s.hasMedia || isFilled
	default:
		s.addElement(n)
		return true
	}
	return false
}

func (s *shellSigns) addElement(n *dom.Node) {
	const mostIDs = 10
	if id := n.Attr("id"); id != "" && n.Is(dom.Block) && n.Tag != atom.P && n.Chars <= longestWait && len(s.smallIDs) < mostIDs {
		s.smallIDs = append(s.smallIDs, id)
	}
	s.hasEmptyBox = s.hasEmptyBox || n.Tag == atom.Div && n.First == nil && n.Has("id") && n.Parent.Tag == atom.Body && !s.hasSiteMenu
	s.hasNamedBox = s.hasNamedBox || n.Chars == 0 && isCustomElement(n)
}

func (s *shellSigns) addText(text *dom.Node) {
	if text.Chars == 0 {
		return
	}
	holder := text.Parent
	for !holder.Is(dom.Block) && holder.Tag != atom.A && holder.Parent != nil {
		holder = holder.Parent
	}
	if holder.Tag == atom.A {
		s.links += text.Chars
		return
	}
	s.text += text.Chars
	isBox := holder.Tag == atom.Div || dom.IsMain(holder)
	switch {
	case holder.Is(dom.Heading):
		s.hasHeading = true
	case !isBox, holder.Chars > 2*longestAppName, dom.EndsSentence(text.Data), strings.ContainsAny(text.Data, "0123456789"):
		s.sentences += text.Chars
	default:
		s.hasNamedBox = true
	}
}

// isSiteFrame reports whether an element is a menu, a banner or a footer, which a shell may have too.
func isSiteFrame(n *dom.Node) bool {
	isBanner := isConsent(n) || n.Chars < longestFooter && n.Tag != atom.Body && !dom.IsMain(n) && !n.Marked(dom.HoldsVerbatim) && namesConsent(n)
	return isLandmark(n) || isBanner || n.Tag == atom.Header && !isArticle(n.Parent) && !dom.IsMain(n.Parent) ||
		n.Prose < longestNotice && n.Chars > 0 && n.Chars < n.Parent.Chars && dom.IsCalled(n, siteFrameWords...)
}

// isFilledByScript reports whether an inline script writes into the page, and names one of the ids.
func isFilledByScript(ids []string, source []byte) bool {
	if len(ids) == 0 || !holdsAny(source, "innerHTML", "insertAdjacentHTML", "replaceChildren", "attachShadow") {
		return false
	}
	return slices.ContainsFunc(ids, func(id string) bool {
		return holdsAny(source, `("#`+id+`")`, `('#`+id+`')`, `Id("`+id+`")`, `Id('`+id+`')`)
	})
}

// isOwnProgram tells a script that may be the page's application from a counter of visits, which is in no hurry.
func isOwnProgram(n *dom.Node) bool {
	return isProgram(n) && (!n.Has("async") || !strings.Contains(n.Attr("src"), "//"))
}

func hasProgram(doc *dom.Page) bool {
	return slices.ContainsFunc(doc.Declarations, isProgram)
}

func isProgram(n *dom.Node) bool {
	scriptType := strings.ToLower(n.Attr("type"))
	return n.Tag == atom.Script && (scriptType == "" || scriptType == "module" || strings.Contains(scriptType, "script"))
}
