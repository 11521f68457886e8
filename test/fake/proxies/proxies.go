// Package proxies runs real proxy servers on loopback: tinyproxy and microsocks.
package proxies

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/testenv"
)

// Password is what every proxy asks for.
const Password = "proxy-s3cret"

// Options set up a proxy.
type Options struct {
	// From is the loopback address that targets see. Zero means 127.0.0.1.
	From string
}

// HTTP starts tinyproxy and returns its URL, password included.
func HTTP(t testing.TB, options Options) string {
	t.Helper()
	program, port, file := testenv.Program(t, "tinyproxy"), freePort(t), filepath.Join(t.TempDir(), "tinyproxy.conf")
	settings := fmt.Sprintf("Listen 127.0.0.1\nPort %s\nBind %s\nBasicAuth user %s\nLogLevel Critical\nTimeout 30\n", port, cmp.Or(options.From, "127.0.0.1"), Password)
	if err := os.WriteFile(file, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	return start(t, "http", port, exec.Command(program, "-d", "-c", file))
}

// SOCKS starts microsocks and returns its URL, password included.
func SOCKS(t testing.TB, options Options) string {
	t.Helper()
	program, port := testenv.Program(t, "microsocks"), freePort(t)
	return start(t, "socks5", port, exec.Command(program, "-i", "127.0.0.1", "-p", port, "-b", cmp.Or(options.From, "127.0.0.1"), "-u", "user", "-P", Password))
}

func freePort(t testing.TB) string {
	address, err := testenv.FreeAddress()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimPrefix(address, "127.0.0.1:")
}

func start(t testing.TB, scheme, port string, process *exec.Cmd) string {
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
	address := "127.0.0.1:" + port
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return scheme + "://user:" + Password + "@" + address
		}
	}
	t.Fatalf("%s did not start", process.Path)
	return ""
}
