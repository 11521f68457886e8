package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
)

// newHealth is the container image's health check, which so needs no other program.
func newHealth(env getenv) *cobra.Command {
	return &cobra.Command{
		Use:   "health",
		Short: "Fail unless `serve` answers on this machine's PORT",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), 4*time.Second)
			defer cancel()
			address := net.JoinHostPort("127.0.0.1", portOf(env))
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/healthz", nil)
			if err != nil {
				return err
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("%s answered %s", request.URL, response.Status)
			}
			return nil
		},
	}
}
