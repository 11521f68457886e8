package chromium

import (
	"errors"
	"os"
	"path/filepath"
)

// preferences blocks the schemes for which Chromium starts another program without asking. No flag does that.
const preferences = `{"policy": {"url_blocklist": ["mailto:*", "news:*", "snews:*"]}}`

// scratch is the private folder that holds Chromium's profile and temporary files.
type scratch struct {
	dir         string
	stopJanitor func()
}

func newScratch() (*scratch, error) {
	dir, err := os.MkdirTemp("", "chromium")
	if err != nil {
		return nil, err
	}
	s := &scratch{dir: dir}
	if err = s.writePreferences(); err == nil {
		s.stopJanitor, err = startJanitor(dir)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

func (s *scratch) profile() string { return filepath.Join(s.dir, "profile") }

func (s *scratch) writePreferences() error {
	dir := filepath.Join(s.profile(), "Default")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "Preferences"), []byte(preferences), 0o600)
}

func (s *scratch) remove() {
	_ = os.RemoveAll(s.dir)
	s.stopJanitor()
}
