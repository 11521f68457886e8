package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/toolkit"
)

// toolFlags are a tool's own arguments as a command's flags, so that the two cannot drift apart.
type toolFlags struct {
	command *cobra.Command
	options rawjson.Object
}

// addToolFlags gives a command a flag for each of a tool's arguments, but for those that it takes in another way.
func addToolFlags(command *cobra.Command, t *toolkit.Tool, except ...string) toolFlags {
	options := slices.DeleteFunc(t.Input.Schema.Get("properties").Members(), func(option rawjson.Member) bool {
		return slices.Contains(except, option.Name)
	})
	for _, option := range options {
		schema := option.Value.Members()
		name, usage := flagFor(option), schema.Get("description").Text()
		var choices []string
		for _, word := range schema.Get("enum").Elements() {
			choices = append(choices, word.Text())
		}
		switch kind := schema.Get("type").Text(); {
		case kind == "boolean":
			command.Flags().Bool(name, false, usage)
		case kind == "integer":
			command.Flags().Int(name, 0, usage)
		case kind == "array" && schema.Get("items").Get("type").Text() == "string":
			command.Flags().StringArray(name, nil, strings.TrimSpace(usage+" May be repeated."))
		case choices != nil:
			command.Flags().String(name, "", "One of "+strings.Join(choices, ", ")+". "+usage)
			_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		default:
			command.Flags().String(name, "", usage)
		}
	}
	return toolFlags{command, options}
}

func flagFor(option rawjson.Member) string { return strings.ReplaceAll(option.Name, "_", "-") }

// arguments returns the flags that were given. The tool reads a number or a boolean from its text.
func (f toolFlags) arguments() rawjson.Object {
	var arguments rawjson.Object
	for _, option := range f.options {
		flag := f.command.Flag(flagFor(option))
		list, err := f.command.Flags().GetStringArray(flag.Name)
		switch {
		case !flag.Changed:
		case err == nil:
			arguments.Set(option.Name, rawjson.Of(list))
		default:
			arguments.SetText(option.Name, flag.Value.String())
		}
	}
	return arguments
}
