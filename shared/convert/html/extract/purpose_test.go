package extract

import (
	"slices"
	"strings"
	"testing"

	"foura-mcp/shared/convert/html/dom"
)

func TestNamePurpose(t *testing.T) {
	for name, want := range map[string]dom.Mark{
		"site-footer": boilerplate, "shareButtons": boilerplate, "SIDEBAR_2": boilerplate, "sidebar2": boilerplate,
		"comment-list": discussion, "photo__caption": aside,
		"has-sidebar": 0, "tag-social": 0, "social-embed": 0, "x9ad": 0, "3808-11f0-ad0f": 0, "diff-ad41c7": 0,
		"header": 0, "shadow": 0, "md:nav": 0,
	} {
		if got := namePurpose(name); got != want {
			t.Errorf("namePurpose(%q) = %b, want %b", name, got, want)
		}
	}
}

// The names are those that sites, and the frameworks that they use, really give.
func TestEveryWordHasAName(t *testing.T) {
	names := map[dom.Mark]string{
		boilerplate: `topic-actions feature--ad container--ads advertisement announcement-banner ipsBadges breadcrumb
			rustdoc-breadcrumbs compare-popin consent-wall player-controls cookieWrapper cookies-notice asset-copyright
			dropdown tile__facets feedback-link filter-bar filters-wrapper post-footer gdpr-banner header-login megamenu
			menu minicart modal-window nav-first navbar navfooter navheader post-navigation newsletter offcanvas ipsPager
			pagination popular-searches search-popup printfooter promo-strip reactionsBar row-recent recommendations-title
			recommended related-posts jp-relatedposts share collection-sharing sidebar signupBackground skip--link
			social-count sort-by sponsoredLogo sr-only subscribe-to field-swatch swatches-row fancy_toc toolbar tooltip
			trending-searches visually-hidden wishlist`,
		discussion: `comment-body commentlist comments-area respond reviews`,
		aside: `entry-author ctt-btn sd-button byline wp-caption image-credit cta-letter publish-date asset_gallery
			image-meta d-print-none post-tags`,
	}
	needed := map[string]bool{}
	for want, list := range names {
		for name := range strings.FieldsSeq(list) {
			words := slices.DeleteFunc(slices.Collect(dom.NameWords(name)), func(w string) bool { return wordPurposes[w] == 0 })
			if got := namePurpose(name); got != want || len(words) != 1 {
				t.Fatalf("%s has the purpose %b from %q, want %b from one word", name, got, words, want)
			}
			needed[words[0]] = true
		}
	}
	for word, purpose := range wordPurposes {
		if purpose != 0 && !needed[word] {
			t.Errorf("no name needs %q", word)
		}
	}
}
