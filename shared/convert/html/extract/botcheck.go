package extract

import (
	"bytes"
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

const (
	// longestCheckText and mostCheckLinks bound what a bot check shows: an explanation, and links to its maker.
	longestCheckText = 1500
	mostCheckLinks   = 8
	// longestCheckSource spares the search of an application's inline scripts.
	longestCheckSource = 256 << 10
)

// IsBotCheck reports whether a page is a test for robots. Such a page has little text and none of a
// site's menus or forms, and it holds a challenge. Its words do not matter, so any language will do.
func IsBotCheck(doc *dom.Page, source []byte) bool {
	if doc.Body.Chars > longestCheckText {
		return false
	}
	var links, fields int
	var hasChallenge, hasMenu bool
	doc.Root.Walk(0, func(n *dom.Node) bool {
		switch {
		case n.IsText:
		case n.Tag == atom.A && n.Has("href"):
			links++
		case n.Tag == atom.Nav, n.Tag == atom.Article, n.Tag == atom.Pre:
			hasMenu = hasMenu || n.Chars > 0
		case isFormField(n):
			fields++
		default:
			hasChallenge = hasChallenge || isChallenge(n)
		}
		return true
	})
	if hasMenu || links > mostCheckLinks || fields > 0 {
		return false
	}
	return hasChallenge || len(source) <= longestCheckSource && hasProgram(doc) && runsChallenge(doc, source)
}

// isFormField reports whether an element asks the reader for something other than a captcha's answer.
func isFormField(n *dom.Node) bool {
	if n.Tag != atom.Input && n.Tag != atom.Textarea && n.Tag != atom.Select {
		return false
	}
	switch strings.ToLower(n.Attr("type")) {
	case "hidden", "submit", "button", "checkbox", "image":
		return false
	}
	return !namesCaptcha(n.Attr("name") + n.Attr("id"))
}

func namesCaptcha(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "captcha") || strings.Contains(name, "turnstile")
}

// isChallenge reports whether an element is a captcha, or the script or form of a proof of work.
// A script's address proves nothing, since healthy pages load the same ones.
func isChallenge(n *dom.Node) bool {
	name := n.Attr("id") + " " + n.Attr("class") + " " + n.Attr("action")
	switch n.Tag {
	case atom.Iframe:
		// An invisible reCAPTCHA watches a healthy page.
		address := n.Attr("src")
		return (namesCaptcha(address) || strings.Contains(address, "_Incapsula_Resource")) && !strings.Contains(address, "invisible") &&
			!strings.Contains(address, "/bframe") && !strings.Contains(address, "/aframe")
	case atom.Script:
		return !n.Has("src") && dom.HasWord(name, "challenge")
	case atom.Form:
		return namesCaptcha(name) || dom.HasWord(name, "challenge")
	case atom.Link, atom.Style, atom.Meta:
		return false
	}
	isWidget := !n.Is(dom.Heading) && n.Tag != atom.A && n.Prose == 0 && !strings.Contains(name, "grecaptcha-")
	return isWidget && namesCaptcha(name) || n.Chars == 0 && dom.HasWord(n.Attr("id"), "challenge")
}

// runsChallenge reports whether a page's scripts earn a cookie, or make the reader wait, and then leave it.
func runsChallenge(doc *dom.Page, source []byte) bool {
	if holdsAny(source, "_cf_chl_opt", "gokuProps", "captcha-delivery.com", "bm-verify", "/orchestrate/chl_") {
		return true
	}
	if !leavesByScript(doc, source) {
		return false
	}
	explainsWait := doc.Body.Prose > 0 && doc.Body.Find(unseen, func(n *dom.Node) bool {
		return !n.IsText && n.Tag != atom.Body && (isSpinner(n) || isNotice(n))
	}) != nil
	return explainsWait || holdsAny(source, "document.cookie=", "document.cookie =")
}

// leavesByScript reports whether a page with only a few lines to read goes on to another by itself.
// A consent banner or a language switch would wait for a click.
func leavesByScript(doc *dom.Page, source []byte) bool {
	return doc.Body.Chars <= 2*longestNotice && len(source) <= longestCheckSource && !doc.Body.Marked(dom.HoldsButton|dom.HoldsField|dom.HoldsVerbatim) &&
		holdsAny(source, "location.reload(", "location.replace(", "location.assign(", "location.href=", "location.href = ", ".location=", ".location = ") &&
		!holdsAny(source, "click", "onchange", "top.location")
}

func holdsAny(source []byte, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(source, []byte(part)) })
}
