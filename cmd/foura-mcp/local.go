package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/note"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/server"
	"foura-mcp/shared/toolkit"
)

// A toolRunner runs tools in this process, for the user who started it.
type toolRunner struct {
	*app.App
	session toolkit.Session
}

// startLocal uses the built-in engine, and says so, if nothing else is set up. The caller closes the result.
func startLocal(cmd *cobra.Command, env getenv) (*toolRunner, error) {
	if strings.TrimSpace(env("FOURA_API_KEY")+env("FOURA_MCP_SSM_PREFIX")+env("FOURA_MCP_BACKEND")) == "" {
		cmd.PrintErrln("No FOURA_API_KEY is set, so this uses the built-in engine.")
		env = with(env, "FOURA_MCP_BACKEND", "direct")
	}
	application, err := app.New(app.Config{Getenv: env, Environ: os.Environ(), Log: calllog.NewText(io.Discard)})
	if err != nil {
		return nil, err
	}
	application.Tools.Enabled = offer.Tools // FOURA_MCP_TOOLS is for MCP clients.
	settings, err := application.Settings.Get(cmd.Context())
	if err != nil {
		application.Close()
		return nil, err
	}
	return &toolRunner{application, toolkit.Session{Principal: auth.Local, Settings: settings, Limit: server.StdioLimit}}, nil
}

// call runs a tool, and returns its structured content and its images.
func (r *toolRunner) call(ctx context.Context, t *toolkit.Tool, arguments rawjson.Object) (fields rawjson.Object, images []picture) {
	ctx, arena := r.Budget.NewArena(ctx)
	defer arena.Release()
	result := r.Tools.Call(ctx, r.session, t, arguments.Value())
	for _, image := range result.Images {
		data, _ := base64.StdEncoding.DecodeString(rawjson.Value(slices.Concat(image.Data...)).Text()) // We encoded it.
		images = append(images, picture{mediaType: image.Type, data: data})
	}
	fields = rawjson.Value(slices.Concat(result.Structured...)).Members()
	// A shell has no image blocks, and gets all of a long text.
	isForModels := func(n note.Note) bool { return n.Kind == note.ImageBlock || n.Kind == note.TryJQ }
	if slices.ContainsFunc(result.Notes, isForModels) && !result.IsError {
		fields.Set("note", rawjson.String(strings.Join(slices.DeleteFunc(result.Notes, isForModels).Texts(), " ")))
	}
	return fields, images
}

// failureOf returns the error that a tool's result stands for.
func failureOf(fields rawjson.Object) error {
	advice := strings.TrimSpace(fields.Get("note").Text() + " " + fields.Get("hint").Text())
	return fmt.Errorf("%s: %s\n%s", fields.Get("code").Text(), fields.Get("error").Text(), advice)
}

// with returns env with one variable changed.
func with(env getenv, name, value string) getenv {
	return func(asked string) string {
		if asked == name {
			return value
		}
		return env(asked)
	}
}

// toolFlags are a tool's own arguments as a command's flags, so that the two cannot drift apart.
type toolFlags struct {
	command *cobra.Command
	options rawjson.Object
}

// addToolFlags gives a command a flag for each of a tool's arguments, but for those that it takes in another way.
func addToolFlags(command *cobra.Command, t *toolkit.Tool, except ...string) toolFlags {
	options := slices.DeleteFunc(t.Input.Publish(offer.Everything).Get("properties").Members(), func(option rawjson.Member) bool {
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
