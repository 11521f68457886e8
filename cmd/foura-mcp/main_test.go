package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"foura-mcp/shared/base/version"
)

func TestEveryCommandHasHelp(t *testing.T) {
	sh := newShell(t)
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		help := sh.run(append(strings.Fields(command.CommandPath())[1:], "--help")...).passes("Usage:", command.CommandPath())
		for _, child := range command.Commands() {
			help.passes(child.Name() + " ").passes(child.Short)
			visit(child)
		}
	}
	visit(newRoot(func(string) string { return "" }))
	sh.run().passes("Usage:")
	sh.run("token").passes("revoke")
}

func TestVersion(t *testing.T) {
	newShell(t).run("--version").passes("foura-mcp version " + version.Number + "\n")
}

func TestCompletion(t *testing.T) {
	sh := newShell(t)
	for _, name := range []string{"bash", "zsh", "fish", "powershell"} {
		sh.run("completion", name).passes("__complete")
	}
	sh.run("__complete", "token", "re").passes("revoke")
	sh.run("__complete", "read", "--format", "").passes("markdown\n", "links\n")
}

func TestMistypedCommands(t *testing.T) {
	sh := newShell(t)
	sh.run("docter").fails("Did you mean", "doctor")
	sh.run("token", "remove", "ci").fails("add NAME, invite NAME, set NAME, list, sign-out NAME, revoke NAME")
	sh.run("serve", "--prot", "1").fails("unknown flag: --prot", "foura-mcp serve --help")
	sh.run("read").fails("give the page's URL")
	sh.run("token", "revoke", " ").fails("give the token's NAME")
}
