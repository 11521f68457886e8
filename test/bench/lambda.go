package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"foura-mcp/shared/server/funcurl"
	"foura-mcp/test/harness"
	"foura-mcp/test/original/pipe"
	"foura-mcp/test/testenv"
)

// A runtimeAPI is the part of Lambda that a function talks to, with none of the emulator's overhead:
// https://docs.aws.amazon.com/lambda/latest/dg/runtimes-api.html
type runtimeAPI struct {
	sample   events.LambdaFunctionURLRequest
	events   chan []byte
	answered chan error
	reply    bytes.Buffer
	exited   <-chan struct{}
}

func (s *server) overRuntimeAPI() error {
	api := &runtimeAPI{events: make(chan []byte, 1), answered: make(chan error, 1), exited: s.exited}
	sample, err := os.ReadFile(filepath.Join(testenv.Root(), "events", "call-single.json"))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(sample, &api.sample); err != nil {
		return err
	}
	listener, err := listen()
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /2018-06-01/runtime/invocation/next", api.next)
	routes.HandleFunc("POST /2018-06-01/runtime/invocation/{id}/{outcome}", api.answer)
	go func() { _ = http.Serve(listener, routes) }() // It ends with the process.
	s.process.Env = append(s.process.Env, "AWS_LAMBDA_RUNTIME_API="+listener.Addr().String(), "AWS_LAMBDA_FUNCTION_NAME=bench",
		"AWS_LAMBDA_FUNCTION_MEMORY_SIZE="+strconv.Itoa(testenv.LambdaMemory()))
	s.connect = func() (link, error) { return api, nil }
	return nil
}

func (a *runtimeAPI) next(w http.ResponseWriter, r *http.Request) {
	select {
	case event := <-a.events:
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", a.sample.RequestContext.RequestID)
		w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(time.Now().Add(pipe.Patience).UnixMilli(), 10))
		w.Header().Set("Content-Length", strconv.Itoa(len(event)))
		_, _ = w.Write(event) // Exchange notices a function that is gone.
	case <-r.Context().Done():
	}
}

func (a *runtimeAPI) answer(w http.ResponseWriter, r *http.Request) {
	a.reply.Reset()
	_, err := a.reply.ReadFrom(r.Body)
	if r.PathValue("outcome") != "response" {
		err = fmt.Errorf("invoke error: %.300s", a.reply.Bytes())
	}
	w.WriteHeader(http.StatusAccepted)
	a.answered <- err
}

func (a *runtimeAPI) wrap(message string) []byte {
	event := a.sample
	event.Body, event.Headers["content-length"], event.Headers["authorization"] = message, strconv.Itoa(len(message)), "Bearer "+harness.Token
	text, _ := json.Marshal(event) // It holds only strings.
	return text
}

func (a *runtimeAPI) Exchange(event []byte) ([]byte, error) {
	a.events <- event
	select {
	case err := <-a.answered:
		return a.reply.Bytes(), err
	case <-a.exited:
		return nil, errExited
	case <-time.After(pipe.Patience):
		return nil, errors.New("no answer")
	}
}

func (*runtimeAPI) unwrap(reply []byte) ([]byte, error) {
	if len(reply) > funcurl.MaxReplyBytes {
		return nil, fmt.Errorf("the reply's %d bytes are over Lambda's limit", len(reply))
	}
	var response events.LambdaFunctionURLResponse
	err := json.Unmarshal(reply, &response)
	return []byte(response.Body), err
}

func (*runtimeAPI) close() {}
