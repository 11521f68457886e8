package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"foura-mcp/test/testenv"
)

// The release that this one is compared with. Its binaries are in a folder of its name.
const previousRelease, previousCommit = "0.2.0", "4dc8790"

const converterPackage = "./test/cmd/bench/converters/ours"

// build puts the binaries in a folder. It also keeps them, so that the next run links only what changed.
func build(folder string) error {
	kept := filepath.Join(testenv.Root(), "bin", "bench")
	if err := compile(testenv.Root(), kept, "./functions/browser"); err != nil {
		return err
	}
	if err := buildPrevious(filepath.Join(kept, previousRelease)); err != nil {
		return fmt.Errorf("release %s: %w", previousRelease, err)
	}
	// A copy, because another run may build again before this one ends.
	return os.CopyFS(folder, os.DirFS(kept))
}

// buildPrevious builds nothing where the history lacks the commit, and the run then names what is missing.
func buildPrevious(to string) error {
	source, err := os.MkdirTemp("", "release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(source)
	archive := filepath.Join(source, "source.tar")
	if runIn(testenv.Root(), "git", "archive", "--output", archive, previousCommit) != nil {
		return nil //nolint:nilerr // Git has said why.
	}
	if err := runIn(source, "tar", "-xf", archive); err != nil {
		return err
	}
	converter := os.DirFS(filepath.Join(testenv.Root(), converterPackage))
	if err := os.CopyFS(filepath.Join(source, converterPackage), converter); err != nil {
		return err
	}
	return compile(source, to)
}

// compile uses the flags of a release.
func compile(source, to string, more ...string) error {
	return runIn(source, "go", append([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w",
		"-tags", "lambda.norpc", "-o", to + string(filepath.Separator),
		"./cmd/foura-mcp", "./functions/mcp", converterPackage}, more...)...)
}

func runIn(folder, program string, arguments ...string) error {
	command := exec.Command(program, arguments...)
	command.Dir, command.Env, command.Stderr = folder, append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s %s: %w", program, arguments[0], err)
	}
	return nil
}

func (b *bench) needPrevious() error {
	if _, err := os.Stat(filepath.Join(b.folder, previousRelease)); err != nil {
		return fmt.Errorf("%w the git history back to %s", errMissing, previousRelease)
	}
	return nil
}
