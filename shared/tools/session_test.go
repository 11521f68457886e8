package tools_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"foura-mcp/test/harness"
)

const codePage = `<title>Code</title><p id=out></p><label>Code <input id=given></label>
	<button onclick="out.textContent = 'Your code is ' + (code = crypto.getRandomValues(new Uint32Array(1))[0]) + '.'">Show</button>
	<button onclick="out.textContent = given.value == code ? 'Right' : 'Wrong'">Check</button>
	<button onclick="out.textContent = 'Count ' + ++count">Add</button><script>let code, count = 0</script>`

func TestSessions(t *testing.T) {
	t.Parallel()
	site, folder := newShop(), t.TempDir()
	var logOuts atomic.Int32
	site.Handle("/code", harness.Page(200, "text/html", codePage))
	site.HandleFunc("/logout", func(http.ResponseWriter, *http.Request) { logOuts.Add(1) })
	site.HandleFunc("/vault/", func(w http.ResponseWriter, r *http.Request) {
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		harness.Page(200, "text/html", `<p>The cookies are (`+r.Header.Get("Cookie")+`).</p><a href=/logout>Leave</a>`,
			"Cache-Control", "max-age=600")(w, r)
	})
	env := map[string]string{"FOURA_MCP_PAYLOADS_DIR": folder}
	s := withBrowser(t, site, env)
	goOn := func(c *harness.Client, id string, steps ...string) *harness.Result {
		return c.Call("foura_interact", `{"session":%q,"steps":%s}`, id, stepList(steps...))
	}
	id := s.Call("foura_interact", `{"url":"%s/account","steps":%s}`, harness.Site,
		stepList("type|user name|miller", "type|Password|"+shopPassword, "click|Sign in")).OK().Says("session: ").Get("session")

	t.Run("is its caller's alone, and sealed", func(t *testing.T) {
		other := s.For(t).As(harness.OtherToken)
		goOn(other, id).Fails("not_found").Lacks("miller")
		other.Call("foura_read", `{"url":%q,"session":%q}`, harness.Site, id).Fails("not_found")
		other.Call("foura_crawl", `{"url":%q,"session":%q}`, harness.Site, id).Fails("not_found")
		s.For(t).Call("foura_read", `{"url":"foura-mcp://payload/%s"}`, id).Fails("not_found")
		s.For(t).Call("foura_interact", `{}`).Fails("bad_request").Says("url is required")
		files, _ := filepath.Glob(folder + "/*")
		for _, file := range files {
			if stored, _ := os.ReadFile(file); strings.Contains(string(stored), "csrf") {
				t.Errorf("%s has a cookie", file)
			}
		}
	})
	t.Run("lends its cookies by a browser's rules", func(t *testing.T) {
		given, _ := json.Marshal([]map[string]any{
			{"name": "admin", "value": "1", "path": "/admin"}, {"name": "tls", "value": "1", "secure": true},
			{"name": "wide", "value": `{"a":1}`, "domain": ".other.test"},
		})
		s.For(t).Call("foura_interact", `{"session":%q,"cookies":%s}`, id, given).OK()
		read := func(address string) *harness.Result {
			return s.For(t).Call("foura_read", `{"url":%q,"session":%q}`, address, " "+strings.ToUpper(id)).OK()
		}
		vault := harness.Site + "/vault/"
		s.For(t).Call("foura_read", `{"url":%q}`, vault).OK().Says("are ().")
		read(vault).Want("via", `["single"]`).Says("session=miller").Lacks("admin=", "tls=", "wide=")
		read(vault + "?to=http://www.other.test/vault/").Says(`are (wide={"a":1}).`)
		s.For(t).Call("foura_read", `{"url":%q}`, vault).OK().Says("are ().")
		s.For(t).Call("foura_read", `{"url":"%s/account","session":%q,"wait_for":"Hello, miller"}`, harness.Site, id).OK()
		s.For(t).Call("foura_crawl", `{"url":%q,"session":%q,"query":"cookies","include":["/"]}`, vault, id).OK().Says("session=miller")
		if logOuts.Load() > 0 {
			t.Error("the crawl logged out")
		}
	})
	t.Run("goes on in the same page", func(t *testing.T) {
		shown := s.For(t).Call("foura_interact", `{"session":%q,"url":"%s/code","steps":%s}`, id, harness.Site, stepList("click|Show")).OK()
		var code int
		_, after, _ := strings.Cut(shown.Body(), "Your code is ")
		if _, err := fmt.Sscanf(after, "%d", &code); err != nil {
			t.Fatal(shown.Text())
		}
		goOn(s.For(t), id, fmt.Sprint("type|Code|", code), "click|Check").OK("session", id).Says("Right").Lacks("opened again", "csrf=")
	})
	t.Run("takes turns", func(t *testing.T) {
		var calls sync.WaitGroup
		for range 3 {
			calls.Go(func() { goOn(s.For(t), id, "click|Add") })
		}
		calls.Wait()
		goOn(s.For(t), id).OK().Says("Count 3")
	})
	t.Run("moves to another instance and back, and repeats no step", func(t *testing.T) {
		second := withBrowser(t, site, env)
		second.Call("foura_interact", `{"session":%q,"url":"%s/account"}`, id, harness.Site).OK().Says("Hello, miller", "opened again")
		goOn(s.For(t), id).OK("title", "Account").Says("opened again", "only on screen")
		goOn(s.For(t), id, "click|Order again").Fails("service_unavailable", "session", id)
		if goOn(second.Client, id); site.orders.Load() != 1 {
			t.Errorf("the shop got %d orders", site.orders.Load())
		}
	})
	t.Run("is under the rules as they now stand", func(t *testing.T) {
		strict := withBrowser(t, site, map[string]string{"FOURA_MCP_PAYLOADS_DIR": folder, "FOURA_MCP_BLOCKED_SITES": "site.test"})
		goOn(strict.Client, id).Fails("ssrf_blocked", "reason", "site_rule")
	})
}
