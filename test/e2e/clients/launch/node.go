package launch

import (
	"context"
	"os/exec"
	"testing"
	"time"

	"foura-mcp/test/testenv"
)

// Node prepares a Node program that sees nothing of the user's environment.
func Node(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	program := testenv.Node(t)
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.WaitDelay = []string{"HOME=" + t.TempDir(), testenv.NodeCache()}, 5*time.Second
	return command
}
