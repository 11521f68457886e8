package stack

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"foura-mcp/shared/config"
)

const (
	browserTemplate = "functions/browser/template.yaml"
	browserBuild    = ".aws-sam/browser"
)

// browserRecord is written before the browser's stack is made, and removed after it has been deleted.
// So a stack that was never completed is deleted too.
var browserRecord = config.Setting{Parameter: "browser-stack"}

// browserName is that of the browser's stack and function. No stage's main stack can have it.
func (s *Stack) browserName() string { return "foura-browser-" + s.stage }

// wantsBrowser applies the overrides to whether the stage has a browser now.
func wantsBrowser(overrides []string, hasBrowser bool) bool {
	for _, override := range slices.Backward(overrides) {
		if override == `Browser="true"` || override == `Browser="false"` {
			return override == `Browser="true"`
		}
	}
	return hasBrowser
}

// deployBrowser builds the image with today's packages, and deploys it. sam keeps it in a repository of its own making.
func (s *Stack) deployBrowser(ctx context.Context) error {
	if _, err := exec.LookPath("docker"); err != nil {
		return errors.New("the browser is a container image, and `docker` is not on PATH: " +
			"install Docker, or deploy with Browser=false")
	}
	parameters := []string{"--parameter-overrides", "Stage=" + s.stage}
	build := []string{"build", "--template-file", browserTemplate, "--build-dir", browserBuild}
	today := "PackagesAsOf=" + time.Now().UTC().Format(time.DateOnly)
	if err := s.run(ctx, slices.Concat(build, parameters, []string{today})...); err != nil {
		return err
	}
	if err := s.Secrets.Put(ctx, browserRecord, s.browserName()); err != nil {
		return err
	}
	// The stage's section decides whether sam asks first. sam would look for the file beside the template.
	settings, err := filepath.Abs("samconfig.toml")
	if err != nil {
		return err
	}
	deploy := []string{"deploy", "--template-file", browserBuild + "/template.yaml", "--config-file", settings,
		"--config-env", configEnv(s.stage), "--resolve-image-repos", "--s3-prefix", s.browserName()}
	return s.run(ctx, slices.Concat(deploy, s.where(s.browserName()), parameters)...)
}

// destroyBrowser deletes the browser's stack, if there is one. sam deletes the images and their repository with it.
func (s *Stack) destroyBrowser(ctx context.Context) error {
	exists, err := s.Secrets.Has(ctx, browserRecord)
	if err != nil || !exists {
		return err
	}
	if err := s.delete(ctx, s.browserName()); err != nil {
		return err
	}
	_, err = s.Secrets.Delete(ctx, browserRecord)
	return err
}
