//go:build !race

package manuals

// pageStride is the step between the pages that are read.
const pageStride = 1
