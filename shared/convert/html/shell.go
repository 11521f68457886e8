package html

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
)

const (
	// longestAppName is the text that a shell may show beside the place where its content will go.
	longestAppName = 25
	// longestNotice bounds a request to wait or to enable scripts.
	longestNotice = 300
)

// isShell errs towards no, since a yes costs the user a browser call.
func isShell(doc *page) bool {
	if !slices.ContainsFunc(doc.declarations, isProgram) {
		return false
	}
	var substance int32
	var awaitsContent, hasFrame, hasMedia bool
	doc.body.walk(0, func(n *node) bool {
		switch {
		case substance > longestAppName:
		case n.isText:
			substance += n.chars
		case isMedia(n):
			hasMedia = true
		case n.marks&unreadable != 0:
		case n.tag == atom.Noscript:
			// A long fallback is the content itself. A short one may be about a widget only.
			if n.chars > longestNotice && !isNotice(n) {
				substance += n.chars
			}
		case n != doc.body && (isLandmark(n) || n.tag == atom.Header):
			hasFrame = hasFrame || n.chars > 0
		case isNotice(n):
			awaitsContent = true
		case n.chars == 0 && isMountPoint(n):
			isFilled := n.find(0, isMedia) != nil
			awaitsContent, hasMedia = awaitsContent || !isFilled, hasMedia || isFilled
		default:
			return true
		}
		return false
	})
	if awaitsContent {
		return substance <= longestAppName
	}
	return substance == 0 && !hasFrame && !hasMedia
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
	case "root", "app", "next", "nuxt", "gatsby", "svelte", "react-root", "app-root", "mount":
		return true
	}
	return n.name() == "app-root" || isMain(n)
}

// isNotice reports whether an element's own text only asks the reader to wait or to enable scripts.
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
	if strings.HasPrefix(text, "loading") && (strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")) {
		return true
	}
	return slices.ContainsFunc(scriptRequests[:], func(request string) bool { return strings.Contains(text, request) })
}

var scriptRequests = [...]string{
	"enable javascript", "enable js", "turn on javascript", "requires javascript", "javascript is required",
	"javascript enabled", "javascript is disabled", "javascript must be enabled", "javascript is not available",
}
