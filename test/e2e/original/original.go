// Package original runs the npm package that this server replaces, for comparison.
package original

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"foura-mcp/test/testenv"
)

const oldestNode = 22

// A Package is the installed original.
type Package struct {
	Name, Version string
	NodeVersion   string `json:"-"`
	node, folder  string
}

// Find returns the package, or says what is missing.
func Find() (*Package, error) {
	p := &Package{folder: filepath.Join(testenv.Root(), "test", "e2e", "original", "node_modules", "@fouradata", "mcp")}
	manifest, err := os.ReadFile(filepath.Join(p.folder, "package.json"))
	if err != nil {
		return nil, errors.New("the original is not installed (make test/e2e/original/node_modules)")
	}
	if p.node, err = exec.LookPath("node"); err != nil {
		return nil, errors.New("node is not on PATH")
	}
	version, err := exec.Command(p.node, "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("node --version: %w", err)
	}
	p.NodeVersion = strings.TrimSpace(string(version))
	var major int
	if _, err := fmt.Sscanf(p.NodeVersion, "v%d.", &major); err != nil || major < oldestNode {
		return nil, fmt.Errorf("the original needs Node %d or later, not %s", oldestNode, p.NodeVersion)
	}
	return p, json.Unmarshal(manifest, p)
}

// Stdio returns the command for its stdio mode, with no variables but env and the API's address.
func (p *Package) Stdio(apiBase string, env ...string) (*exec.Cmd, error) {
	return p.command("stdio.js", apiBase, env)
}

// HTTP is Stdio for its HTTP mode. That listens on every interface, so there must be none but loopback.
func (p *Package) HTTP(apiBase string, env ...string) (*exec.Cmd, error) {
	if err := CheckIsolated(); err != nil {
		return nil, err
	}
	return p.command("http.js", apiBase, env)
}

// command insists on a loopback API, because the original's default is the live one.
func (p *Package) command(script, apiBase string, env []string) (*exec.Cmd, error) {
	base, err := url.Parse(apiBase)
	if err != nil {
		return nil, err
	}
	if address, err := netip.ParseAddr(base.Hostname()); err != nil || !address.IsLoopback() {
		return nil, fmt.Errorf("the API at %q is not on loopback", apiBase)
	}
	command := exec.Command(p.node, filepath.Join(p.folder, "dist", script))
	command.Env = append(append(command.Env, env...), "FOURA_API_BASE="+apiBase)
	return command, nil
}

// CheckIsolated returns an error if any interface but loopback is up.
func CheckIsolated() error {
	interfaces, err := net.Interfaces()
	for _, found := range interfaces {
		if found.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			return fmt.Errorf("this needs a network namespace of its own, but %s is up", found.Name)
		}
	}
	return err
}
