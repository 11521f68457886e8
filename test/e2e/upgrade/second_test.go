package upgrade

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

const (
	// origin is the address that apps know, which stays the same while the server behind it is replaced.
	origin   = "https://mcp.test"
	chapters = 5
)

// siteWithBook adds chapters that each link to the next.
func siteWithBook() http.Handler {
	mux := http.NewServeMux()
	for name := range pages {
		mux.HandleFunc("/"+name, site)
	}
	for n := 1; n <= chapters; n++ {
		mux.Handle(fmt.Sprint("/book/", n), harness.Page(http.StatusOK, "text/html", fmt.Sprintf(
			`<title>Chapter %d</title><main><p>Then the miller owned %[1]d sacks.</p><a href="%d">Next</a></main>`,
			n, n%chapters+1)))
	}
	return mux
}

// A front sends the requests for origin to the server that stands there now.
type front struct{ server *launch.Server }

func (f *front) RoundTrip(request *http.Request) (*http.Response, error) {
	to, err := url.Parse(f.server.URL)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host = to.Scheme, to.Host
	return f.server.HTTP.RoundTrip(request)
}

func TestWhatTheSecondReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	old := buildRelease(t, secondRelease)
	for place, start := range places {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			began := time.Now().UTC()
			api, aws := mockapi.Start(t, siteWithBook()), localaws.Start(t)
			env := launch.Env(t, api, append(aws.Env(), "FOURA_MCP_TOKENS=", "HOME="+t.TempDir(),
				"FOURA_MCP_SIGN_IN=token", "FOURA_MCP_SIGN_IN_ISSUER="+origin)...)
			stateFlags := []string{"--local"}
			if place == "S3" {
				aws.Set("api-key", mockapi.Key)
				env, stateFlags = append(env, "FOURA_API_KEY=", "FOURA_MCP_SSM_PREFIX="+aws.Prefix,
					"FOURA_MCP_PAYLOADS_BUCKET="+aws.NewBucket(), "FOURA_MCP_STATE_TABLE="+aws.NewTable().Name), nil
			}
			command := func(program, line string) string {
				return run(t, "", env, program, slices.Concat(strings.Fields(line), stateFlags)...)
			}
			add := func(line string) string {
				return newToken.FindStringSubmatch(command(old, "token add --url "+origin+" "+line))[1]
			}
			ana, gone := add("ana --budget 1000/month --rate 5000 --expires 90d"), add("gone")
			bo := add("bo --read-only --block-sites blocked.test")
			command(old, "token revoke gone")

			behind := &front{launch.ServeWith(t, old, env)}
			before := behind.server.As(ana)
			stored := storePages(t, before)
			crawl := before.Call("foura_crawl", `{"url":"%s/book/1","query":"sacks","max_pages":3}`, launch.Site).
				OK("pages_read", "3")
			app := oauthclient.New(origin+"/mcp", behind)
			kept, ended := app.SignIn(ana).WantTokens(t), app.SignIn(ana).WantTokens(t)
			app.Post(origin+"/revoke", oauthclient.Form("token", ended.RefreshToken)).Want(t, http.StatusOK)
			usage := fmt.Sprintf("usage --csv --token ana --from %s --to %s",
				began.Format(time.DateOnly), began.AddDate(0, 0, 1).Format(time.DateOnly))
			usedBefore := command(old, usage)
			api.Requests()

			if used := command(testenv.Command(t), usage); !haveSameRows(usedBefore, used) {
				t.Errorf("the usage has changed from\n%s\nto\n%s", usedBefore, used)
			}
			after := start(t, env)
			behind.server = after
			stored.check(t, after.As(ana), bo)
			uri := crawl.Get("offloaded_resource_uri")
			again := after.As(ana).Call("foura_crawl", `{"url":%q,"query":"sacks","max_pages":0}`, uri).
				OK("pages_stored", "3").Says("owned 1 sacks", "owned 2 sacks", "owned 3 sacks")
			if time.Now().UTC().Month() == began.Month() {
				again.Want("budget_left", crawl.Get("budget_left"))
			}
			after.As(ana).Call("foura_read", `{"url":%q,"find":"owned 2"}`, uri).
				OK("matches.0.url", launch.Site+"/book/2")
			if fetches := len(api.Requests()); fetches > 0 {
				t.Errorf("%d pages were fetched again", fetches)
			}
			after.As(ana).Call("foura_crawl", `{"url":%q,"query":"sacks"}`, uri).
				OK("pages_read", "2", "pages_stored", "5").Says("owned 1 sacks", "owned 5 sacks")

			// Each token keeps its rules.
			after.As(bo).Call("foura_single", `{"url":%q,"method":"POST"}`, launch.Site).
				Fails("bad_request", "reason", "read_only")
			after.As(bo).Call("foura_single", `{"url":"http://blocked.test/"}`).
				Fails("ssrf_blocked", "reason", "site_rule")
			app.Ping(gone).Want(t, http.StatusUnauthorized, "revoked")

			// A sign-in goes on as its person, and one that ended stays so.
			after.As(kept.AccessToken).Call("foura_read", `{"url":%q}`, stored.uris["article"]).OK("title", "The mill")
			app.Ping(app.Refresh(kept.RefreshToken).WantTokens(t).AccessToken).Want(t, http.StatusOK)
			app.Ping(ended.AccessToken).Want(t, http.StatusUnauthorized)
			app.Refresh(ended.RefreshToken).WantInvalidGrant(t)
			app.SignIn(bo).WantTokens(t) // The app's registration holds too.
		})
	}
}

// haveSameRows compares two tables of CSV that have rows, of which the later may have more columns.
func haveSameRows(earlier, later string) bool {
	rows := strings.Fields(earlier)
	return len(rows) > 1 && slices.EqualFunc(strings.Fields(later), rows, func(now, then string) bool {
		return strings.HasPrefix(now+",", then+",")
	})
}
