package harness

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/google/jsonschema-go/jsonschema"

	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/tools"
)

// FetchTools are the four tools that the original has too.
var FetchTools = []string{"foura_single", "foura_proxy", "foura_browser", "foura_auto"}

// Codes are all the error codes there are, but for the plan_limit_ family.
var Codes = []string{"ssrf_blocked", "bad_request", "auth_failed", "forbidden", "not_found", "rate_limited", "service_disabled",
	"at_capacity", "service_unavailable", "upstream_error", "upstream_client_error", "upstream_non_json",
	"output_validation_failed", "upstream_unknown", "no_eligible_proxy"}

// A Result is a tool's result.
type Result struct {
	IsError bool
	Content []struct {
		Type, Text, MIMEType, URI, Name string
		Data                            []byte
	}
	StructuredContent json.RawMessage

	t      testing.TB
	fields map[string]json.RawMessage
}

var outputSchemas = sync.OnceValue(func() map[string]*jsonschema.Resolved {
	schemas := map[string]*jsonschema.Resolved{}
	for _, tool := range tools.List(tools.Config{}) {
		var schema jsonschema.Schema
		err := json.Unmarshal(tool.Output.Schema(offer.Everything), &schema)
		if err == nil {
			schemas[tool.Name], err = schema.Resolve(nil)
		}
		if err != nil {
			panic(err)
		}
	}
	return schemas
})

// CheckResult reads a result, and fails the test unless it fits the tool's output schema and the contract.
func CheckResult(t testing.TB, tool string, text json.RawMessage) *Result {
	t.Helper()
	r := &Result{t: t}
	if json.Unmarshal(text, r) != nil || json.Unmarshal(r.StructuredContent, &r.fields) != nil || len(r.Content) == 0 {
		t.Fatalf("not a tool result: %.300s", text)
	}
	var instance any
	_ = json.Unmarshal(r.StructuredContent, &instance) // It skips a number too large for a float, and goes on.
	if err := outputSchemas()[tool].Validate(instance); err != nil {
		t.Errorf("the result does not fit the output schema: %.300v", err)
	}
	if n := len(utf16.Encode([]rune(r.Text()))); n > 40_000 || n == 0 {
		t.Errorf("the text has %d characters", n)
	}
	if !r.IsError {
		return r
	}
	code := r.Get("code")
	if !slices.Contains(Codes, code) && !strings.HasPrefix(code, "plan_limit_") || "foura_"+r.Get("service") != tool ||
		r.Get("error") == "" || r.Get("hint") == "" || r.Get("retryable") == "" ||
		!slices.Contains([]string{"request", "api", "target", "server"}, r.Get("source")) {
		t.Errorf("the envelope is incomplete: %.500s", r.StructuredContent)
	}
	if !strings.Contains(r.Line(), code) || !strings.Contains(r.Line(), r.Get("hint")) {
		t.Errorf("the text lacks the code or the hint: %.500s", r.Line())
	}
	return r
}

// Text is the first content block.
func (r *Result) Text() string { return r.Content[0].Text }

// Line is the status line.
func (r *Result) Line() string {
	line, _, _ := strings.Cut(r.Text(), "\n")
	return line
}

// Get returns the value at a dotted path: a string's text, other JSON as written, or "" if there is none.
func (r *Result) Get(path string) string {
	name, rest, _ := strings.Cut(path, ".")
	return Lookup(r.fields[name], rest)
}

// Has reports whether a top-level field is there.
func (r *Result) Has(name string) bool { return r.fields[name] != nil }

// Body is the page, whatever the tool calls it.
func (r *Result) Body() string { return r.Get("data") + r.Get("body") }

// Want checks values. Pairs alternate paths and values.
func (r *Result) Want(pairs ...string) *Result {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.Get(pairs[i]); got != pairs[i+1] {
			r.t.Errorf("%s is %.200q, want %.200q, in: %.400s", pairs[i], got, pairs[i+1], r.Line())
		}
	}
	return r
}

// OK stops the test unless the call succeeded, and then checks values as Want does.
func (r *Result) OK(pairs ...string) *Result {
	r.t.Helper()
	if r.IsError {
		r.t.Fatalf("the call failed: %.600s", r.Line())
	}
	return r.Want(pairs...)
}

// Fails stops the test unless the call failed with that code, and then checks values as Want does.
func (r *Result) Fails(code string, pairs ...string) *Result {
	r.t.Helper()
	if !r.IsError || r.Get("code") != code {
		r.t.Fatalf("want %s, got: %.600s", code, r.Line())
	}
	return r.Want(pairs...)
}

// Says checks that the text contains each phrase.
func (r *Result) Says(phrases ...string) *Result {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.Text(), phrase) {
			r.t.Errorf("the text lacks %q: %.600s", phrase, r.Text())
		}
	}
	return r
}

// Lacks checks that no phrase is anywhere in the result.
func (r *Result) Lacks(phrases ...string) *Result {
	r.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(r.Text()+string(r.StructuredContent), phrase) {
			r.t.Errorf("the result has %q: %.600s", phrase, r.StructuredContent)
		}
	}
	return r
}

// Lookup is Get for any JSON.
func Lookup(value json.RawMessage, path string) string {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		var members map[string]json.RawMessage
		var elements []json.RawMessage
		if i, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &elements) == nil && i < len(elements) {
			value = elements[i]
		} else {
			_ = json.Unmarshal(value, &members)
			value = members[step]
		}
	}
	var text string
	if len(value) > 0 && value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}
