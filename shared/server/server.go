// Package server speaks MCP over HTTP and stdio. Its gate checks each request, the
// official SDK frames the answer, and the tools' output is spliced into that frame.
package server

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/scratch"
	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/base/version"
	"foura-mcp/shared/config"
	"foura-mcp/shared/tools"
)

// MaxRequestBytes is the largest request, on any transport.
const MaxRequestBytes = 256 << 10

// Config sets up a Server.
type Config struct {
	Settings *config.Source
	Tools    *tools.Toolbox
	Log      *calllog.Log
	// Limit is the largest HTTP reply. Zero means 256 MiB, which clients can still hold as one string.
	Limit tools.Limit
}

// A Server is the handler behind Lambda, serve and stdio.
type Server struct {
	config Config
	sdk    *sdk
}

// New returns a Server.
func New(config Config) *Server {
	if config.Limit.Bytes == 0 {
		config.Limit.Bytes = 256 << 20
	}
	return &Server{config: config, sdk: newSDK()}
}

// A reply is an HTTP status and a JSON body, which is nil for no body.
type reply struct {
	status int
	body   splice.Parts
}

var healthy = reply{http.StatusOK, splice.Parts{[]byte(`{"ok":true,"name":"` + version.Name + `","version":"` + version.Number + `"}`)}}

const howToConnect = "Not found. This is an MCP server: send POST /mcp with the header `Authorization: Bearer <token>`. " +
	"It has no OAuth sign-in, so ask its operator for a token and put that header in your client's configuration."

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, arena := scratch.With(r.Context())
	defer arena.Release()
	out := s.route(ctx, w.Header(), r)

	header := w.Header()
	header["Cache-Control"] = []string{"no-store"}
	if out.body == nil {
		w.WriteHeader(out.status)
		return
	}
	size := out.body.Len()
	header["Content-Type"], header["Content-Length"] = []string{"application/json"}, []string{strconv.Itoa(size)}
	announce(r, size)
	w.WriteHeader(out.status)
	_, _ = coalesce(arena, out.body).WriteTo(w) // A client that hung up needs no more.
}

// coalesce joins a text that is cheaper to copy than to write in several system calls.
func coalesce(arena *scratch.Arena, parts splice.Parts) splice.Parts {
	size := parts.Len()
	if len(parts) == 1 || size > 256<<10 {
		return parts
	}
	joined := arena.Buffer(size)
	for _, part := range parts {
		joined = append(joined, part...)
	}
	return splice.Parts{joined}
}

func (s *Server) route(ctx context.Context, header http.Header, r *http.Request) (out reply) {
	defer func() {
		if cause := recover(); cause != nil {
			out = s.bug(ctx, cause, nil)
		}
	}()
	path := strings.TrimSuffix(r.URL.Path, "/")
	if path == "/mcp" {
		return s.gate(ctx, header, r)
	}
	// These two say nothing private, so they work for a load balancer's Host and without settings.
	if origin := originOf(r); origin != "" {
		if settings, err := s.config.Settings.Get(ctx); err == nil && settings.Origins.Allow(origin) {
			allowOrigin(header, origin)
		}
	}
	if path == "/healthz" && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		return healthy
	}
	return failure(http.StatusNotFound, nil, codeRefused, howToConnect, nil)
}

func (s *Server) bug(ctx context.Context, cause any, id rawjson.Value) reply {
	s.config.Log.Panic(ctx, cause)
	return failure(http.StatusInternalServerError, id, codeInternal, "The server hit a bug of its own", nil)
}

// Unavailable returns a handler that refuses everything, for a server that could not be set up.
func Unavailable(cause error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = w.Write(ErrorBody(notSetUp + cause.Error()))
	})
}
