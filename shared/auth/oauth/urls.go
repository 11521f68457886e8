package oauth

import (
	"net/url"
	"slices"
	"strings"

	"foura-mcp/shared/auth"
)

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
