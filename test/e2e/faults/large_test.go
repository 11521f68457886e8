//go:build linux

package faults

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

const endless = math.MaxInt

// stream answers with exactly size bytes: head, as many units as fit, tail, and spaces.
func stream(head, unit, tail string, size int, declared bool, headers ...string) http.HandlerFunc {
	room := size - len(head) - len(tail)
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		if declared {
			w.Header().Set("Content-Length", strconv.Itoa(size))
		}
		_, _ = io.Copy(w, io.MultiReader(strings.NewReader(head), io.LimitReader(repeat(unit), int64(room-room%len(unit))),
			strings.NewReader(tail+strings.Repeat(" ", room%len(unit)))))
	}
}

// A largeCase is one call, to a server of its own, so that the peak of memory is the call's.
type largeCase struct {
	name     string
	upstream http.HandlerFunc
	// tool is foura_single by default.
	tool, arguments string
	check           func(*harness.Result)
}

func tooLarge(r *harness.Result) { r.Fails("output_validation_failed", "reason", "too_large") }

func stored(size int) func(*harness.Result) {
	return func(r *harness.Result) { r.OK("size_bytes", strconv.Itoa(size)).Says("foura-mcp://payload/") }
}

func says(phrase string) func(*harness.Result) {
	return func(r *harness.Result) { r.OK().Says(phrase) }
}

// anyResult is for input so odd that a page and a typed refusal would both do.
func anyResult(*harness.Result) {}

// run tries the cases one at a time on Lambda, whose memory is the tightest.
func run(t *testing.T, direct bool, cases []largeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			env, url := launch.Env(t, startAPI(t, c.upstream)), launch.Site
			if direct {
				env, url = append(env, directEngine...), harness.Serve(t, c.upstream)
			}
			function, tool := capMemory(t, forgetfulLambda(t, env)), cmp.Or(c.tool, "foura_single")
			c.check(function.Call(tool, harness.Target(tool, url, patient, c.arguments)))
		})
	}
}

const textHead, textTail = `{"status":200,"headers":[{"content-type":"text/html"}],"data":"`, `"}`

const paragraph = "<p>Some words that make up a paragraph of an ordinary page, with <a href=/next>a link</a> among them.</p>"

func TestLargeAPIReply(t *testing.T) {
	t.Parallel()
	heavy(t)
	const bufferHead = `{"status":200,"headers":[{"content-type":"text/html"}],"data":{"type":"Buffer","data":[`
	var spelt strings.Builder
	for _, b := range []byte(paragraph) {
		spelt.WriteString(strconv.Itoa(int(b)) + ",")
	}
	whole := stored(replyLimit - len(textHead) - len(textTail))
	run(t, false, []largeCase{
		{name: "at the limit", upstream: stream(textHead, "x", textTail, replyLimit, true), check: whole},
		{name: "at the limit, chunked", upstream: stream(textHead, "x", textTail, replyLimit, false), check: whole},
		{name: "a byte over", upstream: stream(textHead, "x", textTail, replyLimit+1, true), check: tooLarge},
		{name: "a byte over, chunked", upstream: stream(textHead, "x", textTail, replyLimit+1, false), check: tooLarge},
		{name: "endless", upstream: stream(textHead, "x", "", endless, false), check: tooLarge},
		{name: "endless, for foura_read", tool: "foura_read", upstream: stream(textHead, "x", "", endless, false), check: tooLarge},
		{name: "bytes, for foura_read", tool: "foura_read", upstream: stream(bufferHead, spelt.String(), "32]}}", replyLimit, false), check: says("ordinary page")},
		{name: "HTML, converted", arguments: `"format":"markdown",`, upstream: stream(textHead, paragraph, textTail, replyLimit, false), check: anyResult},
		{name: "not UTF-8", upstream: stream(textHead, "\xffa", textTail, replyLimit, false), check: anyResult},
		{name: "JSON data", upstream: stream(`{"status":200,"data":[`, `{"a":1},`, `0]}`, replyLimit, false), check: says("foura-mcp://payload/")},
		{name: "millions of fields", upstream: stream(`{`, `"a":0,`, `"status":200,"data":"x"}`, replyLimit, false), check: anyResult},
		{name: "millions of hops", upstream: stream(`{"status":200,"data":"x","headers":[`, `{},`, `{}]}`, replyLimit, false), check: anyResult},
		{name: "millions of headers", upstream: stream(`{"status":200,"data":"x","headers":[{`, `"a":"",`, `"b":""}]}`, replyLimit, false), check: anyResult},
		{name: "one long error", upstream: stream(`{"status":0,"error":"`, "x", textTail, replyLimit, false), check: func(r *harness.Result) { r.Fails("upstream_error") }},
	})
}

// packed is size bytes in a content coding. Decoders join streams, so gzip and zstd repeat a small one.
func packed(coding string, size int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		var file bytes.Buffer
		var packer io.WriteCloser = gzip.NewWriter(&file)
		unit := 1 << 20
		switch coding {
		case "zstd":
			packer, _ = zstd.NewWriter(&file)
		case "br":
			packer, unit = brotli.NewWriterLevel(&file, 1), size
		}
		_, _ = io.CopyN(packer, repeat("x"), int64(unit))
		packer.Close()
		harness.Page(200, "text/plain", strings.Repeat(file.String(), size/unit), "Content-Encoding", coding)(w, nil)
	}
}

func TestLargePage(t *testing.T) {
	t.Parallel()
	heavy(t)
	site := func(contentType, unit string, size int, declared bool) http.HandlerFunc {
		return stream("", unit, "", size, declared, "Content-Type", contentType)
	}
	run(t, true, []largeCase{
		{name: "at the limit", upstream: site("text/plain", "x", pageLimit, true), check: stored(pageLimit)},
		{name: "a byte over", upstream: site("text/plain", "x", pageLimit+1, true), check: tooLarge},
		{name: "a byte over, chunked", upstream: site("text/plain", "x", pageLimit+1, false), check: tooLarge},
		{name: "endless", upstream: site("text/html", paragraph, endless, false), check: tooLarge},
		{name: "gzip at the limit", upstream: packed("gzip", pageLimit), check: stored(pageLimit)},
		{name: "gzip bomb", upstream: packed("gzip", 4<<30), check: tooLarge},
		{name: "gzip bomb, for foura_read", tool: "foura_read", upstream: packed("gzip", 4<<30), check: tooLarge},
		{name: "zstd bomb", upstream: packed("zstd", 4<<30), check: tooLarge},
		{name: "brotli over the limit", upstream: packed("br", pageLimit+1), check: tooLarge},
		{name: "binary", upstream: site("application/octet-stream", "\xff\x00", pageLimit, false), check: stored(pageLimit)},
		{name: "text that triples as UTF-8", upstream: site("text/plain; charset=windows-1252", "\x80", pageLimit, false), check: stored(3 * pageLimit)},
		{name: "the same, for foura_read", tool: "foura_read", upstream: site("text/html; charset=windows-1252", "\x80", pageLimit, false), check: anyResult},
		{name: "text that is all escapes", upstream: site("text/plain", "\x1b", pageLimit, false), check: stored(pageLimit)},
		{name: "JSON, parsed", arguments: `"tryJsonData":true,`, check: says("foura-mcp://payload/"),
			upstream: stream("{", `"a":0,`, `"b":0}`, pageLimit, false, "Content-Type", "application/json")},
		{name: "HTML, for foura_read", tool: "foura_read", upstream: site("text/html", paragraph, pageLimit, false), check: says("ordinary page")},
		{name: "nothing but tags, for foura_read", tool: "foura_read", upstream: site("text/html", "<p>a", pageLimit, false), check: anyResult},
	})
}

// Elsewhere the reply is not cut down to Lambda's size, and a process lives to make many such calls.
func TestLargeRepliesInARow(t *testing.T) {
	onEach(t, func(t *testing.T, transport launch.Transport) {
		heavy(t)
		api := startAPI(t, nil)
		server := capMemory(t, transport.Start(t, launch.Env(t, api)))
		for range 3 {
			api.Script(stream(textHead, "x", textTail, replyLimit+1, false))
			tooLarge(server.Call("foura_single", patientPage))
			api.Script(stream(textHead, "x", textTail, replyLimit, false))
			size := replyLimit - len(textHead) - len(textTail)
			if reply := begin(t.Context(), t, server, patientCall(1, launch.Site))(); transport.Name != "serve" {
				stored(size)(resultIn(t, "foura_single", reply))
			} else if !bytes.HasSuffix(bytes.TrimRight(reply, "\"}\n"), bytes.Repeat([]byte("x"), size)) {
				t.Errorf("the page is not whole in a reply of %d bytes", len(reply))
			}
		}
	})
}

func TestBatchOfLargeReplies(t *testing.T) {
	t.Parallel()
	heavy(t)
	const calls = 8
	function := capMemory(t, launch.Lambda(t, launch.Env(t, startAPI(t, stream(textHead, "x", "", endless, false)))))
	batch := strings.Repeat(","+patientCall(1, launch.Site), calls)
	answers := answersIn(t, begin(t.Context(), t, function, "["+batch[1:]+"]")())
	for _, answer := range answers {
		tooLarge(resultIn(t, "foura_single", answer))
	}
	if len(answers) != calls {
		t.Errorf("%d calls got %d answers", calls, len(answers))
	}
}
