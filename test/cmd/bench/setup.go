package main

import (
	"slices"
)

// A setup is some servers that are timed side by side.
type setup struct {
	kinds []kind
	// env is added to each one's variables, and lambdaEnv to the function's.
	env, lambdaEnv []string
	// prepare, if set, is done to each before it is timed.
	prepare func(*server) error
}

// using starts new servers, and stops them once they have been used.
func (b *bench) using(wanted setup, use func([]*server) error) error {
	var servers []*server
	for _, k := range wanted.kinds {
		env := wanted.env
		if k == ourLambda {
			env = slices.Concat(env, wanted.lambdaEnv)
		}
		s, err := b.start(k, env)
		if err != nil {
			return err
		}
		defer s.stop()
		if wanted.prepare != nil {
			if err := wanted.prepare(s); err != nil {
				return err
			}
		}
		servers = append(servers, s)
	}
	return use(servers)
}

// peak returns a new server's peak memory in megabytes after some work.
func (b *bench) peak(k kind, work func(*server) error) (megabytes float64, err error) {
	err = b.using(setup{kinds: []kind{k}, prepare: work}, func(servers []*server) error {
		megabytes, err = servers[0].peakMegabytes()
		return err
	})
	return megabytes, err
}
