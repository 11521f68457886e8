package records

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/records/rows"
)

// A slot is a place in the records' markup, with the pieces that stand there.
// Its key comes from that markup and not from its neighbours, so that it is the same on every page of a list.
type slot struct {
	id     string
	pieces []*piece
	// records has the numbers of the records that fill it, in order.
	records []int
	// name is what the markup calls it, if anything.
	name string
}

func (s *slot) first() *piece { return s.pieces[0] }

func (s *slot) isConstant() bool {
	return !slices.ContainsFunc(s.pieces, func(p *piece) bool { return p.text != s.first().text })
}

func (s *slot) meanLength() (length int) {
	for _, p := range s.pieces {
		length += len(p.text)
	}
	return length / len(s.records)
}

// shared counts the records that fill both slots.
func (s *slot) shared(other *slot) int {
	return count(s.records, func(record int) bool {
		_, found := slices.BinarySearch(other.records, record)
		return found
	})
}

// slotsOf sorts the pieces into slots, with the fullest first.
func slotsOf(records [][]piece) (slots []*slot) {
	splitInlineLabels(records)
	byID := map[string]*slot{}
	for number, pieces := range records {
		for i := range pieces {
			p := &pieces[i]
			id := p.route + " " + p.near
			switch {
			case p.label != "":
				id = "label " + asKey(p.label)
			case p.kind != words && !p.inHeading && p.link == nil:
				id += fmt.Sprint(" ", p.kind)
			}
			if byID[id] == nil {
				byID[id] = &slot{id: id}
				slots = append(slots, byID[id])
			}
			p.slot = byID[id]
			p.slot.pieces = append(p.slot.pieces, p)
			if filled := p.slot.records; len(filled) == 0 || filled[len(filled)-1] != number {
				p.slot.records = append(p.slot.records, number)
			}
		}
	}
	for _, s := range slots {
		// Among names, the one that looks like a price or a date is a name too.
		if p := s.first(); p.label == "" &&
			2*count(s.pieces, func(p *piece) bool { return p.kind == words }) > len(s.pieces) {
			for _, p := range s.pieces {
				if !isBare(p.text) {
					p.kind = words
				}
			}
		}
	}
	slices.SortStableFunc(slots, func(a, b *slot) int { return cmp.Compare(len(b.records), len(a.records)) })
	return mergeVariants(slots)
}

// splitInlineLabels reads "Length: 5 km" as a label and its value, where several records have that label.
func splitInlineLabels(records [][]piece) {
	uses := map[string]int{}
	for _, isCounted := range []bool{false, true} {
		for _, pieces := range records {
			for i := range pieces {
				p := &pieces[i]
				label, value, found := strings.Cut(p.text, ":")
				isName := p.inHeading || i == 0 || found && knownName(p.node) == "title" ||
					p.link != nil && 2*p.node.Chars > p.link.Chars
				switch {
				case label == "Title" && knownName(p.node) == "title":
					p.text = strings.TrimSpace(value)
				case !found || p.label != "" || p.key != "" || isName ||
					!isLabel(label) || strings.TrimLeft(value, " \n") == value:
				case !isCounted:
					uses[label]++
				case uses[label] > 1 || len(records) == 1:
					p.label, p.text = label, strings.TrimSpace(value)
					p.kind = kindOf(p.text)
				}
			}
		}
	}
}

// mergeVariants joins slots that no record fills together, if they differ only in a wrapper or in a class.
func mergeVariants(slots []*slot) (merged []*slot) {
	const mostTried = 8
	alike := map[string][]*slot{}
	for _, s := range slots {
		p := s.first()
		ways := []string{fmt.Sprint(p.kind, p.route)}
		if strings.Contains(p.near, ".") {
			ways = append(ways, fmt.Sprint(p.kind, p.near))
		}
		if p.label != "" {
			ways = nil
		}
		var into *slot
		for _, way := range ways {
			for _, other := range alike[way][:min(len(alike[way]), mostTried)] {
				if into == nil && s.shared(other) == 0 {
					into = other
				}
			}
		}
		if into == nil {
			merged, into = append(merged, s), s
		} else {
			into.absorb(s)
		}
		for _, way := range ways {
			alike[way] = append(alike[way], into)
		}
	}
	return merged
}

func (s *slot) absorb(other *slot) {
	for _, p := range other.pieces {
		p.slot = s
	}
	s.pieces = append(s.pieces, other.pieces...)
	for _, record := range other.records {
		at, _ := slices.BinarySearch(s.records, record)
		s.records = slices.Insert(s.records, at, record)
	}
}

// isFiller is true of words that are the same in every record and tell nothing: "Read more", or "posted by".
func (s *slot) isFiller() bool {
	const mostWords = 4
	p := s.first()
	if p.label != "" || p.inHeading || len(strings.Fields(p.text)) > mostWords || !s.isConstant() {
		return false
	}
	if strings.ContainsFunc(p.text, unicode.IsDigit) {
		return false
	}
	return p.isLoose && p.leadsOn || isAction(*p) ||
		len(s.records) > 1 && p.isControl && !dom.HasWord(p.text, stockWords...)
}

// isAction is true of what a button does, unless that tells a number or that the item is sold out.
func isAction(p piece) bool {
	return len(p.text) <= longestPhrase && slices.Contains(fillers, asKey(p.text)) ||
		p.inButton && p.label == "" && p.kind == words && !dom.HasWord(p.text, stockWords...) &&
			(digitsOf(p.text) == "" || strings.HasPrefix(p.text, "Add "))
}

// nameSlots finds what the markup calls each slot. roots holds the records' elements.
func nameSlots(slots []*slot, roots map[*dom.Node]bool) {
	const mostNamed = 200
	for i, s := range slots {
		p := s.first()
		if s.name = asKey(p.label); s.name == "" && i < mostNamed {
			s.name = nameOfPiece(p, roots)
		}
	}
}

// nameOfPiece asks the microdata, then the classes that are known words, then its unit or icon, and then any class.
func nameOfPiece(p *piece, roots map[*dom.Node]bool) string {
	if p.link != nil && p.kind == words && p.link.Chars <= longestAmount && !rows.IsFigure(p.text) &&
		isProfile(p.link) {
		return "author"
	}
	var wrappers []*dom.Node
	for n := p.node; n != nil && !roots[n] && (n == p.node || isAllOf(n, wrappers[len(wrappers)-1])); n = n.Parent {
		wrappers = append(wrappers, n)
	}
	if p.isLoose && 2*len(p.text) < int(p.node.Chars) {
		wrappers = nil
	}
	for _, n := range slices.Backward(wrappers) {
		if name := asKey(cmp.Or(n.Attr("itemprop"), n.Attr("data-label"))); name != "" && len(name) <= longestPhrase {
			return cmp.Or(synonyms[name], name)
		}
	}
	known := ""
	for _, n := range wrappers {
		// The name of an author is the author.
		if name := knownName(n); name != "" && (known == "" || known == "title" && slices.Contains(namedThings, name)) {
			known = name
		}
	}
	known = cmp.Or(unitOf(p.text), known, iconName(p.node))
	for _, n := range wrappers {
		for _, class := range classesOf(n) {
			known = cmp.Or(known, plainName(class))
		}
	}
	return known
}

// isProfile is true of a link such as /users/ada, and false of one to that person's posts.
func isProfile(link *dom.Node) bool {
	href := link.Attr("href")
	steps := strings.Split(strings.Trim(href, "/"), "/")
	return len(steps) > 1 && slices.Contains(profileWords, steps[len(steps)-2]) ||
		strings.Contains(href, "=viewprofile")
}

// isAllOf reports whether an element holds little but inner, or others like it.
func isAllOf(outer, inner *dom.Node) bool {
	const longestLabel = 12
	m := mixOf(outer)
	if m.last == nil || m.loose > longestLabel {
		return false
	}
	for child := range outer.Children(unseen) {
		if child.Chars > 0 && !isRunning(child) && signatureOf(child) != signatureOf(inner) {
			return false
		}
	}
	return true
}

func knownName(n *dom.Node) string {
	names := append(classesOf(n), n.Attr("data-testid"), n.Attr("data-test"), n.Attr("rel"))
	for _, entry := range vocabulary {
		for _, name := range names {
			// In "author-card__title", the part after the underscores is what this element is.
			if at := strings.LastIndex(name, "__"); at > 0 && !strings.ContainsFunc(name[at:], unicode.IsDigit) &&
				!dom.HasWord(name[:at], entry.words...) || strings.HasPrefix(name, "text-") {
				name = name[max(at, 0):]
			}
			if dom.HasWord(name, entry.words...) && !dom.HasWord(name, negationWords...) && !isStyle(name) {
				return entry.key
			}
		}
	}
	return ""
}

// unitOf names a count such as "12 comments".
func unitOf(text string) string {
	if rank, isRank := strings.CutSuffix(text, "."); isRank && rank != "" && rank == digitsOf(rank) {
		return "rank"
	}
	number, unit, _ := strings.Cut(strings.Trim(strings.ReplaceAll(text, "\u00A0", " "), "()"), " ")
	unit = strings.TrimSuffix(strings.ToLower(unit), "s")
	if number != "" && dom.IsDigit(number[0]) && slices.Contains(units, unit) {
		return unit + "s"
	}
	return ""
}

func iconName(n *dom.Node) string {
	icon := dom.FirstElement(n)
	if icon == nil || icon.Chars > 0 && !icon.Marked(dom.Unreadable) {
		return ""
	}
	for _, unit := range units {
		if dom.IsCalled(icon, unit, unit+"s", unit+"ed") {
			return unit + "s"
		}
	}
	return ""
}

// plainName is the last word of a class that is made of real words, and is not about looks or layout.
func plainName(class string) string {
	const shortest, longest = 3, 16
	class, _, _ = strings.Cut(class, "--")
	if isStyle(class) || strings.ContainsAny(class, "0123456789") {
		return ""
	}
	name := ""
	for word := range dom.NameWords(class) {
		if !slices.Contains(emptyWords, word) {
			name = word
		}
	}
	isGenerated := !strings.ContainsAny(name, "aeiouy") ||
		class != strings.ToLower(class) && !strings.ContainsAny(class, "-_")
	if len(name) < shortest || len(name) > longest || isGenerated {
		return ""
	}
	return name
}

func isStyle(class string) bool {
	for word := range dom.NameWords(class) {
		return slices.Contains(styleWords, word)
	}
	return false
}
