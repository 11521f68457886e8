package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"foura-mcp/test/testenv"
)

// Node prepares a Node program that sees nothing of the user's environment.
func Node(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	program := testenv.Program(t, "node")
	var major int
	version, _ := exec.Command(program, "--version").Output()
	if _, err := fmt.Sscanf(string(version), "v%d", &major); err != nil || major < 22 {
		testenv.Missing(t, "Node is older than version 22")
	}
	if _, err := os.Stat("node_modules"); err != nil {
		testenv.Missing(t, "this package's node_modules is missing")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.WaitDelay = []string{"HOME=" + t.TempDir()}, 5*time.Second
	return command
}
