package chromium

import (
	"context"
	"embed"
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// send runs a command whose result is of no interest.
func send[P, R any](ctx context.Context, session cdp.Session, command cdp.Command[P, R], params P) error {
	_, err := cdp.Call(ctx, session, command, params)
	return err
}

// isRefusal tells a command that Chromium turned down from one that got no answer.
func isRefusal(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}

// isGone reports whether a call failed because its document was replaced or removed meanwhile, or is an
// inner one that hangs.
func isGone(err error) bool {
	return isRefusal(err) || errors.Is(err, chromedp.ErrTargetDetached) || errors.Is(err, errFrameStuck)
}

// onEvent handles one kind of event in the background, until ctx ends.
func onEvent[E any](ctx context.Context, session cdp.Session, kind cdp.Event[E], handle func(E)) {
	events := cdp.Events(ctx, session, kind)
	go func() {
		for event, err := range events {
			if err != nil {
				return
			}
			handle(event)
		}
	}()
}

// observerWorld shares the page's DOM but not its globals, so the page cannot alter what runs there.
const observerWorld = "observer"

var (
	//go:embed js/timers.js
	timersScript string
	//go:embed js/popups.js
	popupsScript string
	//go:embed js
	scripts embed.FS
)

// The methods are kept under a symbol, because an element's id can take any global name.
const (
	installedMethods = `globalThis[Symbol.for("methods")]`
	notInstalled     = "the methods are not installed"
	// callMethod runs the method named by its first argument.
	callMethod = `function (method, ...args) {
		if (!` + installedMethods + `) throw new Error("` + notInstalled + `");
		return ` + installedMethods + `[method](...args);
	}`
)

// installAndCall is callMethod for a document that has not run the scripts yet.
var installAndCall = sync.OnceValue(func() string {
	var source strings.Builder
	source.WriteString("function (method, ...args) {\n")
	for _, name := range []string{"tree", "observer", "drawn", "serialise", "controls", "listing", "find", "choose",
		"actions", "feedback", "layout", "storage"} {
		text, _ := scripts.ReadFile("js/" + name + ".js") // They are embedded.
		source.Write(text)
	}
	source.WriteString("return (" + installedMethods + " ??= methods)[method](...args);\n}")
	return source.String()
})

// call runs a method of the scripts in js/. With *runtime.RemoteObject as T, it returns a handle to the result.
func call[T any](ctx context.Context, f *frame, method string, args ...any) (T, error) {
	if f.parent != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, f.limit, errFrameStuck)
		defer cancel()
	}
	inWorld := func(p *runtime.CallFunctionOnParams) { p.ExecutionContextID = f.world }
	args = append([]any{method}, args...)
	result, err := chromedp.CallFunctionOn[T](callMethod, inWorld, args...)(ctx, f.session)
	if err != nil && strings.Contains(err.Error(), notInstalled) {
		result, err = chromedp.CallFunctionOn[T](installAndCall(), inWorld, args...)(ctx, f.session)
	}
	if err != nil && errors.Is(context.Cause(ctx), errFrameStuck) {
		err = errFrameStuck
	}
	return result, err
}

// do runs a method that has no result.
func (f *frame) do(ctx context.Context, method string, args ...any) error {
	_, err := call[*runtime.RemoteObject](ctx, f, method, args...)
	return err
}

// doOnNodes is do for arguments that only the DevTools protocol can name.
func (f *frame) doOnNodes(ctx context.Context, method string, nodes ...cdp.BackendNodeID) error {
	args := []*runtime.CallArgument{{Value: []byte(strconv.Quote(method))}}
	for _, node := range nodes {
		resolved, err := cdp.Call(ctx, f.session, dom.ResolveNode,
			dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: f.world})
		if err != nil {
			return err
		}
		args = append(args, &runtime.CallArgument{ObjectID: resolved.Object.ObjectID})
	}
	return send(ctx, f.session, runtime.CallFunctionOn,
		runtime.CallFunctionOnParams{FunctionDeclaration: callMethod, ExecutionContextID: f.world, Arguments: args})
}
