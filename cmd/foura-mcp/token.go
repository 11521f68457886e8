package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/ops/clientconfig"
)

func newToken(env getenv) *cobra.Command {
	var t rosterTarget
	command := group("token", "Manage client tokens, invitations and limits", newTokenAdd(&t), newTokenInvite(&t), newTokenSet(&t), newTokenList(&t), newTokenRevoke(&t))
	t.addFlags(command, env)
	return command
}

// An admission is what token add and token invite are asked for.
type admission struct {
	team      *team
	name, url string
	limits    limitChanges
}

func (a admission) newPerson() auth.Person {
	person := auth.Person{Name: a.name}
	a.limits.apply(&person)
	return person
}

// withAdmission completes a command that takes a name, limits and the endpoint's URL.
func (t *rosterTarget) withAdmission(command *cobra.Command, run func(*cobra.Command, admission) error) *cobra.Command {
	address := command.Flags().String("url", "", "the URL to put in the configuration (default: the stack's Function URL, or serve's)")
	addLimitFlags(command)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		limits, err := readLimitFlags(cmd)
		if err != nil {
			return err
		}
		opened, url, err := t.openWithURL(cmd.Context(), *address)
		if err != nil {
			return err
		}
		return run(cmd, admission{team: opened, name: strings.TrimSpace(args[0]), url: url, limits: limits})
	}
	return command
}

// openWithURL also returns the endpoint's URL: the address that was given, or else the server's own.
func (t *rosterTarget) openWithURL(ctx context.Context, address string) (*team, string, error) {
	opened, err := t.openRoster(ctx)
	if err == nil && address == "" {
		address, err = t.address(ctx, opened)
	}
	if err != nil {
		return nil, "", err
	}
	url, err := clientconfig.ParseURL(address)
	if err != nil {
		return nil, "", err
	}
	return opened, url.String(), nil
}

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

func newTokenSet(t *rosterTarget) *cobra.Command {
	command := &cobra.Command{
		Use:     "set NAME",
		Short:   "Change a token's limits; those that are not given stay",
		Example: "  foura-mcp token set ana --stage prod --budget 200/day --allow-sites docs.python.org,pypi.org --rate default",
		Args:    oneArgument("the token's NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			changes, err := readLimitFlags(cmd)
			if err != nil {
				return err
			}
			if len(changes) == 0 {
				return fmt.Errorf("give a limit to change; see `%s --help`", cmd.CommandPath())
			}
			opened, err := t.openRoster(cmd.Context())
			if err != nil {
				return err
			}
			members, err := opened.Set(cmd.Context(), strings.TrimSpace(args[0]), changes.apply)
			if err != nil {
				return err
			}
			for _, member := range members {
				fmt.Fprintf(cmd.OutOrStdout(), "The limits of %q in %s are now: %s.\n", member.Name, opened.where, describeLimits(member.Person))
			}
			fmt.Fprintln(cmd.OutOrStdout(), opened.takesEffect())
			return nil
		},
	}
	addLimitFlags(command)
	return command
}
