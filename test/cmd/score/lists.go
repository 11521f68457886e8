package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"foura-mcp/shared/base/money"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
	"foura-mcp/test/score"
)

// listLabels were made by a model from the text of held-out pages, by their ids.
//
//go:embed lists.json
var listLabels []byte

// A listLabel describes a page's main list. It is empty for a page that has none.
type listLabel struct {
	// Items are words from the names of some records, and Least is the fewest records that there may be.
	Items    []string `json:"items"`
	Least    int      `json:"least"`
	IsPriced bool     `json:"priced"`
}

// listsCommand counts the labelled pages whose main list is found with no selector.
func listsCommand(*flag.FlagSet) scorer {
	return eachFile(func(ctx context.Context, out io.Writer, path string) error {
		var labels map[string]listLabel
		if err := json.Unmarshal(listLabels, &labels); err != nil {
			return err
		}
		right, total := map[bool]int{}, map[bool]int{}
		err := score.EachPage(path, func(page score.Page) error {
			label, isLabelled := labels[page.ID]
			if !isLabelled {
				return nil
			}
			result, err := html.FromHTML(ctx, []byte(page.HTML), document.Options{Format: document.Records, URL: page.URL})
			hasList := label.Least > 0
			if total[hasList]++; label.fits(result.Text) {
				right[hasList]++
			}
			return err
		})
		fmt.Fprintf(out, "%s\nmain list found: %d of %d\nnone invented: %d of %d\n",
			path, right[true], total[true], right[false], total[false])
		return err
	})
}

// fits wants each item in a record of its own, under one key that 90% of the records have.
// In a list with prices, 80% of the records must have an amount under one key.
func (l listLabel) fits(lines []byte) bool {
	columns, size := map[string][]string{}, 0
	for line := range bytes.Lines(lines) {
		var record map[string]string
		if json.Unmarshal(line, &record) != nil {
			return false
		}
		for key, value := range record {
			columns[key] = append(columns[key], strings.ReplaceAll(value, "’", "'"))
		}
		size++
	}
	if l.Least == 0 {
		return size == 0
	}
	hasItems, hasPrices := false, !l.IsPriced
	for _, values := range columns {
		places := map[int]bool{}
		for _, item := range l.Items {
			places[slices.IndexFunc(values, func(value string) bool {
				return strings.Contains(strings.ToLower(value), strings.ToLower(item))
			})] = true
		}
		hasItems = hasItems || len(places) == len(l.Items) && !places[-1] && 10*len(values) >= 9*size
		amounts := slices.DeleteFunc(values, func(value string) bool { return !money.HasAmount(value) })
		hasPrices = hasPrices || 10*len(amounts) >= 8*size
	}
	return size >= l.Least && hasItems && hasPrices
}
