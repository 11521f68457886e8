package teams

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/store/state"
	"foura-mcp/test/fake/localaws"
)

// The files in testdata/format-1 are one state as release 0.2.0 wrote it, in a file and in a table. Every later
// release must open them, so they are never rewritten. Their clock stood in 2200, so that nothing in them expires.
const (
	fixtureLimited = "fmcp_2z62lol7rxpv7qf3enpxrfs5vl_8a794d546bc581fc"
	fixtureRevoked = "fmcp_h7fljv5mq74zayqngpwffzqr47_b0f4d0abf0c4dc32"
	fixtureKey     = "dd8555da4cb7a8ea7ad599fe0652859697efddc0874f5bb3043dac23fe73c0f1"
)

func fixtureFile(t *testing.T) state.Store {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format-1")); err != nil {
		t.Fatal(err)
	}
	return &state.File{Dir: dir}
}

// fixtureTable puts the items in as they are on DynamoDB's wire, after edit.
func fixtureTable(t *testing.T, edit *strings.Replacer) state.Store {
	aws := localaws.Start(t)
	table := aws.NewTable()
	items, err := os.ReadFile("testdata/format-1/table.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for item := range strings.Lines(edit.Replace(string(items))) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, aws.URL, strings.NewReader(fmt.Sprintf(`{"TableName":%q,"Item":%s}`, table.Name, item)))
		request.Header = http.Header{"X-Amz-Target": {"DynamoDB_20120810.PutItem"}, "Content-Type": {"application/x-amz-json-1.0"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}
	return table
}

func TestTheFirstFormatOpensWhole(t *testing.T) {
	for _, store := range []state.Store{fixtureFile(t), fixtureTable(t, strings.NewReplacer())} {
		listed, _ := auth.ParseTokens([]string{"listed:listed-token"})
		ctx, settings := t.Context(), &auth.Policy{Tokens: listed, Defaults: policy.Limits{Rate: 5, Budget: budget(5).Budget}}
		d := auth.NewDirectory(store, slog.New(slog.DiscardHandler))

		want := policy.Rules{Budget: budget(5000).Budget, Rate: 60, ReadOnly: true, OwnSites: policy.Sites{Allow: []string{"a.test"}, Block: []string{"x.a.test"}}}
		limited, err := d.Identify(ctx, settings, fixtureLimited)
		if person, _ := d.People.Get(ctx, limited.ID); err != nil || !reflect.DeepEqual(limited.Rules, want) || person.Expires.Year() != 2201 {
			t.Errorf("%s: %+v, %+v, %v", store, limited, person, err)
		}
		if _, err := d.Identify(ctx, settings, fixtureRevoked); !reflect.DeepEqual(err, &auth.EndedError{Name: "revoked", How: auth.Revoked}) {
			t.Errorf("%s: %v", store, err)
		}
		if caller, err := d.Identify(ctx, settings, "listed-token"); err != nil || caller.Rules.Budget.Applies() || caller.Rules.Rate.Applies() {
			t.Errorf("%s: %+v, %v", store, caller, err)
		}
		if caller, err := d.Lookup(ctx, settings, auth.SignInID("https://id.test", "7")); err != nil || caller.Name != "someone@example.com" {
			t.Errorf("%s: %+v, %v", store, caller, err)
		}
		if key, err := d.Key(ctx, "fixture"); fmt.Sprintf("%x", key) != fixtureKey {
			t.Errorf("%s: %x, %v", store, key, err)
		}
		if _, err := d.People.Add(ctx, auth.Person{Name: "limited"}); err == nil {
			t.Errorf("%s: a name was given twice", store)
		}
		// Three calls cost 2.5 credits each, and one that crashed left its hold of 10.
		day := time.Date(2200, 1, 15, 12, 0, 0, 0, time.UTC)
		usages, err := meter.ReadMonth(ctx, store, day)
		if err != nil || len(usages) != 1 || usages[0].Name != "limited" || !usages[0].LastUse().Equal(day) ||
			usages[0].On(day) != (meter.Day{Calls: 3, Errors: 1, Credits: policy.CreditsOf(17.5)}) || usages[0].Spent(policy.Month, day) != policy.CreditsOf(17.5) {
			t.Errorf("%s: %+v, %v", store, usages, err)
		}
	}
}

func TestALaterFormatIsRefusedAndNotMisread(t *testing.T) {
	store := fixtureTable(t, strings.NewReplacer(`"version":{"N":"1"}`, `"version":{"N":"2"}`))
	if _, err := (auth.People{Store: store}).List(t.Context()); err == nil || !strings.Contains(err.Error(), "newer release") {
		t.Error(err)
	}
}
