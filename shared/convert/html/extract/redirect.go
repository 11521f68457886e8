package extract

import (
	"net/url"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

const (
	// A refresh within promptRefresh seconds leaves no time to read the page, whatever it holds.
	promptRefresh = 1
	// A refresh within patientRefresh seconds gives time to read that the page has moved. A later one ends a session.
	patientRefresh = 30
	// longestMovedNotice is the text of a page that only says where its content is now.
	longestMovedNotice = 400
)

// RedirectOf returns the address of the real page, if this one is only a meta refresh or a frame around it.
func RedirectOf(doc *dom.Page, base *url.URL, pageURL string) string {
	for _, n := range doc.Declarations {
		if n.Tag != atom.Meta || !strings.EqualFold(strings.TrimSpace(n.Attr("http-equiv")), "refresh") {
			continue
		}
		delay, reference := parseRefresh(n.Attr("content"))
		target := dom.OtherPage(base, pageURL, reference)
		if target == "" {
			continue
		}
		isBrief := doc.Body.Chars <= longestMovedNotice
		if isInNoscript(n) {
			// Within a site, this leads to a request to enable scripts. A link shortener's leads away.
			if doc.Body.Chars <= longestAppName && dom.SiteOf(target) != dom.SiteOf(pageURL) {
				return target
			}
		} else if delay <= promptRefresh || delay <= patientRefresh && isBrief {
			return target
		}
	}
	return dom.OtherPage(base, pageURL, wholePageFrame(doc, base))
}

// parseRefresh reads a value such as "0; url='next.html'" as the HTML standard does. It gives no
// reference for a value that is malformed or only reloads the page.
func parseRefresh(content string) (seconds int, reference string) {
	const space = " \t\r\n\f"
	content = strings.Trim(content, space)
	rest := strings.TrimLeft(content, "0123456789.")
	if rest == content || rest == "" || !strings.ContainsAny(rest[:1], ";,"+space) {
		return 0, ""
	}
	whole, _, _ := strings.Cut(content[:len(content)-len(rest)], ".")
	seconds, err := strconv.Atoi("0" + whole)
	if err != nil {
		return 0, ""
	}
	rest = strings.TrimLeft(rest, ";,"+space)
	if key, value, found := strings.Cut(rest, "="); found && strings.EqualFold(strings.Trim(key, space), "url") {
		rest = strings.TrimLeft(value, space)
	}
	if strings.HasPrefix(rest, "'") || strings.HasPrefix(rest, `"`) {
		rest, _, _ = strings.Cut(rest[1:], rest[:1])
	}
	return seconds, rest
}

func isInNoscript(n *dom.Node) bool {
	for ; n != nil; n = n.Parent {
		if n.Tag == atom.Noscript || n.Tag == atom.Template {
			return true
		}
	}
	return false
}

// wholePageFrame returns the address of a page's only frame, if there is nothing to read beside it.
func wholePageFrame(doc *dom.Page, base *url.URL) string {
	if doc.Body.Chars > longestAppName {
		return ""
	}
	var addresses []string
	hasOtherContent := false
	doc.Body.Walk(dom.Hidden, func(n *dom.Node) bool {
		if n.Tag == atom.Frame || n.Tag == atom.Iframe {
			if address := dom.FrameAddress(n, base); address != "" {
				addresses = append(addresses, address)
			}
		} else if n.Chars == 0 && isMountPoint(n) && n.Find(0, isMedia) == nil || n.Is(dom.Heading) && n.Chars > 0 || isRenderedFrame(n) {
			hasOtherContent = true
		}
		return n.Marks&dom.Unreadable == 0
	})
	if len(addresses) != 1 || hasOtherContent {
		return ""
	}
	return addresses[0]
}

// isRenderedFrame reports whether an element is the body of a frame, which the built-in browser puts into the page.
func isRenderedFrame(n *dom.Node) bool {
	return n.Has("data-frame")
}
