package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/read/crawl"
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

func printNote(cmd *cobra.Command, fields rawjson.Object) {
	if note := fields.Get("note").Text(); note != "" {
		cmd.PrintErrln(printable(note))
	}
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

// eraseLine clears the line of a terminal that the cursor is on.
const eraseLine = "\r\x1b[K"

// showActivity tells a terminal what the command is waiting for, until end erases that.
func showActivity(cmd *cobra.Command, activity string) (end func()) {
	if _, isTerminal := terminal(cmd.ErrOrStderr()); !isTerminal {
		return func() {}
	}
	cmd.PrintErr(activity)
	return func() { cmd.PrintErr(eraseLine) }
}

// showProgress keeps one line of a terminal up to date with the crawl, until end erases it.
func showProgress(cmd *cobra.Command) (_ context.Context, end func()) {
	const usualWidth = 80
	fd, isTerminal := terminal(cmd.ErrOrStderr())
	if !isTerminal {
		return cmd.Context(), func() {}
	}
	width, _, err := term.GetSize(fd)
	if err != nil || width == 0 {
		width = usualWidth
	}
	return crawl.WithProgress(cmd.Context(), func(done int, address string) {
		cmd.PrintErr(eraseLine + chars.Clip(printable(fmt.Sprintf("Page %d: %s", done, address)), width-len("… ")))
	}), func() { cmd.PrintErr(eraseLine) }
}
