package html

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

const (
	// longestCheckText and mostCheckLinks bound what a bot check shows: an explanation, and links to its maker.
	longestCheckText = 1500
	mostCheckLinks   = 8
	// longestCheckSource spares the search of an application's inline scripts.
	longestCheckSource = 256 << 10
)

// isBotCheck reports whether a page is a test for robots. Such a page has little text and none of a
// site's menus or forms, and it holds a challenge. Its words do not matter, so any language will do.
func isBotCheck(doc *page, source []byte) bool {
	if doc.body.chars > longestCheckText {
		return false
	}
	var links, fields int
	var hasChallenge, hasMenu bool
	doc.root.walk(0, func(n *node) bool {
		switch {
		case n.isText:
		case n.tag == atom.A && n.has("href"):
			links++
		case n.tag == atom.Nav, n.tag == atom.Article, n.tag == atom.Pre:
			hasMenu = hasMenu || n.chars > 0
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
func isFormField(n *node) bool {
	if n.tag != atom.Input && n.tag != atom.Textarea && n.tag != atom.Select {
		return false
	}
	switch strings.ToLower(n.attr("type")) {
	case "hidden", "submit", "button", "checkbox", "image":
		return false
	}
	return !namesCaptcha(n.attr("name") + n.attr("id"))
}

func namesCaptcha(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "captcha") || strings.Contains(name, "turnstile")
}

// isChallenge reports whether an element is a captcha, or the script or form of a proof of work.
// A script's address proves nothing, since healthy pages load the same ones.
func isChallenge(n *node) bool {
	name := n.attr("id") + " " + n.attr("class") + " " + n.attr("action")
	switch n.tag {
	case atom.Iframe:
		// An invisible reCAPTCHA watches a healthy page.
		address := n.attr("src")
		return (namesCaptcha(address) || strings.Contains(address, "_Incapsula_Resource")) && !strings.Contains(address, "invisible") &&
			!strings.Contains(address, "/bframe") && !strings.Contains(address, "/aframe")
	case atom.Script:
		return !n.has("src") && hasWord(name, "challenge")
	case atom.Form:
		return namesCaptcha(name) || hasWord(name, "challenge")
	case atom.Link, atom.Style, atom.Meta:
		return false
	}
	isWidget := !n.is(heading) && n.tag != atom.A && n.prose == 0 && !strings.Contains(name, "grecaptcha-")
	return isWidget && namesCaptcha(name) || n.chars == 0 && hasWord(n.attr("id"), "challenge")
}

// runsChallenge reports whether a page's scripts earn a cookie, or make the reader wait, and then leave it.
func runsChallenge(doc *page, source []byte) bool {
	if holdsAny(source, "_cf_chl_opt", "gokuProps", "captcha-delivery.com", "bm-verify", "/orchestrate/chl_") {
		return true
	}
	if !leavesByScript(doc, source) {
		return false
	}
	explainsWait := doc.body.prose > 0 && doc.body.find(unreadable|hidden, func(n *node) bool {
		return !n.isText && n.tag != atom.Body && (isSpinner(n) || isNotice(n))
	}) != nil
	return explainsWait || holdsAny(source, "document.cookie=", "document.cookie =")
}

// leavesByScript reports whether a page with only a few lines to read goes on to another by itself.
// A consent banner or a language switch would wait for a click.
func leavesByScript(doc *page, source []byte) bool {
	return doc.body.chars <= 2*longestNotice && len(source) <= longestCheckSource && !doc.body.marked(holdsButton|holdsField|holdsVerbatim) &&
		holdsAny(source, "location.reload(", "location.replace(", "location.assign(", "location.href=", "location.href = ", ".location=", ".location = ") &&
		!holdsAny(source, "click", "onchange", "top.location")
}

func holdsAny(source []byte, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(source, []byte(part)) })
}
