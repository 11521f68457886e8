package auth

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"foura-mcp/shared/auth/policy"
)

// An ID is the same on each of a person's calls. For a token, it is the hash of the secret.
type ID = [sha256.Size]byte

// TokenID returns the ID of a credential's holder.
func TokenID(secret string) ID { return sha256.Sum256([]byte(secret)) }

// FormatID writes an ID as it is stored.
func FormatID(id ID) string { return hex.EncodeToString(id[:]) }

// ParseID reads the 64 hexadecimal digits of an ID.
func ParseID(text string) (_ ID, ok bool) {
	id, err := hex.DecodeString(text)
	if err != nil || len(id) != sha256.Size {
		return ID{}, false
	}
	return ID(id), true
}

// A Kind says how a person proves who they are.
type Kind string

// The kinds.
const (
	// Issued is a token that People.Add made.
	Issued Kind = "token"
	// Configured is a token from the settings. Its record holds limits or a revocation, and admits nobody by itself.
	Configured Kind = "configured"
	// SignedIn is someone from an identity provider, who has no token.
	SignedIn Kind = "sign-in"
)

// A Person is a token, or someone who signed in. The record outlives a revocation, so that nothing can undo one.
type Person struct {
	ID      ID            `json:"-"`
	Name    string        `json:"name"`
	Kind    Kind          `json:"kind"`
	Limits  policy.Limits `json:"limits,omitzero"`
	Created time.Time     `json:"created,omitzero"`
	Expires time.Time     `json:"expires,omitzero"`
	Revoked time.Time     `json:"revoked,omitzero"`
}

// IsRevoked reports whether the person was revoked.
func (p *Person) IsRevoked() bool { return !p.Revoked.IsZero() }

// IsExpired reports whether the person's time is up.
func (p *Person) IsExpired() bool { return !p.Expires.IsZero() && !time.Now().Before(p.Expires) }

// SignInID returns the ID of a subject at an identity provider. No token has it, since a credential holds no space.
func SignInID(issuer, subject string) ID {
	return sha256.Sum256(fmt.Appendf(nil, "sign-in %q %q", issuer, subject))
}
