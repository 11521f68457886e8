package soak

import (
	"fmt"
	"strings"
)

// owning is what a chapter of the caller's book says.
func (c *caller) owning(chapter int) string {
	return fmt.Sprintf("The miller of %s owns %d sacks.", c.page.mark, chapter)
}

// wantChapters checks that a result has an entry for each of the book's first chapters.
func (c *caller) wantChapters(r *result, count int) error {
	if len(r.Fields.Results) != count {
		return fmt.Errorf("want %d entries in %.300v", count, r.Fields)
	}
	for i, entry := range r.Fields.Results {
		if !strings.Contains(entry.Data, c.owning(i+1)) {
			return fmt.Errorf("entry %d is not its page: %.300v", i, r.Fields)
		}
	}
	return nil
}

func (c *caller) readMany() error {
	book := strings.TrimSuffix(bookAt(c.page.mark), "1")
	r, err := c.callWith(c.token(), "", "foura_read", fmt.Sprintf(`{`+patient+`"query":"sacks","urls":["%[1]s1","%[1]s2","%[1]s3"]}`, book))
	if err != nil {
		return err
	}
	return c.wantChapters(r, 3)
}

func (c *caller) search() error {
	r, err := c.callWith(c.token(), "", "foura_search", `{`+patient+`"query":"`+c.page.mark+` sacks","read":1}`)
	if err != nil {
		return err
	}
	return c.wantChapters(r, 1)
}

// crawl reads a book, and asks its stored pages again, which nobody else may.
func (c *caller) crawl() error {
	const question = `"query":"sacks of the miller",`
	first, err := c.call(c.token(), "", "foura_crawl", bookAt(c.page.mark), question)
	if err != nil {
		return err
	}
	if _, err := c.call(c.neighbour(), "not_found", "foura_crawl", first.Fields.URI, question); err != nil {
		return err
	}
	again, err := c.call(c.token(), "", "foura_crawl", first.Fields.URI, question, `"max_pages":0,`)
	if err != nil {
		return err
	}
	for _, r := range []*result{first, again} {
		if r.Fields.PagesStored != chapters || !strings.Contains(r.Fields.Data, c.owning(chapters)) {
			return fmt.Errorf("the crawl is not the book: %.600v", r.Fields)
		}
	}
	return nil
}
