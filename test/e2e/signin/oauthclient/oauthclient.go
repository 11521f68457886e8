// Package oauthclient plays an OAuth client and its user's browser by hand, so that a test can change any step.
package oauthclient

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/oauth2"
)

// State is the state parameter of every Link.
const State = "a state & more"

// SignIn returns an access token for the holder of a client token or invitation.
// The endpoint ends in /mcp, and its server needs FOURA_MCP_SIGN_IN=token and a state. The token lasts an hour.
func SignIn(endpoint, secret string) (accessToken string, err error) {
	answer := New(endpoint, http.DefaultTransport).SignIn(secret)
	if answer.AccessToken == "" {
		return "", fmt.Errorf("signing in ended with %v", answer)
	}
	return answer.AccessToken, nil
}

// A Client is one app and one browser. It follows a redirect only to a notice of the server's.
// Its methods are safe for concurrent use once it has an ID.
type Client struct {
	Issuer, ID, Redirect, Verifier string
	HTTP                           *http.Client
}

// New returns a client that has not registered yet.
func New(endpoint string, transport http.RoundTripper) *Client {
	jar, _ := cookiejar.New(nil) // It never fails.
	return &Client{Issuer: strings.TrimSuffix(endpoint, "/mcp"), Redirect: "http://127.0.0.1:1/callback", Verifier: oauth2.GenerateVerifier(),
		HTTP: &http.Client{Transport: transport, Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// An Answer is a response, and the OAuth fields of its body. If the request failed, Status is 0 and Body says why.
type Answer struct {
	Status int         `json:"-"`
	Header http.Header `json:"-"`
	Body   string      `json:"-"`

	Error        string `json:"error"`
	ClientID     string `json:"client_id"`
	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token"`
}

func (a Answer) String() string {
	_, text, isPage := strings.Cut(a.Body, "<main>")
	if !isPage {
		text = a.Body
	}
	return fmt.Sprintf("%d %s %s", a.Status, a.Header.Get("Location"), text)
}

// Sent returns a parameter of the address that the answer redirects to.
func (a Answer) Sent(name string) string {
	location, err := url.Parse(a.Header.Get("Location"))
	if err != nil {
		return ""
	}
	return location.Query().Get(name)
}

// Request returns the signed request in a consent page's form.
func (a Answer) Request() string {
	match := regexp.MustCompile(`name="request" value="([^"]+)"`).FindStringSubmatch(a.Body)
	if match == nil {
		return ""
	}
	return match[1]
}

// Do sends a request. Headers alternate names and values.
func (c *Client) Do(method, address, body string, headers ...string) Answer {
	request, err := http.NewRequest(method, address, strings.NewReader(body))
	if err != nil {
		return Answer{Body: err.Error()}
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := c.HTTP.Do(request)
	if err != nil {
		return Answer{Body: err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return Answer{Body: err.Error()}
	}
	if location := response.Header.Get("Location"); strings.HasPrefix(location, "/authorize?") {
		return c.Get(c.Issuer + location)
	}
	answer := Answer{Status: response.StatusCode, Header: response.Header, Body: string(text)}
	_ = json.Unmarshal(text, &answer) // A page has none of the fields.
	return answer
}

// Get opens an address.
func (c *Client) Get(address string) Answer { return c.Do(http.MethodGet, address, "") }

// Post sends a form.
func (c *Client) Post(address, form string, headers ...string) Answer {
	return c.Do(http.MethodPost, address, form, append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

// Form encodes alternating names and values. A later value replaces an earlier one, and an empty one removes it.
func Form(pairs ...string) string {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
		if pairs[i+1] == "" {
			values.Del(pairs[i])
		}
	}
	return values.Encode()
}

// Register gives the client an ID for its Redirect.
func (c *Client) Register(name string) Answer {
	quoted, _ := json.Marshal(name) // A string always encodes.
	answer := c.Do(http.MethodPost, c.Issuer+"/register", fmt.Sprintf(`{"client_name":%s,"redirect_uris":[%q]}`, quoted, c.Redirect))
	c.ID = answer.ClientID
	return answer
}

// Link returns the address of the consent page, and registers first if need be. The changes are as for Form.
func (c *Client) Link(changes ...string) string {
	if c.ID == "" {
		c.Register("Test app")
	}
	return c.Issuer + "/authorize?" + Form(append([]string{"response_type", "code", "client_id", c.ID, "redirect_uri", c.Redirect, "state", State,
		"code_challenge", oauth2.S256ChallengeFromVerifier(c.Verifier), "code_challenge_method", "S256", "resource", c.Issuer + "/mcp"}, changes...)...)
}

// Allow sends a consent form.
func (c *Client) Allow(request, secret string) Answer {
	return c.Post(c.Issuer+"/authorize", Form("request", request, "secret", secret, "answer", "allow"), "Origin", c.Issuer)
}

// Approve opens a link and allows what it asks for. It returns the first answer that is not the consent page.
func (c *Client) Approve(link, secret string) Answer {
	page := c.Get(link)
	if page.Request() == "" {
		return page
	}
	return c.Allow(page.Request(), secret)
}

// Exchange redeems a code.
func (c *Client) Exchange(code string, changes ...string) Answer {
	return c.Post(c.Issuer+"/token", Form(append([]string{"grant_type", "authorization_code", "code", code, "client_id", c.ID,
		"redirect_uri", c.Redirect, "code_verifier", c.Verifier, "resource", c.Issuer + "/mcp"}, changes...)...))
}

// Refresh redeems a refresh token.
func (c *Client) Refresh(token string, changes ...string) Answer {
	return c.Post(c.Issuer+"/token", Form(append([]string{"grant_type", "refresh_token", "refresh_token", token, "client_id", c.ID}, changes...)...))
}

// SignIn goes through every step, and returns the tokens or the answer that stopped it.
func (c *Client) SignIn(secret string) Answer {
	answer := c.Approve(c.Link(), secret)
	if answer.Sent("code") == "" {
		return answer
	}
	return c.Exchange(answer.Sent("code"))
}

// Ping sends an MCP request with a token.
func (c *Client) Ping(token string) Answer {
	return c.Do(http.MethodPost, c.Issuer+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`, "Authorization", "Bearer "+token)
}
