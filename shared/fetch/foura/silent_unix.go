//go:build unix

package foura

import (
	"errors"
	"net"
	"syscall"
)

const canProbe = true

// isSilent reports whether an idle connection's peer has neither closed it nor sent anything.
func isSilent(tcp net.Conn) (silent bool) {
	raw, err := tcp.(syscall.Conn).SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		_, err := syscall.Read(int(fd), make([]byte, 1))
		silent = errors.Is(err, syscall.EAGAIN)
	}) == nil && silent
}
