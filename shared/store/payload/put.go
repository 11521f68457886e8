package payload

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"foura-mcp/shared/base/rawjson"
)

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
