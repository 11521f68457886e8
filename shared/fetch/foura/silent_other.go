//go:build !unix

package foura

import "net"

// Without a read that does not block, only an http.Transport's goroutines can watch an idle connection.
const canProbe = false

func isSilent(net.Conn) bool { return false }
