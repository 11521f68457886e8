package html

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"
)

const tick, cross = "✓", "✗"

// checkbox writes the state of a box or a radio button that stands in text. Those elsewhere work menus and tabs.
func (r *renderer) checkbox(n *node) {
	holder := enclosing(n, ofKind(block))
	inText := holder != nil && (holder.is(tableCell) || holder.tag == atom.Li || holder.tag == atom.P) ||
		n.parent.tag == atom.Label && n.parent.chars > 0 || n.has("disabled") || n.next != nil && n.next.isText && n.next.chars > 0
	if inText || strings.EqualFold(n.attr("type"), "checkbox") && r.isLabelled(n) {
		r.box(n, n.has("checked"))
	}
}

// isLabelled reports whether a label with words follows an input, and nothing else does.
func (r *renderer) isLabelled(input *node) bool {
	label := nextWithText(input)
	return label != nil && label.tag == atom.Label && label.marks&r.omit == 0 && label.chars == input.parent.chars
}

func (r *renderer) box(n *node, isChecked bool) {
	if isChecked {
		r.sign(n, "[x]")
	} else {
		r.sign(n, "[ ]")
	}
}

// sign writes a tick or a box. One that starts a line goes before the next words of the block that
// has text around it, and means nothing if no words follow there.
func (r *renderer) sign(n *node, sign string) {
	if r.inCell || r.isMidLine() {
		r.between(wordGap, func() { r.literal(sign) })
		return
	}
	r.tickHolder = enclosing(n, func(outer *node) bool { return outer.tag == atom.Li || outer.is(block) && outer.chars > 0 })
	if r.tickHolder != nil {
		r.tick = sign
	}
}

// icon writes the meaning of an element that shows a sign instead of text, and reports whether it had one.
// Most icons only decorate, so one counts where it is a value: in a cell or a list item, or with the role of an image.
func (r *renderer) icon(n *node) bool {
	if n.keys == 0 && n.tag != atom.Svg {
		return false
	}
	role := n.attr("role")
	if role == "checkbox" || role == "switch" {
		r.box(n, n.attr("aria-checked") == "true")
		return false
	}
	if n.chars > 0 || n.first != nil && n.tag != atom.Svg && role != "img" {
		return false
	}
	holder := enclosing(n, func(outer *node) bool {
		return outer.tag == atom.Li || outer.tag == atom.Button || isLink(outer) || isCell(outer)
	})
	isValue := holder != nil && isCell(holder) && holder.chars == 0
	inItem := holder != nil && (holder.tag == atom.Li || isCell(holder))
	isAnnounced := holder == nil && (role == "img" || n.has("aria-label") && !n.is(block))
	var meaning string
	if isValue || n.attr("aria-hidden") != "true" && (inItem || isAnnounced) {
		meaning = iconLabel(n)
	}
	if inItem && (meaning == "" || strings.Contains(strings.ToLower(meaning), "icon")) {
		meaning = cmp.Or(tickOf(n), meaning)
	}
	if meaning == tick || meaning == cross {
		r.sign(n, meaning)
		return true
	}
	if meaning == "" || !isDescriptive(meaning) || !isValue && r.isSaidNearby(n, meaning) {
		return false
	}
	r.between(wordGap, func() { r.words(meaning) })
	return true
}

func iconLabel(n *node) string {
	label := cmp.Or(n.attr("aria-label"), n.attr("title"))
	if title := firstElement(n); label == "" && title != nil && title.tag == atom.Title {
		label = title.rawText(0)
	}
	return oneLine(label)
}

// tickOf knows a tick and a cross by the names that icon sets give them, such as "fa-check" and "bi-x-circle".
func tickOf(n *node) string {
	names := classOf(n) + " " + n.attr("data-icon")
	if use := firstElement(n); use != nil && n.tag == atom.Svg {
		names += " " + cmp.Or(use.attr("href"), use.attr("xlink:href"))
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
