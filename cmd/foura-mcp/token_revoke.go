package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/secrets"
)

func newTokenRevoke(t *rosterTarget) *cobra.Command {
	var malformed bool
	command := &cobra.Command{
		Use:   "revoke NAME",
		Short: "End a token, or the access of someone who signed in, for good",
		Long: "End a token, with its invitations and the apps that signed in by it. This cannot be undone, but the name can be given to a new token.\n" +
			"Someone from an identity provider can never sign in with that account again. To stop only their spending, use `token set NAME --budget 0/day`.",
		Args: func(cmd *cobra.Command, args []string) error {
			if malformed {
				return cobra.NoArgs(cmd, args)
			}
			return oneArgument("the token's NAME")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			opened, err := t.openRoster(cmd.Context())
			if err != nil {
				return err
			}
			if malformed {
				err = removeMalformed(cmd, opened)
			} else {
				err = revoke(cmd, opened, strings.TrimSpace(args[0]))
			}
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), opened.takesEffect())
			}
			return err
		},
	}
	command.Flags().BoolVar(&malformed, "malformed", false, "in place of NAME, remove the entries in SSM that the server cannot read")
	return command
}

// revoke also takes the token out of the list in SSM, which a server with another state may read.
func revoke(cmd *cobra.Command, opened *team, name string) error {
	name, wasRevoked, err := opened.Revoke(cmd.Context(), name)
	if err != nil {
		return errors.Join(err, opened.stored.Check())
	}
	outcome := "Revoked %q in %s.\n"
	if wasRevoked {
		outcome = "%q was already revoked in %s.\n"
	}
	fmt.Fprintf(cmd.OutOrStdout(), outcome, name, opened.where)
	if len(opened.stored) > 0 {
		err = opened.parameters.Remove(cmd.Context(), func(entry secrets.Entry) bool { return entry.Name == name })
	}
	return cmp.Or(err, opened.stored.Check())
}

func removeMalformed(cmd *cobra.Command, opened *team) error {
	if opened.stored.Check() == nil {
		return errors.New("the list of tokens in SSM has no malformed entry")
	}
	if err := opened.parameters.Remove(cmd.Context(), secrets.Entry.Malformed); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Removed the malformed entries from %s.\n", opened.parameters.Where(config.ClientTokens))
	return nil
}
