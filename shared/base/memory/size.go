package memory

import (
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// defaultSize is the most that the process takes unless it is told to. More would only let more pages wait for the CPU.
const defaultSize = 768 << 20

// A Size is the memory, in bytes, that the process should stay within.
type Size int

// Available is the container's memory, or else the machine's, up to 768 MiB.
func Available() Size {
	has, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return defaultSize
	}
	return Size(min(has, defaultSize))
}

// Budget is what calls may hold together. The rest is for the one overdrawn call, garbage, and the program itself.
func (s Size) Budget() *Budget { return NewBudget(int(s / 4)) }

// GCPercent has the collector run half as often as Go's default, which a heap with a limit can afford.
// The usual heap is so small that it would otherwise run every few calls.
const GCPercent = 200

// LimitHeap has the collector keep garbage within the Size. GOMEMLIMIT and GOGC win over it. It affects the whole process.
func (s Size) LimitHeap() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(s) * 6 / 10)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(GCPercent)
	}
}
