// Package server speaks MCP over HTTP and stdio. Middleware checks each request, the
// official SDK frames the answer, and the tools' output is spliced into that frame.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/base/version"
	"foura-mcp/shared/config"
	"foura-mcp/shared/store/state"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
)

// MaxRequestBytes is the largest request, on any transport.
const MaxRequestBytes = 256 << 10

// defaultLimit is a reply that clients can still hold as one string.
const defaultLimit = 256 << 20

// Config sets up a Server.
type Config struct {
	Settings  *config.Source
	Directory *auth.Directory
	// SignIn is nil if sign-in is off.
	SignIn *oauth.Server
	Tools  *toolkit.Registry
	Memory *memory.Budget
	Log    *calllog.Log
	// Limit is the largest HTTP reply. Zero means 256 MiB.
	Limit present.Limit
}

// A Server is the handler behind Lambda, serve and stdio. It is safe for concurrent use.
type Server struct {
	config Config
	sdk    *sdk
	mux    *http.ServeMux
	// toolLists has the JSON of tools/list for each offer.Set that was asked for.
	toolLists sync.Map
}

// New returns a Server.
func New(config Config) *Server {
	config.Limit.Bytes = cmp.Or(config.Limit.Bytes, defaultLimit)
	s := &Server{config: config, sdk: newSDK(config.Tools), mux: http.NewServeMux()}

	// The checks run from the outside in, in the order that docs/errors.md gives.
	mcp := s.route(s.withSettings(s.checkHost(s.checkOrigin(onlyPost(s.authenticate(s.serveMCP))))))
	s.mux.Handle("/mcp", mcp)
	s.mux.Handle("/mcp/{$}", mcp)
	s.mux.Handle("GET "+StatePath, s.route(s.withSettings(s.checkHost(s.checkOrigin(s.authenticate(s.checkState))))))
	// These say nothing private, so they work for a load balancer's Host and without settings.
	health := s.route(s.shareWithOrigin(healthy))
	s.mux.Handle("GET /healthz", health)
	s.mux.Handle("GET /healthz/{$}", health)
	s.handleSignIn()
	s.mux.Handle("/", s.route(s.shareWithOrigin(s.notFound)))
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The mux would answer an untidy path with a redirect in HTML.
	if p := r.URL.Path; !strings.HasPrefix(p, "/") || path.Clean(p) != strings.TrimSuffix(p, "/") {
		s.route(s.shareWithOrigin(s.notFound)).ServeHTTP(w, r)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// A request is an HTTP request, with what the middleware has found out about it.
type request struct {
	*http.Request
	// replyHeader is the reply's.
	replyHeader http.Header
	settings    *config.Settings
	principal   auth.Principal
}

// A reply is an HTTP status and a body, which is nil for none. The body is JSON unless the handler set a Content-Type.
type reply struct {
	status int
	body   splice.Parts
}

// A handler answers a request. Its context has the request's memory.Arena, which lasts until the reply is sent.
type handler func(ctx context.Context, r *request) reply

// route gives a handler its memory, and sends its reply.
func (s *Server) route(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, arena := s.config.Memory.NewArena(r.Context())
		defer arena.Release()
		sendHTTP(w, s.recovering(ctx, protocolOf(r), nil, func() reply {
			return handle(ctx, &request{Request: r, replyHeader: w.Header()})
		}), arena)
	})
}

// recovering turns a panic into an error for the request with that id.
func (s *Server) recovering(ctx context.Context, p protocol, id rawjson.Value, answer func() reply) (out reply) {
	defer func() {
		if cause := recover(); cause != nil {
			s.config.Log.Panic(ctx, cause)
			out = p.failure(http.StatusInternalServerError, id, codeInternal, toolerr.Bug().Message, nil)
		}
	}()
	return answer()
}

const howToConnect = "Not found. This is an MCP server: " +
	"send POST /mcp with the header `Authorization: Bearer <token>`. " +
	"It has no OAuth sign-in, so ask its operator for a token and put that header in your client's configuration."

func (s *Server) notFound(_ context.Context, r *request) reply {
	message := howToConnect
	if s.config.SignIn != nil {
		message = howToConnectOrSignIn
	}
	return protocolOf(r.Request).failure(http.StatusNotFound, nil, codeRefused, message, nil)
}

// Unavailable returns a handler that refuses everything, for a server that could not be set up.
func Unavailable(cause error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, _ := skimBody(r)
		refusal := protocolOf(r).failure(http.StatusServiceUnavailable, id, codeRefused, notSetUp+cause.Error(), nil)
		sendHTTP(w, refusal, nil)
	})
}

// StatePath is where a caller with a token can have the server try its state.
const StatePath = "/healthz/state"

func healthy(context.Context, *request) reply {
	return reply{http.StatusOK,
		splice.Parts{[]byte(`{"ok":true,"name":"` + version.Name + `","version":"` + version.Number + `"}`)}}
}

// checkState names the kind of state, and neither its place nor the cause of a failure.
func (s *Server) checkState(ctx context.Context, r *request) reply {
	const timeout = 5 * time.Second
	uses := func(kind string) reply {
		return reply{http.StatusOK, splice.Parts{[]byte(`{"ok":true,"state":"` + kind + `"}`)}}
	}
	// Anyone can be a passthrough caller.
	if r.principal.OwnKey != "" {
		return uses("unused")
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	store := s.config.Directory.People.Store
	err := state.Check(ctx, store)
	switch {
	case errors.Is(err, state.ErrNoFolder):
		return uses("none")
	case err != nil:
		s.config.Log.Error("the state failed its check", "error", err)
		return s.refuse(ctx, r, http.StatusServiceUnavailable, "state",
			"The state cannot be read and written, so tokens with limits are refused; the log says why")
	case state.IsFile(store):
		return uses("file")
	}
	return uses("table")
}

// skimmedBytes is all that is kept of a body that is going to be refused.
const skimmedBytes = 4096

var tooLarge = fmt.Sprintf("The request is over the limit of %d bytes (256 KiB)", MaxRequestBytes)

// serveMCP answers POST /mcp for a known principal.
func (s *Server) serveMCP(ctx context.Context, r *request) reply {
	ctx = memory.For(ctx, r.principal.ID)
	text, err := memory.Download(ctx, r.Body, r.ContentLength, MaxRequestBytes)
	body := parseBody(text, err)
	refusal, isRefused := s.checkMessage(ctx, r, validID(body.members), errors.Is(err, memory.ErrTooLarge))
	if isRefused {
		return refusal
	}
	session := toolkit.Session{Principal: r.principal, Settings: r.settings, Limit: s.config.Limit}
	return s.answer(ctx, &exchange{session: session, declared: protocolOf(r.Request), header: r.Header}, body)
}

// checkMessage refuses a request for its size or its protocol version.
func (s *Server) checkMessage(
	ctx context.Context, r *request, id rawjson.Value, isTooLarge bool,
) (_ reply, isRefused bool) {
	switch version := protocolOf(r.Request); {
	case isTooLarge:
		s.config.Log.Refusal(ctx, http.StatusRequestEntityTooLarge, "size")
		return version.failure(http.StatusRequestEntityTooLarge, nil, codeRefused, tooLarge, nil), true
	case !version.isSupported():
		s.config.Log.Refusal(ctx, http.StatusBadRequest, "protocol version")
		return version.unsupported(id), true
	}
	return reply{}, false
}

// skimBody reads a body and keeps next to none of it. The id is nil unless the body is short and has one.
func skimBody(r *http.Request) (id rawjson.Value, isTooLarge bool) {
	if r.ContentLength > MaxRequestBytes {
		return nil, true
	}
	start, err := io.ReadAll(io.LimitReader(r.Body, skimmedBytes))
	// A body that breaks off is refused all the same.
	rest, _ := io.CopyN(io.Discard, r.Body, MaxRequestBytes+1-int64(len(start)))
	return validID(parseBody(start, err).members), len(start)+int(rest) > MaxRequestBytes
}
