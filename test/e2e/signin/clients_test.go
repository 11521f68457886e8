package signin

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// visit allows what a link asks for, and returns the address that the browser is sent back to.
func (d *deployment) visit(link string) string {
	d.t.Helper()
	return d.app().Approve(link, harness.Token).Want(d.t, http.StatusSeeOther, "code=").Header.Get("Location")
}

func TestTypeScriptSDKs(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d := deploy()
		for _, major := range []string{"1", "2"} {
			client := startNode(t, "client.mjs", major, d.URL, storing)
			link := client.line("/authorize?")
			if !strings.Contains(link, "resource=") {
				t.Errorf("SDK %s did not find the resource's metadata: %s", major, link)
			}
			client.say(d.visit(link))
			client.line(pageText)
		}
	})
}

func connect(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func storePage(t *testing.T, session *mcp.ClientSession) (uri string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "foura_single", Arguments: json.RawMessage(storing)})
	if err != nil {
		t.Fatal(err)
	}
	link, isLink := result.Content[len(result.Content)-1].(*mcp.ResourceLink)
	if !isLink {
		t.Fatalf("nothing was stored: %v", result.StructuredContent)
	}
	return link.URI
}

func wantStoredPage(t *testing.T, session *mcp.ClientSession, uri string) {
	t.Helper()
	page, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil || !strings.HasPrefix(page.Contents[0].Text, pageText) {
		t.Fatalf("the stored page cannot be read: %v", err)
	}
}

// forgetful is a token source that can be made to lose its access token.
type forgetful struct {
	mu     sync.Mutex
	config *oauth2.Config
	token  *oauth2.Token
}

func (f *forgetful) Token() (_ *oauth2.Token, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.token, err = f.config.TokenSource(context.Background(), f.token).Token()
	return f.token, err
}

// forget returns the refresh token, which is all that is left.
func (f *forgetful) forget() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.token = &oauth2.Token{RefreshToken: f.token.RefreshToken}
	return f.token.RefreshToken
}

func TestGoSDK(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d, tokens, visits := deploy(), new(forgetful), 0
		handler, err := sdkauth.NewAuthorizationCodeHandler(&sdkauth.AuthorizationCodeHandlerConfig{
			DynamicClientRegistrationConfig: &sdkauth.DynamicClientRegistrationConfig{
				Metadata: &oauthex.ClientRegistrationMetadata{RedirectURIs: []string{"http://127.0.0.1:1/callback"}}},
			AuthorizationCodeFetcher: func(_ context.Context, link *sdkauth.AuthorizationArgs) (*sdkauth.AuthorizationResult, error) {
				visits++
				answer := d.app().Approve(link.URL, harness.Token)
				return &sdkauth.AuthorizationResult{Code: answer.Sent("code"), State: answer.Sent("state"), Iss: answer.Sent("iss")}, nil
			},
			NewTokenSource: func(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
				tokens.config, tokens.token = config, token
				return tokens, nil
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		session := connect(t, &mcp.StreamableClientTransport{Endpoint: d.URL, OAuthHandler: handler})
		uri := storePage(t, session)
		before := tokens.forget()
		wantStoredPage(t, session, uri)
		if tokens.forget() == before || visits != 1 {
			t.Errorf("it signed in %d times, or did not refresh", visits)
		}
	})
}

func freePort(t *testing.T) string {
	address, err := testenv.FreeAddress()
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := strings.Cut(address, ":")
	return port
}

func TestMCPRemote(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d, dir, port, log := deploy(), t.TempDir(), freePort(t), new(harness.Buffer)
		defer func() {
			if t.Failed() {
				t.Log(log)
			}
		}()
		start := func() *mcp.CommandTransport {
			command := launch.Node(t, "node_modules/.bin/mcp-remote", d.URL, port)
			// With nothing on its PATH, it finds no browser to open.
			command.Env, command.Stderr = append(command.Env, "MCP_REMOTE_CONFIG_DIR="+dir, "PATH="+dir), log
			return &mcp.CommandTransport{Command: command}
		}
		first, link := start(), regexp.MustCompile(`(http://\S+/authorize\?\S+)\n`)
		var user sync.WaitGroup
		defer user.Wait()
		user.Go(func() {
			launch.Until(t, "mcp-remote prints a link", func() bool { return link.MatchString(log.String()) })
			d.app().Get(d.visit(link.FindStringSubmatch(log.String())[1]))
		})
		session := connect(t, first)
		uri := storePage(t, session)
		session.Close()

		files, _ := filepath.Glob(filepath.Join(dir, "*", "*_tokens.json"))
		if len(files) != 1 {
			t.Fatalf("its tokens are in %v", files)
		}
		refreshToken := func() (text, token string) {
			saved, _ := os.ReadFile(files[0]) // An empty text fails below.
			return string(saved), harness.Lookup(saved, "refresh_token")
		}
		saved, before := refreshToken()
		if err := os.WriteFile(files[0], []byte(strings.Replace(saved, "fmcp_access_", "fmcp_access_spoilt", 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		wantStoredPage(t, connect(t, start()), uri)
		if _, after := refreshToken(); after == before || after == "" {
			t.Error("it did not refresh")
		}
	})
}

func TestConformance(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d, results := deploy(), t.TempDir()
		app := d.app()
		app.Register("Conformance").Want(t, http.StatusCreated)
		suite := startNode(t, "node_modules/.bin/conformance", "authorization", "--url", app.Issuer, "--client-id", app.ID,
			"--resource", d.URL, "--port", freePort(t), "--output-dir", results)
		link := regexp.MustCompile(`http://\S+`).FindString(suite.line("/authorize?"))
		callback := d.visit(link)
		launch.Until(t, "the suite takes the answer", func() bool { return app.Get(callback).Status == http.StatusOK })
		suite.line("Total:")

		files, _ := filepath.Glob(filepath.Join(results, "*", "checks.json"))
		var outcomes []string
		for _, file := range files {
			var checks []struct{ ID, Status string }
			text, err := os.ReadFile(file)
			if err != nil || json.Unmarshal(text, &checks) != nil {
				t.Fatalf("%s cannot be read: %v", file, err)
			}
			for _, check := range checks {
				outcomes = append(outcomes, fmt.Sprint(check))
			}
		}
		if t.Log(outcomes); len(files) != 2 || len(outcomes) < 2 || strings.Count(fmt.Sprint(outcomes), "SUCCESS") != len(outcomes) {
			t.Errorf("%d scenarios ran, with %v", len(files), outcomes)
		}
	})
}
