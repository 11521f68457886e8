//go:build linux

package faults

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"foura-mcp/shared/app"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/config/awsclient"
	"foura-mcp/shared/fetch/netguard"
	"foura-mcp/shared/server/funcurl"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

// A peer is an HTTP server in memory, whose answers a test scripts.
type peer struct {
	// requests counts those that arrived, and active those not yet answered or dropped.
	requests, active atomic.Int64
	handler          atomic.Pointer[http.HandlerFunc]
	pipes            *harness.Pipes
}

func startPeer(t *testing.T, handler http.HandlerFunc) *peer {
	p := new(peer)
	p.script(handler)
	p.pipes = harness.ServePipes(t, p)
	return p
}

// script sets how the peer answers. With nil it refuses connections.
func (p *peer) script(handler http.HandlerFunc) { p.handler.Store(&handler) }

func (p *peer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.requests.Add(1)
	p.active.Add(1)
	defer p.active.Add(-1)
	body, _ := io.ReadAll(r.Body) // A pipe has no buffer, so the sender would wait for this.
	r.Body = io.NopCloser(bytes.NewReader(body))
	(*p.handler.Load())(w, r)
}

func (p *peer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if *p.handler.Load() == nil {
		return nil, &net.OpError{Op: "dial", Err: net.ErrClosed}
	}
	return p.pipes.Dial(ctx, network, address)
}

// A simulation is the real server and its peers, on a fake clock.
type simulation struct {
	*harness.Client
	t         *testing.T
	transport string
	// upstream plays the FourA API, the search provider, or the site on the built-in engine.
	upstream, aws *peer
	log           harness.Buffer
	// functionTimeout is what Lambda gives each invocation.
	functionTimeout time.Duration
}

var everyTransport = []string{"serve", "stdio", "lambda"}

// simulate runs a test on each transport. Variables are NAME=value.
func simulate(t *testing.T, transports, variables []string, test func(*simulation)) {
	for _, transport := range transports {
		t.Run(transport, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(newSimulation(t, transport, variables)) })
		})
	}
}

func newSimulation(t *testing.T, transport string, variables []string) *simulation {
	s := &simulation{t: t, transport: transport, Client: harness.NewClient(t, "http://localhost/mcp"), functionTimeout: 200 * time.Second,
		upstream: startPeer(t, healthy), aws: startPeer(t, nil)}
	env := map[string]string{"FOURA_API_BASE": "http://localhost/api", "FOURA_API_KEY": mockapi.Key,
		"FOURA_MCP_TOKENS": "tester:" + harness.Token, "FOURA_MCP_PAYLOADS_DIR": t.TempDir()}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	resolve := func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr(harness.PublicIP)}, nil
	}
	log := calllog.NewText(&s.log)
	config := app.Config{Getenv: func(name string) string { return env[name] }, Log: log,
		AWS: clientsOf(s.aws), Network: netguard.Config{Resolve: resolve, Dial: s.upstream.dial}}
	if transport == "lambda" {
		config.Freezes, config.Limit = true, present.Limit{Bytes: funcurl.MaxReplyBytes, Quoted: true}
	}
	server, err := app.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)

	switch transport {
	case "serve":
		s.HTTP = &http.Transport{DialContext: startPeer(t, server.ServeHTTP).dial}
	case "stdio":
		s.HTTP = stdioSessions{server}
	case "lambda":
		s.HTTP = harness.FunctionURL(func(ctx context.Context, event []byte) ([]byte, error) {
			ctx, cancel := context.WithTimeout(ctx, s.functionTimeout)
			defer cancel()
			reply, err := funcurl.Handler{HTTP: server, Log: log}.Invoke(ctx, event)
			return bytes.Clone(reply), cmp.Or(ctx.Err(), err)
		})
	}
	return s
}

// clientsOf returns the server's own AWS clients, with their retries, connected to a peer.
func clientsOf(p *peer) *awsclient.Clients {
	clients := awsclient.New(awsconfig.WithBaseEndpoint("http://localhost"), awsconfig.WithRegion("us-east-1"),
		awsconfig.WithCredentialsProvider(credentials.NewStaticCredentialsProvider("test", "test", "")),
		awsconfig.WithSharedConfigFiles([]string{}), awsconfig.WithSharedCredentialsFiles([]string{}))
	own, inMemory := *clients, &http.Client{Transport: &http.Transport{DialContext: p.dial}}
	clients.SSM = func() (*ssm.Client, error) {
		client, err := own.SSM()
		return ssm.New(client.Options(), func(o *ssm.Options) { o.HTTPClient = inMemory }), err
	}
	clients.S3 = func() (*s3.Client, error) {
		client, err := own.S3()
		return s3.New(client.Options(), func(o *s3.Options) { o.HTTPClient = inMemory }), err
	}
	clients.DynamoDB = func() (*dynamodb.Client, error) {
		client, err := own.DynamoDB()
		return dynamodb.New(client.Options(), func(o *dynamodb.Options) { o.HTTPClient = inMemory }), err
	}
	return clients
}

// stdioSessions sends each request as the only line of a stdio session.
type stdioSessions struct{ server *app.App }

func (s stdioSessions) RoundTrip(r *http.Request) (*http.Response, error) {
	var out bytes.Buffer
	err := s.server.ServeStdio(r.Context(), io.MultiReader(r.Body, strings.NewReader("\n")), &out)
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(&out)}, err
}

// takes checks the time on the fake clock. Least and most differ only where the server adds jitter.
func (s *simulation) takes(least, most time.Duration, what string, do func()) {
	s.t.Helper()
	start := time.Now()
	do()
	if took := time.Since(start); took < least || took > most {
		s.t.Errorf("%s took %v, want from %v to %v", what, took, least, most)
	}
}

func (s *simulation) takesExactly(due time.Duration, what string, do func()) {
	s.t.Helper()
	s.takes(due, due, what, do)
}

// wantUpstreamIdle checks that every request upstream has ended, with no more time passing.
func (s *simulation) wantUpstreamIdle() {
	s.t.Helper()
	synctest.Wait()
	if active := s.upstream.active.Load(); active > 0 {
		s.t.Errorf("%d requests upstream were not dropped", active)
	}
}

// startCall sends a message, and returns once the server is waiting on something.
func (s *simulation) startCall(message string) (hangUp func()) {
	ctx, hangUp := context.WithCancel(s.t.Context())
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, strings.NewReader(message))
	request.Header = http.Header{"X-Api-Key": {s.Token}, "Content-Type": {"application/json"}}
	go func() {
		if response, err := s.HTTP.RoundTrip(request); err == nil {
			response.Body.Close()
		}
	}()
	synctest.Wait()
	return hangUp
}
