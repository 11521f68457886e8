//go:build !unix

package chromium

// startJanitor does nothing without a POSIX shell: a killed program leaves its folder behind.
func startJanitor(string) (stop func(), err error) { return func() {}, nil }
