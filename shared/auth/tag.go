package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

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

func signedToken(secret []byte) string {
	return withTag(secret, SecretPrefix+strings.ToLower(rand.Text()))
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
