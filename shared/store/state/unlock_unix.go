//go:build unix && !aix && !solaris

package state

import (
	"os"
	"syscall"
)

// unlock drops bbolt's lock after a panic. Closing the file does not, while a mapping of it is left behind.
func unlock(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
