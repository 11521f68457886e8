package oauth

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"foura-mcp/shared/auth"
)

// A signingKey is the same on every instance of a server.
type signingKey []byte

func loadKey(ctx context.Context, directory *auth.Directory) (signingKey, error) {
	return directory.Key(ctx, "oauth")
}

func (k signingKey) mac(text string) string {
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// digest is the hash that PKCE calls S256. It also stands for a long or secret text wherever one is only compared.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// A signed is a kind of text that carries a T, and that only this server can make. Its holder can read it.
// The kind's name starts the text and is signed with it, so that one kind never passes for another.
type signed[T any] string

type envelope[T any] struct {
	Value T `json:"v"`
	// Expires is zero for never.
	Expires int64 `json:"e,omitempty"`
}

func (s signed[T]) prefix() string { return auth.SecretPrefix + string(s) + "_" }

// matches reports whether a text claims to be of this kind.
func (s signed[T]) matches(text string) bool { return strings.HasPrefix(text, s.prefix()) }

// sign gives the same text for the same arguments. The zero time means that it never expires.
func (s signed[T]) sign(key signingKey, value T, expires time.Time) string {
	contents := envelope[T]{Value: value}
	if !expires.IsZero() {
		contents.Expires = expires.Unix()
	}
	payload, _ := json.Marshal(contents) // These values hold only text and numbers.
	body := s.prefix() + base64.RawURLEncoding.EncodeToString(payload)
	return body + "." + key.mac(body)
}

// verify reports whether a text is ours, of this kind and not expired.
func (s signed[T]) verify(key signingKey, text string) (value T, ok bool) {
	body, signature, _ := strings.Cut(text, ".")
	if !s.matches(body) || !hmac.Equal([]byte(signature), []byte(key.mac(body))) {
		return value, false
	}
	var contents envelope[T]
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(body, s.prefix()))
	if err != nil || json.Unmarshal(payload, &contents) != nil {
		return value, false
	}
	if contents.Expires != 0 && time.Now().Unix() >= contents.Expires {
		return value, false
	}
	return contents.Value, true
}
