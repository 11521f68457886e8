//go:build unix

package launcher

import (
	"os/exec"
	"syscall"
)

// janitorScript waits for the end of its input, which comes when this program dies, however
// it dies. Chromium may still be writing then, so the folder is removed more than once.
const janitorScript = `read -r line; for pause in 0 1 3; do sleep $pause; rm -rf -- "$1"; done`

// startJanitor starts a process that removes dir if this program ends without calling stop.
func startJanitor(dir string) (stop func(), err error) {
	cmd := exec.Command("/bin/sh", "-c", janitorScript, "janitor", dir)
	cmd.Env = environment(dir)
	// Its own group spares it the signals sent to ours, such as Ctrl-C.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// cmd holds the pipe open until Wait.
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}, nil
}
