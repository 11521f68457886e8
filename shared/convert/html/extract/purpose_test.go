package extract

import (
	"testing"

	"foura-mcp/shared/convert/html/dom"
)

func TestNamePurpose(t *testing.T) {
	for name, want := range map[string]dom.Mark{
		"site-footer": boilerplate, "shareButtons": boilerplate, "SIDEBAR_2": boilerplate, "sidebar2": boilerplate,
		"comment-list": discussion, "photo__caption": aside,
		"has-sidebar": 0, "tag-social": 0, "social-embed": 0, "x9ad": 0, "header": 0, "shadow": 0, "md:nav": 0,
	} {
		if got := namePurpose(name); got != want {
			t.Errorf("namePurpose(%q) = %b, want %b", name, got, want)
		}
	}
}
