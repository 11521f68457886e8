package chromium

import (
	"context"
	_ "embed"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// observerWorld shares the page's DOM but not its globals, so the page cannot alter what runs there.
const observerWorld = "observer"

var (
	//go:embed observer.js
	observerScript string
	//go:embed timers.js
	timersScript string
)

// observer calls observer.js in the document that the main frame shows.
type observer struct {
	page  *chromedp.Target
	world runtime.ExecutionContextID
}

type domState struct {
	Parsing     bool  `json:"parsing"` // or waiting for a deferred script
	Loaded      bool  `json:"loaded"`
	Sparse      bool  `json:"sparse"` // it has hardly any text
	TimerDue    bool  `json:"timerDue"`
	RefreshDue  bool  `json:"refreshDue"`
	QuietMillis int64 `json:"quietMillis"`
	ReadyMillis int64 `json:"readyMillis"` // since parsing ended
}

type domSnapshot struct {
	URL      string `json:"url"`
	HTML     string `json:"html"`
	TooLarge bool   `json:"tooLarge"`
}

func (t *tab) observer(ctx context.Context) (observer, error) {
	world, err := cdp.Call(ctx, t.page, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: t.mainFrame, WorldName: observerWorld})
	return observer{t.page, world.ExecutionContextID}, err
}

func (o observer) look(ctx context.Context, refreshHeader string) (domState, error) {
	return callObserver[domState](ctx, o, "look", refreshHeader)
}

func (o observer) serialise(ctx context.Context, maxBytes int) (domSnapshot, error) {
	return callObserver[domSnapshot](ctx, o, "serialise", maxBytes)
}

func callObserver[T any](ctx context.Context, o observer, method string, argument any) (T, error) {
	inWorld := func(p *runtime.CallFunctionOnParams) { p.ExecutionContextID = o.world }
	return chromedp.CallFunctionOn[T](observerScript, inWorld, method, argument)(ctx, o.page)
}
