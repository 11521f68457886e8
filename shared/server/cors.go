package server

import (
	"context"
	"net/http"
	"strings"

	"foura-mcp/shared/config"
)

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
