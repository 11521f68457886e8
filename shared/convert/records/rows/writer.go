// Package rows writes records as JSON Lines, and makes them of CSV, of JSON and of any table's rows. It does no I/O.
package rows

import (
	"fmt"
	"strconv"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
)

// outputLimit is the most bytes of records that a source of this size may give. Every record repeats the keys,
// which may be far longer than the values in CSV, and less so beside the tags of markup.
func outputLimit(size int, isMarkup bool) int {
	const base, perByte, perByteOfMarkup, most = 2 << 20, 24, 6, 80 << 20
	if isMarkup {
		return min(base+perByteOfMarkup*size, most)
	}
	return min(base+perByte*size, most)
}

// Memory is the most that records take besides their source's tree: their text, twice over while it grows.
// The search for a list is over before that is written, and takes less.
func Memory(size int, isMarkup bool) int { return 2 * outputLimit(size, isMarkup) }

// A Writer collects records until they reach its limit. It is not safe for concurrent use.
type Writer struct {
	out []byte
	// start is where the open record begins in out.
	start, count, limit int
	isFull              bool
}

// NewWriter returns a Writer for a source of the given size.
func NewWriter(size int, isMarkup bool) *Writer { return &Writer{limit: outputLimit(size, isMarkup)} }

// Add gives the open record a field, unless the value is empty.
func (w *Writer) Add(key, value string) {
	if value != "" {
		w.put(key, value)
	}
}

func (w *Writer) put(key, value string) {
	if w.startField(key, len(value)) {
		w.out = rawjson.AppendQuoted(w.out, []byte(value))
	}
}

// PutJSON gives the open record a field, whatever its value.
func (w *Writer) PutJSON(key string, value rawjson.Value) {
	if w.startField(key, len(value)) {
		w.out = append(w.out, value...)
	}
}

func (w *Writer) startField(key string, size int) bool {
	if !w.hasRoom(len(key) + size) {
		return false
	}
	opening := byte(',')
	if len(w.out) == w.start {
		opening = '{'
	}
	w.out = append(rawjson.AppendQuoted(append(w.out, opening), []byte(key)), ':')
	return true
}

func (w *Writer) hasRoom(size int) bool {
	w.isFull = w.isFull || len(w.out)+size > w.limit
	return !w.isFull
}

// Open returns the fields that the open record has so far. They are valid until the next call.
func (w *Writer) Open() []byte { return w.out[w.start:] }

// Drop takes back the open record.
func (w *Writer) Drop() { w.out = w.out[:w.start] }

// End closes the open record, if it has a field. It reports whether there is room for more.
func (w *Writer) End() bool {
	switch {
	case w.isFull:
		w.Drop()
	case len(w.out) > w.start:
		w.out = append(w.out, '}')
		w.endLine()
	}
	return !w.isFull
}

func (w *Writer) endLine() {
	w.out = append(w.out, '\n')
	w.start = len(w.out)
	w.count++
}

// Finish gives a result its records.
func (w *Writer) Finish(result *document.Result) {
	w.End()
	result.Text, result.Type, result.TotalRecords = w.out, media.JSONLines, w.count
	if w.isFull {
		result.IsIncomplete = true
		const text = "There are too many records for one result, so only the first %d are given."
		result.Notes.Add(fmt.Sprintf(text, w.count))
	}
}

// A keySet hands out keys that differ from each other. It holds the last number that was put after each.
type keySet map[string]int

// take returns key, or else key_2, key_3 and so on.
func (s keySet) take(key string) string {
	free := key
	for s[free] > 0 {
		s[key]++
		free = key + "_" + strconv.Itoa(s[key])
	}
	s[free] = 1
	return free
}
