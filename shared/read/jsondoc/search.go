package jsondoc

import (
	"cmp"
	"context"
	"math"
	"slices"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/read/passage"
)

const (
	// A value of fewer bytes than wholeSize is never taken apart.
	wholeSize = 1200
	// A match counts for less with each level that it lies below a value, and in the path that leads to it.
	belowShare, pathShare = 0.6, 0.8
	// usualWords is the length of a string at which a match in it counts half.
	usualWords = 25
	// The search keeps the best keptCandidates whenever it has mostCandidates, which bounds its memory.
	mostCandidates, keptCandidates = 20_000, 2000
	deepestSearch                  = 16
)

// A place is a step of a path. It is made into text only for the values that are shown.
type place struct {
	parent *place
	name   rawjson.Value
	index  int
}

func (p *place) path() string {
	switch {
	case p == nil:
		return ""
	case p.name == nil:
		return elementPath(p.parent.path(), p.index)
	}
	return memberPath(p.parent.path(), p.name.Text())
}

func (p *place) isWithin(outer *place) bool {
	for p != nil && p != outer {
		p = p.parent
	}
	return p == outer
}

// A candidate is a value that has some of the query.
type candidate struct {
	value Document
	place *place
	// strengths say, from 0 to 1, how plainly it has each term.
	strengths []float32
	score     float64
}

type search struct {
	ctx        context.Context
	query      *passage.Query
	candidates []candidate
	// holders counts, for each term, how many of all the values that were weighed have it.
	holders []int
	weighed int
	counts  []float32
	text    []byte
}

// rank returns the values that have some of the query, best first.
func (d Document) rank(ctx context.Context, query *passage.Query) (ranked []candidate, holders []int) {
	s := &search{ctx: ctx, query: query, holders: make([]int, query.Terms()), counts: make([]float32, query.Terms())}
	s.divide(d, nil, s.none(), 0)
	s.sort()
	return s.candidates, s.holders
}

func (s *search) none() []float32 { return make([]float32, len(s.counts)) }

// divide weighs a large value and its parts. It returns how plainly the value itself has each term.
func (s *search) divide(value Document, at *place, inPath []float32, depth int) []float32 {
	// The short fields of an object describe it, but each entry of a list or a table stands for itself.
	hasFields := value.Kind() == rawjson.KindObject && !isTable(value)
	own, index := s.none(), -1
	for name, child := range value.Children() {
		if index++; s.ctx.Err() != nil {
			break
		}
		isSmall := child.isShorterThan(wholeSize)
		if hasFields && isSmall && !child.isContainer() {
			s.match(own, name, belowShare)
			s.match(own, child.Text, 1)
			continue
		}
		childPath, childAt := slices.Clone(inPath), &place{at, name, index}
		s.match(childPath, name, pathShare)
		s.match(own, name, belowShare)
		var found []float32
		if isSmall || !child.isContainer() || depth == deepestSearch {
			found = s.none()
			s.matchWhole(found, child, 1)
			s.offer(child, childAt, found, childPath)
		} else {
			found = s.divide(child, childAt, childPath, depth+1)
		}
		raise(own, found, belowShare)
	}
	if hasFields {
		s.offer(value, at, own, inPath)
	}
	return own
}

func (s *search) matchWhole(strengths []float32, value Document, share float32) {
	if !value.isContainer() {
		s.match(strengths, value.Text, share)
	}
	// What lies very deep counts for nothing, and reading it would take a pass for each level.
	const leastShare = 0.01
	if share < leastShare {
		return
	}
	for name, child := range value.Children() {
		s.match(strengths, name, share*belowShare)
		if child.isContainer() {
			s.matchWhole(strengths, child, share*belowShare)
		} else {
			s.match(strengths, child.Text, share)
		}
	}
}

// match raises the strengths of the terms that a name or a scalar has. A short one that has a term is about it.
func (s *search) match(strengths []float32, scalar rawjson.Value, share float32) {
	if scalar == nil {
		return
	}
	text := []byte(scalar)
	if scalar.Kind() == rawjson.KindString {
		s.text = scalar.AppendText(s.text[:0])
		text = s.text
	}
	clear(s.counts)
	words := s.query.Count(text, s.counts)
	raise(strengths, s.counts, share*(1+usualWords/float32(usualWords+words)*3)/4)
}

func raise(strengths, by []float32, share float32) {
	for term, strength := range by {
		strengths[term] = max(strengths[term], min(strength, 1)*share)
	}
}

func (s *search) offer(value Document, at *place, own, inPath []float32) {
	s.weighed++
	strengths := slices.Clone(own)
	for term, strength := range inPath {
		// A term in both the value and its path counts for more than in either.
		if strengths[term] += strength * (1 - strengths[term]); strengths[term] > 0 {
			s.holders[term]++
		}
	}
	if slices.Max(strengths) == 0 {
		return
	}
	s.candidates = append(s.candidates, candidate{value: value, place: at, strengths: strengths})
	if len(s.candidates) == mostCandidates {
		s.sort()
		s.candidates = s.candidates[:keptCandidates]
	}
}

// sort scores the candidates by how rare their terms have been so far.
func (s *search) sort() {
	weights := make([]float64, len(s.holders))
	for term, holders := range s.holders {
		weights[term] = s.query.Weight(term) * math.Log(1+float64(s.weighed)/float64(max(holders, 1)))
	}
	for i := range s.candidates {
		c := &s.candidates[i]
		c.score = 0
		for term, strength := range c.strengths {
			c.score += weights[term] * float64(strength)
		}
	}
	slices.SortStableFunc(s.candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
}
