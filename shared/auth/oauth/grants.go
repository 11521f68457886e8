package oauth

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/store/state"
)

const (
	codeLife   = time.Minute
	accessLife = time.Hour
	// graceTime is how long a refresh token works after it was replaced. Parallel sessions of one client race to refresh.
	graceTime = 10 * time.Minute
	// maxRotations is how many replaced refresh tokens can be in their grace time at once.
	maxRotations = 16
	// idleLife is how long a grant lasts without a refresh.
	idleLife = 90 * 24 * time.Hour
	// providerLife is how long a sign-in at an identity provider lasts, refreshed or not.
	providerLife = 30 * 24 * time.Hour
	// maxGrants bounds one person's grants, since every instance reads them all.
	maxGrants = 50
)

// A code is what an authorization code carries. The digest of its text is the ID of its grant.
type code struct {
	Random string `json:"x"`
	// Client and Redirect are digests.
	Client    string `json:"c"`
	Redirect  string `json:"r"`
	Challenge string `json:"k"`
}

// A grantKey is what each token of a grant carries.
type grantKey struct {
	ID string `json:"g"`
	// Secret is stored only as a hash, so the signing key alone cannot make a token.
	Secret string `json:"s"`
}

// A refreshKey is what a refresh token carries.
type refreshKey struct {
	grantKey
	// Client is a digest.
	Client     string `json:"c"`
	Generation int    `json:"n"`
}

const (
	codes         signed[code]       = "code"
	accessTokens  signed[grantKey]   = "access"
	refreshTokens signed[refreshKey] = "refresh"
)

func (k grantKey) hash() []byte {
	sum := sha256.Sum256([]byte(k.Secret))
	return sum[:]
}

func (k grantKey) matchesGrant(grant *auth.Grant) bool {
	return bytes.Equal(k.hash(), grant.SecretHash)
}

// A pendingGrant waits for its code to be redeemed.
type pendingGrant struct {
	auth.Grant
	// Invitation is the ID of the one to use up then. It is empty if the person signed in another way.
	Invitation string `json:"invitation,omitempty"`
}

// pendingGrants are kept apart from the people, which every instance reads.
func pendingGrants(store state.Store) state.Records[pendingGrant] {
	return state.Records[pendingGrant]{Store: store, Kind: "codes"}
}

func (s *Server) store() state.Store { return s.config.Directory.People.Store }

// sendBackCode records a person's consent, and sends the client its code. The grant says only how they signed in.
func (s *Server) sendBackCode(ctx context.Context, r *Request, key signingKey, asked authorization,
	person auth.Principal, grant pendingGrant) (Reply, error) {
	grant.Person, grant.Provider, grant.Expires = person.ID[:], s.providerOf(r), time.Now().Add(codeLife)
	text := codes.sign(key, code{Random: rand.Text(), Client: asked.Client, Redirect: digest(asked.Redirect), Challenge: asked.Challenge}, grant.Expires)
	record := state.Record[pendingGrant]{ID: digest(text), Value: grant, Expires: grant.Expires}
	if err := pendingGrants(s.store()).Put(ctx, record); err != nil {
		return Reply{}, err
	}
	s.config.Log.Info("signed in", "token", person.Name, "grant", digest(text), "client", asked.Name, "redirect_host", hostOf(asked.Redirect))
	return s.sendBack(r, asked, url.Values{"code": {text}}), nil
}

// providerOf returns the issuer at which people sign in now, or "" if they use tokens and invitations.
func (s *Server) providerOf(r *Request) string {
	if s.config.Mode != OIDC || r.Provider == nil {
		return ""
	}
	return r.Provider.Issuer
}

// holder returns the person behind a grant, if they could still sign in as they did then.
func (s *Server) holder(ctx context.Context, r *Request, grant *auth.Grant) (auth.Principal, error) {
	if grant.Provider != s.providerOf(r) {
		return auth.Principal{}, auth.ErrUnknown
	}
	person, err := s.config.Directory.Lookup(ctx, r.Policy, grant.Holder())
	if err == nil && s.config.Mode == OIDC && !s.config.Allowed.Allows(person.Name, !grant.NeedsOwnEntry) {
		return auth.Principal{}, auth.ErrUnknown
	}
	return person, err
}

// Admit is Directory.Admit for a server that also has access tokens. They cost no more reads than other tokens do.
func (s *Server) Admit(ctx context.Context, r *Request) (auth.Principal, error) {
	offered := auth.Credentials(r.Header)
	for _, credential := range offered {
		if !accessTokens.matches(credential) {
			continue
		}
		person, err := s.admitToken(ctx, r, credential)
		if !errors.Is(err, auth.ErrUnknown) {
			return person, err
		}
	}
	return s.config.Directory.Admit(ctx, r.Policy, offered)
}

// OffersAccessToken reports whether a request comes from a client that signed in, however long ago.
func OffersAccessToken(header http.Header) bool {
	return slices.ContainsFunc(auth.Credentials(header), accessTokens.matches)
}

func (s *Server) admitToken(ctx context.Context, r *Request, text string) (auth.Principal, error) {
	key, err := loadKey(ctx, s.config.Directory)
	if err != nil {
		return auth.Principal{}, err
	}
	token, ok := accessTokens.verify(key, text)
	if !ok {
		return auth.Principal{}, auth.ErrUnknown
	}
	grant, err := s.config.Directory.Grant(ctx, token.ID)
	if err != nil {
		return auth.Principal{}, err
	}
	if !token.matchesGrant(&grant) {
		return auth.Principal{}, auth.ErrUnknown
	}
	return s.holder(ctx, r, &grant)
}

// errReplayed means that a code or refresh token came again, so someone else may have it.
var errReplayed = errors.New("it was used before")

// redeem turns a pending grant into one that has tokens. Of several racing callers, only one succeeds.
// The grant is stored before the code is used up, so that whoever comes second always finds a grant to end.
func (s *Server) redeem(ctx context.Context, r *Request, key grantKey) (_ auth.Grant, err error) {
	defer func() {
		if errors.Is(err, state.ErrNotFound) || errors.Is(err, state.ErrConflict) {
			err = errReplayed
		}
	}()
	pending, err := pendingGrants(s.store()).Get(ctx, key.ID)
	if err != nil {
		return auth.Grant{}, err
	}
	grant := pending.Value.Grant
	if _, err := s.holder(ctx, r, &grant); err != nil {
		return auth.Grant{}, err
	}
	grant.SecretHash, grant.Expires = key.hash(), time.Now().Add(idleLife)
	if grant.Provider != "" {
		grant.Expires = time.Now().Add(providerLife)
	}
	if err := s.config.Directory.AddGrant(ctx, key.ID, grant); err != nil {
		return auth.Grant{}, err
	}
	_, err = pendingGrants(s.store()).Take(ctx, key.ID)
	if err == nil && pending.Value.Invitation != "" {
		err = s.useInvitation(ctx, pending.Value.Invitation)
	}
	return grant, err
}

// rotate replaces the refresh token of a generation. For one that was replaced within the grace time, it changes nothing.
func rotate(grant *auth.Grant, generation int, now time.Time) error {
	age := grant.Generation - generation
	if age != 0 {
		if age < 0 || age > len(grant.Rotations) || now.Sub(grant.Rotations[len(grant.Rotations)-age]) >= graceTime {
			return errReplayed
		}
		return nil
	}
	grant.Generation++
	grant.Rotations = append(grant.Rotations, now)
	for len(grant.Rotations) > maxRotations || now.Sub(grant.Rotations[0]) >= graceTime {
		grant.Rotations = grant.Rotations[1:]
	}
	if grant.Provider == "" {
		grant.Expires = now.Add(idleLife)
	}
	return nil
}

// endOldGrants makes room for a person's newest grant.
func (s *Server) endOldGrants(ctx context.Context, person auth.ID) {
	ids := s.config.Directory.GrantsOf(person)
	for _, id := range ids[:max(0, len(ids)-maxGrants)] {
		if err := s.config.Directory.EndGrant(ctx, id); err != nil {
			s.config.Log.Warn("an old grant cannot be ended", "error", err)
			return
		}
	}
}
