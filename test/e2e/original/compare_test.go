package original_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// An outcome is what a program could see of a call, by dotted path. Values are canonical JSON.
type outcome map[string]string

const (
	// sent is the body of the request to the API. It is compared whole, so an extra member shows too.
	sent = "sent"
	// absent is the value of a missing field, and prose stands for any that is present.
	absent, prose = "", "any text"
)

// A difference is intended. Its topic is a row of the table in docs/migrating.md.
type difference struct {
	topic
	field, theirs, ours string
}

// compare makes the same call on both servers. Every field of the original's must be in ours with
// the same value, but for the listed differences, each of which must really occur.
func (p *pair) compare(t *testing.T, tool, arguments string, reply http.HandlerFunc, intended ...difference) (theirs outcome) {
	t.Helper()
	p.api.Script(reply)
	message := harness.ToolCall(1, tool, arguments)
	theirs = p.observe(t, p.theirs, p.theirs.send(t, message))
	answer := p.ours.send(t, message)
	harness.CheckResult(t, tool, json.RawMessage(harness.Lookup(answer, "result")))
	checkSame(t, theirs, p.observe(t, p.ours, answer), intended...)
	return theirs
}

func checkSame(t *testing.T, theirs, ours outcome, intended ...difference) {
	t.Helper()
	rest := maps.Clone(theirs)
	for _, d := range intended {
		matches := func(got, want string) bool { return got == want || want == prose && got != absent }
		if a, b := theirs[d.field], ours[d.field]; a == b || !matches(a, d.theirs) || !matches(b, d.ours) {
			t.Errorf("%s: %s is %.200s in the original and %.200s here; want %.200s and %.200s", d.topic, d.field, a, b, d.theirs, d.ours)
		}
		delete(rest, d.field)
		d.checkListed(t)
	}
	for _, field := range slices.Sorted(maps.Keys(rest)) {
		if ours[field] != rest[field] {
			t.Errorf("%s is %.200s in the original, but %.200s here", field, cmp.Or(rest[field], "absent"), cmp.Or(ours[field], "absent"))
		}
	}
}

func (name topic) checkListed(t *testing.T) {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "migrating.md"))
	if err != nil || !strings.Contains(string(page), "\n| "+string(name)+" |") {
		t.Errorf("docs/migrating.md has no row for %q (%v)", name, err)
	}
}

var uuid = regexp.MustCompile(`(payload/)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// observe collects a result's fields, the stored body that it links to, and what the API received.
func (p *pair) observe(t *testing.T, s server, reply json.RawMessage) outcome {
	t.Helper()
	result := decode[struct {
		IsError           bool
		Content           []json.RawMessage
		StructuredContent json.RawMessage
	}](t, reply, "result")
	seen := outcome{"isError": strconv.FormatBool(result.IsError), sent: absent}
	seen.add("", result.StructuredContent)
	for _, block := range result.Content {
		if harness.Lookup(block, "type") == "resource_link" {
			seen.add("link", block)
			read := s.ask(t, "resources/read", fmt.Sprintf(`{"uri":%q}`, harness.Lookup(block, "uri")))
			seen.add("stored", decode[json.RawMessage](t, read, "result.contents.0"))
		}
	}
	for i, request := range p.api.Requests() {
		if i > 0 {
			t.Errorf("one call made another request: %s", request.Body)
		}
		seen[sent] = canonical([]byte(request.Body))
		seen["sent to"], seen["sent key"], seen["sent type"] = request.Path, request.Header.Get("X-Api-Key"), request.Header.Get("Content-Type")
	}
	return seen
}

// add records a value, or each member of an object that has some.
func (o outcome) add(path string, value json.RawMessage) {
	var members map[string]json.RawMessage
	if json.Unmarshal(value, &members) == nil && len(members) > 0 {
		for name, member := range members {
			o.add(strings.TrimPrefix(path+"."+name, "."), member)
		}
	} else if len(value) > 0 {
		o[path] = uuid.ReplaceAllString(canonical(value), "${1}UUID")
	}
}

// canonical sorts members and settles escapes, and leaves numbers as written.
func canonical(text []byte) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return string(text)
	}
	sorted, _ := json.Marshal(value) // It was JSON a moment ago.
	return string(sorted)
}
