package fetch

// A Cause is why a fetch failed. The built-in engine states it. FourA gives only a sentence, from which toolerr works it out.
type Cause int

// The causes. The zero value means that none is stated.
const (
	// NoAnswer is any failure to get a response that has no cause of its own here.
	NoAnswer Cause = iota + 1
	TimedOut
	NoSuchHost
	// UntrustedSite and UntrustedProxy are certificates that are unknown, expired or for another name.
	UntrustedSite
	UntrustedProxy
	TooManyRedirects
	// CheckFailed is a response that the caller's own conditions rejected.
	CheckFailed
	// ExitsRejected is a rotation that reached the site and was turned away.
	ExitsRejected
	UnsolvedBotCheck
	ImpossibleProfile
)
