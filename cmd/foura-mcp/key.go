package main

import (
	"errors"

	"github.com/spf13/cobra"

	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/secrets"
)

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
