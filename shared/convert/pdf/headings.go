package pdf

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"foura-mcp/shared/base/lazy"
	"foura-mcp/shared/convert/pdf/layout"
)

// longestHeading is in bytes.
const longestHeading = 300

var (
	// sectionNumber matches "4.2.1", "IV.", "A.1" or "Chapter 3" at the start of a line.
	sectionNumber = lazy.Regexp(`^((\d{1,2}|[A-Z])(\.\d{1,2})+\.?|\d{1,2}[.)]?|[IVX]{1,5}\.|[A-Z]\.|` +
		`(?i:chapter|section|part|appendix|annex|article|unit|§) ?[\dIVXA-Z][\d.IVX]*[.:]?)(\s|$)`)
	caption = lazy.Regexp(`(?i)^(fig(ure|ura)?|tab(le|leau|la|elle)?|chart|graph|diagram|exhibit|map|photo|image|` +
		`plate|abb(ildung)?|listing|algorithm)\.? ?([A-Z]?[.-]?\d|[IVX]+\b)|^(sources?|notes?) ?:|^[表图圖図] ?\d`)
)

// A bodyStyle is how most of a document's text is set.
type bodyStyle struct {
	size   float64
	colour layout.Colour
	isBold bool
	// isTagged is set if the file's tags name its headings.
	isTagged bool
}

func bodyStyleOf(pages []page) bodyStyle {
	// One tagged heading may be only the title.
	const fewestTagged, longProse = 2, 100
	amounts, prose := map[bodyStyle]int{}, map[bodyStyle]int{}
	var body bodyStyle
	tagged := 0
	for _, p := range pages {
		for _, block := range p.blocks {
			amount := len(block.Text.String())
			style := bodyStyle{size: math.Round(block.Size*2) / 2, colour: block.Colour, isBold: block.IsBold}
			switch {
			case block.Kind == layout.Code:
				continue
			case block.InMargin:
				amount = (amount + 3) / 4
			case amount > longProse && block.Lines > 1 && !block.IsBold:
				prose[style] += amount
			}
			for _, row := range block.Rows {
				for _, cell := range row {
					amount += len(cell.Text.String())
				}
			}
			if amounts[style] += amount; amounts[style] > amounts[body] {
				body = style
			}
			tagged += int(min(block.Level, 1))
		}
	}
	// Tables and footnotes are set smaller than the prose, and may outweigh it.
	commonest := body
	for style, amount := range prose {
		isLarger := style.size > body.size || style.size == body.size && body != commonest && style.colour < body.colour
		if isLarger && amount > 2*longProse && amount*3 > amounts[commonest] {
			body = style
		}
	}
	body.isTagged = tagged >= fewestTagged
	return body
}

// headingLevels gives the level of each block of a page that is a heading, and zero for the others.
func headingLevels(p page, body bodyStyle) []int {
	levels := make([]int, len(p.blocks))
	// For each title, the block in the largest type wins, since a running head may repeat it.
	best := map[string]int{}
	for i, block := range p.blocks {
		if block.Kind != layout.Paragraph || block.IsBullet() && block.Level == 0 || len(block.Text) > longestHeading {
			continue
		}
		text := block.Text.String()
		if len(text) > longestHeading || !strings.ContainsFunc(text, unicode.IsLetter) {
			continue
		}
		if levels[i] = int(block.Level); levels[i] > 0 || i == 0 && isRunningHead(block, text, body.size) {
			continue
		}
		if !body.isTagged || !p.isTagged {
			levels[i] = body.levelOf(p.blocks, i)
		}
		if len(p.titles) == 0 {
			continue
		}
		// The page may put a word such as "Chapter" or "A.1" before the title, or a description beside it.
		_, unnumbered, _ := strings.Cut(text, " ")
		for _, key := range [...]string{headingKey(text), headingKey(unnumbered), headingKey(block.Label)} {
			other, found := best[key]
			if key != "" && (!found || block.Size > p.blocks[other].Size || block.IsBold && !p.blocks[other].IsBold) {
				best[key] = i
			}
		}
	}
	for _, t := range p.titles {
		if i, found := best[t.key]; found {
			levels[i] = t.level
		}
	}
	return levels
}

// isRunningHead reports whether a page's first block is plain type with the page's number at one end.
func isRunningHead(block layout.Block, text string, body float64) bool {
	const largestPlain = 1.05
	_, err := strconv.Atoi(block.Label)
	hasNumber := err == nil && block.InMargin || unicode.IsDigit(rune(text[len(text)-1]))
	return block.Label != "" && block.Size < largestPlain*body && !block.IsBold && hasNumber
}

// Sizes of type, as multiples of the body's.
const titleSize, sectionSize, subsectionSize, slightlyLarger, slightlySmaller = 1.7, 1.35, 1.15, 1.07, 0.93

// levelOf judges a paragraph by its style, its words and its place.
func (body bodyStyle) levelOf(blocks []layout.Block, i int) int {
	block := blocks[i]
	text := strings.TrimSpace(block.Marker + " " + block.Text.String())
	number := strings.TrimSpace(sectionNumber().FindString(text))
	ratio := block.Size / body.size
	if block.IsAside || ratio < slightlySmaller*slightlySmaller || !readsAsHeading(block, text, number) {
		return 0
	}
	hasSpread := block.Label != "" && (block.Label != number || block.InMargin && !block.IsBold && ratio < subsectionSize)
	isStrong := block.IsBold && !body.isBold
	traits := count(isStrong, isStrong, ratio >= slightlyLarger, isCapitals(text), block.IsItalic,
		body.isOtherColour(block.Colour), number != "" && block.Marker == "" && (block.Label == "" || isStrong),
		strings.Contains(strings.Trim(number, "."), "."))
	switch {
	case hasSpread && (block.InMargin || ratio < sectionSize), isAtFoot(blocks, i) && ratio < sectionSize:
		return 0
	case ratio >= titleSize:
		return 1
	case ratio >= sectionSize:
		return 2
	case ratio >= subsectionSize && (traits > 1 || i == 0 || body.leadsText(blocks, i)):
		return 3
	case traits == 0, ratio < slightlySmaller && traits < 2, !standsApart(blocks, i):
		return 0
	case (number == "" || traits < 3) && !body.leadsText(blocks, i):
		return 0
	case endsAsSentence(text) && (number == "" || traits < 3), block.Lines > 2:
		return 0
	case traits == 1 && (block.InMargin || block.Lines > 1 || block.IsItalic || block.Marker != "" || number != ""):
		return 0
	case block.InMargin && i == 0 && number == "" && !isCloseAbove(block, blocks[i+1]):
		return 0
	}
	return min(3+strings.Count(strings.Trim(number, "."), ".")/2+count(number == "" && ratio < slightlyLarger), 6)
}

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

func (body bodyStyle) isOtherColour(colour layout.Colour) bool {
	const distinct = 80
	return colour.Distance(body.colour) > distinct
}

// readsAsHeading tells a title from a caption, a sentence, a formula, an address and an entry of the contents.
func readsAsHeading(block layout.Block, text, number string) bool {
	const longestSentence, fewWords, mostLines = 80, 4, 4
	words := strings.TrimSpace(strings.TrimPrefix(text, number))
	first, _ := utf8.DecodeRuneInString(words)
	letters, others := 0, 0
	for _, c := range words {
		letters, others = letters+count(unicode.IsLetter(c)), others+count(!unicode.IsLetter(c) && c != ' ')
	}
	switch {
	case words == "":
		return true
	case len(text) > longestSentence && strings.HasSuffix(text, "."), strings.HasSuffix(text, ","):
		return false
	case unicode.IsLower(first) && strings.Count(text, " ") > fewWords, letters < 2, letters < others:
		return false
	}
	return block.Lines <= mostLines && strings.Count(text, "\n") < 3 && !caption().MatchString(text) &&
		!strings.Contains(text, " … ") && !strings.Contains(text, "://") && !strings.ContainsAny(text, "=@")
}

func endsAsSentence(text string) bool { return strings.ContainsAny(text[len(text)-1:], ".;") }

func isCapitals(text string) bool {
	const fewestCapitals = 5
	capitals := 0
	for _, c := range text {
		capitals += count(unicode.IsUpper(c))
	}
	return capitals >= fewestCapitals && !strings.ContainsFunc(text, unicode.IsLower)
}

func isAtFoot(blocks []layout.Block, i int) bool {
	return blocks[i].InMargin && i > 0 && blocks[i].Y0 > blocks[0].Y1 && !blocks[i-1].InMargin
}

// leadsText reports whether a paragraph has text or a table under it, perhaps after further headings.
// A label of a chart has none, and one of a list of bold lines has its like.
func (body bodyStyle) leadsText(blocks []layout.Block, i int) bool {
	const furthest, shortestText, widestGap = 3, 40, 5
	block := blocks[i]
	for _, next := range blocks[i+1 : min(i+1+furthest, len(blocks))] {
		isAlike := next.Size == block.Size && next.IsBold == block.IsBold && next.Colour == block.Colour
		isPlain := !next.IsBold || body.isBold
		switch {
		case next.Kind == layout.Picture:
		case next.Y0-blocks[i].Y1 > widestGap*block.Size && next.IsOverOrUnder(blocks[i].Box) &&
			blocks[i].Kind != layout.Picture:
			return false
		case next.Kind != layout.Paragraph, next.Marker != "" && isPlain,
			!isAlike && strings.Contains(next.Text.String(), " … "):
			return true
		case isPlain && len(next.Text.String()) >= shortestText && next.Size >= slightlySmaller*slightlySmaller*body.size:
			return true
		case isPlain && !isAlike && next.Size >= slightlySmaller*body.size &&
			(block.IsBold || block.Size >= subsectionSize*next.Size):
			return true
		case isAlike && !sectionNumber().MatchString(next.Text.String()):
			return false
		}
		i++
	}
	return false
}

// standsApart reports whether a paragraph is no nearer to the text above it than to that below.
// A bold line that ends a paragraph, or a caption under a picture, is.
func standsApart(blocks []layout.Block, i int) bool {
	const slack = 0.4
	if i == 0 || i == len(blocks)-1 || !blocks[i-1].IsOverOrUnder(blocks[i].Box) || blocks[i-1].Y1 > blocks[i].Y1 {
		return true
	}
	above, below := blocks[i].Y0-blocks[i-1].Y1, blocks[i+1].Y0-blocks[i].Y1
	return above > below-slack*blocks[i].Size || above > 1.5*blocks[i].Size
}

func isCloseAbove(block, next layout.Block) bool {
	const widestGap = 2
	return next.Y0-block.Y1 < widestGap*block.Size
}

// joinWrappedHeadings makes one block of lines in the same large type, and of a number and the title under it.
// Wide leading and centring make layout take them for separate paragraphs.
func joinWrappedHeadings(blocks []layout.Block, body bodyStyle) []layout.Block {
	const widestGap, widestUnderNumber, sameSize = 0.9, 2, 0.03
	var joined []layout.Block
	for _, block := range blocks {
		last := &layout.Block{}
		if len(joined) > 0 {
			last = &joined[len(joined)-1]
		}
		if block.Kind != layout.Paragraph || last.Kind != layout.Paragraph || last.Lines == 0 || block.Marker != "" ||
			len(block.Text)+len(last.Text) > longestHeading || last.Level != block.Level || block.Y1 <= last.Y1 {
			joined = append(joined, block)
			continue
		}
		gap, above := (block.Y0-last.Y1)/max(block.Size, last.Size), last.Text.String()
		isLarge := min(block.Size, last.Size) >= subsectionSize*body.size
		isAlike := math.Abs(block.Size-last.Size) < sameSize*block.Size && block.IsBold == last.IsBold &&
			block.Colour == last.Colour
		wraps := isAlike && gap < widestGap && block.IsOverOrUnder(last.Box) && !endsAsSentence(" "+above) &&
			!sectionNumber().MatchString(block.Text.String())
		isBareNumber := len(above) <= len("VIII.") && strings.Trim(above, "0123456789IVX.") == "" && !last.InMargin
		if isLarge && (wraps || isBareNumber && gap < widestUnderNumber) {
			last.Text = slices.Concat(last.Text, layout.Text{{Text: " "}}, block.Text)
			last.Box, last.Lines, last.Size = last.Union(block.Box), last.Lines+block.Lines, max(last.Size, block.Size)
		} else {
			joined = append(joined, block)
		}
	}
	return joined
}
