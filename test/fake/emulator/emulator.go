// Package emulator runs the built function in AWS's Lambda Runtime Interface Emulator.
package emulator

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	"foura-mcp/test/testenv"
)

// Program is the emulator's name on PATH.
const Program = "aws-lambda-rie"

// A Function is one running instance.
type Function struct {
	process *exec.Cmd
	url     string
	// The emulator, like Lambda, gives an instance one event at a time.
	busy sync.Mutex
}

// Start runs bootstrap with exactly these variables, and sends its output to log.
func Start(program, bootstrap string, env []string, log io.Writer) (*Function, error) {
	address, err := testenv.FreeAddress()
	runtimeAPI, otherErr := testenv.FreeAddress()
	if err := cmp.Or(err, otherErr); err != nil {
		return nil, err
	}
	process := exec.Command(program, "--log-level", "error",
		"--runtime-interface-emulator-address", address, "--runtime-api-address", runtimeAPI, bootstrap)
	process.Env, process.Stdout, process.Stderr = append([]string{"AWS_LAMBDA_FUNCTION_TIMEOUT=200"}, env...), log, log
	process.WaitDelay = time.Second
	if err := process.Start(); err != nil {
		return nil, err
	}
	f := &Function{process: process, url: "http://" + address + "/2015-03-31/functions/function/invocations"}
	// It opens its ports in no fixed order, and a function that finds the runtime API closed exits.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if isListening(address) && isListening(runtimeAPI) {
			return f, nil
		}
	}
	f.Stop()
	return nil, errors.New("the emulator did not start")
}

func isListening(address string) bool {
	conn, err := net.Dial("tcp", address)
	return err == nil && conn.Close() == nil
}

// Invoke sends one event and returns the function's answer.
func (f *Function) Invoke(ctx context.Context, event []byte) ([]byte, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	// An invocation goes on when its caller leaves, and the next one must wait for it.
	request, err := http.NewRequestWithContext(context.WithoutCancel(ctx), http.MethodPost, f.url, bytes.NewReader(event))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the emulator answered %s", response.Status)
	}
	return io.ReadAll(response.Body)
}

// Stop ends the emulator, which ends the function.
func (f *Function) Stop() {
	_ = f.process.Process.Signal(os.Interrupt)
	kill := time.AfterFunc(5*time.Second, func() { _ = f.process.Process.Kill() })
	defer kill.Stop()
	_ = f.process.Wait() // Its exit status says only that it was stopped.
}
