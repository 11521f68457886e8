//go:build linux

package faults

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/testenv"
)

// processStatus returns what the kernel says of a process under that name, or "" once it has gone.
func processStatus(process *os.Process, name string) (word string) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	_, value, _ := strings.Cut(string(text), "\n"+name+":")
	_, _ = fmt.Sscan(value, &word)
	return word
}

func peakMiB(server *launch.Server) int {
	kiB, _ := strconv.Atoi(processStatus(server.Process, "VmHWM"))
	return kiB >> 10
}

// capMemory kills the server, as Lambda would, once it holds more than the template gives the function.
// Serve and stdio are told of no limit, so they get twice that: the collector lets a heap double.
func capMemory(t *testing.T, server *launch.Server) *launch.Server {
	limit := testenv.LambdaMemory()
	if isLambda := server.Exited == nil; !isLambda {
		limit *= 2
	}
	watched := make(chan int)
	go func() {
		peak := 0
		for last := false; !last && peak <= limit; time.Sleep(25 * time.Millisecond) {
			last = t.Context().Err() != nil
			peak = max(peak, peakMiB(server))
		}
		if peak > limit {
			_ = server.Process.Kill()
		}
		watched <- peak
	}()
	t.Cleanup(func() {
		peak := <-watched
		if t.Logf("peak memory: %d MiB", peak); peak > limit || peak == 0 {
			t.Errorf("the peak was %d MiB, and the cap is %d", peak, limit)
		}
	})
	return server
}
