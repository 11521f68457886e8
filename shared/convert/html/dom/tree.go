package dom

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// Control characters that stand for structure inside a text. The parser takes the page's own out.
const (
	// Doubtful precedes a character that may need a backslash in Markdown. Only the writer uses it.
	Doubtful = '\x01'
	// LineSeparator stands for a block's tag that was dropped.
	LineSeparator = '\x1E'
	// CellSeparator divides the cells of a cell run.
	CellSeparator = '\x1F'
)

// Nodes and strings are allocated in chunks of these sizes.
const (
	slabNodes  = 512
	arenaBytes = 16 << 10
)

// tree grows a tree at its open elements, and owns its memory. It knows none of HTML's rules.
type tree struct {
	open []openElement
	// nodes counts what the tree has cost so far.
	nodes int
	slab  []Node
	// free lists the nodes that packCells gave back.
	free  *Node
	arena strings.Builder
	// textStart is where the text that has no node yet begins in the arena.
	textStart int
}

type openElement struct {
	*Node
	// previous is the element's previous sibling, and last is its last child.
	previous, last *Node
	// namespace is svg or math for an element inside one of those, where "/>" closes an element.
	namespace atom.Atom
	// keepsSpace is set in code, where white space between blocks counts.
	keepsSpace bool
}

func (t *tree) top() *openElement {
	return &t.open[len(t.open)-1]
}

func (t *tree) newNode(n Node) *Node {
	t.nodes++
	made := t.free
	if made != nil {
		t.free = made.Next
	} else {
		if len(t.slab) == 0 {
			t.slab = make([]Node, min(t.nodes+16, slabNodes))
		}
		made, t.slab = &t.slab[0], t.slab[1:]
	}
	*made = n
	return made
}

// append makes child the last child, and returns the one that was.
func (e *openElement) append(child *Node) (previous *Node) {
	previous, e.last = e.last, child
	child.Parent = e.Node
	if previous == nil {
		e.First = child
	} else {
		previous.Next = child
	}
	return previous
}

// detach takes the open element at depth out of its parent.
func (t *tree) detach(depth int) {
	moved, oldParent := &t.open[depth], &t.open[depth-1]
	oldParent.last = moved.previous
	if moved.previous == nil {
		oldParent.First = nil
	} else {
		moved.previous.Next = nil
	}
}

// push opens an element.
func (t *tree) push(element Node) *Node {
	t.flushText()
	parent, pushed, tag := t.top(), t.newNode(element), element.Tag
	var namespace atom.Atom
	if parent.inForeignContent() {
		namespace = parent.namespace
	} else if tag == atom.Svg || tag == atom.Math {
		namespace = tag
	}
	t.open = append(t.open, openElement{
		Node:       pushed,
		previous:   parent.append(pushed),
		namespace:  namespace,
		keepsSpace: parent.keepsSpace || tag == atom.Pre || tag == atom.Code,
	})
	return pushed
}

// inForeignContent reports whether the element's children are SVG or MathML. A few such elements hold HTML.
func (e *openElement) inForeignContent() bool {
	switch e.Tag {
	case atom.Foreignobject, atom.Desc:
		return e.namespace == atom.Math
	case atom.Mi, atom.Mo, atom.Mn, atom.Ms, atom.Mtext, atom.AnnotationXml:
		return e.namespace == atom.Svg
	}
	return e.isForeign()
}

func (e *openElement) isForeign() bool {
	return e.namespace != 0
}

// reserve makes room to add to the pending text.
func (t *tree) reserve(size int) {
	if t.arena.Cap()-t.arena.Len() >= size {
		return
	}
	pending := t.pendingText()
	t.arena.Reset()
	t.arena.Grow(max(arenaBytes, 2*len(pending)+size))
	t.arena.WriteString(pending)
	t.textStart = 0
}

func (t *tree) write(text []byte) {
	t.reserve(len(text))
	t.arena.Write(text)
}

func (t *tree) writeString(text string) {
	t.reserve(len(text))
	t.arena.WriteString(text)
}

func (t *tree) pendingText() string {
	return t.arena.String()[t.textStart:]
}

func (t *tree) takeText() string {
	text := t.pendingText()
	t.textStart = t.arena.Len()
	return text
}

// flushText gives the pending text a node.
func (t *tree) flushText() {
	if t.textStart == t.arena.Len() {
		return
	}
	parent := t.top()
	if parent.last != nil && parent.last.Is(Block) {
		t.dropIndent()
	}
	if text := t.takeText(); text != "" {
		parent.append(t.newNode(Node{IsText: true, Data: text}))
	}
}

// dropIndent forgets the pending text if it is only white space, which means nothing beside a block.
func (t *tree) dropIndent() {
	if !t.top().keepsSpace && isIndent(t.pendingText()) {
		t.takeText()
	}
}

func isIndent[T string | []byte](text T) bool {
	for i := range len(text) {
		if c := text[i]; c != ' ' && c != '\t' && c != '\n' {
			return false
		}
	}
	return true
}

// packCells turns each run of plain cells in a finished row into one cell, so that a table of
// millions of short values fits in memory.
func (t *tree) packCells(row *Node) {
	for run := row.First; run != nil; run = run.Next {
		if !isPlainCell(run) || run.First == nil || !isPlainCell(run.Next) {
			continue
		}
		t.writeString(run.First.Data)
		for isPlainCell(run.Next) {
			cell := run.Next
			t.writeString(string(CellSeparator))
			if cell.First != nil {
				t.writeString(cell.First.Data)
				t.release(cell.First)
			}
			run.Next = cell.Next
			t.release(cell)
		}
		run.First.Data, run.Look = t.takeText(), CellRun
	}
}

func isPlainCell(n *Node) bool {
	return n != nil && n.Tag == atom.Td && n.Keys == 0 && (n.First == nil || n.First.IsText && n.First.Next == nil)
}

func (t *tree) release(n *Node) {
	n.Next, t.free = t.free, n
	t.nodes--
}
