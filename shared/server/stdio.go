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
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
)

// StdioLimit is the longest line that clients read. They count what follows it in the same 64 KiB read too.
var StdioLimit = present.Limit{Bytes: 10<<20 - 64<<10}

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
				calls.Go(func() error {
					return stream.write(ctx, stream.protocol().failure(0, nil, codeInvalidRequest, tooLarge, nil))
				})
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
	// negotiated is the version that initialize settled on, or that the last message named.
	negotiated protocol
}

func (s *stdio) protocol() protocol {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.negotiated
}

// negotiate notes the version that a message asks for. It is called with mu held.
func (s *stdio) negotiate(message rawjson.Object) {
	asked := declaredIn(message)
	if message.Get("method").Text() == "initialize" {
		// To a version that it does not know, the SDK answers with the last one that has initialize.
		asked = min(protocol(message.Get("params").Get("protocolVersion").Text()), firstOptionalID)
		if !asked.isSupported() {
			asked = firstOptionalID
		}
	}
	if asked != "" && asked.isSupported() {
		s.negotiated = asked
	}
}

// declaredIn returns the version that a message of the stateless era names.
func declaredIn(message rawjson.Object) protocol {
	return protocol(message.Get("params").Get("_meta").Get(mcp.MetaKeyProtocolVersion).Text())
}

// accept notes a message in the order of arrival, so a cancellation cannot overtake its call, and returns the work.
func (s *stdio) accept(ctx context.Context, b body) func() error {
	ctx, cancel := context.WithCancelCause(ctx)
	id := string(validID(b.members))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.negotiate(b.members)
	negotiated := s.negotiated
	if b.members.Get("method").Text() == "notifications/cancelled" {
		if cancelCall := s.running[string(b.members.Get("params").Get("requestId"))]; cancelCall != nil {
			(*cancelCall)(errCancelledByClient)
		}
	} else if id != "" {
		s.running[id] = &cancel
	}
	return func() error {
		defer cancel(nil)
		ctx, arena := s.server.config.Memory.NewArena(ctx)
		defer arena.Release()
		out := s.answer(ctx, negotiated, b)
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

func (s *stdio) answer(ctx context.Context, negotiated protocol, b body) reply {
	id := validID(b.members)
	settings, err := s.server.config.Settings.Get(ctx)
	if err != nil && id != nil {
		return negotiated.failure(0, id, codeRefused, notSetUp+err.Error(), nil)
	} else if err != nil {
		return reply{}
	}
	x := &exchange{session: toolkit.Session{Principal: auth.Local, Settings: settings, Limit: StdioLimit}, declared: declaredIn(b.members), negotiated: negotiated}
	if !x.declared.isSupported() && id != nil {
		return x.declared.unsupported(id)
	}
	// The stateless era repeats parts of a message in HTTP headers, which the SDK checks.
	if x.declared != "" {
		x.header = http.Header{"Mcp-Method": {b.members.Get("method").Text()}, "Mcp-Name": {headerSafe(b.members.Get("params").Members())}}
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
	s.writing.Lock()
	defer s.writing.Unlock()
	return send(s.out, append(out.body, []byte{'\n'}), memory.From(ctx))
}
