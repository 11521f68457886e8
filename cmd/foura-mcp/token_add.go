package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/ops/clientconfig"
)

func newTokenAdd(t *rosterTarget) *cobra.Command {
	return t.withAdmission(&cobra.Command{
		Use:     "add NAME",
		Short:   "Make a token, and print it once with each client's configuration",
		Example: "  foura-mcp token add ana --stage prod --budget 5000/month --expires 90d\n  foura-mcp token add laptop --local",
		Args:    oneArgument("a NAME for the token"),
	}, func(cmd *cobra.Command, a admission) error {
		if err := addToken(cmd, a.team, a.newPerson(), a.url); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s\nclaude.ai and ChatGPT need sign-in: %s\n", clientconfig.ConnectorSteps(a.url, "paste the token"), howToSwitchOn)
		return nil
	})
}

func addToken(cmd *cobra.Command, opened *team, person auth.Person, url string) error {
	if err := opened.stored.Check(); err != nil {
		return err
	}
	secret, err := opened.Add(cmd.Context(), person)
	if err != nil {
		return err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Added %q to %s. %s\nIts limits: %s.\nOnly its hash is stored, so it is shown this once.\n\nURL:   %s\nToken: %s\n",
		person.Name, opened.where, opened.takesEffect(), describeLimits(person), url, secret)
	for _, client := range (clientconfig.Endpoint{URL: url, Token: secret}).Clients() {
		fmt.Fprintf(&text, "\n# %s: %s\n%s\n", client.Name, client.Where, client.Text)
	}
	if _, err := fmt.Fprint(cmd.OutOrStdout(), text.String()); err != nil {
		return fmt.Errorf("the token was stored but cannot be shown, so revoke it: %w", err)
	}
	return nil
}
