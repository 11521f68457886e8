//go:build linux

package faults

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/harness"
)

// denseTable is a page with the most elements for its size that real pages have.
func denseTable(size int) string {
	var page strings.Builder
	page.WriteString("<title>Prices</title><table><tr><th>Item<th>A<th>B<th>C<th>D")
	for row := 0; page.Len() < size; row++ {
		fmt.Fprintf(&page, "<tr><td>%d</td><td>%d</td><td>b</td><td>c</td><td>d</td></tr>", row, row%97)
	}
	return page.String() + "</table>"
}

// A backend returns the variables of a server, and an address at which that server finds the page.
type backend func(t *testing.T, page string) (env []string, url string)

func onFourA(t *testing.T, page string) (env []string, url string) {
	reply := []byte(`{"status":200,"headers":[{"content-type":"text/html"}],"data":{"type":"Buffer","data":[`)
	for _, b := range []byte(page) {
		reply = append(strconv.AppendInt(reply, int64(b), 10), ',')
	}
	reply = append(reply[:len(reply)-1], "]}}"...)
	return launch.Env(t, startAPI(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(reply) })), launch.Site
}

func onEngine(t *testing.T, page string) (env []string, url string) {
	return launch.Env(t, startAPI(t, nil), directEngine...), harness.Serve(t, harness.Page(http.StatusOK, "text/html", page))
}

// forgetfulLambda has a bucket that keeps no body, where the local S3 would keep each in this process.
func forgetfulLambda(t *testing.T, env []string, more ...string) *launch.Server {
	aws := localaws.Start(t)
	aws.Fail(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	return launch.Lambda(t, slices.Concat(withBucket(aws), env, more))
}

func wantPeakUnder(t *testing.T, server *launch.Server, megabytes int) {
	t.Helper()
	peak := peakMiB(server) << 20 / 1e6
	if t.Logf("peak memory: %d MB", peak); peak >= megabytes || peak == 0 {
		t.Errorf("the peak was %d MB, and must be under %d", peak, megabytes)
	}
}

func readEightURLs(function *launch.Server, url string) {
	urls := strings.Repeat(","+harness.Quote(url), 8)[1:]
	function.Call("foura_read", `{%s"urls":[%s]}`, patient, urls).OK("note", "", "results.7.title", "Prices")
}

// largeTable is the size of a dense table of which the function has room to convert only one at a time.
const largeTable = 5_500_000

// FourA spells each byte as a number, so it is the backend that needs the most memory.
func TestEightLargePagesFitTheLambda(t *testing.T) {
	t.Parallel()
	heavy(t)
	env, url := onFourA(t, denseTable(largeTable))
	function := forgetfulLambda(t, env)
	readEightURLs(function, url)
	wantPeakUnder(t, function, 450)
}

// padded adds a comment to a page, which takes memory to hold but next to no time to convert.
func padded(page string, bytes int) string { return page + "<!--" + strings.Repeat("A", bytes) + "-->" }

// The server has the least memory that it can be given. Each case peaks near 100 MB, and with no budget near 200.
func TestManyLargeReadsShareTheMemory(t *testing.T) {
	t.Parallel()
	heavy(t)
	const memory, mostMB = "FOURA_MCP_MEMORY_MB=128", 150
	table := denseTable(largeTable / 8)
	for _, c := range []struct {
		name    string
		start   backend
		padding int
	}{{"foura", onFourA, 4_000_000}, {"direct", onEngine, 14_000_000}} {
		env, url := c.start(t, padded(table, c.padding))
		read := func(id int, url string) string {
			return harness.ToolCall(id, "foura_read", harness.Target("foura_read", url, patient))
		}
		t.Run(c.name+"/a batch of 8 on Lambda", func(t *testing.T) {
			function := forgetfulLambda(t, env, memory)
			var batch []string
			for id := range 8 {
				batch = append(batch, read(id, url))
			}
			for _, answer := range answersIn(t, begin(t.Context(), t, function, "["+strings.Join(batch, ",")+"]")()) {
				resultIn(t, "foura_read", answer).OK("title", "Prices").Says("| 0 | 0 | b | c | d |")
			}
			wantPeakUnder(t, function, mostMB)
		})
		t.Run(c.name+"/8 urls on Lambda", func(t *testing.T) {
			function := forgetfulLambda(t, env, memory)
			readEightURLs(function, url)
			wantPeakUnder(t, function, mostMB)
		})
		t.Run(c.name+"/32 at once", func(t *testing.T) {
			env, url := c.start(t, table)
			server := launch.Serve(t, append(env, memory))
			var replies []func() []byte
			for id := range 32 {
				replies = append(replies, begin(t.Context(), t, server, read(id, url)))
			}
			for _, reply := range replies {
				resultIn(t, "foura_read", reply()).OK("title", "Prices")
			}
			wantPeakUnder(t, server, mostMB)
		})
	}
}

// stall opens connections that send a request, or the start of one, and then neither send nor read.
func stall(t *testing.T, server *launch.Server, count int, token string, length int, body string) {
	for range count {
		conn, err := net.Dial("tcp", hostOf(server.URL))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		_ = conn.(*net.TCPConn).SetReadBuffer(4096)
		fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", token, length, body)
	}
}

func TestStrangersWithUnfinishedBodiesHoldNextToNothing(t *testing.T) {
	t.Parallel()
	heavy(t)
	server := launch.Serve(t, launch.Env(t, startAPI(t, healthy)))
	stall(t, server, 1000, "unknown", 256<<10, strings.Repeat(" ", 250<<10))
	server.Call("foura_single", page).OK("data", "fine")
	time.Sleep(time.Second) // The server reads what is still in the sockets.
	wantPeakUnder(t, server, 150)
}

func TestClientsThatNeverReadHoldNextToNothing(t *testing.T) {
	t.Parallel()
	heavy(t)
	// Together the replies are three times what calls may hold of this memory.
	const clients, size, memory = 25, 6_000_000, "FOURA_MCP_MEMORY_MB=192"
	spool := t.TempDir()
	server := launch.Serve(t, launch.Env(t, startAPI(t, textReply(strings.Repeat("x", size))), "TMPDIR="+spool, memory))
	uri := server.Call("foura_single", offloadPage).OK().Get("offloaded_resource_uri")
	message := harness.Message(1, "resources/read", fmt.Sprintf(`{"uri":%q}`, uri))
	stall(t, server, clients, harness.Token, len(message), message)

	// This one is last in the queue, so the server has by then answered all the others.
	if got := harness.Lookup([]byte(server.Post(message).Body), "result.contents.0.text"); len(got) != size {
		t.Errorf("a client that does read got %d bytes", len(got))
	}
	wantPeakUnder(t, server, 150)
}

// The server drops a stalled client after 30 s. A reply that had to wait for that client's memory would take as long.
func TestTimingOfAReplyBehindClientsThatNeverRead(t *testing.T) {
	const clients, size = 12, 3_000_000
	simulate(t, []string{"serve"}, []string{"FOURA_MCP_MEMORY_MB=128"}, func(s *simulation) {
		s.upstream.script(textReply(strings.Repeat("x", size)))
		s.takes(0, 10*time.Second, "answering them all", func() {
			for range clients {
				request, _ := http.NewRequest(http.MethodPost, s.URL, strings.NewReader(patientCall(1, launch.Site)))
				request.Header.Set("X-Api-Key", s.Token)
				response, err := s.HTTP.RoundTrip(request)
				if err != nil || response.ContentLength < size {
					s.t.Fatalf("got %+v, %v", response, err)
				}
				defer response.Body.Close()
			}
		})
	})
}
