package oauth

import (
	"context"

	"foura-mcp/shared/auth"
)

// Ended counts what SignOut ended.
type Ended struct{ Grants, Invitations int }

// SignOut ends the invitations, codes and grants of the chosen people, and leaves their own records alone.
// It goes in the order in which a sign-in does. Since redeem stores a grant before it uses up the code and the
// invitation, a racing sign-in either finds one of those gone, or has a grant by the time that grants are ended.
func SignOut(ctx context.Context, people auth.People, isChosen func(auth.ID) bool) (ended Ended, err error) {
	isTheirs := func(i invitation) bool { return isChosen(i.Person) }
	ended.Invitations, err = invitationRecords(people.Store).TakeAll(ctx, isTheirs)
	if err != nil {
		return ended, err
	}
	_, err = pendingGrants(people.Store).TakeAll(ctx, func(g pendingGrant) bool { return isChosen(g.Holder()) })
	if err != nil {
		return ended, err
	}
	ended.Grants, err = people.EndGrants(ctx, isChosen)
	return ended, err
}
