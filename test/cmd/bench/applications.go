package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"foura-mcp/test/e2e/original/pipe"
	"foura-mcp/test/testenv"
)

// The applications listen on fixed ports, which are free in the benchmark's own network namespace.
const (
	giteaURL, nodeRedURL = "http://127.0.0.1:3000", "http://127.0.0.1:1880"
	appUser, appPassword = "miller", "millstone1"

	giteaSettings = `[server]
HTTP_ADDR = 127.0.0.1
ROOT_URL = ` + giteaURL + `
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`
	nodeRedSettings = `module.exports = {
	uiHost: "127.0.0.1", flowFile: "flows.json", credentialSecret: false, telemetry: {enabled: false},
	externalModules: {palette: {allowInstall: false}}, editorTheme: {tours: false, palette: {catalogues: []}},
	adminAuth: {type: "credentials", users: [{username: %q, password: require(%q).hashSync(%q, 4), permissions: "*"}]},
}`
	nodeRedFlows = `[{"id":"t","type":"tab","label":"Flow 1"},
{"id":"a","type":"http in","z":"t","url":"/hello","method":"get","x":140,"y":100,"wires":[["f"]]},
{"id":"f","type":"function","z":"t","name":"greeting","func":"return msg;","outputs":1,"x":340,"y":100,"wires":[["r"]]},
{"id":"r","type":"http response","z":"t","x":520,"y":100,"wires":[]}]`
)

// npmPath is that of a file among the packages of the browsing folder.
func npmPath(name string) string {
	return filepath.Join(testenv.Root(), "test", "cmd", "bench", "browsing", "node_modules", name)
}

// askApp sends a request to an application, as its user, and returns the answer's body.
func askApp(method, address, body string) (string, error) {
	request, err := http.NewRequest(method, address, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.SetBasicAuth(appUser, appPassword)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s answered %d: %.200s", address, response.StatusCode, answer)
	}
	return string(answer), err
}

// serveApp starts an application, and waits until an address of it answers.
func serveApp(command *exec.Cmd, address string) (stop func(), err error) {
	if err := command.Start(); err != nil {
		return nil, err
	}
	stop = func() { _, _ = command.Process.Kill(), command.Wait() } // Nothing of it is kept.
	for deadline := time.Now().Add(pipe.Patience); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if _, err = askApp(http.MethodGet, address, ""); err == nil {
			return stop, nil
		}
	}
	stop()
	return nil, err
}

func startNodeRed(folder string) (stop func(), err error) {
	settings := fmt.Appendf(nil, nodeRedSettings, appUser, npmPath("bcryptjs"), appPassword)
	if err := cmp.Or(os.WriteFile(filepath.Join(folder, "settings.js"), settings, 0o600),
		os.WriteFile(filepath.Join(folder, "flows.json"), []byte(nodeRedFlows), 0o600)); err != nil {
		return nil, err
	}
	command := exec.Command("node", npmPath("node-red/red.js"), "--userDir", folder)
	tie(command)
	return serveApp(command, nodeRedURL+"/hello")
}

// startGitea gives it a repository with a label.
func startGitea(folder string) (stop func(), err error) {
	settings := filepath.Join(folder, "app.ini")
	if err := os.WriteFile(settings, []byte(giteaSettings), 0o600); err != nil {
		return nil, err
	}
	var commands []*exec.Cmd
	for _, arguments := range []string{
		"migrate",
		"admin user create --admin --must-change-password=false --email m@mill.test --username " + appUser + " --password " + appPassword,
		"web",
	} {
		command := exec.Command("gitea", append([]string{"--work-path", folder, "--config", settings},
			strings.Fields(arguments)...)...)
		command.Dir, command.Env = folder, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + folder}
		tie(command)
		if err := avoidRoot(command, folder, settings); err != nil {
			return nil, err
		}
		commands = append(commands, command)
	}
	for _, command := range commands[:2] {
		if output, err := command.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("setting up Gitea: %w: %.400s", err, output)
		}
	}
	if stop, err = serveApp(commands[2], giteaURL+"/api/v1/version"); err != nil {
		return nil, err
	}
	if _, err = askApp(http.MethodPost, giteaURL+"/api/v1/user/repos",
		`{"name":"mill","auto_init":true,"private":true}`); err == nil {
		_, err = askApp(http.MethodPost, giteaURL+"/api/v1/repos/miller/mill/labels",
			`{"name":"bug","color":"#ee0701"}`)
	}
	if err != nil {
		stop()
	}
	return stop, err
}
