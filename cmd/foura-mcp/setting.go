package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/ops/secrets"
)

// storeSetting writes a parameter, and says where. The subject is what it holds, as in "key".
func storeSetting(cmd *cobra.Command, store secrets.Store, setting config.Setting, subject, value string) error {
	if err := store.Set(cmd.Context(), setting, value); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Stored the %s as %s. %s\n", subject, store.Where(setting), takesEffect)
	return nil
}

func removeSetting(setting config.Setting) func(*cobra.Command, secrets.Store) error {
	return func(cmd *cobra.Command, store secrets.Store) error {
		existed, err := store.Delete(cmd.Context(), setting)
		if err != nil {
			return err
		}
		if !existed {
			return fmt.Errorf("there is no %s", store.Where(setting))
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Deleted %s. %s\n", store.Where(setting), takesEffect)
		return nil
	}
}

func newKey(env getenv) *cobra.Command {
	var t target
	command := group("key", "Manage the FourA key in SSM", &cobra.Command{
		Use:     "set",
		Short:   "Store or replace the FourA key",
		Long:    "Store or replace the FourA key. It is read from a hidden prompt or from standard input, never from an argument.",
		Example: "  foura-mcp key set --stage prod\n  foura-mcp key set < key.txt",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("the key is never an argument, which shell history and other users can see: " +
					"run `foura-mcp key set` and paste it at the prompt. Nothing was stored")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return t.withSecrets(cmd, setKey) },
	})
	t.addPrefixFlags(command, env)
	return command
}

func setKey(cmd *cobra.Command, store secrets.Store) error {
	key, err := askSecret(cmd, "FourA API key")
	if err != nil {
		return err
	}
	return storeSetting(cmd, store, config.APIKey, "key", key)
}

func newSearchProvider(env getenv) *cobra.Command {
	var t target
	withoutArguments := func(run func(*cobra.Command, secrets.Store) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("this takes no argument, since shell history and other users could see a key or password in one: " +
					"`foura-mcp search-provider set` asks for the value. Nothing was changed")
			}
			return t.withSecrets(cmd, run)
		}
	}
	command := group("search-provider", "Manage the search provider in SSM", &cobra.Command{
		Use:     "set",
		Short:   "Store or replace the search provider",
		Long:    "Store searxng:URL or brave:KEY. It is read from a hidden prompt or from standard input, never from an argument.",
		Example: "  foura-mcp search-provider set --stage prod",
		RunE:    withoutArguments(setSearchProvider),
	}, &cobra.Command{
		Use:   "remove",
		Short: "Switch searching off",
		RunE:  withoutArguments(removeSetting(config.Search)),
	})
	t.addPrefixFlags(command, env)
	return command
}

func setSearchProvider(cmd *cobra.Command, store secrets.Store) error {
	value, err := askSecret(cmd, "searxng:URL or brave:KEY")
	if err != nil {
		return err
	}
	// The line may be copied from a .env file.
	value = strings.TrimLeft(strings.TrimPrefix(value, config.Search.Variable+"="), `"'`)
	if value == "" {
		return errors.New("no provider was given")
	}
	if err := storeSetting(cmd, store, config.Search, "provider", value); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Reconnect each client so that it sees the tool.")
	return nil
}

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
		Short: "Delete the provider; `token sign-out --all` then ends the sign-ins for good",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return t.withSecrets(cmd, removeSetting(config.OIDC)) },
	})
	t.addPrefixFlags(command, env)
	return command
}
