//go:build race

package jq

// The race detector keeps several bytes beside each of the worker's own.
const overhead = 1 << 30
