package records

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/records/rows"
)

const (
	// mostPieces bounds the memory that taking records apart needs.
	mostPieces = 200_000
	// dropped is the key of a piece that is not written.
	dropped = "-"
	// longText is the length from which unnamed words are a description.
	longText = 70
)

// writeItems finds the fields of a list's records, and writes them.
func (p *page) writeItems(items []item) {
	records, arePosts := p.takeApart(items)
	if p.isIncomplete = len(records) < len(items); p.isIncomplete {
		p.note(fmt.Sprintf("The list is too long to take apart, so only its first %d records are given.", len(records)))
	}
	roots := map[*dom.Node]bool{}
	for _, it := range items {
		roots[it[0]] = true
	}
	slots := slotsOf(records)
	nameSlots(slots, roots)
	titles, reserved := titleSlots(slots), ownKeys
	if arePosts {
		titles, reserved = nil, slices.Concat(ownKeys, postKeys)
	}
	for _, s := range slots {
		if s.isFiller() && !slices.Contains(titles, s) {
			for _, filler := range s.pieces {
				filler.key = cmp.Or(filler.key, dropped)
			}
		}
	}
	for i, pieces := range records {
		if arePosts {
			markPost(pieces, items[i][0])
		}
		markTitle(pieces, titles)
		markPrices(pieces)
		markAuthor(pieces)
		dropEchoes(pieces)
	}
	keySlots(slots, reserved)
	var sections map[*dom.Node]string
	if !arePosts {
		sections = p.sectionsOf(items)
	}
	seen, sharers := map[string]bool{}, sharersOf(items)
	isGallery := 2*count(records, func(pieces []piece) bool { return len(pieces) == 0 }) > len(records)
	for i, pieces := range records {
		isHeadline := len(pieces) == 1 && pieces[0].node.Tag == atom.H1 && pieces[0].link == nil && len(records) > 1
		if len(pieces) == 0 && !isGallery || isHeadline {
			continue
		}
		address := p.addressOf(items[i], pieces, arePosts, sharers)
		hasAddress := address != ""
		if arePosts && !hasAddress && !slices.ContainsFunc(pieces, func(p piece) bool { return p.key == "text" }) {
			p.note("What the selector matches beside the posts is left out.")
			continue
		}
		p.writeItem(items[i], pieces, address)
		// Pages repeat their cards for a carousel, or for another size of screen.
		if line := string(p.out.Open()); seen[line] {
			p.out.Drop()
		} else if line != "" {
			seen[line] = hasAddress
			p.out.Add("section", sections[items[i][0]])
		}
		if !p.out.End() {
			return
		}
	}
}

// titleSlots returns the slot that names the records, and then those that do so where it is absent.
func titleSlots(slots []*slot) (titles []*slot) {
	const leastMerit, mostTitles = 1.6, 8
	merits := map[*slot]float64{}
	for _, s := range slots {
		if merits[s] = s.titleMerit(); merits[s] >= leastMerit {
			titles = append(titles, s)
		}
	}
	weight := func(s *slot) float64 { return merits[s] * math.Sqrt(float64(len(s.records))) }
	slices.SortStableFunc(titles, func(a, b *slot) int { return cmp.Compare(weight(b), weight(a)) })
	var kept []*slot
	for _, s := range titles {
		isBeside := func(better *slot) bool { return 5*s.shared(better) > len(s.records) }
		if len(kept) < mostTitles && !slices.ContainsFunc(kept, isBeside) {
			kept = append(kept, s)
		}
	}
	return kept
}

func (s *slot) titleMerit() (merit float64) {
	const usualTitle, longestTitle = 40, 200
	p, length := s.first(), s.meanLength()
	texts := map[string]bool{}
	for _, each := range s.pieces {
		texts[each.text] = true
	}
	if p.label != "" && s.name != "title" || p.kind != words || len(s.records) > 1 && s.isFiller() ||
		isAction(*p) && len(texts) == 1 {
		return 0
	}
	for _, sign := range []struct {
		isThere bool
		merit   float64
	}{
		{p.inHeading, 2.5}, {s.name == "title", 2.5}, {p.link != nil, 1.5}, {p.isFirst, 0.8},
		{p.node.Tag == atom.B || p.node.Tag == atom.Strong, 0.8},
		{s.name != "title" && isKnown(s.name), -2}, {length > longestTitle, -2}, {p.isControl, -0.5},
		{p.node.Marked(dom.HoldsSentence) && !p.inHeading, -0.8},
		{len(s.pieces) > len(s.records) && !s.pieces[1].afterSlash, -1},
		{rows.IsFigure(p.text), -1.5}, {strings.HasPrefix(p.text, "(") && strings.HasSuffix(p.text, ")"), -1.5},
		{p.isFirst && p.link == nil && around(p.node, dom.Tagged(atom.Dt)) != nil, 1.5},
	} {
		if sign.isThere {
			merit += sign.merit
		}
	}
	merit += 1.5 * float64(min(length, usualTitle)) / usualTitle
	return merit * (0.4 + 0.6*float64(len(texts))/float64(len(s.pieces)))
}

func markTitle(pieces []piece, titles []*slot) {
	for _, s := range titles {
		found := false
		for i := range pieces {
			goesOn := i > 0 && pieces[i].afterSlash && pieces[i].inHeading && pieces[i-1].key == "title"
			if pieces[i].slot == s || goesOn {
				pieces[i].key, found = "title", true
			}
		}
		if found {
			return
		}
	}
}

// markAuthor names the slot that follows "by".
func markAuthor(pieces []piece) {
	for i := 1; i < len(pieces); i++ {
		before, p := pieces[i-1], pieces[i]
		if before.isLoose && strings.HasSuffix(" "+strings.ToLower(before.text), " by") && p.kind == words &&
			p.label == "" {
			p.slot.name = "author"
		}
	}
}

// dropEchoes drops what repeats the title or any longer text, and the words on buttons.
func dropEchoes(pieces []piece) {
	const shortestEcho = 16
	said := map[string]bool{}
	for _, p := range pieces {
		said[p.text] = said[p.text] || p.key == "title"
	}
	for i := range pieces {
		p := &pieces[i]
		isEcho := said[p.text] && p.slot.name != "tags" && p.slot.name != "labels"
		// A screen reader is told the same date in more words.
		isSpelledOut := p.kind == date && i+1 < len(pieces) && pieces[i+1].kind == date && p.label == "" &&
			strings.HasSuffix(p.text, " "+pieces[i+1].text)
		if p.key == "" && (isEcho || isAction(*p) || isSpelledOut) {
			p.key = dropped
		}
		said[p.text] = said[p.text] || len(p.text) >= shortestEcho
	}
}

// keySlots gives a key to the pieces that have none yet. Slots share a name unless a record fills both.
func keySlots(slots []*slot, reserved []string) {
	holders, lengths := map[string]*slot{}, map[*slot]int{}
	slots = slices.DeleteFunc(slots, func(s *slot) bool {
		s.pieces = slices.DeleteFunc(s.pieces, func(p *piece) bool { return p.key != "" })
		if s.name == "description" || !isKnown(s.name) && s.isProse() {
			lengths[s] = s.meanLength() * len(s.records)
		}
		return len(s.pieces) == 0
	})
	// Of several texts, the longest is the description.
	slices.SortStableFunc(slots, func(a, b *slot) int { return cmp.Compare(lengths[b], lengths[a]) })
	for _, s := range slots {
		key, p := s.name, s.first()
		switch {
		case p.label != "":
		case p.kind == date && key != "updated":
			key = "date"
		case key == "rating" && strings.HasPrefix(p.text, "(") && rows.IsFigure(p.text):
			key = "reviews"
		case !isKnown(key) && s.isProse():
			key = "description"
		}
		holder := holders[key]
		switch {
		case slices.Contains(seriesKeys, key):
		case key == "title":
			key = "text_" + markOf(s.id)
		case key == "" || slices.Contains(reserved, key) || holder != nil && s.shared(holder) > 0:
			key = cmp.Or(key, "text") + "_" + markOf(s.id)
		case holder == nil:
			holders[key] = &slot{records: slices.Clone(s.records)}
		default:
			holder.absorb(&slot{records: s.records})
		}
		for _, p := range s.pieces {
			p.key = key
		}
	}
}

// isProse is true of long texts, and of shorter ones that are sentences.
func (s *slot) isProse() bool {
	return 2*count(s.pieces, func(p *piece) bool {
		return len(p.text) >= longText || len(p.text) >= longText/3 && dom.EndsSentence(p.text)
	}) > len(s.pieces)
}

// markOf tells a slot from others of its name. A number would depend on which of those a page happens to have.
func markOf(id string) string {
	const base, threeDigits = 36, 36 * 36
	return strconv.FormatUint(threeDigits+uint64(hashOf(id))%(threeDigits*(base-1)), base)
}

// writeItem adds a record's fields, with its title and address first.
func (p *page) writeItem(it item, pieces []piece, address string) {
	keys, values, links := []string{"title", "url"}, map[string][]string{}, map[string]*dom.Node{}
	for _, each := range pieces {
		if each.key == dropped {
			continue
		}
		if values[each.key] == nil && each.key != "title" {
			keys = append(keys, each.key)
		}
		if earlier := values[each.key]; each.afterSlash && earlier != nil {
			earlier[len(earlier)-1], links[each.key] = earlier[len(earlier)-1]+" / "+each.text, each.link
			continue
		}
		values[each.key], links[each.key] = append(values[each.key], each.text), cmp.Or(links[each.key], each.link)
	}
	picture := it[0].Find(unseen, func(n *dom.Node) bool { return n.Tag == atom.Img && !dom.IsTiny(n) })
	isNameless := values["title"] == nil && values["text"] == nil
	if isNameless && picture != nil && (len(pieces) == 0 || p.isPictureOf(picture, address)) {
		p.out.Add("title", dom.OneLine(picture.Attr("alt")))
	}
	if p.options.KeepURLs != document.NoURLs {
		values["url"] = []string{address}
	}
	keepsAll := p.options.KeepURLs == document.AllURLs
	for _, key := range keys {
		separator := ", "
		if len(values[key]) > 1 && dom.EndsSentence(values[key][0]) {
			separator = "\n"
		}
		p.out.Add(key, strings.Join(values[key], separator))
		if link := p.address(links[key]); keepsAll && link != address {
			p.out.Add(key+"_url", link)
		}
	}
	if picture != nil && (keepsAll || len(pieces) == 0 && address == "") {
		p.out.Add("image_url", p.plain.ImageAddress(picture))
	}
}
