package main

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/clientconfig"
)

func listenerURL(address *net.TCPAddr) string {
	if address.IP.IsUnspecified() {
		address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: address.Port}
	}
	return "http://" + address.String() + oauth.ResourcePath
}

// signInURL returns the URL to give to people who sign in: the issuer's, or a public host's, or else the listener's.
func signInURL(env *config.Env, settings *config.Settings, listenerURL string) string {
	if env.SignIn.Issuer != "" {
		return env.SignIn.Issuer + oauth.ResourcePath
	}
	for _, host := range settings.Hosts {
		if !clientconfig.IsLoopback(&url.URL{Host: host}) && env.SignIn.Mode != oauth.Off {
			return "https://" + host + oauth.ResourcePath
		}
	}
	return listenerURL
}

// callbackURL returns where the identity provider sends people back to an endpoint's server.
func callbackURL(endpoint string) string {
	return strings.TrimSuffix(endpoint, oauth.ResourcePath) + oauth.CallbackPath
}

// printWelcome says how serve is set up and how to call it. The secret is empty unless a token was made for this run.
func printWelcome(w io.Writer, application *app.App, settings *config.Settings, listenerURL, secret string) {
	env, local := application.Env, " --local"
	if env.StateTable != "" {
		local = "" // The commands find the table by the same variable.
	}
	endpoint := clientconfig.Endpoint{URL: listenerURL, Token: cmp.Or(secret, "YOUR_TOKEN")}
	tokenNote := "made for this run; `foura-mcp token add NAME" + local + "` makes one that lasts"
	if secret == "" {
		tokenNote = "put a token from `foura-mcp token add NAME" + local + "` or FOURA_MCP_TOKENS in its place"
	}
	var text strings.Builder
	for _, line := range [][2]string{
		{"Backend:", describeBackend(env, settings)},
		{"State:", application.Directory.People.Store.String()},
		{"Limits:", describeServerLimits(env, settings)},
		{"Sign-in:", describeSignIn(env, settings, signInURL(env, settings, listenerURL), local)},
		{"URL:", endpoint.URL},
		{"Token:", endpoint.Token + " (" + tokenNote + ")"},
	} {
		if line[1] != "" {
			fmt.Fprintf(&text, "%-8s %s\n", line[0], line[1])
		}
	}
	fmt.Fprintf(w, "%s\nClient configuration:\n\n%s\n\nTry it:\n\n%s\n\n", &text, endpoint.JSON(), endpoint.Curl())
}

func describeBackend(env *config.Env, settings *config.Settings) string {
	switch {
	case env.Backend == config.Direct:
		return "the built-in engine, which needs no account and costs no credits"
	case settings.Key == "" && !env.Passthrough:
		return "the FourA API, but no key is set: set FOURA_API_KEY, or FOURA_MCP_BACKEND=direct"
	case env.OwnBrowser:
		return "the FourA API; screenshots, wait_for, steps and sessions leave from this server's own address"
	}
	return "the FourA API"
}

// describeServerLimits returns "" if there are none.
func describeServerLimits(env *config.Env, settings *config.Settings) string {
	limits := limitPhrases(settings.Defaults)
	if env.TotalBudget.Applies() {
		limits = append(limits, "total budget "+env.TotalBudget.String())
	}
	return strings.Join(limits, "; ")
}

// describeSignIn returns "" if it is off. The flags are those that the token commands need.
func describeSignIn(env *config.Env, settings *config.Settings, url, flags string) string {
	redirect := "\n         The provider's redirect URL is " + callbackURL(url)
	switch step := env.SignIn.MissingStep(settings.Provider); {
	case step != "":
		return "not ready: " + step + redirect
	case env.SignIn.Mode == oauth.OIDC:
		return "at " + url + ", through " + settings.Provider.Issuer + redirect
	case env.SignIn.Mode == oauth.Token:
		return "at " + url + ", with a lasting token or an invitation from `foura-mcp token invite NAME" + flags + "`"
	}
	return ""
}
