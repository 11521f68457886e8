package main

import (
	"fmt"
	"slices"
)

// The lines in a small and in a large document.
const fewLines, manyLines = 100, 10_000

// formatTable times foura_read on a small and a large document of each format.
func (b *bench) formatTable(t *table) error {
	t.columns = []string{"CPU to read a document, ms"}
	for _, size := range []string{"Small", "Large"} {
		for _, k := range ourKinds {
			t.columns = append(t.columns, fmt.Sprintf("%s, %s", size, k))
		}
	}
	wanted := slices.DeleteFunc(slices.Clone(formats), func(f format) bool { return !t.wants(f.name) })
	if len(wanted) == 0 {
		return nil
	}
	words := prose(b.html.words())
	return b.using(setup{kinds: ourKinds}, func(servers []*server) error {
		for _, f := range wanted {
			var cells []string
			for _, lines := range []int{fewLines, manyLines} {
				got, err := costs(servers, b.readWhole(f, words, lines), b.alone)
				if err != nil {
					return fmt.Errorf("%s: %w", f.name, err)
				}
				cells = append(cells, onEach(got, func(c cost) string { return figure(c.cpu) })...)
			}
			t.row(f.name, cells...)
		}
		return nil
	})
}

// readWhole reads a generated document. It checks the words of the first part, and that the whole is long enough to have every line.
func (b *bench) readWhole(f format, words prose, lines int) call {
	const shortestLine = 4 * wordsInLine
	return read(b.site.publish(f.document(words, lines)), all(drawnFrom(string(b.html)+" https example"), isLong(lines*shortestLine)))
}
