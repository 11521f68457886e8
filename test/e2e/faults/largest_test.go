//go:build linux

package faults

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

// cpuTime returns what the process has used so far.
func cpuTime(process *os.Process) time.Duration {
	const ticksAt, tick = 11, 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process.Pid))
	_, fields, _ := strings.Cut(string(stat), ") ")
	var user, system time.Duration
	_, _ = fmt.Sscan(strings.Join(strings.Fields(fields)[ticksAt:], " "), &user, &system)
	return (user + system) * tick
}

// rows repeats a pattern, with another number in place of each §.
func rows(pattern string, size int) string {
	random, parts, text := rand.New(rand.NewPCG(1, 2)), strings.Split(pattern, "§"), make([]byte, 0, size+1000)
	for len(text) < size {
		text = append(text, parts[0]...)
		for _, part := range parts[1:] {
			text = append(strconv.AppendInt(text, random.Int64N(1000), 10), part...)
		}
	}
	return string(text)
}

func gzipped(text string) string {
	var file bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&file, gzip.BestSpeed)
	_, _ = packer.Write([]byte(text))
	_ = packer.Close()
	return file.String()
}

// Each case runs to its end on a function of 512 MB, and is then cancelled at several points on serve.
func TestSoakTheLargestInputsFitAndStop(t *testing.T) {
	if !isSoak() {
		t.Skip("takes minutes; `make soak` runs it")
	}
	const table, columns = "oats,§,\"mill §\",§\n", "oats  §  a  §  b  c\n"
	const headings = "## Oats §\n\n[Rye](/§) and more of the same.\n\n"
	const query, reading, crawling = `"query":"oats from mill 12",`, "foura_read", "foura_crawl"
	for _, c := range []struct {
		name, tool, arguments, contentType, pattern string
		megabytes, copies                           int
	}{
		{"a crawl of nineteen tables", crawling, "", "text/csv", table, 25, 19},
		{"a crawl of tables with a query", crawling, query, "text/csv", table, 25, 4},
		{"ranking a table", reading, query, "text/csv", table, 30, 1},
		{"eight tables at once", reading, `"find":"zebra",`, "text/csv", table, 30, 8},
		{"find in gzipped columns", reading, `"find":"zebra",`, "application/gzip", columns, 50, 1},
		{"ranking gzipped columns", reading, query, "application/gzip", columns, 50, 1},
		{"the outline of gzipped headings", reading, `"format":"outline",`, "application/gzip", headings, 50, 1},
		{"links on one line", reading, `"format":"links",`, "text/plain", "oats [§] ", 30, 1},
		{"ranking a page", reading, query, "text/html", "<h2>Part §</h2>" + paragraph, 32, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := rows(c.pattern, c.megabytes*1_000_000)
			if c.contentType == "application/gzip" {
				file = gzipped(file)
			}
			site, index := http.NewServeMux(), "<title>Tables</title><main><p>All that the mill has on oats."
			for n := range c.copies {
				index += fmt.Sprintf(`<p><a href="/tables/%c">Oats</a>`, 'a'+n)
			}
			site.Handle("/{$}", harness.Page(200, "text/html", index))
			site.Handle("/tables/", harness.Page(200, c.contentType, file))
			url := harness.Serve(t, site)
			arguments := `{` + patient + c.arguments + `"urls":` + urlsOf(url+"/tables/a", c.copies) + `}`
			if c.tool == crawling {
				arguments = harness.Target(c.tool, url, patient, c.arguments)
			}
			env := append(launch.Env(t, startAPI(t, nil), directEngine...), "FOURA_MCP_MEMORY_MB=512")
			function := forgetfulLambda(t, env)
			t.Log(function.Call(c.tool, arguments).OK().Line())
			wantPeakUnder(t, function, 450)

			whole, server := cpuTime(function.Process), launch.Serve(t, env)
			for calls, share := range []time.Duration{8, 4, 2} {
				ctx, hangUp := context.WithCancel(t.Context())
				due := cpuTime(server.Process) + whole/share
				hasEnded := func() bool { return strings.Count(server.Log.String(), "msg=call") > calls }
				begin(ctx, t, server, harness.ToolCall(1, c.tool, arguments))
				launch.Until(t, "the call is under way", func() bool {
					return cpuTime(server.Process) >= due ||
						hasEnded()
				})
				hangUp()
				before := cpuTime(server.Process)
				launch.Until(t, "the call ends", hasEnded)
				after := cpuTime(server.Process) - before
				if t.Logf("cancelled at 1/%d of %v, it took %v more", share, whole,
					after); after > 500*time.Millisecond {
					t.Error("that is over 0.5 s of CPU")
				}
			}
			wantPeakUnder(t, server, 450)
		})
	}
}
