package tools

import (
	"cmp"
	"context"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
)

// offloadThreshold is the size in bytes from which offload_large stores a body.
const offloadThreshold = 50_000

// forwardedArguments are a request for the backend, and what to do with its body.
type forwardedArguments struct {
	fetch.Request
	Format       document.Format `json:"format"`
	JQ           string          `json:"jq"`
	MaxChars     int             `json:"max_chars"`
	OffloadLarge bool            `json:"offload_large"`
}

// forwardTo is the handler of a tool that is one request to the backend, with the caller's arguments as they were written.
func forwardTo(service fetch.Service) toolkit.Handler {
	return toolkit.Typed(func(ctx context.Context, call *toolkit.Call, arguments forwardedArguments) (*present.Output, error) {
		arguments.WillConvert = arguments.JQ != "" || arguments.Format != "" && arguments.Format != document.Raw
		if err := checkJQ(arguments.JQ, arguments.Format); err != nil {
			return nil, err
		}
		upstream := &fetch.Call{Service: service, Request: &arguments.Request, Wire: withoutPresentation(call.Arguments)}
		fetchCtx, cancel := fetch.Within(ctx, call.Timeout)
		defer cancel()

		reply, err := call.Fetcher.Fetch(fetchCtx, upstream)
		out := &present.Output{Err: toolerr.Classify(upstream, reply, err), BodyName: service.BodyField(), IsRendered: service == fetch.Browser}
		if reply == nil {
			return out, nil
		}
		passReply(out, reply)
		if out.Text == nil {
			describeHeaders(out, reply)
		}
		if reply.Body != nil {
			if err := showBody(ctx, fetchCtx, call, out, reply, &arguments); err != nil && out.Err == nil {
				out.Err = toolerr.Classify(upstream, nil, err)
			}
		}
		if reply.API.HasCredits {
			showCredits(out, reply.API.Credits)
		}
		return out, nil
	})
}

func withoutPresentation(arguments rawjson.Value) rawjson.Value {
	members := arguments.Members()
	for _, field := range presentationFields {
		members.Set(field.Name, nil)
	}
	return members.Value()
}

// passReply starts an Output with all that a backend said, but for the body.
func passReply(out *present.Output, reply *fetch.Reply) {
	out.Reply, out.Passed = reply, reply.Fields()
	out.Status, out.ContentType = reply.Status, reply.Header("content-type")
	out.Fields.SetText("request_id", reply.API.RequestID)
	out.Fields.SetText("exitClass", reply.API.ExitClass)
	out.AddNote(reply.Notes...)
	describeSession(out, reply, reply.UserAgent)
	if reply.Body == nil || reply.Body.Size() == 0 {
		out.Text = listHeaders(reply)
	}
}

// showBody adds the reply's body as format, max_chars and offload_large want it.
func showBody(ctx, fetchCtx context.Context, call *toolkit.Call, out *present.Output, reply *fetch.Reply, arguments *forwardedArguments) error {
	reader, address := readerFor(call), arguments.Target().URL
	out.Body = reply.Body
	out.Keep = func(ctx context.Context) (*payload.Payload, error) { return reader.Describe(reply, address).Store(ctx) }
	format, limit := cmp.Or(arguments.Format, document.Raw), arguments.MaxChars
	isRaw, isBytes := format == document.Raw, reply.Body.IsBuffer()

	switch {
	case arguments.JQ != "" && out.Err == nil:
		return showFiltered(ctx, call, out, reader.Convert(ctx, fetchCtx, reply, address, read.Options{Format: format, JQ: arguments.JQ}), limit)
	case isBytes && (showImage(call, out, reply.Document()) || isRaw):
		// Bytes cannot be cut by character.
		if limit != 0 && reply.Body.Size() > limit {
			call.Offload(ctx, out)
		}
	case !isRaw || limit != 0:
		page := reader.Convert(ctx, fetchCtx, reply, address, read.Options{Format: format})
		if !page.HasText {
			call.Withhold(ctx, out)
			return page.Err
		}
		if out.IsRendered {
			page.MarkRendered()
		}
		describeDocument(out, page)
		out.Images = page.Images
		switch {
		case limit != 0 && (!page.Unchanged || chars.Count(page.Text) > limit):
			return showStart(ctx, call, out, page, limit)
		case !page.Unchanged || isBytes:
			out.Body, out.IsConverted, out.Keep = fetch.TextBody(page.Text), true, page.Store
		}
	}

	if out.Err == nil && reply.Body.Size() > call.Limit.TextRoom() && strings.HasSuffix(string(media.Declared(out.ContentType)), "json") {
		out.Facts.Add("", "jq would give only the parts that you need")
	}
	if out.Body != nil && arguments.OffloadLarge && out.Err == nil && len(out.Body.Bytes()) >= offloadThreshold {
		call.Offload(ctx, out)
	}
	if out.Body == nil || out.Body.MinJSONSize() > call.Limit.Bytes {
		return nil
	}
	err := memory.From(ctx).Reserve(fetchCtx, out.Body.EncodingMemory())
	if err != nil {
		call.Withhold(ctx, out)
	}
	return err
}

// showFiltered adds what jq makes of a page, in parts as foura_read gives them.
func showFiltered(ctx context.Context, call *toolkit.Call, out *present.Output, page *read.Page, maxChars int) error {
	if out.IsRendered {
		page.MarkRendered()
	}
	page.Refine(ctx)
	describeDocument(out, page)
	if page.HasText {
		return showStart(ctx, call, out, page, cmp.Or(maxChars, defaultChars))
	}
	out.Keep = page.Store
	call.Withhold(ctx, out)
	// The request went through, so sending it again may do harm.
	page.Err.Sent = true
	return page.Err
}

// listHeaders gives the last response's headers, which are all there is to see when it has no body.
func listHeaders(reply *fetch.Reply) []byte {
	var lines []string
	for _, header := range reply.Final().Headers {
		for _, value := range header.Values {
			lines = append(lines, present.OneLine(header.Name+": "+value))
		}
	}
	if lines == nil {
		return nil
	}
	return []byte("[No body. The response headers were:]\n" + strings.Join(lines, "\n"))
}
