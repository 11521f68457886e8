package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/read/crawl"
)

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
