package chromium

import (
	"context"
	"crypto/rand"
	"fmt"
	markup "html"
	"slices"
	"strings"
)

type serialiseOptions struct {
	MaxBytes int `json:"maxBytes"`
	// Marker starts the comment that stands for a frame's content. It is random, so that no page can forge one.
	Marker string `json:"marker"`
	// Embedded asks for the body alone, fit to stand inside another document.
	Embedded bool `json:"embedded"`
	// MarkUndrawn gives the hidden attribute to what a style sheet hides.
	MarkUndrawn bool `json:"markUndrawn"`
}

type domSnapshot struct {
	URL      string `json:"url"`
	HTML     string `json:"html"`
	TooLarge bool   `json:"tooLarge"`
}

// read returns the page as one HTML document, with its shadow trees flattened and each frame's content after the frame.
// It returns nil if the window has moved on from doc meanwhile.
func (v *visit) read(ctx context.Context, w *window, doc document) (*Page, error) {
	frames, incomplete, err := w.frames(ctx)
	if err != nil {
		return nil, err
	}
	// After steps, a message that is in the page but not on show would mislead.
	options := serialiseOptions{MaxBytes: v.maxBytes, Marker: rand.Text(), MarkUndrawn: v.req.Interactive}
	snapshots := map[*frame]*domSnapshot{}
	for _, f := range frames {
		options.Embedded = f.parent != nil
		snapshot, err := call[domSnapshot](ctx, f, "serialise", options)
		switch {
		case err != nil && f.parent == nil:
			return nil, err
		case snapshot.TooLarge:
			return nil, ErrTooLarge
		}
		incomplete = incomplete || err != nil
		options.MaxBytes -= len(snapshot.HTML)
		snapshots[f] = &snapshot
	}
	for _, f := range slices.Backward(frames[1:]) {
		outer, marker := snapshots[f.parent], fmt.Sprintf("<!--%s%d-->", options.Marker, f.index)
		outer.HTML = strings.Replace(outer.HTML, marker, snapshots[f].embedded(), 1)
	}
	if now := w.progress.state(); now.id != doc.id {
		return nil, nil
	}

	result := doc.page()
	result.URL, result.Body, result.Rendered = snapshots[frames[0]].URL, []byte(snapshots[frames[0]].HTML), true
	if incomplete {
		result.Notes = append(result.Notes, "Some of the page's frames could not be read; read them by their own addresses.")
	}
	return result, nil
}

func (s *domSnapshot) embedded() string {
	if s.HTML == "" {
		return ""
	}
	return `<div data-frame="` + markup.EscapeString(s.URL) + `">` + s.HTML + "</div>"
}
