// Package reserved checks that calls reserve the memory that they take. It finds the tools, their arguments and the
// formats by itself, so a new one is tried too, or fails until it has a sample. Its tests watch the whole heap,
// so none is parallel.
package reserved

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/media"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
)

const (
	// unreserved is what any call may take besides, whatever its input: buffers, a compressor, ranked passages.
	unreserved = 2 << 20
	sampleURL  = harness.Site + "/sample"
)

// A rig is a server for each backend, before a site and an API that answer with one sample and allocate nothing.
type rig struct {
	t             *testing.T
	foura, direct *harness.Server
	serving       atomic.Pointer[served]
}

// served is a sample as the site sends it, and as the API does: as bytes, and as text in either of its fields.
type served struct {
	sample
	body, asBytes, asText string
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t}
	search := mocksearch.SearXNG(t, mocksearch.Page{URL: sampleURL + "?1"}, mocksearch.Page{URL: sampleURL + "?2"})
	start := func(backend string) *harness.Server {
		env := search.Env()
		env["FOURA_MCP_BACKEND"], env["FOURA_MCP_CHROMIUM"] = backend, "none that is installed"
		return harness.Start(t, harness.Options{Env: env, Site: http.HandlerFunc(r.site)})
	}
	r.foura, r.direct = start("foura"), start("direct")
	r.foura.API.Script(r.api)
	return r
}

func (r *rig) serve(s sample, scale int) {
	// What is converted takes many times its size, in memory and in time.
	size := 200_000
	if convert.PassesThrough(media.Declared(string(s.contentType))) || s.contentType == media.Plain {
		size = 2_000_000
	}
	body := s.make(scale * size)
	spelt := []byte(`{"type":"Buffer","data":[`)
	for _, b := range []byte(body) {
		spelt = append(strconv.AppendInt(spelt, int64(b), 10), ',')
	}
	r.serving.Store(&served{s, body, string(spelt[:len(spelt)-1]) + "]}", harness.Quote(body)})
}

func (r *rig) site(w http.ResponseWriter, request *http.Request) {
	if s := r.serving.Load(); request.URL.Path == "/sample" {
		harness.Page(http.StatusOK, string(s.contentType), s.body)(w, request)
	} else {
		http.NotFound(w, request)
	}
}

func (r *rig) api(w http.ResponseWriter, request *http.Request) {
	asked, _ := io.ReadAll(request.Body)
	if !bytes.Contains(asked, []byte(sampleURL+`"`)) && !bytes.Contains(asked, []byte(sampleURL+"?")) {
		_, _ = io.WriteString(w, `{"status":404,"data":""}`)
		return
	}
	s := r.serving.Load()
	field, value := "data", s.asText
	if strings.Contains(request.URL.Path, "browser") {
		field = "body"
	} else if bytes.Contains(asked, []byte(`"returnBuffer":true`)) {
		value = s.asBytes
	}
	fmt.Fprintf(w, `{"status":200,"headers":[{"content-type":%q}],%q:`, s.contentType, field)
	_, _ = io.WriteString(w, value)
	_, _ = io.WriteString(w, "}")
}

// A replyStart keeps only the start of a reply, which has its status line and what is said at the end of its text.
type replyStart struct {
	http.ResponseWriter
	text []byte
}

func (w *replyStart) Write(p []byte) (int, error) {
	w.text = append(w.text, p[:min(len(p), cap(w.text)-len(w.text))]...)
	return len(p), nil
}

func send(server *harness.Server, message string) []byte {
	request := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(message))
	request.Header.Set("Authorization", "Bearer "+harness.Token)
	reply := &replyStart{httptest.NewRecorder(), make([]byte, 0, 64<<10)}
	server.App.ServeHTTP(reply, request)
	return reply.text
}

// collector returns the bytes that the last collection found in use, and how many collections there have been.
func collector() (live, cycles int) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64()), int(samples[1].Value.Uint64())
}

// worstMoment runs work under an eager collector. It returns what was in use, and what was reserved, when the first
// was furthest above the second. A pool keeps a buffer for two more collections, so a reservation counts that long.
func worstMoment(budget *memory.Budget, work func()) (taken, reserved int) {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	before, seen := collector()
	budget.Peak()
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	var peaks [4]int
	for n := 0; ; {
		select {
		case <-done:
			return taken, reserved
		case <-time.After(time.Millisecond):
		}
		if live, cycles := collector(); cycles != seen {
			peaks[n%len(peaks)], seen, n = budget.Peak(), cycles, n+1
			if held := slices.Max(peaks[:]); live-before-held > taken-reserved {
				taken, reserved = live-before, held
			}
		}
	}
}

// check sends a message, and returns the start of the reply. It tries again before it fails,
// since the collector counts what is allocated while it runs as in use.
func (r *rig) check(server *harness.Server, message string) (reply []byte) {
	budget := server.App.Budget
	var taken, reserved int
	for range 3 {
		taken, reserved = worstMoment(budget, func() { reply = send(server, message) })
		if taken <= reserved+reserved/10+unreserved && budget.Held() == 0 && !bytes.Contains(reply,
			[]byte("bug of its own")) {
			return reply
		}
	}
	r.t.Errorf("%s on %s: took %.1f MB with %.1f MB reserved, and kept %d bytes: %s gave %.150s",
		r.serving.Load().name, server.App.Env.Backend, float64(taken)/1e6, float64(reserved)/1e6, budget.Held(),
		message, reply[bytes.Index(reply, []byte(`"text":`))+1:])
	return reply
}

var storedURI = regexp.MustCompile(`foura-mcp://payload/[\w.-]*\w`)

// try makes a call, and then goes on from what it stored with one of the shapes.
func (r *rig) try(random *rand.Rand, s shape, shapes []shape) {
	server := r.foura
	if s.tool != "foura_browser" && random.IntN(2) == 0 {
		server = r.direct
	}
	uri := string(storedURI.Find(r.check(server, harness.ToolCall(1, s.tool, s.on(sampleURL)))))
	switch next := pick(random, "foura_read", shapes); {
	case uri == "":
	case s.tool == "foura_crawl":
		r.check(server, harness.ToolCall(1, s.tool, s.on(uri)))
	case random.IntN(8) == 0:
		r.check(server, harness.Message(1, "resources/read", `{"uri":"`+uri+`"}`))
	case random.IntN(3) == 0:
		r.check(server, harness.ToolCall(1, next.tool, next.on(uri)))
	}
}

func pick(random *rand.Rand, tool string, shapes []shape) shape {
	shapes = slices.DeleteFunc(slices.Clone(shapes), func(s shape) bool { return s.tool != tool })
	return shapes[random.IntN(len(shapes))]
}

// Each shape is tried on one sample, and each sample with several shapes.
func TestCallsReserveWhatTheyTake(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(1, 2))
	shapes := distinct(random, shapesOf(t, r.foura.App.Tools.Tools))
	for i, s := range samples {
		r.serve(s, 1)
		plain := r.check(r.direct, harness.ToolCall(1, "foura_read", shape{tool: "foura_read"}.on(sampleURL)))
		if !bytes.Contains(plain, []byte(`"text":"HTTP 200`)) {
			t.Errorf("%s cannot be read: %.300s", s.name, plain)
		}
		for n := i; n < len(shapes); n += len(samples) {
			r.try(random, shapes[n], shapes)
		}
	}
}

// Each shape is tried on each sample, at a size at which what is not reserved stands out more.
func TestSoakCallsReserveWhatTheyTake(t *testing.T) {
	if os.Getenv("FOURA_MCP_SOAK") != "1" {
		t.Skip("takes minutes; `make soak` runs it")
	}
	for i, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			r, random := newRig(t), rand.New(rand.NewPCG(uint64(i), 2))
			r.serve(s, 3)
			shapes := distinct(random, shapesOf(t, r.foura.App.Tools.Tools))
			for _, shape := range shapes {
				r.try(random, shape, shapes)
			}
		})
	}
}
