package chromium

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
)

// proxyLoopbackToo removes Chromium's built-in proxy exceptions for loopback and link-local addresses.
const proxyLoopbackToo = "<-loopback>"

// unresponsiveAfter is how long Chromium may take to open or destroy a tab before it is replaced.
const unresponsiveAfter = 20 * time.Second

// process is one Chromium. It is driven over a pipe and exits when that closes,
// so it cannot outlive this program.
type process struct {
	ctx     context.Context // ends when Chromium exits
	kill    context.CancelFunc
	wait    func()
	scratch *scratch
	memory  memoryLimit
}

func launch(parent context.Context, extra []chromedp.ExecAllocatorOption) (*process, error) {
	scratch, err := newScratch()
	if err != nil {
		return nil, fmt.Errorf("starting Chromium: %w", err)
	}
	p := &process{scratch: scratch}
	parent, p.kill = context.WithCancel(parent)
	allocator, wait := chromedp.NewExecAllocator(parent, append(launchOptions(scratch), extra...)...)
	p.wait = wait
	// chromedp would log events that it does not know, with the page's text in them.
	p.ctx, _ = chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}))

	if _, err := chromedp.CallBrowser(p.ctx, browser.GetVersion, cdp.Empty{}); err != nil {
		p.kill()
		p.cleanUpAfterExit()
		return nil, browserError("starting Chromium", err)
	}
	return p, nil
}

// running asks the connection too, because commands fail on its loss before ctx ends.
func (p *process) running() bool {
	select {
	case <-chromedp.FromContext(p.ctx).Browser.LostConnection:
		return false
	default:
		return p.ctx.Err() == nil
	}
}

func (p *process) cleanUpAfterExit() {
	<-p.ctx.Done()
	p.kill()
	p.wait()
	p.scratch.remove()
}

// killIfStuck kills Chromium unless the function that it returns is called in time.
func (p *process) killIfStuck() func() bool {
	return time.AfterFunc(unresponsiveAfter, p.kill).Stop
}

// browserError keeps only the text of err: chromedp reports a lost browser as
// context.Canceled, which callers would take for their own cancellation.
func browserError(doing string, err error) error {
	return fmt.Errorf("%s: %s", doing, err.Error())
}

// launchOptions leaves the sandbox and the popup blocker on. chromedp turns the sandbox off for root.
func launchOptions(scratch *scratch) []chromedp.ExecAllocatorOption {
	options := []chromedp.ExecAllocatorOption{
		chromedp.Headless,
		chromedp.WindowSize(viewportWidth, viewportHeight),
		chromedp.UserDataDir(scratch.profile()),
		chromedp.NoInheritEnv,
		chromedp.Env(environment(scratch.dir)...),

		// No name resolves, so the default context's proxy leads nowhere and only relays are in reach.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE "+relayHost),
		chromedp.ProxyServer("http://no-network.invalid"),
		chromedp.Flag("proxy-bypass-list", proxyLoopbackToo),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),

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
