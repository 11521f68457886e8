// Package xmltree reads a large XML document as a series of small trees, within fixed limits of memory.
// It never expands or fetches an entity that a document defines.
package xmltree

import (
	"bufio"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"foura-mcp/shared/convert/document"
)

const (
	maxDepth = 200
	// maxToken bounds one tag or text. The decoder takes many times a tag's size to hold its attributes.
	maxToken = 4 << 20
	// maxTree bounds the memory of one tree, as nodeSize and attributeSize reckon it.
	maxTree       = 96 << 20
	nodeSize      = 128
	attributeSize = 64
	// contextInterval is how many tokens pass between two looks at the context.
	contextInterval = 1024
)

var (
	errDepth = fmt.Errorf("%w: its XML is nested more than %d deep", document.ErrTooLarge, maxDepth)
	errToken = fmt.Errorf("%w: its XML has a tag or a text of more than %d MiB", document.ErrTooLarge, maxToken>>20)
	errTree  = fmt.Errorf("%w: one element of its XML takes more than %d MiB to hold", document.ErrTooLarge, maxTree>>20)
)

// A Reader walks one UTF-8 document from start to end. After an error it yields nothing more,
// so a caller checks Err once. It is not safe for concurrent use.
type Reader struct {
	// Ignore, if set, names the elements that Fill leaves out, with all that they hold.
	Ignore func(name string) bool

	ctx     context.Context
	input   tokenLimit
	decoder *xml.Decoder
	// open has the names of the elements whose end tags are still to come.
	open     []string
	tokens   int
	treeSize int
	err      error
}

// tokenLimit fails once too much has been read for one token.
type tokenLimit struct {
	io.Reader
	used int
}

func (l *tokenLimit) Read(buffer []byte) (int, error) {
	if l.used > maxToken {
		return 0, errToken
	}
	n, err := l.Reader.Read(buffer)
	l.used += n
	return n, err
}

// NewReader starts before the root element, which is the first that Children yields.
func NewReader(ctx context.Context, input io.Reader) *Reader {
	r := &Reader{ctx: ctx, input: tokenLimit{Reader: input}}
	r.decoder = xml.NewDecoder(bufio.NewReader(&r.input))
	r.decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return r
}

// BeLenient accepts what feeds often have: a bare ampersand, the entities of HTML, attributes without quotes.
func (r *Reader) BeLenient() { r.decoder.Strict, r.decoder.Entity = false, xml.HTMLEntity }

// Err returns what stopped the Reader, if anything did. A limit's error wraps document.ErrTooLarge.
func (r *Reader) Err() error { return r.err }

// Root enters the root element and returns it, without its content. It returns nil after an error.
func (r *Reader) Root() *Node {
	for root := range r.Children() {
		return root
	}
	if r.err == nil {
		r.err = errors.New("there is no XML")
	}
	return nil
}

// Children yields each element inside the one that was entered last, without its content.
// The loop's body may take that content with Fill or Children. If it does neither, the content is skipped.
func (r *Reader) Children() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		depth := len(r.open)
		for r.err == nil && len(r.open) >= depth {
			start, isStart := r.next().(xml.StartElement)
			if isStart && len(r.open) == depth+1 && !yield(newElement(start)) {
				return
			}
		}
	}
}

// Fill reads the content of the element that was entered last into n, and returns n.
func (r *Reader) Fill(n *Node) *Node {
	r.treeSize = 0
	r.fill(n)
	return n
}

func (r *Reader) fill(n *Node) {
	depth := len(r.open)
	for r.err == nil && len(r.open) >= depth {
		token := r.next()
		switch token := token.(type) {
		case xml.CharData:
			if len(r.open) == depth {
				r.adopt(n, &Node{Data: string(token)})
			}
		case xml.StartElement:
			if len(r.open) == depth+1 && (r.Ignore == nil || !r.Ignore(token.Name.Local)) {
				child := newElement(token)
				r.adopt(n, child)
				r.fill(child)
			}
		}
	}
}

func newElement(start xml.StartElement) *Node {
	return &Node{Prefix: start.Name.Space, Name: start.Name.Local, Attrs: start.Attr}
}

func (r *Reader) adopt(parent, child *Node) {
	parent.Children = append(parent.Children, child)
	r.treeSize += nodeSize + len(child.Prefix) + len(child.Name) + len(child.Data)
	for _, attribute := range child.Attrs {
		r.treeSize += attributeSize + len(attribute.Name.Space) + len(attribute.Name.Local) + len(attribute.Value)
	}
	if r.treeSize > maxTree {
		r.err = errTree
	}
}

// next returns a token, or nil after an error, and keeps track of the open elements.
func (r *Reader) next() xml.Token {
	r.tokens++
	r.input.used = 0
	token, err := r.decoder.RawToken()
	switch {
	case errors.Is(err, io.EOF):
		err = io.ErrUnexpectedEOF
	case err == nil && r.tokens%contextInterval == 1:
		err = r.ctx.Err()
	}
	if err != nil {
		r.err = err
		return nil
	}
	switch token := token.(type) {
	case xml.StartElement:
		r.open = append(r.open, token.Name.Local)
		if len(r.open) > maxDepth {
			r.err = errDepth
			return nil
		}
	case xml.EndElement:
		// An end tag also closes what was left open inside it. A stray one is ignored.
		for depth, name := range slices.Backward(r.open) {
			if name == token.Name.Local {
				r.open = r.open[:depth]
				break
			}
		}
	}
	return token
}
