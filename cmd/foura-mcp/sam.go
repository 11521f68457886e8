package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/base/version"
	"foura-mcp/shared/config/awsclient"
	"foura-mcp/shared/ops/secrets"
)

// A stack is one stage's CloudFormation stack, reached through the SAM CLI.
type stack struct {
	name  string
	store secrets.Store
	aws   *awsclient.Clients
	cmd   *cobra.Command
	// where makes sam act on the same account and region as the store.
	where []string
}

func openStack(cmd *cobra.Command, t *target) (*stack, error) {
	var missing error
	if _, err := exec.LookPath("sam"); err != nil {
		missing = errors.New("the AWS SAM CLI (`sam`) is not on PATH: see " +
			"https://docs.aws.amazon.com/serverless-application-model/latest/developerguide/install-sam-cli.html")
	}
	store, clients, err := t.open(cmd.Context())
	if err := errors.Join(missing, err); err != nil {
		return nil, err
	}
	s := &stack{name: version.Name + "-" + t.stage, store: store, aws: clients, cmd: cmd}
	s.where = []string{"--stack-name", s.name, "--region", store.Region()}
	if t.profile != "" {
		s.where = append(s.where, "--profile", t.profile)
	}
	return s, nil
}

func (s *stack) sam(args ...string) *exec.Cmd {
	process := exec.CommandContext(s.cmd.Context(), "sam", args...)
	process.Cancel = func() error { return process.Process.Signal(os.Interrupt) }
	// Piped input is a secret or a confirmation, and not for sam's questions.
	if _, ok := terminal(s.cmd.InOrStdin()); ok {
		process.Stdin = s.cmd.InOrStdin()
	}
	return process
}

// run shows the command and its output.
func (s *stack) run(args ...string) error {
	s.cmd.PrintErrln("+ sam " + strings.Join(args, " "))
	process := s.sam(args...)
	process.Stdout, process.Stderr = s.cmd.OutOrStdout(), s.cmd.ErrOrStderr()
	if err := process.Run(); err != nil {
		return fmt.Errorf("`sam %s` failed (%w); its own message is above", args[0], err)
	}
	return nil
}

// outputs returns the template's outputs by name. A stack that is absent or was never completed has none.
func (s *stack) outputs() (map[string]string, error) {
	var complaint bytes.Buffer
	process := s.sam(append([]string{"list", "stack-outputs", "--output", "json"}, s.where...)...)
	process.Stderr = &complaint
	text, err := process.Output()
	if err != nil && strings.Contains(complaint.String(), "not exist") && strings.Contains(complaint.String(), "input stack") {
		return nil, nil
	}
	var list []struct{ OutputKey, OutputValue string }
	if err == nil {
		err = json.NewDecoder(bytes.NewReader(text)).Decode(&list)
	}
	if err != nil {
		return nil, fmt.Errorf("`sam list stack-outputs` failed: %w\n%s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	outputs := map[string]string{}
	for _, output := range list {
		outputs[output.OutputKey] = output.OutputValue
	}
	return outputs, nil
}
