package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/ops/roster"
	"foura-mcp/shared/ops/secrets"
)

func newToken(env getenv) *cobra.Command {
	var t rosterTarget
	command := group("token", "Manage client tokens, invitations and limits", newTokenAdd(&t), newTokenInvite(&t),
		newTokenSet(&t), newTokenList(&t), newTokenSignOut(&t), newTokenRevoke(&t))
	t.addFlags(command, env)
	return command
}

// An admission is what token add and token invite are asked for.
type admission struct {
	team     *team
	name     string
	limits   limitChanges
	endpoint roster.Endpoint
	// urlNote is a line that says how sure the endpoint's URL is. It is empty if there is no doubt.
	urlNote string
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
		opened, err := t.openRoster(cmd.Context())
		if err != nil {
			return err
		}
		a := admission{team: opened, name: strings.TrimSpace(args[0]), limits: limits}
		if err := t.locate(cmd.Context(), &a, *address); err != nil {
			return err
		}
		return run(cmd, a)
	}
	return command
}

// locate fills in the endpoint. Its URL is the address that was given, or else the server's own.
func (t *rosterTarget) locate(ctx context.Context, a *admission, address string) (err error) {
	a.endpoint, err = a.team.findEndpoint(ctx)
	if err != nil {
		return err
	}
	address = cmp.Or(address, a.endpoint.URL)
	if address == "" {
		var isGuess bool
		address, isGuess, err = t.defaultAddress(ctx, a.team)
		if err != nil {
			return err
		}
		if isGuess {
			a.urlNote = "The URL is a guess. If the server is elsewhere, use its address in that place, or pass --url.\n"
		}
	}
	url, err := clientconfig.ParseURL(address)
	if err == nil {
		a.endpoint.URL = url.String()
	}
	return err
}

func newTokenAdd(t *rosterTarget) *cobra.Command {
	return t.withAdmission(&cobra.Command{
		Use:     "add NAME",
		Short:   "Make a token, and print it once with each client's configuration",
		Example: "  foura-mcp token add ana --stage prod --budget 5000/month --expires 90d\n  foura-mcp token add laptop --local",
		Args:    oneArgument("a NAME for the token"),
	}, func(cmd *cobra.Command, a admission) error {
		if err := addToken(cmd, a.team, a.newPerson(), a.endpoint.URL); err != nil {
			return err
		}
		steps := clientconfig.ConnectorSteps(a.endpoint.URL, "paste the token")
		switch a.endpoint.SignIn {
		case oauth.Token:
		case oauth.OIDC:
			steps = "\nclaude.ai and ChatGPT sign in at the identity provider, and cannot use this token.\n"
		default:
			steps += "\nclaude.ai and ChatGPT need sign-in: " + howToSwitchOn + "\n"
		}
		fmt.Fprint(cmd.OutOrStdout(), steps, a.urlNote)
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
		Use:   "set NAME",
		Short: "Change a token's limits; those that are not given stay",
		Long: "Change the limits of a token or a person; those that are not given stay.\n" +
			"With SignIn=oidc, NAME may be an email address that has not signed in yet.",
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
			name := strings.TrimSpace(args[0])
			members, err := opened.Set(cmd.Context(), name, changes.apply)
			if errors.Is(err, roster.ErrNoSuchName) && oauth.IsAddress(name) {
				return limitAddress(cmd, opened, name, changes, err)
			}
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

func newTokenRevoke(t *rosterTarget) *cobra.Command {
	var malformed bool
	command := &cobra.Command{
		Use:   "revoke NAME",
		Short: "End a token, or the access of someone who signed in, for good",
		Long: "End a token, with its invitations and the apps that signed in by it. This cannot be undone, but the name can be given to a new token.\n" +
			"Someone from an identity provider can never sign in with that account again. " +
			"To end only their sign-ins, use `token sign-out`.",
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
