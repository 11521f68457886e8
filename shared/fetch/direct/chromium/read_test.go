package chromium

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"foura-mcp/shared/base/memory"
)

var markupAndCode = regexp.MustCompile(`(?s)<script.*?</script>|<style.*?</style>|<[^>]*>`)

func words(page *Page) string {
	return strings.Join(strings.Fields(markupAndCode.ReplaceAllString(string(page.Body), " ")), " ")
}

func TestShadowTreesAreFlattened(t *testing.T) {
	t.Parallel()
	const slots = `<style>p{color:red}</style><p>one</p><slot name=a></slot><p>three</p><slot></slot><slot name=none>five</slot>`
	const light = `<b>four</b><i slot=a>two</i><u slot=nowhere>unseen</u>`
	attach := func(mode string) string {
		return fmt.Sprintf(`<x-a id=a>%s</x-a><script>a.attachShadow({mode: %q}).innerHTML = %q</script>`, light, mode, slots)
	}
	for name, body := range map[string]string{
		"open":               attach("open"),
		"closed":             attach("closed"),
		"declared closed":    `<div><template shadowrootmode=closed>` + slots + `</template>` + light + `</div>`,
		"closed, deep down":  strings.Repeat("<div>", 300) + attach("closed"),
		"closed in a closed": `<div><template shadowrootmode=closed><span><template shadowrootmode=closed>one <slot></slot> five</template>two <slot></slot></span></template>three four</div>`,
		"closed and filled late": `<x-a id=a></x-a><script>const root = a.attachShadow({mode: "closed"});
			setTimeout(() => { root.textContent = "one two three four five" }, 1700)</script>`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page := patient.mustRenderInUsedTab(t, request(t, html(body)))
			if got := words(page); got != "one two three four five" {
				t.Errorf("got %q", got)
			}
		})
	}
}

// withOtherSite adds http://other.test, whose frames Chromium runs in a process of their own.
func withOtherSite(t *testing.T, own, other http.Handler) Request {
	req := request(t, own)
	route := req.Route.(*testRoute)
	route.allow("other.test:80", route.serve(t, overHTTP, other))
	return req
}

func TestFramesAreReadInPlace(t *testing.T) {
	t.Parallel()
	req := withOtherSite(t, site{
		"/": html(`<p>one</p><iframe src=/dir/near></iframe><p>three</p><iframe src=http://other.test/far></iframe>
			<iframe src=/dir/near hidden></iframe><iframe src=/dir/near width=1 height=1></iframe><iframe src=http://refused.test/></iframe><p>six</p>`),
		"/dir/near": html(`<main><a href=next>two</a></main>`),
		"/set":      html(`<frameset cols="50%,50%"><frame src=/dir/near><frame src=http://other.test/far></frameset>`),
	}, site{
		"/far":  html(`<body><script>fetch("/word").then(r => r.text()).then(word => document.body.prepend(word))</script><iframe srcdoc=five></iframe>`),
		"/word": reply(http.StatusOK, "four"),
	})
	page := mustRender(t, sharedBrowser(t), req)
	if got := words(page); got != "one two three four five six" || len(page.Notes) > 0 {
		t.Errorf("got %q, with the notes %q", got, page.Notes)
	}
	wantText(t, page, `<div><a href="`+req.URL+`dir/next">two</a></div>`)

	req.URL += "set"
	if page := mustRender(t, sharedBrowser(t), req); words(page) != "two four five" || bytes.Contains(page.Body, []byte("<frameset")) {
		t.Errorf("the frameset gave %s", page.Body)
	}
}

func TestAFrameThatHangsIsLeftOutWithANote(t *testing.T) {
	t.Parallel()
	req := withOtherSite(t, html(`<p>one</p><script>onmessage = () => document.body.append("two")</script><iframe src=http://other.test/></iframe>`),
		html(`<script>parent.postMessage(0, "*"); setTimeout(() => { for (;;); })</script>`))
	req.WaitFor = "two"
	page := hasty.mustRender(t, sharedBrowser(t), req)
	wantText(t, page, "one")
	wantNote(t, page, "frames could not be read")
}

func TestABotCheckIsGivenTimeToPass(t *testing.T) {
	t.Parallel()
	req := request(t, site{
		"/":     html(strings.Repeat("Proving that you are no robot. ", 20) + `<script>setTimeout(() => location.replace("/real"), 1600)</script>`),
		"/real": html("the real page"),
	})
	req.IsBotCheck = func(page []byte) bool { return bytes.Contains(page, []byte("no robot")) }
	wantText(t, pastRestless.mustRender(t, sharedBrowser(t), req), "the real page")
}

func TestALargePageIsChargedToItsCall(t *testing.T) {
	t.Parallel()
	const size = 1 << 20
	req := request(t, html(fmt.Sprintf(`<body><script>document.body.dataset.x = "é".repeat(%d)</script>`, size/2)))
	budget := memory.NewBudget(size)
	ctx, arena := budget.NewArena(t.Context())
	defer arena.Release()
	page, err := sharedBrowser(t).render(ctx, req, patient)
	if err != nil || len(page.Body) < size || budget.Held() != len(page.Body) {
		t.Fatalf("got %v, with %d bytes held", err, budget.Held())
	}
}
