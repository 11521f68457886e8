//go:build linux

package faults

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

func isSoak() bool { return os.Getenv("FOURA_MCP_SOAK") == "1" }

func urlsOf(url string, count int) string {
	return "[" + strings.Repeat(","+harness.Quote(url), count)[1:] + "]"
}

// One token's calls never end, so another's would time out if they had to wait for anything that those hold.
// Memory and files are a quarter of their real size, but for `make soak`.
func TestSoakOneTokenLeavesRoomForAnother(t *testing.T) {
	t.Parallel()
	heavy(t)
	testenv.Browser(t)
	scale := 4
	if isSoak() {
		scale = 1
	}
	pdf, err := os.ReadFile(filepath.Join(testenv.Root(), "shared/convert/pdf/testdata/pages.pdf"))
	if err != nil {
		t.Fatal(err)
	}
	var stalled atomic.Int64
	site := http.NewServeMux()
	site.Handle("/page", harness.Page(200, "text/html", strings.Repeat(paragraph, 10_000/scale)))
	site.Handle("/pdf", harness.Page(200, "application/pdf", string(pdf)))
	site.Handle("/app", harness.Page(200, "text/html", `<body><script>document.body.append("Dra" + "wn")</script>`))
	site.HandleFunc("/counted", func(w http.ResponseWriter, r *http.Request) {
		stalled.Add(1)
		harness.Page(200, "text/html", "<p>Nothing more comes.")(w, r)
	})
	site.HandleFunc("/slow/{kilobytes}", func(w http.ResponseWriter, r *http.Request) {
		kilobytes, _ := strconv.Atoi(r.PathValue("kilobytes"))
		w.Header().Set("Content-Length", strconv.Itoa(28_000_000/scale))
		w.Header().Set("Content-Type", "text/csv")
		// The server may leave the last megabyte unread while a file waits its turn.
		const unread = 1_000_000
		size := int64(kilobytes * 1000 / scale)
		sent, _ := io.CopyN(w, repeat("oats,1\n"), max(size-unread, 0))
		stalled.Add(1)
		_, _ = io.CopyN(w, repeat("oats,1\n"), size-sent)
		_ = http.NewResponseController(w).Flush()
		hang(w, r)
	})
	url := harness.Serve(t, site)
	env := append(launch.Env(t, startAPI(t, nil), directEngine...), "PATH="+os.Getenv("PATH"),
		"FOURA_MCP_MEMORY_MB="+strconv.Itoa(512/scale))
	server := launch.Serve(t, env)
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt) // It then removes the browser's files.
		<-server.Exited
	})

	for _, greedy := range []struct {
		name, arguments string
		calls, stalls   int
	}{
		{"seven files that stall early", `"urls":` + urlsOf(url+"/slow/100", 7), 1, 7},
		{"seven files that stall late", `"urls":` + urlsOf(url+"/slow/27000", 7), 1, 4},
		{"12 calls of 20 slow files", `"urls":` + urlsOf(url+"/slow/900", 20), 12, 240},
		{"128 hanging calls", `"url":"` + url + `/slow/0"`, 128, 128},
		{"pages that wait", `"wait_for":"Never","urls":` + urlsOf(url+"/counted", 8), 1, 4},
	} {
		t.Run(greedy.name, func(t *testing.T) {
			stalled.Store(0)
			logged := strings.Count(server.Log.String(), "msg=call")
			ended := func() int { return strings.Count(server.Log.String(), "msg=call") - logged }
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			for range greedy.calls {
				begin(ctx, t, server, harness.ToolCall(1, "foura_read", `{"timeout_ms":180000,`+greedy.arguments+"}"))
			}
			launch.Until(t, "the greedy calls stall or are refused", func() bool {
				return int(stalled.Load())+ended() >= greedy.stalls
			})
			other := server.For(t).As(harness.OtherToken)
			for path, arguments := range map[string]string{"/page": "", "/pdf": "", "/app": `"wait_for":"Drawn",`} {
				start := time.Now()
				other.Call("foura_read", `{"timeout_ms":30000,%s"url":%q}`, arguments, url+path).OK()
				t.Logf("%s took %v", path, time.Since(start).Round(time.Millisecond))
			}
			hangUp()
			launch.Until(t, "the calls end", func() bool { return ended() >= greedy.calls+3 })
		})
	}
	wantPeakUnder(t, server, 450)
}
