package main

import (
	"math"
	"time"

	"github.com/klauspost/compress/gzhttp"
)

const smallPage, usualPage = 2 * kilobyte, 100 * kilobyte

var pageSizes = []int{smallPage, usualPage, megabyte, 4 * megabyte}

// A pair is one of our servers, and the one that it is set against.
type pair struct{ ours, theirs kind }

var (
	overHTTP  = pair{ourHTTP, originalHTTP}
	overStdio = pair{ourStdio, originalStdio}
	onLambda  = pair{ourLambda, originalHTTP}
)

func (c comparison) startRow() error {
	const name = "Original: start to first reply, ms"
	if !c.wants(name) {
		return nil
	}
	ours, theirs, err := c.startTimes(overHTTP)
	if err == nil {
		c.compare(name, ours, theirs, target{15, 50})
	}
	return err
}

func (b *bench) startTimes(both pair) (ours, theirs float64, err error) {
	first, waits := b.pageCall(smallPage), map[kind][]time.Duration{}
	for range b.starts {
		for _, k := range []kind{both.ours, both.theirs} {
			err := b.using(setup{kinds: []kind{k}}, func(servers []*server) error {
				t, err := servers[0].try(first)
				if err == nil {
					waits[k] = append(waits[k], t.repliedAt.Sub(t.started))
				}
				return err
			})
			if err != nil {
				return 0, 0, err
			}
		}
	}
	return median(waits[both.ours], milliseconds), median(waits[both.theirs], milliseconds), nil
}

// memoryRow gives new processes the same number of calls, since the faster one would do more in the same time.
func (c comparison) memoryRow() error {
	const name = "Original: peak memory, MB"
	if !c.wants(name) {
		return nil
	}
	work := func(s *server) error {
		for _, size := range pageSizes {
			if err := s.repeat(c.pageCall(size), c.memoryCalls); err != nil {
				return err
			}
		}
		return nil
	}
	ours, err := c.peak(ourHTTP, work)
	if err != nil {
		return err
	}
	theirs, err := c.peak(originalHTTP, work)
	if err == nil {
		c.compare(name, ours, theirs, target{10, 20})
	}
	return err
}

func (c comparison) pageRows() error {
	nameOf := func(size int) string { return "Original: " + sizeName(size) + " page, ms" }
	var names []string
	for _, size := range pageSizes {
		names = append(names, nameOf(size))
	}
	if !c.wants(names...) {
		return nil
	}
	targets := []target{{4, 7}, {6, 15}, {8, 20}, {8, 20}}
	return c.using(setup{kinds: []kind{ourHTTP, originalHTTP}, prepare: c.warmUp}, func(servers []*server) error {
		for i, size := range pageSizes {
			if !c.wants(names[i]) {
				continue
			}
			var calls []call
			for _, page := range c.realPages[size] {
				calls = append(calls, c.single(htmlDocument(page)))
			}
			ours, theirs, err := c.meanCPU(servers, calls)
			if err != nil {
				return err
			}
			c.compare(names[i], ours, theirs, targets[i])
		}
		return nil
	})
}

// warmUp gives the original's compiler time to finish, and our server the same calls.
func (b *bench) warmUp(s *server) error { return s.repeat(b.pageCall(smallPage), b.warmCalls) }

// originalTable has the comparisons with the original that have no target.
func (b *bench) originalTable(t *table) error {
	t.columns = []string{"Beside the original", "Ours", "Original", "Ratio"}
	if name := "Start on Lambda, ms"; t.wants(name) {
		ours, theirs, err := b.startTimes(onLambda)
		if err != nil {
			return err
		}
		t.row(name, costCells(ours, theirs)...)
	}
	gzipBase, err := startReplay(gzhttp.GzipHandler(b.api), 0)
	if err != nil {
		return err
	}
	for _, row := range []struct {
		pair
		namedCall
		env []string
	}{
		{onLambda, namedCall{"2 KB on Lambda, ms", b.pageCall(smallPage)}, nil},
		{overStdio, namedCall{"2 KB over stdio, ms", b.pageCall(smallPage)}, nil},
		{overHTTP, namedCall{"1 MB with gzip, ms", b.pageCall(megabyte)}, []string{"FOURA_API_BASE=" + gzipBase}},
	} {
		if !t.wants(row.name) {
			continue
		}
		on := setup{kinds: []kind{row.ours, row.theirs}, env: row.env, prepare: b.warmUp}
		err := b.using(on, func(servers []*server) error {
			ours, theirs, err := comparison{b, t}.meanCPU(servers, []call{row.call})
			if err == nil {
				t.row(row.name, costCells(ours, theirs)...)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return b.loadRow(t)
}

func (b *bench) loadRow(t *table) error {
	const name = "Calls a second"
	if !t.wants(name) {
		return nil
	}
	return b.using(setup{kinds: []kind{ourHTTP, originalHTTP}, prepare: b.warmUp}, func(servers []*server) error {
		rates, err := interleave(servers, b.pageCall(usualPage), b.beside.rounds, func(t *trial) (float64, error) {
			return t.saturate(3*b.beside.turn, math.MaxInt)
		})
		if err != nil {
			return err
		}
		ours, theirs := median(rates[ourHTTP], itself), median(rates[originalHTTP], itself)
		t.row(name, figure(ours), figure(theirs), times(ours/theirs))
		return nil
	})
}
