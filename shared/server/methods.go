package server

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/tools"
	"foura-mcp/shared/tools/prompts"
)

// A method fills in the result that the SDK has framed. The zero method leaves it as it is.
type method struct {
	// member is the name of what fill gives.
	member string
	fill   func(s *Server, ctx context.Context, x *exchange, params rawjson.Object) filling
}

// A filling is a result's main member and any others, or else an error.
type filling struct {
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
	"initialize": {}, "server/discover": {}, "ping": {}, "resources/list": {}, "resources/templates/list": {},

	"tools/list":     {"tools", fixed(listTools)},
	"tools/call":     {"content", (*Server).callTool},
	"prompts/list":   {"prompts", fixed(listPrompts)},
	"prompts/get":    {"messages", (*Server).getPrompt},
	"resources/read": {"contents", (*Server).readPayload},
}

func (s *Server) dispatch(ctx context.Context, x *exchange, id rawjson.Value, name string, params rawjson.Object) reply {
	method := methods[name]
	frame := s.sdk.frame(x, name, params, method.member)
	switch {
	case frame.error != nil:
		return respond(frame.status, id, "error", splice.Parts{frame.error})
	case method.fill == nil:
		return respond(frame.status, id, "result", splice.Parts{frame.result})
	}
	filled := method.fill(s, ctx, x, params)
	if e := filled.error; e != nil {
		return failure(x.statusFor(e.code), id, e.code, e.message, e.data)
	}
	members := append([]splice.Member{{Name: method.member, Value: filled.value}}, filled.more...)
	return respond(frame.status, id, "result", splice.Onto(frame.result, members...))
}

func fixed[T any](list func() T) func(*Server, context.Context, *exchange, rawjson.Object) filling {
	encoded := sync.OnceValue(func() splice.Parts { return splice.Parts{rawjson.Of(list())} })
	return func(*Server, context.Context, *exchange, rawjson.Object) filling { return filling{value: encoded()} }
}

func listTools() (list []*mcp.Tool) {
	for _, tool := range tools.All {
		list = append(list, &mcp.Tool{
			Name: tool.Name(), Title: tool.Title, Description: tool.Description,
			InputSchema: tool.Input.Schema.Value(), OutputSchema: tool.Output.Schema(),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, IdempotentHint: tool.ReadOnly,
				DestructiveHint: new(!tool.ReadOnly), OpenWorldHint: new(true)},
		})
	}
	return list
}

func text(content splice.Parts) splice.Parts {
	return splice.Onto([]byte(`{"type":"text"}`), splice.Member{Name: "text", Value: content})
}

func (s *Server) callTool(ctx context.Context, x *exchange, params rawjson.Object) filling {
	name := params.Get("name").Text()
	tool := tools.All[slices.IndexFunc(tools.All, func(tool *tools.Tool) bool { return tool.Name() == name })]
	result := s.config.Tools.Call(ctx, x.session, tool, params.Get("arguments"))

	var image, link, isError splice.Parts
	if result.Image != nil {
		image = splice.Onto([]byte(`{"type":"image"}`),
			splice.Member{Name: "mimeType", Value: splice.Parts{rawjson.String(result.ImageType)}}, splice.Member{Name: "data", Value: result.Image})
	}
	if l := result.Link; l != nil {
		link = splice.Parts{rawjson.Of(&mcp.ResourceLink{URI: l.URI, Name: l.Name, MIMEType: l.Type, Size: &l.Size})}
	}
	if result.IsError {
		isError = splice.Parts{rawjson.Bool(true)}
	}
	return filling{value: splice.Array(text(result.Text), image, link),
		more: []splice.Member{{Name: "structuredContent", Value: result.Structured}, {Name: "isError", Value: isError}}}
}

func listPrompts() (list []*mcp.Prompt) {
	for _, prompt := range prompts.All {
		described := &mcp.Prompt{Name: prompt.Name, Title: prompt.Title, Description: prompt.Description}
		for _, argument := range prompt.Arguments {
			described.Arguments = append(described.Arguments, &mcp.PromptArgument{Name: argument.Name, Description: argument.Description, Required: argument.Required})
		}
		list = append(list, described)
	}
	return list
}

func (s *Server) getPrompt(_ context.Context, _ *exchange, params rawjson.Object) filling {
	name := params.Get("name").Text()
	prompt := prompts.All[slices.IndexFunc(prompts.All, func(prompt prompts.Prompt) bool { return prompt.Name == name })]
	message, err := prompt.Message(params.Get("arguments").Members())
	if err != nil {
		return filling{error: &rpcError{code: codeInvalidParams, message: err.Error()}}
	}
	content := splice.Member{Name: "content", Value: text(splice.Parts{rawjson.String(message)})}
	return filling{value: splice.Array(splice.Onto([]byte(`{"role":"user"}`), content))}
}

func (s *Server) readPayload(ctx context.Context, x *exchange, params rawjson.Object) filling {
	uri := params.Get("uri")
	about := rawjson.Object{{Name: "uri", Value: uri}}
	resource, err := s.config.Tools.ReadResource(ctx, x.session, uri.Text())
	if errors.Is(err, payload.ErrNotFound) {
		return filling{error: &rpcError{codeInvalidParams, tools.PayloadNotFound(uri.Text()), about}}
	} else if err != nil {
		if tooLarge, ok := errors.AsType[*tools.TooLargeError](err); ok {
			about.Set("size_bytes", rawjson.Int(tooLarge.Size))
			about.SetText("download_url", tooLarge.Link)
		}
		return filling{error: &rpcError{codeInternal, err.Error(), about}}
	}
	about.SetText("mimeType", resource.Type)
	content := splice.Member{Name: "text", Value: resource.Content}
	if resource.IsBlob {
		content.Name = "blob"
	}
	return filling{value: splice.Array(splice.Onto(about.Value(), content))}
}
