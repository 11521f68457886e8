package main

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"strings"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/clientconfig"
)

// printWelcome says how serve is set up and how to call it. The secret is empty unless a token was made for this run.
func printWelcome(w io.Writer, application *app.App, settings *config.Settings, address *net.TCPAddr, secret string) {
	if address.IP.IsUnspecified() {
		address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: address.Port}
	}
	endpoint := clientconfig.Endpoint{URL: "http://" + address.String() + "/mcp", Token: cmp.Or(secret, "YOUR_TOKEN")}
	tokenNote := "made for this run; `foura-mcp token add NAME --local` makes one that lasts"
	if secret == "" {
		tokenNote = "put a token from `foura-mcp token add` or FOURA_MCP_TOKENS in its place"
	}
	env := application.Env
	var text strings.Builder
	for _, line := range [][2]string{
		{"Backend:", describeBackend(env, settings)},
		{"State:", application.Directory.People.Store.String()},
		{"Limits:", describeServerLimits(env, settings)},
		{"Sign-in:", describeSignIn(env, settings)},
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

// describeSignIn returns "" if it is off.
func describeSignIn(env *config.Env, settings *config.Settings) string {
	switch step := env.SignIn.MissingStep(settings.Provider); {
	case step != "":
		return "not ready: " + step
	case env.SignIn.Mode == oauth.OIDC:
		return "at " + settings.Provider.Issuer
	case env.SignIn.Mode == oauth.Token:
		return "with a token, or an invitation from `foura-mcp token invite NAME`"
	}
	return ""
}
