package feed

import (
	"context"
	"fmt"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
)

// MaxSitemapURLs is the most addresses that the protocol allows in one sitemap.
const MaxSitemapURLs = 50_000

// A Sitemap has addresses as the file gives them, in its order. They share no memory with the file.
type Sitemap struct {
	Pages []string
	// Sitemaps are the members of an index.
	Sitemaps []string
}

// ParseSitemap reads the first MaxSitemapURLs addresses of a sitemap in any form that the protocol has: XML,
// an index, a feed or a list of addresses, gzipped or not. A damaged one gives an error, and what came before the damage.
func ParseSitemap(ctx context.Context, source *document.Source) (Sitemap, error) {
	if source.Type == media.Gzip {
		content, err := media.Gunzip(source.Bytes)
		if err != nil {
			return Sitemap{}, fmt.Errorf("%w: %w", document.ErrUnreadable, err)
		}
		source = document.NewSource(content, "", true)
	}
	var sitemap Sitemap
	add := func(list *[]string, address string) (more bool) {
		if address != "" {
			*list = append(*list, address)
		}
		return len(sitemap.Pages)+len(sitemap.Sitemaps) < MaxSitemapURLs
	}
	switch {
	case source.Type.IsFeed():
		err := new(header).parse(ctx, source.Text(), func(e entry) bool {
			if e.element.Name == "sitemap" {
				return add(&sitemap.Sitemaps, e.link)
			}
			return add(&sitemap.Pages, e.link)
		})
		return sitemap, err
	case source.Type == media.Plain:
		for line := range strings.Lines(string(media.WithoutBOM(source.Text()))) {
			address := strings.TrimSpace(line)
			if isAddress(address) && !add(&sitemap.Pages, strings.Clone(address)) {
				break
			}
		}
		return sitemap, nil
	}
	return sitemap, fmt.Errorf("%w: a body of type %.100s is not a sitemap", document.ErrUnreadable, source.Type)
}
