// Package parallel runs the parts of one call at once, so that a bug in one fails that call and not the process.
package parallel

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A Panic is what a Group raises again: the first panic of its goroutines, and where that happened.
type Panic struct {
	Cause any
	Stack []byte
}

// A Group is a sync.WaitGroup that passes panics on to the goroutine that waits. The zero value is ready.
type Group struct {
	running  sync.WaitGroup
	panicked atomic.Pointer[Panic]
}

// Go runs work on a new goroutine.
func (g *Group) Go(work func()) {
	g.running.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				g.panicked.CompareAndSwap(nil, &Panic{cause, debug.Stack()})
			}
		}()
		work()
	})
}

// Wait returns when all the work is done, and then panics if any of it did.
func (g *Group) Wait() {
	g.running.Wait()
	if first := g.panicked.Load(); first != nil {
		panic(first)
	}
}
