package direct_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/netguard"
	"foura-mcp/shared/toolerr"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// overJSON stands for a browser in another process: nothing but encoded data reaches it.
type overJSON struct {
	direct.Browser
	t *testing.T
}

func copyOf[T any](t *testing.T, value *T) (copied *T) {
	encoded, err := json.Marshal(value)
	if err != nil || json.Unmarshal(encoded, &copied) != nil {
		t.Fatalf("%T does not survive as JSON: %v", value, err)
	}
	return copied
}

func (b overJSON) Visit(_ context.Context, request *direct.BrowserRequest) (*direct.BrowserResult, error) {
	result, err := b.Browser.Visit(b.t.Context(), copyOf(b.t, request))
	return copyOf(b.t, result), err
}

func TestABrowserNeedsOnlyPlainData(t *testing.T) {
	t.Parallel()
	page := harness.Page(200, "text/html", `<button onclick="textContent = 'Pressed'">Go</button><a href=http://blocked.test>Away</a>`)
	guard := netguard.New(harness.Network(t, page))
	far := direct.New(direct.Config{Guard: guard, Chromium: testenv.Browser(t)})
	near := direct.New(direct.Config{Guard: guard, Browser: overJSON{far.Browser(), t}})
	defer near.Close()
	session := &fetch.Session{ID: "one"}
	click := func(target string) (*fetch.Reply, error) {
		return near.Fetch(t.Context(), &fetch.Call{
			Service: fetch.Browser, Sites: fetch.SiteRules{Own: fetch.SiteList{Block: []string{"blocked.test"}}},
			Request: &fetch.Request{URL: harness.Site, Session: session,
				Browse: &fetch.Browse{Interactive: true, Steps: []fetch.Step{{Action: fetch.Click, Target: target}}}},
		})
	}
	for _, target := range []string{"Go", "Pressed"} {
		reply, err := click(target)
		if err != nil || !strings.Contains(string(reply.Body.Bytes()), ">Pressed<") {
			t.Fatalf("%s gave %v", target, err)
		}
		session.Saved, session.Stay = *reply.Browsed.Saved, true
	}
	reply, err := click("Away")
	if refusal := toolerr.Of(err); refusal == nil || refusal.Reason != toolerr.ReasonSiteRule || reply.Browsed.Saved == nil {
		t.Errorf("a blocked site gave %v", err)
	}
}

func TestAChromiumThatCannotStartIsTheServersFault(t *testing.T) {
	t.Parallel()
	// This program exits at once, whatever its arguments.
	engine := direct.New(direct.Config{Guard: netguard.New(harness.Network(t, nil)), Chromium: "false"})
	defer engine.Close()
	_, err := engine.Fetch(t.Context(), &fetch.Call{Service: fetch.Browser, Request: &fetch.Request{URL: harness.Site}})
	if failure := toolerr.Of(err); failure == nil || failure.Source != toolerr.FromServer || failure.Sent ||
		!strings.Contains(failure.Message, "could not be started") {
		t.Errorf("got %+v", failure)
	}
}
