package config

import (
	"errors"
	"fmt"
	"path"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/fetch/exits"
	"foura-mcp/shared/fetch/search"
)

// A Setting is a variable, and the SSM parameter that is read when it is empty.
type Setting struct {
	Variable  string
	Parameter string
}

// The settings that can change while the server runs.
var (
	APIKey         = Setting{"FOURA_API_KEY", "api-key"}
	ClientTokens   = Setting{"FOURA_MCP_TOKENS", "client-tokens"}
	AllowedHosts   = Setting{"FOURA_MCP_ALLOWED_HOSTS", "allowed-hosts"}
	AllowedOrigins = Setting{"FOURA_MCP_ALLOWED_ORIGINS", "allowed-origins"}
	Proxies        = Setting{"FOURA_MCP_PROXIES", "proxies"}
	Search         = Setting{"FOURA_MCP_SEARCH", "search"}
	AllowedSites   = Setting{"FOURA_MCP_ALLOWED_SITES", "allowed-sites"}
	BlockedSites   = Setting{"FOURA_MCP_BLOCKED_SITES", "blocked-sites"}
	OIDC           = Setting{"FOURA_MCP_OIDC", "oidc"}
)

// AllSettings are all that SSM may hold.
var AllSettings = []Setting{APIKey, ClientTokens, AllowedHosts, AllowedOrigins, Proxies, Search, AllowedSites, BlockedSites, OIDC}

// Under returns the parameter's full name.
func (s Setting) Under(prefix string) string { return path.Join("/", prefix, s.Parameter) }

// Settings are the current values. They are never modified.
type Settings struct {
	auth.Policy
	Hosts   Hosts
	Origins Origins
	Exits   []exits.Exit
	// Search is nil when no provider is set.
	Search *search.Provider
	// Provider is nil when no identity provider is set.
	Provider *oauth.Provider
}

// parsers has the one parser of each setting, which the server and the command line share.
// Each gets a trimmed value, which may be empty. An error must not quote a secret.
var parsers = map[Setting]func(into *Settings, value string) error{
	APIKey: func(into *Settings, value string) error {
		if value != "" && !auth.IsCredential(value) {
			return errors.New("the key must be one word of ASCII characters")
		}
		into.Key = value
		return nil
	},
	ClientTokens: func(into *Settings, value string) (err error) {
		into.Tokens, err = auth.ParseTokens(SplitList(value))
		return err
	},
	AllowedHosts: func(into *Settings, value string) (err error) {
		into.Hosts, err = parseHosts(SplitList(value))
		return err
	},
	AllowedOrigins: func(into *Settings, value string) (err error) {
		into.Origins, err = parseOrigins(SplitList(value))
		return err
	},
	Search: func(into *Settings, value string) (err error) {
		into.Search, err = search.Parse(value)
		return err
	},
	AllowedSites: func(into *Settings, value string) (err error) {
		into.Defaults.Sites.Allow, err = policy.ParseSites(SplitList(value))
		return err
	},
	BlockedSites: func(into *Settings, value string) (err error) {
		into.Defaults.Sites.Block, err = policy.ParseSites(SplitList(value))
		return err
	},
	OIDC: func(into *Settings, value string) (err error) {
		into.Provider, err = oauth.ParseProvider(value)
		return err
	},
	Proxies: func(into *Settings, value string) (err error) {
		into.Exits, err = exits.ParseList(SplitList(value))
		return err
	},
}

// Check returns the error that the server would give for this value.
func (s Setting) Check(value string) error { return parsers[s](new(Settings), Trim(value)) }

// uses reports whether this server has any need of a setting.
func (e *Env) uses(setting Setting) bool {
	switch setting {
	case Proxies:
		return e.HasEngine()
	case OIDC:
		return e.SignIn.Mode == oauth.OIDC
	}
	return true
}

// parse checks the values, given the stored parameters by their full names.
func (e *Env) parse(stored map[string]string) (*Settings, error) {
	settings := &Settings{Policy: auth.Policy{Passthrough: e.Passthrough, Defaults: policy.Limits{Budget: e.Budget, Rate: e.Rate}}}
	var problems []error
	for _, setting := range AllSettings {
		if !e.uses(setting) {
			continue
		}
		origin := setting.Variable
		value, overridden := e.overrides[setting]
		if !overridden {
			origin = "SSM parameter " + setting.Under(e.SSMPrefix)
			value = stored[setting.Under(e.SSMPrefix)]
		}
		if err := parsers[setting](settings, Trim(value)); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", origin, err))
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return settings, nil
}
