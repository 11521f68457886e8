package foura

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

var call = &fetch.Call{Service: fetch.Single, Request: &fetch.Request{URL: "https://example.com/"}, Key: "key"}

// start runs an API that speaks HTTP/2, and returns a client that trusts it.
func start(t *testing.T, server *httptest.Server) *Client {
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	return New(Config{Base: server.URL, Roots: roots})
}

func TestTheReplyComesByHTTP2AndGzipAndIsLimitedOnceDecoded(t *testing.T) {
	for _, size := range []int{1000, MaxReplyBytes} {
		var compressed bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
		_, _ = io.WriteString(writer, `{"status":200,"data":"`+strings.Repeat("x", size)+`"}`)
		writer.Close()
		client := start(t, httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.ProtoMajor != 2 || r.Header.Get("Accept-Encoding") != "gzip" {
				t.Errorf("got %s with %v", r.Proto, r.Header)
			}
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(compressed.Bytes())
		})))
		reply, err := client.Fetch(t.Context(), call)
		failure := toolerr.Classify(call, reply, err)
		if size < MaxReplyBytes && (failure != nil || reply.Body.Size() != size) || size == MaxReplyBytes && (failure == nil || failure.Reason != toolerr.ReasonTooLarge) {
			t.Errorf("%d bytes gave %v", size, failure)
		}
	}
}

// Go's HTTP/2 client repeats a request after some resets, though the server may have acted on it.
func TestARequestThatIsResetIsNotSentAgain(t *testing.T) {
	for _, code := range []http2.ErrCode{http2.ErrCodeProtocol, http2.ErrCodeInternal, http2.ErrCodeRefusedStream} {
		var requests atomic.Int32
		server := httptest.NewUnstartedServer(nil)
		server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
			_, _ = io.ReadFull(conn, make([]byte, len(http2.ClientPreface)))
			frames := http2.NewFramer(conn, conn)
			_ = frames.WriteSettings()
			for frame, err := frames.ReadFrame(); err == nil; frame, err = frames.ReadFrame() {
				if data, isData := frame.(*http2.DataFrame); isData && data.StreamEnded() {
					requests.Add(1)
					_ = frames.WriteRSTStream(data.StreamID, code)
				}
			}
		}}
		reply, err := start(t, server).Fetch(t.Context(), call)
		server.CloseClientConnections()
		if failure := toolerr.Classify(call, reply, err); failure == nil || failure.Code != toolerr.UpstreamError || !failure.Sent || requests.Load() != 1 {
			t.Errorf("%v: got %v after %d requests", code, failure, requests.Load())
		}
	}
}
