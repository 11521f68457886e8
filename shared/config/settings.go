package config

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/fetch/exits"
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
)

// byteOrderMark starts a value that came from a file saved on Windows.
const byteOrderMark = "\uFEFF"

// AllSettings are all that SSM may hold.
var AllSettings = []Setting{APIKey, ClientTokens, AllowedHosts, AllowedOrigins, Proxies}

// Under returns the parameter's full name.
func (s Setting) Under(prefix string) string { return path.Join("/", prefix, s.Parameter) }

// Settings are the current values. They are never modified.
type Settings struct {
	auth.Policy
	Hosts   Hosts
	Origins Origins
	Exits   []exits.Exit
}

// parse checks the values, given the stored parameters by their full names.
func (e *Env) parse(stored map[string]string) (*Settings, error) {
	settings := &Settings{Policy: auth.Policy{Passthrough: e.Passthrough}}
	var problems []error
	read := func(setting Setting, parse func(value string) error) {
		origin := setting.Variable
		value, ok := e.overrides[setting]
		if !ok {
			origin = "SSM parameter " + setting.Under(e.SSMPrefix)
			value = stored[setting.Under(e.SSMPrefix)]
		}
		if err := parse(strings.TrimPrefix(value, byteOrderMark)); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", origin, err))
		}
	}
	read(APIKey, func(value string) (err error) {
		settings.Key, err = ParseKey(value)
		return err
	})
	read(ClientTokens, func(value string) (err error) {
		settings.Tokens, err = auth.ParseTokens(SplitList(value))
		return err
	})
	read(AllowedHosts, func(value string) (err error) {
		settings.Hosts, err = parseHosts(SplitList(value))
		return err
	})
	read(AllowedOrigins, func(value string) (err error) {
		settings.Origins, err = parseOrigins(SplitList(value))
		return err
	})
	read(Proxies, func(value string) (err error) {
		if e.Backend == Direct {
			settings.Exits, err = exits.ParseList(SplitList(value))
		}
		return err
	})
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return settings, nil
}

// ParseKey trims a FourA key, which may be empty.
func ParseKey(text string) (string, error) {
	key := strings.TrimSpace(strings.TrimPrefix(text, byteOrderMark))
	if key != "" && !auth.IsCredential(key) {
		return "", errors.New("the key must be one word of ASCII characters")
	}
	return key, nil
}
