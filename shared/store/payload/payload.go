// Package payload keeps large bodies for an hour, for the credential that fetched them.
package payload

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
)

const (
	// URIPrefix, then a UUID, names a payload.
	URIPrefix = "foura-mcp://payload/"
	// Lifetime is how long a payload can be read.
	Lifetime = time.Hour
	// LinkLifetime is the longest that a download link works.
	LinkLifetime = 15 * time.Minute
)

var (
	// ErrNotFound is the one answer for a payload that is missing, expired or someone else's.
	ErrNotFound = errors.New("payload not found")
	// ErrUnavailable stands for any failure of the store itself.
	ErrUnavailable = errors.New("the payload store cannot be read")
)

// Blobs is a place for named bytes. Each owner's are kept apart, so that a full place can tell whose to drop.
type Blobs interface {
	Put(ctx context.Context, owner Owner, name string, data []byte) error
	// Get reads length bytes at offset, or the whole blob if length is negative. A missing blob is ErrNotFound.
	Get(ctx context.Context, owner Owner, name string, offset, length int) ([]byte, error)
	Delete(ctx context.Context, owner Owner, name string) error
	// Link returns a URL that gives the whole blob without a credential.
	Link(ctx context.Context, owner Owner, name string, lifetime time.Duration) (string, error)
}

// A payload is up to four blobs, named by its key and these endings.
const (
	aboutSuffix     = ".json"
	bodySuffix      = ".body"
	sourceSuffix    = ".source"
	structureSuffix = ".structure"
)

// An Owner is the id of a principal.
type Owner = [sha256.Size]byte

// A Store keeps one owner's payloads. It is safe for concurrent use.
type Store struct {
	Blobs Blobs
	Owner Owner
	// Log is told why the store failed. The cause names the bucket or folder, so callers get only ErrUnavailable.
	Log *slog.Logger
}

// A Payload is a stored body.
type Payload struct {
	About
	URI   string
	store Store
	key   string
}

// at mixes the owner into the blobs' names, so that nobody else can even find them.
func (s Store) at(id uuid.UUID) *Payload {
	key := sha256.Sum256(append(s.Owner[:], id[:]...))
	return &Payload{URI: URIPrefix + id.String(), store: s, key: hex.EncodeToString(key[:])}
}

func (s Store) failed(action string, cause error) error {
	if errors.Is(cause, ErrNotFound) || errors.Is(cause, memory.ErrExhausted) {
		return cause
	}
	s.Log.Warn("a payload cannot be "+action, "error", cause)
	return ErrUnavailable
}

// withTimeout gives a stalled store five seconds, and one more for every 4 MiB.
func withTimeout(ctx context.Context, size int) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, 5*time.Second+time.Duration(size>>22)*time.Second)
}

// IsURI reports whether text is meant as a payload's URI.
func IsURI(text string) bool {
	return len(text) >= len(URIPrefix) && strings.EqualFold(text[:len(URIPrefix)], URIPrefix)
}

// NotFoundMessage is the one message for a payload that is missing, expired or someone else's.
func NotFoundMessage(uri string) string {
	const longestID = 64
	return "Payload not found: " + chars.Clip(strings.TrimPrefix(uri, URIPrefix), longestID)
}

// Open finds a payload without reading its body.
func (s Store) Open(ctx context.Context, uri string) (*Payload, error) {
	if !IsURI(uri) {
		return nil, ErrNotFound
	}
	id, err := uuid.Parse(uri[len(URIPrefix):])
	if err != nil {
		return nil, ErrNotFound
	}
	return s.at(id).open(ctx)
}

// OpenView finds the payload that PutView made of this one's source.
func (p *Payload) OpenView(ctx context.Context, view View) (*Payload, error) {
	return p.store.at(p.viewID(view)).open(ctx)
}

// OpenArchive finds the payload that has the pages of a crawl whose map this is.
func (p *Payload) OpenArchive(ctx context.Context) (*Payload, error) {
	return p.store.Open(ctx, p.CrawlArchive)
}

// viewID is the same for each reading of one source in one way, so that its text is stored once too.
func (p *Payload) viewID(view View) uuid.UUID {
	const randomVersion = 4
	return uuid.NewHash(sha256.New(), uuid.Nil, append([]byte(p.sourceBlob()), rawjson.Of(view)...), randomVersion)
}

func (p *Payload) open(ctx context.Context) (*Payload, error) {
	description, err := p.get(ctx, p.key+aboutSuffix, 0, -1)
	if err != nil {
		return nil, err
	}
	defer memory.From(ctx).Free(description)
	if err := json.Unmarshal(description, &p.About); err != nil {
		return nil, p.store.failed("read", fmt.Errorf("its description is damaged: %w", err))
	}
	switch {
	case !time.Now().Before(p.Expires):
		return nil, ErrNotFound
	case p.Version != formatVersion:
		return nil, p.store.failed("read", fmt.Errorf("it has format version %d, which this release does not know", p.Version))
	}
	return p, nil
}

func (p *Payload) get(ctx context.Context, name string, offset, length int) ([]byte, error) {
	if length == 0 {
		return []byte{}, nil // S3 has no empty range.
	}
	// Waiting for memory is not the store's fault, so it comes before the store's time limit starts.
	arena := memory.From(ctx)
	if err := arena.Reserve(ctx, length); err != nil {
		return nil, err
	}
	ctx, cancel := withTimeout(ctx, max(length, 0))
	defer cancel()
	data, err := p.store.Blobs.Get(ctx, p.store.Owner, name, offset, length)
	if err == nil && length > 0 && len(data) != length {
		err = fmt.Errorf("read %d of %d stored bytes", len(data), length)
	}
	if err != nil {
		return nil, p.store.failed("read", err)
	}
	return data, nil
}

// ReadBody returns the whole body, in a buffer of ctx's Arena.
func (p *Payload) ReadBody(ctx context.Context) ([]byte, error) {
	return p.get(ctx, p.key+bodySuffix, 0, p.Body.Size)
}

// ReadStructure returns what About.Structure was, in a buffer of ctx's Arena.
func (p *Payload) ReadStructure(ctx context.Context) ([]byte, error) {
	return p.get(ctx, p.key+structureSuffix, 0, p.StructureSize)
}

// Origin describes what the body was converted from, or else the body.
func (p *Payload) Origin() Content { return *cmp.Or(p.Source, &p.Body) }

// ReadOrigin returns those bytes, in a buffer of ctx's Arena.
func (p *Payload) ReadOrigin(ctx context.Context) ([]byte, error) {
	return p.get(ctx, p.sourceBlob(), 0, p.Origin().Size)
}

func (p *Payload) sourceBlob() string {
	if p.Source == nil {
		return p.key + bodySuffix
	}
	return cmp.Or(p.SourceBlob, p.key+sourceSuffix)
}

// Link returns a download link for the body that expires no later than the payload.
func (p *Payload) Link(ctx context.Context) (string, error) {
	return p.store.Blobs.Link(ctx, p.store.Owner, p.key+bodySuffix, max(time.Second, min(LinkLifetime, time.Until(p.Expires))))
}

// cleanupTime bounds the removal of what a failed Put left.
const cleanupTime = time.Second

// Put stores a body, and its source if about describes one. It fills in the rest of about.
func (s Store) Put(ctx context.Context, about About, body, source []byte) (*Payload, error) {
	p := s.at(uuid.New())
	p.About = about
	p.Expires = time.Now().Add(Lifetime).UTC()
	blobs := map[string][]byte{bodySuffix: body}
	if p.Source != nil {
		p.Source.Size, blobs[sourceSuffix] = len(source), source
	}
	return p.write(ctx, blobs)
}

// PutView stores another conversion of this payload's source, which about.View describes.
// The source is not stored again, so the new payload expires with this one.
func (p *Payload) PutView(ctx context.Context, about About, body []byte) (*Payload, error) {
	view := p.store.at(p.viewID(*about.View))
	view.About = about
	view.Expires, view.Source, view.SourceBlob = p.Expires, new(p.Origin()), p.sourceBlob()
	return view.write(ctx, map[string][]byte{bodySuffix: body})
}

// write stores blobs, given by their suffixes, and the description. They go at once, to save round trips.
// If one fails, the others are removed.
func (p *Payload) write(ctx context.Context, blobs map[string][]byte) (*Payload, error) {
	body := blobs[bodySuffix]
	p.Version, p.Body.Size = formatVersion, len(body)
	if !p.Body.Undecoded {
		p.Index = newIndex(body)
	}
	if p.StructureSize = len(p.Structure); p.StructureSize > 0 {
		blobs[structureSuffix] = p.Structure
	}
	blobs[aboutSuffix] = rawjson.Of(p.About)

	limited, cancel := withTimeout(ctx, len(body)+len(blobs[sourceSuffix]))
	defer cancel()
	var (
		writes  sync.WaitGroup
		mu      sync.Mutex
		written []string
		failure error
	)
	for suffix, data := range blobs {
		writes.Go(func() {
			err := p.store.Blobs.Put(limited, p.store.Owner, p.key+suffix, data)
			mu.Lock()
			defer mu.Unlock()
			failure = errors.Join(failure, err)
			if err == nil {
				written = append(written, p.key+suffix)
			}
		})
	}
	writes.Wait()
	if failure == nil {
		return p, nil
	}

	cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	for _, name := range written {
		failure = errors.Join(failure, p.store.Blobs.Delete(cleanup, p.store.Owner, name))
	}
	return nil, p.store.failed("stored", failure)
}
