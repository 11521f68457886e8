package main

import (
	"errors"
	"fmt"
	"strconv"
)

// A comparison is a table that sets us beside other programs.
type comparison struct {
	*bench
	*table
}

// A target is the least ratio that a release should have, and the ratio to work toward.
type target struct{ floor, goal float64 }

// floorTable has the comparisons that have a target.
func (b *bench) floorTable(t *table) error {
	t.columns = []string{"Side by side", "Ours", "Theirs", "Ratio", "Floor", "Goal"}
	c := comparison{b, t}
	var missing error
	for _, rows := range []func() error{c.startRow, c.memoryRow, c.pageRows, c.converterRows, c.crawlRows, c.taskRows} {
		if err := rows(); errors.Is(err, errMissing) {
			missing = errors.Join(missing, err)
		} else if err != nil {
			return err
		}
	}
	return missing
}

// compare adds a row for something of which less is better.
func (c comparison) compare(name string, ours, theirs float64, wanted target) {
	write := func(ratio float64) string { return strconv.FormatFloat(ratio, 'f', -1, 64) + "x" }
	c.row(name, append(costCells(ours, theirs), write(wanted.floor), write(wanted.goal))...)
}

func costCells(ours, theirs float64) []string {
	return []string{figure(ours), figure(theirs), times(theirs / ours)}
}

// meanCPU gives two servers' mean cost of some calls.
func (c comparison) meanCPU(servers []*server, calls []call) (ours, theirs float64, err error) {
	for _, each := range calls {
		got, err := costs(servers, each, c.beside)
		if err != nil {
			return 0, 0, err
		}
		ours += got[servers[0].kind].cpu / float64(len(calls))
		theirs += got[servers[1].kind].cpu / float64(len(calls))
	}
	return ours, theirs, nil
}

// crawlRows sets a crawl of each manual beside the previous release's.
func (c comparison) crawlRows() error {
	for _, both := range []pair{{ourHTTP, previousHTTP}, {ourLambda, previousLambda}} {
		name := fmt.Sprintf("%s: 20-page crawl, %s, ms", previousRelease, both.ours)
		if !c.wants(name) {
			continue
		}
		if err := errors.Join(c.needPrevious(), c.needManuals()); err != nil {
			return err
		}
		err := c.using(setup{kinds: []kind{both.ours, both.theirs}}, func(servers []*server) error {
			ours, theirs, err := c.meanCPU(servers,
				[]call{crawlManual(postgres, manyURLs), crawlManual(python, manyURLs)})
			if err == nil {
				c.compare(name, ours, theirs, target{1.2, 2})
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
