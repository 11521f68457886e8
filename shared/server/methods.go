package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/tools/prompts"
)

// A method fills in the result that the SDK has framed. The zero method leaves it as it is.
type method struct {
	// member is the name of what fill gives.
	member string
	fill   func(s *Server, ctx context.Context, x *exchange, params rawjson.Object) methodResult
}

// A methodResult is a result's main member and any others, or else an error.
type methodResult struct {
	value splice.Parts
	more  []splice.Member
	error *rpcError
}

type rpcError struct {
	code    int
	message string
	data    rawjson.Object
}

var methods = map[string]method{
	"ping": {}, "resources/list": {}, "resources/templates/list": {},

	"initialize":      {"instructions", (*Server).instruct},
	"server/discover": {"instructions", (*Server).instruct},
	"tools/list":      {"tools", (*Server).listTools},
	"tools/call":      {"content", (*Server).callTool},
	"prompts/list":    {"prompts", (*Server).listPrompts},
	"prompts/get":     {"messages", (*Server).getPrompt},
	"resources/read":  {"contents", (*Server).readPayload},
}

func (s *Server) dispatch(
	ctx context.Context, x *exchange, id rawjson.Value, name string, params rawjson.Object,
) reply {
	method := methods[name]
	params = lastOfEach(params)
	frame := s.sdk.frame(x, name, params, method.member)
	switch {
	case frame.error != nil:
		return respond(frame.status, id, "error", frame.error)
	case method.fill == nil:
		return respond(frame.status, id, "result", frame.result)
	}
	filled := method.fill(s, ctx, x, params)
	if e := filled.error; e != nil {
		return x.methodError(id, e.code, e.message, e.data)
	}
	members := append([]splice.Member{{Name: method.member, Value: filled.value}}, filled.more...)
	return respond(frame.status, id, "result", frame.result, members...)
}

// lastOfEach drops, in place, all but the last member of each name.
// The SDK and we would otherwise read a repeated one differently.
func lastOfEach(members rawjson.Object) rawjson.Object {
	seen := make(map[string]bool, len(members))
	slices.Reverse(members)
	return slices.DeleteFunc(members, func(member rawjson.Member) bool {
		isRepeat := seen[member.Name]
		seen[member.Name] = true
		return isRepeat
	})
}

func unknown(kind, name string) methodResult {
	return methodResult{error: &rpcError{code: codeInvalidParams,
		message: "Unknown " + kind + ": " + chars.Clip(name, longestName)}}
}

func (s *Server) instruct(_ context.Context, x *exchange, _ rawjson.Object) methodResult {
	registry := s.config.Tools
	return methodResult{value: splice.Parts{rawjson.String(registry.Offer(x.session).Tailor(registry.Instructions))}}
}

func (s *Server) listTools(_ context.Context, x *exchange, _ rawjson.Object) methodResult {
	offered := s.config.Tools.Offer(x.session)
	list, isKnown := s.toolLists.Load(offered)
	if !isKnown {
		list = describeTools(s.config.Tools.Tools, offered)
		s.toolLists.Store(offered, list)
	}
	return methodResult{value: splice.Parts{list.(rawjson.Value)}}
}

func describeTools(tools []*toolkit.Tool, offered offer.Set) rawjson.Value {
	var entries []rawjson.Value
	for _, t := range tools {
		if t.IsIn(offered) {
			entries = append(entries, rawjson.Of(&mcp.Tool{
				Name: t.Name, Title: t.Title, Description: offered.Tailor(t.Description),
				InputSchema: t.Input.Publish(offered).Value(), OutputSchema: t.Output.Schema(offered),
				Annotations: &mcp.ToolAnnotations{ReadOnlyHint: t.ReadOnly, IdempotentHint: t.ReadOnly,
					DestructiveHint: new(!t.ReadOnly), OpenWorldHint: new(true)},
			}))
		}
	}
	return rawjson.Array(entries...)
}

func textBlock(content splice.Parts) splice.Parts {
	return splice.Onto([]byte(`{"type":"text"}`), splice.Member{Name: "text", Value: content})
}

func (s *Server) callTool(ctx context.Context, x *exchange, params rawjson.Object) methodResult {
	name := params.Get("name").Text()
	called := s.config.Tools.Find(name)
	if called == nil || !called.IsIn(s.config.Tools.Enabled) {
		return unknown("tool", name)
	}
	result := s.config.Tools.Call(ctx, x.session, called, params.Get("arguments"))

	content := []splice.Parts{textBlock(result.Text)}
	for _, image := range result.Images {
		content = append(content, splice.Onto([]byte(`{"type":"image"}`),
			splice.Member{Name: "mimeType", Value: splice.Parts{rawjson.String(image.Type)}},
			splice.Member{Name: "data", Value: image.Data}))
	}
	// Older versions have no such block. The text names the URI in any case.
	if l := result.Link; l != nil && x.protocol() >= firstWithLinks {
		content = append(content,
			splice.Parts{rawjson.Of(&mcp.ResourceLink{URI: l.URI, Name: l.Name, MIMEType: l.Type, Size: &l.Size})})
	}
	var isError splice.Parts
	if result.IsError {
		isError = splice.Parts{rawjson.Bool(true)}
	}
	return methodResult{value: splice.Array(content...),
		more: []splice.Member{{Name: "structuredContent", Value: result.Structured}, {Name: "isError", Value: isError}}}
}

func (s *Server) listPrompts(_ context.Context, x *exchange, _ rawjson.Object) methodResult {
	list := []*mcp.Prompt{}
	for _, prompt := range prompts.For(s.config.Tools.Offer(x.session)) {
		described := &mcp.Prompt{Name: prompt.Name, Title: prompt.Title, Description: prompt.Description}
		for _, argument := range prompt.Arguments {
			described.Arguments = append(described.Arguments,
				&mcp.PromptArgument{Name: argument.Name, Description: argument.Description,
					Required: argument.Required})
		}
		list = append(list, described)
	}
	return methodResult{value: splice.Parts{rawjson.Of(list)}}
}

func (s *Server) getPrompt(_ context.Context, x *exchange, params rawjson.Object) methodResult {
	name := params.Get("name").Text()
	offered := prompts.For(s.config.Tools.Offer(x.session))
	i := slices.IndexFunc(offered, func(prompt prompts.Prompt) bool { return prompt.Name == name })
	if i < 0 {
		return unknown("prompt", name)
	}
	message, err := offered[i].Message(params.Get("arguments").Members())
	if err != nil {
		return methodResult{error: &rpcError{code: codeInvalidParams, message: err.Error()}}
	}
	content := splice.Member{Name: "content", Value: textBlock(splice.Parts{rawjson.String(message)})}
	return methodResult{value: splice.Array(splice.Onto([]byte(`{"role":"user"}`), content))}
}

// longestResourceRead includes the wait for memory.
const longestResourceRead = 50 * time.Second

func (s *Server) readPayload(ctx context.Context, x *exchange, params rawjson.Object) methodResult {
	uri := params.Get("uri")
	about := rawjson.Object{{Name: "uri", Value: uri}}
	ctx, cancel := context.WithTimeout(ctx, longestResourceRead)
	defer cancel()
	presenter := s.config.Tools.Presenter(x.session)
	resource, err := presenter.Resource(ctx, uri.Text())
	if errors.Is(err, payload.ErrNotFound) {
		return methodResult{error: &rpcError{x.protocol().missingResourceCode(),
			payload.NotFoundMessage(uri.Text()), about}}
	} else if err != nil {
		if tooLarge, ok := errors.AsType[*present.TooLargeError](err); ok {
			about.Set("size_bytes", rawjson.Int(tooLarge.Size))
			about.SetText("download_url", tooLarge.Link)
		}
		return methodResult{error: &rpcError{codeInternal, presenter.Offer.Tailor(err.Error()), about}}
	}
	about.SetText("mimeType", resource.Type)
	content := splice.Member{Name: "text", Value: resource.Content}
	if resource.IsBlob {
		content.Name = "blob"
	}
	return methodResult{value: splice.Array(splice.Onto(about.Value(), content))}
}
