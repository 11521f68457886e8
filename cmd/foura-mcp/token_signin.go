package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/ops/roster"
)

const howToSwitchOn = "`make deploy SignIn=token`, or FOURA_MCP_SIGN_IN=token for serve."

func newTokenInvite(t *rosterTarget) *cobra.Command {
	return t.withAdmission(&cobra.Command{
		Use:   "invite NAME",
		Short: "Make an invitation that signs someone in once, from claude.ai, ChatGPT or an editor",
		Long: "Make an invitation that signs someone in once, within a week. " +
			"It shares the limits, usage and stored pages of the token with that name.\n" +
			"If there is no such token, one is added, with the limits given here.\nThis needs sign-in: " + howToSwitchOn,
		Example: "  foura-mcp token invite ana --stage prod --budget 5000/month",
		Args:    oneArgument("the person's NAME"),
	}, invite)
}

func invite(cmd *cobra.Command, a admission) error {
	if a.endpoint.SignIn == oauth.OIDC {
		return errors.New("the server was last started with an identity provider, and so takes no invitation: " +
			"send people its URL, " + a.endpoint.URL + "\n" +
			"To limit someone before their first sign-in, run `foura-mcp token set ADDRESS` with the same flags")
	}
	person, isNew, err := invitee(cmd.Context(), a)
	if err != nil {
		return err
	}
	directory := auth.NewDirectory(a.team.People.Store, slog.New(slog.DiscardHandler))
	invitation, expires, err := oauth.Invite(cmd.Context(), directory, person)
	if err != nil {
		return err
	}
	outcome, notes := "Stored an invitation for %q, who is already in %s.", a.urlNote
	if isNew {
		outcome = "Added %q to %s, with an invitation."
	}
	if a.endpoint.SignIn != oauth.Token {
		notes += "This needs sign-in: " + howToSwitchOn + "\n"
	}
	const proof = "paste the invitation"
	url := a.endpoint.URL
	_, err = fmt.Fprintf(cmd.OutOrStdout(), outcome+"\nTheir limits: %s.\n%s\n"+
		"Send them what follows. It connects one app, and works until %s.\n\nURL:        %s\nInvitation: %s\n%s%s",
		person.Name, a.team.where, describeLimits(person), notes, expires.UTC().Format(minuteLayout),
		url, invitation, clientconfig.ConnectorSteps(url, proof), clientconfig.EditorSteps(url, proof))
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
		err = fmt.Errorf("%d tokens are named %q, so it is not clear whom to invite: choose another name",
			len(members), person.Name)
	case person.Kind == auth.SignedIn || person.Kind == auth.Awaited:
		err = fmt.Errorf("%q signs in at the identity provider, and cannot use an invitation: choose another name",
			person.Name)
	case len(a.limits) > 0:
		err = errors.New("that name has a token already: " +
			"change its limits with `foura-mcp token set`, and leave them out here")
	case person.IsExpired():
		err = fmt.Errorf("%q has expired: extend it with `foura-mcp token set NAME --expires 90d` first", person.Name)
	}
	return person, false, err
}

// limitAddress stores limits for an address that nobody has yet. Only an identity provider can bring that person,
// so on a server that is known to have none, it fails with notFound.
func limitAddress(cmd *cobra.Command, opened *team, address string, changes limitChanges, notFound error) error {
	endpoint, err := opened.findEndpoint(cmd.Context())
	if err != nil {
		return err
	}
	if endpoint.SignIn != "" && endpoint.SignIn != oauth.OIDC {
		return fmt.Errorf("%w. Limits can wait for an address only on a server that runs with SignIn=oidc", notFound)
	}
	person, err := opened.People.Update(cmd.Context(), auth.NewAwaited(address), changes.apply)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Nobody has signed in as %q yet. From their first sign-in at the identity provider, "+
		"their limits in %s are: %s.\nThis admits nobody: they need SignIn=oidc, and a place in SignInAllowed.\n",
		person.Name, opened.where, describeLimits(person))
	return nil
}

func newTokenSignOut(t *rosterTarget) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "sign-out NAME",
		Short: "End someone's sign-ins and unused invitations, and keep their limits and usage",
		Long: "End someone's sign-ins in every app, and their unused invitations. The person stays, with their limits, " +
			"usage and stored pages,\nand can sign in again with a new invitation, their token or their identity provider.",
		Example: "  foura-mcp token sign-out ana --stage prod\n  foura-mcp token sign-out --all --local",
		Args: func(cmd *cobra.Command, args []string) error {
			if all && len(args) > 0 {
				return errors.New("give a NAME or --all, not both")
			}
			if all {
				return nil
			}
			return oneArgument("the person's NAME, or --all")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			opened, err := t.openRoster(cmd.Context())
			if err != nil {
				return err
			}
			if all {
				return signOut(cmd, opened, "everyone", func(auth.ID) bool { return true })
			}
			members, err := opened.Find(cmd.Context(), strings.TrimSpace(args[0]))
			if err != nil {
				return err
			}
			return signOut(cmd, opened, fmt.Sprintf("%q", members[0].Name), func(id auth.ID) bool {
				return slices.ContainsFunc(members, func(m roster.Member) bool { return m.ID == id })
			})
		},
	}
	command.Flags().BoolVar(&all, "all", false, "in place of NAME, sign everyone out")
	return command
}

func signOut(cmd *cobra.Command, opened *team, whom string, isChosen func(auth.ID) bool) error {
	ended, err := oauth.SignOut(cmd.Context(), opened.People, isChosen)
	if err != nil {
		return fmt.Errorf("some sign-ins may be left, so run this again: %w", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Signed out %s in %s. %s\nSign-ins ended: %d. Invitations withdrawn: %d.\n"+
		"Limits and usage are kept. A token, or a session at the identity provider, can still sign in again.\n",
		whom, opened.where, opened.takesEffect(), ended.Grants, ended.Invitations)
	return nil
}
