package jq

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/read/jsondoc"
)

// A worker is started with workerArgument. It reads a job on one line and then the input,
// writes the output, and ends with a report on its standard error.
const workerArgument = "--jq-worker"

// A worker that finds itself past a limit exits with one of these.
const exitMemory, exitTime = 3, 4

type job struct {
	Program   string `json:"program"`
	IsLines   bool   `json:"is_lines"`
	OneByOne  bool   `json:"one_by_one"`
	IsYAML    bool   `json:"is_yaml"`
	InputSize int    `json:"input_size"`

	OutputLimit int           `json:"output_limit"`
	Memory      int           `json:"memory"`
	Time        time.Duration `json:"time"`
}

type report struct {
	Result
	Failure string `json:"failure"`
}

// Any binary that can start a worker can be one, whatever its main does: the command, the function and each test.
func init() {
	if len(os.Args) != 2 || os.Args[1] != workerArgument {
		return
	}
	result, err := work(bufio.NewReader(os.Stdin), os.Stdout)
	said := report{Result: result}
	if err != nil {
		said.Failure = sentence(err)
	}
	_, _ = os.Stderr.Write(rawjson.Of(said)) // Without it, the server reports a failure.
	os.Exit(0)
}

func work(from *bufio.Reader, to io.Writer) (result Result, err error) {
	var j job
	line, _ := from.ReadBytes('\n') // What is cut short is no JSON.
	if err := json.Unmarshal(line, &j); err != nil {
		return result, err
	}
	j.confine()
	input := make([]byte, j.InputSize)
	if _, err := io.ReadFull(from, input); err != nil {
		return result, err
	}
	out := newOutput(to, j.OutputLimit)
	if j.IsYAML {
		err = restateYAML(input, out)
	} else {
		result, err = evaluate(j.Program, Input{jsondoc.Document{Text: input, IsLines: j.IsLines}, j.OneByOne}, out)
	}
	if err != nil {
		return result, err
	}
	return result, out.to.Flush()
}

// confine ends this process at the job's limits, even if the server has gone.
func (j job) confine() {
	debug.SetMemoryLimit(int64(j.Memory) * 7 / 8)
	debug.SetGCPercent(400)
	time.AfterFunc(j.Time, func() { os.Exit(exitTime) })
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"},
			{Name: "/memory/classes/heap/released:bytes"}}
		for range time.Tick(weighEvery) {
			if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(j.Memory) {
				os.Exit(exitMemory)
			}
		}
	}()
}

// An output takes lines up to a limit.
type output struct {
	to             *bufio.Writer
	written, limit int
}

func newOutput(to io.Writer, limit int) *output {
	return &output{to: bufio.NewWriterSize(to, 64<<10), limit: limit}
}

func (o *output) line(text []byte) error {
	text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	if o.written += len(text) + 1; o.written > o.limit {
		return o.tooLong()
	}
	_, _ = o.to.Write(text) // The writer keeps its error.
	return o.to.WriteByte('\n')
}

func (o *output) tooLong() error {
	return fmt.Errorf("the output is over the limit of %d MiB", o.limit>>20)
}
