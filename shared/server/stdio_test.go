package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

type conversation struct {
	t     *testing.T
	in    *io.PipeWriter
	lines *bufio.Reader
}

func converse(t *testing.T, s *harness.Server) *conversation {
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	go func() { serverOut.CloseWithError(s.App.ServeStdio(t.Context(), serverIn, serverOut)) }()
	t.Cleanup(func() { in.Close() })
	return &conversation{t, in, bufio.NewReader(out)}
}

func (c *conversation) say(line string) { fmt.Fprint(c.in, line, "\r\n") }

// hear reads the next line and checks the value at a path.
func (c *conversation) hear(path, want string) {
	c.t.Helper()
	line, err := c.lines.ReadBytes('\n')
	if got := harness.Lookup(line, path); err != nil || got != want {
		c.t.Errorf("%s is %.100q, want %.100q, in %.300s: %v", path, got, want, line, err)
	}
}

func (c *conversation) hearNoMore() {
	c.t.Helper()
	if rest, err := io.ReadAll(c.lines); err != nil || len(rest) > 0 {
		c.t.Errorf("at the end: %.300s, %v", rest, err)
	}
}

func TestStdioSurvivesBadLinesAndSpeaksBothEras(t *testing.T) {
	c := converse(t, harness.Start(t, harness.Options{Site: harness.Page(200, "text/plain", "page")}))
	for _, step := range [][3]string{
		{"\uFEFF" + harness.Message(1, "server/discover", "{"+statelessMeta+"}"), "result.supportedVersions.0", "2026-07-28"},
		{harness.Message(2, "initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`), "result.protocolVersion", "2025-06-18"},
		{"\n \n{oops", "error.code", "-32700"},
		{padded(262_145), "error.code", "-32600"},
		{padded(900_000), "error.code", "-32600"},
		{padded(262_144), "result", "{}"},
		{"[" + ping + "]", "0.result", "{}"},
		{harness.Message(3, "tools/call", `{"name":"foura_read","arguments":{"url":"http://site.test/"},`+statelessMeta+"}"), "result.structuredContent.data", "page"},
		{harness.Message(4, "tools/list", "{"+strings.Replace(statelessMeta, "2026", "2099", 1)+"}"), "error.code", "-32022"},
	} {
		c.say(step[0])
		c.hear(step[1], step[2])
	}
	fmt.Fprint(c.in, strings.Repeat("[", 900_000))
	c.hear("error.code", "-32600") // Before the line has ended.
	c.say("]\n" + ping)
	c.hear("result", "{}")
	c.in.Close()
	c.hearNoMore()
}

func TestStdioRunsCallsTogetherCancelsThemAndFinishesAfterEOF(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	arrived, cancelled, release := make(chan bool), make(chan bool), make(chan bool)
	s.API.Script(func(w http.ResponseWriter, r *http.Request) {
		arrived <- true
		select {
		case <-release:
			mockapi.Reply(200, "{\n\"status\": 200,\r\n\"data\": {\n\"late\": 1}}")(w, r)
		case <-r.Context().Done():
			cancelled <- true
		}
	})
	c := converse(t, s)
	for _, id := range []int{10, 11} {
		c.say(harness.ToolCall(id, "foura_single", harness.Target("", harness.Site)))
		<-arrived
	}
	c.say(ping)
	c.hear("id", "1")
	c.say(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":10}}`)
	<-cancelled
	c.in.Close()
	close(release)
	c.hear("result.structuredContent.data.late", "1")
	c.hearNoMore()
}

func TestStdioStoresAResultOverTenMiB(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	s.API.Script(mockapi.Reply(200, `{"status":200,"data":"`+strings.Repeat("x", 10<<20)+`"}`))
	c := converse(t, s)
	c.say(harness.ToolCall(1, "foura_single", harness.Target("", harness.Site)))
	c.hear("result.structuredContent.size_bytes", "10485760")
}
