package extract

import (
	"slices"
	"strings"
	"unicode"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// isMedia reports whether an element can be a page's whole content without any text.
func isMedia(n *dom.Node) bool {
	switch n.Tag {
	case atom.Img, atom.Video, atom.Audio, atom.Iframe, atom.Frame, atom.Embed, atom.Object, atom.Canvas, atom.Form:
		return n.Chars == 0
	}
	return false
}

// isAppRoot knows the elements that script frameworks render into.
func isAppRoot(n *dom.Node) bool {
	switch strings.ToLower(strings.TrimLeft(n.Attr("id"), "_")) {
	case "root", "app", "next", "nuxt", "gatsby", "svelte", "react-root", "app-root", "mount":
		return true
	}
	return n.Tag == 0 && n.Name() == "app-root"
}

// isMountPoint reports whether an element stands where a page's content belongs.
func isMountPoint(n *dom.Node) bool {
	id := n.Attr("id")
	return isAppRoot(n) || dom.IsMain(n) || id == "content" || id == "main" ||
		isCustomElement(n) && (n.Parent.Tag == atom.Body || dom.IsMain(n.Parent))
}

func isCustomElement(n *dom.Node) bool {
	return n.Tag == 0 && strings.Contains(n.Name(), "-")
}

// isSpinner reports whether an element only shows that something is on its way.
func isSpinner(n *dom.Node) bool {
	return n.Chars <= 2*longestAppName && !n.Is(dom.Heading) && (n.Attr("aria-busy") == "true" || n.Attr("role") == "progressbar" ||
		dom.IsCalled(n, spinnerWords...))
}

// isNotice reports whether an element's own text only asks the reader to wait or to enable scripts.
// Most languages trail off in dots for the one, and name JavaScript for the other.
func isNotice(n *dom.Node) bool {
	if n.Chars == 0 || n.Chars > longestNotice {
		return false
	}
	if n.Tag != atom.Noscript {
		for child := range n.Children(dom.Unreadable) {
			if child.Chars > 0 && (child.Is(dom.Block) || child.Chars == n.Chars && !child.IsText) {
				return false
			}
		}
	}
	text := strings.ToLower(dom.OneLine(n.RawText(dom.Unreadable)))
	switch strings.TrimFunc(text, func(c rune) bool { return !unicode.IsLetter(c) }) {
	case "loading", "please wait", "loading, please wait":
		return true
	}
	if n.Chars <= longestWait && (strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")) {
		return true
	}
	namesScripts := strings.Contains(text, "javascript") || strings.Contains(text, "enable js")
	return namesScripts && (n.Tag == atom.Noscript || !n.Is(dom.Heading) && n.Tag != atom.A && n.Tag != atom.Li && !dom.IsCode(n) && asksToEnable(text))
}

// asksToEnable knows the stems of "enable", "activate" and "required" in widely used languages.
func asksToEnable(text string) bool {
	stems := []string{
		"enabl", "disabl", "turn on", "requir", "not available", "activ", "aktiv", "ativ", "attiv", "abilit", "włącz",
		"включ", "увімк", "有効", "启用", "啟用", "开启", "활성", "تفعيل", "تمكين",
	}
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) })
}
