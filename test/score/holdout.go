package score

import (
	"crypto/sha256"
	"encoding/binary"
)

// HeldOut reports whether a page is in the third that no rule may be tuned on. It depends on the id alone, so a page
// stays on its side when a set grows. Changing this function would spoil the held-out score for good.
func HeldOut(id string) bool {
	sum := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint64(sum[:])%3 == 0
}
