//go:build images

// Package images runs the Dockerfile's two images. `make images` builds them, and runs this in a network of its own.
package images

import (
	"bytes"
	"fmt"
	picture "image"
	"image/jpeg"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"foura-mcp/test/fake/emulator"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// In the test's own network, these public addresses are on the loopback device.
const (
	site        = "http://" + harness.PublicIP
	blockedIP   = "93.184.215.15"
	browserAPI  = "127.0.0.1:9010"
	runtimeAPI  = "127.0.0.1:9001"
	privateSite = "127.0.0.1:80"
)

// trespasses counts the requests that reached the blocked site or the private one.
var trespasses atomic.Int64

func TestMain(m *testing.M) {
	devices, _ := net.Interfaces()
	if slices.ContainsFunc(devices, func(d net.Interface) bool { return d.Flags&net.FlagUp != 0 }) {
		log.Fatal("these tests need an empty network namespace: run `make images`")
	}
	setUp := exec.Command("ip", "-batch", "-")
	setUp.Stdin = strings.NewReader(fmt.Sprintf("link set lo up\naddress add %s dev lo\naddress add %s dev lo\n", harness.PublicIP, blockedIP))
	if output, err := setUp.CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, output)
	}
	offLimits := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { trespasses.Add(1) })
	for address, handler := range map[string]http.Handler{harness.PublicIP + ":80": pages(), blockedIP + ":80": offLimits, privateSite: offLimits} {
		go func() { log.Fatal(http.ListenAndServe(address, handler)) }()
	}
	m.Run()
}

func pages() http.Handler {
	mux := http.NewServeMux()
	page := func(path, body string) { mux.Handle(path, harness.Page(200, "text/html; charset=utf-8", body)) }
	page("/shell", `<div id="root"></div><script src="/app.js"></script>`)
	mux.Handle("/app.js", harness.Page(200, "text/javascript", `root.innerHTML = "<h1>Kilns</h1><p>Written by a script.</p>"`))
	mux.HandleFunc("/text", func(w http.ResponseWriter, r *http.Request) {
		harness.Page(200, "text/html; charset=utf-8", `<p style="font-size:90px">`+r.FormValue("of"))(w, r)
	})
	page("GET /login", `<form method=post><label>Password <input name=password type=password></label><button>Log in</button></form>`)
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "key", Value: r.FormValue("password"), HttpOnly: true})
		http.Redirect(w, r, "/account", http.StatusSeeOther)
	})
	mux.HandleFunc("/account", func(w http.ResponseWriter, r *http.Request) {
		if key, err := r.Cookie("key"); err != nil || key.Value != "millstone" {
			http.Error(w, "Log in first", http.StatusUnauthorized)
			return
		}
		harness.Page(200, "text/html", `<h1>Welcome</h1><button onclick="localStorage.n = ++n; show()">Add</button><p id=out>
			<script>let n = 0; const show = () => out.textContent = "live " + n + ", stored " + localStorage.n; show()</script>`)(w, r)
	})
	page("/prying", `<p>Prying</p><script>Promise.allSettled(["`+runtimeAPI+`/2018-06-01/ping", "`+privateSite+`", "`+blockedIP+`"]
		.map(to => fetch("http://" + to, {mode: "no-cors"})))
		.then(all => document.body.append("Outcomes: " + all.map(one => one.status)))</script>`)
	page("/leaving", `<script>location = "http://`+runtimeAPI+`/2018-06-01/ping"</script>`)
	return mux
}

func TestTheServer(t *testing.T) {
	server, volume := mount(t, "server"), t.TempDir()
	// Docker gives a new volume the owner and mode of the image's folder.
	run(t, "cp", "--archive", server.root+"/data/.", volume)
	with := func(args ...string) launch {
		return launch{args: slices.Concat(server.config.Entrypoint, args), binds: map[string]string{"/data": volume},
			env: []string{"FOURA_MCP_BACKEND=direct"}}
	}
	output := func(l launch, input string) (string, error) {
		command := server.command(t, l)
		command.Stdin = strings.NewReader(input)
		text, err := command.CombinedOutput()
		return string(text), err
	}
	added, _ := output(with("token", "add", "tester", "--local"), "")
	token := regexp.MustCompile(`fmcp_[\w-]+`).FindString(added)
	if _, isVolume := server.config.Volumes["/data"]; token == "" || !isVolume {
		t.Fatalf("volumes %v, and token add said: %s", server.config.Volumes, added)
	}
	health := launch{args: server.config.Healthcheck.Test[1:]}
	if _, err := output(health, ""); err == nil {
		t.Error("healthy before it serves")
	}

	serving := server.start(t, with(server.config.Cmd...), "127.0.0.1:3076")
	if text, err := output(health, ""); err != nil {
		t.Errorf("not healthy: %s", text)
	}
	if text, err := output(with("doctor", "127.0.0.1:3076"), token); err != nil || !strings.Contains(text, "rendered a page") {
		t.Errorf("doctor said: %s", text)
	}
	if lines := serving.commandLines(); !strings.Contains(lines, "chromium") || strings.Contains(lines, "--no-sandbox") {
		t.Errorf("want a Chromium with its sandbox among\n%s", lines)
	}
	if err := serving.stop(syscall.SIGTERM); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}

	confined := with(server.config.Cmd...)
	confined.seccomp = noNamespaces
	server.start(t, confined, "127.0.0.1:3076")
	if text, _ := output(with("doctor", "127.0.0.1:3076"), token); !strings.Contains(text, "--security-opt") || !strings.Contains(text, "1 of 20 checks failed") {
		t.Errorf("without namespaces, doctor said: %s", text)
	}

	hello := harness.Message(1, "initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`)
	call := harness.ToolCall(2, "foura_read", `{"url":"`+site+`/shell"}`)
	if text, err := output(with("stdio"), hello+"\n"+call+"\n"); err != nil || !strings.Contains(text, "Written by a script.") {
		t.Errorf("stdio gave %v: %s", err, text)
	}
}

func TestTheBrowserFunction(t *testing.T) {
	browser, program := mount(t, "browser"), testenv.Program(t, emulator.Program)
	newInstance := func() *container {
		return browser.start(t, launch{
			args: append([]string{"/opt/emulator", "--log-level", "error", "--runtime-interface-emulator-address", browserAPI,
				"--runtime-api-address", runtimeAPI}, browser.config.Entrypoint...),
			binds: map[string]string{"/opt/emulator": program}, seccomp: lambdasRules,
		}, browserAPI, runtimeAPI)
	}
	instance := newInstance()
	main, err := emulator.Start(program, testenv.Bootstrap(t), []string{
		"FOURA_MCP_BACKEND=direct", "FOURA_MCP_TOKENS=tester:" + harness.Token + ",other:" + harness.OtherToken,
		"FOURA_MCP_ALLOWED_HOSTS=" + harness.FunctionHost, "FOURA_MCP_PAYLOADS_DIR=" + t.TempDir(),
		"FOURA_MCP_BLOCKED_SITES=" + blockedIP, "FOURA_MCP_BROWSER_FUNCTION=function",
		"AWS_ENDPOINT_URL_LAMBDA=http://" + browserAPI, "AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=x", "AWS_SECRET_ACCESS_KEY=x",
	}, os.Stdout)
	if err != nil {
		t.Fatal(err)
	}
	defer main.Stop()
	client := harness.NewClient(t, "https://"+harness.FunctionHost+"/mcp")
	client.HTTP = harness.FunctionURL(main.Invoke)

	client.Call("foura_read", `{"url":"%s/shell"}`, site).OK("credits", "1").Says("Written by a script.")

	// Without their font, two texts of one length would be the same row of boxes.
	for _, pair := range [][2]string{{"日本語のページ", "東京でひらがな"}, {"مرحبا", "سلامة"}, {"🐈🌍", "🍞🔥"}} {
		if differingPixels(screenshot(t, client, pair[0]), screenshot(t, client, pair[1])) < 1000 {
			t.Errorf("%s and %s look the same", pair[0], pair[1])
		}
	}

	client.Call("foura_read", `{"url":"%s/prying","wait_for":"Outcomes"}`, site).OK().
		Says("rejected,rejected,rejected", "127.0.0.1", "do not allow "+blockedIP)
	client.Call("foura_browser", `{"url":"%s/leaving"}`, site).Fails("ssrf_blocked")
	if n := trespasses.Load(); n > 0 {
		t.Errorf("%d requests got past the guard or the site rules", n)
	}

	const add = `{"session":%q,"steps":[{"action":"click","target":"Add"}]}`
	session := client.Call("foura_interact", `{"url":"%s/login","steps":[{"action":"type","target":"Password","value":"millstone"},
		{"action":"click","target":"Log in"}]}`, site).OK().Says("Welcome").Get("session")
	client.Call("foura_interact", add, session).OK().Says("live 1, stored 1")
	instance.freeze(22 * time.Second) // Longer than the launcher waits for a Chromium that seems stuck.
	client.Call("foura_interact", add, session).OK().Says("live 2, stored 2")

	_ = instance.stop(syscall.SIGKILL)
	client.Call("foura_interact", add, session).Fails("service_unavailable", "retryable", "true")
	instance = newInstance()
	client.Call("foura_interact", `{"session":%q}`, session).OK().Says("Welcome", "live 0, stored 2")

	profile := regexp.MustCompile(`/tmp/foura-browser/chromium\d+`)
	first := profile.FindString(instance.commandLines())
	client.As(harness.OtherToken).Call("foura_browser", `{"url":"%s/account"}`, site).Fails("upstream_client_error", "status", "401")
	_, err = os.Stat(fmt.Sprintf("/proc/%d/root%s", instance.processes()[0], first))
	if lines := instance.commandLines(); first == "" || strings.Contains(lines, first) || !os.IsNotExist(err) {
		t.Errorf("another caller finds %q (%v) or its processes:\n%s", first, err, lines)
	}

	doctor := exec.Command(testenv.Command(t), "doctor", harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Host, "127.0.0.1") {
			r.Host = harness.FunctionHost
		}
		harness.FunctionURL(main.Invoke).ServeHTTP(w, r)
	})))
	doctor.Stdin = strings.NewReader(harness.Token)
	if text, err := doctor.CombinedOutput(); err != nil || !bytes.Contains(text, []byte("rendered a page")) {
		t.Errorf("doctor said: %s", text)
	}
}

func screenshot(t *testing.T, client *harness.Client, text string) picture.Image {
	result := client.Call("foura_read", `{"url":"%s/text?of=%s","format":"screenshot"}`, site, text).OK()
	data := result.Content[len(result.Content)-1].Data
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err == nil {
		err = os.WriteFile(t.ArtifactDir()+"/"+text+".jpg", data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func differingPixels(a, b picture.Image) (count int) {
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			if a.At(x, y) != b.At(x, y) {
				count++
			}
		}
	}
	return count
}
