package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// isolate makes a command start in a new network namespace and process group.
func isolate(command *exec.Cmd) error {
	tie(command)
	attributes := command.SysProcAttr
	attributes.Cloneflags, attributes.Setpgid = unix.CLONE_NEWNET, true
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		// The user stays who they are, so Chromium keeps its sandbox.
		attributes.Cloneflags |= unix.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	return nil
}

// endGroup ends whatever an isolated command left running, as it does when it is interrupted.
func endGroup(command *exec.Cmd) { _ = unix.Kill(-command.Process.Pid, unix.SIGKILL) }

// tie makes a command end with this process.
func tie(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// cpuTime is the user and system time of all a process's threads, from the scheduler's nanosecond count.
func cpuTime(pid int) (time.Duration, error) {
	const schedulerClock = 2 // The clock's id is made as clock_getcpuclockid(3) makes it.
	var now unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &now); err != nil {
		return 0, fmt.Errorf("reading the CPU clock of process %d: %w", pid, err)
	}
	return time.Duration(now.Nano()), nil
}

// nap is for waits under a millisecond, which time.Sleep rounds up.
func nap(d time.Duration) { _ = unix.Nanosleep(new(unix.NsecToTimespec(int64(d))), nil) }

// avoidRoot has a tied command run as nobody if this is root, and gives that user its files.
func avoidRoot(command *exec.Cmd, files ...string) (err error) {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	for _, file := range files {
		err = errors.Join(err, os.Chown(file, nobody, nobody))
	}
	return err
}
