package config

import (
	"errors"

	"foura-mcp/shared/auth/oauth"
)

func readSignIn(get func(name string) string) (oauth.Settings, error) {
	var settings oauth.Settings
	err := errors.Join(
		readInto(&settings.Mode, get, "FOURA_MCP_SIGN_IN", oauth.ParseMode),
		readInto(&settings.Issuer, get, "FOURA_MCP_SIGN_IN_ISSUER", oauth.ParseIssuer),
		readInto(&settings.Redirects, get, "FOURA_MCP_SIGN_IN_REDIRECTS", asList(oauth.ParseRedirects)),
		readInto(&settings.Allowed, get, "FOURA_MCP_SIGN_IN_ALLOWED", asList(oauth.ParseAllowlist)))
	return settings, err
}
