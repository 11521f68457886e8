//go:build linux

package faults

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

// The documented limits, written out so that a change to the server's own shows here.
const (
	requestLimit = 256 << 10
	nestingLimit = 200
	replyLimit   = 64 << 20
	pageLimit    = 32 << 20
	lambdaLimit  = 6_291_556
	stdioLimit   = 10 << 20
)

// repeating reads as one text over and over.
type repeating struct {
	block string
	at    int
}

func repeat(text string) io.Reader {
	return &repeating{block: strings.Repeat(text, 1+64<<10/len(text))}
}

func (r *repeating) Read(p []byte) (int, error) {
	n := copy(p, r.block[r.at:])
	r.at = (r.at + n) % len(r.block)
	return n, nil
}

func wantRefusal(t *testing.T, reply []byte, limit int) {
	t.Helper()
	if message := harness.Lookup(reply, "error.message"); !strings.Contains(message, strconv.Itoa(limit)) {
		t.Errorf("want a refusal that names the limit of %d, got %.300s", limit, reply)
	}
}

// wantLittleWork checks that refusals cost the server little. TestTimingOfInputPastALimit checks that they do not wait.
func wantLittleWork(t *testing.T, server *launch.Server) {
	if used := cpuTime(server.Process); used > 5*time.Second {
		t.Errorf("the server used %v of CPU", used)
	}
}

func TestRequestSize(t *testing.T) {
	const longLine = 48 << 20
	sized := func(size int) string {
		message := harness.ToolCall(1, "foura_single", harness.Target("foura_single", launch.Site, `"method":"POST","data":"@",`))
		return strings.Replace(message, "@", strings.Repeat("x", size-len(message)+1), 1)
	}
	onEach(t, func(t *testing.T, transport launch.Transport) {
		heavy(t)
		server := capMemory(t, transport.Start(t, launch.Env(t, startAPI(t, healthy))))
		defer wantLittleWork(t, server)
		over := []io.Reader{strings.NewReader(sized(requestLimit + 1)), io.MultiReader(strings.NewReader(sized(requestLimit + 1)))} // The second is chunked.
		switch transport.Name {
		case "lambda":
			over = append(over, io.LimitReader(repeat("["), 6_000_000)) // AWS refuses any more by itself.
		case "stdio":
			over = append(over, io.LimitReader(repeat("["), longLine))
		}
		for _, message := range over {
			status, reply, err := server.Send(t.Context(), message)
			if err != nil || server.Pipe == nil && status != http.StatusRequestEntityTooLarge {
				t.Errorf("got %d, %v", status, err)
			}
			wantRefusal(t, reply, requestLimit)
		}
		if transport.Name == "serve" {
			// The server hangs up on an endless upload, which the sender may notice before the reply.
			if status, _, err := server.Send(t.Context(), repeat("[")); err == nil && status != http.StatusRequestEntityTooLarge {
				t.Errorf("an endless request got %d", status)
			}
		}
		resultIn(t, "foura_single", []byte(server.Post(sized(requestLimit)).Body)).OK("data", "fine")
		if peak := peakMiB(server); server.Pipe != nil && peak >= longLine>>20 {
			t.Errorf("the peak was %d MiB, so the long line was kept", peak)
		}
	})
}

func TestNesting(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	// The message, its params and its arguments are three levels.
	request := func(depth int) string {
		return harness.Target("foura_single", launch.Site, `"data":`+nested(depth-3)+",")
	}
	reply := func(depth int) http.HandlerFunc {
		return mockapi.Reply(200, `{"status":200,"data":`+nested(depth-1)+"}")
	}
	onEach(t, func(t *testing.T, transport launch.Transport) {
		heavy(t)
		api := startAPI(t, reply(nestingLimit))
		server := capMemory(t, transport.Start(t, launch.Env(t, api)))
		defer wantLittleWork(t, server)
		server.Call("foura_single", request(nestingLimit)).OK("data", nested(nestingLimit-1))
		for _, depth := range []int{nestingLimit + 1, 100_000} {
			wantRefusal(t, []byte(server.Post(harness.ToolCall(1, "foura_single", request(depth))).Body), nestingLimit)
			// JSON inside a string is parsed later, by other code.
			server.Call("foura_single", harness.Target("foura_single", launch.Site, `"validate":"{\"data\":`+nested(depth)+`}",`)).Fails("bad_request")
			api.Script(reply(depth))
			server.Call("foura_single", page).Fails("output_validation_failed").Says(strconv.Itoa(nestingLimit))
		}
	})
}

// TestTransportLimit closes in on the largest page that is sent whole, where a miscount would show.
func TestTransportLimit(t *testing.T) {
	onEach(t, func(t *testing.T, transport launch.Transport) {
		heavy(t)
		api := startAPI(t, nil)
		server := capMemory(t, transport.Start(t, launch.Env(t, api)))
		// An escaped quote is two bytes, and four once Lambda's reply has been escaped in its turn.
		limit, growth := stdioLimit, 1
		if transport.Name == "lambda" {
			limit, growth = lambdaLimit, 2
		}
		isSentWhole := func(size int) bool {
			api.Script(stream(`{"status":200,"data":"`, `\"`, `"}`, size, true))
			reply := begin(t.Context(), t, server, patientCall(1, launch.Site))()
			if len(reply) > limit { // On Lambda, the stand-in for its URL checks the escaped size.
				t.Fatalf("a reply of %d bytes became one of %d", size, len(reply))
			}
			if len(reply) > size && bytes.Contains(reply[:200], []byte(`"result"`)) {
				return true
			}
			resultIn(t, "foura_single", reply).OK("data", "").Says("foura-mcp://payload/")
			return false
		}
		sent, stored := limit/growth-256<<10, limit/growth
		if !isSentWhole(sent) || isSentWhole(stored) {
			t.Fatalf("the change from sent to stored is not between %d and %d bytes", sent, stored)
		}
		for stored-sent > 512 {
			if middle := (sent + stored) / 2; isSentWhole(middle) {
				sent = middle
			} else {
				stored = middle
			}
		}
	}, "stdio", "lambda")
}
