//go:build race

package manuals

// pageStride is the step between the pages that are read. The race detector makes each ten times as slow.
const pageStride = 20
