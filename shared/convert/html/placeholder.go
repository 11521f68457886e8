package html

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
)

// isMedia reports whether an element can be a page's whole content without any text.
func isMedia(n *node) bool {
	switch n.tag {
	case atom.Img, atom.Video, atom.Audio, atom.Iframe, atom.Frame, atom.Embed, atom.Object, atom.Canvas, atom.Form:
		return n.chars == 0
	}
	return false
}

// isAppRoot knows the elements that script frameworks render into.
func isAppRoot(n *node) bool {
	switch strings.ToLower(strings.TrimLeft(n.attr("id"), "_")) {
	case "root", "app", "next", "nuxt", "gatsby", "svelte", "react-root", "app-root", "mount":
		return true
	}
	return n.tag == 0 && n.name() == "app-root"
}

// isMountPoint reports whether an element stands where a page's content belongs.
func isMountPoint(n *node) bool {
	id := n.attr("id")
	return isAppRoot(n) || isMain(n) || id == "content" || id == "main" ||
		isCustomElement(n) && (n.parent.tag == atom.Body || isMain(n.parent))
}

func isCustomElement(n *node) bool {
	return n.tag == 0 && strings.Contains(n.name(), "-")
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
