package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"

	"foura-mcp/shared/auth"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// terminal returns the descriptor of a stream that is a terminal.
func terminal(stream any) (fd int, ok bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// askSecret reads a secret from a hidden prompt, or else from all of standard input.
func askSecret(cmd *cobra.Command, prompt string) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(cmd.InOrStdin(), 64<<10)) }
	if fd, ok := terminal(cmd.InOrStdin()); ok {
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		// An interrupt leaves the read behind, and echo would stay off.
		defer func() { _ = term.Restore(fd, state) }()
		cmd.PrintErr(prompt + " (hidden): ")
		defer cmd.PrintErrln()
		read = func() ([]byte, error) { return term.ReadPassword(fd) }
	}
	text, err := await(cmd, read)
	return auth.TrimPasted(text), err
}

func askLine(cmd *cobra.Command, prompt string) (string, error) {
	cmd.PrintErr(prompt + ": ")
	if _, ok := terminal(cmd.InOrStdin()); !ok {
		defer cmd.PrintErrln() // Piped input is not echoed.
	}
	line, err := await(cmd, func() ([]byte, error) { return bufio.NewReader(cmd.InOrStdin()).ReadBytes('\n') })
	return strings.TrimSpace(line), err
}

var errInterrupted = errors.New("interrupted")

// await lets a signal end the wait for input, which the read itself would not notice.
func await(cmd *cobra.Command, read func() ([]byte, error)) (string, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case <-cmd.Context().Done():
		return "", errInterrupted
	case err := <-done:
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return string(text), err
	}
}
