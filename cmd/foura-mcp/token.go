package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/ops/secrets"
)

func newToken(env getenv) *cobra.Command {
	var t target
	command := group("token", "Manage client tokens in SSM", newTokenAdd(&t), newTokenList(&t), newTokenRevoke(&t))
	t.addPrefixFlags(command, env)
	return command
}

func newTokenAdd(t *target) *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:     "add NAME",
		Short:   "Make a token, and print it once with each client's configuration",
		Example: "  foura-mcp token add laptop --stage prod",
		Args:    oneArgument("a NAME for the token"),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, _, err := t.open(cmd.Context())
			if err == nil && address == "" {
				address, err = store.Host(cmd.Context())
			}
			if err != nil {
				return err
			}
			if address == "" {
				return fmt.Errorf("found no deployment, since %s does not exist. Check --stage and --region, run `make deploy`, or pass --url",
					store.Where(config.AllowedHosts))
			}
			url, err := clientconfig.ParseURL(address)
			if err != nil {
				return err
			}
			return addToken(cmd, store, strings.TrimSpace(args[0]), url.String())
		},
	}
	command.Flags().StringVar(&address, "url", "", "the URL to put in the configuration (default: the stack's Function URL)")
	return command
}

func addToken(cmd *cobra.Command, store secrets.Store, name, url string) error {
	secret, err := store.AddToken(cmd.Context(), name)
	if secret == "" {
		return err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Added %q to %s. %s\nOnly its hash is stored, so it is shown this once.\n\nURL:   %s\nToken: %s\n",
		name, store.Where(config.ClientTokens), takesEffect, url, secret)
	for _, client := range (clientconfig.Endpoint{URL: url, Token: secret}).Clients() {
		fmt.Fprintf(&text, "\n# %s: %s\n%s\n", client.Name, client.Where, client.Text)
	}
	if _, printErr := fmt.Fprint(cmd.OutOrStdout(), text.String()); printErr != nil {
		return errors.Join(err, fmt.Errorf("the token was stored but cannot be shown, so revoke it: %w", printErr))
	}
	return err
}

func newTokenList(t *target) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "Print the tokens' names",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, _, err := t.open(cmd.Context())
			if err != nil {
				return err
			}
			list, err := store.Tokens(cmd.Context())
			if err != nil {
				return err
			}
			if len(list) == 0 {
				cmd.PrintErrf("There are no tokens in %s.\n", store.Where(config.ClientTokens))
			}
			for i, entry := range list {
				switch {
				case entry.Malformed():
					cmd.PrintErrf("Entry %d is malformed.\n", i+1)
				case entry.Plain:
					fmt.Fprintln(cmd.OutOrStdout(), entry.Name+"\t(not hashed)")
				default:
					fmt.Fprintln(cmd.OutOrStdout(), entry.Name)
				}
			}
			return list.Check()
		},
	}
}

func newTokenRevoke(t *target) *cobra.Command {
	var malformed bool
	command := &cobra.Command{
		Use:   "revoke NAME",
		Short: "Remove a token",
		Args: func(cmd *cobra.Command, args []string) error {
			if malformed {
				return cobra.NoArgs(cmd, args)
			}
			return oneArgument("the token's NAME")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			store, _, err := t.open(cmd.Context())
			if err != nil {
				return err
			}
			name, what := "", "the malformed entries"
			if !malformed {
				name = strings.TrimSpace(args[0])
				what = fmt.Sprintf("%q", name)
			}
			left, err := store.Revoke(cmd.Context(), name)
			if left == nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Removed %s from %s.\n", what, store.Where(config.ClientTokens))
			if err = cmp.Or(err, left.Check()); err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), takesEffect)
			}
			return err
		},
	}
	command.Flags().BoolVar(&malformed, "malformed", false, "in place of NAME, remove the entries that the server cannot read")
	return command
}
