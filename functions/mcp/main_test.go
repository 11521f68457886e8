package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"foura-mcp/shared/app"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/tools"
	"foura-mcp/test/fake/emulator"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected replies in testdata")

const (
	eventToken = "not-a-real-token"
	// Built binaries get an address in place of this name, which they would look up in DNS.
	eventHost = "example.com"
)

var site = harness.Page(200, "text/html", "<title>Example</title><main><h1>Example</h1><p>A page for the tests.</p></main>")

var payloadURI = regexp.MustCompile(`foura-mcp://payload/[0-9a-f-]{36}`)

// golden is a reply with its body unquoted, so that it can be read and compared.
type golden struct {
	StatusCode int               `json:"statusCode"`
	Headers    map[string]string `json:"headers"`
	Body       json.RawMessage   `json:"body,omitempty"`
}

// checkEvents sends each file in events to a function, and compares the reply with the one in testdata.
func checkEvents(t *testing.T, invoke harness.FunctionURL, host string) {
	files, _ := filepath.Glob("../../events/*")
	if expected, _ := filepath.Glob("testdata/*.json"); len(files) == 0 || len(files) != len(expected) && !*update {
		t.Fatalf("%d events have %d expected replies", len(files), len(expected))
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			event, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			text, err := invoke(t.Context(), bytes.ReplaceAll(event, []byte(eventHost), []byte(host)))
			var reply events.LambdaFunctionURLResponse
			if err != nil || json.Unmarshal(text, &reply) != nil {
				t.Fatalf("got %s, %v", text, err)
			}
			if !payloadURI.Match(event) {
				reply.Body = payloadURI.ReplaceAllString(reply.Body, "foura-mcp://payload/ID")
			}
			var got bytes.Buffer
			encoder := json.NewEncoder(&got)
			encoder.SetEscapeHTML(false)
			encoder.SetIndent("", "  ")
			if err := encoder.Encode(golden{reply.StatusCode, reply.Headers, []byte(strings.ReplaceAll(reply.Body, host, eventHost))}); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join("testdata", filepath.Base(file))
			if *update {
				err = os.WriteFile(path, got.Bytes(), 0o644)
			}
			if want, _ := os.ReadFile(path); err != nil || !bytes.Equal(got.Bytes(), want) {
				t.Errorf("the reply differs from %s; if that is intended, run `make docs`. Got:\n%.3000s", path, &got)
			}
		})
	}
}

func inProcess(t *testing.T, env map[string]string, log io.Writer) harness.FunctionURL {
	return newHandler(app.Config{Getenv: func(name string) string { return env[name] },
		Log: calllog.NewLambda(log, "foura-mcp-test"), Network: harness.Network(t, site)}).Invoke
}

func variables(t *testing.T, api *mockapi.API) map[string]string {
	return map[string]string{"FOURA_API_BASE": api.Base, "FOURA_API_KEY": mockapi.Key, "FOURA_MCP_PAYLOADS_DIR": t.TempDir(),
		"FOURA_MCP_TOKENS": "example:" + eventToken, "FOURA_MCP_ALLOWED_HOSTS": harness.FunctionHost}
}

// searchProvider returns the setting for a provider that finds the one page at host.
func searchProvider(t *testing.T, host string) string {
	return mocksearch.SearXNG(t, mocksearch.Page{Title: "Example", URL: "https://" + host + "/", Snippet: "A page for the tests."}).Setting
}

func clientOf(t *testing.T, function harness.FunctionURL) *harness.Client {
	client := harness.NewClient(t, "https://"+harness.FunctionHost+"/mcp").As(eventToken)
	client.HTTP = function
	return client
}

func TestEvents(t *testing.T) {
	env := variables(t, mockapi.Start(t, site))
	env["FOURA_MCP_SEARCH"] = searchProvider(t, eventHost)
	checkEvents(t, inProcess(t, env, io.Discard), eventHost)
}

func TestEveryToolHasAnEvent(t *testing.T) {
	for _, tool := range tools.List(tools.Config{}) {
		event, err := os.ReadFile("../../events/call-" + strings.TrimPrefix(tool.Name, "foura_") + ".json")
		if name := harness.Lookup([]byte(harness.Lookup(event, "body")), "params.name"); name != tool.Name {
			t.Errorf("the event for %s calls %q: %v", tool.Name, name, err)
		}
	}
}

func startEmulator(t *testing.T, env []string) *emulator.Function {
	function, err := emulator.Start(testenv.Program(t, emulator.Program), testenv.Bootstrap(t), env, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(function.Stop)
	return function
}

func TestEventsInTheEmulatorWithSettingsFromSSM(t *testing.T) {
	aws := localaws.Start(t)
	aws.Set("api-key", mockapi.Key+"\n")
	aws.Set("client-tokens", "example:"+eventToken)
	aws.Set("allowed-hosts", harness.FunctionHost+",")
	aws.Set("search", searchProvider(t, harness.PublicIP))
	function := startEmulator(t, append(aws.Env(), "FOURA_MCP_SSM_PREFIX="+aws.Prefix,
		"FOURA_API_BASE="+mockapi.Start(t, site).Base, "FOURA_MCP_PAYLOADS_BUCKET="+aws.NewBucket()))
	checkEvents(t, function.Invoke, harness.PublicIP)
	if reads := aws.SSMReads.Load(); reads != 1 {
		t.Errorf("SSM was read %d times", reads)
	}
}

func TestTheVariablesFileNeedsNoAWSAndIsDeclaredInTheTemplate(t *testing.T) {
	env, err := emulator.ReadVariables("local-env.json")
	template, _ := os.ReadFile("../../template.yaml")
	for _, variable := range env {
		if name, _, _ := strings.Cut(variable, "="); !bytes.Contains(template, []byte("  "+name+": ")) {
			t.Errorf("sam local invoke would drop %s", name)
		}
	}
	if err != nil || !slices.Contains(env, "FOURA_MCP_SSM_PREFIX=") {
		t.Fatalf("got %v, %v", env, err)
	}
	clientOf(t, startEmulator(t, env).Invoke).Call("foura_read", `{"url":"http://127.0.0.1/"}`).Fails("ssrf_blocked")
}

func TestABadEnvironmentIsA503ThatNamesIt(t *testing.T) {
	got := clientOf(t, inProcess(t, map[string]string{"FOURA_MCP_BACKEND": "other"}, io.Discard)).Request("ping", "{}")
	if got.Status != http.StatusServiceUnavailable || !strings.Contains(got.Error.Message, "FOURA_MCP_BACKEND") {
		t.Errorf("got %d %s", got.Status, got.Body)
	}
}

func TestResultsAroundLambdasLimitArriveOrAreStored(t *testing.T) {
	api := mockapi.Start(t, nil)
	client := clientOf(t, inProcess(t, variables(t, api), io.Discard))
	// A quote takes four bytes once it is escaped twice.
	for quotes, wantStored := range map[int]bool{1_520_000: false, 1_540_000: true} {
		api.Script(mockapi.Reply(200, `{"status":200,"data":"`+strings.Repeat(`\"`, quotes)+`"}`))
		result := client.Call("foura_single", `{"url":%q}`, harness.Site).OK()
		if result.Has("offloaded_resource_uri") != wantStored || !wantStored && len(result.Body()) != quotes {
			t.Errorf("%d quotes: %.300s", quotes, result.StructuredContent)
		}
	}
	batch := "[" + strings.Repeat(harness.ToolCall(1, "foura_single", harness.Target("", harness.Site))+",", 99) + harness.Message(2, "tools/list", "{}") + "]"
	api.Script(mockapi.Reply(200, `{"status":200,"data":"`+strings.Repeat(`\u0001`, 50_000)+`"}`))
	if got := client.Post(batch); harness.Lookup([]byte(got.Body), "98.result.structuredContent.size_bytes") != "50000" {
		t.Errorf("a full batch gave %d %.300s", got.Status, got.Body)
	}
}

func TestEachCallLogsOneLineWithMetrics(t *testing.T) {
	var log bytes.Buffer
	event, _ := os.ReadFile("../../events/call-read.json")
	ctx := lambdacontext.NewContext(t.Context(), &lambdacontext.LambdaContext{AwsRequestID: "invocation-1"})
	if _, err := inProcess(t, variables(t, mockapi.Start(t, site)), &log)(ctx, event); err != nil || strings.Count(log.String(), "\n") != 1 {
		t.Fatalf("got %s, %v", &log, err)
	}
	field := func(path string) string { return harness.Lookup(log.Bytes(), path) }
	for path, want := range map[string]string{"token": "example", "tool": "foura_read", "host": eventHost, "code": "ok", "status": "200", "bytes": "79",
		"credits": "2", "request_id": mockapi.RequestID, "lambda_request_id": "invocation-1", "errors": "0",
		field("_aws.CloudWatchMetrics.0.Dimensions.0.0"): "foura-mcp-test"} {
		if got := field(path); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	var metrics []struct{ Name string }
	if err := json.Unmarshal([]byte(field("_aws.CloudWatchMetrics.0.Metrics")), &metrics); err != nil || len(field("_aws.Timestamp")) != 13 {
		t.Fatalf("got %s, %v", &log, err)
	}
	for _, metric := range metrics {
		if value := field(metric.Name); value == "" || strings.Trim(value, "0123456789") != "" {
			t.Errorf("the metric %s is %q", metric.Name, value)
		}
	}
}
