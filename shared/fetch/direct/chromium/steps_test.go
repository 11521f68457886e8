package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"foura-mcp/shared/fetch"
)

// steps takes each step's action, target and value.
func steps(parts ...string) (list []fetch.Step) {
	for part := range slices.Chunk(parts, 3) {
		list = append(list, fetch.Step{Action: fetch.Action(part[0]), Target: part[1], Value: part[2]})
	}
	return list
}

// searchableMenu hides its select element, and offers Rye only to those who search for it.
const searchableMenu = `<label for=grain>Grain</label><select id=grain aria-hidden=true style="position:absolute;clip:rect(0 0 0 0)"></select>
	<span><span role=combobox onclick="list.hidden = false">None</span></span>
	<div id=list role=listbox hidden><input type=search aria-controls=list oninput="if (value == 'Rye') option.textContent = value">
	<p id=option role=option onclick=say(textContent)>Barley</p></div>`

func TestStepsReachTheirTargets(t *testing.T) {
	t.Parallel()
	const say = `<p id=out></p><script>const say = (text) => out.append("[" + text + "]")</script>`
	// A target that is late is waited for as long as a placeholder is.
	drawsLate := patient
	drawsLate.target = moment
	otherLimits := map[string]limits{"a slow answer": pastRestless, "a page that draws late": drawsLate}
	for name, c := range map[string]struct {
		body  string
		steps []fetch.Step
		want  string
	}{
		"the whole name before a part": {`<button onclick=say(1)>Save all</button><button onclick=say(2)>Save</button>`, steps("click", " SAVE ", ""), "[2]"},
		"a part of one name":           {`<p>Press load more.</p><a href=# onclick=say(1)>Load more (20 left)</a>`, steps("click", "Load more", ""), "[1]"},
		"words before a tag":           {`<details open><summary>x</summary></details><span onclick=say(1)>Details</span>`, steps("click", "details", ""), "[1]"},
		"a selector, far down":         {`<div style="height:5000px"></div><i class=go onclick=say(event.isTrusted)>x</i>`, steps("click", "i.go", ""), "[true]"},
		"an icon":                      {`<button aria-label="Don’t ask" onclick=say(1)>×</button>`, steps("click", "don't ask", ""), "[1]"},
		"a hidden checkbox":            {`<label><input type=checkbox hidden onchange=say(checked)>I agree</label>`, steps("click", "I agree", ""), "[true]"},
		"one that is enabled late":     {`<button id=b disabled onclick=say(1)>Go</button><script>setTimeout(() => b.disabled = false, 2000)</script>`, steps("click", "Go", ""), "[1]"},
		"the uncovered one": {`<button onclick=say(1)>OK</button><div style="position:fixed;inset:0;padding:99px"><button onclick=say(2)>OK</button></div>`,
			steps("click", "OK", ""), "[2]"},
		"typing replaces": {`<form onsubmit="say(q.value); return false"><input id=q value=old placeholder=Search><button>Search</button></form>`,
			steps("type", "Search", "Żółć & a long Query, 100%", "press", "", "Enter"), "[Żółć &amp; a long Query, 100%]"},
		"typing nothing clears":     {`<table><td>Town:<td><input value=old oninput=say(value)></table>`, steps("type", "Town", ""), "[]"},
		"a date":                    {`<label>From <input type=date onchange=say(value)></label>`, steps("type", "From", "2031-02-03"), "[2031-02-03]"},
		"an editor":                 {`<div contenteditable aria-label=Note onkeyup="if (event.key == 'Escape') say(innerText)">old</div>`, steps("type", "Note", "new", "press", "esc", ""), "[new]"},
		"a select":                  {`<label>Size <select onchange=say(value)><option>S<option value=l>Large</select></label>`, steps("select", "Size", "large"), "[l]"},
		"slotted words, closed":     {`<x-b><template shadowrootmode=closed><button onclick=say(1)><slot></slot></button></template>Buy</x-b>`, steps("click", "Buy", "", "click", "x-b button", ""), "[1][1]"},
		"a label that is a picture": {`<label for=q><img alt=Find></label><input id=q oninput=say(value)><button>Find</button>`, steps("type", "Find", "7"), "[7]"},
		"a search box":              {`<input type=search name=q oninput=say(value)>`, steps("type", "Search", "7"), "[7]"},
		"a menu with a search box":  {`<a href=/next>Rye</a>` + searchableMenu, steps("select", "Grain", "Rye"), "[Rye]"},
		"a link that downloads":     {`<a href=/file download>Go</a>`, steps("click", "Go", ""), "a,b"},
		"a frame of another site": {`<div style="height:3000px"></div><iframe src=http://other.test/form style="margin:50px;border:9px solid"></iframe>`,
			steps("type", "Card", "42", "click", "Pay", ""), "paid 42"},
		"a pane that scrolls":              {`<div style="height:300px;overflow:auto" onscroll=say(scrollTop)><p style="height:900px;margin:0">x</div>`, steps("scroll", "", ""), "[600]"},
		"a wait":                           {`<p>` + strings.Repeat("Words. ", 50) + `<script>setTimeout(() => say("Rea" + "dy now"), 2000)</script>`, steps("wait", "ready now", ""), "[Ready now]"},
		"a slow answer":                    {strings.Repeat("Words. ", 50) + `<button onclick="fetch('/slow').then(() => say(1))">Go</button>`, steps("click", "Go", ""), "[1]"},
		"a link to a new tab":              {`<a href=/next target=_blank>Go</a>`, steps("click", "Go", ""), "the next page"},
		"a link to a file":                 {`<a href=/file target=_blank>Go</a>`, steps("click", "Go", ""), "a,b"},
		"a popup":                          {`<button onclick="window.open('/next')">Go</button>`, steps("click", "Go", ""), "the next page"},
		"a popup that asks":                {`<button onclick="window.open('http://other.test/asks', 'login', 'width=400')">Go</button>`, steps("click", "Go", ""), "it said false"},
		"fields named like DOM properties": {`<form><input name=matches><input name=childNodes><input name=parentNode><input name=shadowRoot><input name=id oninput=say(value)></form>`, steps("type", "id", "7"), "[7]"},
		"a page that draws late":           {`<script>setTimeout(() => out.innerHTML = "<button onclick=say(1)>Go</button>", 2000)</script>`, steps("click", "Go", ""), "[1]"},
		"a popup with a file":              {`<button onclick="window.open('/text', '', 'noopener')">Go</button>`, steps("click", "Go", ""), "a,b"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			req := withOtherSite(t, site{
				"/":     html(say + c.body),
				"/next": html("the next page"),
				"/slow": func(http.ResponseWriter, *http.Request) { time.Sleep(3 * moment) },
				"/file": reply(http.StatusOK, "a,b", "Content-Type", "text/csv"),
				"/text": reply(http.StatusOK, "a,b", "Content-Type", "text/plain"),
			}, site{
				"/form": html(`<form action=/paid><input name=card placeholder=Card><button>Pay</button></form>`),
				"/asks": html(`<script>document.write("it said " + confirm("Sure?"))</script>`),
				"/paid": func(w http.ResponseWriter, r *http.Request) { html("paid "+r.FormValue("card"))(w, r) },
			})
			req.Steps = c.steps
			page := cmp.Or(otherLimits[name], patient).mustRenderInUsedTab(t, req)
			wantText(t, page, c.want)
			if len(page.Done) != len(c.steps) || page.Status != http.StatusOK {
				t.Errorf("status %d, done %q", page.Status, page.Done)
			}
		})
	}
}

// A sign-in popup hands its answer to the page that opened it, which has been at rest for long by then.
func TestAnOpenerAnswersItsPopupBeforeItIsRead(t *testing.T) {
	t.Parallel()
	const tells = `opener.postMessage('', '*'); window.close()`
	for name, c := range map[string]struct{ opener, popup string }{
		"a message":           {`onmessage = draw`, tells},
		"a slow answer":       {`onmessage = () => requestAnimationFrame(() => fetch("/slow").then(draw))`, tells},
		"a watch on it":       {`setInterval(() => popup?.closed && location.assign("/drawn"), 300)`, `window.close()`},
		"closed as it leaves": {`onmessage = draw`, `location = '/hang'; setTimeout(() => { ` + tells + ` }, 100)`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			req := request(t, site{
				"/": html(`<script>let popup; const draw = () => document.body.append("drawn " + 6*7)</script>
					<button onclick='popup = window.open("/asks"); ` + c.opener + `'>Go</button>`),
				"/asks":  html(`<button onclick="` + c.popup + `">Allow</button>`),
				"/drawn": html("drawn 42"),
				"/slow":  func(http.ResponseWriter, *http.Request) { time.Sleep(moment) },
				"/hang":  hang,
			})
			req.Steps = steps("click", "Go", "", "click", "Allow", "")
			wantText(t, mustRender(t, sharedBrowser(t), req), "drawn 42")
		})
	}
}

func TestAFailedStepSaysWhyAndKeepsThePage(t *testing.T) {
	t.Parallel()
	const body = `<a href=/a>About</a><button>Delete draft</button><button>Delete account</button><button disabled>Send</button>
		<input type=password placeholder=Password><select name=size><option>S<option>M</select>
		<p style="position:relative"><button>Under</button><span style="position:absolute;inset:0">A wall</span></p>
		<input type=number placeholder=Sacks>` + searchableMenu
	soonGivesUp := patient
	soonGivesUp.target = moment
	for want, failing := range map[string][]fetch.Step{
		`Step 2, click "Abuot" failed: nothing visible matches it. The nearest controls are e`:        steps("click", "Abuot", ""),
		`several match it, so give a ref or near. They are e`:                                         steps("click", "Delete", ""),
		`field "Sacks" takes a value such as 12.5`:                                                    steps("type", "Sacks", "many"),
		`combobox "Grain" was opened, but its option could not be chosen: nothing visible matches it`: steps("select", "Grain", "About"),
		`button "Send" is disabled`:                                                                   steps("click", "Send", ""),
		`button "Under" is covered by "A wall"`:                                                       steps("click", "Under", ""),
		`has no such option, only S | M`:                                                              steps("select", "size", "XL"),
	} {
		t.Run(failing[0].Target, func(t *testing.T) {
			t.Parallel()
			req := request(t, html(body))
			req.Interactive = true
			req.Steps = append(steps("type", "Password", "hunter2"), failing...)
			page, err := soonGivesUp.renderInUsedTab(t, req)
			if !isStepError(err) || !strings.Contains(err.Error(), want) {
				t.Fatalf("got %v", err)
			}
			wantText(t, page, "A wall")
			if !page.Acted || !strings.Contains(fmt.Sprint(page.Controls), `password "Password" (filled)`) {
				t.Errorf("acted %v, controls %q", page.Acted, page.Controls)
			}
		})
	}
}

func TestNotesSayHowThePageAnswered(t *testing.T) {
	t.Parallel()
	const form = `<form><input required placeholder=Email oninput=form.checkValidity()><input required placeholder=Town><button>Send</button></form>`
	for name, c := range map[string]struct {
		limits limits
		body   string
		steps  []fetch.Step
		want   string
	}{
		"a form that is not sent": {patient, form, steps("type", "Email", "a", "click", "Send", ""), `At step 2, the page refused field "Town", saying "Please fill out this field.".`},
		"a download from a script": {patient, `<button onclick="Object.assign(document.createElement('a'), {href: 'data:,a', download: 'a.csv'}).click()">Go</button>`,
			steps("click", "Go", ""), `At step 1, the page's scripts made the download "a.csv", which cannot be returned.`},
		"an alert": {patient, `<p role=alert hidden>Saved</p><p role=alert id=no hidden>Sold out</p><button onclick="no.hidden = false">Go</button>`,
			steps("click", "Go", ""), `The page shows the message "Sold out".`},
		"a dialog that keeps a timer": {pastRestless, `<dialog id=ask>Sure? <button>Yes</button></dialog><button onclick="ask.showModal(); setInterval(() => {}, 50)">Go</button>`,
			steps("click", "Go", ""), `The page shows the dialog "Sure?".`},
		"no answer": {limits{neverIdle: moment, unfinished: 2 * time.Second, placeholder: patience, target: patience}, form + `<button onclick="fetch('/hang')">Go</button>`,
			steps("click", "Go", ""), noteUnanswered},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			req := request(t, site{"/": html(c.body), "/hang": hang})
			req.Steps, req.Interactive = c.steps, true
			if page := c.limits.mustRenderInUsedTab(t, req); !slices.Equal(page.Notes, []string{c.want}) {
				t.Errorf("the notes are %q", page.Notes)
			}
		})
	}
}

func TestAFailureAfterInputIsMarked(t *testing.T) {
	t.Parallel()
	req := request(t, html(`<form method=post action=http://refused.test/><button>Order</button></form>`))
	req.Steps = steps("click", "Order", "")
	_, err := render(t, sharedBrowser(t), req)
	_, acted := errors.AsType[ActedError](err)
	if _, refused := errors.AsType[*refusedError](err); !acted || !refused {
		t.Errorf("got %v", err)
	}
}

func TestAWaitEndsInTimeToReadThePage(t *testing.T) {
	t.Parallel()
	req := request(t, html(smallPage))
	req.WaitFor = "#never"
	readsLong := patient
	readsLong.minReading, readsLong.maxReading = patience-time.Second, patience
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	page, err := sharedBrowser(t).render(ctx, req, readsLong)
	if !isStepError(err) {
		t.Fatalf("got %v", err)
	}
	wantText(t, page, "drawn 42")
}

func TestStepsThatNoPageCouldTakeAreRefused(t *testing.T) {
	for _, bad := range [][]fetch.Step{
		steps("wiggle", "a", ""), steps("drag", "a", ""), steps("upload", "a", "hunter2"), steps("back", "a", ""), steps("click", " ", ""), steps("click", "a", "hunter2"), steps("type", "", ""), steps("select", "a", ""),
		steps("press", "", "hunter2"), steps("press", "", ""), steps("scroll", "", "hunter2"), steps("wait", "", ""), steps("wait", "", "99999999999999"),
	} {
		if err := CheckSteps(bad); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v gave %v", bad, err)
		}
	}
	good := steps("press", "", "Ctrl + A", "press", "", "page down", "press", "Enter", "accept", "press", "", "+", "press", "", "Space", "scroll", "", "-300", "wait", "", " 50 ")
	if err := CheckSteps(good); err != nil {
		t.Error(err)
	}
}
