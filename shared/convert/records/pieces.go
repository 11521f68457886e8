package records

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/records/rows"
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
	// afterSlash is set for the second half of a name such as "owner / repository".
	isFirst, afterSlash bool
	slot                *slot
	key                 string
}

// A trail is the way from a record's element down to a piece.
type trail struct {
	// route has the tag and first class of each element, and near has all the classes of the last that has any.
	route, near string
	// isStruck is set for a price that no longer holds, and isControl for a button or what looks like one.
	inHeading, isStruck, isControl, inButton bool
	inLink                                   *dom.Node
}

// A splitter takes the records of a list apart, one at a time.
type splitter struct {
	*page
	// bodies are those of posts, and proseRoutes lead to other written text. Both stay whole.
	bodies      map[*dom.Node]bool
	proseRoutes map[string]bool

	root       *dom.Node
	pieces     []piece
	afterSlash bool
}

// takeApart returns the pieces of as many records as there is room for.
func (p *page) takeApart(items []item) (records [][]piece, arePosts bool) {
	s := splitter{page: p, bodies: p.bodiesOf(items), proseRoutes: map[string]bool{}}
	if records = s.split(items); len(s.proseRoutes) > 0 {
		records = s.split(items) // A later record may have shown where the earlier ones have their text.
	}
	return records, s.bodies != nil
}

func (s *splitter) split(items []item) (records [][]piece) {
	total := 0
	for _, it := range items {
		pieces := s.piecesOf(it)
		if total += len(pieces); total > mostPieces || s.ctx.Err() != nil {
			break
		}
		records = append(records, pieces)
	}
	return records
}

func (s *splitter) piecesOf(it item) []piece {
	s.root, s.pieces, s.afterSlash = it[0], nil, false
	seen := map[string]int{}
	for i, n := range it {
		var t trail
		if i > 0 {
			if i == 1 || !s.isSeries(it[i-1], n) {
				seen[nameOf(n)]++
			}
			t = t.into(n, seen[nameOf(n)]-1)
			t.route = "+" + t.route
		}
		if n.IsText {
			s.add(piece{text: s.plain.Text(n, n.Next), node: n.Parent, trail: t})
			continue
		}
		t.inHeading, t.inLink = n.Is(dom.Heading), around(n, isLink)
		s.element(n, t)
	}
	return withLabels(s.pieces)
}

// into extends a trail to a child, which comes after so many siblings like it.
func (t trail) into(n *dom.Node, earlier int) trail {
	const longestRoute = 400
	// A body of one paragraph stands where a body of several does.
	if n.Tag == atom.P && n.Chars == n.Parent.Chars && !n.Has("class") && t.route != "" {
		return t
	}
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
		s.afterSlash = p.text == "/"
		p.text = trimSeparators(p.text)
	}
	if p.inHeading || p.inLink != nil {
		p.text = dom.OneLine(p.text)
	}
	if strings.Trim(p.text, separators+"()[].:") == "" || isLigature(p.node) {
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
	// A title may mention a price or a day.
	if p.kind != words && !isBare(p.text) && !isTime(p.node) && p.link != nil && knownName(p.node) == "title" {
		p.kind = words
	}
	p.afterSlash, s.afterSlash = s.afterSlash, false
	if p.kind == amount {
		p.text = withCents(p.text)
	}
	p.isFirst = len(s.pieces) == 0
	s.pieces = append(s.pieces, p)
}

func (s *splitter) element(n *dom.Node, t trail) {
	switch {
	case s.bodies[n]:
		text := s.plain.Text(n.First, nil)
		s.pieces = append(s.pieces, piece{text: text, node: n, trail: trail{route: "body"}, key: "text"})
	case n.Chars == 0:
		if rating := n.Find(unseen, isRatingIcon); rating != nil {
			s.add(piece{text: dom.OneLine(rating.Attr("aria-label")), node: rating, label: "rating", trail: t})
		}
	case n.Look&dom.CellRun != 0:
		for i, text := range strings.Split(n.First.Data, string(dom.CellSeparator)) {
			s.add(piece{text: dom.OneLine(text), node: n, trail: t.into(n, i)})
		}
	case !s.holdsBody(n) && s.isOneValue(n, t):
		// Wrappers around all of the text may still name it.
		for inner := onlyShown(n); inner != nil && !inner.IsText; inner = onlyShown(n) {
			n, t = inner, t.into(inner, 0)
		}
		s.add(piece{text: s.plain.Text(n.First, nil), node: n, trail: t})
	default:
		s.children(n, t)
	}
}

func (s *splitter) holdsBody(n *dom.Node) bool {
	return s.bodies != nil && n.Find(unseen, func(inner *dom.Node) bool { return s.bodies[inner] }) != nil
}

func onlyShown(n *dom.Node) *dom.Node {
	for child := range n.Children(unseen) {
		if child.Chars == n.Chars {
			return child
		}
	}
	return nil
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
	return a.Tag == atom.Li || isBadge(a) ||
		areLinks && a.Chars <= longestPhrase && !rows.IsFigure(a.RawText(unseen))
}

// withLabels makes each term, and each few words that end in a colon, the label of what follows.
func withLabels(pieces []piece) (kept []piece) {
	label := ""
	for i, p := range pieces {
		name, hasColon := strings.CutSuffix(strings.ReplaceAll(p.text, "：", ":"), ":")
		isTerm := p.node.Tag == atom.Dt && i > 0 || p.node.Tag == atom.Th
		if (hasColon || isTerm) && isLabel(name) && i+1 < len(pieces) && p.link != p.node && p.key == "" {
			label = name
			continue
		}
		switch {
		case p.key != "":
			label = ""
		case label != "":
			p.label, label = label, ""
		case len(kept) > 0 && p.label == "" && kept[len(kept)-1].route == p.route:
			p.label = kept[len(kept)-1].label
		}
		kept = append(kept, p)
	}
	return kept
}
