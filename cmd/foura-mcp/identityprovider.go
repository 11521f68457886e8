package main

import (
	"errors"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/clientconfig"
)

func newIdentityProvider(env getenv) *cobra.Command {
	var t target
	command := group("identity-provider", "Manage the OpenID Connect provider in SSM, for SignIn=oidc", &cobra.Command{
		Use:   "set ISSUER CLIENT_ID",
		Short: "Store or replace the provider",
		Long: "Store the provider's issuer URL, and the client id and secret that it gave this server.\n" +
			"The secret is read from a hidden prompt or from standard input, never from an argument.\n" +
			"At the provider, allow the redirect URL https://HOST" + oauth.CallbackPath + ".",
		Example: "  foura-mcp identity-provider set https://accounts.google.com CLIENT_ID --stage prod",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("give the ISSUER and the CLIENT_ID, and no other argument: the command asks for the secret. Nothing was changed")
			}
			store, _, err := t.Connect(cmd.Context())
			if err != nil {
				return err
			}
			secret, err := askSecret(cmd, "Client secret")
			if err != nil {
				return err
			}
			if secret == "" {
				return errors.New("no client secret was given")
			}
			return storeSetting(cmd, store, config.OIDC, "provider", clientconfig.WithScheme(args[0])+" "+args[1]+" "+secret)
		},
	}, &cobra.Command{
		Use:   "remove",
		Short: "Delete the provider, which signs out everyone who came through it",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return t.withSecrets(cmd, removeSetting(config.OIDC)) },
	})
	t.addPrefixFlags(command, env)
	return command
}
