package chromium

import (
	"context"
	"fmt"
)

// noteRemarks reports what js/feedback.js saw of a step, such as a form that the browser would not send.
func (v *visit) noteRemarks(ctx context.Context, number int, found match) {
	// This fails if the step led to another document, which is answer enough.
	remarks, _ := call[[]string](ctx, found.frame, "listRemarks")
	for _, remark := range remarks {
		v.notes = append(v.notes, fmt.Sprintf("At step %d, %s.", number, remark))
	}
}

// messages has a sentence for each dialog and alert that the window's own document shows.
func (w *window) messages(ctx context.Context) (notes []string) {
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
	return notes
}
