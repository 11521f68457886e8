package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/fetch/direct/launcher"
	"foura-mcp/test/harness"
)

// A task is done once with our tool and once with Playwright's. Each run has a mark of its own to leave.
type task struct {
	name string
	// start runs the application in a folder, if there is one.
	start        func(folder string) (stop func(), err error)
	ours, theirs func(a *agent, mark string)
	// proof is an address whose answer then matches pattern, with the mark in place of MARK.
	proof, pattern string
}

func giteaTask() task {
	const logIn = giteaURL + "/user/login?redirect_to=/miller/mill/issues/new"
	return task{
		name: "Gitea: log in, file a labelled issue with an attachment", start: startGitea,
		proof:   giteaURL + "/api/v1/repos/miller/mill/issues?limit=1",
		pattern: `"title":"MARK".*"name":"log.txt".*"name":"bug"`,
		ours: func(a *agent, mark string) {
			a.interact(logIn)
			a.interact("", "type|Username|"+appUser, "type|Password|"+appPassword, "click|Sign In")
			a.interact("", "type|Title|"+mark, "select|Labels|bug",
				"upload|Drop files|data:text/plain;name=log.txt,torn", "click|Create Issue")
		},
		theirs: func(a *agent, mark string) {
			file := filepath.Join(a.folder, "log.txt")
			a.err = os.WriteFile(file, []byte("torn"), 0o600)
			a.open(logIn)
			a.fill("Username", appUser, "Password", appPassword)
			a.click(`button "Sign In"`)
			a.look()
			a.fill("Title", mark)
			a.click(`button "Drop files`)
			a.call("browser_file_upload", arguments{"paths": []string{file}})
			submit := a.ref(`button "Create Issue"`)
			a.click(`Labels`)
			a.look()
			a.click(`"bug"|: bug`)
			a.call("browser_click", arguments{"target": submit})
			a.look()
		},
	}
}

func nodeRedTask() task {
	code := func(mark string) string { return "msg.payload = " + mark + "; return msg;" }
	return task{
		name: "Node-RED: log in, edit a function, deploy", start: startNodeRed, proof: nodeRedURL + "/hello",
		pattern: "MARK",
		ours: func(a *agent, mark string) {
			a.interact(nodeRedURL)
			a.interact("", "type|Username|"+appUser, "type|Password|"+appPassword, "click|Login", "wait|greeting")
			a.interact("", "double_click|greeting")
			a.interact("", "type|Editor|"+code(mark), "click|Done", "click|Deploy")
		},
		theirs: func(a *agent, mark string) {
			a.call("browser_navigate", arguments{"url": nodeRedURL})
			a.call("browser_wait_for", arguments{"text": "Username"})
			a.look()
			a.fill("Username", appUser, "Password", appPassword)
			a.click(`button "Login"`)
			a.call("browser_wait_for", arguments{"text": "greeting"})
			a.look()
			deploy := a.ref(`link "Deploy"`)
			a.call("browser_click", arguments{"target": a.ref(`: greeting`), "doubleClick": true})
			a.look()
			a.call("browser_press_key", arguments{"key": "Control+a"})
			// The snapshot gives the editor no ref.
			a.call("browser_type", arguments{"target": ".monaco-editor [role=textbox]:focus", "text": code(mark),
				"slowly": true})
			a.click(`button "Done"`)
			a.call("browser_click", arguments{"target": deploy})
		},
	}
}

// shopTasks are on pages that send what was done to /done.
func shopTasks() []task {
	const send = `<p id=out></p><script>const send = (what) => fetch("/done?" + what).then(() => out.textContent = "Saved")</script>`
	var rows strings.Builder
	for id := 1001; id <= 1060; id++ {
		fmt.Fprintf(&rows, `<tr><td>%d<td>A sack of flour<td><button onclick="order = %[1]d; box.showModal()">Edit</button>`, id)
	}
	done, site := make(chan string, 1), http.NewServeMux()
	site.HandleFunc("/done", func(_ http.ResponseWriter, r *http.Request) { done <- r.URL.RawQuery })
	site.HandleFunc("/proof", func(w http.ResponseWriter, _ *http.Request) {
		if len(done) > 0 {
			fmt.Fprint(w, <-done)
		}
	})
	site.Handle("/code", harness.Page(http.StatusOK, "text/html", `<title>Code</title><h1>Confirm</h1>
		<button onclick="shown.textContent = 'Your code is ' + (code = crypto.getRandomValues(new Uint32Array(1))[0])">Show</button>
		<p id=shown></p><label>Code <input id=given></label><button onclick="send(given.value == code)">Check</button>`+send))
	site.Handle("/orders", harness.Page(http.StatusOK, "text/html", `<title>Orders</title><h1>Orders</h1>
		<table><tr><th>No<th>Item<th>`+rows.String()+`</table><dialog id=box><label>Weight <input id=weight></label>
		<button onclick="box.close(); send(order + '=' + weight.value)">Save</button></dialog>`+send))
	origin := harness.Serve(untilExit{}, site)
	const codePattern = `Your code is (\d+)`
	return []task{{
		name: "Press a button, and type the code that appears", proof: origin + "/proof", pattern: "true",
		ours: func(a *agent, _ string) {
			a.interact(origin + "/code")
			a.interact("", "click|Show")
			a.interact("", "type|Code|"+a.find(a.last, codePattern), "click|Check")
		},
		theirs: func(a *agent, _ string) {
			a.open(origin + "/code")
			a.click(`button "Show"`)
			a.look()
			a.fill("Code", a.find(a.last, codePattern))
			a.click(`button "Check"`)
		},
	}, {
		name: "Edit one of 60 rows in a dialog", proof: origin + "/proof", pattern: "1047=MARK",
		ours: func(a *agent, mark string) {
			a.interact(origin + "/orders")
			a.interact("", "click|Edit||1047")
			a.interact("", "type|Weight|"+mark, "click|Save")
		},
		theirs: func(a *agent, mark string) {
			a.open(origin + "/orders")
			a.call("browser_click", arguments{"target": a.find(a.last, `(?s)1047.*?button "Edit" \[ref=(\w+)`)})
			a.look()
			a.fill("Weight", mark)
			a.click(`button "Save"`)
		},
	}}
}

// taskRows sets foura_interact beside Playwright's MCP server, on one browser binary.
func (c comparison) taskRows() error {
	const calls, characters, cpu = "Playwright: calls", "Playwright: characters", "Playwright: CPU, s"
	if !c.wants(calls, characters, cpu) {
		return nil
	}
	browser := launcher.Find("")
	_, noGitea := exec.LookPath("gitea")
	if _, noPeer := os.Stat(npmPath("@playwright/mcp")); browser == "" || noGitea != nil || noPeer != nil {
		return fmt.Errorf("%w chromium, gitea and the npm packages of test/cmd/bench/browsing", errMissing)
	}
	var total [2]expense
	for _, k := range append([]task{giteaTask(), nodeRedTask()}, shopTasks()...) {
		spent, err := c.measureTask(k, browser)
		if err != nil {
			return fmt.Errorf("%s: %w", k.name, err)
		}
		for i, e := range spent {
			total[i] = expense{total[i].calls + e.calls, total[i].characters + e.characters,
				total[i].cpuSeconds + e.cpuSeconds}
		}
	}
	ours, theirs := total[0], total[1]
	c.row(calls, fmt.Sprint(ours.calls), fmt.Sprint(theirs.calls), times(theirs.calls/ours.calls), "", "")
	c.compare(characters, ours.characters, theirs.characters, target{4, 8})
	c.compare(cpu, ours.cpuSeconds, theirs.cpuSeconds, target{1, 2})
	return nil
}

// measureTask gives our run and Playwright's of median CPU time. The two take turns.
func (b *bench) measureTask(k task, browser string) (spent [2]expense, err error) {
	if k.start != nil {
		folder, err := os.MkdirTemp("", "application")
		if err != nil {
			return spent, err
		}
		defer os.RemoveAll(folder)
		stop, err := k.start(folder)
		if err != nil {
			return spent, err
		}
		defer stop()
	}
	var runs [2][]expense
	for range b.alone.rounds {
		ours := exec.Command(filepath.Join(b.folder, "foura-mcp"), "stdio")
		ours.Env = append([]string{"FOURA_MCP_CHROMIUM=" + browser}, directEngine...)
		theirs := exec.Command("node", npmPath("@playwright/mcp/cli.js"), "--headless", "--isolated",
			"--executable-path", browser)
		if os.Geteuid() == 0 {
			theirs.Args = append(theirs.Args, "--no-sandbox")
		}
		for i, do := range []func(*agent, string){k.ours, k.theirs} {
			run, err := b.runAgent([]*exec.Cmd{ours, theirs}[i], func(a *agent) {
				mark := strconv.Itoa(100_000 + rand.N(900_000))
				if do(a, mark); a.err == nil {
					var answer string
					answer, a.err = askApp(http.MethodGet, k.proof, "")
					a.find(answer, strings.ReplaceAll(k.pattern, "MARK", mark))
				}
			})
			if err != nil {
				return spent, fmt.Errorf("%s: %w", []string{"ours", "Playwright"}[i], err)
			}
			runs[i] = append(runs[i], run)
		}
	}
	for i := range runs {
		slices.SortFunc(runs[i], func(a, b expense) int { return cmp.Compare(a.cpuSeconds, b.cpuSeconds) })
		spent[i] = runs[i][len(runs[i])/2]
	}
	return spent, nil
}
