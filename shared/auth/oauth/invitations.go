package oauth

import (
	"context"
	"crypto/rand"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/store/state"
)

const (
	// InvitationLife is how long an unused invitation works.
	InvitationLife = 7 * 24 * time.Hour
	// resubmitWindow is how long a form that used an invitation may be sent again. A browser shows only the last answer.
	resubmitWindow = 10 * time.Second
)

// invitations carry a random text.
const invitations signed[string] = "invite"

// An invitation is stored under the digest of its text.
type invitation struct {
	Person auth.ID `json:"person"`
	// UsedBy is the digest of the form that used it.
	UsedBy string `json:"used_by,omitempty"`
}

func invitationRecords(directory *auth.Directory) state.Records[invitation] {
	return state.Records[invitation]{Store: directory.People.Store, Kind: "invitations"}
}

// Invite makes an invitation that signs a person in once, and returns it for the only time.
func Invite(ctx context.Context, directory *auth.Directory, person auth.ID) (string, error) {
	key, err := loadKey(ctx, directory)
	if err != nil {
		return "", err
	}
	expires := time.Now().Add(InvitationLife)
	text := invitations.sign(key, rand.Text(), expires)
	return text, invitationRecords(directory).Put(ctx, state.Record[invitation]{ID: digest(text), Value: invitation{Person: person}, Expires: expires})
}

// acceptInvitation uses up an invitation, unless its person cannot be admitted.
func (s *Server) acceptInvitation(ctx context.Context, r *Request, key signingKey, text, form string) (person auth.Principal, err error) {
	const askForAnother = "the person who runs this server for a new one."
	if _, ok := invitations.verify(key, text); !ok {
		return person, forbid("That invitation is incomplete, or more than a week old. Copy all of it and try again, or ask " + askForAnother)
	}
	_, err = invitationRecords(s.config.Directory).Update(ctx, digest(text), func(record *state.Record[invitation]) error {
		if !record.Exists() || record.Value.UsedBy != "" && record.Value.UsedBy != digest(form) {
			return forbid("That invitation has been used, and each works only once. Ask " + askForAnother)
		}
		if record.Value.UsedBy == "" {
			record.Value.UsedBy, record.Expires = digest(form), time.Now().Add(resubmitWindow)
		}
		var err error
		person, err = s.config.Directory.Lookup(ctx, r.Policy, record.Value.Person)
		return err
	})
	return person, err
}
