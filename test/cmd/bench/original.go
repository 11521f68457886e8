package main

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"foura-mcp/test/e2e/original/pipe"
)

const smallPage, usualPage = 2 * kilobyte, 100 * kilobyte

var pageSizes = []int{smallPage, usualPage, megabyte, 4 * megabyte}

// A comparison is the table that sets us beside the original.
type comparison struct {
	*bench
	*table
}

// A pair is one of our servers, and the mode of the original that it is set against.
type pair struct{ ours, theirs kind }

var (
	overHTTP  = pair{ourHTTP, originalHTTP}
	overStdio = pair{ourStdio, originalStdio}
	onLambda  = pair{ourLambda, originalHTTP}
)

func (b *bench) originalTable(t *table) error {
	t.columns = []string{"Beside the original", "Ours", "Original", "Ratio"}
	c := comparison{b, t}
	for _, rows := range []func() error{c.startRows, c.cpuRows, c.memoryRows, c.loadRow} {
		if err := rows(); err != nil {
			return err
		}
	}
	return nil
}

func costCells(unit string, ours, theirs float64) []string {
	return []string{figure(ours) + unit, figure(theirs) + unit, times(theirs / ours)}
}

func (c comparison) startRows() error {
	first := c.pageCall(smallPage)
	for _, row := range []struct {
		name string
		pair
	}{{"Start to first reply", overHTTP}, {"Start to first reply, stdio", overStdio}, {"Start to first reply, Lambda", onLambda}} {
		if !c.wants(row.name) {
			continue
		}
		waits := map[kind][]time.Duration{}
		for range c.starts {
			for _, k := range []kind{row.ours, row.theirs} {
				err := c.using(setup{kinds: []kind{k}}, func(servers []*server) error {
					t, err := servers[0].try(first)
					if err == nil {
						waits[k] = append(waits[k], t.repliedAt.Sub(t.started))
					}
					return err
				})
				if err != nil {
					return err
				}
			}
		}
		c.row(row.name, costCells(" ms", median(waits[row.ours], milliseconds), median(waits[row.theirs], milliseconds))...)
	}
	return nil
}

func (c comparison) cpuRows() error {
	sized := func(suffix string, sizes ...int) (calls []namedCall) {
		for _, size := range sizes {
			calls = append(calls, namedCall{"CPU per call, " + sizeName(size) + suffix, c.pageCall(size)})
		}
		return calls
	}
	gzipBase, err := startReplay(gzhttp.GzipHandler(c.api), 0)
	if err != nil {
		return err
	}
	for _, group := range []struct {
		pair
		calls []namedCall
		env   []string
	}{
		{overHTTP, append(sized("", pageSizes...), c.otherCalls()...), nil},
		{overHTTP, sized(", from an API that offers gzip", megabyte), []string{"FOURA_API_BASE=" + gzipBase}},
		{overStdio, sized(", stdio", smallPage, megabyte), nil},
		{onLambda, sized(", Lambda", smallPage, megabyte), nil},
	} {
		on := setup{[]kind{group.ours, group.theirs}, group.env, c.warmUp}
		err := c.timeCalls(c.table, on, c.beside, group.calls, func(got map[kind]cost) []string {
			return costCells(" ms", got[group.ours].cpu, got[group.theirs].cpu)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// warmUp gives the original's compiler time to finish, and our server the same calls.
func (b *bench) warmUp(s *server) error { return s.repeat(b.pageCall(smallPage), b.warmCalls) }

// otherCalls differ from the pages that the server was tuned on, in size and in kind.
func (c comparison) otherCalls() []namedCall {
	const size = 600 * kilobyte
	page, suffix := c.html.cut(size), ", "+sizeName(size)
	url := c.site.publish(htmlDocument(page))
	offload := storing(fetch("foura_single", url, isStored(page), `"offload_large":true,`))
	readBack := offload
	readBack.then = func(result json.RawMessage) call {
		return request("resources/read", fmt.Sprintf(`{"uri":%q}`, storedURI(result)), has("contents.0.text", page))
	}
	return []namedCall{
		{"CPU for `tools/list`", request("tools/list", "{}", mentions("tools", `"foura_auto"`))},
		{"CPU for a page that is not ASCII" + suffix, c.single(htmlDocument(nonASCII(page)))},
		{"CPU for `tryJsonData`" + suffix, c.single(records(c.html.words(), size), `"tryJsonData":true,`)},
		{"CPU for `returnBuffer`" + suffix, fetch("foura_single", url, hasBytes(page), `"returnBuffer":true,`)},
		{"CPU for `offload_large`" + suffix, offload},
		{"CPU for `resources/read`" + suffix, readBack},
	}
}

// memoryRows gives new processes the same number of calls, since the faster one would do more in the same time.
func (c comparison) memoryRows() error {
	for _, row := range []struct {
		name string
		work func(*server) error
	}{
		{"Peak memory, 2 KB to 4 MB in turn", func(s *server) error {
			for _, size := range pageSizes {
				if err := s.repeat(c.pageCall(size), c.memoryCalls); err != nil {
					return err
				}
			}
			return nil
		}},
		{"Peak memory" + underLoad, func(s *server) error {
			t, err := s.try(c.pageCall(usualPage))
			if err == nil {
				_, err = t.saturate(pipe.Patience, c.memoryCalls)
			}
			return err
		}},
	} {
		if !c.wants(row.name) {
			continue
		}
		ours, err := c.peak(ourHTTP, row.work)
		if err != nil {
			return err
		}
		theirs, err := c.peak(originalHTTP, row.work)
		if err != nil {
			return err
		}
		c.row(row.name, costCells(" MB", ours, theirs)...)
	}
	return nil
}

var underLoad = fmt.Sprintf(", %s on %d connections", sizeName(usualPage), connections)

func (c comparison) loadRow() error {
	name := "Calls a second" + underLoad
	if !c.wants(name) {
		return nil
	}
	return c.using(setup{kinds: []kind{ourHTTP, originalHTTP}, prepare: c.warmUp}, func(servers []*server) error {
		rates, err := interleave(servers, c.pageCall(usualPage), c.beside.rounds, func(t *trial) (float64, error) {
			return t.saturate(3*c.beside.turn, math.MaxInt)
		})
		if err != nil {
			return err
		}
		itself := func(rate float64) float64 { return rate }
		ours, theirs := median(rates[ourHTTP], itself), median(rates[originalHTTP], itself)
		c.row(name, figure(ours), figure(theirs), times(ours/theirs))
		return nil
	})
}
