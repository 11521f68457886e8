package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

// newStage returns a shell for a stage whose table exists.
func newStage(t *testing.T) (_ shell, _ *localaws.AWS, table string) {
	sh, aws, _ := newAccount(t)
	return sh, aws, aws.NewTable().Name
}

func TestTokenAdmitsUntilRevoked(t *testing.T) {
	sh, aws, table := newStage(t)
	aws.Set("allowed-hosts", harness.FunctionHost+",127.0.0.1")
	laptop := sh.run("token", "add", "laptop").passes("URL:   https://"+harness.FunctionHost+"/mcp\n", table, "within a minute",
		"# Claude Code", "# Cursor", "# VS Code", "# Codex", "# Claude Desktop").token()
	ci := sh.run("token", "add", "CI runner", "--url", "mcp.example.com").passes("https://mcp.example.com/mcp").token()
	sh.run("token", "add", "laptop").fails(`"laptop" exists`).omits("fmcp_")
	sh.run("token", "list").passes("\nCI runner  token", "\nlaptop  ").omits("sha256", "fmcp_")

	// A running server would keep its copy of the tokens for a minute.
	doctor := func(token string) *process {
		return sh.piping(token).run("doctor", sh.with(direct, "FOURA_MCP_STATE_TABLE="+table).serve().url())
	}
	doctor(laptop).passes("checks passed", "pass  state")
	sh.run("token", "revoke", laptop).fails("no token of that name").omits(laptop)
	sh.run("token", "revoke", "Laptop").passes(`Revoked "laptop"`, "within a minute")
	sh.run("token", "revoke", "laptop").passes(`"laptop" was already revoked`)
	sh.run("token", "set", "laptop", "--rate", "5").fails("is revoked")
	doctor(laptop).fails("revoked")
	doctor(ci).passes("checks passed")

	sh.run("token", "revoke", "CI runner").passes()
	sh.run("token", "list").passes().find("There are no tokens")
	sh.run("token", "list", "--all").passes("laptop", "revoked")
	doctor(sh.run("token", "add", "laptop").passes().token()).passes()
}

func TestANameMeansOnePerson(t *testing.T) {
	sh := newShell(t).with("FOURA_MCP_STATE_DIR=" + t.TempDir())
	sh.run("token", "add", "ana").passes("within a second")
	sh.run("token", "add", "Ana").fails(`"ana" exists`)
	sh.run("token", "revoke", "ana").passes()
	sh.run("token", "add", "Ana").passes()
	// The old spelling must not report success for the old token, and leave the new one working.
	sh.run("token", "revoke", "ana").passes(`Revoked "Ana"`)
	sh.run("token", "list").passes().find("There are no tokens")

	twins := sh.with("FOURA_MCP_TOKENS=bo:one,Bo:two")
	twins.run("token", "revoke", "BO").fails(`any of ["Bo" "bo"]`)
	twins.run("token", "revoke", "bo").passes(`Revoked "bo"`)
	twins.run("token", "list").passes("Bo").omits("bo")
}

func TestListShowsWhoRanOut(t *testing.T) {
	api := mockapi.Start(t, harness.Page(http.StatusOK, "text/html", article))
	sh := newShell(t).with("FOURA_MCP_STATE_DIR="+t.TempDir(), "FOURA_API_BASE="+api.Base, "FOURA_API_KEY="+mockapi.Key)
	ana, bo := sh.run("token", "add", "ana", "--budget", "2/day").token(), sh.run("token", "add", "bo", "--budget", "50/month").token()
	server := sh.with("FOURA_MCP_RATE=9", "FOURA_MCP_TOTAL_BUDGET=99/day").serve()
	client, page := harness.NewClient(t, server.url()), `{"url":"http://`+harness.PublicIP+`/"}`
	server.find("Limits:  rate 9/minute; total budget 99/day\n")
	client.As(bo).Call("foura_single", page).OK()
	client.As(ana).Call("foura_single", page).OK()
	client.As(ana).Call("foura_single", page).Fails("plan_limit_budget")
	server.find("token=ana .*reason=token_budget")
	list := sh.run("token", "list").passes("LEFT")
	list.find(`ana +token +active +2 +2 +0 `)
	list.find(`bo +token +active +2 +2 +48 `)
	sh.run("token", "list", "--json").passes(`"budget_left": 0,`, `"budget_left": 48,`)
}

func TestTokenAddStoresNothingOnBadInput(t *testing.T) {
	sh, aws, _ := newAccount(t)
	sh.run("token", "add", "ci", "--url", "localhost").fails("found no deployment", "--local")
	aws.NewTable()
	sh.run("token", "add", "ci").fails("address is not known", "--url")
	sh.run("token", "add", "ci", "--url", "ftp://example.com").fails("the URL must")
	sh.run("token", "add", "a,b", "--url", "localhost").fails("without a comma or colon")
	sh.run("token", "add", "ci", "s3cret").fails("no other argument").omits("s3cret")
	sh.run("token", "add", "ci", "--local", "--stage", "prod").fails("not both")
	for flag, value := range map[string]string{"--budget": "5000", "--rate": "0", "--allow-sites": " ", "--block-sites": "a.test/x", "--expires": "2020-01-01"} {
		sh.run("token", "add", "ci", "--url", "localhost", flag, value).fails(flag + ": ")
	}
	sh.run("token", "add", "ci", "--url", "localhost", "--budget", "5", "--budget", "200/day").fails("--budget: give it once")
	sh.run("token", "list", "--all").passes().find("There are no tokens")
}

func TestMalformedListIsRepaired(t *testing.T) {
	sh, aws, _ := newStage(t)
	aws.Set("client-tokens", "old:s3cret1, s3cret2\ngone:s3cret3,short:sha256:abc")
	sh.run("token", "list").fails("old   configured (not hashed)", "Entry 2 is malformed", "Entry 4", "--malformed").omits("s3cret")
	sh.run("token", "add", "ci", "--url", "localhost").fails("--malformed").omits("fmcp_")
	sh.run("token", "revoke", "gone").fails(`Revoked "gone"`, "takes no change").omits("within a minute")
	sh.run("token", "revoke", "--malformed").passes("Removed the malformed entries")
	if got := aws.Get("client-tokens"); got != "old:s3cret1" {
		t.Errorf("stored %q", got)
	}
	sh.run("token", "revoke", "--malformed").fails("no malformed entry")
	sh.run("token", "add", "old", "--url", "localhost").fails(`"old" exists`)
}

func TestSetChangesOnlyWhatIsGiven(t *testing.T) {
	sh := newShell(t)
	sh.run("token", "add", "ana", "--local", "--budget", "5,000/Month", "--allow-sites", "https://B.test/, *.a.test", "--allow-sites", "bücher.test",
		"--read-only", "--expires", "2999-01-31").passes("http://127.0.0.1:3076/mcp",
		"budget 5000/month; allow-sites a.test,b.test,xn--bcher-kva.test; read-only; until 2999-02-01 00:00 UTC.")
	sh.run("token", "set", "ana", "--local").fails("give a limit")
	sh.run("token", "set", "ana", "--local", "--block-sites", "none").fails("write default")
	sh.run("token", "set", "ana", "--local", "--rate", "60", "--allow-sites", "default", "--read-only=false", "--expires", "never").
		passes(": budget 5000/month; rate 60/minute.\n")
	sh.run("token", "list", "--local", "--json").passes(`"budget": "5000/month"`, `"status": "active"`)
	sh.run("token", "list").fails("add --local")
}

func TestRacingCommandsLoseNothing(t *testing.T) {
	const rounds = 15
	sh, aws, table := newStage(t)
	aws.Set("allowed-hosts", "127.0.0.1")
	var list []string
	for i := range rounds {
		list = append(list, fmt.Sprintf("old%d:secret%d", i, i))
	}
	aws.Set("client-tokens", strings.Join(list, ","))
	var revokes, adds []*process
	for i := range rounds {
		revokes = append(revokes, sh.start("token", "revoke", fmt.Sprint("old", i)))
		adds = append(adds, sh.start("token", "add", fmt.Sprint("new", i)))
	}
	for i := range rounds {
		revokes[i].wait().passes()
		adds[i].wait().passes()
	}
	// Even if every entry came back into SSM, the revocations would hold.
	aws.Set("client-tokens", strings.Join(list, ","))
	client := harness.NewClient(t, sh.with(direct, "FOURA_MCP_STATE_TABLE="+table).serve().url())
	for i := range rounds {
		for token, want := range map[string]int{fmt.Sprint("secret", i): 401, adds[i].token(): 200} {
			client.Token = token
			if got := client.Post(`{"jsonrpc":"2.0","id":1,"method":"ping"}`).Status; got != want {
				t.Errorf("round %d: %d, want %d", i, got, want)
			}
		}
	}
}

func TestUsageOfALocalServer(t *testing.T) {
	sh, site := newShell(t).with(direct), articleSite(t)
	formula := sh.run("token", "add", "=ana", "--local", "--rate", "100").passes().token()
	server := sh.with("FOURA_MCP_TOKENS=bo:s3cret").serve()
	client := harness.NewClient(t, server.url())
	for _, token := range []string{formula, "s3cret", "s3cret"} {
		client.Token = token
		client.Call("foura_read", fmt.Sprintf(`{"url":%q}`, site))
	}
	client.Call("foura_read", `{}`)
	server.signal(os.Interrupt)
	server.wait().passes()

	today := time.Now().UTC().Format(time.DateOnly)
	sh.run("usage", "--local").passes(today+"  bo     3      1       0        0\n", "Total              4      1       0        0\n")
	sh.run("usage", "--local", "--csv").passes("date,token,calls,errors,credits,searches\n" + today + ",'=ana,1,0,0,0\n" + today + ",bo,3,1,0,0\n")
	sh.run("usage", "--local", "--json", "--token", "BO", "--from", "1999-01-01").passes(`"calls": 3`).omits("ana")
	sh.run("usage", "--local", "--json", "--to", "1999-01-01").passes("[]\n")
	sh.run("usage", "--local", "bo").fails("--token")
	sh.run("usage", "--local", "--from", "1/2/2030").fails("YYYY-MM-DD")

	// This shell does not have the server's variable, but the token has called.
	sh.run("token", "list", "--local").passes("bo    configured  unlisted", today)
	sh.run("token", "revoke", "bo", "--local").passes()
	sh.piping("s3cret").run("doctor", sh.with("FOURA_MCP_TOKENS=bo:s3cret").serve().url()).fails("revoked")
}

func TestServeMakesNoTokenWhenTheStateHasOne(t *testing.T) {
	sh := newShell(t).with(direct)
	token := sh.run("token", "add", "ana", "--local").passes().token()
	server := sh.serve()
	if printed := server.token(); printed != "YOUR_TOKEN" {
		t.Errorf("serve printed the token %q", printed)
	}
	sh.piping(token).run("doctor", server.url()).passes()
	sh.with("FOURA_MCP_BUGDET=5/day").run("serve", "--port", "0").fails("FOURA_MCP_BUGDET", "the nearest is FOURA_MCP_BUDGET")
}
