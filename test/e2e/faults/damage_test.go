//go:build linux

package faults

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/store/state"
	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// The server's copy of the people is from before the revocation, and the damage comes before it reads them again.
func TestNoDamageReadmitsARevokedToken(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir, log := t.TempDir(), new(harness.Buffer)
		path, people := filepath.Join(dir, "state.db"), auth.People{Store: &state.File{Dir: dir}}
		issued, err := people.Add(t.Context(), auth.Person{Name: "ana"})
		before, _ := os.ReadFile(path)
		for _, token := range []string{issued, harness.Token} {
			if err == nil {
				err = people.Revoke(t.Context(), auth.Person{ID: auth.TokenID(token), Kind: auth.Configured})
			}
		}
		after, _ := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		damages := map[string]func() error{"removed": func() error { return os.Remove(path) }}
		for at, size := 0, os.Getpagesize(); at < len(after); at += size {
			zeroed := slices.Clone(after)
			clear(zeroed[at : at+size])
			damages[fmt.Sprint("zeroed at ", at)] = func() error { return os.WriteFile(path, zeroed, 0o600) }
			damages[fmt.Sprint("cut at ", at)] = func() error { return os.WriteFile(path, after[:at], 0o600) }
		}
		settings := &auth.Policy{Tokens: []auth.Token{{Name: "tester", Hash: auth.TokenID(harness.Token)}}}
		for name, damage := range damages {
			server := auth.NewDirectory(&state.File{Dir: dir}, calllog.NewText(log).Logger)
			admits := func(token string) bool {
				_, err := server.Identify(t.Context(), settings, token)
				return err == nil
			}
			if os.WriteFile(path, before, 0o600) != nil || !admits(issued) || !admits(harness.Token) ||
				damage() != nil {
				t.Fatalf("%s: the state could not be set up", name)
			}
			time.Sleep(2 * time.Second)
			if admits(issued) || admits(harness.Token) {
				t.Errorf("%s: a revoked token is admitted", name)
			}
		}
		if !strings.Contains(log.String(), path) {
			t.Errorf("the log does not name the file: %s", log)
		}
	})
}

// A limit on the size of files stands in for the disk, which a test cannot fill.
func TestAFullDiskLeavesAStateThatWorksOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	program := testenv.Command(t)
	for _, kilobytes := range []int{0, 9, 20, 40} {
		dir := t.TempDir()
		run := func(blocks, arguments string) (string, int) {
			ctx, cancel := context.WithTimeout(t.Context(), launch.Patience)
			defer cancel()
			command := exec.CommandContext(ctx, "sh", "-c", `ulimit -f $1; exec "$0" $2 --local`, program, blocks,
				arguments)
			command.Env = []string{"FOURA_MCP_STATE_DIR=" + dir}
			output, _ := command.CombinedOutput()
			return string(output), command.ProcessState.ExitCode()
		}
		output, status := run(fmt.Sprint(2*kilobytes), "token add ana")
		if status != 0 && (status != 1 || !strings.Contains(output, dir)) || kilobytes < 16 && status == 0 {
			t.Errorf("with room for %d KB, the status is %d: %.500s", kilobytes, status, output)
		}
		if output, status := run("unlimited", "token add bo"); status != 0 {
			t.Errorf("after a disk of %d KB, the status is %d: %.500s", kilobytes, status, output)
		}
	}
}

func TestAWriteWhoseReplyIsLostCountsOnce(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]string{"no limits": "", "a budget": "100/month"} {
		aws := localaws.Start(t)
		table := aws.NewTable()
		var writes atomic.Int32
		aws.Fail(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.Header.Get("X-Amz-Target"), "UpdateItem") || writes.Add(1)%2 == 0 {
				aws.Emulator.ServeHTTP(w, r)
				return
			}
			aws.Emulator.ServeHTTP(httptest.NewRecorder(), r)
			onTheWire("", reset)(w, r)
		})
		server := harness.Start(t, harness.Options{AWS: aws.Clients(), Site: harness.Page(200, "text/plain", "fine"),
			Env: map[string]string{"FOURA_MCP_STATE_TABLE": table.Name, "FOURA_MCP_BUDGET": limit}})
		for range 2 {
			server.Call("foura_read", `{"url":%q}`, harness.Site).OK()
			server.Call("foura_read", `{}`).Fails("bad_request")
		}
		server.App.Close()
		usages, err := meter.ReadMonth(t.Context(), table, time.Now())
		if err != nil || len(usages) != 1 || usages[0].On(time.Now()).Calls != 4 ||
			usages[0].On(time.Now()).Errors != 2 {
			t.Errorf("with %s, 4 calls were counted as %+v, %v", name, usages, err)
		}
	}
}

func TestBudgetsLimitPaidSearchesAndUsageCountsAll(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		provider, backend, variable, holds string
		served                             int64
		credits                            string
	}{
		{"brave", "foura", "FOURA_MCP_BUDGET", "", 4, "4"},
		{"brave", "direct", "FOURA_MCP_TOTAL_BUDGET", "search:2", 2, "4"},
		{"brave", "direct", "FOURA_MCP_BUDGET", "search:0", 6, "0"},
		{"brave", "direct", "no budget", "", 6, "6"},
		{"searxng", "foura", "FOURA_MCP_BUDGET", "search:2", 6, "0"},
	} {
		provider, dir := mocksearch.Providers[c.provider](t), t.TempDir()
		env := provider.Env()
		env["FOURA_MCP_BACKEND"], env["FOURA_MCP_HOLDS"], env["FOURA_MCP_STATE_DIR"] = c.backend, c.holds, dir
		env[c.variable] = "4/day"
		server := harness.Start(t, harness.Options{Env: env})
		server.Call("foura_search", `{"query":"mill","site":"not a host"}`).Fails("bad_request")
		for n := range int64(6) {
			if result := server.Call("foura_search", `{"query":"mill"}`); n < c.served {
				result.OK()
			} else {
				result.Fails("plan_limit_budget")
			}
		}
		server.App.Close()
		usages, err := meter.ReadMonth(t.Context(), &state.File{Dir: dir}, time.Now())
		if err != nil || len(usages) != 1 {
			t.Fatal(usages, err)
		}
		day, sent := usages[0].On(time.Now()), int64(len(provider.Queries()))
		if day.Searches != c.served || sent != c.served || day.Credits.String() != c.credits {
			t.Errorf("%+v: %d searches were sent, and the usage is %+v", c, sent, day)
		}
	}
}
