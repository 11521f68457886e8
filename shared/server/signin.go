package server

import (
	"context"
	"maps"
	"slices"
	"strings"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/base/splice"
)

// These take the place of howToConnect and howToAuthenticate while sign-in is on.
const (
	howToConnectOrSignIn = "Not found. This is an MCP server: give your client the URL that ends in /mcp, and sign in when it asks. " +
		"A client without OAuth sends POST /mcp with the header `Authorization: Bearer <token>`."
	howToSignIn = "The credential is missing, expired or not known here. Sign in with OAuth, as " + oauth.ResourceMetadataPath + oauth.ResourcePath +
		" describes, or send `Authorization: Bearer <token>` with a client token from this server's operator."
)

// howToGetIn is the message of a 401. The ended is nil unless the caller is known, and no longer admitted.
func (s *Server) howToGetIn(r *request, ended *auth.EndedError) string {
	hasSignedIn := s.config.SignIn != nil && oauth.OffersAccessToken(r.Header)
	switch {
	case hasSignedIn && ended != nil:
		return "Your access is " + ended.How + ". Ask this server's operator about it, and then sign in again from your app."
	case hasSignedIn:
		return "This sign-in has expired or ended. If your app does not renew it by itself, sign in again from the app."
	case ended != nil:
		return "This token is " + ended.How + ". Ask this server's operator for a new one, " +
			"and send it as `Authorization: Bearer <token>`."
	case s.config.SignIn != nil:
		return howToSignIn
	}
	return howToAuthenticate
}

// handleSignIn adds the OAuth endpoints. They refuse no Origin: only the consent form acts on a cookie, and it has a stricter check.
func (s *Server) handleSignIn() {
	if s.config.SignIn == nil {
		return
	}
	for path, route := range s.config.SignIn.Routes() {
		s.mux.Handle(path, s.route(s.withSettings(s.checkHost(serveSignIn(route)))))
	}
}

func serveSignIn(route oauth.Route) handler {
	return func(ctx context.Context, r *request) reply {
		handle := route[r.Method]
		if handle == nil {
			methods := strings.Join(slices.Sorted(maps.Keys(route)), ", ")
			return otherMethod(r, methods, "Method not allowed. This OAuth endpoint takes "+methods+".")
		}
		answer := handle(ctx, r.forSignIn())
		maps.Copy(r.replyHeader, answer.Header)
		if answer.Body == nil {
			return reply{status: answer.Status}
		}
		return reply{answer.Status, splice.Parts{answer.Body}}
	}
}

func (r *request) forSignIn() *oauth.Request {
	return &oauth.Request{Request: r.Request, Policy: &r.settings.Policy, Provider: r.settings.Provider}
}

func (s *Server) admit(ctx context.Context, r *request) (auth.Principal, error) {
	if s.config.SignIn == nil {
		return s.config.Directory.Admit(ctx, &r.settings.Policy, auth.Credentials(r.Header))
	}
	return s.config.SignIn.Admit(ctx, r.forSignIn())
}

// admitsNewcomers reports whether someone who has no token yet can get in.
func (s *Server) admitsNewcomers() bool {
	return s.config.SignIn != nil && s.config.SignIn.Mode() == oauth.OIDC
}
