package document

import (
	"fmt"
	"strconv"
	"strings"
)

// A PageRange is a choice of pages, counted from 1. The zero value has every page.
type PageRange []pageSpan

type pageSpan struct{ first, last int }

// ParsePageRange reads a range such as "3", "2-5", "7-" or "1,4-6" for a document of total pages.
// A span may run past the end, but must start within the document. Errors wrap ErrPageRange.
func ParsePageRange(text string, total int) (PageRange, error) {
	var pages PageRange
	for item := range strings.SplitSeq(strings.ReplaceAll(text, "–", "-"), ",") {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		span, ok := parseSpan(item, total)
		switch {
		case !ok:
			return nil, fmt.Errorf("%w: %.40q is not a page or a span of pages, such as 3 or 2-5", ErrPageRange, item)
		case span.first > total:
			return nil, fmt.Errorf("%w: there is no page %d, since the document has %d", ErrPageRange, span.first, total)
		}
		pages = append(pages, span)
	}
	return pages, nil
}

func parseSpan(item string, total int) (_ pageSpan, ok bool) {
	from, to, isSpan := strings.Cut(item, "-")
	first, err := strconv.Atoi(strings.TrimSpace(from))
	switch {
	case err != nil || first < 1:
		return pageSpan{}, false
	case !isSpan:
		return pageSpan{first, first}, true
	case to == "":
		return pageSpan{first, total}, true
	}
	last, err := strconv.Atoi(strings.TrimSpace(to))
	return pageSpan{first, last}, err == nil && first <= last
}

// Has reports whether a page is chosen.
func (r PageRange) Has(page int) bool {
	for _, span := range r {
		if span.first <= page && page <= span.last {
			return true
		}
	}
	return len(r) == 0
}
