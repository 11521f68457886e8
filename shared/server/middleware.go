package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/config"
)

const (
	notSetUp = "The server is not set up: "
	// Challenge is the WWW-Authenticate header of a 401 while sign-in is off.
	Challenge = `Bearer realm="foura-mcp", resource_metadata="https://foura.ai/docs/mcp/server#auth"`
	// The body stands alone, because a Function URL renames that header.
	howToAuthenticate = "The credential is missing or not known here. Send `Authorization: Bearer <token>` or `X-API-Key: <token>`, " +
		"with a client token from this server's operator or its FourA API key."
)

// refuse logs and answers a request whose body has not been read.
func (s *Server) refuse(ctx context.Context, r *request, status int, cause, message string) reply {
	s.config.Log.Refusal(ctx, status, cause)
	id, _ := skimBody(r.Request)
	return protocolOf(r.Request).failure(status, id, codeRefused, message, nil)
}

// withSettings loads the settings, and fails closed without usable ones. From here on, an allowed origin can read every reply.
func (s *Server) withSettings(next handler) handler {
	return func(ctx context.Context, r *request) reply {
		var err error
		r.settings, err = s.config.Settings.Get(ctx)
		if unreadable, ok := errors.AsType[*config.UnreadableError](err); ok {
			return s.refuse(ctx, r, http.StatusServiceUnavailable, "settings", notSetUp+unreadable.Summary()+"; its log says why")
		} else if err != nil {
			return s.refuse(ctx, r, http.StatusServiceUnavailable, "settings", notSetUp+err.Error())
		}
		allowOrigin(r, r.settings)
		if !s.admitsNewcomers() && s.config.Directory.AdmitsNobody(ctx, &r.settings.Policy) {
			return s.refuse(ctx, r, http.StatusServiceUnavailable, "settings", notSetUp+"it admits nobody: "+s.config.Settings.HowToAdmit())
		}
		return next(ctx, r)
	}
}

func (s *Server) checkHost(next handler) handler {
	return func(ctx context.Context, r *request) reply {
		if !r.settings.Hosts.Allow(r.Host) {
			return s.refuse(ctx, r, http.StatusForbidden, "host", "Host "+chars.Clip(config.HostName(r.Host), longestEcho)+" is not in the allowlist")
		}
		return next(ctx, r)
	}
}

func (s *Server) checkOrigin(next handler) handler {
	return func(ctx context.Context, r *request) reply {
		if origin := r.origin(); origin != "" && !r.settings.Origins.Allow(origin) {
			return s.refuse(ctx, r, http.StatusForbidden, "origin", "Origin "+chars.Clip(origin, longestEcho)+" is not in the allowlist")
		}
		return next(ctx, r)
	}
}

// onlyPost answers a preflight, and refuses every other method but POST.
func onlyPost(next handler) handler {
	return func(ctx context.Context, r *request) reply {
		if r.Method == http.MethodPost {
			return next(ctx, r)
		}
		return otherMethod(r, http.MethodPost, "Method not allowed in stateless mode. Use POST /mcp.")
	}
}

// otherMethod answers a method that a path does not serve. Clients try GET as a matter of course, so this is not logged.
func otherMethod(r *request, allowed, message string) reply {
	r.replyHeader.Set("Allow", allowed)
	if r.Method == http.MethodOptions {
		allowPreflight(r.replyHeader)
		return reply{status: http.StatusNoContent}
	}
	return protocolOf(r.Request).failure(http.StatusMethodNotAllowed, nil, codeRefused, message, nil)
}

// authenticate finds the principal before the body is read, so that a stranger's is never kept.
func (s *Server) authenticate(next handler) handler {
	return func(ctx context.Context, r *request) reply {
		principal, err := s.admit(ctx, r)
		if err == nil {
			r.principal = principal
			return next(ctx, r)
		}
		// A 401 would make a client throw away a credential that may be good.
		if unavailable, ok := errors.AsType[*auth.UnavailableError](err); ok {
			return s.refuse(ctx, r, http.StatusServiceUnavailable, "state", "The credential cannot be checked: "+unavailable.Summary()+"; the server's log says why")
		}
		// The contract puts these two refusals before the 401.
		id, isTooLarge := skimBody(r.Request)
		if refusal, isRefused := s.checkMessage(ctx, r, id, isTooLarge); isRefused {
			return refusal
		}
		challenge := Challenge
		if s.config.SignIn != nil {
			challenge = s.config.SignIn.Challenge(r.forSignIn())
		}
		r.replyHeader.Set("WWW-Authenticate", challenge)
		ended, hasEnded := errors.AsType[*auth.EndedError](err)
		if hasEnded {
			s.config.Log.Refusal(ctx, http.StatusUnauthorized, ended.How, slog.String("token", ended.Name))
		} else {
			s.config.Log.Refusal(ctx, http.StatusUnauthorized, "credential")
		}
		return protocolOf(r.Request).failure(http.StatusUnauthorized, id, codeUnauthorized, s.howToGetIn(r, ended), nil)
	}
}

// shareWithOrigin lets an allowed origin read a reply that needs no settings.
func (s *Server) shareWithOrigin(next handler) handler {
	return func(ctx context.Context, r *request) reply {
		if r.origin() != "" {
			if settings, err := s.config.Settings.Get(ctx); err == nil {
				allowOrigin(r, settings)
			}
		}
		return next(ctx, r)
	}
}

func (r *request) origin() string { return strings.Join(r.Header["Origin"], ", ") }

func allowOrigin(r *request, settings *config.Settings) {
	origin := r.origin()
	if origin == "" || !settings.Origins.Allow(origin) {
		return
	}
	r.replyHeader.Set("Access-Control-Allow-Origin", origin)
	r.replyHeader.Set("Access-Control-Expose-Headers", "WWW-Authenticate, Allow")
	r.replyHeader.Set("Vary", "Origin")
}

func allowPreflight(header http.Header) {
	// GET and DELETE may be sent, so that a page's client can see the 405 that it expects.
	header.Set("Access-Control-Allow-Methods", "POST, GET, DELETE, OPTIONS")
	header.Set("Access-Control-Allow-Headers",
		"Authorization, X-API-Key, Content-Type, Accept, MCP-Protocol-Version, Mcp-Method, Mcp-Name, Mcp-Session-Id, Last-Event-ID")
	header.Set("Access-Control-Max-Age", "7200")
}
