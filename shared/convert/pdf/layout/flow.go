package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// flow lays out the rows of one column.
func (a *arranger) flow(rows []*row) []Block {
	var blocks []Block
	_, right := extentOf(rows)
	pitch := usualPitch(rows)
	// The rows from start on are prose that is not yet written.
	for start, i := 0, 0; i <= len(rows); {
		block, length := a.blockAt(rows[i:])
		if length == 0 && i < len(rows) {
			// A table may start at any row. In a very long run that is none, trying each would take quadratic time.
			const longRun = 100
			i += max(1, (a.tableLength(rows[i:])-longRun)/2)
			continue
		}
		above := 0
		if block.Kind == Table && rows[i].words[0].table == nil {
			above = a.headerLinesAbove(rows[start:i], rows[i:i+length])
		}
		if above > 0 {
			if taller, taken := a.tableOf(rows[i-above : i+length]); taken > 0 {
				block, length, i = taller, taken, i-above
			}
		}
		for prose := rows[start:i]; len(prose) > 0; {
			end := paragraphLength(prose, pitch, right)
			blocks, prose = append(blocks, a.paragraph(prose[:end])), prose[end:]
		}
		if length == 0 {
			break
		}
		blocks = append(blocks, block)
		i += length
		start = i
	}
	return blocks
}

func extentOf(rows []*row) (left, right float64) {
	left, right = math.Inf(1), math.Inf(-1)
	for _, r := range rows {
		left, right = min(left, r.x0()), max(right, r.x1())
	}
	return left, right
}

func startsMidSentence(r *row) bool { return isMidSentence(r.words[0]) }

// isMidSentence reports whether a word starts with a letter that is no capital.
func isMidSentence(w *word) bool {
	c := firstRune(w.text)
	return unicode.IsLetter(c) && !unicode.IsUpper(c)
}

// blockAt returns the table or code that starts at the first row, and how many rows it takes, if any.
func (a *arranger) blockAt(rows []*row) (_ Block, length int) {
	if len(rows) == 0 {
		return Block{}, 0
	}
	if table := rows[0].words[0].table; table != nil {
		return *table, 1
	}
	for length < len(rows) && !a.isTypewritten && isCode(rows[length]) {
		length++
	}
	if length > 1 {
		return code(rows[:length]), length
	}
	return a.unruledTable(rows)
}

// isCode reports whether a row is monospaced, at least as far as a comment.
func isCode(r *row) bool {
	for _, w := range r.words {
		if w.style&Monospaced == 0 {
			return false
		}
		if w.text == "#" || w.text == "//" {
			break
		}
	}
	return true
}

// code keeps each word in its column.
func code(rows []*row) Block {
	const usualWidth, blankLine, widestGap = 0.6, 1.8, 80
	left, _ := extentOf(rows)
	first := rows[0].words[0]
	width := max((first.x1-first.x0)/float64(len([]rune(first.text))), usualWidth*first.size/2)
	var text strings.Builder
	for i, r := range rows {
		if i > 0 && r.y-rows[i-1].y > blankLine*r.size {
			text.WriteByte('\n')
		}
		x := left
		for _, w := range r.words {
			spaces := min(max(math.Round((w.x0-x)/width), 0), widestGap)
			if w.x0-x > 2*narrowestSpace*w.size {
				spaces = max(spaces, 1)
			}
			text.WriteString(strings.Repeat(" ", int(spaces)) + w.text)
			x = w.x1
		}
		text.WriteByte('\n')
	}
	return Block{Kind: Code, Box: boxOf(rows), Text: Text{{Text: text.String()}}}
}

// usualPitch is the distance, in ems, between the lines of a paragraph.
func usualPitch(rows []*row) float64 {
	const single, double = 1.2, 2.4
	var pitches []float64
	for i := 1; i < len(rows); i++ {
		if pitch := (rows[i].y - rows[i-1].y) / rows[i].size; startsMidSentence(rows[i]) && pitch < 2*double {
			pitches = append(pitches, pitch)
		}
	}
	return min(max(median(pitches), single), double)
}

// paragraphLength counts the rows of the first paragraph, in a column that ends at right.
func paragraphLength(rows []*row, pitch, right float64) int {
	const widerPitch, otherSize, indent = 1.25, 0.08, 0.7
	isItem := startsItem(rows[0])
	for i := 1; i < len(rows); i++ {
		before, r := rows[i-1], rows[i]
		size := textSize(r)
		shift := (r.x0() - before.x0()) / r.size
		hasEnded := endsClause(before.words[len(before.words)-1].text) || hasRoom(before, r, right)
		switch {
		case r.y-before.y > widerPitch*pitch*size, math.Abs(size-textSize(before)) > otherSize*size:
			return i
		case levelOf(before) != levelOf(r):
			return i
		case levelOf(r) > 0 && !startsItem(r):
		case (isBold(before) != isBold(r) || colourOf(before.words) != colourOf(r.words) && !startsMidSentence(r)) &&
			hasEnded:
			return i
		case isBold(rows[0]) && isBold(before) && styleShare(r.words, Bold) == 0 &&
			unicode.IsUpper(firstRune(r.words[0].text)):
			return i
		case startsItem(r) && (hasEnded || isItem || isBullet(r.words[0].text) && !isDash(r.words[0].text)):
			return i
		case shift > indent && endsClause(before.words[len(before.words)-1].text) && (!isItem || i > 1):
			return i
		case shift < -indent && i > 1 && hasEnded:
			return i
		}
	}
	return len(rows)
}

// textSize is the size of a row's type, apart from any code in it, which is often set smaller.
func textSize(r *row) float64 {
	const mostLarger = 1.35
	hasCode := slices.ContainsFunc(r.words, func(w *word) bool { return w.size == r.size && w.style&Monospaced != 0 })
	for _, w := range r.words {
		if hasCode && w.style&Monospaced == 0 && r.size < w.size && w.size < mostLarger*r.size {
			return w.size
		}
	}
	return r.size
}

const nearlyAll = 0.9

func isBold(r *row) bool { return styleShare(r.words, Bold) > nearlyAll }

// levelOf is that of the tagged heading that a whole row is in, but perhaps for its number.
func levelOf(r *row) uint8 {
	level := r.words[len(r.words)-1].level
	if r.words[min(1, len(r.words)-1)].level != level {
		return 0
	}
	return level
}

// colourOf is the colour of the words, or black if they differ. A link's colour says nothing.
func colourOf(words []*word) Colour {
	last := words[len(words)-1]
	for _, w := range words[min(1, len(words)-1):] {
		if w.colour != last.colour || w.url != "" {
			return 0
		}
	}
	return last.colour
}

func endsClause(text string) bool {
	return strings.ContainsRune(".!?:;。！？：؟", lastRune(strings.TrimRight(text, `"'”’)]`)))
}

// hasRoom reports whether the first word of a row would have fitted on the row before.
func hasRoom(before, r *row, right float64) bool {
	const slack = 1.5
	needed := r.words[0].x1 - r.words[0].x0
	if isChineseOrJapanese(firstRune(r.words[0].text)) {
		needed = r.size
	}
	return before.x1()+needed+slack*r.size < right
}

func (a *arranger) paragraph(rows []*row) Block {
	first := rows[0]
	all := wordsOf(rows)
	block := Block{
		Box: boxOf(rows), Indent: first.x0(), Size: first.size, Lines: len(rows), Level: levelOf(first),
		IsBold: styleShare(all, Bold) > nearlyAll, IsItalic: styleShare(all, Italic) > nearlyAll, Colour: colourOf(all),
	}
	words := first.words
	if startsItem(first) {
		block.Marker, words = words[0].text, words[1:]
	}
	block.Text = a.joinLines(words, rows)
	const wideGap = 2.5
	if isSplit(first) && first.widestGap() > wideGap*first.size {
		block.Label = a.lineText(first.segments[0].words).String()
	}
	return block
}

// joinLines joins the lines that were wrapped, and keeps the other breaks. The first row's words are given apart.
func (a *arranger) joinLines(firstWords []*word, rows []*row) Text {
	const shortLine, fewLines, wideGap = 22, 3, 2.5
	left, right := extentOf(rows)
	continued := 0
	for _, r := range rows[1:] {
		if startsMidSentence(r) {
			continued++
		}
	}
	// In a stack of lines, such as an address or a receipt, even the longest was not wrapped.
	isStack := (right-left < shortLine*rows[0].size || len(rows) > fewLines) && continued*(fewLines+1) < len(rows)
	isSpread := func(r *row) bool {
		last := len(r.segments) - 1
		return last > 0 && r.segments[last].x0-r.segments[last-1].x1 > wideGap*r.size
	}
	var text textBuilder
	text.add(a.lineText(firstWords)...)
	for i, r := range rows[1:] {
		before := rows[i]
		isBroken := hasRoom(before, r, right)
		if a.readsBackwards(before.words) {
			next := r.words[len(r.words)-1]
			isBroken = before.x0()-(next.x1-next.x0)-r.size > left
		}
		if !unicode.IsLower(firstRune(r.words[0].text)) {
			isBroken = isBroken || isStack || isSpread(before) || isSpread(r) || hasLeaders(before.words) || isLabelled(r) && isLabelled(before)
		}
		if isBroken && !strings.HasSuffix(before.words[len(before.words)-1].text, "\u00AD") {
			text.add(Span{Text: "\n"})
			text.add(a.lineText(r.words)...)
		} else {
			a.addWrapped(&text, a.lineText(r.words))
		}
	}
	return text.finish()
}

// isLabelled reports whether a row starts like "Due date:".
func isLabelled(r *row) bool {
	const longestLabel = 3
	return slices.ContainsFunc(r.words[:min(len(r.words), longestLabel)], func(w *word) bool { return lastRune(w.text) == ':' })
}

// hasLeaders reports whether words end like an entry in a table of contents.
func hasLeaders(words []*word) bool {
	const lookBack = 5
	var ending strings.Builder
	for _, w := range words[max(len(words)-lookBack, 0):] {
		ending.WriteString(w.text)
	}
	return strings.Contains(ending.String(), "....")
}

// continueParagraph adds to a paragraph the block at the top of the next column, if that goes on with its sentence.
func (a *arranger) continueParagraph(block *Block, next Block) bool {
	if block.Kind != Paragraph || next.Kind != Paragraph || next.Marker != "" || len(block.Text) == 0 || len(next.Text) == 0 {
		return false
	}
	last := len(block.Text) - 1
	if block.Size != next.Size || endsClause(block.Text[last].Text) || !unicode.IsLower(firstRune(next.Text[0].Text)) {
		return false
	}
	// The last line of a column is full, unlike that of a list of names beside it.
	const shortestLine = 20
	if whole := block.Text.String(); len(whole)-strings.LastIndexByte(whole, '\n') < shortestLine {
		return false
	}
	text := textBuilder{spans: block.Text[:last]}
	text.add(block.Text[last])
	a.addWrapped(&text, next.Text)
	block.Text, block.Lines = text.finish(), block.Lines+next.Lines
	return true
}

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
