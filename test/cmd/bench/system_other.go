//go:build !linux

package main

import (
	"errors"
	"os/exec"
	"time"
)

var errNotLinux = errors.New("the benchmark needs Linux, to keep the original in a network namespace")

func isolate(*exec.Cmd) error            { return errNotLinux }
func endGroup(*exec.Cmd)                 {}
func tie(*exec.Cmd)                      {}
func raiseLoopback() error               { return errNotLinux }
func cpuTime(int) (time.Duration, error) { return 0, errNotLinux }
func nap(d time.Duration)                { time.Sleep(d) }

func avoidRoot(*exec.Cmd, ...string) error { return nil }
