package clientconfig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/test/testenv"
)

func TestClients(t *testing.T) {
	var got strings.Builder
	for _, client := range (Endpoint{URL: "https://mcp.example.com/mcp", Token: "TOKEN"}).Clients() {
		fmt.Fprintf(&got, "# %s\n%s\n", client.Name, client.Text)
	}
	if want, err := os.ReadFile("testdata/clients.txt"); err != nil || got.String() != string(want) {
		t.Errorf("differs from testdata/clients.txt (%v):\n%s", err, got.String())
	}
	if args := (Endpoint{URL: "http://10.0.0.2:3076/mcp"}).mcpRemote().Args; !slices.Contains(args, "--allow-http") {
		t.Errorf("mcp-remote would refuse %q", args)
	}
}

func TestClientsOutwaitTheFunction(t *testing.T) {
	template, err := os.ReadFile(filepath.Join(testenv.Root(), "template.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	seconds, _ := strconv.ParseFloat(string(regexp.MustCompile(`\n +Timeout: (\d+)`).FindSubmatch(template)[1]), 64)
	if callTimeout.Seconds() <= seconds {
		t.Errorf("clients wait %v, and the function may run for %v s", callTimeout, seconds)
	}
	if text := (Endpoint{}).JSON(); !strings.Contains(text, fmt.Sprint(`"timeout": `, callTimeout.Milliseconds())) {
		t.Errorf("what serve prints has no timeout: %s", text)
	}
}

func TestShellWord(t *testing.T) {
	const word = `http://[::1]/it's $HOME "here"`
	if got, err := exec.Command(testenv.Program(t, "sh"), "-c", "printf %s "+shellWord(word)).Output(); err != nil || string(got) != word {
		t.Errorf("the shell read %q, %v", got, err)
	}
}

func TestParseURL(t *testing.T) {
	for text, want := range map[string]string{
		"https://a.example/mcp":         "https://a.example/mcp",
		"HTTPS://a.example/\r\n":        "https://a.example/mcp",
		"a.example/mcp/#top":            "https://a.example/mcp",
		"https://a.example//mcp":        "https://a.example/mcp",
		"a.example:8443/tools":          "https://a.example:8443/tools/mcp",
		"http://box":                    "http://box/mcp",
		"localhost:3076":                "http://localhost:3076/mcp",
		"[::1]:3076":                    "http://[::1]:3076/mcp",
		"https://127.0.0.1":             "https://127.0.0.1/mcp",
		"":                              "",
		"fmcp_s3cret":                   "",
		"ftp://a.example":               "",
		"https://me:s3cret@a.example":   "",
		"https://a.example/mcp?s3cret":  "",
		"https://a.example:s3cret/mcp/": "",
	} {
		switch got, err := ParseURL(text); {
		case err != nil && (want != "" || strings.Contains(err.Error(), "s3cret")):
			t.Errorf("%q: %v", text, err)
		case err == nil && got.String() != want:
			t.Errorf("%q gave %s, want %q", text, got, want)
		}
	}
}
