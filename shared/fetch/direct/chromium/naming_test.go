package chromium

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"foura-mcp/shared/fetch"
)

// tryCases takes each case's steps on its own page, all in one session, which spares them a tab each.
// What a case wants is in the page, its notes, its controls or the step's error.
func tryCases(t *testing.T, limits limits, cases map[string]stepCase) {
	const say = `<p id=out></p><script>const say = (text) => out.append("[" + text + "]")</script>`
	pages := site{"/next": html(`the next page <form method=post action=/posted><button>Post</button></form>`), "/posted": html(`<a href=/next>On</a>`)}
	for name, c := range cases {
		pages["/"+name] = html(c.body + say)
	}
	start := inSession(t, request(t, pages))
	for name, c := range cases {
		req := start
		req.URL, req.Steps = start.URL+name, c.steps
		page, err := limits.render(t, sharedBrowser(t), req)
		if page == nil {
			t.Fatalf("%s: %v", name, err)
		}
		start.Session.Saved = *page.Saved
		if got := fmt.Sprint(err, page.Notes, page.Controls, string(page.Body)); !strings.Contains(got, c.want) {
			t.Errorf("%s: want %s in %.900s", name, c.want, got)
		}
	}
}

type stepCase struct {
	body  string
	steps []fetch.Step
	want  string
}

func clickNear(target, near string) []fetch.Step {
	return []fetch.Step{{Action: fetch.Click, Target: target, Near: near}}
}

const cards = `<div class=card><h3>Oats</h3><p>Sold out</div><div class=card><h3>Rye</h3><ul><li><button onclick=say(2)>Buy</button></ul></div>`

func TestNamingAControl(t *testing.T) {
	t.Parallel()
	const rows = `<table><tr><td>1046<td>like 1047<td><button onclick=say(1)>Edit</button><tr><td>1047<td>Rye<td><button onclick=say(2)>Edit</button></table>`
	tryCases(t, patient, map[string]stepCase{
		"as printed":           {`<a href=/next>Sign In</a><button onclick=say(1)>Sign In</button>`, steps("click", `button "Sign In"`, ""), "[1]"},
		"as printed, in a row": {rows, steps("click", `button "Edit" near "1047 Rye"`, ""), "[2]"},
		"near, in a row":       {rows, clickNear("Edit", "1047"), "[2]"},
		"near, in a card":      {cards, clickNear("Buy", "rye"), "[2]"},
		"twins":                {rows, steps("click", "Edit", ""), `button "Edit" near "1046 like 1047"; e`},
		"twins in two frames":  {`<button>Go</button><iframe srcdoc="<button>Go</button>"></iframe>`, steps("click", "Go", ""), "several match it"},
		"links to one place":   {`<a href=/next>More</a> <a href=/next>More</a>`, steps("click", "More", ""), "the next page"},
		"an open dialog":       {`<button onclick=say(1)>Save</button><div role=dialog><button onclick=say(2)>Save</button></div>`, steps("click", "Save", ""), "[2]"},
		"fields with no form": {`<button onclick=say(1)>Go</button><div><input placeholder=Town><button onclick=say(2)>Go</button></div>`,
			steps("type", "Town", "a", "click", "Go", ""), "[2]"},
		"a name with a shortcut":   {`<p>Press <b>Edit</b>.</p><button title="Edit [e]" onclick=say(1)><img width=9></button>`, steps("click", "Edit", ""), "[1]"},
		"a name in two blocks":     {`<button><b style=display:block>Save</b>now&#8203;</button>`, nil, `button "Save now"`},
		"a row titled by a button": {`<p><button><a href=/a>Rye</a></button><button>Lock</button><p><button><a href=/b>Oats</a></button><button>Lock</button>`, nil, `button "Lock" near "Oats"`},
	})
}

func TestATargetThatIsNotThere(t *testing.T) {
	t.Parallel()
	soonGivesUp := patient
	soonGivesUp.target, soonGivesUp.rest = moment, moment
	tryCases(t, soonGivesUp, map[string]stepCase{
		"near, a card without":     {cards, clickNear("Buy", "Oats"), `nothing visible matches it near "Oats"`},
		"near, a row without":      {`<h1>1048</h1><table><tr><td>1046<td><button>Edit</button></table>`, clickNear("Edit", "1048"), "nothing visible"},
		"a hidden one":             {`<div hidden><button>Archive</button></div>`, steps("click", "Archive", ""), `button "Archive" is on the page but hidden`},
		"a ref that never was":     {`<button>e99999</button>`, steps("click", "e99999", ""), "no control has had that ref"},
		"typing at no focus":       {`<input>`, steps("type", "", "c"), "nothing has the focus"},
		"a wait in a page at rest": {`<p>Nothing more`, steps("wait", "Ready", ""), "nothing visible matches it"},
	})
}

func TestMoreActions(t *testing.T) {
	t.Parallel()
	upload := func(target string) []fetch.Step {
		return []fetch.Step{{Action: fetch.Upload, Target: target, File: &fetch.File{Name: "a.txt", Type: "text/plain", Bytes: []byte("hé")}}}
	}
	const got = `onchange="files[0].text().then((text) => say(files[0].name + text))"`
	const chooser = `<input id=f type=file hidden ` + got + `><button onclick=f.click()>Attach</button>`
	tryCases(t, patient, map[string]stepCase{
		"a double click": {`<p ondblclick=say(event.detail)>Node</p>`, steps("double_click", "Node", ""), "[2]"},
		"a shape's caption": {`<svg><g ondblclick=say(1)><rect width=99 height=40 /><g><text y=20 style="pointer-events:none">Node</text></g></g></svg>`,
			steps("double_click", "Node", ""), "[1]"},
		"a native drag": {`<p draggable=true ondragstart="event.dataTransfer.setData('text', 'rye')">Sack</p>
			<p ondragover="return false" ondrop="say(event.dataTransfer.getData('text')); return false">Cart</p>`, steps("drag", "Sack", "Cart"), "[rye]"},
		"a drag by pixels":       {`<p onmousedown="from = event.x" onmouseup="say(event.x - from)">Knob</p>`, steps("drag", "Knob", "40, 0"), "[40]"},
		"back":                   {`<a href=/next>Start here</a>`, steps("click", "Start here", "", "back", "", ""), `link "Start here"`},
		"back to a post":         {`<a href=/next>Go</a>`, steps("click", "Go", "", "click", "Post", "", "click", "On", "", "back", "", ""), "would send again"},
		"typing at the focus":    {`<input aria-label=Name>`, steps("type", "Name", "ab", "type", "", "c"), `field "Name" = "abc"`},
		"an upload to a field":   {`<label>Photo <input type=file hidden ` + got + `></label>`, upload("Photo"), "[a.txthé]"},
		"an upload by a button":  {chooser, upload("Attach"), "[a.txthé]"},
		"an upload to a chooser": {chooser + `<input type=file>`, append(steps("click", "Attach", ""), upload("")...), "[a.txthé]"},
		"a chooser":              {chooser, steps("click", "Attach", ""), "At step 1, a file chooser opened"},
		"a canvas":               {`<canvas width=900 height=500></canvas>`, nil, noteCanvas},
		"a popup":                {`<button onclick="window.open('/next')">Go</button>`, steps("click", "Go", ""), notePopup},
	})
}

func TestARefLastsAsLongAsItsElement(t *testing.T) {
	t.Parallel()
	b, req := sharedBrowser(t), inSession(t, request(t, html(
		`<p role=menuitem><button onclick="textContent = 'Pause'">Play</button><p><button onclick="parentNode.innerHTML += ''">Redraw</button>`)))
	page := mustRender(t, b, req)
	if len(page.Controls) != 2 {
		t.Errorf("the controls are %q", page.Controls)
	}
	try := func(target, want string) {
		t.Helper()
		var err error
		if page, err = render(t, b, goOn(req, page, "click", target, "")); !strings.Contains(fmt.Sprint(err, page.Done, page.Controls), want) {
			t.Errorf("%s gave %v, %q, %q", target, err, page.Done, page.Controls)
		}
	}
	try("e1", `e1 button "Pause"`)
	try(`e2 button "Redraw"`, `e3 button "Redraw"`)
	try("e2", "stale")
	try("e1", `click button "Pause"`)
	page.Saved.PageID = "closed"
	try("e1", "stale")
}

func TestAFileThatMayBeCutShortSaysSo(t *testing.T) {
	t.Parallel()
	route := newRoute(t)
	server := route.serve(t, overHTTPS, site{
		"/sized":  reply(http.StatusOK, "a,b", "Content-Type", "text/csv"),
		"/packed": reply(http.StatusOK, gzipped("a,b"), "Content-Type", "text/csv", "Content-Encoding", "gzip"),
	})
	for path, notes := range map[string]int{"/sized": 0, "/packed": 1} {
		if page := mustRender(t, sharedBrowser(t), Request{Route: route, Order: Order{URL: server.URL + path}}); len(page.Notes) != notes {
			t.Errorf("%s has the notes %q", path, page.Notes)
		}
	}
}
