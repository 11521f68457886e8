package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/ops/roster"
	"foura-mcp/shared/server"
)

// portOf returns the port that serve takes without --port.
func portOf(env getenv) string { return cmp.Or(strings.TrimSpace(env("PORT")), "3076") }

// drainTime is how long calls under way may run on after SIGTERM. Supervisors commonly kill at 30 s.
const drainTime = 25 * time.Second

// recordTime is how long a start waits for a state that does not answer.
const recordTime = 2 * time.Second

func newServe(env getenv) *cobra.Command {
	var host, port string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve POST /mcp over HTTP",
		Long:  "Serve POST /mcp over HTTP. If no client token is configured, one is made for this run and printed.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			port = strings.TrimSpace(port)
			if _, err := strconv.ParseUint(port, 10, 16); err != nil {
				return fmt.Errorf("the port (--port or PORT) is %q, but must be a number up to 65535", port)
			}
			return serve(cmd, env, net.JoinHostPort(strings.Trim(host, "[]"), port))
		},
	}
	command.Flags().StringVar(&host, "host", "127.0.0.1", "address to listen on; other machines also need FOURA_MCP_ALLOWED_HOSTS")
	command.Flags().StringVar(&port, "port", portOf(env), "port to listen on, or 0 for any; also PORT")
	return command
}

func serve(cmd *cobra.Command, env getenv, address string) error {
	log := calllog.NewText(cmd.ErrOrStderr())
	application, err := app.New(app.Config{Getenv: env, Environ: os.Environ(), Log: log})
	if err != nil {
		return err
	}
	defer application.Close()
	application.Memory.LimitHeap()
	settings, err := application.Settings.Get(cmd.Context())
	if err != nil {
		return err
	}
	hasTokens, err := application.Directory.HasTokens(cmd.Context(), &settings.Policy)
	if err != nil {
		return err
	}
	secret := ""
	if !hasTokens {
		var token auth.Token
		token, secret = auth.NewToken(auth.Local.Name)
		token.Temporary = true
		application.Settings.AlsoAdmit(token)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --host, --port or PORT", err)
	}
	url := listenerURL(listener.Addr().(*net.TCPAddr))
	endpoint := roster.Endpoint{URL: signInURL(application.Env, settings, url), SignIn: application.Env.SignIn.Mode}
	recording, cancel := context.WithTimeout(cmd.Context(), recordTime)
	defer cancel()
	if err := (roster.Roster{People: application.Directory.People}).RecordEndpoint(recording, endpoint); err != nil {
		log.Warn("the token commands will not know this server's address; give them --url", "error", err)
	}

	calls, cancelCalls := context.WithCancel(context.Background())
	defer cancelCalls()
	httpServer := &http.Server{
		Handler:                      application,
		BaseContext:                  func(net.Listener) context.Context { return calls },
		ReadTimeout:                  30 * time.Second,
		WriteTimeout:                 server.LongestExchange + time.Minute,
		IdleTimeout:                  2 * time.Minute,
		MaxHeaderBytes:               64 << 10,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	stopped := make(chan error, 1)
	go func() { stopped <- httpServer.Serve(listener) }()
	printWelcome(cmd.OutOrStdout(), application, settings, url, secret)
	select {
	case err := <-stopped:
		return err
	case <-cmd.Context().Done():
	}

	log.Info("finishing the calls under way; signal again to stop at once")
	return drain(httpServer, cancelCalls)
}

// drain stops a server once its calls have ended, and cancels those that outlast drainTime.
func drain(httpServer *http.Server, cancelCalls func()) error {
	// Cancelled calls still get their envelope, so the server waits a little longer than they may run.
	defer time.AfterFunc(drainTime, cancelCalls).Stop()
	deadline, cancel := context.WithTimeout(context.Background(), drainTime+2*time.Second)
	defer cancel()
	if err := httpServer.Shutdown(deadline); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return httpServer.Close()
}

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
