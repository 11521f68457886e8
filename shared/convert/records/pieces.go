package records

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/money"
	"foura-mcp/shared/convert/html/dom"
)

// A piece is one value in a record.
type piece struct {
	text string
	kind kind
	// node holds the text, and link is the link that it is in or holds, if any.
	node, link *dom.Node
	// label is the name that the page gives it.
	label string
	trail
	// isLoose is set for words that stand between elements, and leadsOn if an element follows them.
	isLoose, leadsOn bool
	isFirst          bool
	slot             *slot
	key              string
}

// A trail is the way from a record's element down to a piece.
type trail struct {
	// route has the tag and first class of each element, and near has all the classes of the last that has any.
	route, near string
	// isStruck is set for a price that no longer holds, and isControl for a button or what looks like one.
	inHeading, isStruck, isControl, inButton bool
	inLink                                   *dom.Node
}

// A splitter takes one record apart.
type splitter struct {
	*page
	root   *dom.Node
	pieces []piece
}

func (p *page) piecesOf(it item) []piece {
	s := splitter{page: p}
	seen := map[string]int{}
	for i, n := range it {
		s.root = n
		var t trail
		if i > 0 {
			t = t.into(n, seen[nameOf(n)])
			t.route = "+" + t.route
			seen[nameOf(n)]++
		}
		if n.IsText {
			s.add(piece{text: s.plain.Text(n, n.Next), node: n.Parent, trail: t})
			continue
		}
		t.inHeading = n.Is(dom.Heading)
		if isLink(n) {
			t.inLink = n
		} else {
			t.inLink = dom.Enclosing(n, isLink)
		}
		s.element(n, t)
	}
	return withLabels(s.pieces)
}

// into extends a trail to a child, which comes after so many siblings like it.
func (t trail) into(n *dom.Node, earlier int) trail {
	const longestRoute = 400
	ordinal := ""
	if earlier > 0 {
		ordinal = ":" + strconv.Itoa(earlier)
	}
	if len(t.route) > longestRoute {
		t.route, t.near = strconv.Itoa(int(hashOf(t.route))), strconv.Itoa(int(hashOf(t.near)))
	}
	t.route += ">" + nameOf(n) + ordinal
	if classes := classesOf(n); len(classes) > 0 || n.Has("data-testid") && isLasting(n.Attr("data-testid")) {
		t.near = signatureOf(n) + ordinal
	} else {
		t.near += ">" + n.Name() + ordinal
	}
	if isLink(n) {
		t.inLink = n
	}
	t.inHeading = t.inHeading || n.Is(dom.Heading) || n.Attr("role") == "heading"
	t.isStruck = t.isStruck || isStruck(n)
	if n.Chars <= longestPhrase {
		t.inButton = t.inButton || n.Tag == atom.Button || n.Tag == atom.Label
		t.isControl = t.isControl || t.inButton || dom.IsCalled(n, controlWords...)
	}
	return t
}

func signatureOf(n *dom.Node) string {
	signature := n.Name() + "." + strings.Join(classesOf(n), ".") + n.Attr("itemprop")
	if id := n.Attr("data-testid"); isLasting(id) {
		signature += id
	}
	return signature
}

func (s *splitter) add(p piece) {
	if p.isLoose {
		p.text = trimSeparators(p.text)
	}
	if p.inHeading || p.inLink != nil {
		p.text = dom.OneLine(p.text)
	}
	if strings.Trim(p.text, separators+"()[]") == "" {
		return
	}
	if p.link = p.inLink; p.link == nil && !p.isLoose && 2*p.node.Linked >= p.node.Chars {
		p.link = p.node.Find(unseen, isLink)
	}
	switch {
	case isTime(p.node) && !p.isLoose:
		p.kind = date
	case !p.inHeading || len(p.text) <= longestAmount:
		p.kind = kindOf(p.text)
	}
	if p.kind == amount {
		p.text = withCents(p.text)
	}
	p.isFirst = len(s.pieces) == 0
	s.pieces = append(s.pieces, p)
}

func (s *splitter) element(n *dom.Node, t trail) {
	switch {
	case n.Chars == 0:
		if rating := n.Find(unseen, isRatingIcon); rating != nil {
			s.add(piece{text: dom.OneLine(rating.Attr("aria-label")), node: rating, label: "rating", trail: t})
		}
	case n.Look&dom.CellRun != 0:
		for i, text := range strings.Split(n.First.Data, string(dom.CellSeparator)) {
			s.add(piece{text: dom.OneLine(text), node: n, trail: t.into(n, i)})
		}
	case s.isOneValue(n, t):
		// Wrappers around all of the text may still name it.
		for inner := onlyShown(n); inner != nil && !inner.IsText; inner = onlyShown(n) {
			n, t = inner, t.into(inner, 0)
		}
		s.add(piece{text: s.plain.Text(n.First, nil), node: n, trail: t})
	default:
		s.children(n, t)
	}
}

func onlyShown(n *dom.Node) *dom.Node {
	for child := range n.Children(unseen) {
		if child.Chars == n.Chars {
			return child
		}
	}
	return nil
}

// A mix counts what an element has for children, among those with text.
type mix struct {
	// loose measures the text that is in no element, or only in one for emphasis.
	loose            int32
	elements, blocks int
	hasBreak         bool
	// last is the last of the elements.
	last *dom.Node
}

func mixOf(n *dom.Node) (m mix) {
	for child := range n.Children(unseen) {
		switch {
		case child.Tag == atom.Br:
			m.hasBreak = true
		case child.Chars == 0:
		case isRunning(child):
			m.loose += child.Chars
		default:
			m.elements, m.last = m.elements+1, child
			if child.Is(dom.Block) {
				m.blocks++
			}
		}
	}
	return m
}

// isRunning is true of text, and of emphasis within it.
func isRunning(n *dom.Node) bool {
	switch n.Tag {
	case atom.Em, atom.I, atom.Mark, atom.Sup, atom.Sub, atom.Code, atom.U, atom.Abbr:
		return n.Linked == 0 && (!n.Has("class") || dom.FirstElement(n) == nil)
	}
	return n.IsText
}

// isOneValue reports whether an element is a name, an amount, a phrase or some paragraphs, and not several of those.
func (s *splitter) isOneValue(n *dom.Node, t trail) bool {
	m := mixOf(n)
	isPlain := m.elements == 0 || m.elements == 1 && m.blocks == 0 && m.last.Linked == 0 && !holds(n, isTime)
	switch {
	case m.elements == 0 && !m.hasBreak, isTime(n), n.Tag == atom.Pre, isOneAmount(n):
		return true
	case m.elements == 1 && m.loose == 0:
		return false
	case t.inHeading:
		return m.blocks == 0 && (t.inLink != nil || n.Linked == 0) && !holds(n, isBadge)
	case n != s.root && isProse(n, m):
		return true
	}
	return m.loose > 0 && !m.hasBreak && n != s.root && m.blocks == 0 &&
		(isPlain && !isStruck(m.last) || isLink(n) && 2*m.loose > n.Chars)
}

func holds(n *dom.Node, wanted func(*dom.Node) bool) bool {
	return n.Find(unseen, func(inner *dom.Node) bool { return inner != n && inner.Chars > 0 && wanted(inner) }) != nil
}

func isBadge(n *dom.Node) bool { return dom.IsCalled(n, seriesWords...) }

// isProse is true of sentences with their links, and of paragraphs that have nothing else among them.
func isProse(n *dom.Node, m mix) bool {
	if m.blocks == 0 {
		isSentence := m.loose >= 2*dom.ShortestProse || m.loose >= dom.ShortestProse/2 && n.Marked(dom.HoldsSentence)
		return isSentence && 2*m.loose > n.Chars && !holds(n, isTime) && (n.Tag == atom.P || !startsWithLink(n))
	}
	if 10*n.Prose < 8*n.Chars || n.Marked(dom.HoldsHeading|dom.HoldsTeaser) || startsWithLink(n) {
		return false
	}
	for child := range n.Children(unseen) {
		isText := child.Tag != atom.Div && !child.Has("class") && (child.Tag != atom.P || child.Prose > 0 || child.Marked(dom.HoldsSentence))
		if child.Is(dom.Block) && child.Chars > 0 && !isText {
			return false
		}
	}
	return true
}

// isOneAmount is true of a price or a range of them, however its signs and digits are spread over elements.
func isOneAmount(n *dom.Node) bool {
	if n.Chars > longestAmount || holds(n, isStruck) {
		return false
	}
	text := n.RawText(unseen)
	if !money.HasAmount(text) {
		return false
	}
	numbers := slices.Collect(money.Numbers(text))
	if !isBare(text) || len(numbers) > 2 {
		return false
	}
	// The second number is the end of a range, or the cents.
	isRange := strings.ContainsAny(text[strings.Index(text, numbers[0].Text):strings.LastIndex(text, numbers[len(numbers)-1].Text)], "-–")
	return len(numbers) == 1 || isRange || len(numbers[1].Text) == 2 && count(numbers, money.Number.IsAmount) == 1
}

// children gives a piece for each element, and for each run of words between them.
func (s *splitter) children(n *dom.Node, t trail) {
	earlier := map[string]int{}
	var run, previous *dom.Node
	after, runs := "", 0
	endRun := func(end *dom.Node) {
		if run == nil {
			return
		}
		loose, before := t, len(s.pieces)
		loose.route += "#" + after + strconv.Itoa(runs)
		loose.near += "#" + after + strconv.Itoa(runs)
		leadsOn := end != nil && end.Tag != atom.Br
		s.add(piece{text: s.plain.Text(run, end), node: n, trail: loose, isLoose: true, leadsOn: leadsOn})
		if len(s.pieces) > before && !slices.Contains([]string{"and", "&"}, s.pieces[before].text) {
			previous = nil
			runs++
		} else {
			s.pieces = s.pieces[:before]
		}
		run = nil
	}
	for child := range n.Children(unseen) {
		switch {
		case s.ctx.Err() != nil:
			return
		case isRunning(child):
			if run == nil && child.Chars > 0 {
				run = child
			}
			continue
		case child.Chars == 0 && !child.Is(dom.Block) && child.Tag != atom.Br && !isRatingIcon(child):
			continue
		}
		endRun(child)
		if child.Tag == atom.Br {
			previous = nil
			continue
		}
		signature := signatureOf(child)
		if child.Is(dom.TableCell) && !child.Has("class") {
			signature = "td"
		}
		if previous == nil || !s.isSeries(previous, child) {
			earlier[signature]++
		}
		s.element(child, t.into(child, max(0, earlier[signature]-1)))
		previous, after, runs = child, nameOf(child), 0
	}
	endRun(nil)
}

// isSeries reports whether two neighbours are values of one field, as tags, authors and paragraphs are.
func (s *splitter) isSeries(a, b *dom.Node) bool {
	switch {
	case nameOf(a) != nameOf(b) || a.Is(dom.TableCell):
		return false
	case a.Tag == atom.P:
		return a.Prose > 0 && b.Prose > 0
	case signatureOf(a) != signatureOf(b):
		return false
	}
	areLinks := a.Linked == a.Chars && b.Linked == b.Chars && a.Chars > 0 && !a.Is(dom.Block) && a.Parent != s.root
	return a.Tag == atom.Li || isBadge(a) || areLinks && a.Chars <= longestPhrase && !isFigure(cell{text: a.RawText(unseen)})
}

// withLabels makes each term, and each few words that end in a colon, the label of what follows.
func withLabels(pieces []piece) (kept []piece) {
	label := ""
	for i, p := range pieces {
		name, hasColon := strings.CutSuffix(strings.ReplaceAll(p.text, "：", ":"), ":")
		isTerm := p.node.Tag == atom.Dt && i > 0 || p.node.Tag == atom.Th
		if (hasColon || isTerm) && isLabel(name) && i+1 < len(pieces) && p.link == nil {
			label = name
			continue
		}
		switch {
		case label != "":
			p.label, label = label, ""
		case len(kept) > 0 && p.label == "" && kept[len(kept)-1].route == p.route:
			p.label = kept[len(kept)-1].label
		}
		kept = append(kept, p)
	}
	return kept
}
