package oauth_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/test/e2e/signin/oauthclient"
)

// A release is what the program of release 0.2.0 handed out while it wrote the state beside it, first with an
// identity provider and then with invitations. Every later release must take these, so they are never rewritten.
type release struct {
	Time                                 time.Time
	Client, Verifier, Cookie, Form, Code string
	Invitation, Access, Refresh          string
	Provider                             string
	// UsedInvitation gave the code.
	UsedInvitation  string `json:"used_invitation"`
	ProviderAccess  string `json:"provider_access"`
	ProviderRefresh string `json:"provider_refresh"`

	stateDir string
}

// openRelease copies the state, and moves synctest's clock to the moment when it was written.
func openRelease(t *testing.T) release {
	const fixture = "testdata/release-0.2.0"
	old := release{stateDir: t.TempDir()}
	text, err := os.ReadFile(fixture + "/signed.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &old); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(old.stateDir, os.DirFS(fixture)); err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Until(old.Time))
	return old
}

func (old release) start(t *testing.T, variables ...string) (instance, *oauthclient.Client) {
	server := start(t, app.Config{}, append(variables, "STATE_DIR="+old.stateDir)...)
	c := server.client()
	c.ID, c.Verifier = old.Client, old.Verifier
	c.HTTP.Jar.SetCookies(&url.URL{Scheme: "https", Host: "mcp.test"},
		[]*http.Cookie{{Name: "__Host-foura-mcp-browser", Value: old.Cookie}})
	return server, c
}

func TestWhatTheLastReleaseMadeStillWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old := openRelease(t)
		_, c := old.start(t)
		c.Ping(old.Access).Want(t, http.StatusOK)
		c.Ping(c.Refresh(old.Refresh).WantTokens(t).AccessToken).Want(t, http.StatusOK)
		c.SignIn(old.UsedInvitation).Want(t, http.StatusForbidden, "has been used")
		c.Ping(c.Exchange(old.Code).WantTokens(t).AccessToken).Want(t, http.StatusOK)
		c.Ping(c.Exchange(c.Allow(old.Form, old.Invitation).Sent("code")).WantTokens(t).AccessToken).Want(t, http.StatusOK)
		c.SignIn(old.Invitation).Want(t, http.StatusForbidden, "has been used")

		_, c = old.start(t, "SIGN_IN=oidc", "SIGN_IN_ALLOWED=team.test", "OIDC="+old.Provider+" foura secret")
		c.Ping(old.ProviderAccess).Want(t, http.StatusOK)
		c.Ping(c.Refresh(old.ProviderRefresh, "client_id", "").WantTokens(t).AccessToken).Want(t, http.StatusOK)
	})
}

func TestSigningOutEndsWhatTheLastReleaseMade(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old := openRelease(t)
		server, c := old.start(t)
		if _, err := oauth.SignOut(t.Context(), server.Directory.People, everyone); err != nil {
			t.Fatal(err)
		}
		c.Ping(old.Access).Want(t, http.StatusUnauthorized)
		c.Refresh(old.Refresh).WantInvalidGrant(t)
		c.Exchange(old.Code).WantInvalidGrant(t)
		c.SignIn(old.Invitation).Want(t, http.StatusForbidden, "withdrawn")
	})
}

// This is the order that the manual gives: change the setting, and then sign out.
func TestASettingOnlySuspendsUntilTheSignOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old := openRelease(t)
		ping := func(allowed string) oauthclient.Answer {
			_, c := old.start(t, "SIGN_IN=oidc", "SIGN_IN_ALLOWED="+allowed, "OIDC="+old.Provider+" foura secret")
			return c.Ping(old.ProviderAccess)
		}
		ping("other.test").Want(t, http.StatusUnauthorized)
		ping("team.test").Want(t, http.StatusOK)
		server, _ := old.start(t)
		if _, err := oauth.SignOut(t.Context(), server.Directory.People, everyone); err != nil {
			t.Fatal(err)
		}
		ping("team.test").Want(t, http.StatusUnauthorized)
	})
}

func everyone(auth.ID) bool { return true }
