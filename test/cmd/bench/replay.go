package main

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"time"
)

// A replay asks a handler once for each distinct request, and from then on answers with one write
// of the same bytes. That leaves the cores to the server under test.
type replay struct {
	handler http.Handler
	// delay is added to every answer.
	delay   time.Duration
	replies sync.Map
}

// startReplay returns the value for FOURA_API_BASE.
func startReplay(handler http.Handler, delay time.Duration) (string, error) {
	listener, err := listen()
	if err != nil {
		return "", err
	}
	r := &replay{handler: handler, delay: delay}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go r.serve(conn)
		}
	}()
	return "http://" + listener.Addr().String() + "/api", nil
}

func listen() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") }

func (r *replay) serve(conn net.Conn) {
	defer conn.Close()
	for in := bufio.NewReader(conn); ; {
		request, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return
		}
		due := time.Now().Add(r.delay)
		reply := r.reply(request, body)
		time.Sleep(time.Until(due))
		if _, err := conn.Write(reply); err != nil {
			return
		}
	}
}

// timeLeft differs between requests that are otherwise the same.
var timeLeft = regexp.MustCompile(`"timeout_ms":\d+`)

func (r *replay) reply(request *http.Request, body []byte) []byte {
	key := [...]string{request.URL.Path, request.Header.Get("X-Api-Key"), request.Header.Get("Accept-Encoding"),
		string(timeLeft.ReplaceAll(body, nil))}
	if reply, ok := r.replies.Load(key); ok {
		return reply.([]byte)
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	recorder := httptest.NewRecorder()
	r.handler.ServeHTTP(recorder, request)
	response := recorder.Result()
	defer response.Body.Close()
	response.ContentLength = int64(recorder.Body.Len())
	var wire bytes.Buffer
	_ = response.Write(&wire) // Memory to memory.
	r.replies.Store(key, wire.Bytes())
	return wire.Bytes()
}
