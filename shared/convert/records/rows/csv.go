package rows

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/markdown"
)

// delimiters are in the order that settles a tie: a comma is the likeliest to be part of a value.
const delimiters = "\t;,|"

// FromCSV reads values that commas, semicolons, tabs or bars divide. Unless isDeclared is set, the text may be
// anything, and gives records only if its lines agree on their columns.
func FromCSV(ctx context.Context, text []byte, isDeclared bool) (result document.Result, err error) {
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	s := Sheet{Writer: NewWriter(len(text), false)}
	delimiter, rest, isRegular := delimiterOf(text)
	if !isRegular && !isDeclared {
		s.Finish(&result)
		result.Notes.Add("The body is text with no table in it, so it has no records. Read it without format.")
		return result, nil
	}
	lines := newLineReader(rest, delimiter)
	var cells []Cell
	for values := lines.next(); values != nil && ctx.Err() == nil; values = lines.next() {
		cells = cells[:0]
		for _, value := range values {
			cells = append(cells, Cell{Text: strings.TrimSpace(strings.Trim(value, "\x00"))})
		}
		s.sawGap = s.sawGap || lines.skippedLine
		if !s.AddRow(Row{Cells: cells}) {
			break
		}
	}
	if lines.err != nil {
		return result, lines.err
	}
	result.Notes = s.Flush()
	if lines.firstBroken > 0 {
		line := 1 + bytes.Count(text[:len(text)-len(rest)+lines.firstBroken-1], []byte("\n"))
		result.Notes.Add(fmt.Sprintf("Line %d is the first of %d with unpaired quotes, which were read as text, "+
			"so its values may be under the wrong keys.", line, lines.broken))
	}
	s.Finish(&result)
	return result, ctx.Err()
}

// delimiterOf takes the delimiter on whose columns the most lines agree, unless Excel's "sep=" line names one.
func delimiterOf(text []byte) (delimiter byte, rest []byte, isRegular bool) {
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	named, isNamed := bytes.CutPrefix(bytes.Trim(first, "\"\r"), []byte("sep="))
	if isNamed && len(named) > 0 && strings.IndexByte(delimiters, named[0]) >= 0 {
		return named[0], rest, true
	}
	delimiter, best := ',', 0.0
	for _, candidate := range []byte(delimiters) {
		lines, total, byWidth := newLineReader(text, candidate), 0, map[int]int{}
		agreeing, width, sentences := 0, 0, 0
		for values := lines.next(); values != nil && total < SampleRows; values = lines.next() {
			total++
			byWidth[len(values)]++
			if len(values) > 1 && byWidth[len(values)] >= agreeing {
				agreeing, width = byWidth[len(values)], len(values)
			}
			if strings.HasSuffix(values[len(values)-1], ".") {
				sentences++
			}
		}
		// Rows may leave out their empty last cells, so a line that is divided at all counts for something.
		score := float64(agreeing-lines.broken) + float64(total-byWidth[1])/2 + float64(min(width, 100))/1000
		if agreeing > 0 && score > best+0.05 {
			delimiter, best = candidate, score
			isRegular = agreeing > 1 && 3*agreeing >= 2*total && sentences < agreeing
		}
	}
	return delimiter, text, isRegular
}

// A lineReader is a csv.Reader in which a stray quote spoils only its own line.
type lineReader struct {
	text      []byte
	delimiter byte
	reader    *csv.Reader
	buffer    *bufio.Reader
	// start is where reader began in text.
	start int
	// skippedLine is set if an empty line came before the last values.
	skippedLine bool
	// broken counts the lines with unpaired quotes, and firstBroken is one more than the offset of the first.
	broken, firstBroken int
	err                 error
}

func newLineReader(text []byte, delimiter byte) *lineReader {
	l := &lineReader{text: text, delimiter: delimiter, buffer: bufio.NewReader(nil)}
	l.restart(0, len(text))
	return l
}

func (l *lineReader) restart(start, end int) {
	l.buffer.Reset(bytes.NewReader(l.text[start:end]))
	l.start, l.reader = start, csv.NewReader(l.buffer)
	l.reader.Comma, l.reader.FieldsPerRecord, l.reader.ReuseRecord = rune(l.delimiter), -1, true
	l.reader.TrimLeadingSpace = l.delimiter != '\t'
}

// next returns nil at the end.
func (l *lineReader) next() []string {
	offset := l.start + int(l.reader.InputOffset())
	rest := bytes.TrimLeft(l.text[offset:], "\r\n")
	l.skippedLine, offset = len(rest) < len(l.text)-offset, len(l.text)-len(rest)
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	// The library takes some fifty bytes for each value of a line.
	if bytes.Count(line, []byte{l.delimiter}) > 16*markdown.MaxColumns {
		l.err = fmt.Errorf("%w: a line has too many columns", document.ErrTooLarge)
		return nil
	}
	values, err := l.reader.Read()
	switch {
	case err == nil:
		return values
	case errors.Is(err, io.EOF):
		return nil
	}
	end := min(offset+len(line)+1, len(l.text))
	defer l.restart(end, len(l.text))
	// A mark for inches, as in 5" disk, is harmless.
	if errors.Is(err, csv.ErrBareQuote) {
		l.restart(offset, end)
		l.reader.LazyQuotes = true
		if values, err = l.reader.Read(); err == nil {
			return values
		}
	}
	if l.broken++; l.firstBroken == 0 {
		l.firstBroken = offset + 1
	}
	return strings.Split(string(line), string(l.delimiter))
}
