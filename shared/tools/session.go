package tools

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/schema"
)

const (
	sessionVersion = 1
	// sessionIDLength gives 70 bits. An id is of no use without its owner's credential.
	sessionIDLength = 14
)

var sessionID = schema.Normalised(func(_, word string) (string, error) { return strings.ToLower(word), nil })

// sessionField is the argument of the tools that only borrow a session's cookies.
var sessionField = schema.Field{Name: "session", Type: sessionID, Needs: offer.Interact,
	Doc: "From foura_interact, to read with its login."}

// A sessionRecord is what the payload store keeps of a browser session. Fields are only added.
type sessionRecord struct {
	Version int             `json:"version"`
	Expires time.Time       `json:"expires"`
	Page    fetch.SavedPage `json:"page"`
	Seen    sight           `json:"seen,omitzero"`
}

func newSessionID() string { return strings.ToLower(rand.Text()[:sessionIDLength]) }

// ownerOf names a caller to the browser, which may be another program and so learns nothing of the credential.
func ownerOf(call *toolkit.Call) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(append([]byte("browser"), call.Principal.ID[:]...)))
}

func loadSession(ctx context.Context, call *toolkit.Call, id string) (record sessionRecord, err error) {
	stored, err := call.Payloads.GetSession(ctx, id)
	if err == nil && (json.Unmarshal(stored, &record) != nil || record.Version != sessionVersion) {
		err = payload.ErrUnavailable
	}
	switch {
	case errors.Is(err, payload.ErrUnavailable):
		return record, toolerr.New(toolerr.ServiceUnavailable, toolerr.FromServer,
			"The session cannot be opened: %v", err)
	case errors.Is(err, payload.ErrNotFound), err == nil && !time.Now().Before(record.Expires):
		return record, toolerr.New(toolerr.NotFound, toolerr.FromRequest, "Session not found").
			Then("A session lasts an hour from its last step or look, for the credential that made it. " +
				"Call foura_interact with url and no session.")
	}
	return record, err
}

func storeSession(ctx context.Context, call *toolkit.Call, id string, record sessionRecord) error {
	record.Version, record.Expires = sessionVersion, time.Now().Add(payload.Lifetime).UTC()
	// The steps have been taken, even if the caller has left.
	return call.Payloads.PutSession(context.WithoutCancel(ctx), id, rawjson.Of(record))
}

// inSession returns the call with a Fetcher that sends a session's cookies. Without an id, it returns the call.
func inSession(ctx context.Context, call *toolkit.Call, id string) (*toolkit.Call, error) {
	if id == "" {
		return call, nil
	}
	record, err := loadSession(ctx, call, id)
	if err != nil {
		return nil, err
	}
	session, joined := &fetch.Session{Saved: record.Page}, *call
	joined.Cache = nil // A page that a login sees is neither taken from it nor kept.
	joined.Fetcher = fetch.FetcherFunc(func(ctx context.Context, upstream *fetch.Call) (*fetch.Reply, error) {
		lent, request := *upstream, *upstream.Request
		if request.Inner != nil {
			request.Inner = new(*request.Inner)
		}
		lent.Request, request.Session, request.Target().Session = &request, session, session
		return call.Fetcher.Fetch(ctx, &lent)
	})
	return &joined, nil
}

// turns lets one call at a time use each session. It is safe for concurrent use, and the zero value is ready.
type turns struct {
	// taken has a channel for each session in use, which is closed when that turn ends.
	taken sync.Map
}

func (t *turns) take(ctx context.Context, session *fetch.Session) (end func(), err error) {
	key, mine := [2]string{session.Owner, session.ID}, make(chan struct{})
	for {
		other, isTaken := t.taken.LoadOrStore(key, mine)
		if !isTaken {
			return func() { t.taken.Delete(key); close(mine) }, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			busy := toolerr.New(toolerr.AtCapacity, toolerr.FromServer,
				"Other calls used the session for all of this call's time")
			busy.RetryAfter = new(1.0)
			return nil, busy
		}
	}
}
