package convert

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/feed"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/convert/records/rows"
)

// hasOwnRecords reports whether a source's records are read without restating it as HTML.
func hasOwnRecords(source *document.Source) bool {
	return source.IsText && !source.Type.IsHTML()
}

// ownRecords reads a feed, JSON or CSV. Servers call the last two plain text as often as not.
func ownRecords(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	result, err := readRecords(ctx, source, options)
	if options.Selector != "" || options.Fields != "" {
		result.Notes.Add(
			fmt.Sprintf("The body is %.100s, to which selector and fields do not apply. Use jq.", source.Type),
		)
	}
	if options.PageRange != "" {
		result.Notes.Add(noPagesNote)
	}
	return result, typed(err)
}

func readRecords(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	if source.Type.IsFeed() {
		return feed.Records(ctx, source, options)
	}
	text := media.WithoutBOM(source.Text())
	if result, isJSON := rows.FromJSON(ctx, text); isJSON {
		return result, ctx.Err()
	}
	name, extension := string(source.Type), ""
	if address, err := url.Parse(options.URL); err == nil {
		extension = strings.ToLower(path.Ext(strings.TrimSuffix(address.Path, ".gz")))
	}
	isCSV := strings.HasSuffix(name, "csv") || strings.HasSuffix(name, "-separated-values") ||
		extension == ".csv" || extension == ".tsv"
	if !isCSV && source.Type != media.Plain {
		result := document.Result{Type: media.JSONLines}
		result.Notes.Add(
			fmt.Sprintf("The body is %.100s, in which no records were found. Read it without format.", name),
		)
		return result, nil
	}
	return rows.FromCSV(ctx, text, isCSV)
}

// recordsMemory is what records take beyond MemoryNeeded.
func recordsMemory(source *document.Source, options document.Options) int {
	if options.Format != document.Records {
		return 0
	}
	return rows.Memory(len(source.Bytes), source.Type.IsHTML() || source.Type.IsFeed())
}
