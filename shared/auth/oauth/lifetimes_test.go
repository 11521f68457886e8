package oauth_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/harness"
)

const day = 24 * time.Hour

func TestEachThingLastsItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := start(t, app.Config{})
		c := server.client()
		person, err := server.Directory.Identify(t.Context(), &auth.Policy{Key: harness.Token}, harness.Token)
		if err != nil {
			t.Fatal(err)
		}
		for name, thing := range map[string]struct {
			life time.Duration
			make func() string
			use  func(string) oauthclient.Answer
		}{
			"form":          {30 * time.Minute, func() string { return c.Get(c.Link()).Request() }, func(form string) oauthclient.Answer { return c.Allow(form, harness.Token) }},
			"code":          {time.Minute, func() string { return c.Approve(c.Link(), harness.Token).Sent("code") }, func(code string) oauthclient.Answer { return c.Exchange(code) }},
			"access token":  {time.Hour, func() string { return c.SignIn(harness.Token).AccessToken }, c.Ping},
			"refresh token": {90 * day, func() string { return c.SignIn(harness.Token).RefreshToken }, func(token string) oauthclient.Answer { return c.Refresh(token) }},
			"invitation": {7 * day, func() string {
				invitation, _, _ := oauth.Invite(t.Context(), server.Directory, auth.Person{ID: person.ID}) // An empty one is refused.
				return invitation
			}, c.SignIn},
		} {
			early, late := thing.make(), thing.make()
			time.Sleep(thing.life - time.Second)
			if answer := thing.use(early); answer.Status != http.StatusOK && answer.Sent("code") == "" {
				t.Errorf("the %s ended early: %v", name, answer)
			}
			time.Sleep(time.Second)
			if answer := thing.use(late); answer.Status/100 != 4 {
				t.Errorf("the %s outlived its time: %v", name, answer)
			}
		}
	})
}

func TestRotation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := start(t, app.Config{}).client()
		token := c.SignIn(harness.Token).RefreshToken
		// A grant that is used does not run out.
		for range 3 {
			time.Sleep(80 * day)
			token = c.Refresh(token).WantTokens(t).RefreshToken
		}
		second := c.Refresh(token).WantTokens(t).RefreshToken
		time.Sleep(5 * time.Minute)
		third := c.Refresh(second).WantTokens(t)
		time.Sleep(5*time.Minute - time.Second)
		for _, replaced := range []string{token, second} {
			c.Refresh(replaced).Want(t, http.StatusOK, third.RefreshToken)
		}
		time.Sleep(time.Second)
		c.Refresh(second).Want(t, http.StatusOK, third.RefreshToken)
		c.Refresh(token).WantInvalidGrant(t, "used before")
		c.Refresh(third.RefreshToken).WantInvalidGrant(t)
		c.Ping(third.AccessToken).Want(t, http.StatusUnauthorized)
	})
}

func TestAPersonKeepsTheirFiftyNewestGrants(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := start(t, app.Config{}).client()
		var tokens []string
		for range 51 {
			tokens = append(tokens, c.SignIn(harness.Token).WantTokens(t).AccessToken)
			time.Sleep(time.Second)
		}
		c.Ping(tokens[0]).Want(t, http.StatusUnauthorized)
		c.Ping(tokens[1]).Want(t, http.StatusOK)
		c.Ping(tokens[50]).Want(t, http.StatusOK)
	})
}
