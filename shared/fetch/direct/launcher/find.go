package launcher

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Find returns the path of the browser that is named, or else of one in a usual place. It returns "" if there is none.
func Find(name string) string {
	candidates := []string{name}
	if name == "" {
		candidates = usualPlaces()
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}

func usualPlaces() []string {
	switch runtime.GOOS {
	case "darwin":
		return []string{"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}
	case "windows":
		var places []string
		for _, maker := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"} {
				places = append(places, filepath.Join(os.Getenv(folder), maker))
			}
		}
		return append(places, "chrome", "msedge")
	}
	return []string{"headless_shell", "headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
		"google-chrome-beta", "google-chrome-unstable", "chrome", "/usr/bin/google-chrome", "/usr/local/bin/chrome", "/snap/bin/chromium"}
}
