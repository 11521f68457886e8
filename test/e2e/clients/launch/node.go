package launch

import (
	"context"
	"os/exec"
	"testing"
	"time"

	"foura-mcp/test/testenv"
)

// Node prepares a Node program that sees nothing of the user's environment, and ends with the test.
func Node(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	t.Cleanup(cancel)
	command := NodeCommand(ctx, t, args...)
	command.Env = append(command.Env, "HOME="+t.TempDir())
	return command
}

// NodeCommand is Node for a program that may outlive the test. The caller gives it a HOME.
func NodeCommand(ctx context.Context, t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(ctx, testenv.Node(t), args...)
	command.Env, command.WaitDelay = []string{testenv.NodeCache()}, 5*time.Second
	return command
}
