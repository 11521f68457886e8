package upgrade

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"codeberg.org/go-pdf/fpdf"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// sacks repeats a pattern, with a number that makes each line unlike the others.
func sacks(count int, pattern string) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, pattern, n)
	}
	return text.String()
}

func report() string {
	pdf := fpdf.New("P", "pt", "A4", "")
	pdf.SetFont("Helvetica", "", 10)
	pdf.AddPage()
	pdf.MultiCell(0, 14, sacks(600, "Sack %d is in the report.\n"), "", "L", false)
	var file bytes.Buffer
	_ = pdf.Output(&file) // A broken file fails the test that reads it.
	return file.String()
}

// A page is one way in which every release stores a body.
type page struct {
	contentType, body string
	// tool and its further arguments make the server store the page.
	tool, more string
	// phrase is near the end of the text, and is empty if the page has none.
	phrase string
}

const inParts, offloaded = `"max_chars":1000,`, `"offload_large":true,`

var (
	article = "<!doctype html><title>The mill</title><nav><a href=/>Home</a></nav><main><h1>The mill</h1>" +
		sacks(1500, "<p>Säck %d holds <b>rye</b> 😀, as <a href=/ledger>the ledger</a> says.") + "</main>"
	pages = map[string]page{
		"article":  {"text/html", article, "foura_read", inParts, "Säck 1499"},
		"selected": {"text/html", article, "foura_read", inParts + `"format":"text","selector":"p",`, "Säck 1499"},
		"raw":      {"text/html", article, "foura_single", offloaded, "Säck 1499"},
		"latin-1":  {"text/plain; charset=iso-8859-1", sacks(3000, "S\xe4ck %d of oats\n"), "foura_read", inParts, "Säck 2999"},
		"json":     {"application/json", "[" + sacks(5000, `{"sack":%d},`) + "0]", "foura_single", offloaded, `"sack":4999`},
		"pdf":      {"application/pdf", report(), "foura_read", inParts, "Sack 599"},
		"bytes":    {"application/octet-stream", sacks(9000, "\x00\xff\xfe%d"), "foura_single", offloaded + `"returnBuffer":true,`, ""},
	}
)

func site(w http.ResponseWriter, r *http.Request) {
	p := pages[strings.TrimPrefix(r.URL.Path, "/")]
	harness.Page(http.StatusOK, p.contentType, p.body)(w, r)
}

// A reading is all that a client can get from a stored page without converting it again.
type reading struct {
	// resource is the contents from resources/read, and parts are those from foura_read.
	resource string
	parts    []string
}

func readStored(t *testing.T, client *harness.Client, uri string, p page) (got reading) {
	t.Helper()
	contents := []byte(harness.Lookup(client.Request("resources/read", `{"uri":"`+uri+`"}`).Result, "contents.0"))
	blob, _ := base64.StdEncoding.DecodeString(harness.Lookup(contents, "blob"))
	got.resource = harness.Lookup(contents, "text") + string(blob)
	if p.tool == "foura_single" && got.resource != p.body || !strings.Contains(got.resource, p.phrase) && len(blob) == 0 {
		t.Errorf("resources/read gave %d bytes that are not the page: %.200q", len(got.resource), got.resource)
	}
	// The offsets that the old release gave out must hold for a client that was paging during the upgrade.
	for offset := "0"; offset != "" && p.tool == "foura_read"; {
		part := client.Call("foura_read", `{"url":%q,"offset":%s,"max_chars":9000}`, uri, offset).OK()
		got.parts, offset = append(got.parts, part.Body()), part.Get("next_offset")
	}
	return got
}

// storedPages are the pages as an earlier release stored them, and as it gave them back.
type storedPages struct {
	uris     map[string]string
	readings map[string]reading
}

func storePages(t *testing.T, owner *harness.Client) storedPages {
	uris, readings := map[string]string{}, map[string]reading{}
	for name, p := range pages {
		uris[name] = owner.Call(p.tool, harness.Target(p.tool, launch.Site+"/"+name, p.more)).OK().Get("offloaded_resource_uri")
		readings[name] = readStored(t, owner, uris[name], p)
	}
	return storedPages{uris, readings}
}

// check reads them again as their owner, and as the holder of another token.
func (s storedPages) check(t *testing.T, owner *harness.Client, otherToken string) {
	for name, p := range pages {
		t.Run(name, func(t *testing.T) {
			client, uri := owner.For(t), s.uris[name]
			if got, want := readStored(t, client, uri, p), s.readings[name]; got.resource != want.resource || !slices.Equal(got.parts, want.parts) {
				t.Errorf("the page has changed from %.200q to %.200q", want, got)
			}
			if p.phrase != "" {
				client.Call("foura_read", `{"url":%q,"find":%q}`, uri, p.phrase).OK().Says(p.phrase)
				client.Call("foura_read", `{"url":%q,"query":%q}`, uri, p.phrase).OK().Says(p.phrase)
			}
			owner.For(t).As(otherToken).Call("foura_read", `{"url":%q}`, uri).Fails("not_found")
		})
	}
	// Today's converters work from the stored source.
	owner.Call("foura_read", `{"url":%q,"format":"links"}`, s.uris["article"]).OK().Says(launch.Site + "/ledger")
	owner.Call("foura_read", `{"url":%q,"page_range":"2"}`, s.uris["pdf"]).OK().Says("Sack 60 ").Lacks("Sack 1 ", "Sack 599")
}

// places are where a server keeps what it stores, and how today's is run there.
var places = map[string]func(testing.TB, []string) *launch.Server{"disk": launch.Serve, "S3": launch.Lambda}

var newToken = regexp.MustCompile(`Token: +(\S+)`)

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	old := buildRelease(t, firstRelease)
	for place, start := range places {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			api, aws := mockapi.Start(t, http.HandlerFunc(site)), localaws.Start(t)
			aws.Set("api-key", mockapi.Key)
			env := launch.Env(t, api, append(aws.Env(), "FOURA_API_KEY=", "FOURA_MCP_TOKENS=", "FOURA_MCP_SSM_PREFIX="+aws.Prefix)...)
			if place == "S3" {
				env = append(env, "FOURA_MCP_PAYLOADS_BUCKET="+aws.NewBucket())
			}
			add := func(name string) string {
				return newToken.FindStringSubmatch(run(t, "", env, old, "token", "add", name, "--url", "localhost"))[1]
			}
			ana, bo, gone := add("ana"), add("bo"), add("gone")
			run(t, "", env, old, "token", "revoke", "gone")

			before := launch.ServeWith(t, old, env)
			stored := storePages(t, before.As(ana))
			byKey := before.As(mockapi.Key).Call("foura_read", harness.Target("foura_read", launch.Site+"/article", inParts)).OK().Get("offloaded_resource_uri")
			api.Requests()

			// The upgrade adds a state: the template's table, or the folder in the user's home.
			var stateFlags []string
			if env = append(env, "HOME="+t.TempDir()); place == "S3" {
				env = append(env, "FOURA_MCP_STATE_TABLE="+aws.NewTable().Name)
			} else {
				stateFlags = []string{"--local"}
			}
			after := start(t, env)
			stored.check(t, after.As(ana), bo)
			after.As(mockapi.Key).Call("foura_read", `{"url":%q}`, byKey).OK("title", "The mill")
			if fetches := len(api.Requests()); fetches > 0 {
				t.Errorf("%d pages were fetched again", fetches)
			}

			token := func(args ...string) string {
				return run(t, "", env, testenv.Command(t), slices.Concat([]string{"token"}, args, stateFlags)...)
			}
			if list := token("list"); !regexp.MustCompile(`(?s)\nana +configured.*\nbo +configured`).MatchString(list) || strings.Contains(list, "gone") {
				t.Errorf("the tokens are\n%s", list)
			}
			token("set", "ana", "--budget", "10/day")
			token("revoke", "bo")
			// A new instance sees the changes at once.
			restarted := start(t, env)
			restarted.As(ana).Call("foura_read", `{"url":%q}`, stored.uris["article"]).OK("budget_left", "10")
			for _, ended := range []string{bo, gone} {
				if status := restarted.As(ended).Request("ping", "{}").Status; status != http.StatusUnauthorized {
					t.Errorf("a revoked token got %d", status)
				}
			}
		})
	}
}
