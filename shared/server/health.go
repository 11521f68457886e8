package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/base/version"
	"foura-mcp/shared/store/state"
)

// StatePath is where a caller with a token can have the server try its state.
const StatePath = "/healthz/state"

func healthy(context.Context, *request) reply {
	return reply{http.StatusOK, splice.Parts{[]byte(`{"ok":true,"name":"` + version.Name + `","version":"` + version.Number + `"}`)}}
}

// checkState names the kind of state, and neither its place nor the cause of a failure.
func (s *Server) checkState(ctx context.Context, r *request) reply {
	const timeout = 5 * time.Second
	uses := func(kind string) reply {
		return reply{http.StatusOK, splice.Parts{[]byte(`{"ok":true,"state":"` + kind + `"}`)}}
	}
	// Anyone can be a passthrough caller.
	if r.principal.OwnKey != "" {
		return uses("unused")
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	store := s.config.Directory.People.Store
	err := state.Check(ctx, store)
	switch {
	case errors.Is(err, state.ErrNoFolder):
		return uses("none")
	case err != nil:
		s.config.Log.Error("the state failed its check", "error", err)
		return s.refuse(ctx, r, http.StatusServiceUnavailable, "state", "The state cannot be read and written, so tokens with limits are refused; the log says why")
	case state.IsFile(store):
		return uses("file")
	}
	return uses("table")
}
