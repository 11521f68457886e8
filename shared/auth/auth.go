// Package auth decides who may call.
package auth

import (
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"

	"foura-mcp/shared/auth/policy"
)

// A Principal is someone who was admitted.
type Principal struct {
	// Name stands for the caller in logs.
	Name string
	// ID is the same on each of the principal's calls, and owns what they store.
	ID ID
	// OwnKey is the FourA key that a passthrough caller brought. Everyone else uses the stored one.
	OwnKey string
	// Rules say what the caller may do.
	Rules policy.Rules
}

// Local is the user who started the process, and needs no credential.
var Local = Principal{Name: "local"}

// IsLocal reports whether the principal is Local.
func (p *Principal) IsLocal() bool { return p.ID == Local.ID }

// A Policy says which credentials are good.
type Policy struct {
	Tokens []Token
	// Key is the stored FourA key, which admits its holder too.
	Key string
	// Passthrough takes any other credential for the caller's own FourA key.
	Passthrough bool
	// Defaults are the limits of everyone who has none of their own.
	Defaults policy.Limits
}

// KeyName stands for the holder of the stored FourA key.
const KeyName = "api-key"

// configured compares hashes, all of them, so that timing tells neither a length nor a position.
func (p *Policy) configured(id ID) (name string, ok bool) {
	compare := func(token Token) {
		if subtle.ConstantTimeCompare(id[:], token.Hash[:]) == 1 {
			name, ok = token.Name, true
		}
	}
	if p.Key != "" {
		compare(Token{Name: KeyName, Hash: TokenID(p.Key)})
	}
	for _, token := range p.Tokens {
		compare(token)
	}
	return name, ok
}

// IsTemporary reports whether a credential is a token that ends with the process.
func (p *Policy) IsTemporary(credential string) bool {
	id := TokenID(credential)
	return slices.ContainsFunc(p.Tokens, func(token Token) bool { return token.Temporary && token.Hash == id })
}

// Credentials returns those that a request offers, in the order in which to try them.
func Credentials(header http.Header) []string {
	var offered []string
	words := strings.Fields(header.Get("Authorization"))
	if len(words) > 0 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	if len(words) == 1 && IsCredential(words[0]) {
		offered = append(offered, words[0])
	}
	if key := strings.TrimSpace(header.Get("X-Api-Key")); IsCredential(key) {
		offered = append(offered, key)
	}
	return offered
}

// IsCredential reports whether text is one word that a header can carry.
func IsCredential(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}
