package main

import (
	"context"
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
