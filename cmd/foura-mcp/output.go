package main

import (
	"encoding/json"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"
)

// printable drops the control characters by which a stranger's text could give orders to a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// cell keeps a stranger's text, such as a name from an identity provider, on one line and inside its column.
func cell(name string) string { return printable(strings.Join(strings.Fields(name), " ")) }

func newTable(w io.Writer) *tabwriter.Writer {
	const padding = 2
	return tabwriter.NewWriter(w, 0, 0, padding, ' ', 0)
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// A pageWriter prints a stranger's text, which must not give orders to a terminal.
type pageWriter struct {
	w          io.Writer
	isTerminal bool
	midLine    bool
}

func newPageWriter(cmd *cobra.Command) *pageWriter {
	_, isTerminal := terminal(cmd.OutOrStdout())
	return &pageWriter{w: cmd.OutOrStdout(), isTerminal: isTerminal}
}

func (p *pageWriter) print(text string) error {
	if p.isTerminal {
		text = printable(text)
	}
	if text != "" {
		p.midLine = !strings.HasSuffix(text, "\n")
	}
	_, err := io.WriteString(p.w, text)
	return err
}

func (p *pageWriter) endLine() {
	if p.midLine {
		_ = p.print("\n") // The page itself is out.
	}
}
