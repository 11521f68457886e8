package main

import (
	"fmt"
	"os"
	"strings"

	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/ops/clientconfig"
)

// signInSteps tells the operator of a stack how people connect from claude.ai and ChatGPT. The flags name the stack.
func signInSteps(mode oauth.Mode, url, flags string) string {
	switch mode {
	case oauth.Token:
		return fmt.Sprintf("\nSign-in is on. Invite someone: %s token invite NAME%s\n%s",
			os.Args[0], flags, clientconfig.ConnectorSteps(url, "paste a token or an invitation"))
	case oauth.OIDC:
		return fmt.Sprintf("\nSign-in is on. If you have not yet:\n"+
			"  1. Register a web app at your identity provider, with the redirect URL %s\n"+
			"  2. Run: %s identity-provider set ISSUER CLIENT_ID%s\n"+
			"  3. List who may sign in, by deploying with SignInAllowed=example.com\n%s",
			strings.TrimSuffix(url, oauth.ResourcePath)+oauth.CallbackPath, os.Args[0], flags, clientconfig.ConnectorSteps(url, "allow it and sign in"))
	}
	return "\nclaude.ai and ChatGPT connect through sign-in, which is off. To switch it on, deploy with SignIn=token.\n"
}
