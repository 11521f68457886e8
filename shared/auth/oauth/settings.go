package oauth

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"foura-mcp/shared/auth"
)

// A Mode says how people prove who they are on the consent page.
type Mode string

// The modes.
const (
	Off Mode = "off"
	// Token asks for a client token or an invitation.
	Token Mode = "token"
	// OIDC sends people to an identity provider.
	OIDC Mode = "oidc"
)

// Settings stay the same for the life of the process.
type Settings struct {
	Mode Mode
	// Issuer is the server's origin. Empty means the allowed host that a request was sent to.
	Issuer string
	// Redirects are the operator's additions to the addresses that a code may be sent to.
	Redirects []string
	Allowed   Allowlist
}

// MissingStep says what the operator must still do before anyone can sign in, or returns "". The provider may be nil.
func (s Settings) MissingStep(provider *Provider) string {
	switch {
	case s.Mode != OIDC:
	case provider == nil:
		return "run foura-mcp identity-provider set, or set FOURA_MCP_OIDC"
	case len(s.Allowed) == 0:
		return "list who may sign in, with SignInAllowed or FOURA_MCP_SIGN_IN_ALLOWED"
	}
	return ""
}

// ParseMode takes empty text for Off.
func ParseMode(text string) (Mode, error) {
	mode := cmp.Or(Mode(strings.ToLower(text)), Off)
	if !slices.Contains([]Mode{Off, Token, OIDC}, mode) {
		return "", fmt.Errorf("%q must be %s, %s or %s", text, Off, Token, OIDC)
	}
	return mode, nil
}

// ParseIssuer reads an origin, which may be written as the endpoint's URL.
func ParseIssuer(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	origin := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "/"), ResourcePath)
	u, ok := parseSecureURL(origin)
	if !ok || origin != u.Scheme+"://"+u.Host || strings.ContainsAny(origin, `"*`) {
		return "", errors.New("write https://host or https://host:port, with no path")
	}
	if u.Scheme == "https" {
		origin = strings.TrimSuffix(origin, ":443")
	}
	return origin, nil
}

// An Allowlist holds email addresses, and domains with an @ before them, in lower case.
type Allowlist []string

// ParseAllowlist reads addresses and domains. A domain may be written with or without its @.
func ParseAllowlist(entries []string) (Allowlist, error) {
	var list Allowlist
	for _, entry := range entries {
		name, domain, isAddress := strings.Cut(strings.ToLower(entry), "@")
		if !isAddress {
			name, domain = "", name
		}
		isDomain := domain != "" && domain[0] != '.' && strings.Trim(domain, "abcdefghijklmnopqrstuvwxyz0123456789.-") == ""
		if !isDomain || !auth.IsCredential(entry) || strings.Contains(name, "*") {
			return nil, fmt.Errorf("%q can never match: write an email address or a domain in ASCII, with no wildcard", entry)
		}
		list = append(list, name+"@"+domain)
	}
	return list, nil
}

// IsAddress reports whether a name is an email address that an Allowlist could admit.
func IsAddress(name string) bool {
	list, err := ParseAllowlist([]string{name})
	return err == nil && list.Allows(name, false)
}

// Allows reports whether an address is listed, or its domain if that counts. A domain does not cover its subdomains.
func (l Allowlist) Allows(address string, domainCounts bool) bool {
	// Only ASCII is compared, because other letters can turn into ASCII ones in lower case.
	if !auth.IsCredential(address) {
		return false
	}
	address = strings.ToLower(address)
	name, domain, _ := strings.Cut(address, "@")
	return name != "" && (slices.Contains(l, address) || domainCounts && slices.Contains(l, "@"+domain))
}

// A Provider is an OpenID Connect provider, and this server's registration there.
type Provider struct{ Issuer, ClientID, ClientSecret string }

// ParseProvider reads an issuer, a client id and a client secret, with spaces between them.
// Empty text gives nil. Its errors quote nothing.
func ParseProvider(text string) (*Provider, error) {
	if text == "" {
		return nil, nil
	}
	words := strings.Fields(text)
	if len(words) != 3 {
		return nil, errors.New("write the issuer's URL, the client id and the client secret, with spaces between them")
	}
	issuer := strings.TrimSuffix(words[0], "/.well-known/openid-configuration")
	u, ok := parseSecureURL(issuer)
	if !ok || u.RawQuery != "" {
		return nil, errors.New("the issuer must be an https:// URL with no query")
	}
	return &Provider{Issuer: issuer, ClientID: words[1], ClientSecret: words[2]}, nil
}
