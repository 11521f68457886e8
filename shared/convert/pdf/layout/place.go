package layout

import "slices"

// ascent is how far letters reach above their baseline, in ems.
const ascent = 0.8

func boxOf(rows []*row) Box {
	left, right := extentOf(rows)
	return Box{left, rows[0].y - ascent*rows[0].size, right, rows[len(rows)-1].y}
}

// withPictures puts a block for each picture before the first text below it, or else after the last text above it.
func (a *arranger) withPictures(blocks []Block, pictures []Box, angle int16) []Block {
	for i, box := range pictures {
		if !a.spend(len(blocks) * wordCost) {
			break
		}
		box = a.toWordSpace(box, angle)
		middle, place := (box.Y0+box.Y1)/2, -1
		for j, block := range blocks {
			if block.IsOverOrUnder(box) && block.Y0 < middle {
				place = j + 1
			} else if block.IsOverOrUnder(box) && (place < 0 || place == j) {
				place = j
				break
			}
		}
		if place < 0 {
			place = slices.IndexFunc(blocks, func(block Block) bool { return block.Y0 >= middle })
		}
		if place < 0 {
			place = len(blocks)
		}
		blocks = slices.Insert(blocks, place, Block{Kind: Picture, Box: box, Picture: i})
	}
	return blocks
}

// markMargins finds the blocks at the top and at the foot of a page that a gap parts from the rest.
func markMargins(blocks []Block, page Box) {
	const margin, gap, longestChain = 0.14, 0.8, 4
	top, bottom := page.Y0+margin*page.Height(), page.Y1-margin*page.Height()
	// The body is what lies between the margins, with whatever runs on from that into them.
	body := Box{Y0: page.Y1, Y1: page.Y0}
	isNearBody := func(b Block) bool { return b.Y1+gap*b.Size > body.Y0 && b.Y0-gap*b.Size < body.Y1 }
	for range longestChain {
		for _, block := range blocks {
			if block.Kind != Picture && (block.Y1 > top && block.Y0 < bottom || isNearBody(block)) {
				body = body.Union(block.Box)
			}
		}
	}
	for i, block := range blocks {
		// On a page with little on it, only the outermost lines are taken for margins.
		isOutermost := body.Height() >= 0 || i == 0 || i == len(blocks)-1
		blocks[i].InMargin = isOutermost && !isNearBody(block) && (block.Y1 <= top || block.Y0 >= bottom)
		blocks[i].EndsLow = block.Y1 > page.Y1-page.Height()/4
	}
}
