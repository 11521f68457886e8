package oauth

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"foura-mcp/shared/auth"
)

const (
	claudeRedirect = "https://claude.ai/api/mcp/auth_callback"
	// claudeComRedirect is where Anthropic says that claudeRedirect may move.
	claudeComRedirect = "https://claude.com/api/mcp/auth_callback"
	chatGPTRedirect   = "https://chatgpt.com/connector_platform_oauth_redirect"
	vsCodeRedirect    = "https://vscode.dev/redirect"
	// chatGPTConnector is followed by the id of one connector.
	chatGPTConnector = "https://chatgpt.com/connector/oauth/"
)

var knownRedirects = []string{
	claudeRedirect,
	claudeComRedirect,
	chatGPTRedirect,
	vsCodeRedirect,
	"https://insiders.vscode.dev/redirect",
	"https://www.cursor.com/agents/mcp/oauth/callback",
	"cursor://anysphere.cursor-mcp/oauth/callback",
}

// ParseRedirects checks the operator's additions.
func ParseRedirects(entries []string) ([]string, error) {
	for _, entry := range entries {
		u, ok := parseAbsolute(entry)
		if ok && (u.Scheme == "http" || u.Scheme == "https") {
			_, ok = parseSecureURL(entry)
		}
		if !ok || strings.Contains(entry, "*") || slices.Contains([]string{"javascript", "data", "file"}, u.Scheme) {
			return nil, fmt.Errorf("%q cannot be used: write a whole https:// URL, or one with an app's own scheme, with no wildcard or fragment", entry)
		}
	}
	return entries, nil
}

// allowsRedirect reports whether a code may go to an address. The rule holds for every client,
// since anyone can register one or publish a document, and then send a teammate its link.
func (s *Server) allowsRedirect(address string) bool {
	u, ok := parseAbsolute(address)
	if !ok {
		return false
	}
	connector, isChatGPT := strings.CutPrefix(address, chatGPTConnector)
	if isChatGPT && connector != "" && !strings.ContainsAny(connector, "/.?%") {
		return true
	}
	return isLoopback(u) || slices.Contains(knownRedirects, address) || slices.Contains(s.config.Redirects, address)
}

// sameRedirect compares exactly, except for the port on loopback, which an app picks anew each time (RFC 8252, 7.3).
func sameRedirect(registered, asked string) bool {
	a, okA := parseAbsolute(registered)
	b, okB := parseAbsolute(asked)
	if !okA || !okB || !isLoopback(a) || !isLoopback(b) {
		return registered == asked
	}
	path := func(u *url.URL) string { return strings.TrimPrefix(u.EscapedPath(), "/") }
	return a.Hostname() == b.Hostname() && path(a) == path(b) && a.RawQuery == b.RawQuery
}

const longestURL = 512

// parseSecureURL accepts https, and http to this machine.
func parseSecureURL(text string) (*url.URL, bool) {
	u, ok := parseAbsolute(text)
	return u, ok && (u.Scheme == "https" && u.Hostname() != "" || isLoopback(u))
}

// parseAbsolute accepts only a URL that every parser reads alike, with no user name or fragment.
func parseAbsolute(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	isPlain := auth.IsCredential(text) && len(text) <= longestURL && !strings.ContainsAny(text, `#\`)
	return u, err == nil && isPlain && u.Scheme != "" && u.Opaque == "" && u.User == nil
}

func isLoopback(u *url.URL) bool {
	return u.Scheme == "http" && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}

// hostOf returns "" for a text that is no URL.
func hostOf(address string) string {
	u, ok := parseAbsolute(address)
	if !ok {
		return ""
	}
	return u.Host
}
