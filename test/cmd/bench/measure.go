package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A trial is a call that one server has answered correctly, ready to be repeated.
type trial struct {
	*server
	call
	request   []byte
	replySize int
	// repliedAt is when the checked reply arrived.
	repliedAt time.Time
}

// try makes a call once and checks its result in full.
func (s *server) try(c call) (*trial, error) {
	l, err := s.connect()
	if err != nil {
		return nil, s.blame(err)
	}
	defer l.close()
	t := &trial{server: s, call: c, request: l.wrap(c.message)}
	reply, err := l.Exchange(t.request)
	if err != nil {
		return nil, s.blame(err)
	}
	t.repliedAt, t.replySize = time.Now(), len(reply)
	result, err := t.verify(reply)
	if err == nil && c.then != nil {
		return s.try(c.then(result))
	}
	return t, s.blame(err)
}

func (t *trial) verify(reply []byte) (json.RawMessage, error) {
	var message struct{ Result json.RawMessage }
	if json.Unmarshal(reply, &message) != nil || message.Result == nil {
		return nil, fmt.Errorf("the reply has no result: %.400s", reply)
	}
	return message.Result, t.check(message.Result)
}

// again repeats the call. To stay cheap, it checks the reply in full only if its size has changed.
func (t *trial) again(l link) error {
	const drift = 8 // Times and counts in a reply vary by a few digits.
	reply, err := l.Exchange(t.request)
	if err == nil && max(len(reply)-t.replySize, t.replySize-len(reply)) > drift {
		_, err = t.verify(reply)
	}
	return err
}

// repeat makes a call so many times.
func (s *server) repeat(c call, times int) error {
	t, err := s.try(c)
	if err == nil && times > 1 {
		_, err = t.turn(math.MaxInt64, times-1)
	}
	return err
}

// A cost is the CPU time of the server and its children, and the caller's wait for one call, in milliseconds.
type cost struct{ cpu, wait float64 }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// turn repeats the call until the time is up, or most times.
func (t *trial) turn(length time.Duration, most int) (cost, error) {
	l, err := t.connect()
	if err != nil {
		return cost{}, t.blame(err)
	}
	defer l.close()
	var calls int
	var elapsed time.Duration
	cpu, err := cpuDuring(t.pid(), func() error {
		for start := time.Now(); calls == 0 ||
			elapsed < length && calls < most; calls, elapsed = calls+1, time.Since(start) {
			if err := t.again(l); err != nil {
				return err
			}
		}
		time.Sleep(5 * time.Millisecond) // What the server does after its last reply counts too.
		return nil
	})
	return cost{milliseconds(cpu) / float64(calls), milliseconds(elapsed) / float64(calls)}, t.blame(err)
}

func cpuDuring(pid int, work func() error) (time.Duration, error) {
	before, err := treeCPU(pid)
	if err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	after, err := treeCPU(pid)
	return after - before, err
}

// interleave lets the servers take turns, so that a busy spell on the machine hits them all.
// It drops the first round, which warms them to this call.
func interleave[T any](servers []*server, c call, rounds int, turn func(*trial) (T, error)) (map[kind][]T, error) {
	var trials []*trial
	for _, s := range servers {
		t, err := s.try(c)
		if err != nil {
			return nil, err
		}
		trials = append(trials, t)
	}
	samples := map[kind][]T{}
	for round := range rounds + 1 {
		for i := range trials {
			t := trials[(i+round)%len(trials)]
			sample, err := turn(t)
			if err != nil {
				return nil, err
			}
			if round > 0 {
				samples[t.kind] = append(samples[t.kind], sample)
			}
		}
	}
	// A repeat must still be the call that was meant: a miss of the cache, say, and not a hit.
	for _, t := range trials {
		if _, err := t.try(t.call); err != nil {
			return nil, err
		}
	}
	return samples, nil
}

// costs returns each server's median cost of a call.
func costs(servers []*server, c call, p pace) (map[kind]cost, error) {
	samples, err := interleave(servers, c, p.rounds, func(t *trial) (cost, error) { return t.turn(p.turn, t.limit()) })
	medians := map[kind]cost{}
	for k, turns := range samples {
		medians[k] = cost{
			median(turns, func(c cost) float64 { return c.cpu }), median(turns, func(c cost) float64 { return c.wait })}
	}
	return medians, err
}

func itself(figure float64) float64 { return figure }

func median[T any](samples []T, figure func(T) float64) float64 {
	figures := make([]float64, len(samples))
	for i, sample := range samples {
		figures[i] = figure(sample)
	}
	slices.Sort(figures)
	return (figures[(len(figures)-1)/2] + figures[len(figures)/2]) / 2
}

// treeCPU is the CPU time of a process and of all that it has started. Those that have ended count in steps of 10 ms.
func treeCPU(root int) (time.Duration, error) {
	const tick = 10 * time.Millisecond
	children, ended := map[int][]int{}, map[int]time.Duration{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// After the name come the state, the parent and, as the 14th and 15th, the times of its ended children.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if pid == 0 || len(fields) < 15 {
			continue
		}
		parent, _ := strconv.Atoi(fields[1])
		children[parent] = append(children[parent], pid)
		for _, field := range fields[13:15] {
			ticks, _ := strconv.Atoi(field)
			ended[pid] += time.Duration(ticks) * tick
		}
	}
	total, err := cpuTime(root)
	total += ended[root]
	for queue := children[root]; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		own, _ := cpuTime(queue[0]) // It may have ended since.
		total += own + ended[queue[0]]
	}
	return total, err
}
