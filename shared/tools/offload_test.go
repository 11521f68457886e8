package tools_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

func readResource(c *harness.Client, uri string) *harness.Response {
	return c.Request("resources/read", fmt.Sprintf(`{"uri":%q}`, uri))
}

// sized serves /N as N bytes of text.
var sized = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	n, _ := strconv.Atoi(r.URL.Path[1:])
	harness.Page(200, "text/plain; charset=utf-8", strings.Repeat("x", n))(w, r)
})

func TestOffloadLargeStartsAt50000Bytes(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: sized})
	forEachTool(t, s, func(t *testing.T, c *harness.Client, tool string) {
		call := func(size string) *harness.Result {
			return c.Call(tool, `{"offload_large":true,`+harness.Target(tool, harness.Site+"/"+size)[1:]).OK("status", "200")
		}
		if small := call("49999"); len(small.Body()) != 49_999 || small.Has("offloaded_resource_uri") {
			t.Errorf("a small body was stored")
		}
		large := call("50000").Want("size_bytes", "50000", "preview", strings.Repeat("x", 2000), "data", "", "body", "", "download_url", "")
		uri := large.Get("offloaded_resource_uri")
		if link := large.Says(uri).Content[1]; link.Type != "resource_link" || link.URI != uri || link.MIMEType != "text/plain" || !large.Has("headers") {
			t.Errorf("got %+v and %s", link, large.StructuredContent)
		}
		if got := readResource(c, uri).Result; harness.Lookup(got, "contents.0.text") != strings.Repeat("x", 50_000) || harness.Lookup(got, "contents.0.mimeType") != "text/plain" {
			t.Errorf("read back %.200s", got)
		}
	})
}

func TestAPayloadBelongsToItsCredential(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: sized})
	uri := s.Call("foura_single", `{"url":"http://site.test/60000","offload_large":true}`).Get("offloaded_resource_uri")
	const none = "foura-mcp://payload/00000000-0000-4000-8000-000000000000"
	id := func(uri string) string { return strings.TrimPrefix(uri, "foura-mcp://payload/") }
	other := s.As(harness.OtherToken)
	theirs, missing := readResource(other, uri), readResource(other, none)
	if theirs.Error == nil || theirs.Error.Message != "Payload not found: "+id(uri) || strings.ReplaceAll(theirs.Body, id(uri), id(none)) != missing.Body {
		t.Errorf("got %s\nand %s", theirs.Body, missing.Body)
	}
	other.Call("foura_read", `{"url":%q}`, uri).Fails("not_found")
	if listed := s.Request("resources/list", "{}"); harness.Lookup(listed.Result, "resources") != "[]" {
		t.Errorf("resources/list gave %s", listed.Body)
	}
}

func TestBinaryBodiesAreStoredAsBytes(t *testing.T) {
	body := strings.Repeat("\x00\xff\xfe", 20_000)
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "application/zip", body)})
	for _, result := range []*harness.Result{
		s.Call("foura_single", `{"url":%q,"returnBuffer":true,"offload_large":true}`, page).OK("preview", ""),
		s.Call("foura_read", `{"url":%q}`, page).Fails("upstream_unknown", "reason", "unsupported_content", "data", ""),
	} {
		got := readResource(s.Client, result.Want("size_bytes", "60000").Get("offloaded_resource_uri")).Result
		if harness.Lookup(got, "contents.0.blob") != base64.StdEncoding.EncodeToString([]byte(body)) {
			t.Errorf("read back %.200s", got)
		}
	}
}

var tight = present.Limit{Bytes: 200_000, Quoted: true}

func TestNoResultOutgrowsItsTransportAndNothingIsLost(t *testing.T) {
	s, random := harness.Start(t, harness.Options{Limit: tight}), rand.New(rand.NewPCG(1, 2))
	stored := 0
	for range 60 {
		unit := []string{"plain ", `"\`, "\x01", "漢😀", "<a href=\"x\">\n"}[random.IntN(5)]
		body := strings.Repeat(unit, random.IntN(260_000)/len(unit)>>random.IntN(3))
		status := []int{200, 403}[random.IntN(2)]
		s.API.Script(mockapi.Reply(200, fmt.Sprintf(`{"status":%d,"kept":1,"data":%s}`, status, harness.Quote(body))))
		response := s.Post(harness.ToolCall(1, "foura_single", harness.Target("", page)))
		if size := len(rawjson.String(response.Body)); size > tight.Bytes {
			t.Fatalf("%d bytes of %q became a reply of %d", len(body), unit, size)
		}
		result := harness.CheckResult(t, "foura_single", response.Result).Want("kept", "1", "status", strconv.Itoa(status))
		got := result.Body()
		if uri := result.Get("offloaded_resource_uri"); uri != "" {
			stored++
			got = readAll(s.Client, fmt.Sprintf(`{"url":%q,"format":"html","full_page":true,"max_chars":200000}`, uri), 200_000)
			if whole := readResource(s.Client, uri); (whole.Error != nil) != result.Has("download_url") || len(rawjson.String(whole.Body)) > tight.Bytes {
				t.Fatalf("resources/read gave %.200s after %s", whole.Body, result.Line())
			}
		}
		if got != body || result.IsError != (status == 403) {
			t.Fatalf("%d bytes of %q came back as %d", len(body), unit, len(got))
		}
	}
	if stored < 10 || stored > 50 {
		t.Errorf("%d of 60 were stored, so one side is hardly tested", stored)
	}
}

func TestHugeOtherFieldsAreStoredToo(t *testing.T) {
	s := harness.Start(t, harness.Options{Limit: tight})
	huge := strings.Repeat("y", 300_000)
	s.API.Script(mockapi.Reply(200, `{"status":200,"extra":"`+huge+`","small":1,"data":"page"}`))
	result := s.Call("foura_single", `{"url":%q}`, page).OK("data", "page", "small", "1", "extra", "").Says("left out")
	if all := readAll(s.Client, fmt.Sprintf(`{"url":%q}`, result.Get("offloaded_fields_uri")), 200_000); !strings.Contains(all, huge) {
		t.Errorf("read back %.100s", all)
	}
}

func TestIfStoringFailsTheResultHasWhatFitsAndSaysSo(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: sized, Limit: tight, Env: map[string]string{"FOURA_MCP_PAYLOADS_DIR": os.DevNull + "/payloads"}})
	const failed = "could not be stored"
	s.Call("foura_single", `{"url":"http://site.test/60000","offload_large":true}`).OK("data", strings.Repeat("x", 60_000), "offloaded_resource_uri", "").Says(failed)
	cut := s.Call("foura_single", `{"url":"http://site.test/900000"}`).OK("truncated", "true", "size_bytes", "900000").Says(failed, "cut short")
	if n := len(cut.Body()); n < 100_000 {
		t.Errorf("only %d bytes were kept", n)
	}
	s.Call("foura_read", `{"url":"http://site.test/500","max_chars":9}`).OK("data", "xxxxxxxxx", "next_offset", "9", "offloaded_resource_uri", "").Says(failed, "the same url")
	if strings.Contains(string(cut.StructuredContent), os.DevNull) || !strings.Contains(s.Log.String(), os.DevNull) {
		t.Errorf("the cause belongs in the log, and only there: %s", s.Log)
	}
}
