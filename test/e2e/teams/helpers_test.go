// Package teams tests budgets, rates and site rules from outside, as a team's clients meet them.
package teams

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/store/state"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/harness"
)

type variables = map[string]string

const article = `<!doctype html><title>Tides</title><article><h1>Tides</h1><p>The moon pulls the sea twice a day.</p></article>`

var articlePage = harness.Page(http.StatusOK, "text/html", article)

// A team is a server in this process, and its state.
type team struct {
	*harness.Server
	t     *testing.T
	store state.Store
}

func start(t *testing.T, site http.Handler, env variables) *team {
	dir := t.TempDir()
	all := variables{"FOURA_MCP_STATE_DIR": dir}
	maps.Copy(all, env)
	return &team{harness.Start(t, harness.Options{Site: site, Env: all}), t, &state.File{Dir: dir}}
}

// startOnTable returns a server that keeps nothing for later, as on Lambda.
func startOnTable(t *testing.T, aws *localaws.AWS, table state.Table, env variables) *team {
	all := variables{"FOURA_MCP_STATE_TABLE": table.Name}
	maps.Copy(all, env)
	return &team{harness.Start(t, harness.Options{Site: articlePage, Env: all, AWS: aws.Clients(), Freezes: true}), t, table}
}

func addToken(t *testing.T, store state.Store, person auth.Person) string {
	t.Helper()
	token, err := auth.People{Store: store}.Add(t.Context(), person)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// member adds a token, and returns a client that uses it.
func (m *team) member(name string, limits policy.Limits) *harness.Client {
	return m.As(addToken(m.t, m.store, auth.Person{Name: name, Limits: limits}))
}

func budget(credits policy.Credits) policy.Limits {
	return policy.Limits{Budget: policy.Budget{Credits: credits * policy.Credit, Period: policy.Month}}
}

func usedToday(t *testing.T, store state.Store) (sum meter.Day) {
	t.Helper()
	usages, err := meter.ReadMonth(t.Context(), store, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	for _, usage := range usages {
		sum = sum.Plus(usage.On(time.Now()))
	}
	return sum
}

func TestMain(m *testing.M) {
	// Usage is counted by the day, so the tests must not straddle midnight.
	const day, needed = 24 * time.Hour, 3 * time.Minute
	if left := time.Until(time.Now().Truncate(day).Add(day)); left < needed {
		time.Sleep(left)
	}
	m.Run()
}
