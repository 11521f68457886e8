//go:build unix

package main

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

// onHangUp calls then once nobody can read standard output. The end of input cannot tell that: its sender may still want replies.
func onHangUp(then func()) {
	go func() {
		output := []unix.PollFd{{Fd: int32(syscall.Stdout)}}
		_, err := unix.Poll(output, -1)
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll(output, -1)
		}
		if output[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			then()
		}
	}()
}
