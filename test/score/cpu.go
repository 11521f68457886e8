package score

import (
	"syscall"
	"time"
)

// cpuDuring returns the CPU time that the whole process used during some work, so it counts the garbage collector too.
func cpuDuring(work func()) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a bad argument.
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	work()
	return used() - before
}
