package launcher

import (
	"errors"
	"os"
	"path/filepath"
)

// preferences blocks the schemes for which Chromium starts another program without asking. No flag does that.
const preferences = `{"policy": {"url_blocklist": ["mailto:*", "news:*", "snews:*"]}}`

// newScratch makes a private folder with a profile in it. If this program dies before remove, a janitor removes it.
func newScratch() (dir string, remove func(), err error) {
	if dir, err = os.MkdirTemp("", "chromium"); err != nil {
		return "", nil, err
	}
	var stopJanitor func()
	if err = writePreferences(filepath.Join(profileIn(dir), "Default")); err == nil {
		stopJanitor, err = startJanitor(dir)
	}
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	return dir, func() { _ = os.RemoveAll(dir); stopJanitor() }, nil
}

func profileIn(scratch string) string { return filepath.Join(scratch, "profile") }

func writePreferences(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "Preferences"), []byte(preferences), 0o600)
}
