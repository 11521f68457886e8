package soak

import (
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strings"
)

// usage is what the process holds.
type usage struct {
	heapKiB, goroutines, descriptors int
}

func (u usage) String() string {
	return fmt.Sprintf("live heap %d KiB, %d goroutines, %d descriptors", u.heapKiB, u.goroutines, u.descriptors)
}

func measure() usage {
	http.DefaultClient.CloseIdleConnections() // They lead to the AWS emulator, and would last for minutes.
	runtime.GC()
	runtime.GC() // A pool lets go of its buffers at the second collection.
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, _ := os.ReadDir("/dev/fd")
	return usage{heapKiB: int(memory.HeapAlloc >> 10), goroutines: runtime.NumGoroutine(), descriptors: len(descriptors)}
}

// peakResident is for the record, where the system tells it.
func peakResident() string {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}
