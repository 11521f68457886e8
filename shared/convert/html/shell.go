package html

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
)

const (
	// longestAppName is the text in sentences that a shell may show beside the place where its content will go.
	longestAppName = 25
	// longestShellText is all the text that it may show there, with its headings and labels.
	longestShellText = 120
	// longestNotice bounds a request to wait or to enable scripts.
	longestNotice = 300
)

// shellSigns is what a page shows, apart from its menus and banners, before its scripts have run.
type shellSigns struct {
	// text counts all the characters, and sentences those in paragraphs, lists, tables, code and links.
	text, sentences int32
	// hasPlaceholder is set by an element that stands in for content to come.
	hasPlaceholder bool
	// hasLabelledBox is set by a container with an id and no more than a name in it.
	hasLabelledBox        bool
	asksForScripts        bool
	hasHeading            bool
	hasSiteMenu, hasMedia bool
}

// isShell reports whether a page is empty until its scripts run. It errs towards no, since a yes
// costs the user a browser call.
func isShell(doc *page) bool {
	if !hasProgram(doc) {
		return false
	}
	var signs shellSigns
	doc.body.walk(0, signs.visit)
	switch {
	case signs.text > longestShellText, signs.sentences > longestAppName:
		return false
	case signs.hasPlaceholder:
		return true
	case signs.sentences > 0:
		return false
	case signs.asksForScripts:
		return true
	case signs.hasMedia, signs.hasHeading:
		return false
	}
	return signs.hasLabelledBox || signs.text == 0 && !signs.hasSiteMenu
}

func (s *shellSigns) visit(n *node) (descend bool) {
	switch {
	case s.text > longestShellText:
	case n.isText:
		s.addText(n)
	case n.tag == atom.Body:
		return true
	case isRenderedFrame(n):
		s.sentences += longestAppName + 1
	case isMedia(n):
		s.hasMedia = s.hasMedia || n.marks&hidden == 0
	case n.marks&unreadable != 0:
	case n.tag == atom.Noscript:
		// A long fallback is the content itself. A short one may be about a widget only.
		if n.chars > longestNotice && !isNotice(n) {
			s.text += n.chars
		}
		s.asksForScripts = s.asksForScripts || isNotice(n)
	case isLandmark(n), isConsent(n), n.tag == atom.Header && n.parent.tag != atom.Article && !isMain(n.parent):
		s.hasSiteMenu = s.hasSiteMenu || n.chars > 0
	case isNotice(n), isSpinner(n):
		s.hasPlaceholder = true
	case n.chars == 0 && isMountPoint(n):
		isFilled := n.find(0, isMedia) != nil
		s.hasPlaceholder, s.hasMedia = s.hasPlaceholder || !isFilled, s.hasMedia || isFilled
	default:
		return true
	}
	return false
}

func (s *shellSigns) addText(text *node) {
	if text.chars == 0 {
		return
	}
	s.text += text.chars
	holder := text.parent
	for !holder.is(block) && holder.tag != atom.A && holder.parent != nil {
		holder = holder.parent
	}
	switch {
	case holder.is(heading):
		s.hasHeading = true
	case holder.tag != atom.Div && !isMain(holder), endsSentence(text.data), strings.ContainsAny(text.data, "0123456789"):
		s.sentences += text.chars
	case holder.has("id") && holder.chars <= 2*longestAppName:
		s.hasLabelledBox = true
	}
}

func hasProgram(doc *page) bool {
	return slices.ContainsFunc(doc.declarations, isProgram)
}

func isProgram(n *node) bool {
	scriptType := strings.ToLower(n.attr("type"))
	return n.tag == atom.Script && (scriptType == "" || scriptType == "module" || strings.Contains(scriptType, "script"))
}

// isMedia reports whether an element can be a page's whole content without any text.
func isMedia(n *node) bool {
	switch n.tag {
	case atom.Img, atom.Video, atom.Audio, atom.Iframe, atom.Frame, atom.Embed, atom.Object, atom.Canvas, atom.Form:
		return n.chars == 0
	}
	return false
}

// isMountPoint knows the elements that script frameworks render into.
func isMountPoint(n *node) bool {
	switch strings.ToLower(strings.TrimLeft(n.attr("id"), "_")) {
	case "root", "app", "next", "nuxt", "gatsby", "svelte", "react-root", "app-root", "mount", "content", "main":
		return true
	}
	isCustomElement := n.tag == 0 && strings.Contains(n.name(), "-")
	return isMain(n) || isCustomElement && (n.parent.tag == atom.Body || isMain(n.parent) || n.name() == "app-root")
}

// isSpinner reports whether an element only shows that something is on its way.
func isSpinner(n *node) bool {
	return n.chars <= 2*longestAppName && !n.is(heading) && (n.attr("aria-busy") == "true" || n.attr("role") == "progressbar" ||
		isCalled(n, "spinner", "skeleton", "loading", "loader", "preloader", "splash"))
}

// isNotice reports whether an element's own text only asks the reader to wait or to enable scripts.
// Most languages trail off in dots for the one, and name JavaScript for the other.
func isNotice(n *node) bool {
	if n.chars == 0 || n.chars > longestNotice {
		return false
	}
	if n.tag != atom.Noscript {
		for child := range n.children(unreadable) {
			if child.chars > 0 && (child.is(block) || child.chars == n.chars && !child.isText) {
				return false
			}
		}
	}
	text := strings.ToLower(oneLine(n.rawText(unreadable)))
	switch strings.TrimFunc(text, func(c rune) bool { return !unicode.IsLetter(c) }) {
	case "loading", "please wait", "loading, please wait":
		return true
	}
	const longestWait = 80
	if n.chars <= longestWait && (strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")) {
		return true
	}
	namesScripts := strings.Contains(text, "javascript") || strings.Contains(text, "enable js")
	return namesScripts && (n.tag == atom.Noscript || !n.is(heading) && n.tag != atom.A && n.tag != atom.Li && !isCode(n) && asksToEnable(text))
}

// asksToEnable knows the stems of "enable", "activate" and "required" in widely used languages.
func asksToEnable(text string) bool {
	stems := []string{
		"enabl", "disabl", "turn on", "requir", "not available", "activ", "aktiv", "ativ", "attiv", "abilit", "włącz",
		"включ", "увімк", "有効", "启用", "啟用", "开启", "활성", "تفعيل", "تمكين",
	}
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) })
}
