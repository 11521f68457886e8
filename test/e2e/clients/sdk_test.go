package clients

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

type client struct {
	name, version string
	connect       connector
}

var sdks = []client{
	{"typescript-1", handshakeEra, typeScript(1)},
	{"typescript-2", handshakeEra, typeScript(2)},
	{"typescript-2", statelessEra, typeScript(2)},
	{"go", handshakeEra, goSDK},
	{"go", statelessEra, goSDK},
}

func TestSDKClients(t *testing.T) {
	t.Parallel()
	steps := []struct {
		name string
		run  func(*testing.T, *session)
	}{
		{"errors", meetEveryFailure}, {"odd success", meetOddSuccesses}, {"scenarios", plain.play}, {"image", getImage},
		{"offload", readOffloaded}, {"prompt", getPrompt}, {"too big", getTooBig}, {"strategy", followStrategy},
	}
	for n, client := range sdks {
		for _, transport := range launch.Transports {
			t.Run(client.name+"/"+client.version+"/"+transport.Name, func(t *testing.T) {
				t.Parallel()
				s := open(t, plain, transport, client.connect, client.version)
				for _, step := range steps {
					t.Run(step.name, func(t *testing.T) { step.run(t, s) })
				}
			})
		}
		client.playOn(t, n, specialSetups...)
	}
}

// playOn plays each setup's scenarios on one of its transports. Clients take turns at those.
func (c client) playOn(t *testing.T, turn int, kinds ...*setup) {
	for _, kind := range kinds {
		transport := kind.transports[turn%len(kind.transports)]
		t.Run(c.name+"/"+c.version+"/"+transport.Name+" "+kind.name, func(t *testing.T) {
			t.Parallel()
			kind.play(t, open(t, kind, transport, c.connect, c.version))
		})
	}
}

func meetEveryFailure(t *testing.T, s *session) {
	for _, f := range failures {
		t.Run(f.code, func(t *testing.T) {
			for _, tool := range pageTools {
				f.meet(t, s, tool)
			}
		})
	}
}

func meetOddSuccesses(t *testing.T, s *session) {
	for _, tool := range pageTools {
		meetOddSuccess(t, s, tool)
	}
}

func getImage(t *testing.T, s *session) {
	for tool, more := range map[string]string{"foura_read": "", "foura_single": `"returnBuffer":true,`} {
		blocks := s.call(t, tool, harness.Target(tool, launch.Site+"/picture", more)).OK().Content
		if len(blocks) != 2 || blocks[1].Type != "image" || blocks[1].MIMEType != "image/png" || !bytes.Equal(blocks[1].Data, picture) {
			t.Errorf("%s gave no block with the image: %+v", tool, blocks)
		}
	}
}

// linkIn returns the URI of a stored body, which must be in both halves of the result.
func linkIn(t *testing.T, result *harness.Result, size int) string {
	t.Helper()
	uri := result.OK("size_bytes", strconv.Itoa(size), "data", "").Get("offloaded_resource_uri")
	if link := result.Content[len(result.Content)-1]; link.Type != "resource_link" || link.URI != uri {
		t.Fatalf("no link to %q: %.300v", uri, link)
	}
	return uri
}

func readOffloaded(t *testing.T, s *session) {
	for _, form := range []struct{ argument, field, want string }{
		{"", "text", longPage},
		{`"returnBuffer":true,`, "blob", base64.StdEncoding.EncodeToString([]byte(longPage))},
	} {
		result := s.call(t, "foura_single", harness.Target("foura_single", launch.Site+"/long", `"offload_large":true,`, form.argument))
		resource := s.must(t, "resources/read", params{URI: linkIn(t, result, len(longPage))})
		if got := harness.Lookup(resource, "contents.0."+form.field); got != form.want {
			t.Errorf("the %s read back has %d bytes, want %d: %.200s", form.field, len(got), len(form.want), resource)
		}
	}
	_, err := s.request("resources/read", params{URI: "foura-mcp://payload/" + mockapi.RequestID})
	if err == nil || !strings.Contains(err.Error(), "Payload not found") {
		t.Errorf("a missing payload gave %v", err)
	}
}

func getPrompt(t *testing.T, s *session) {
	const address = launch.Site + "/product?id=7"
	name := harness.Lookup(s.must(t, "prompts/list", params{}), "prompts.0.name")
	prompt := s.must(t, "prompts/get", params{Name: name, Arguments: []byte(`{"url":"` + address + `"}`)})
	if text := harness.Lookup(prompt, "messages.0.content.text"); !strings.Contains(text, address) || !strings.Contains(text, "foura_") {
		t.Errorf("the prompt names no tool or not the URL: %s", prompt)
	}
}

var (
	quotedHugePage = harness.Quote(hugePage)
	hugeReply      = mockapi.Reply(200, `{"status":200,"data":`+quotedHugePage+`}`)
)

func getTooBig(t *testing.T, s *session) {
	s.script(t, hugeReply)
	arguments := harness.Target("foura_single", launch.Site+"/")
	if s.transport == "serve" { // Plain HTTP can carry it.
		if !bytes.Contains(s.must(t, "tools/call", params{Name: "foura_single", Arguments: []byte(arguments)}), []byte(quotedHugePage)) {
			t.Error("the page did not arrive whole")
		}
		return
	}
	uri := linkIn(t, s.call(t, "foura_single", arguments), len(hugePage))
	if _, err := s.request("resources/read", params{URI: uri}); err == nil || !strings.Contains(err.Error(), "foura_read") {
		t.Errorf("reading it whole must fail, and say what to do instead: %v", err)
	}
	offset := len(hugePage) - 100
	s.call(t, "foura_read", harness.Target("foura_read", uri, `"offset":`+strconv.Itoa(offset)+",")).OK("data", hugePage[offset:])
}
