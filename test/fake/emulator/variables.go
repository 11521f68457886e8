package emulator

import (
	"encoding/json"
	"fmt"
	"os"
)

// ReadVariables returns the function's variables from a file in the format of SAM's --env-vars.
func ReadVariables(file string) ([]string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var functions struct{ McpFunction map[string]string }
	if err := json.Unmarshal(text, &functions); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var env []string
	for name, value := range functions.McpFunction {
		env = append(env, name+"="+value)
	}
	return env, nil
}
