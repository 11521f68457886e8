package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"time"

	"foura-mcp/shared/auth"
)

type tokenResponse struct {
	AccessToken  string `json:"access_token"`
	TokenType    string `json:"token_type"`
	ExpiresIn    int    `json:"expires_in"`
	RefreshToken string `json:"refresh_token"`
}

// token exchanges a code or a refresh token. All that can be checked without the state is checked first.
func (s *Server) token(ctx context.Context, r *Request, key signingKey) (Reply, error) {
	form, err := readForm(r)
	if err != nil {
		return Reply{}, err
	}
	id := clientID(r, form)
	// Only this error makes a client register again, as it must after the state was lost.
	if _, ok := clientIDs.verify(key, id); !ok && clientIDs.matches(id) {
		return Reply{}, refuse("invalid_client", "The client is not known here. Register again.")
	}
	if refused := s.checkResource(r, form); refused != nil {
		return Reply{}, refused
	}
	switch form.Get("grant_type") {
	case codeGrant:
		return s.exchangeCode(ctx, r, key, id, form)
	case refreshGrant:
		return s.refresh(ctx, r, key, id, form)
	}
	return Reply{}, refuse("unsupported_grant_type", "The grant_type must be authorization_code or refresh_token.")
}

// clientID also looks where some libraries put the id of a client without a secret.
func clientID(r *Request, form url.Values) string {
	user, _, isBasic := r.BasicAuth()
	id, err := url.QueryUnescape(user)
	if isBasic && err == nil {
		return id
	}
	return form.Get("client_id")
}

func (s *Server) exchangeCode(ctx context.Context, r *Request, key signingKey, client string, form url.Values) (Reply, error) {
	const shortestVerifier = 43 // RFC 7636, 4.1
	given, ok := codes.verify(key, form.Get("code"))
	verifier, redirect := form.Get("code_verifier"), form.Get("redirect_uri")
	switch {
	case !ok:
		return Reply{}, refuse("invalid_grant", "The code is not known, or is more than a minute old.")
	case given.Client != digest(client):
		return Reply{}, refuse("invalid_grant", "The code is for another client_id.")
	case redirect != "" && given.Redirect != digest(redirect):
		return Reply{}, refuse("invalid_grant", "The code is for another redirect_uri.")
	case len(verifier) < shortestVerifier || given.Challenge != digest(verifier):
		return Reply{}, refuse("invalid_grant", "The code_verifier is too short, or does not match the code_challenge.")
	}
	token := refreshKey{grantKey: grantKey{ID: digest(form.Get("code")), Secret: rand.Text()}, Client: given.Client}
	grant, err := s.redeem(ctx, r, token.grantKey)
	if err != nil {
		return Reply{}, s.refuseGrant(ctx, token.ID, err)
	}
	s.endOldGrants(ctx, grant.Holder())
	return issueTokens(key, token, grant), nil
}

func (s *Server) refresh(ctx context.Context, r *Request, key signingKey, client string, form url.Values) (Reply, error) {
	token, ok := refreshTokens.verify(key, form.Get("refresh_token"))
	switch {
	case !ok:
		return Reply{}, refuse("invalid_grant", "The refresh token is not known, or has expired. Sign in again.")
	case client != "" && token.Client != digest(client):
		return Reply{}, refuse("invalid_grant", "The refresh token is for another client_id.")
	}
	grant, err := s.config.Directory.UpdateGrant(ctx, token.ID, func(grant *auth.Grant) error {
		if !token.matchesGrant(grant) {
			return refuse("invalid_grant", "The refresh token is not known. Sign in again.")
		}
		if _, err := s.holder(ctx, r, grant); err != nil {
			return err
		}
		return rotate(grant, token.Generation, time.Now())
	})
	if err != nil {
		return Reply{}, s.refuseGrant(ctx, token.ID, err)
	}
	return issueTokens(key, token, grant), nil
}

// refuseGrant ends a grant that was replayed, or whose holder is no longer admitted. Any other cause, such as an outage, ends nothing.
func (s *Server) refuseGrant(ctx context.Context, id string, cause error) error {
	_, hasEnded := errors.AsType[*auth.EndedError](cause)
	reason := "This access has ended. Sign in again."
	switch {
	case errors.Is(cause, errReplayed):
		s.config.Log.Warn("a code or refresh token was used again, so its grant is ended", "grant", id)
		reason = "This was used before, so its access has been ended. Sign in again."
	case errors.Is(cause, errInvitationGone):
		reason = "The invitation has been used or withdrawn. Sign in again with a new one."
	case !hasEnded && !errors.Is(cause, auth.ErrUnknown):
		return cause
	}
	if err := s.config.Directory.EndGrant(ctx, id); err != nil {
		return err
	}
	return refuse("invalid_grant", reason)
}

// issueTokens gives the same refresh token for as long as the grant is unchanged.
func issueTokens(key signingKey, token refreshKey, grant auth.Grant) Reply {
	now := time.Now()
	life := min(accessLife, grant.Expires.Sub(now))
	token.Generation = grant.Generation
	return jsonReply(http.StatusOK, tokenResponse{
		AccessToken:  accessTokens.sign(key, token.grantKey, now.Add(life)),
		TokenType:    "Bearer",
		ExpiresIn:    int(life.Seconds()),
		RefreshToken: refreshTokens.sign(key, token, grant.Expires),
	})
}

// revoke ends the grant of an access or refresh token. A token that is not known is no error (RFC 7009, 2.2).
func (s *Server) revoke(ctx context.Context, r *Request, key signingKey) (Reply, error) {
	form, err := readForm(r)
	if err != nil {
		return Reply{}, err
	}
	if !form.Has("token") {
		return Reply{}, refuse("invalid_request", "The token parameter is missing.")
	}
	token, ok := accessTokens.verify(key, form.Get("token"))
	if !ok {
		var refresh refreshKey
		refresh, ok = refreshTokens.verify(key, form.Get("token"))
		token = refresh.grantKey
	}
	if ok {
		err = s.endGrant(ctx, token)
	}
	return jsonReply(http.StatusOK, struct{}{}), err
}

func (s *Server) endGrant(ctx context.Context, token grantKey) error {
	grant, err := s.config.Directory.Grant(ctx, token.ID)
	switch {
	case errors.Is(err, auth.ErrUnknown):
		return nil
	case err != nil || !token.matchesGrant(&grant):
		return err
	}
	return s.config.Directory.EndGrant(ctx, token.ID)
}
