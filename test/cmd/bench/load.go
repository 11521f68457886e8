package main

import (
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const connections = 32

// saturate repeats the call on every connection until the time is up, or most times on each. It returns the calls a
// second.
func (t *trial) saturate(length time.Duration, most int) (float64, error) {
	var calls atomic.Int64
	var callers errgroup.Group
	start := time.Now()
	for range connections {
		callers.Go(func() error {
			l, err := t.connect()
			if err != nil {
				return err
			}
			defer l.close()
			for i := 0; err == nil && i < most && time.Since(start) < length; i++ {
				err = t.again(l)
				calls.Add(1)
			}
			return err
		})
	}
	err := callers.Wait()
	return float64(calls.Load()) / time.Since(start).Seconds(), t.blame(err)
}
