package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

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

// howToSwitchOn is always said, because the token commands cannot see the server's variables.
const howToSwitchOn = "`make deploy SignIn=token`, or FOURA_MCP_SIGN_IN=token for serve."

func newTokenInvite(t *rosterTarget) *cobra.Command {
	return t.withAdmission(&cobra.Command{
		Use:   "invite NAME",
		Short: "Make an invitation that signs someone in once, from claude.ai, ChatGPT or an editor",
		Long: "Make an invitation that signs someone in once, within a week. It shares the limits, usage and stored pages of the token with that name.\n" +
			"If there is no such token, one is added, with the limits given here.\nThis needs sign-in: " + howToSwitchOn,
		Example: "  foura-mcp token invite ana --stage prod --budget 5000/month",
		Args:    oneArgument("the person's NAME"),
	}, invite)
}

func invite(cmd *cobra.Command, a admission) error {
	person, isNew, err := invitee(cmd.Context(), a)
	if err != nil {
		return err
	}
	invitation, err := oauth.Invite(cmd.Context(), auth.NewDirectory(a.team.People.Store, slog.New(slog.DiscardHandler)), person.ID)
	if err != nil {
		return err
	}
	outcome := "Stored an invitation for %q, who is already in %s."
	if isNew {
		outcome = "Added %q to %s, with an invitation."
	}
	const proof = "paste the invitation"
	_, err = fmt.Fprintf(cmd.OutOrStdout(), outcome+"\nTheir limits: %s.\nThis needs sign-in: %s\n\n"+
		"Send them what follows. It connects one app, and works until %s.\n\nURL:        %s\nInvitation: %s\n%s%s",
		person.Name, a.team.where, describeLimits(person), howToSwitchOn, time.Now().Add(oauth.InvitationLife).UTC().Format(minuteLayout),
		a.url, invitation, clientconfig.ConnectorSteps(a.url, proof), clientconfig.EditorSteps(a.url, proof))
	return err
}

// invitee returns the person of a name, and adds one if there is none.
func invitee(ctx context.Context, a admission) (person auth.Person, isNew bool, err error) {
	members, err := a.team.Find(ctx, a.name)
	if errors.Is(err, roster.ErrNoSuchName) || errors.As(err, new(*auth.EndedError)) {
		person = a.newPerson()
		// The token is never shown, so invitations are this person's only way in.
		token, err := a.team.Add(ctx, person)
		person.ID = auth.TokenID(token)
		return person, true, err
	}
	if err != nil {
		return person, false, err
	}
	person = members[0].Person
	switch {
	case len(members) > 1:
		err = fmt.Errorf("%d tokens are named %q, so it is not clear whom to invite: choose another name", len(members), person.Name)
	case person.Kind == auth.SignedIn:
		err = fmt.Errorf("%q signs in at the identity provider, and cannot use an invitation: choose another name", person.Name)
	case len(a.limits) > 0:
		err = errors.New("that name has a token already: change its limits with `foura-mcp token set`, and leave them out here")
	case person.IsExpired():
		err = fmt.Errorf("%q has expired: extend it with `foura-mcp token set NAME --expires 90d` first", person.Name)
	}
	return person, false, err
}
