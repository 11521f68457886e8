package config

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Hosts are the names that the server answers to. Empty means loopback.
type Hosts []string

// Origins are the web pages that may call. Empty means the default.
type Origins []string

var (
	loopbackHosts  = Hosts{"localhost", "127.0.0.1", "[::1]"}
	defaultOrigins = Origins{"https://claude.ai", "https://app.cursor.sh", "https://app.cursor.com", "https://chatgpt.com"}
)

// HostName returns a Host header without its port.
func HostName(host string) string {
	if i := strings.LastIndexByte(host, ':'); i >= 0 && strings.Trim(host[i+1:], "0123456789") == "" {
		return host[:i]
	}
	return host
}

// Allow reports whether a Host header is on the list.
func (h Hosts) Allow(host string) bool {
	if len(h) == 0 {
		h = loopbackHosts
	}
	return slices.Contains(h, strings.ToLower(HostName(host)))
}

// Allow reports whether an Origin header is on the list.
func (o Origins) Allow(header string) bool {
	origin, ok := canonicalOrigin(header)
	if !ok || len(o) > 0 {
		return ok && slices.Contains(o, origin)
	}
	scheme, host, _ := strings.Cut(origin, "://")
	return slices.Contains(defaultOrigins, origin) || (scheme == "http" || scheme == "https") && loopbackHosts.Allow(host)
}

func parseHosts(entries []string) (Hosts, error) {
	var hosts Hosts
	for _, entry := range entries {
		name := strings.ToLower(HostName(entry))
		if address, err := netip.ParseAddr(entry); err == nil && address.Is6() {
			name = "[" + entry + "]"
		}
		name, ok := canonicalHost(name)
		if !ok {
			return nil, fmt.Errorf("%q can never match: write an ASCII host name alone, with no scheme, path or wildcard", entry)
		}
		hosts = append(hosts, name)
	}
	return hosts, nil
}

func parseOrigins(entries []string) (Origins, error) {
	var origins Origins
	for _, entry := range entries {
		origin, ok := canonicalOrigin(entry)
		if !ok {
			return nil, fmt.Errorf("%q can never match: write scheme://host or scheme://host:port, with no path or wildcard", entry)
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

func canonicalHost(name string) (string, bool) {
	if inside, ok := strings.CutPrefix(name, "["); ok {
		inside, closed := strings.CutSuffix(inside, "]")
		address, err := netip.ParseAddr(inside)
		return "[" + address.String() + "]", closed && err == nil && address.Is6() && address.Zone() == ""
	}
	return name, name != "" && name[0] != '.' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

// canonicalOrigin writes an origin as browsers send it: lower case, and without a default port.
func canonicalOrigin(text string) (string, bool) {
	text = strings.TrimSuffix(strings.ToLower(text), "/")
	if text == "null" {
		return text, true
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme+"://"+u.Host != text {
		return "", false
	}
	host, ok := canonicalHost(HostName(u.Host))
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		ok = ok && err == nil
		if isDefault := u.Scheme == "http" && port == 80 || u.Scheme == "https" && port == 443; !isDefault {
			host += ":" + strconv.FormatUint(port, 10)
		}
	}
	return u.Scheme + "://" + host, ok
}
