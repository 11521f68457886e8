package markdown

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/html/dom"
)

// isInformative reports whether a field may tell a reader something, as those that search, sort or count do not.
func isInformative(field *dom.Node) bool {
	names := field.Attr("name") + " " + field.Attr("id") + " " + dom.ClassOf(field)
	return !field.Marked(dom.Hidden) && !dom.HasWord(names, "sort", "qty", "quantity", "search", "password", "token")
}

// input writes a box's state, or the value that a field shows. A page of account details is often a form.
func (r *renderer) input(n *dom.Node) {
	switch strings.ToLower(n.Attr("type")) {
	case "checkbox", "radio":
		r.checkbox(n)
	case "", "text", "email", "tel", "url", "number", "date", "time", "datetime-local", "month", "week":
		r.fieldValue(n, n.Attr("value"))
	}
}

func (r *renderer) fieldValue(field *dom.Node, value string) {
	if value = dom.OneLine(value); value != "" && value[0] != '<' && isInformative(field) {
		r.between(wordGap, func() { r.words(value) })
	}
}

// choices writes the chosen options of a drop-down list. Markdown also has the others, such as a
// product's sizes, unless the list is as long as one of countries or years.
func (r *renderer) choices(list *dom.Node) {
	const mostOptions, longestOption = 25, 100
	var options, chosen []string
	list.Walk(0, func(n *dom.Node) bool {
		if n.Tag != atom.Option {
			return true
		}
		text := chars.Clip(dom.OneLine(n.RawText(0)), longestOption)
		if value, hasValue := n.Lookup("value"); n.Has("selected") && text != "" && (value != "" || !hasValue) {
			chosen, text = append(chosen, text), text+" (selected)"
		}
		if text != "" && len(options) <= mostOptions {
			options = append(options, text)
		}
		return false
	})
	switch all := strings.Join(options, "; "); {
	case dom.HasWord(all, "newest", "relevance", "alphabetically"): // These sort the page.
	case r.markdown && len(options) > 1 && len(options) <= mostOptions:
		r.fieldValue(list, "[Options: "+all+"]")
	default:
		r.fieldValue(list, strings.Join(chosen, "; "))
	}
}

const tick, cross = "✓", "✗"

// checkbox writes the state of a box or a radio button that stands in text. Those elsewhere work menus and tabs.
func (r *renderer) checkbox(n *dom.Node) {
	holder := dom.Enclosing(n, dom.OfKind(dom.Block))
	inText := holder != nil && (holder.Is(dom.TableCell) || holder.Tag == atom.Li || holder.Tag == atom.P) ||
		n.Parent.Tag == atom.Label && n.Parent.Chars > 0 || n.Has("disabled") || n.Next != nil && n.Next.IsText && n.Next.Chars > 0
	if inText || strings.EqualFold(n.Attr("type"), "checkbox") && r.isLabelled(n) {
		r.box(n, n.Has("checked"))
	}
}

// isLabelled reports whether a label with words follows an input, and nothing else does.
func (r *renderer) isLabelled(input *dom.Node) bool {
	label := nextWithText(input)
	return label != nil && label.Tag == atom.Label && label.Marks&r.omit == 0 && label.Chars == input.Parent.Chars
}

func (r *renderer) box(n *dom.Node, isChecked bool) {
	if isChecked {
		r.sign(n, "[x]")
	} else {
		r.sign(n, "[ ]")
	}
}

// sign writes a tick or a box. One that starts a line goes before the next words of the block that
// has text around it, and means nothing if no words follow there.
func (r *renderer) sign(n *dom.Node, sign string) {
	if r.inCell || r.isMidLine() {
		r.between(wordGap, func() { r.literal(sign) })
		return
	}
	r.tickHolder = dom.Enclosing(n, func(outer *dom.Node) bool { return outer.Tag == atom.Li || outer.Is(dom.Block) && outer.Chars > 0 })
	if r.tickHolder != nil {
		r.tick = sign
	}
}

// icon writes the meaning of an element that shows a sign instead of text, and reports whether it had one.
// Most icons only decorate, so one counts where it is a value: in a cell or a list item, or with the role of an image.
func (r *renderer) icon(n *dom.Node) bool {
	if n.Keys == 0 && n.Tag != atom.Svg {
		return false
	}
	role := n.Attr("role")
	if role == "checkbox" || role == "switch" {
		r.box(n, n.Attr("aria-checked") == "true")
		return false
	}
	if share := shareShown(n, role); share != "" && !r.isNeedless(n, share) && !r.isSaidNearby(n, strings.Fields(share)[0]) {
		r.between(wordGap, func() { r.words(share) })
		return true
	}
	if n.Chars > 0 || n.First != nil && n.Tag != atom.Svg && role != "img" {
		return false
	}
	holder := dom.Enclosing(n, func(outer *dom.Node) bool {
		return outer.Tag == atom.Li || outer.Tag == atom.Button || isLink(outer) || isCell(outer)
	})
	isValue := holder != nil && isCell(holder) && holder.Chars == 0
	inItem := holder != nil && (holder.Tag == atom.Li || isCell(holder))
	named := namedPart(n)
	isAnnounced := holder == nil && (role == "img" || named.Has("aria-label") && !named.Is(dom.Block)) ||
		holder != nil && isLink(holder) && (role == "img" || named != n) && leadsLink(n, holder)
	var meaning string
	if isValue || named.Attr("aria-hidden") != "true" && (inItem || isAnnounced) {
		meaning = iconLabel(n)
	}
	if inItem && (meaning == "" || strings.Contains(strings.ToLower(meaning), "icon")) {
		meaning = cmp.Or(tickOf(n), meaning)
	}
	if meaning == tick || meaning == cross {
		r.sign(n, meaning)
		return true
	}
	if meaning == "" && isValue && n.Tag == atom.Svg && isAmongValues(holder) {
		r.doc.Note(unnamedIconNote)
		r.between(wordGap, func() { r.words("(icon)") })
		return true
	}
	if meaning == "" || !isDescriptive(meaning) || !isValue && r.isNeedless(n, meaning) {
		return false
	}
	r.between(wordGap, func() { r.words(meaning) })
	return true
}

// shareShown is how full a bar with no text is, or "". An empty bar is most often a page's own, which has yet to move.
func shareShown(n *dom.Node, role string) string {
	var now, full string
	switch {
	case n.Chars > 0:
	case n.Tag == atom.Progress, n.Tag == atom.Meter:
		now, full = n.Attr("value"), cmp.Or(n.Attr("max"), "1")
	case role == "progressbar", role == "meter":
		now, full = n.Attr("aria-valuenow"), cmp.Or(n.Attr("aria-valuemax"), "100")
	}
	if now == "" {
		return ""
	}
	part, _ := strconv.ParseFloat(now, 64)
	whole, _ := strconv.ParseFloat(full, 64)
	if hasOwnStart := cmp.Or(n.Attr("min"), n.Attr("aria-valuemin"), "0") != "0"; hasOwnStart || !(0 < part && part <= whole) {
		return ""
	}
	if whole != 1 && whole != 100 {
		return now + " of " + full
	}
	return strconv.FormatFloat(100*part/whole, 'g', 3, 64) + "%"
}

const unnamedIconNote = "A cell given as (icon) has a picture with no name, which may be a yes or a no."

// isAmongValues reports whether a cell follows the one that names its row. An icon before that only decorates.
func isAmongValues(cell *dom.Node) bool {
	first := dom.FirstElement(cell.Parent)
	return first != cell && first.Chars > 0
}

// namedPart is an icon, or the box around a drawing if the name is on that.
func namedPart(n *dom.Node) *dom.Node {
	isNamed := func(part *dom.Node) bool { return part.Has("aria-label") || part.Has("title") }
	if box := n.Parent; n.Tag == atom.Svg && !isNamed(n) && box.Tag == atom.Span && box.Chars == 0 && box.Attr("role") != "img" && isNamed(box) {
		return box
	}
	return n
}

// leadsLink tells the status before a link's words from the arrow after them.
func leadsLink(icon, link *dom.Node) bool {
	for ; icon != link; icon = icon.Parent {
		first := icon.Parent.First
		if first != icon && (!first.IsBlank() || first.Next != icon) {
			return false
		}
	}
	return link.Chars > 0
}

func iconLabel(n *dom.Node) string {
	named := namedPart(n)
	label := cmp.Or(named.Attr("aria-label"), named.Attr("title"))
	if title := dom.FirstElement(n); label == "" && title != nil && title.Tag == atom.Title {
		label = title.RawText(0)
	}
	return dom.OneLine(label)
}

// tickOf knows a tick and a cross by the names that icon sets give them, such as "fa-check" and "bi-x-circle".
func tickOf(n *dom.Node) string {
	names := dom.ClassOf(n) + " " + n.Attr("data-icon")
	if use := dom.FirstElement(n); use != nil && n.Tag == atom.Svg {
		names += " " + cmp.Or(use.Attr("href"), use.Attr("xlink:href"))
	}
	for name := range strings.FieldsSeq(strings.ToLower(names)) {
		isIconName := strings.Contains(name, "icon") || strings.HasPrefix(name, "bi-") || strings.HasPrefix(name, "lucide-") ||
			strings.HasPrefix(name, "feather-") || strings.HasPrefix(name, "fa-")
		for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return c < 'a' || c > 'z' }) {
			switch word {
			case "check", "checkmark", "tick", "yes":
				return tick
			case "times", "xmark", "cross":
				return cross
			case "x", "close", "no":
				// These are common in classes that have nothing to do with icons, such as "space-x-2".
				if isIconName && (strings.HasSuffix(name, "-"+word) || strings.Contains(name, "-"+word+"-circle") || strings.HasSuffix(name, "-x-lg")) {
					return cross
				}
			}
		}
	}
	return ""
}
