package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/secrets"
)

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
