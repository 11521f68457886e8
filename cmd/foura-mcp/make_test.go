package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"foura-mcp/shared/base/version"
	"foura-mcp/test/testenv"
)

// building lends a shell this machine's Go caches, and keeps it from downloading.
func (s shell) building() shell {
	testenv.Program(s.t, "make")
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		s.t.Fatal(err)
	}
	build, modules, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	return s.with("GOCACHE="+build, "GOMODCACHE="+modules, "GOPROXY=off", "GOTOOLCHAIN=local")
}

func TestMakeDeployAndDestroy(t *testing.T) {
	o := newOperator(t)
	sh := o.building().with("SAM_BACKEND=direct")
	sh.runProgram("make", "deploy", "STAGE="+o.stage, "Backend=direct", "AllowedHosts=a.test, b.test", "AWS_REGION=us-east-1").passes("Token: fmcp_")
	o.wantCalls("build", samDeploy+` AllowedHosts="a.test, b.test" Backend="direct"`, samOutputs)

	// A stage that make would pass over must not fall back to dev.
	for _, target := range []string{"deploy", "destroy"} {
		p := sh.runProgram("make", target, "stage=prod")
		p.exits(2, p.output(), []string{"STAGE"})
	}
	o.wantCalls()

	o.aws.Set("api-key", "s3cret")
	sh.piping("foura-mcp-"+o.stage).runProgram("make", "destroy", "STAGE="+o.stage).passes("Deleted " + o.aws.Prefix + "/api-key")
	o.wantCalls(samOutputs, samDelete)

	p := sh.with("PATH=").runProgram(testenv.Program(t, "make"), "deploy")
	p.exits(2, p.output(), []string{"needs the program go"})
}

func TestArchiveWorksOutsideTheCheckout(t *testing.T) {
	testenv.Program(t, "zip")
	sh, dist := newShell(t), filepath.Join(t.TempDir(), "with space")
	platform := runtime.GOOS + "-" + runtime.GOARCH
	sh.building().in(testenv.Root()).runProgram("make", "dist", "DIST="+dist, "PLATFORMS="+platform).passes()
	read := func(path ...string) []byte {
		text, err := os.ReadFile(filepath.Join(path...))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	name := "foura-mcp-" + version.Number + "-" + platform
	if got, want := string(read(dist, "SHA256SUMS")), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(read(dist, name+".tar.gz")), name); got != want {
		t.Errorf("SHA256SUMS has %q, want %q", got, want)
	}

	sh.runProgram(testenv.Program(t, "tar"), "-xzf", filepath.Join(dist, name+".tar.gz")).passes()
	for _, file := range []string{"LICENSE", "NOTICE", "README.md"} {
		if string(read(sh.dir, name, file)) != string(read(testenv.Root(), file)) {
			t.Errorf("%s differs from the checkout's", file)
		}
	}
	sh.runProgram(filepath.Join(sh.dir, name, "foura-mcp"), "read", articleSite(t)).passes("**spring tide**")
}

func TestInstallFromAClone(t *testing.T) {
	git := testenv.Program(t, "git")
	if _, err := os.Stat(filepath.Join(testenv.Root(), ".git")); err != nil {
		t.Skip("this copy is not a git checkout")
	}
	sh, clone, bin := newShell(t), t.TempDir(), t.TempDir()
	// The user's own settings say whether git trusts the checkout.
	sh.with("HOME="+os.Getenv("HOME")).runProgram(git, "clone", "--quiet", "--depth=1", "file://"+testenv.Root(), clone).passes()
	sh.building().with("GOBIN="+bin).in(clone).runProgram("make", "install").passes("Installed " + bin)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	sh.runProgram(filepath.Join(bin, "foura-mcp"), "read", articleSite(t)).passes("**spring tide**")
}
