//go:build !race

package jq

// overhead is what a worker may hold outside the memory that Go manages.
const overhead = 4 << 20
