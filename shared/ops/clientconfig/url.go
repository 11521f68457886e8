package clientconfig

import (
	"errors"
	"net/netip"
	"net/url"
	"path"
	"strings"
)

// ParseURL completes an endpoint's address as people type it, without a scheme or without /mcp.
// Its errors quote nothing, in case a token was pasted in the wrong place.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(WithScheme(text))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("the URL must look like https://HOST/mcp")
	case u.User != nil || u.RawQuery != "":
		return nil, errors.New("the URL must have no user name or query: the token travels in a header")
	}
	base := strings.TrimSuffix(path.Join("/", u.Path), "/mcp")
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: path.Join("/", base, "mcp")}, nil
}

// WithScheme puts https before an address that starts with a host, or http if that is this machine.
// It leaves a bare word alone, which may be a secret and must not be looked up in DNS.
func WithScheme(text string) string {
	text = strings.TrimSpace(text)
	switch u, err := url.Parse("https://" + text); {
	case err != nil || u.User != nil || strings.HasSuffix(u.Host, ":"): // The last is a scheme, read as a host.
		return text
	case IsLoopback(u):
		return "http://" + text
	case strings.ContainsAny(u.Host, ".:"):
		return "https://" + text
	}
	return text
}

// IsLoopback reports whether a URL names this machine.
func IsLoopback(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname()) // A name gives the zero address.
	return address.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}
