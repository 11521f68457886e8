// Package launcher finds, starts and ends a Chromium that can reach nothing but relays and leaves no files behind.
package launcher

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"foura-mcp/shared/fetch/direct/relay"
)

// ProxyLoopbackToo removes Chromium's built-in proxy exceptions for loopback and link-local addresses.
const ProxyLoopbackToo = "<-loopback>"

// unresponsiveAfter is how long Chromium may take to open or destroy a tab before it is replaced.
const unresponsiveAfter = 20 * time.Second

// A Process is one Chromium. It is driven over a pipe and exits when that closes,
// so it cannot outlive this program. It is safe for concurrent use.
type Process struct {
	Context context.Context // chromedp's; it ends when Chromium exits
	Dir     string          // the private folder that holds its profile and temporary files

	kill    context.CancelFunc
	cleanUp func()
	limit   MemoryLimit

	weighing sync.Mutex
	lastKill atomic.Pointer[time.Time]
}

// Start runs a Chromium until ctx ends. The caller must call Wait.
func Start(ctx context.Context, limit MemoryLimit, extra ...chromedp.ExecAllocatorOption) (*Process, error) {
	dir, removeDir, err := newScratch()
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(ctx)
	allocator, wait := chromedp.NewExecAllocator(ctx, append(launchOptions(dir, limit), extra...)...)
	p := &Process{Dir: dir, kill: kill, cleanUp: func() { kill(); wait(); removeDir() }, limit: limit}
	// chromedp would log events that it does not know, with the page's text in them.
	p.Context, _ = chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}))

	if _, err := chromedp.CallBrowser(p.Context, browser.GetVersion, cdp.Empty{}); err != nil {
		p.cleanUp()
		// Only the text: chromedp reports a lost browser as context.Canceled, which callers would take for their own.
		return nil, errors.New(err.Error())
	}
	return p, nil
}

// IsRunning asks the connection too, because commands fail on its loss before Context ends.
func (p *Process) IsRunning() bool {
	select {
	case <-chromedp.FromContext(p.Context).Browser.LostConnection:
		return false
	default:
		return p.Context.Err() == nil
	}
}

// Wait returns once Chromium has exited and its folder is removed.
func (p *Process) Wait() {
	<-p.Context.Done()
	p.cleanUp()
}

// KillIfStuck kills Chromium unless the function that it returns is called in time.
func (p *Process) KillIfStuck() func() bool { return time.AfterFunc(unresponsiveAfter, p.kill).Stop }

// launchOptions leaves the sandbox on. chromedp turns the sandbox off for root.
func launchOptions(scratch string, limit MemoryLimit) []chromedp.ExecAllocatorOption {
	options := []chromedp.ExecAllocatorOption{
		chromedp.Headless,
		chromedp.UserDataDir(profileIn(scratch)),
		chromedp.NoInheritEnv,
		chromedp.Env(environment(scratch)...),
		// This much holds on every system. Where LimitMemory can weigh a page, that limit comes first.
		chromedp.Flag("js-flags", fmt.Sprintf("--max-old-space-size=%d", limit.PerPage>>20)),

		// No name resolves, so the default context's proxy leads nowhere and only relays are in reach.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE "+relay.Host),
		chromedp.ProxyServer("http://no-network.invalid"),
		chromedp.Flag("proxy-bypass-list", ProxyLoopbackToo),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		// The headless shell knows that policy only by this name.
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),

		chromedp.Flag("password-store", "basic"),
		chromedp.Flag("disable-features", strings.Join(disabledFeatures(), ",")),
	}
	for _, name := range []string{
		"disable-back-forward-cache",
		"disable-background-networking",
		"disable-background-timer-throttling",
		"disable-backgrounding-occluded-windows",
		"disable-breakpad",
		"disable-client-side-phishing-detection",
		"disable-component-extensions-with-background-pages",
		"disable-component-update",
		"disable-default-apps",
		"disable-dev-shm-usage",
		"disable-domain-reliability",
		"disable-extensions",
		"disable-field-trial-config",
		"disable-gpu",
		"disable-hang-monitor",
		"disable-quic",
		"disable-renderer-backgrounding",
		"disable-sync",
		"deny-permission-prompts",
		"hide-scrollbars",
		"no-default-browser-check",
		"no-first-run",
		"no-startup-window",
		"site-per-process", // The headless shell would run other sites' frames in the page's own process.
		"use-mock-keychain",
	} {
		options = append(options, chromedp.Flag(name, true))
	}
	return options
}

func disabledFeatures() []string {
	return []string{
		// These call Google from a page's own context, and so would use its Route.
		"AutofillServerCommunication", "OptimizationHints", "PreconnectToSearch", "Translate",
		// These send multicast on the local network.
		"MediaRouter", "WebRtcHideLocalIpsWithMdns",
		// These load something other than the address that was asked for, or load it unobserved.
		"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "HttpsFirstModeIncognito", "Prerender2",
		// This would cut a session's sockets whenever its page is frozen.
		"DisconnectWebSocketOnBFCache",
		// This builds a page's frame and compositor anew for each document of one site.
		"RenderDocument",
		// The spare tab does its job.
		"SpareRendererForSitePerProcess",
		// These start renderers for a toolbar that nobody sees, in every window.
		"InitialWebUI", "WebUIReloadButton", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
	}
}

// environment passes on only what Chromium needs to run, so that it never holds our secrets,
// and sends what it writes outside its profile to scratch.
func environment(scratch string) []string {
	var env []string
	for _, name := range []string{
		"PATH", "HOME", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "CHROME_DEVEL_SANDBOX",
		"SystemRoot", "SystemDrive", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "ProgramData", "ProgramFiles",
	} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range []string{"TMPDIR", "TEMP", "TMP", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"} {
		env = append(env, name+"="+scratch)
	}
	return env
}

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
		return []string{"/Applications/Chromium.app/Contents/MacOS/Chromium",
			"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}
	case "windows":
		var places []string
		for _, maker := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`} {
			for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"} {
				places = append(places, filepath.Join(os.Getenv(folder), maker))
			}
		}
		return append(places, "chrome", "msedge")
	}
	// The headless shell takes a third less CPU. Debian's script of that name would stay between us and the browser.
	return []string{
		"/usr/lib/chromium/chromium-headless-shell", "chrome-headless-shell", "headless_shell", "headless-shell",
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "google-chrome-beta",
		"google-chrome-unstable", "chrome", "/usr/bin/google-chrome", "/usr/local/bin/chrome", "/snap/bin/chromium",
	}
}
