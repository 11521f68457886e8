package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"foura-mcp/test/e2e/original/pipe"
)

// A link carries one request at a time. Only Exchange is timed.
type link interface {
	wrap(message string) []byte
	// Exchange returns a reply that is valid until the next call.
	Exchange(request []byte) ([]byte, error)
	close()
}

const protocolVersion = "2025-11-25"

var errExited = errors.New("the process exited")

type stdioLink struct{ *pipe.Pipe }

func (stdioLink) wrap(message string) []byte { return []byte(message + "\n") }
func (stdioLink) close()                     {}

// An httpLink is one kept-alive connection. It spares the goroutines and buffers of an http.Client.
type httpLink struct {
	conn       net.Conn
	in         *bufio.Reader
	credential string
	body       bytes.Buffer
}

// dialHTTP waits for the server to listen.
func dialHTTP(address *net.TCPAddr, credential string, exited <-chan struct{}) (link, error) {
	for deadline := time.Now().Add(pipe.Patience); ; nap(200 * time.Microsecond) {
		conn, err := net.DialTCP("tcp", nil, address)
		if err == nil {
			return &httpLink{conn: conn, in: bufio.NewReader(conn), credential: credential}, nil
		}
		select {
		case <-exited:
			return nil, errExited
		default:
		}
		if time.Now().After(deadline) {
			return nil, err
		}
	}
}

func (l *httpLink) wrap(message string) []byte {
	return fmt.Appendf(nil, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n"+
		"Accept: application/json, text/event-stream\r\nMcp-Protocol-Version: %s\r\nContent-Length: %d\r\n\r\n%s",
		l.conn.RemoteAddr(), l.credential, protocolVersion, len(message), message)
}

func (l *httpLink) Exchange(request []byte) ([]byte, error) {
	if err := l.conn.SetDeadline(time.Now().Add(pipe.Patience)); err != nil {
		return nil, err
	}
	if _, err := l.conn.Write(request); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(l.in, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	l.body.Reset()
	_, err = l.body.ReadFrom(response.Body)
	// The original answers with a stream of one event.
	return bytes.TrimPrefix(l.body.Bytes(), []byte("event: message\ndata: ")), err
}

func (l *httpLink) close() { l.conn.Close() }
