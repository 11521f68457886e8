//go:build linux

package faults

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/harness"
)

// denseTable is a 5.5 MB page with the most elements for its size that real pages have.
func denseTable() string {
	var page strings.Builder
	page.WriteString("<title>Prices</title><table><tr><th>Item<th>A<th>B<th>C<th>D")
	for row := 0; page.Len() < 5_500_000; row++ {
		fmt.Fprintf(&page, "<tr><td>%d</td><td>%d</td><td>b</td><td>c</td><td>d</td></tr>", row, row%97)
	}
	return page.String() + "</table>"
}

// onEachBackend gives a test the variables of a server, and an address at which that server finds the page.
func onEachBackend(t *testing.T, page string, test func(t *testing.T, env []string, url string)) {
	t.Run("foura", func(t *testing.T) {
		digits := strings.Trim(strings.ReplaceAll(fmt.Sprintf("%d", []byte(page)), " ", ","), "[]")
		reply := `{"status":200,"headers":[{"content-type":"text/html"}],"data":{"type":"Buffer","data":[` + digits + `]}}`
		test(t, launch.Env(t, startAPI(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) })), launch.Site)
	})
	t.Run("direct", func(t *testing.T) {
		site := harness.Serve(t, harness.Page(http.StatusOK, "text/html", page))
		test(t, launch.Env(t, startAPI(t, nil), directEngine...), site)
	})
}

func wantPeakUnder(t *testing.T, server *launch.Server, megabytes int) {
	t.Helper()
	peak := peakMiB(server) << 20 / 1e6
	if t.Logf("peak memory: %d MB", peak); peak >= megabytes || peak == 0 {
		t.Errorf("the peak was %d MB, and must be under %d", peak, megabytes)
	}
}

func TestManyLargeReadsShareTheMemory(t *testing.T) {
	onEachBackend(t, denseTable(), func(t *testing.T, env []string, url string) {
		read := func(id int) string {
			return harness.ToolCall(id, "foura_read", harness.Target("foura_read", url, patient))
		}
		lambda := func(t *testing.T) *launch.Server {
			aws := localaws.Start(t)
			aws.Fail(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
			return launch.Lambda(t, append(withBucket(aws), env...))
		}
		t.Run("a batch of 8 on Lambda", func(t *testing.T) {
			function := lambda(t)
			var batch []string
			for id := range 8 {
				batch = append(batch, read(id))
			}
			for _, answer := range answersIn(t, begin(t.Context(), t, function, "["+strings.Join(batch, ",")+"]")()) {
				resultIn(t, "foura_read", answer).OK("title", "Prices").Says("| 0 | 0 | b | c | d |")
			}
			wantPeakUnder(t, function, 450)
		})
		t.Run("8 urls on Lambda", func(t *testing.T) {
			function := lambda(t)
			urls := strings.Repeat(","+harness.Quote(url), 8)[1:]
			function.Call("foura_read", `{%s"urls":[%s]}`, patient, urls).OK("note", "", "results.7.title", "Prices")
			wantPeakUnder(t, function, 450)
		})
		t.Run("32 at once", func(t *testing.T) {
			server := launch.Serve(t, env)
			var replies []func() []byte
			for id := range 32 {
				replies = append(replies, begin(t.Context(), t, server, read(id)))
			}
			for _, reply := range replies {
				resultIn(t, "foura_read", reply()).OK("title", "Prices")
			}
			wantPeakUnder(t, server, 600)
		})
	})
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
	server := launch.Serve(t, launch.Env(t, startAPI(t, healthy)))
	stall(t, server, 1000, "unknown", 256<<10, strings.Repeat(" ", 250<<10))
	server.Call("foura_single", page).OK("data", "fine")
	time.Sleep(time.Second) // The server reads what is still in the sockets.
	wantPeakUnder(t, server, 150)
}

func TestClientsThatNeverReadHoldNextToNothing(t *testing.T) {
	const clients, size = 100, 6_000_000
	spool := t.TempDir()
	server := launch.Serve(t, launch.Env(t, startAPI(t, textReply(strings.Repeat("x", size))), "TMPDIR="+spool))
	uri := server.Call("foura_single", offloadPage).OK().Get("offloaded_resource_uri")
	message := harness.Message(1, "resources/read", fmt.Sprintf(`{"uri":%q}`, uri))
	stall(t, server, clients, harness.Token, len(message), message)

	// This one is last in the queue, so its reply shows that none of the others still holds its memory.
	check := mustNotHang(t)
	if got := harness.Lookup([]byte(server.Post(message).Body), "result.contents.0.text"); len(got) != size {
		t.Errorf("a client that does read got %d bytes", len(got))
	}
	check()
	wantPeakUnder(t, server, 500)
}
