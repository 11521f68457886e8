package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"foura-mcp/test/e2e/original/pipe"
)

// An agent makes a task's calls as a model would, and counts them. After its first failure it makes no more.
type agent struct {
	server *pipe.Pipe
	folder string
	err    error

	calls, characters int
	// last is the text of the last result. snapshot is Playwright's last picture of the page, and session is ours.
	last, snapshot, session string
}

// arguments are written as they go on the wire, for tools that are not ours.
type arguments map[string]any

func (a *agent) request(method string, params []byte, result any) {
	if a.err != nil {
		return
	}
	line := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", a.calls+1, method, params)
	for a.err == nil {
		var reply struct{ ID, Result, Error json.RawMessage }
		if line, a.err = a.server.Exchange(line); a.err == nil {
			a.err = json.Unmarshal(line, &reply)
		}
		switch line = nil; {
		case reply.Error != nil:
			a.err = fmt.Errorf("%s: %s", method, reply.Error)
		case reply.ID != nil: // What has none is a notification.
			a.err = json.Unmarshal(reply.Result, result)
			return
		}
	}
}

func (a *agent) call(tool string, given arguments) {
	var result struct {
		IsError           bool
		Content           []struct{ Text string }
		StructuredContent struct{ Session string }
	}
	params, _ := json.Marshal(arguments{"name": tool, "arguments": given}) // They are plain values.
	if a.request("tools/call", params, &result); a.err != nil {
		return
	}
	a.last, a.session = "", result.StructuredContent.Session
	for _, block := range result.Content {
		a.last += block.Text
	}
	a.calls, a.characters = a.calls+1, a.characters+utf8.RuneCountInString(a.last)
	if result.IsError {
		a.err = fmt.Errorf("%s failed: %.900s", params, a.last)
	}
}

// find returns the pattern's group in a text that the agent has been given.
func (a *agent) find(text, pattern string) string {
	found := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if found != nil {
		return found[len(found)-1]
	}
	if a.err == nil {
		a.err = fmt.Errorf("%s is not in %.3000s", pattern, text)
	}
	return ""
}

// interact calls our tool. Each step is "action|target|value|near", and acts only on what the last result showed.
func (a *agent) interact(address string, steps ...string) {
	list := []arguments{}
	for _, step := range steps {
		parts := strings.Split(step+"|||", "|")
		if parts[0] != "wait" {
			a.find(a.last, regexp.QuoteMeta(parts[1]))
		}
		list = append(list, arguments{"action": parts[0], "target": parts[1], "value": parts[2], "near": parts[3]})
	}
	a.call("foura_interact", arguments{"url": address, "session": a.session, "steps": list})
}

// look asks Playwright for the page, since its other results link to a file in place of that.
func (a *agent) look() {
	a.call("browser_snapshot", arguments{})
	a.snapshot = a.last
}

func (a *agent) open(address string) {
	a.call("browser_navigate", arguments{"url": address})
	a.look()
}

// ref is that of the last element in the snapshot whose line matches.
func (a *agent) ref(pattern string) string {
	lines := regexp.MustCompile(`(?m)^.*(?:`+pattern+`).*$`).FindAllString(a.snapshot, -1)
	return a.find(strings.Join(lines, "\n"), `(?s).*ref=(\w+)`)
}

func (a *agent) click(pattern string) { a.call("browser_click", arguments{"target": a.ref(pattern)}) }

// fill takes the names of fields and their values in turn.
func (a *agent) fill(pairs ...string) {
	var fields []arguments
	for i := 0; i < len(pairs); i += 2 {
		fields = append(fields, arguments{"name": pairs[i], "type": "textbox", "target": a.ref(`textbox "` + pairs[i]),
			"value": pairs[i+1]})
	}
	a.call("browser_fill_form", arguments{"fields": fields})
}

// An expense is what a task took.
type expense struct{ calls, characters, cpuSeconds float64 }

// runAgent does a task on a new server. The CPU time includes the browser's start, but not the server's.
func (b *bench) runAgent(command *exec.Cmd, task func(*agent)) (spent expense, err error) {
	a := new(agent)
	if a.folder, err = os.MkdirTemp(b.folder, "agent"); err != nil {
		return spent, err
	}
	command.Dir, command.Env = a.folder, append(command.Env, "PATH="+os.Getenv("PATH"), "HOME="+a.folder)
	if a.server, err = pipe.To(command); err != nil {
		return spent, err
	}
	s := &server{folder: a.folder}
	if err := s.run(command, make(chan struct{})); err != nil {
		return spent, err
	}
	defer s.stop()
	a.request("initialize", []byte(pipe.Hello), new(struct{}))
	cpu, err := cpuDuring(s.pid(), func() error {
		task(a)
		time.Sleep(time.Second) // What a server puts off until after its answer counts too.
		return a.err
	})
	return expense{float64(a.calls), float64(a.characters), cpu.Seconds()}, err
}
