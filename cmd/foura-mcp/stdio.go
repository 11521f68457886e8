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
			config := app.Config{Getenv: env, Log: calllog.NewText(cmd.ErrOrStderr())}
			in, isPolled := polled(cmd.InOrStdin())
			if isPolled {
				config.OnOverlap = app.UseOneCore()
			}
			application, err := app.New(config)
			if err != nil {
				return err
			}
			defer application.Close()
			// A client that vanishes must not kill the process before the browser is stopped.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx, cancel := context.WithCancel(cmd.Context())
			defer cancel()
			onHangUp(cancel)
			return application.ServeStdio(ctx, in, cmd.OutOrStdout())
		},
	}
}
