package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/read"
	"foura-mcp/shared/tools"
)

func newRead(env getenv) *cobra.Command {
	command := &cobra.Command{
		Use:   "read URL",
		Short: "Print a page as Markdown",
		Long: "Print a page as Markdown, as the foura_read tool gives it, but whole unless --max-chars is set.\n" +
			"With no FOURA_API_KEY, FOURA_MCP_SSM_PREFIX or FOURA_MCP_BACKEND, it uses the built-in engine and says so.",
		Example: "  foura-mcp read https://example.com\n  foura-mcp read --query 'How long is the refund period?' https://example.com/terms\n" +
			"  foura-mcp read --max-pages 10 --jq '.[] | [.number, .title] | @tsv' https://example.com/api/issues\n" +
			"  foura-mcp read --csv --max-pages 10 https://example.com/shop > shop.csv\n" +
			"  foura-mcp read --format links --full-page https://example.com\n  foura-mcp read --format screenshot https://example.com > page.jpg",
		Args: oneArgument("the page's URL"),
	}
	flags := addToolFlags(command, tools.Read, "url", "urls", "fields")
	command.Flag("max-chars").Usage = "Print at most this many characters."
	folder := command.Flags().String("images", "", "Save screenshots, pictures and scanned pages in this `folder`, as image-1.jpeg and so on.")
	explain := command.Flags().Bool("explain", false, "List each part that is left out, with its rule, in place of the page.")
	fields := command.Flags().StringArray("fields", nil, "A part of each record, as `name=selector`, such as url=a@href. May be repeated.")
	command.Flags().Bool("csv", false, "Print the records as CSV, for a spreadsheet.")
	command.MarkFlagsMutuallyExclusive("explain", "format")
	command.MarkFlagsMutuallyExclusive("explain", "csv")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		arguments := flags.arguments()
		arguments.SetText("url", clientconfig.WithScheme(args[0]))
		if *explain {
			arguments.SetText("format", string(document.Explain))
		}
		if len(*fields) > 0 {
			object, err := fieldsArgument(*fields)
			if err != nil {
				return err
			}
			arguments.Set("fields", object)
		}
		out := newPageWriter(cmd)
		if asCSV, _ := command.Flags().GetBool("csv"); !asCSV {
			return printPage(cmd, env, arguments, out, *folder)
		}
		if format := arguments.Get("format"); format != nil && !strings.EqualFold(format.Text(), string(document.Records)) {
			return errors.New("--csv prints records, so it takes no other --format")
		}
		arguments.SetText("format", string(document.Records))
		table := &csvWriter{pageWriter: out}
		if err := printPage(cmd, env, arguments, table, *folder); err != nil {
			return err
		}
		return table.flush()
	}
	return command
}

// A printer takes a page's text, part by part.
type printer interface {
	print(text string) error
	endLine()
}

func printPage(cmd *cobra.Command, env getenv, arguments rawjson.Object, out printer, imageFolder string) error {
	local, err := startLocal(cmd, env)
	if err != nil {
		return err
	}
	defer local.Close()
	wantsAll := arguments.Get("max_chars") == nil
	isSection := read.SectionFragment(arguments.Get("url").Text()) != "" && arguments.Get("find") == nil && arguments.Get("offset") == nil
	if wantsAll && arguments.Get("query") == nil && arguments.Get("keywords") == nil {
		arguments.Set("max_chars", rawjson.Int(tools.MostChars))
	}

	defer out.endLine()
	for {
		fields, pictures := local.call(cmd.Context(), tools.Read, arguments)
		if fields.Get("code") != nil {
			return failureOf(fields)
		}
		text, uri, next := fields.Get("data").Text(), fields.Get("offloaded_resource_uri"), fields.Get("next_offset")
		printNote(cmd, fields)
		printAge(cmd, fields)
		if next := fields.Get("next_page"); next != nil && arguments.Get("offset") == nil {
			cmd.PrintErrln("Next page:", printable(next.Text()))
		}
		if err := deliverPictures(cmd, fields, pictures, imageFolder); err != nil {
			return err
		}
		if err := out.print(text); err != nil || next == nil {
			return err
		}
		if uri == nil {
			return fmt.Errorf("the output stops at character %s, because the payloads folder %s cannot be written", next, local.Env.PayloadsDir)
		}
		// A fragment that the page does not have gives the page, in parts of the full size.
		isSection = isSection && chars.Count([]byte(text)) < tools.MostChars
		if !wantsAll || isSection {
			out.endLine()
			cmd.PrintErrf("For more: foura-mcp read --offset %s %s\n", next, uri.Text())
			return nil
		}
		if arguments.Get("find") != nil {
			out.endLine()
		}
		// The stored text is the outcome of these.
		for _, applied := range []string{"jq", "fields", "max_pages", "max_credits"} {
			arguments.Set(applied, nil)
		}
		arguments.Set("url", uri)
		arguments.Set("offset", next)
	}
}

// printAge says so if a result is from the cache, unless the site has just confirmed it.
func printAge(cmd *cobra.Command, fields rawjson.Object) {
	if age, _ := fields.Get("age").Float(); age > 0 {
		cmd.PrintErrf("Cached up to %v s ago; --max-age 0 fetches anew.\n", age)
	}
}
