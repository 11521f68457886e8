package policy

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"foura-mcp/shared/base/weburl"
)

// Sites are lists of host names, as ParseSites returns them. Each name covers its subdomains.
type Sites struct {
	// Allow lists the only sites that may be fetched. Empty means any.
	Allow []string `json:"allow,omitempty"`
	// Block wins over Allow.
	Block []string `json:"block,omitempty"`
}

// IsZero reports whether there is no rule.
func (s Sites) IsZero() bool { return len(s.Allow) == 0 && len(s.Block) == 0 }

// ParseSites reads sites as people write them: in any case or script, and with a scheme, "*." or a final dot.
// An entry may hold several, with spaces between them.
func ParseSites(entries []string) ([]string, error) {
	var sites []string
	for entry := range strings.FieldsSeq(strings.Join(entries, " ")) {
		site, ok := parseSite(entry)
		if !ok {
			return nil, fmt.Errorf("%q is not a site: write a host name such as example.com, with no port or path. It covers its subdomains", entry)
		}
		// As a rule, "facebook" or "all" would cover no real site, and nothing would show that.
		if !strings.ContainsAny(site+entry, ".:") && site != "localhost" {
			return nil, fmt.Errorf("%q is not a whole host name, such as example.com. For a top-level domain or a name with no dot, write *.%s", entry, site)
		}
		sites = append(sites, site)
	}
	slices.Sort(sites)
	return slices.Compact(sites), nil
}

// parseSite refuses a port or a path, because the rule would cover more than was written.
func parseSite(entry string) (string, bool) {
	if _, rest, hasScheme := strings.Cut(entry, "://"); hasScheme {
		entry = rest
	}
	entry = strings.TrimPrefix(strings.TrimPrefix(entry, "*."), ".")
	if address, err := netip.ParseAddr(entry); err == nil && address.Is6() {
		entry = "[" + entry + "]"
	}
	address, err := weburl.Parse(nil, "http://"+entry)
	if err != nil || address.User != nil || address.Port() != "" || address.RequestURI() != "/" {
		return "", false
	}
	site := siteOf(address)
	isName := strings.Trim(site, "abcdefghijklmnopqrstuvwxyz0123456789.-_:") == ""
	return site, isName && !slices.Contains(strings.Split(site, "."), "")
}

// siteOf returns the one spelling of a host that weburl has parsed.
func siteOf(address *url.URL) string {
	host := strings.TrimRight(strings.ToLower(address.Hostname()), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String()
	}
	return host
}

// allows reports whether a host, as siteOf spells it, may be fetched.
func (s Sites) allows(host string) bool {
	covers := func(site string) bool {
		subdomain, found := strings.CutSuffix(host, site)
		return found && (subdomain == "" || strings.HasSuffix(subdomain, "."))
	}
	return !slices.ContainsFunc(s.Block, covers) && (len(s.Allow) == 0 || slices.ContainsFunc(s.Allow, covers))
}

// HasSiteRules reports whether any site is off limits.
func (r *Rules) HasSiteRules() bool { return !r.ServerSites.IsZero() || !r.OwnSites.IsZero() }

// AllowsURL reports whether the site rules let the caller fetch a URL. If there are rules, one that cannot be parsed fails them.
func (r *Rules) AllowsURL(address string) bool {
	if !r.HasSiteRules() {
		return true
	}
	parsed, err := weburl.Parse(nil, address)
	if err != nil {
		return false
	}
	host := siteOf(parsed)
	return r.ServerSites.allows(host) && r.OwnSites.allows(host)
}
