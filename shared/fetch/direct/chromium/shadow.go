package chromium

import (
	"context"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
)

// describeDepth is how many levels of the DOM to ask for at once. Chromium sends no message that nests much deeper.
const describeDepth = 48

// revealClosedRoots hands the scripts the closed shadow roots, which only the DevTools protocol can reach.
func (f *frame) revealClosedRoots(ctx context.Context, maxBytes int) error {
	document, err := call[*runtime.RemoteObject](ctx, f, "root", maxBytes)
	if err != nil || document == nil || document.ObjectID == "" {
		return err
	}
	// The markup costs a small part of what the tree does, and few pages have a closed root.
	markup, err := cdp.Call(ctx, f.session, dom.GetOuterHTML, dom.GetOuterHTMLParams{ObjectID: document.ObjectID, IncludeShadowDOM: new(true)})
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
	args := []*runtime.CallArgument{{Value: []byte(`"adoptClosedRoots"`)}}
	for _, root := range roots {
		resolved, err := cdp.Call(ctx, f.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: root, ExecutionContextID: f.world})
		if err != nil {
			return err
		}
		args = append(args, &runtime.CallArgument{ObjectID: resolved.Object.ObjectID})
	}
	return send(ctx, f.session, runtime.CallFunctionOn,
		runtime.CallFunctionOnParams{FunctionDeclaration: callMethod, ExecutionContextID: f.world, Arguments: args})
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
