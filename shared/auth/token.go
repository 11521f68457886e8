package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// SecretPrefix starts every credential that we make, so that a revoked one is never taken for a FourA key.
const SecretPrefix = "fmcp_"

const hashLabel = "sha256:"

// A Token admits one client. Only the hash of its secret is kept.
type Token struct {
	Name string
	Hash ID
	// Temporary is true of a token that ends with the process.
	Temporary bool
}

// NewToken makes a token, and returns its secret for the only time.
func NewToken(name string) (_ Token, secret string) {
	secret = newSecret()
	return Token{Name: name, Hash: TokenID(secret)}, secret
}

func newSecret() string { return SecretPrefix + strings.ToLower(rand.Text()) }

// String is the token as it is stored.
func (t Token) String() string { return t.Name + ":" + hashLabel + FormatID(t.Hash) }

// CheckName refuses a name that could not be stored in a list of tokens.
func CheckName(name string) error {
	const longestName = 64
	unusable := func(r rune) bool { return r == ',' || r == ':' || !unicode.IsPrint(r) }
	if name == "" || len(name) > longestName || name != strings.TrimSpace(name) || strings.ContainsFunc(name, unusable) {
		return fmt.Errorf("needs a name of 1 to %d characters without a comma or colon", longestName)
	}
	return nil
}

// An Entry is one item of a token list.
type Entry struct {
	Token
	// Plain is true of an entry that holds the secret itself, and not its hash.
	Plain bool
}

// ParseTokens reads a whole list, and refuses it if any entry is malformed.
func ParseTokens(entries []string) ([]Token, error) {
	tokens := make([]Token, len(entries))
	for i, text := range entries {
		entry, err := ParseEntry(text)
		if err != nil {
			return nil, fmt.Errorf("entry %d %w", i+1, err)
		}
		tokens[i] = entry.Token
	}
	return tokens, nil
}

// ParseEntry reads name:token or name:sha256:<hex>. Its errors quote no part of the text, which may be a secret.
func ParseEntry(text string) (Entry, error) {
	name, secret, _ := strings.Cut(text, ":")
	name, secret = strings.TrimSpace(name), strings.TrimSpace(secret)
	if !IsCredential(secret) {
		return Entry{}, errors.New("is not name:token or name:sha256:<hex>")
	}
	if err := CheckName(name); err != nil {
		return Entry{}, err
	}
	digits, hashed := strings.CutPrefix(strings.ToLower(secret), hashLabel)
	if !hashed {
		return Entry{Token: Token{Name: name, Hash: TokenID(secret)}, Plain: true}, nil
	}
	hash, ok := ParseID(digits)
	if !ok {
		return Entry{}, errors.New("needs 64 hexadecimal digits after sha256")
	}
	return Entry{Token: Token{Name: name, Hash: hash}}, nil
}

// TrimPasted drops what gets copied along with a secret: quotes, and its label in a message, a header or a .env file.
func TrimPasted(text string) string {
	const wrapping = " \t\r\n\uFEFF\"'`“”"
	for _, label := range []string{"export ", "FOURA_API_KEY=", "FOURA_MCP_TOKEN=", "Invitation: ", "Token: ", "Authorization:", "Bearer "} {
		text = strings.Trim(text, wrapping)
		if len(text) > len(label) && strings.EqualFold(text[:len(label)], label) {
			text = text[len(label):]
		}
	}
	return strings.Trim(text, wrapping)
}

// An issued token ends in a tag that only this server can make. The tag alone admits nobody.
// It shows that an unknown token was added a moment ago and is not a guess, so that it is worth a read of the state.
const tagLength = 16

func sign(secret []byte, text string) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func withTag(secret []byte, body string) string {
	return body + "_" + hex.EncodeToString(sign(secret, "token "+body))[:tagLength]
}

// cutTag returns a token without its tag, and reports whether it has the form of an issued token.
func cutTag(token string) (body string, ok bool) {
	rest, ours := strings.CutPrefix(token, SecretPrefix)
	random, tag, _ := strings.Cut(rest, "_")
	return SecretPrefix + random, ours && len(tag) == tagLength
}

func isSigned(secret []byte, token string) bool {
	body, ok := cutTag(token)
	return ok && secret != nil && hmac.Equal([]byte(token), []byte(withTag(secret, body)))
}
