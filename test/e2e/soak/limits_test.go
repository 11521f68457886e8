package soak

import (
	"fmt"
	"net/http"
	"testing"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/test/e2e/signin/oauthclient"
)

// A limitedToken belongs to one caller, who therefore knows to the credit what it has left.
type limitedToken struct {
	secret string
	left   float64
}

// blockedFor is a site that only this caller's limited token may not visit.
func blockedFor(caller int) string { return fmt.Sprintf("blocked%d.test", caller%connections) }

func (c *caller) issueLimitedToken(t *testing.T) {
	// No two budgets come near each other.
	c.limited.left = float64(100_000 * (c.number + 1))
	limits := policy.Limits{Budget: policy.Budget{Credits: policy.CreditsOf(c.limited.left), Period: policy.Month}, Rate: 10_000,
		Sites: policy.Sites{Block: []string{blockedFor(c.number)}}}
	var err error
	c.limited.secret, err = c.people.Add(t.Context(), auth.Person{Name: fmt.Sprint("limited", c.number), Limits: limits})
	if err != nil {
		t.Fatal(err)
	}
}

// spend is call for the limited token, or for an access token that stands for it.
func (c *caller) spend(token, code, tool, url string, more ...string) (*result, error) {
	r, err := c.call(token, code, tool, url, more...)
	if err != nil {
		return nil, err
	}
	c.limited.left -= r.Fields.Credits
	if r.Fields.BudgetLeft == nil || *r.Fields.BudgetLeft != c.limited.left || code == "" && c.onFourA != (r.Fields.Credits > 0) {
		return nil, fmt.Errorf("want %v credits left, got %.200s", c.limited.left, r.Content[0].Text)
	}
	return r, nil
}

func (c *caller) useLimitedToken() error {
	c.page.size %= 16 << 10
	switch c.random.IntN(4) {
	case 0:
		_, err := c.spend(c.limited.secret, "ssrf_blocked", "foura_single", "http://"+blockedFor(c.number)+c.page.path("text"))
		return err
	case 1:
		_, err := c.spend(c.limited.secret, "", "foura_crawl", bookAt(c.page.mark), `"query":"sacks",`)
		return err
	}
	// The next caller of the same server may not go there.
	return c.wantPageIn(c.spend(c.limited.secret, "", "foura_single", "http://"+blockedFor(c.number+servers)+c.page.path("text")))
}

// signIn takes a grant through its whole life, and checks that it stands for its person and nobody else.
func (c *caller) signIn() error {
	app := oauthclient.New(c.url, c.transport)
	granted := app.SignIn(c.limited.secret)
	if granted.AccessToken == "" {
		return fmt.Errorf("signing in ended with %v", granted)
	}
	c.page.size = 1000 + c.page.size%10_000
	stored, err := c.spend(granted.AccessToken, "", "foura_read", c.address("text"), `"max_chars":100,`)
	if err != nil {
		return err
	}
	renewed := app.Refresh(granted.RefreshToken)
	if renewed.AccessToken == "" {
		return fmt.Errorf("refreshing ended with %v", renewed)
	}
	if err := c.wantPageIn(c.call(renewed.AccessToken, "", "foura_read", stored.Fields.URI)); err != nil {
		return err
	}
	if _, err := c.call(c.token(), "not_found", "foura_read", stored.Fields.URI); err != nil {
		return err
	}
	revoked := app.Post(app.Issuer+"/revoke", oauthclient.Form("token", renewed.RefreshToken))
	if after := app.Ping(renewed.AccessToken); revoked.Status != http.StatusOK || after.Status != http.StatusUnauthorized {
		return fmt.Errorf("revoking gave %v, and the token then got %v", revoked, after)
	}
	return nil
}
