package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/tools"
)

func newCrawl(env getenv) *cobra.Command {
	command := &cobra.Command{
		Use:   "crawl URL",
		Short: "Answer a question from a site, or list its pages",
		Long: "Print the passages of a site that best answer --query, as the foura_crawl tool does. Without it, list the site's pages.\n" +
			"What was read, what failed and why the crawl stopped go to standard error.",
		Example: "  foura-mcp crawl --query 'How do I reset my password?' https://example.com/help/\n  foura-mcp crawl --include /docs/ https://example.com",
		Args:    oneArgument("the URL to start from"),
	}
	flags := addToolFlags(command, tools.Crawl, "url")
	command.Flag("exclude").Usage = "Path prefixes to leave out. May be repeated."
	command.Flag("headers").Usage = "A JSON object, for a site behind a login. Sent to its origin only."
	command.Flag("max-age").Usage = "Seconds, to 3600: reuse the pages that were fetched this recently."
	command.RunE = func(cmd *cobra.Command, args []string) error {
		local, err := startLocal(cmd, env)
		if err != nil {
			return err
		}
		defer local.Close()
		arguments := flags.arguments()
		arguments.SetText("url", clientconfig.WithScheme(args[0]))
		if arguments.Get("query") == nil && arguments.Get("keywords") == nil && arguments.Get("max_chars") == nil {
			arguments.Set("max_chars", rawjson.Int(tools.MostChars))
		}
		ctx, endProgress := showProgress(cmd)
		fields, _ := local.call(ctx, tools.Crawl, arguments)
		endProgress()
		if fields.Get("code") != nil {
			return failureOf(fields)
		}
		out := newPageWriter(cmd)
		err = out.print(fields.Get("data").Text())
		out.endLine()
		summariseCrawl(cmd, fields)
		return err
	}
	return command
}

func summariseCrawl(cmd *cobra.Command, fields rawjson.Object) {
	cmd.PrintErrf("\nPages read: %s. Known but unread: %s. Credits: %s. Stopped: %s.\n",
		fields.Get("pages_read"), fields.Get("pages_unread"), fields.Get("credits"), fields.Get("stopped").Text())
	printAge(cmd, fields)
	for _, failure := range fields.Get("failed").Elements() {
		cmd.PrintErrln(printable(fmt.Sprintf("Failed: %s (%s)", failure.Get("url").Text(), failure.Get("code").Text())))
	}
	printNote(cmd, fields)
	if uri := fields.Get("offloaded_resource_uri").Text(); uri != "" {
		cmd.PrintErrf("To go on, or to ask another --query: foura-mcp crawl %s\n", uri)
	}
}
