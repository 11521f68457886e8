package tools_test

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

const shopPassword = "correct horse battery"

// shop has a login form, lists that grow, a consent wall and a web component.
type shop struct {
	http.ServeMux
	orders atomic.Int32
}

func newShop() *shop {
	s, token := new(shop), rand.Text()
	page := func(w http.ResponseWriter, r *http.Request, body string) { harness.Page(200, "text/html", body)(w, r) }
	s.Handle("/", http.FileServer(http.Dir("testdata/shop")))
	s.Handle("/stock.json", harness.Page(200, "application/json", `{"sacks": ["oats", "<rye>"]}`))
	s.HandleFunc("GET /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "csrf", Value: token, HttpOnly: true})
		page(w, r, `<title>Sign in</title><form method=post><input type=hidden name=csrf value=`+token+`>
			<label for=u>User name</label><input id=u name=user><input type=password name=password placeholder=Password><button>Sign in</button></form>`)
	})
	s.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("csrf")
		if err != nil || cookie.Value != r.FormValue("csrf") || r.FormValue("password") != shopPassword {
			http.Error(w, "Wrong password or token", http.StatusForbidden)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "session", Value: r.FormValue("user"), HttpOnly: true, SameSite: http.SameSiteLaxMode})
		http.Redirect(w, r, "/account", http.StatusSeeOther)
	})
	s.HandleFunc("GET /account", func(w http.ResponseWriter, r *http.Request) {
		session, err := r.Cookie("session")
		if err != nil {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		page(w, r, `<title>Account</title><h1>Hello, `+session.Value+`</h1><form method=post action=/order><button>Order again</button></form>`)
	})
	s.HandleFunc("POST /order", func(w http.ResponseWriter, r *http.Request) {
		s.orders.Add(1)
		harness.Page(http.StatusServiceUnavailable, "text/html", "<p>The till is down")(w, r)
	})
	s.HandleFunc("GET /items", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(150 * time.Millisecond) // Longer than a page must rest to count as settled.
		fmt.Fprintf(w, "<li>Flour %[1]sa<li>Flour %[1]sb<li>Flour %[1]sc", r.FormValue("page"))
	})
	return s
}

func withBrowser(t *testing.T, site http.Handler, more map[string]string) *harness.Server {
	env := map[string]string{"FOURA_MCP_BACKEND": "direct", "FOURA_MCP_CHROMIUM": testenv.Browser(t)}
	maps.Copy(env, more)
	return harness.Start(t, harness.Options{Site: site, Env: env})
}

// stepList writes steps as JSON. Each is "action|target|value", with as many parts as it needs.
func stepList(steps ...string) string {
	for i, step := range steps {
		parts := strings.Split(step+"||", "|")
		steps[i] = fmt.Sprintf(`{"action":%q,"target":%q,"value":%q}`, parts[0], parts[1], parts[2])
	}
	return "[" + strings.Join(steps, ",") + "]"
}

func TestInteract(t *testing.T) {
	t.Parallel()
	site := newShop()
	s := withBrowser(t, site, nil)
	interact := func(t *testing.T, path, more string, steps ...string) *harness.Result {
		t.Helper()
		return s.For(t).Call("foura_interact", `{"url":"%s%s","steps":%s%s}`, harness.Site, path, stepList(steps...), more)
	}

	t.Run("logs in through a form with a CSRF token", func(t *testing.T) {
		interact(t, "/account", "").OK("controls", `["e1 field \"User name\"","e2 password \"Password\"","e3 button \"Sign in\""]`)
		in := interact(t, "/account", "", "type|user name|miller", "type|Password|"+shopPassword, "click|Sign in").
			OK("url", harness.Site+"/account", "title", "Account", "steps.2", `click button "Sign in"`).
			Says("# Hello, miller", "session=miller", `controls: e1 button "Order again"`).Lacks(shopPassword)

		interact(t, "/account", `,"cookies":`+in.Get("cookies"), "click|Order again").
			Fails("service_unavailable", "retryable", "false").Says("The till is down", "may already have acted")
		if n := site.orders.Load(); n != 1 {
			t.Errorf("the shop got %d orders", n)
		}
	})
	t.Run("runs jq on the page", func(t *testing.T) {
		interact(t, "/login", `,"format":"metadata","jq":".title"`).OK("data", "Sign in")
		interact(t, "/stock.json", `,"jq":".sacks[1]"`).OK("data", "<rye>")
	})
	t.Run("names a missing target, and logs nothing that was typed", func(t *testing.T) {
		failed := interact(t, "/login", `,"format":"screenshot"`, "type|User name|miller", "type|Password|"+shopPassword, "click|Log in").
			Fails("not_found", "retryable", "false", "title", "Sign in").
			Says(`Step 3, click "Log in"`, `nearest controls are e3 button "Sign in"`, `field "User name" = "miller"`, "csrf=").Lacks(shopPassword)
		if len(screenshotSizes(t, failed)) != 1 {
			t.Error("the page as it stood has no picture")
		}
		if log := s.Log.String(); strings.Contains(log, "miller") || strings.Contains(log, shopPassword) || !strings.Contains(log, "foura_interact") {
			t.Errorf("the log is %s", log)
		}
	})
	t.Run("pages through a Load more list", func(t *testing.T) {
		interact(t, "/more.html", "", "click|Load more", "click|Load more", "click|Load more").OK("controls", "[]").Says("Flour 1a", "Flour 4c")
	})
	t.Run("pages through an endless scroll", func(t *testing.T) {
		interact(t, "/endless.html", "", "scroll", "scroll", "scroll").OK().Says("Flour 1a", "Flour 4c").Lacks("Flour 5a")
	})
	t.Run("passes a consent wall", func(t *testing.T) {
		interact(t, "/consent.html", "").OK().Says(`button "Accept all"`).Lacks("nine to five")
		interact(t, "/consent.html", "", "click|Accept all", "click|Show the hours").OK().Says("nine to five", "consent=all").Lacks("keep cookies")
	})
	t.Run("chooses from menus inside a web component", func(t *testing.T) {
		interact(t, "/component.html", `,"find":"you chose"`, "select|Grain|Rye", "select|Sack|25 kg").OK().Says("You chose Rye in a sack of 25 kg")
	})
	t.Run("gives the route that an application ended on", func(t *testing.T) {
		interact(t, "/routes.html#/orders", "").OK("url", harness.Site+"/routes.html#/login").Lacks("foura_browser")
		interact(t, "/routes.html", "", "click|Help").OK("url", harness.Site+"/routes.html#/help")
		s.For(t).Call("foura_read", `{"url":"%s/routes.html#/orders"}`, harness.Site).OK("url", harness.Site+"/routes.html#/login")
	})
	t.Run("takes cookies as its text gives them", func(t *testing.T) {
		interact(t, "/account", `,"cookies":"theme=dark; session=baker"`).OK().Says("Hello, baker")
	})
	t.Run("keeps each cookie to its own place", func(t *testing.T) {
		given := `,"cookies":[{"name":"session","value":"baker","path":"/admin","httpOnly":true,"sameSite":"unspecified","size":12},{"name":"sso","value":"secret","domain":"id.test"}]`
		result := interact(t, "/account", given).OK("title", "Sign in").Says("cookies of other sites: 1").Lacks("sso=secret")
		if kept := result.Get("cookies"); !strings.Contains(kept, `"path":"/admin"`) || !strings.Contains(kept, `"id.test"`) {
			t.Errorf("the cookies are %s", kept)
		}
	})
	t.Run("refuses what no page could take", func(t *testing.T) {
		interact(t, "/", "", "click").Fails("bad_request").Says("step 1 (click) needs a target")
		interact(t, "/", "", strings.Fields(strings.Repeat("scroll ", 21))...).Fails("bad_request").Says("limit is 20")
		s.For(t).Call("foura_interact", `{"url":"http://private.test/"}`).Fails("ssrf_blocked")
	})
}

func TestWithoutTheBuiltInBrowserNothingIsSent(t *testing.T) {
	var visits atomic.Int32
	site := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) })
	for name, c := range map[string]struct {
		env         map[string]string
		token, need string
		isListed    bool
	}{
		"FourA":       {nil, harness.Token, "FOURA_MCP_OWN_BROWSER=true", false},
		"no Chromium": {map[string]string{"FOURA_MCP_BACKEND": "direct", "FOURA_MCP_CHROMIUM": t.TempDir() + "/absent"}, harness.Token, "FOURA_MCP_CHROMIUM", false},
		"a caller's own key": {map[string]string{"FOURA_MCP_BACKEND": "direct", "FOURA_MCP_PASSTHROUGH": "true", "FOURA_MCP_CHROMIUM": testenv.Browser(t)},
			"pk_live_someone_elses_key", "for a token", false},
	} {
		s := harness.Start(t, harness.Options{Site: site, Env: c.env})
		if isListed := strings.Contains(s.As(c.token).Request("tools/list", "{}").Body, `"foura_interact"`); isListed != c.isListed {
			t.Errorf("%s: listed is %v", name, isListed)
		}
		caller := s.As(c.token)
		caller.Call("foura_interact", `{"url":%q,"steps":%s}`, harness.Site, stepList("click|Go")).Fails("service_disabled").Says(c.need)
		caller.Call("foura_read", `{"url":%q,"format":"screenshot"}`, harness.Site).Fails("service_disabled").Says(c.need)
		caller.Call("foura_read", `{"url":%q,"wait_for":"h1"}`, harness.Site).Fails("service_disabled").Says(c.need)
		if len(s.API.Requests()) > 0 || visits.Load() > 0 {
			t.Errorf("%s: something was sent", name)
		}
	}
}

func TestSiteRulesHoldForStepsAndFrames(t *testing.T) {
	t.Parallel()
	site := newShop()
	site.Handle("/away", harness.Page(200, "text/html", `<a href="http://consent.test/ask.html">Leave</a><button onclick="window.open(document.links[0])">Pop up</button>`))
	s := withBrowser(t, site, map[string]string{"FOURA_MCP_BLOCKED_SITES": "consent.test"})
	s.Call("foura_interact", `{"url":"%s/consent.html"}`, harness.Site).OK().Says("kept from loading", "consent.test").Lacks("keep cookies")
	for _, step := range []string{"click|Leave", "click|Pop up"} {
		s.Call("foura_interact", `{"url":"%s/away","steps":%s}`, harness.Site, stepList(step)).Fails("ssrf_blocked", "reason", "site_rule")
	}
}
