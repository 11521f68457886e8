package chromium

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	markup "html"
	"slices"
	"strings"

	"foura-mcp/shared/base/memory"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
)

type serialiseOptions struct {
	MaxBytes int `json:"maxBytes"`
	// Marker starts the comment that stands for a frame's content. It is random, so that no page can forge one.
	Marker string `json:"marker"`
	// Embedded asks for the body alone, fit to stand inside another document.
	Embedded  bool `json:"embedded"`
	MarkLooks bool `json:"markLooks"`
}

type domSnapshot struct {
	URL      string `json:"url"`
	HTML     string `json:"html"`
	TooLarge bool   `json:"tooLarge"`
	// Held is the size of the HTML if the page holds it back until there is memory for it.
	Held int `json:"held"`
}

// snapshot serialises a frame. ctx's Arena is charged for a large one.
func (f *frame) snapshot(ctx context.Context, options serialiseOptions) (*domSnapshot, error) {
	// A message passes through the pipe's buffer and two decoders, with each non-ASCII character as an escape.
	const copies = 12
	snapshot, err := call[domSnapshot](ctx, f, "serialise", options)
	if err != nil || snapshot.Held == 0 {
		return &snapshot, err
	}
	arena := memory.From(ctx)
	if err := arena.Reserve(ctx, copies*snapshot.Held); err != nil {
		return &snapshot, err
	}
	snapshot.HTML, err = call[string](ctx, f, "takeHTML")
	arena.Settle(len(snapshot.HTML))
	return &snapshot, err
}

// read returns the page as one HTML document, with its shadow trees flattened and each frame's content after the frame.
// It returns nil if the window has moved on from doc meanwhile.
func (v *visit) read(ctx context.Context, w *window, doc document) (*Page, error) {
	frames, incomplete, err := w.frames(ctx)
	if err != nil {
		return nil, err
	}
	options := serialiseOptions{MaxBytes: v.maxBytes, Marker: rand.Text(), MarkLooks: v.req.MarkLooks}
	snapshots := map[*frame]*domSnapshot{}
	for _, f := range frames {
		options.Embedded = f.parent != nil
		snapshot, err := f.snapshot(ctx, options)
		switch {
		case err != nil && f.parent == nil, errors.Is(err, memory.ErrExhausted):
			return nil, err
		case snapshot.TooLarge:
			return nil, ErrTooLarge
		}
		incomplete = incomplete || err != nil
		options.MaxBytes -= len(snapshot.HTML)
		snapshots[f] = snapshot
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
		result.Notes = append(result.Notes,
			"Some of the page's frames could not be read; read them by their own addresses.")
	}
	return result, nil
}

func (s *domSnapshot) embedded() string {
	if s.HTML == "" {
		return ""
	}
	return `<div data-frame="` + markup.EscapeString(s.URL) + `">` + s.HTML + "</div>"
}

// describeDepth is how many levels of the DOM to ask for at once. Chromium sends no message that nests much deeper.
const describeDepth = 48

// revealClosedRoots hands the scripts the closed shadow roots, which only the DevTools protocol can reach.
func (f *frame) revealClosedRoots(ctx context.Context, maxBytes int) error {
	document, err := call[*runtime.RemoteObject](ctx, f, "root", maxBytes)
	if err != nil || document == nil || document.ObjectID == "" {
		return err
	}
	// The markup costs a small part of what the tree does, and few pages have a closed root.
	markup, err := cdp.Call(ctx, f.session, dom.GetOuterHTML,
		dom.GetOuterHTMLParams{ObjectID: document.ObjectID, IncludeShadowDOM: new(true)})
	closed := strings.Count(markup.OuterHTML, `<template shadowrootmode="closed"`)
	if err != nil || closed == 0 {
		return err
	}
	known, err := call[int](ctx, f, "closedRootCount")
	if err != nil || known == closed {
		return err
	}

	roots, err := f.closedRootsUnder(ctx, dom.DescribeNodeParams{ObjectID: document.ObjectID})
	if err != nil {
		return err
	}
	return f.doOnNodes(ctx, "adoptClosedRoots", roots...)
}

func (f *frame) closedRootsUnder(ctx context.Context, start dom.DescribeNodeParams) ([]cdp.BackendNodeID, error) {
	start.Depth, start.Pierce = new(int64(describeDepth)), new(true)
	tree, err := cdp.Call(ctx, f.session, dom.DescribeNode, start)
	if err != nil {
		return nil, err
	}
	var roots []cdp.BackendNodeID
	for queue := []*cdp.Node{tree.Node}; len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		if node != tree.Node && node.ChildNodeCount > 0 && len(node.Children) == 0 {
			deeper, err := f.closedRootsUnder(ctx, dom.DescribeNodeParams{BackendNodeID: node.BackendNodeID})
			if err != nil {
				return nil, err
			}
			roots = append(roots, deeper...)
			continue
		}
		if node.ShadowRootType == cdp.ShadowRootTypeClosed {
			roots = append(roots, node.BackendNodeID)
		}
		queue = append(append(queue, node.ShadowRoots...), node.Children...)
	}
	return roots, nil
}
