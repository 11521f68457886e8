package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/ops/roster"
)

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
