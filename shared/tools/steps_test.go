package tools_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/harness"
)

func TestStepsAndWhatTheyShow(t *testing.T) {
	t.Parallel()
	site := newShop()
	var rows strings.Builder
	for id := 1001; id <= 1060; id++ {
		fmt.Fprintf(&rows, `<tr id=r%d><td>%[1]d<td>A sack of flour<td><button onclick="edit(%[1]d)">Edit</button>`, id)
	}
	site.Handle("/orders", harness.Page(200, "text/html", `<main><h1>Orders</h1><table><tr><th>No<th>Item<th>`+rows.String()+`</table></main>
		<aside id=side></aside><script>const edit = (id) => side.innerHTML = "<p>Editing " + id + "</p><input aria-label=Weight>"</script>`))
	site.Handle("/attach", harness.Page(200, "text/html",
		`<form method=post enctype=multipart/form-data action=/attached><input type=file name=f><button>Send</button></form>`))
	site.HandleFunc("/attached", func(w http.ResponseWriter, r *http.Request) {
		file, about, _ := r.FormFile("f")
		content, _ := io.ReadAll(file)
		harness.Page(200, "text/html", fmt.Sprintf("<p>Got %s of %d bytes: %.9s", about.Filename, len(content), content))(w, r)
	})
	site.Handle("/stock.csv", harness.Page(200, "text/csv", strings.Repeat("rye,12\n", 100)))
	s := withBrowser(t, site, nil)
	id := s.Call("foura_interact", `{"url":"%s/orders"}`, harness.Site).OK().Get("session")
	interact := func(t *testing.T, more string, steps ...string) *harness.Result {
		t.Helper()
		return s.For(t).Call("foura_interact", `{"session":%q,"steps":%s%s}`, id, stepList(steps...), more)
	}
	at := func(path string) string { return fmt.Sprintf(`,"url":%q`, harness.Site+path) }

	t.Run("gives only what changed, outside the main content too", func(t *testing.T) {
		s.For(t).Call("foura_interact", `{"session":%q,"steps":[{"action":"click","target":"Edit","near":"1047"}]}`, id).
			OK("changes_only", "true", "controls", `["e61 field \"Weight\""]`).Says("+ Editing 1047", "what changed").Lacks("1001")
		interact(t, "", "hover|Orders").OK("data", "").Says("has not changed")
		interact(t, "").OK("changes_only", "").Says("1001", "1060")
	})
	t.Run("narrows the controls, and counts them in max_chars", func(t *testing.T) {
		for _, narrow := range []string{`"find":"1052"`, `"query":"order 1052"`, `"selector":"#r1052"`} {
			if got := interact(t, ","+narrow).OK().Get("controls"); !strings.HasPrefix(got, `["e52 button \"Edit\"`) || strings.Count(got, "Edit") != 1 {
				t.Errorf("%s gave %s", narrow, got)
			}
		}
		short := interact(t, `,"max_chars":500`).OK().Says("more, which find narrows")
		var controls []string
		if err := json.Unmarshal([]byte(short.Get("controls")), &controls); err != nil || len(strings.Join(controls, "; ")+short.Body()) > 500 {
			t.Errorf("%q and %d characters of text", controls, len(short.Body()))
		}
	})
	t.Run("clicks the button of the form that was filled", func(t *testing.T) {
		interact(t, at("/sign-in/"), "type|User|a", "type|Password|b", "click|Sign In").OK().Says("You are signed in")
	})
	t.Run("hovers", func(t *testing.T) {
		interact(t, at("/hover.html"), "hover|Tuesday load", "click|Archive").OK().Says("Tuesday load was archived")
	})
	t.Run("shows fields as they now are", func(t *testing.T) {
		text := interact(t, at("/fields.html"), "type|Shelf|top", "select|Plan|Glaze", "click|Night firing").OK().Lacks("bottom").Body()
		for _, want := range []string{"Shelf top", "Glaze (selected)", "[x] Night firing"} {
			if !strings.Contains(text, want) {
				t.Errorf("%q is not in %s", want, text)
			}
		}
	})
	t.Run("notes a list that drops rows", func(t *testing.T) {
		interact(t, at("/virtual-list.html"), "scroll").OK().Says("Firing 60", "dropped rows as it scrolled")
	})
	t.Run("uploads a data URL or a stored body, and never a path", func(t *testing.T) {
		stored := s.For(t).Call("foura_read", `{"url":"%s/stock.csv","max_chars":20}`, harness.Site).OK().Get("offloaded_resource_uri")
		for value, want := range map[string]string{
			"data:text/plain;name=my%20notes.txt,50% rye": "my notes.txt of 7 bytes: 50% rye",
			"DATA:image/png;base64,aGk=":                  "upload.png of 2 bytes: hi",
			stored:                                        "stock.csv of 700 bytes: rye,12",
		} {
			interact(t, at("/attach"), "upload||"+value, "click|Send").OK().Says(want)
		}
		for _, path := range []string{"testdata/shop/hover.html", "file:///testdata/shop/hover.html"} {
			interact(t, "", "upload||"+path).Fails("bad_request").Says("never takes a path")
		}
		s.For(t).As(harness.OtherToken).Call("foura_interact", `{"url":%q,"steps":%s}`, harness.Site, stepList("upload||"+stored)).Fails("not_found")
	})
}
