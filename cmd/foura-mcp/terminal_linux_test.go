package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// openTerminal returns the user's end of a pseudo-terminal, and the program's.
func openTerminal(t *testing.T) (user, program *os.File) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	must(unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(user.Fd()), unix.TIOCGPTN)
	must(err)
	program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	t.Cleanup(func() { user.Close(); program.Close() })
	return user, program
}

// screen closes the program's end, and returns all that the user saw.
func screen(user, program *os.File) string {
	program.Close()
	text, _ := io.ReadAll(user) // A terminal ends with EIO.
	return string(text)
}

func awaitEcho(t *testing.T, terminal *os.File, on bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if state, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS); err == nil && (state.Lflag&unix.ECHO != 0) == on {
			return
		}
	}
	t.Fatalf("echo never became %v", on)
}

func TestPromptHidesTheKeyAndSurvivesAnInterrupt(t *testing.T) {
	sh, aws, _ := newAccount(t)
	user, program := openTerminal(t)
	sh.input = program

	p := sh.start("key", "set")
	awaitEcho(t, program, false)
	p.signal(syscall.SIGINT)
	p.wait().fails("interrupted")
	awaitEcho(t, program, true)

	p = sh.start("key", "set")
	awaitEcho(t, program, false)
	fmt.Fprintln(user, "s3cret")
	p.wait().passes("Stored").find("FourA API key")
	if shown := screen(user, program); strings.Contains(shown, "s3cret") || aws.Get("api-key") != "s3cret" {
		t.Errorf("showed %q and stored %q", shown, aws.Get("api-key"))
	}
}

func TestReadGivesATerminalOnlyText(t *testing.T) {
	user, program := openTerminal(t)
	read := func(contentType, body string) *process {
		p := newShell(t).command(testenv.Command(t), "read", harness.Serve(t, harness.Page(http.StatusOK, contentType, body)))
		p.Stdout = program
		return p.start().wait()
	}
	read("text/plain", "A long and calm line of text, then \x1b[2J and more.").passes()
	read("image/gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00;").fails("redirect the output to a file")
	if shown := screen(user, program); shown != "A long and calm line of text, then [2J and more.\r\n" {
		t.Errorf("showed %q", shown)
	}
}

func TestCrawlShowsProgressOnATerminal(t *testing.T) {
	user, program := openTerminal(t)
	site := millSite(t)
	p := newShell(t).command(testenv.Command(t), "crawl", site)
	p.Stderr = program
	p.start().wait().passes("Hoist")
	if shown := screen(user, program); !strings.Contains(shown, "\r\x1b[KPage 1: "+site) || !strings.Contains(shown, "\r\x1b[K\r\nPages read: 3") {
		t.Errorf("showed %q", shown)
	}
}
