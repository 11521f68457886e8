package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"foura-mcp/shared/config"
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
