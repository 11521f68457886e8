// invoke does what `sam local invoke --env-vars` does, without Docker. `make invoke` runs it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"foura-mcp/test/fake/emulator"
)

func main() {
	program := flag.String("emulator", emulator.Program, "AWS's Lambda emulator")
	bootstrap := flag.String("bootstrap", "", "the built function")
	variables := flag.String("env-vars", "", "a variables file in SAM's format")
	event := flag.String("event", "", "the event's file")
	flag.Parse()
	if err := invoke(*program, *bootstrap, *variables, *event); err != nil {
		fmt.Fprintln(os.Stderr, "invoke:", err)
		os.Exit(1)
	}
}

func invoke(program, bootstrap, variablesFile, eventFile string) error {
	event, eventErr := os.ReadFile(eventFile)
	env, envErr := emulator.ReadVariables(variablesFile)
	if err := errors.Join(eventErr, envErr); err != nil {
		return err
	}
	// The caller's own settings win, so a real key never has to go into the file.
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value != "" && (strings.HasPrefix(name, "FOURA_") || name == "PATH") {
			env = append(env, variable)
		}
	}
	function, err := emulator.Start(program, bootstrap, env, os.Stderr)
	if err != nil {
		return err
	}
	reply, err := function.Invoke(context.Background(), event)
	function.Stop()
	if err != nil {
		return err
	}
	fmt.Printf("%s\n", reply)
	var outcome struct{ StatusCode int }
	if json.Unmarshal(reply, &outcome) != nil || outcome.StatusCode == 0 {
		return errors.New("the function failed")
	}
	return nil
}
