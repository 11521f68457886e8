package jq

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/toolerr"
)

// timeLimit leaves half a second of five for the rest of the call. Only tests change it.
var timeLimit = 4500 * time.Millisecond

const (
	// A worker first gets leastMemory and memoryFactor times its input, which is enough for nearly every program.
	leastMemory, memoryFactor = 24 << 20, 12
	// The output may have leastOutput bytes and twice as many as the input, up to mostOutput.
	leastOutput, mostOutput = 4 << 20, 32 << 20
	weighEvery              = 2 * time.Millisecond
)

// mostMemory leaves room for the server, which holds the input, its source and the output.
func (j job) mostMemory(ctx context.Context) int {
	const most = 224 << 20
	return max(leastMemory, min(most, int(memory.From(ctx).ProcessSize())*5/8-2*j.InputSize))
}

var (
	errMemory = errors.New("over the memory limit")
	errTime   = errors.New("over the time limit")
)

// inWorker does a job. One that outgrows its first allowance of memory is done again with the most there is.
func inWorker(ctx context.Context, j job, input []byte) (Result, error) {
	// The call keeps a quarter of its time for storing the input and for the reply.
	if deadline, has := ctx.Deadline(); has {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)*3/4)
		defer cancel()
	}
	j.InputSize, j.OutputLimit = len(input), min(leastOutput+2*len(input), mostOutput)
	j.Memory, j.Time = min(leastMemory+memoryFactor*len(input), j.mostMemory(ctx)), timeLimit
	result, took, err := j.attempt(ctx, input)
	if errors.Is(err, errMemory) && j.Memory < j.mostMemory(ctx) {
		j.Memory, j.Time = j.mostMemory(ctx), j.Time-took
		var again time.Duration
		result, again, err = j.attempt(ctx, input)
		took += again
	}
	switch {
	case errors.Is(err, errMemory):
		err = toolerr.Invalid("%s was stopped at its limit of %d MiB of memory", j.name(), j.Memory>>20).
			Because(toolerr.ReasonTooLarge).Then(lighterHint)
	case errors.Is(err, errTime):
		err = toolerr.Invalid("%s was stopped at its time limit, after %.1f s", j.name(), took.Seconds()).
			Because(toolerr.ReasonTimeout).Then(lighterHint)
	}
	return result, err
}

const lighterHint = "Call foura_read with offloaded_resource_uri as url and a lighter jq: " +
	"one that starts with .[] or map takes a long list one element at a time."

func (j job) name() string {
	if j.IsYAML {
		return "Reading the YAML"
	}
	return "jq"
}

// attempt runs one worker, once there is memory for it. It also returns how long the worker ran.
func (j job) attempt(ctx context.Context, input []byte) (result Result, took time.Duration, err error) {
	arena := memory.From(ctx)
	if err := arena.Reserve(ctx, j.Memory+2*j.OutputLimit); err != nil {
		return result, 0, err
	}
	defer func() { arena.Settle(len(result.Text)) }()
	if j.Memory == j.mostMemory(ctx) {
		// The collector knows nothing of the worker, and would keep garbage in the memory that it needs.
		debug.FreeOSMemory()
	}
	start := time.Now()
	result, err = j.run(ctx, input)
	return result, time.Since(start), err
}

func (j job) run(ctx context.Context, input []byte) (Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(j.Time, func() { stop(errTime) }).Stop()

	worker := exec.CommandContext(ctx, ownProgram(), workerArgument)
	worker.Env = []string{"TZ=UTC", "GOMAXPROCS=2", "GOTRACEBACK=none"}
	order, _ := json.Marshal(j) // Its fields are plain.
	worker.Stdin = io.MultiReader(bytes.NewReader(append(order, '\n')), bytes.NewReader(input))
	var output, remarks bytes.Buffer
	worker.Stdout, worker.Stderr = &output, &remarks
	if err := worker.Start(); err != nil && ctx.Err() == nil {
		return Result{}, toolerr.New(toolerr.ServiceUnavailable, toolerr.FromServer,
			"The server cannot start a process for jq")
	} else if err == nil {
		go weigh(ctx, worker.Process.Pid, j.Memory, stop)
	}
	err := worker.Wait()

	var said report
	switch cause := context.Cause(ctx); {
	case err == nil && json.Unmarshal(remarks.Bytes(), &said) == nil:
	case errors.Is(cause, context.DeadlineExceeded), worker.ProcessState.ExitCode() == exitTime:
		return Result{}, errTime
	case cause != nil:
		return Result{}, cause
	case worker.ProcessState.ExitCode() == exitMemory, bytes.Contains(remarks.Bytes(), []byte("fatal error")):
		return Result{}, errMemory // The runtime gives up on a stack or an allocation that is far too large.
	default:
		return Result{}, toolerr.Invalid("%s failed: its process ended with %v", j.name(), err)
	}
	if said.Failure != "" {
		return Result{}, toolerr.Invalid("%s failed: %s", j.name(), said.Failure)
	}
	said.Text = bytes.TrimSuffix(output.Bytes(), []byte("\n"))
	return said.Result, nil
}

// ownProgram names the running binary. On Linux that holds even after an upgrade has replaced its file.
func ownProgram() string {
	const link = "/proc/self/exe"
	if _, err := os.Stat(link); err == nil && runtime.GOOS == "linux" {
		return link
	}
	path, _ := os.Executable() // Starting it reports the failure.
	return path
}

// weigh stops a worker that holds too much. The worker watches itself too, but not while its collector has paused it.
// Where there is no /proc, that is all there is.
func weigh(ctx context.Context, pid, limit int, stop context.CancelCauseFunc) {
	for time.Sleep(weighEvery); ctx.Err() == nil; time.Sleep(weighEvery) {
		line, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		if err != nil {
			return
		}
		var size, resident, shared int
		_, _ = fmt.Sscan(string(line), &size, &resident, &shared) // What is missing counts as zero.
		if (resident-shared)*os.Getpagesize() > limit+overhead {
			stop(errMemory)
		}
	}
}
