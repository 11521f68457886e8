package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/version"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/tools/prompts"
)

// An sdk has the official SDK decide everything about the protocol: versions, _meta, headers, names and the
// frame of each result. The SDK never sees arguments or content, because it would walk a page three or four
// times and lose the caller's deadline. The rest of a request hardly varies, so its answers are cached.
// It is safe for concurrent use.
type sdk struct {
	handler http.Handler

	mu     sync.RWMutex
	frames map[question]frame
}

// A question is a request less its id and arguments.
type question struct {
	protocol, method, params string
	// methodHeader and nameHeader repeat parts of the message in the stateless era.
	methodHeader, nameHeader string
}

// A frame is the SDK's answer: an error, or a result less the member that we fill in.
type frame struct {
	status        int
	result, error rawjson.Value
}

const (
	mostFrames      = 256
	longestQuestion = 4096
)

func newSDK(registry *toolkit.Registry) *sdk {
	server := mcp.NewServer(&mcp.Implementation{Name: version.Name, Version: version.Number}, &mcp.ServerOptions{
		// A client that is promised notifications holds a Lambda invocation open for them.
		Capabilities: &mcp.ServerCapabilities{Tools: new(mcp.ToolCapabilities), Prompts: new(mcp.PromptCapabilities),
			Resources: new(mcp.ResourceCapabilities)},
		SetCacheable: func(_ context.Context, request mcp.Request, cache *mcp.Cacheable) {
			cache.CacheScope = "private" // Even the lists depend on who asks.
			if _, isPayload := request.(*mcp.ReadResourceRequest); !isPayload {
				cache.TTLMs = int(time.Hour.Milliseconds())
			}
		},
	})
	for _, t := range registry.Tools {
		server.AddTool(&mcp.Tool{Name: t.Name, InputSchema: json.RawMessage(`{"type":"object"}`)},
			answerWith[*mcp.CallToolRequest](mcp.CallToolResult{}))
	}
	for _, prompt := range prompts.All {
		server.AddPrompt(&mcp.Prompt{Name: prompt.Name},
			answerWith[*mcp.GetPromptRequest](mcp.GetPromptResult{Description: prompt.Description}))
	}
	server.AddResourceTemplate(&mcp.ResourceTemplate{
		Name: "payload", Title: "Stored response body", URITemplate: payload.URIPrefix + "{uuid}",
		Description: "A body that a tool stored. It lasts one hour, for the credential that made it.",
	}, answerWith[*mcp.ReadResourceRequest](mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{}}))
	server.AddReceivingMiddleware(addOldestProtocol)

	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true}
	return &sdk{handler: mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options),
		frames: map[question]frame{}}
}

// answerWith makes a handler that gives the frame of a result.
func answerWith[Request, Result any](result Result) func(context.Context, Request) (*Result, error) {
	return func(context.Context, Request) (*Result, error) { return new(result), nil }
}

// addOldestProtocol offers the one version that the npm package has and the SDK lacks.
func addOldestProtocol(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if err != nil {
			return nil, err
		}
		switch result := result.(type) {
		case *mcp.DiscoverResult:
			result.SupportedVersions = protocolVersions
		case *mcp.InitializeResult:
			params, _ := request.GetParams().(*mcp.InitializeParams)
			if params != nil && params.ProtocolVersion == string(oldestProtocol) {
				result.ProtocolVersion = string(oldestProtocol)
			}
		}
		return result, nil
	}
}

// frame returns the SDK's answer to a request, without the result's member called omit.
func (s *sdk) frame(x *exchange, method string, params rawjson.Object, omit string) frame {
	q := question{protocol: string(x.declared), method: method, params: string(essentials(params))}
	if x.declared == statelessEra {
		q.methodHeader = strings.Join(x.header["Mcp-Method"], ", ")
		q.nameHeader = strings.Join(x.header["Mcp-Name"], ", ")
	}
	s.mu.RLock()
	known, ok := s.frames[q]
	s.mu.RUnlock()
	if ok {
		return known
	}

	answer := s.ask(q, omit)
	answer.status = cmp.Or(answer.status, x.declared.statusFor(codeInvalidParams))
	if len(q.params)+len(q.methodHeader)+len(q.nameHeader) <= longestQuestion {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(s.frames) == mostFrames {
			clear(s.frames)
		}
		s.frames[q] = answer
	}
	return answer
}

// essentials drops the arguments, and the client's own _meta, such as a progress token.
func essentials(params rawjson.Object) rawjson.Value {
	params = slices.Clone(params)
	params.Set("arguments", nil)
	if meta := params.Get("_meta"); meta.Kind() == rawjson.KindObject {
		params.Set("_meta", slices.DeleteFunc(lastOfEach(meta.Members()), func(member rawjson.Member) bool {
			return !strings.HasPrefix(member.Name, "io.modelcontextprotocol/")
		}).Value())
	}
	return params.Value()
}

func (s *sdk) ask(q question, omit string) frame {
	// The SDK insists on these, whatever the client sent.
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json", "text/event-stream"}}
	known := strings.Replace(q.protocol, string(oldestProtocol), string(oldestInSDK), 1)
	for name, value := range map[string]string{"Mcp-Protocol-Version": known,
		"Mcp-Method": q.methodHeader, "Mcp-Name": q.nameHeader} {
		if value != "" {
			header.Set(name, value)
		}
	}
	message := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"` + q.method + `","params":` + q.params + `}`)
	reply := &recorder{header: http.Header{}, status: http.StatusOK}
	s.handler.ServeHTTP(reply, &http.Request{Method: http.MethodPost, URL: &url.URL{Path: "/mcp"},
		Header: header, Body: io.NopCloser(message)})

	_, members, err := rawjson.Parse(reply.body.Bytes())
	if err != nil {
		// It makes some complaints in plain text.
		return frame{error: errorObject(codeInvalidParams,
			chars.Clip(strings.TrimSpace(reply.body.String()), longestEcho), nil)}
	}
	result := members.Get("result").Members()
	result.Set(omit, nil)
	return frame{status: reply.status, result: result.Value(), error: members.Get("error")}
}

type recorder struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func (r *recorder) Header() http.Header            { return r.header }
func (r *recorder) WriteHeader(status int)         { r.status = status }
func (r *recorder) Write(text []byte) (int, error) { return r.body.Write(text) }
func (r *recorder) Flush()                         {}
