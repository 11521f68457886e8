package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"foura-mcp/shared/base/rawjson"
)

// A csvWriter holds records until all are there, since the last may have a key that the others lack.
type csvWriter struct {
	*pageWriter
	lines strings.Builder
}

func (c *csvWriter) print(text string) error {
	c.lines.WriteString(text)
	return nil
}

// flush writes a header of all the keys, and a row for each record.
func (c *csvWriter) flush() error {
	var header []string
	columns := map[string]int{}
	for line := range strings.Lines(c.lines.String()) {
		record, err := rawjson.Validate([]byte(line))
		if err != nil || record.Kind() != rawjson.KindObject {
			return errors.New("--csv needs one JSON object a line; with --jq, give objects, as in '.[] | {title, url}'")
		}
		for _, field := range record.Members() {
			if _, isKnown := columns[field.Name]; !isKnown {
				columns[field.Name], header = len(header), append(header, spreadsheetCell(field.Name))
			}
		}
	}
	if header == nil {
		return nil
	}
	var table strings.Builder
	rows := csv.NewWriter(&table)
	_ = rows.Write(header) // A Builder never fails.
	for line := range strings.Lines(c.lines.String()) {
		row := make([]string, len(header))
		for _, field := range rawjson.Value(strings.TrimSpace(line)).Members() {
			row[columns[field.Name]] = spreadsheetCell(cellText(field.Value))
		}
		_ = rows.Write(row)
	}
	rows.Flush()
	// Excel reads a file as UTF-8 only if it has the mark.
	if !c.isTerminal && table.Len() != utf8.RuneCountInString(table.String()) {
		return c.pageWriter.print("\uFEFF" + table.String())
	}
	return c.pageWriter.print(table.String())
}

func cellText(value rawjson.Value) string {
	switch value.Kind() {
	case rawjson.KindNull:
		return ""
	case rawjson.KindString:
		return value.Text()
	case rawjson.KindArray:
		var texts []string
		for _, element := range value.Elements() {
			texts = append(texts, cellText(element))
		}
		return strings.Join(texts, ", ")
	}
	return string(value)
}

// spreadsheetCell puts an apostrophe before a text that a spreadsheet would run as a formula.
// A negative number is none.
func spreadsheetCell(text string) string {
	start := strings.TrimLeftFunc(text, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) })
	digits, isNegative := strings.CutPrefix(text, "-")
	isNumber := isNegative && digits != "" && strings.Trim(digits, "0123456789.,") == ""
	if first, _ := utf8.DecodeRuneInString(start); strings.ContainsRune("=+-@＝＋－＠", first) && !isNumber {
		return "'" + text
	}
	return text
}

// fieldsArgument reads each --fields as name=selector, or as the tool's own JSON object.
func fieldsArgument(flags []string) (rawjson.Value, error) {
	var fields rawjson.Object
	for _, flag := range flags {
		object, err := rawjson.Validate([]byte(flag))
		name, selector, hasName := strings.Cut(flag, "=")
		switch {
		case err == nil && object.Kind() == rawjson.KindObject:
			fields = append(fields, object.Members()...)
		case hasName && !strings.ContainsAny(name, "{:"):
			fields.SetText(strings.TrimSpace(name), selector)
		default:
			return nil, fmt.Errorf(
				"--fields takes name=selector, such as url=a@href, or a JSON object, and not %q",
				flag,
			)
		}
	}
	return fields.Value(), nil
}
