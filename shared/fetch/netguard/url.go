package netguard

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"time"
	"unicode"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

// A longer authority is no real host, and would only keep the parsers busy.
const maxAuthority = 2048

// CheckURL refuses a target that is off limits or that two parsers could read
// differently. It returns the host name that it checked, if it got that far.
func (g *Guard) CheckURL(ctx context.Context, raw string) (host string, err error) {
	scheme, rest, found := strings.Cut(strings.ReplaceAll(raw, "{ts}", "0"), ":")
	if scheme = strings.ToLower(scheme); !found || scheme != "http" && scheme != "https" {
		return "", toolerr.Invalid("url must start with http:// or https://")
	}
	return g.checkAuthority(ctx, "url", rest)
}

// CheckProxy does the same for a caller's proxy, which may also be an exit id.
func (g *Guard) CheckProxy(ctx context.Context, proxy string) error {
	if IsExitID(proxy) {
		return nil
	}
	scheme, rest, found := strings.Cut(proxy, "://")
	if !found {
		scheme, rest = "", proxy
	}
	if _, err := g.checkAuthority(ctx, "proxy", "//"+rest); err != nil {
		return err
	}
	switch strings.ToLower(scheme) {
	case "http", "https", "socks4", "socks4a", "socks5", "socks5h":
		return nil
	}
	return toolerr.Invalid("proxy must be an exit id, or start with http://, https:// or socks5://")
}

// IsExitID tells an exit id from a proxy's address. Some addresses are a single word too.
func IsExitID(proxy string) bool {
	const longestID = 9 // Every private address but 0.0.0.0/8 needs nine digits or more.
	word := strings.ToLower(proxy)
	if word == "" || word == "localhost" || strings.Trim(word, "0123456789abcdefghijklmnopqrstuvwxyz_-") != "" {
		return false
	}
	isNumber := strings.Trim(word, "0123456789") == "" || strings.HasPrefix(word, "0x")
	return !isNumber || len(word) <= longestID
}

// checkAuthority takes what follows the scheme's colon.
func (g *Guard) checkAuthority(ctx context.Context, argument, rest string) (string, error) {
	start := len(rest) - len(strings.TrimLeft(rest, `/\`))
	authority := rest
	if end := strings.IndexAny(rest[start:], "/?#"); end >= 0 {
		authority = rest[:start+end]
	}
	if len(authority) > maxAuthority {
		return "", toolerr.Invalid("%s has a host and user info of more than %d characters", argument, maxAuthority)
	}
	hasControl := strings.ContainsFunc(rest, unicode.IsControl)
	if host, ok := plainHost(authority); ok && !hasControl {
		_, err := g.Lookup(ctx, host)
		return host, err
	}
	asBrowser, err := whatwg.Parse("http:" + authority)
	if err != nil {
		return "", toolerr.Invalid("%s has no valid host and port", argument)
	}
	host := asBrowser.Hostname()
	isAddress := asBrowser.IsIPv4() || asBrowser.IsIPv6()
	if isAddress {
		if _, err := g.Lookup(ctx, host); err != nil {
			return host, err
		}
	}
	if hasControl || !readsAlike(authority, asBrowser) {
		return host, toolerr.Invalid("%s could be read in more than one way: remove line breaks and backslashes, and write the host in its usual form", argument)
	}
	if !isAddress {
		_, err = g.Lookup(ctx, host)
	}
	return host, err
}

// plainHost spares the parsers an authority that has only one reading, as nearly all do:
// a lower-case ASCII name that cannot be a number, or an IPv4 address in its usual form.
func plainHost(authority string) (host string, ok bool) {
	host, ok = strings.CutPrefix(authority, "//")
	if !ok || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-") != "" || strings.Contains(host, "xn--") {
		return "", false
	}
	if lastLabel := host[strings.LastIndexByte(host, '.')+1:]; lastLabel >= "a" {
		return host, true
	}
	_, err := netip.ParseAddr(host)
	return host, err == nil
}

// readsAlike reports whether an RFC 3986 parser finds the same host as a browser.
func readsAlike(authority string, asBrowser *whatwg.Url) bool {
	strict, err := url.Parse("http:" + authority)
	if err != nil || strict.Host == "" || strings.Count(authority, "@") > 1 {
		return false
	}
	if asBrowser.IsIPv6() || strings.EqualFold(strict.Hostname(), asBrowser.Hostname()) {
		return true
	}
	ascii, err := idna.Lookup.ToASCII(strict.Hostname())
	return err == nil && ascii == asBrowser.Hostname()
}

// Protect returns a Fetcher that checks every address that a call names before next sees it.
func (g *Guard) Protect(next fetch.Fetcher) fetch.Fetcher {
	return fetch.FetcherFunc(func(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
		if err := g.checkRequest(ctx, call.Request); err != nil {
			return nil, err
		}
		return next.Fetch(ctx, call)
	})
}

func (g *Guard) checkRequest(ctx context.Context, request *fetch.Request) error {
	if seconds := request.Target().DNSCacheTimeoutSec; seconds != nil {
		ctx = WithDNSAge(ctx, time.Duration(*seconds)*time.Second)
	}
	_, err := g.CheckURL(ctx, request.Target().URL)
	if request.Proxy != "" {
		return errors.Join(g.CheckProxy(ctx, request.Proxy), err)
	}
	return err
}

type siteRuleKey struct{}

// WithSiteRule gives ctx a caller's own rule, which returns an error for a host that is off limits to them.
func WithSiteRule(ctx context.Context, rule func(host string) error) context.Context {
	return context.WithValue(ctx, siteRuleKey{}, rule)
}

// CheckSite applies ctx's rule, if it has one, to a host and its optional port. Callers share
// pooled connections, so it must be asked for each request and not only for each dial.
func CheckSite(ctx context.Context, host string) error {
	rule, _ := ctx.Value(siteRuleKey{}).(func(string) error)
	if rule == nil {
		return nil
	}
	return rule(host)
}
