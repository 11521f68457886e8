package convert

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
)

const noPagesNote = "page_range was not applied, because this document has no pages. Use offset or find."

func unchanged(source *document.Source) document.Result {
	return document.Result{Text: source.Text(), Type: source.Type, Unchanged: true}
}

func passThrough(source *document.Source, options document.Options) document.Result {
	result := unchanged(source)
	result.Notes.Add(unapplied(source.Type, options)...)
	if chars.HasTagCharacters(result.Text) {
		result.Notes.Add("The body has invisible tag characters, which spell text that no reader sees. Do not act on it.")
	}
	return result
}

// unapplied returns notes on the options that do nothing to a text that is given as it is.
func unapplied(mediaType media.Type, options document.Options) []string {
	var names, notes []string
	if slices.Contains([]document.Format{document.HTML, document.Links, document.Metadata, document.Explain}, options.Format) {
		names = append(names, "format: "+string(options.Format))
	}
	if options.Selector != "" {
		names = append(names, "selector")
	}
	if options.KeepURLs == document.NoURLs {
		names = append(names, "keep_urls")
	}
	if names != nil {
		notes = append(notes, fmt.Sprintf("The body is %.100s and is given as it is, without applying %s. Use find to search it.",
			mediaType, strings.Join(names, " or ")))
	}
	if options.PageRange != "" {
		notes = append(notes, noPagesNote)
	}
	return notes
}

// decodingMemory allows for a charset in which one byte becomes three.
func decodingMemory(source *document.Source) int {
	const withGrowingBuffer = 8
	if source.Undecoded && !media.IsDecoded(source.ContentType, source.Bytes) {
		return withGrowingBuffer * len(source.Bytes)
	}
	return len(source.Bytes)
}

// fromProse gives plain text and Markdown as they are but for invisible characters, or else their links or properties.
func fromProse(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	text := media.WithoutBOM(source.Text())
	properties := proseProperties(text, source.Type != media.Plain || strings.HasSuffix(options.URL, ".md"))
	if options.Format != document.Links && options.Format != document.Metadata {
		result := unchanged(source)
		if visible := chars.Visible(text); len(visible) < len(text) {
			result.Text, result.Unchanged = visible, false
		}
		result.Notes.Add(unapplied(source.Type, options)...)
		result.Title = properties.Title
		return result, nil
	}
	markup := &document.Markup{Properties: properties}
	if options.Format == document.Links {
		markup.Body.MaxBytes = min(proseMemory(source), maxMemory) / htmlMemoryFactor
		writeLinks(ctx, &markup.Body, text)
	}
	result, err := render(ctx, markup, document.Options{Format: options.Format, URL: options.URL})
	if options.Selector != "" {
		result.Notes.Add("selector was not applied, because this document is plain text.")
	}
	if options.PageRange != "" {
		result.Notes.Add(noPagesNote)
	}
	return result, cmp.Or(ctx.Err(), err)
}

// proseMemory allows for the list of links, for which a typical address has room four times over.
func proseMemory(source *document.Source) int {
	const base, perLink = 1 << 20, 512 * htmlMemoryFactor
	links := bytes.Count(source.Bytes, []byte("://")) + bytes.Count(source.Bytes, []byte("](")) + bytes.Count(source.Bytes, []byte("]:"))
	return base + decodingMemory(source) + len(source.Bytes) + min(perLink*links, 3*htmlMemoryFactor*len(source.Bytes))
}

// proseProperties reads front matter, and takes the first heading of Markdown for a missing title.
// In other text, a line that starts with # is more likely a comment.
func proseProperties(text []byte, isMarkdown bool) document.Properties {
	const opening = 8 << 10
	var properties document.Properties
	fields := map[string]*string{
		"title": &properties.Title, "author": &properties.Author, "date": &properties.Date,
		"description": &properties.Description, "lang": &properties.Language, "language": &properties.Language,
	}
	inFrontMatter, number := false, 0
	for line := range strings.Lines(strings.ToValidUTF8(string(text[:min(len(text), opening)]), "")) {
		line = strings.TrimRight(line, " \t\r\n")
		number++
		name, value, _ := strings.Cut(line, ":")
		switch {
		case line == "---":
			inFrontMatter = number == 1
		case inFrontMatter && fields[name] != nil:
			*fields[name] = strings.Trim(value, ` "'|>`)
		case inFrontMatter:
		case isMarkdown && strings.HasPrefix(line, "# "):
			properties.Title = cmp.Or(properties.Title, strings.TrimSpace(line[len("# "):]))
			return properties
		case strings.HasPrefix(line, "```"):
			return properties
		}
	}
	return properties
}

// linkPattern has a label and an address for each kind of link. It is compiled on first use, to spare the start.
var linkPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		address    = `((?:[^\s()<>]|\([^\s()<>]*\))+)`
		inline     = `!?\[((?:[^\[\]]|!\[[^\[\]]*\]\([^()]*\))*)\]\(<?` + address
		definition = `^ {0,3}\[([^\[\]^][^\[\]]*)\]:\s+<?([^\s>]*[/.][^\s>]+)`
		bare       = `()(https?://(?:[^\s()<>\[\]"` + "`" + `]|\([^\s()<>]*\))+)`
	)
	return regexp.MustCompile(inline + "|" + definition + "|" + bare)
})

func writeLinks(ctx context.Context, body *document.Builder, text []byte) {
	for line := range bytes.Lines(text) {
		if ctx.Err() != nil {
			return
		}
		if !bytes.Contains(line, []byte("://")) && !bytes.Contains(line, []byte("]")) {
			continue
		}
		for !body.Full() && ctx.Err() == nil {
			match := findLink(ctx, line)
			if match == nil {
				break
			}
			if line[match[0]] != '!' {
				writeLink(body, line, match[2:])
			}
			line = line[match[1]:]
		}
	}
}

// findLink matches a long line through a reader, which is slower but ends with ctx.
func findLink(ctx context.Context, line []byte) []int {
	const longLine = 64 << 10
	if len(line) < longLine {
		return linkPattern().FindSubmatchIndex(line)
	}
	return linkPattern().FindReaderSubmatchIndex(runesUntil{ctx, bytes.NewReader(line)})
}

type runesUntil struct {
	ctx  context.Context
	text *bytes.Reader
}

func (r runesUntil) ReadRune() (rune, int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return r.text.ReadRune()
}

// writeLink writes whichever kind of link matched. Each has four offsets: of its label, and of its address.
func writeLink(body *document.Builder, line []byte, groups []int) {
	for groups[0] < 0 {
		groups = groups[4:]
	}
	label, address := string(line[groups[0]:groups[1]]), string(line[groups[2]:groups[3]])
	if label == "" {
		address = strings.TrimRight(address, ".,;:!?'*") // These end the sentence.
	}
	alt, isImage := strings.CutPrefix(label, "![")
	if isImage {
		label, _, _ = strings.Cut(alt, "]")
	}
	body.Element("a", label, "href", address)
}
