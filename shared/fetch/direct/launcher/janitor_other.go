//go:build !unix

package launcher

// startJanitor does nothing without a POSIX shell: a killed program leaves its folder behind.
func startJanitor(string) (stop func(), err error) { return func() {}, nil }
