package payload

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"foura-mcp/shared/base/memory"
)

// sessionSecret derives a blob's name or key from a session's id. No payload's URI leads to such a name.
func (s Store) sessionSecret(purpose, id string) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "session %s %x %s", purpose, s.Owner, id))
	return sum[:]
}

func (s Store) sessionBlob(id string) string {
	return hex.EncodeToString(s.sessionSecret("name", id)) + bodySuffix
}

// sessionCipher seals a session's cookies, since a blob can outlive its hour. The id is stored nowhere.
func (s Store) sessionCipher(id string) cipher.AEAD {
	block, _ := aes.NewCipher(s.sessionSecret("key", id)) // Neither fails with a key of this size.
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

// PutSession stores the record of a browser session, in place of its last.
func (s Store) PutSession(ctx context.Context, id string, record []byte) error {
	ctx, cancel := withTimeout(ctx, len(record))
	defer cancel()
	if err := s.Blobs.Put(ctx, s.Owner, s.sessionBlob(id), s.sessionCipher(id).Seal(nil, nil, record, nil)); err != nil {
		return s.failed("stored", err)
	}
	return nil
}

// GetSession returns what PutSession stored, or ErrNotFound. The record itself must say when it expires.
func (s Store) GetSession(ctx context.Context, id string) ([]byte, error) {
	ctx, cancel := withTimeout(ctx, 0)
	defer cancel()
	sealed, err := s.Blobs.Get(ctx, s.Owner, s.sessionBlob(id), 0, -1)
	if err != nil {
		return nil, s.failed("read", err)
	}
	defer memory.From(ctx).Free(sealed)
	record, err := s.sessionCipher(id).Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, s.failed("read", fmt.Errorf("a session is damaged: %w", err))
	}
	return record, nil
}
