package layout

import "strings"

// startsItem reports whether a row starts with the marker of a list item.
func startsItem(r *row) bool {
	if len(r.words) < 2 || r.words[1].x0-r.words[0].x1 < narrowestSpace*r.size {
		return false
	}
	first := r.words[0]
	// Word's second level of bullets is the letter o in a typewriter font.
	isRing := first.text == "o" && len(r.segments[0].words) == 1
	// A dash before an amount is its sign.
	isSign := isDash(first.text) && IsNumeric(r.words[1].text)
	return isRing || !isSign && first.style&Math == 0 && isMarker(first.text) || first.text == "•"
}

const bullets = "•◦▪▫‣⁃●○■·∙➢►▶◆❖⬥⬧"

func isDash(text string) bool { return text == "-" || text == "–" || text == "*" }

func isBullet(text string) bool {
	return isDash(text) || text == string(firstRune(text)) && strings.ContainsRune(bullets, firstRune(text))
}

// IsBullet reports whether the block is an item of a list without numbers.
func (b Block) IsBullet() bool { return b.Marker == "o" || isBullet(b.Marker) }

// isMarker reports whether text is a bullet, or a label such as "3.", "b)" or "(iv)".
func isMarker(text string) bool {
	const longestLabel = 3
	label, isClosed := strings.CutSuffix(strings.TrimPrefix(text, "("), ")")
	if !isClosed {
		label, isClosed = strings.CutSuffix(text, ".")
	}
	if !isClosed || label == "" || len(label) > longestLabel {
		return isBullet(text)
	}
	isLetter := len(label) == 1 && 'a' <= label[0] && label[0] <= 'z'
	return isLetter || strings.Trim(label, "0123456789") == "" || strings.Trim(label, "ivx") == ""
}
