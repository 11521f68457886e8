//go:build linux

package faults

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"foura-mcp/shared/tools"
	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

var s3Throttles = mockapi.Reply(503, `<Error><Code>SlowDown</Code><Message>Please reduce your request rate.</Message></Error>`, "Content-Type", "application/xml")

// numbered returns at least size bytes in which no two lines are alike, so that a misplaced part shows.
func numbered(size int) string {
	var text strings.Builder
	for line := 0; text.Len() < size; line++ {
		fmt.Fprintf(&text, "Line %d of a \"very\" long päge, with a 😀 that a careless cut would split in two.\n", line)
	}
	return text.String()
}

func TestS3Outage(t *testing.T) {
	tooBig := numbered(7 << 20)
	onEachOutage(t, s3Throttles, func(t *testing.T, outage http.HandlerFunc) {
		api, aws := startAPI(t, textReply(longPage)), localaws.Start(t)
		function := launch.Lambda(t, launch.Env(t, api, withBucket(aws)...))
		uri := function.Call("foura_single", offloadPage).OK("data", "").Get("offloaded_resource_uri")
		reread := harness.Target("foura_read", uri, `"max_chars":100,`)
		aws.Fail(outage)

		t.Run("a page that fits is sent instead", func(t *testing.T) {
			function.For(t).Call("foura_single", offloadPage).OK("data", longPage, "offloaded_resource_uri", "").Says("could not be stored")
		})
		t.Run("a page that does not fit is cut", func(t *testing.T) {
			api.Script(textReply(tooBig))
			result := function.For(t).Call("foura_single", page).OK("truncated", "true", "size_bytes", strconv.Itoa(len(tooBig))).Says("could not be stored")
			if body := result.Body(); len(body) < 1<<20 || !strings.HasPrefix(tooBig, body) {
				t.Errorf("got %d bytes, want the start of the page", len(body))
			}
		})
		t.Run("a stored page is not reported missing", func(t *testing.T) {
			function.For(t).Call("foura_read", reread).Fails("service_unavailable", "source", "server", "retryable", "true")
			if reply := function.For(t).Request("resources/read", `{"uri":"`+uri+`"}`); reply.Error == nil || reply.Error.Code != -32603 {
				t.Errorf("want an internal error, got %.300s", reply.Body)
			}
		})
		aws.Fail(nil)
		function.Call("foura_read", reread).OK("data", longPage[:100])
	})
}

func TestTimingOfAHangingS3AtLambdasDeadline(t *testing.T) {
	simulate(t, []string{"lambda"}, []string{"FOURA_MCP_PAYLOADS_BUCKET=bucket"}, func(s *simulation) {
		s.functionTimeout = 5 * time.Second // The store alone would wait that long.
		s.upstream.script(textReply(longPage))
		s.aws.script(hang)
		s.takesExactly(s.functionTimeout*3/4, "the call", func() {
			s.Call("foura_single", offloadPage).OK("data", longPage)
		})
	})
}

func TestHugePageIsReadBackByAnotherInstance(t *testing.T) {
	t.Parallel()
	heavy(t)
	whole := numbered(lambdaLimit + 1<<20)
	api := startAPI(t, textReply(whole))
	env := launch.Env(t, api, withBucket(localaws.Start(t))...)
	first, second := capMemory(t, launch.Lambda(t, env)), capMemory(t, launch.Lambda(t, env))

	stored := first.Call("foura_single", patientPage).OK("size_bytes", strconv.Itoa(len(whole)), "data", "")
	uri := stored.Get("offloaded_resource_uri")
	second.As(harness.OtherToken).Call("foura_read", harness.Target("foura_read", uri)).Fails("not_found")

	var paged strings.Builder
	for offset := "0"; offset != ""; {
		part := second.Call("foura_read", `{"url":%q,"offset":%s,"max_chars":%d}`, uri, offset, tools.MostChars).OK()
		if paged.WriteString(part.Body()); part.Body() == "" || paged.Len() > len(whole) {
			t.Fatalf("paging does not end, at offset %s", offset)
		}
		offset = part.Get("next_offset")
	}
	if paged.String() != whole {
		t.Errorf("the parts come to %d bytes that are not the page's %d", paged.Len(), len(whole))
	}

	refusal := second.Request("resources/read", `{"uri":"`+uri+`"}`)
	for _, link := range []string{stored.Get("download_url"), harness.Lookup([]byte(refusal.Body), "error.data.download_url")} {
		if got := download(t, link); got != whole {
			t.Errorf("the link gave %d bytes that are not the page: %.200s", len(got), got)
		}
	}
	if n := len(api.Requests()); n != 1 {
		t.Errorf("the page was fetched %d times", n)
	}
}

func download(t *testing.T, link string) string {
	t.Helper()
	if !strings.HasPrefix(link, "http://127.0.0.1:") {
		t.Fatalf("%q is no link to the local S3", link)
	}
	response, err := http.Get(link)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}
