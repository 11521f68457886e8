package search

import (
	"errors"
	"net/http"

	"foura-mcp/shared/toolerr"
)

// IsPaid reports whether the operator is billed for each search.
func (p Provider) IsPaid() bool { return p.name != SearXNG }

// MayHaveRun reports whether the provider may have run, and so billed, a search that ended with this error or none.
func MayHaveRun(err error) bool {
	failure, failed := errors.AsType[*toolerr.Error](err)
	if !failed {
		return true
	}
	wasNotSent := failure.Source == toolerr.FromRequest ||
		failure.Code == toolerr.ServiceUnavailable || failure.Code == toolerr.ServiceDisabled
	wasTurnedAway := failure.Status >= http.StatusMultipleChoices && failure.Status < http.StatusInternalServerError
	return !wasNotSent && !wasTurnedAway
}
