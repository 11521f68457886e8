package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/store/state"
)

// invitationLife is how long an unused invitation works.
const invitationLife = 7 * 24 * time.Hour

// invitations carry a random text.
const invitations signed[string] = "invite"

// An invitation is stored under the digest of its text, until an app redeems a code that it gave.
type invitation struct {
	Person auth.ID `json:"person"`
	// UsedBy is set in one that release 0.2.0 used up.
	UsedBy string `json:"used_by,omitempty"`
}

func invitationRecords(store state.Store) state.Records[invitation] {
	return state.Records[invitation]{Store: store, Kind: "invitations"}
}

// Invite makes an invitation that signs a person in once, and returns it for the only time, with its end.
func Invite(ctx context.Context, directory *auth.Directory, person auth.Person) (string, time.Time, error) {
	key, err := loadKey(ctx, directory)
	if err != nil {
		return "", time.Time{}, err
	}
	expires := time.Now().Add(invitationLife)
	if !person.Expires.IsZero() && person.Expires.Before(expires) {
		expires = person.Expires
	}
	text := invitations.sign(key, rand.Text(), expires)
	record := state.Record[invitation]{ID: digest(text), Value: invitation{Person: person.ID}, Expires: expires}
	return text, expires, invitationRecords(directory.People.Store).Put(ctx, record)
}

// checkInvitation returns the person of an invitation that is still good. It does not use it up.
func (s *Server) checkInvitation(ctx context.Context, r *Request, key signingKey, text string) (auth.Principal, error) {
	if text == "" {
		return auth.Principal{}, forbid("That invitation is incomplete. Copy all of it and try again.")
	}
	if _, ok := invitations.verify(key, text); !ok {
		return auth.Principal{}, forbid("That invitation has expired, is damaged, or is for another server. Ask " +
			askForAnother)
	}
	record, err := invitationRecords(s.store()).Get(ctx, digest(text))
	if errors.Is(err, state.ErrNotFound) || record.Value.UsedBy != "" {
		return auth.Principal{}, forbid("That invitation has been used or withdrawn. Each works only once. Ask " +
			askForAnother)
	}
	if err != nil {
		return auth.Principal{}, err
	}
	return s.config.Directory.Lookup(ctx, r.Policy, record.Value.Person)
}

// errInvitationGone means that an invitation ended between the consent and the code's redemption.
var errInvitationGone = errors.New("the invitation was used or withdrawn")

// useInvitation succeeds for only one of several racing callers.
func (s *Server) useInvitation(ctx context.Context, id string) error {
	_, err := invitationRecords(s.store()).Take(ctx, id)
	if errors.Is(err, state.ErrNotFound) {
		return errInvitationGone
	}
	return err
}
