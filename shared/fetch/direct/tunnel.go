package direct

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/proxy"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

func (r route) connectToProxy(ctx context.Context) (net.Conn, error) {
	conn, err := r.dialProxy(ctx, "tcp", r.proxy.Host)
	if err != nil || r.proxy.Scheme != "https" {
		return conn, fromProxy(err)
	}
	secure := tls.Client(conn, &tls.Config{RootCAs: r.roots, ServerName: r.proxy.Hostname()})
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, fromProxy(err)
	}
	return secure, nil
}

func (r route) tunnel(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := r.connectToProxy(ctx)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer stop()
	if r.proxy.Scheme == "socks5" {
		err = r.askSOCKS(conn, network, address)
	} else {
		err = r.askHTTP(conn, address)
	}
	if err != nil {
		conn.Close()
		return nil, fromProxy(err)
	}
	return conn, nil
}

// openConn hands the SOCKS library a connection that is already made.
type openConn struct{ net.Conn }

func (c openConn) Dial(string, string) (net.Conn, error) { return c.Conn, nil }

func (r route) askSOCKS(conn net.Conn, network, address string) error {
	dialer, err := proxy.FromURL(r.proxy, openConn{conn})
	if err == nil {
		_, err = dialer.Dial(network, address)
	}
	return err
}

func (r route) askHTTP(conn net.Conn, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address,
		Header: http.Header{"User-Agent": {userAgent}}}
	if r.proxy.User != nil {
		request.Header.Set("Proxy-Authorization", basicAuth(r.proxy.User))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// Buffering loses nothing, because the target says nothing until it is spoken to.
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, 64<<10)), request) //nolint:bodyclose // Its body is the tunnel.
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return proxyRefusal(response.StatusCode)
	}
	return nil
}

func basicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

// A proxyError is a failure on the way to the target. It names neither the proxy nor its password.
type proxyError string

const errUntrustedProxy proxyError = "its certificate is not trusted"

func (e proxyError) Error() string { return "the proxy failed: " + string(e) }

func proxyRefusal(status int) error {
	return proxyError(fmt.Sprintf("it answered HTTP %d %s", status, http.StatusText(status)))
}

func fromProxy(err error) error {
	_, isGuards := errors.AsType[*toolerr.Error](err)
	if _, isKnown := errors.AsType[proxyError](err); err == nil || isKnown || isGuards {
		return err
	}
	if _, isCertificate := errors.AsType[*tls.CertificateVerificationError](err); isCertificate {
		return errUntrustedProxy
	}
	return proxyError(fetch.RootCause(err).Error())
}
