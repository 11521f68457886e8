package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
)

// Systems hand out ports from 32768 or higher, so none of these is taken by chance between a check and a program's start.
const firstPort, ports = 12_000, 20_000

// Each process counts from a place of its own, and so gives out no port twice.
var (
	portOffset = rand.IntN(ports)
	portsTried atomic.Int64
)

// FreeAddress returns a loopback address for a program that cannot be told to choose its own port.
func FreeAddress() (address string, err error) {
	const tries = 100
	for range tries {
		address = fmt.Sprint("127.0.0.1:", firstPort+(portOffset+int(portsTried.Add(1)))%ports)
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", err
}
