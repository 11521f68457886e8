package html

import (
	"fmt"
	"testing"

	"foura-mcp/shared/convert/document"
)

const threadURL = "https://example.com/threads/stones"

// Each layout takes a post's author, date and text.
func TestPostsKeepTheirBylines(t *testing.T) {
	layouts := map[string]string{
		"a signature": `<div>%[3]s<div class="post-signature"><div>answered <span class="relativetime">%[2]s</span></div>
			<div><a href="/users/%[1]s">%[1]s</a><span>176</span> bronze badges</div></div></div>`,
		"controls": `<div>%[3]s<div class="privateControls"><span><a class="username" href="/%[1]s">%[1]s</a>, <time>%[2]s</time></span>
			<a href="/reply">Reply with a long quotation of the text and of all the bronze badges</a></div></div>`,
		"a menu": `<div><div><span class="user"><a class="menu_toggle" href="/%[1]s">%[1]s</a></span> %[2]s</div>%[3]s</div>`,
		"a sidebar": `<article><aside><h3><a href="/profile/%[1]s">%[1]s</a></h3><a href="/badges">4 bronze badges</a></aside>
			<div><time>%[2]s</time>%[3]s</div></article>`,
		"a script's date": `<div><a href="/user/%[1]s">%[1]s</a> wrote on <a class="timeago" title="%[2]s" href="/p"></a>%[3]s</div>`,
	}
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			posts := fmt.Sprintf(layout, "alma", "2 May", paragraphs("Question", 3)) + fmt.Sprintf(layout, "bert", "3 May", paragraphs("Reply", 3))
			got := convert(t, site("", "<main><h1>Stones</h1>"+posts+"</main>"), document.Options{URL: threadURL, Format: document.Text})
			checkParts(t, got.Text, []string{"alma", "2 May", "Question 3", "bert", "3 May", "Reply 3"}, []string{"bronze"})
		})
	}
}

func TestThreadOfOnePostKeepsItsAuthor(t *testing.T) {
	post := `<h1>Stones</h1><article><div><a href="/members/alma">alma</a></div><div><time>2 May</time><div>` + paragraphs("Question", 40) + `</div></div></article>`
	checkParts(t, convert(t, site("", post), document.Options{URL: threadURL}).Text, []string{"alma", "2 May", "Question 40"}, nil)
}

func TestThreadFurniture(t *testing.T) {
	post := `<div><div><div class="bbcode_quote">Is granite good?</div></div>` + paragraphs("Reply", 3) + `
		<div class="signature">Millers do it with the grain, as my grandfather used to say to all who would listen.</div>
		<div class="message-userExtras"><dl><dt>Joined<dd><time>1 May</time></dl></div>
		<div class="reactions"><a href="/members/cora">cora</a></div>
		<div class="alert hidden">This topic has been deleted. Only moderators of the forum can see it.</div></div>
		<div id="related-topics"><table><tr><th>Topic<tr><td><a href="/t/2">Dressing a millstone by hand</a></table></div>`
	// The base does not hide that the page's own address is a thread's.
	got := convert(t, site(`<base href="/">`, "<main><h1>Stones</h1>"+post+"</main>"), document.Options{URL: threadURL})
	checkParts(t, got.Text, []string{"> Is granite good?\n\nReply 1"}, []string{"grandfather", "Joined", "1 May", "cora", "deleted", "Dressing"})
}
