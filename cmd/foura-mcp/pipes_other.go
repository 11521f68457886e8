//go:build !unix

package main

// onHangUp does nothing here, so a client's absence shows only when a reply cannot be written.
func onHangUp(func()) {}
