package oauth_test

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/test/harness"
)

// add makes a person, and returns their token and an invitation.
func (i instance) add(t *testing.T, person auth.Person) (token, invitation string) {
	t.Helper()
	token, err := i.Directory.People.Add(t.Context(), person)
	if err != nil {
		t.Fatal(err)
	}
	person.ID = auth.TokenID(token)
	invitation, _, err = oauth.Invite(t.Context(), i.Directory, person)
	if err != nil {
		t.Fatal(err)
	}
	return token, invitation
}

func TestAnInvitationIsUsedUpWhenItsCodeIsRedeemed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := start(t, app.Config{})
		_, invitation := server.add(t, auth.Person{Name: "ana"})
		one, other := server.client(), server.client()
		one.Approve(one.Link(), invitation).Want(t, http.StatusSeeOther, "code=")
		time.Sleep(time.Hour) // The app never got that code.

		first, second := one.Approve(one.Link(), invitation).Sent("code"), other.Approve(other.Link(), invitation).Sent("code")
		one.Exchange(first, "code_verifier", other.Verifier).WantInvalidGrant(t)
		tokens := other.Exchange(second).WantTokens(t)
		one.Exchange(first).WantInvalidGrant(t, "invitation has been used")
		one.SignIn(invitation).Want(t, http.StatusForbidden, "has been used")
		other.Ping(tokens.AccessToken).Want(t, http.StatusOK)
		ended, err := oauth.SignOut(t.Context(), server.Directory.People, everyone)
		if err != nil || ended != (oauth.Ended{Grants: 1}) {
			t.Errorf("the invitation left %+v (%v)", ended, err)
		}
	})
}

func TestAnInvitationEndsWithItsPerson(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := start(t, app.Config{})
		_, invitation := server.add(t, auth.Person{Name: "ana", Expires: time.Now().Add(time.Hour)})
		time.Sleep(time.Hour)
		server.client().SignIn(invitation).Want(t, http.StatusForbidden, "invitation has expired")
	})
}

func TestTheSecretIsFoundInWhatWasPasted(t *testing.T) {
	server, random := start(t, app.Config{}), rand.New(rand.NewPCG(2, 4))
	token, invitation := server.add(t, auth.Person{Name: "ana"})
	c := server.client()
	form := c.Get(c.Link()).Request()
	for secret, label := range map[string]string{invitation: "Invitation: ", token: "Token: ", harness.Token: "Token: "} {
		pastes := []string{secret + ".", "> " + secret, "> > " + label + secret, "“" + secret + "”.", "`" + secret + "`",
			"<" + secret + ">", secret + "\u200b", "URL: https://mcp.test/mcp\r\n" + label + secret + "\r\n\r\n# claude.ai: open"}
		for _, gap := range []string{"\u200b", "\u00ad", "\u2060", "\r\n", "\u00a0"} {
			at := 1 + random.IntN(len(secret)-1)
			pastes = append(pastes, secret[:at]+gap+secret[at:])
		}
		if secret != harness.Token {
			// A field of one line may drop the line ends.
			pastes = append(pastes, "Hi Ana, use "+secret+"Thanks", "> "+secret[:20]+"\n> "+secret[20:])
		}
		for _, pasted := range pastes {
			if answer := c.Allow(form, pasted); answer.Sent("code") == "" {
				t.Errorf("%q gave %d", pasted, answer.Status)
			}
		}
	}
	c.Allow(form, "https://mcp.test/mcp").Want(t, http.StatusForbidden, "starts with fmcp", "<code>fmcp_invite_<")
	c.Allow(form, invitation[:60]).Want(t, http.StatusForbidden, "incomplete")
	c.Allow(form, strings.Repeat("guess ", 100)+harness.Token).Want(t, http.StatusForbidden, "not known here")
}

func TestARefusedClientIsToldWhatFitsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := start(t, app.Config{})
		token, _ := server.add(t, auth.Person{Name: "ana", Expires: time.Now().Add(time.Minute)})
		c := server.client()
		access := c.SignIn(token).WantTokens(t).AccessToken
		for _, cause := range []string{"Your access is expired", "This sign-in has expired"} {
			time.Sleep(31 * time.Minute)
			if answer := c.Ping(access).Want(t, http.StatusUnauthorized, cause, "sign in again"); strings.Contains(answer.Body, "Bearer") {
				t.Errorf("a client that signed in is told to send a token: %v", answer)
			}
		}
		c.Ping(token).Want(t, http.StatusUnauthorized, "This token is expired", "Bearer")
	})
}
