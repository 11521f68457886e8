package main

import (
	"fmt"
	"slices"
)

// A setup is some servers that are timed side by side.
type setup struct {
	kinds []kind
	// env is added to each one's variables.
	env []string
	// prepare, if set, is done to each before it is timed.
	prepare func(*server) error
}

// using starts new servers, and stops them once they have been used.
func (b *bench) using(wanted setup, use func([]*server) error) error {
	var servers []*server
	for _, k := range wanted.kinds {
		s, err := b.start(k, wanted.env)
		if err != nil {
			return err
		}
		defer s.stop()
		if wanted.prepare != nil {
			if err := wanted.prepare(s); err != nil {
				return err
			}
		}
		servers = append(servers, s)
	}
	return use(servers)
}

// peak returns a new server's peak memory in megabytes after some work.
func (b *bench) peak(k kind, work func(*server) error) (megabytes float64, err error) {
	err = b.using(setup{kinds: []kind{k}, prepare: work}, func(servers []*server) error {
		megabytes, err = servers[0].peakMegabytes()
		return err
	})
	return megabytes, err
}

// timeCalls adds a row for each of the calls that the table wants. cells makes a row's figures of the servers' costs.
func (b *bench) timeCalls(t *table, on setup, p pace, calls []namedCall, cells func(map[kind]cost) []string) error {
	calls = slices.DeleteFunc(slices.Clone(calls), func(c namedCall) bool { return !t.wants(c.name) })
	if len(calls) == 0 {
		return nil
	}
	return b.using(on, func(servers []*server) error {
		for _, c := range calls {
			got, err := costs(servers, c.call, p)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			t.row(c.name, cells(got)...)
		}
		return nil
	})
}

// onEach writes one cell for each of our transports, which is empty if that one was not timed.
func onEach(got map[kind]cost, write func(cost) string) []string {
	cells := make([]string, len(ourKinds))
	for i, k := range ourKinds {
		if measured, ok := got[k]; ok {
			cells[i] = write(measured)
		}
	}
	return cells
}
