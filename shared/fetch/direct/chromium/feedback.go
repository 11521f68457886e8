package chromium

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/page"
)

// maxDialogs bounds the dialogs that are reported.
const maxDialogs = 5

const noteCanvas = "Part of the page is drawn on a canvas, and so is not in the text. format screenshot shows it."

// dialogs answers a page's alert, confirm and prompt calls, and remembers their text. It is safe for concurrent use.
type dialogs struct {
	// accepting is set while a step that asked for it runs.
	accepting atomic.Bool

	mu   sync.Mutex
	seen []string
}

func (d *dialogs) answer(dialog *page.EventJavascriptDialogOpening) page.HandleJavaScriptDialogParams {
	if dialog.Type == page.DialogTypeBeforeunload {
		// It only asks whether to go on with a navigation, and has no text of the page's.
		return page.HandleJavaScriptDialogParams{Accept: true}
	}
	accept := d.accepting.Load()
	outcome := "which was declined"
	switch {
	case dialog.Type == page.DialogTypeAlert:
		outcome = "which was closed"
	case accept:
		outcome = "which was accepted"
	}
	note := fmt.Sprintf("The page showed the %s dialog %.300q, %s.", dialog.Type, dialog.Message, outcome)

	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.seen) < maxDialogs && !slices.Contains(d.seen, note) {
		d.seen = append(d.seen, note)
	}
	return page.HandleJavaScriptDialogParams{Accept: accept, PromptText: dialog.DefaultPrompt}
}

// takeNotes returns a sentence on each dialog since it was last called.
func (d *dialogs) takeNotes() (notes []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	notes, d.seen = d.seen, nil
	return notes
}

// noteRemarks reports what js/feedback.js saw of a step, such as a form that the browser would not send.
func (v *visit) noteRemarks(ctx context.Context, number int, found match) {
	// This fails if the step led to another document, which is answer enough.
	remarks, _ := call[[]string](ctx, found.frame, "listRemarks")
	if found.window.chooser.Load() != nil {
		remarks = append(remarks, "a file chooser opened: an upload step with no target gives it a file")
	}
	for _, remark := range remarks {
		v.notes = append(v.notes, fmt.Sprintf("At step %d, %s.", number, remark))
	}
}

// messages has a sentence for each dialog and alert that the window's own document shows, and for a canvas.
func (w *window) messages(ctx context.Context, isPictured bool) (notes []string) {
	main, err := w.main(ctx)
	if err != nil {
		return nil
	}
	shown, _ := call[[]struct {
		Kind string `json:"kind"`
		Text string `json:"text"`
	}](ctx, main, "listMessages")
	for _, message := range shown {
		notes = append(notes, fmt.Sprintf("The page shows the %s %q.", message.Kind, message.Text))
	}
	if showsCanvas, _ := call[bool](ctx, main, "showsCanvas"); showsCanvas && !isPictured {
		notes = append(notes, noteCanvas)
	}
	return notes
}
