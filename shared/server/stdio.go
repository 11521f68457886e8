package server

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/scratch"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/tools"
)

// StdioLimit is the longest line that clients read. They count what follows it in the same 64 KiB read too.
var StdioLimit = tools.Limit{Bytes: 10<<20 - 64<<10}

var errCancelledByClient = errors.New("cancelled by the client")

// ServeStdio answers one JSON-RPC message a line, concurrently, until in ends and every reply is written.
// The SDK's own stdio transport would exit on a bad line and drop the replies under way at the end.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	stream := &stdio{server: s, out: out, running: map[string]*context.CancelCauseFunc{}}
	// A failed write cancels the other calls, since their client is gone.
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(1024)

	// A read cannot be interrupted, so it runs apart. The lock keeps it from starting a call during the last wait.
	var starting sync.Mutex
	ended := make(chan error, 1)
	go func() {
		lines := bufio.NewReaderSize(in, MaxRequestBytes+len("\r\n"))
		var err error
		for err == nil {
			var line []byte
			line, err = lines.ReadSlice('\n')
			line = bytes.TrimRight(line, "\r\n")
			starting.Lock()
			switch {
			case ctx.Err() != nil:
				err = io.EOF
			case len(line) > MaxRequestBytes || errors.Is(err, bufio.ErrBufferFull):
				calls.Go(func() error { return stream.write(ctx, failure(0, nil, codeInvalidRequest, tooLarge, nil)) })
			case len(bytes.TrimSpace(line)) > 0:
				calls.Go(stream.accept(ctx, parseBody(bytes.Clone(media.WithoutBOM(line)), nil)))
			}
			starting.Unlock()
			for errors.Is(err, bufio.ErrBufferFull) { // The line is refused already, however long it goes on.
				_, err = lines.ReadSlice('\n')
			}
		}
		ended <- err
	}()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	starting.Lock()
	defer starting.Unlock()
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, calls.Wait())
}

type stdio struct {
	server *Server

	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex
	running map[string]*context.CancelCauseFunc
}

// accept notes a message in the order of arrival, so a cancellation cannot overtake its call, and returns the work.
func (s *stdio) accept(ctx context.Context, b body) func() error {
	ctx, cancel := context.WithCancelCause(ctx)
	id := string(validID(b.members))
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.members.Get("method").Text() == "notifications/cancelled" {
		if cancelCall := s.running[string(b.members.Get("params").Members().Get("requestId"))]; cancelCall != nil {
			(*cancelCall)(errCancelledByClient)
		}
	} else if id != "" {
		s.running[id] = &cancel
	}
	return func() error {
		defer cancel(nil)
		ctx, arena := scratch.With(ctx)
		defer arena.Release()
		out := s.answer(ctx, b)
		s.mu.Lock()
		if s.running[id] == &cancel {
			delete(s.running, id)
		}
		s.mu.Unlock()
		if errors.Is(context.Cause(ctx), errCancelledByClient) {
			return nil // The protocol wants no reply to a cancelled request.
		}
		return s.write(ctx, out)
	}
}

func (s *stdio) answer(ctx context.Context, b body) reply {
	settings, err := s.server.config.Settings.Get(ctx)
	if id := validID(b.members); err != nil && id != nil {
		return failure(0, id, codeRefused, notSetUp+err.Error(), nil)
	} else if err != nil {
		return reply{}
	}
	x := &exchange{session: tools.Session{Caller: auth.Local, Settings: settings, Limit: StdioLimit}}

	// The stateless era repeats parts of a message in HTTP headers, which the SDK checks.
	params := b.members.Get("params").Members()
	if x.protocol = params.Get("_meta").Members().Get(mcp.MetaKeyProtocolVersion).Text(); x.protocol != "" {
		if id := validID(b.members); !slices.Contains(protocolVersions, x.protocol) && id != nil {
			return unsupportedVersion(x.protocol, id)
		}
		x.header = http.Header{"Mcp-Method": {b.members.Get("method").Text()}, "Mcp-Name": {headerSafe(params)}}
	}
	return s.server.answer(ctx, x, b)
}

func headerSafe(params rawjson.Object) string {
	name := cmp.Or(params.Get("uri").Text(), params.Get("name").Text())
	return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(name)) + "?="
}

func (s *stdio) write(ctx context.Context, out reply) error {
	if out.body == nil {
		return nil
	}
	line := coalesce(scratch.From(ctx), append(out.body, []byte{'\n'}))
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := line.WriteTo(s.out)
	return err
}
