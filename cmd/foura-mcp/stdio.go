package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"foura-mcp/shared/app"
	"foura-mcp/shared/base/calllog"
)

func newStdio(env getenv) *cobra.Command {
	return &cobra.Command{
		Use:   "stdio",
		Short: "Serve one desktop client over standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			application, err := app.New(app.Config{Getenv: env, Environ: os.Environ(), Log: calllog.NewText(cmd.ErrOrStderr())})
			if err != nil {
				return err
			}
			defer application.Close()
			application.Memory.LimitHeap()
			// A client that vanishes must not kill the process before the browser is stopped.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx, cancel := context.WithCancel(cmd.Context())
			defer cancel()
			onHangUp(cancel)
			return application.ServeStdio(ctx, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
