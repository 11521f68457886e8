// Package payload keeps large bodies for an hour, for the credential that fetched them.
package payload

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
)

const (
	// URIPrefix, then a UUID, names a payload.
	URIPrefix = "foura-mcp://payload/"
	// Lifetime is how long a payload can be read.
	Lifetime = time.Hour
	// LinkLifetime is the longest that a download link works.
	LinkLifetime = 15 * time.Minute

	formatVersion = 1
)

// ErrNotFound is the one answer for a payload that is missing, expired or someone else's.
var ErrNotFound = errors.New("payload not found")

// Blobs is a place for named bytes.
type Blobs interface {
	Put(ctx context.Context, name string, data []byte) error
	// Get reads length bytes at offset, or the whole blob if length is negative. A missing blob is ErrNotFound.
	Get(ctx context.Context, name string, offset, length int) ([]byte, error)
	// Link returns a URL that gives the whole blob without a credential.
	Link(ctx context.Context, name string, lifetime time.Duration) (string, error)
}

// A payload is up to three blobs, named by its key and these endings.
const (
	aboutSuffix  = ".json"
	bodySuffix   = ".body"
	sourceSuffix = ".source"
)

// An Owner stands for one credential.
type Owner = [sha256.Size]byte

// About is the stored description of a payload. Later releases must go on reading it.
type About struct {
	Version int       `json:"version"`
	Expires time.Time `json:"expires"`
	Body    Content   `json:"body"`
	// View is set if the body was being paged through, and says how it was made.
	View *View `json:"view,omitempty"`
	// Source is set if the body was converted from something else.
	Source *Content `json:"source,omitempty"`
	URL    string   `json:"url,omitempty"`
	Status int      `json:"status,omitempty"`
	Title  string   `json:"title,omitempty"`
	// Index is set if the body is text.
	Index *Index `json:"index,omitempty"`
}

// Content describes one blob.
type Content struct {
	// Type is the media type, without parameters.
	Type string `json:"type"`
	// Undecoded bytes are the target's own, and ContentType is its header. Others are UTF-8.
	Undecoded   bool   `json:"undecoded,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	Size        int    `json:"size"`
}

// A View is a way to convert a page.
type View struct {
	Format   string `json:"format"`
	FullPage bool   `json:"full_page,omitempty"`
	Selector string `json:"selector,omitempty"`
}

// A Store keeps payloads in Blobs.
type Store struct{ Blobs Blobs }

// A Payload is a stored body.
type Payload struct {
	About
	URI   string
	blobs Blobs
	key   string
}

// at mixes the owner into the blobs' names, so that nobody else can even find them.
func (s Store) at(owner Owner, id uuid.UUID) *Payload {
	key := sha256.Sum256(append(owner[:], id[:]...))
	return &Payload{URI: URIPrefix + id.String(), blobs: s.Blobs, key: hex.EncodeToString(key[:])}
}

// withTimeout gives a stalled store a few seconds, and a large transfer some more.
func withTimeout(ctx context.Context, size int) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, 5*time.Second+time.Duration(size>>22)*time.Second)
}

// Put stores a body, and its source if about describes one. It fills in the rest of about.
func (s Store) Put(ctx context.Context, owner Owner, about About, body, source []byte) (*Payload, error) {
	p := s.at(owner, uuid.New())
	p.About = about
	p.Version, p.Expires, p.Body.Size = formatVersion, time.Now().Add(Lifetime).UTC(), len(body)

	ctx, cancel := withTimeout(ctx, len(body)+len(source))
	defer cancel()
	var writes errgroup.Group
	writes.Go(func() error { return s.Blobs.Put(ctx, p.key+bodySuffix, body) })
	if p.Source != nil {
		p.Source.Size = len(source)
		writes.Go(func() error { return s.Blobs.Put(ctx, p.key+sourceSuffix, source) })
	}
	if !p.Body.Undecoded {
		p.Index = newIndex(body)
	}
	description, err := json.Marshal(p.About)
	if err == nil {
		err = s.Blobs.Put(ctx, p.key+aboutSuffix, description)
	}
	if err = errors.Join(err, writes.Wait()); err != nil {
		return nil, err
	}
	return p, nil
}

// IsURI reports whether text is meant as a payload's URI.
func IsURI(text string) bool {
	return len(text) >= len(URIPrefix) && strings.EqualFold(text[:len(URIPrefix)], URIPrefix)
}

// Open finds a payload without reading its body.
func (s Store) Open(ctx context.Context, owner Owner, uri string) (*Payload, error) {
	if !IsURI(uri) {
		return nil, ErrNotFound
	}
	id, err := uuid.Parse(uri[len(URIPrefix):])
	if err != nil {
		return nil, ErrNotFound
	}
	p := s.at(owner, id)
	description, err := p.get(ctx, aboutSuffix, 0, -1)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(description, &p.About); err != nil {
		return nil, fmt.Errorf("the payload's description is damaged: %w", err)
	}
	switch {
	case !time.Now().Before(p.Expires):
		return nil, ErrNotFound
	case p.Version != formatVersion:
		return nil, fmt.Errorf("the payload has format version %d, which this release cannot read", p.Version)
	}
	return p, nil
}

func (p *Payload) get(ctx context.Context, suffix string, offset, length int) ([]byte, error) {
	if length == 0 {
		return []byte{}, nil // S3 has no empty range.
	}
	ctx, cancel := withTimeout(ctx, max(length, 0))
	defer cancel()
	data, err := p.blobs.Get(ctx, p.key+suffix, offset, length)
	if err == nil && length > 0 && len(data) != length {
		return nil, fmt.Errorf("read %d of %d stored bytes", len(data), length)
	}
	return data, err
}

// ReadBody returns the whole body.
func (p *Payload) ReadBody(ctx context.Context) ([]byte, error) {
	return p.get(ctx, bodySuffix, 0, p.Body.Size)
}

// ReadSource returns what the body was converted from, or else the body.
func (p *Payload) ReadSource(ctx context.Context) ([]byte, error) {
	if p.Source == nil {
		return p.ReadBody(ctx)
	}
	return p.get(ctx, sourceSuffix, 0, p.Source.Size)
}

// Link returns a download link for the body that expires no later than the payload.
func (p *Payload) Link(ctx context.Context) (string, error) {
	return p.blobs.Link(ctx, p.key+bodySuffix, max(time.Second, min(LinkLifetime, time.Until(p.Expires))))
}
