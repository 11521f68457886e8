package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/server"
	"foura-mcp/shared/tool"
	"foura-mcp/shared/tools"
)

func newRead(env getenv) *cobra.Command {
	command := &cobra.Command{
		Use:   "read URL",
		Short: "Print a page as Markdown",
		Long: "Print a page as Markdown, as the foura_read tool gives it, but whole unless --max-chars is set.\n" +
			"With no FOURA_API_KEY, FOURA_MCP_SSM_PREFIX or FOURA_MCP_BACKEND, it uses the built-in engine and says so.",
		Example: "  foura-mcp read https://example.com\n  foura-mcp read --format links --full-page https://example.com",
		Args:    oneArgument("the page's URL"),
	}
	// The flags are the tool's own arguments, so the two cannot drift apart.
	options := slices.DeleteFunc(tools.Read.Input.Schema.Get("properties").Members(), func(option rawjson.Member) bool { return option.Name == "url" })
	for _, option := range options {
		schema := option.Value.Members()
		usage := schema.Get("description").Text()
		if option.Name == "max_chars" {
			usage = "Print at most this many characters."
		}
		switch name := flagFor(option); schema.Get("type").Text() {
		case "boolean":
			command.Flags().Bool(name, false, usage)
		case "integer":
			command.Flags().Int(name, 0, usage)
		default:
			command.Flags().String(name, "", usage)
		}
		if words := schema.Get("enum").Elements(); words != nil {
			var choices []string
			for _, word := range words {
				choices = append(choices, word.Text())
			}
			command.Flag(flagFor(option)).Usage = "One of " + strings.Join(choices, ", ") + ". " + usage
			_ = command.RegisterFlagCompletionFunc(flagFor(option), cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	}
	command.RunE = func(cmd *cobra.Command, args []string) error {
		arguments := rawjson.Object{{Name: "url", Value: rawjson.String(clientconfig.WithScheme(args[0]))}}
		for _, option := range options {
			if flag := cmd.Flag(flagFor(option)); flag.Changed {
				arguments.SetText(option.Name, flag.Value.String())
			}
		}
		return read(cmd, env, arguments)
	}
	return command
}

func flagFor(option rawjson.Member) string { return strings.ReplaceAll(option.Name, "_", "-") }

func read(cmd *cobra.Command, env getenv, arguments rawjson.Object) error {
	if strings.TrimSpace(env("FOURA_API_KEY")+env("FOURA_MCP_SSM_PREFIX")+env("FOURA_MCP_BACKEND")) == "" {
		cmd.PrintErrln("No FOURA_API_KEY is set, so this uses the built-in engine.")
		env = with(env, "FOURA_MCP_BACKEND", "direct")
	}
	application, err := app.New(app.Config{Getenv: env, Log: calllog.NewText(io.Discard)})
	if err != nil {
		return err
	}
	defer application.Close()
	settings, err := application.Settings.Get(cmd.Context())
	if err != nil {
		return err
	}
	session := tool.Session{Principal: auth.Local, Settings: settings, Limit: server.StdioLimit}
	wantsAll := arguments.Get("max_chars") == nil
	if wantsAll {
		arguments.Set("max_chars", rawjson.Int(tools.MostChars))
	}

	out := &pageWriter{w: cmd.OutOrStdout()}
	_, out.isTerminal = terminal(out.w)
	defer out.endLine()
	for {
		fields, image := callRead(cmd.Context(), application, session, arguments)
		note, uri, next := fields.Get("note").Text(), fields.Get("offloaded_resource_uri"), fields.Get("next_offset")
		switch {
		case fields.Get("code") != nil:
			return fmt.Errorf("%s: %s\n%s", fields.Get("code").Text(), fields.Get("error").Text(), strings.TrimSpace(note+" "+fields.Get("hint").Text()))
		case image != nil && out.isTerminal:
			return fmt.Errorf("this is an image of type %s: redirect the output to a file", fields.Get("content_type").Text())
		case image != nil:
			_, err := out.w.Write(image)
			return err
		case note != "":
			cmd.PrintErrln(printable(note))
		}
		if err := out.print(fields.Get("data").Text()); err != nil || next == nil {
			return err
		}
		if uri == nil {
			return fmt.Errorf("the output stops at character %s, because the payloads folder %s cannot be written", next, application.Env.PayloadsDir)
		}
		if !wantsAll {
			out.endLine()
			cmd.PrintErrf("For more: foura-mcp read --offset %s %s\n", next, uri.Text())
			return nil
		}
		if arguments.Get("find") != nil {
			out.endLine()
		}
		arguments.Set("url", uri)
		arguments.Set("offset", next)
	}
}

func callRead(ctx context.Context, application *app.App, session tool.Session, arguments rawjson.Object) (fields rawjson.Object, image []byte) {
	ctx, arena := application.Budget.NewArena(ctx)
	defer arena.Release()
	result := application.Tools.Call(ctx, session, tools.Read, arguments.Value())
	fields = rawjson.Value(slices.Concat(result.Structured...)).Members()
	if len(result.Images) > 0 && strings.HasPrefix(fields.Get("content_type").Text(), "image/") {
		image, _ = base64.StdEncoding.DecodeString(rawjson.Value(slices.Concat(result.Images[0].Data...)).Text()) // We encoded it.
	}
	return fields, image
}

type pageWriter struct {
	w          io.Writer
	isTerminal bool
	midLine    bool
}

func (p *pageWriter) print(text string) error {
	if p.isTerminal {
		text = printable(text)
	}
	if text != "" {
		p.midLine = !strings.HasSuffix(text, "\n")
	}
	_, err := io.WriteString(p.w, text)
	return err
}

func (p *pageWriter) endLine() {
	if p.midLine {
		_ = p.print("\n") // The page itself is out.
	}
}
