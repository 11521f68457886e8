package html

import (
	"slices"
	"strings"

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
	// hasNamedBox is set by a container with no more than a name in it.
	hasNamedBox                       bool
	asksForScripts                    bool
	hasHeading, hasSiteMenu, hasMedia bool
	// smallIDs are those of the first elements with little or no text, which a script might fill.
	smallIDs []string
}

// isShell reports whether a page is empty until its scripts run. It errs towards no, since a yes
// costs the user a browser call.
func isShell(doc *page, source []byte) bool {
	if !hasProgram(doc) {
		return false
	}
	var signs shellSigns
	doc.body.walk(0, signs.visit)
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
	return signs.hasNamedBox && slices.ContainsFunc(doc.declarations, isOwnProgram) || signs.text == 0 && !signs.hasSiteMenu
}

func (s *shellSigns) visit(n *node) (descend bool) {
	switch {
	case s.text > longestShellText:
	case n.isText:
		s.addText(n)
	case n.tag == atom.Body:
		return true
	case isRenderedFrame(n):
		s.text += longestShellText + 1
	case isMedia(n):
		s.hasMedia = s.hasMedia || !n.marked(hidden)
	case n.marked(unreadable):
	case n.tag == atom.Noscript:
		// A long fallback is the content itself. A short one may be about a widget only.
		if n.chars > longestNotice && !isNotice(n) {
			s.text += n.chars
		}
		s.asksForScripts = s.asksForScripts || isNotice(n)
	case isSiteFrame(n):
		s.hasSiteMenu = s.hasSiteMenu || n.chars > 0
	case isNotice(n), isSpinner(n):
		s.hasPlaceholder = true
	case isAppRoot(n) && n.chars <= longestAppName && !n.marked(holdsHeading|holdsSentence|holdsField):
		s.hasPlaceholder, s.hasAppRoot = true, true
	case n.chars == 0 && isMountPoint(n):
		isFilled := n.find(0, isMedia) != nil
		s.hasPlaceholder, s.hasMedia = s.hasPlaceholder || !isFilled, s.hasMedia || isFilled
	default:
		s.addElement(n)
		return true
	}
	return false
}

func (s *shellSigns) addElement(n *node) {
	const mostIDs = 10
	if id := n.attr("id"); id != "" && n.is(block) && n.tag != atom.P && n.chars <= longestWait && len(s.smallIDs) < mostIDs {
		s.smallIDs = append(s.smallIDs, id)
	}
	s.hasNamedBox = s.hasNamedBox || n.chars == 0 && isCustomElement(n)
}

func (s *shellSigns) addText(text *node) {
	if text.chars == 0 {
		return
	}
	holder := text.parent
	for !holder.is(block) && holder.tag != atom.A && holder.parent != nil {
		holder = holder.parent
	}
	if holder.tag == atom.A {
		s.links += text.chars
		return
	}
	s.text += text.chars
	isBox := holder.tag == atom.Div || isMain(holder)
	switch {
	case holder.is(heading):
		s.hasHeading = true
	case !isBox, holder.chars > 2*longestAppName, endsSentence(text.data), strings.ContainsAny(text.data, "0123456789"):
		s.sentences += text.chars
	default:
		s.hasNamedBox = true
	}
}

// isSiteFrame reports whether an element is a menu, a banner or a footer, which a shell may have too.
func isSiteFrame(n *node) bool {
	return isLandmark(n) || isConsent(n) || n.tag == atom.Header && !isArticle(n.parent) && !isMain(n.parent) ||
		n.prose < longestNotice && n.chars > 0 && n.chars < n.parent.chars && isCalled(n, "footer", "nav", "navbar", "navigation")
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
func isOwnProgram(n *node) bool {
	return isProgram(n) && (!n.has("async") || !strings.Contains(n.attr("src"), "//"))
}

func hasProgram(doc *page) bool {
	return slices.ContainsFunc(doc.declarations, isProgram)
}

func isProgram(n *node) bool {
	scriptType := strings.ToLower(n.attr("type"))
	return n.tag == atom.Script && (scriptType == "" || scriptType == "module" || strings.Contains(scriptType, "script"))
}
