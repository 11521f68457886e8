package oauth

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"foura-mcp/shared/auth"
)

const askForAnother = "the person who runs this server for a new one."

// Our invitations and tokens end in a part of fixed length, so they are found even with no space after them.
var (
	wholeInvitation = regexp.MustCompile(invitations.prefix() + `[\w-]+\.[\w-]{43}`)
	wholeToken      = regexp.MustCompile(auth.SecretPrefix + `[a-z2-7]{26}(_[0-9a-f]{16})?`)
	labelledToken   = regexp.MustCompile(`(?i)(?:token:|bearer )\s*(\S+)`)
)

// identify returns the holder of the client token or invitation in what was pasted into a form.
// For an invitation, it also returns the ID of its record.
func (s *Server) identify(ctx context.Context, r *Request, key signingKey,
	pasted string) (person auth.Principal, invitationID string, err error) {
	if text := unwrap(pasted); strings.Contains(text, invitations.prefix()) {
		invitation := wholeInvitation.FindString(text)
		invitationID = digest(invitation)
		person, err = s.checkInvitation(ctx, r, key, invitation)
	} else {
		person, err = s.checkTokens(ctx, r, possibleTokens(pasted))
	}
	if ended, ok := errors.AsType[*auth.EndedError](err); ok {
		err = forbid("Your access is " + ended.How + ". Ask the person who runs this server for a new invitation.")
	}
	if errors.Is(err, auth.ErrUnknown) {
		// The form's hint has the whole prefix. This text is logged, where that would pass for a leaked secret.
		err = forbid("That token or invitation is not known here. Look for a long word that starts with fmcp. " +
			"If you pasted that, ask " + askForAnother)
	}
	return person, invitationID, err
}

func (s *Server) checkTokens(ctx context.Context, r *Request, tokens []string) (auth.Principal, error) {
	for _, token := range tokens {
		if r.Policy.IsTemporary(token) {
			return auth.Principal{}, forbid("That token ends when the server stops, so it cannot be used to sign in. " +
				"Ask the person who runs this server for an invitation: the command is in the Sign-in line that it printed.")
		}
		if person, err := s.config.Directory.Identify(ctx, r.Policy, token); !errors.Is(err, auth.ErrUnknown) {
			return person, err
		}
	}
	return auth.Principal{}, auth.ErrUnknown
}

// possibleTokens returns the few texts that a paste may mean. A token from the settings can be any word,
// but trying every word would let one request make thousands of guesses.
func possibleTokens(pasted string) []string {
	pasted = without(pasted, func(r rune) bool { return isInvisible(r) && !unicode.IsSpace(r) })
	words := []string{without(auth.TrimPasted(pasted), unicode.IsSpace)}
	if match := labelledToken.FindStringSubmatch(pasted); match != nil {
		words = append(words, match[1])
	}
	var tokens []string
	for _, word := range words {
		tokens = append(tokens, word, strings.Trim(word, "<>()*.,;\"'`“”‘’"))
	}
	return slices.Compact(append(tokens, wholeToken.FindString(unwrap(pasted))))
}

// unwrap undoes what mail and chat programs do to a long word: line breaks, quoting and invisible breaks.
func unwrap(text string) string {
	return without(text, func(r rune) bool { return r == '>' || unicode.IsSpace(r) || isInvisible(r) })
}

func without(text string, drop func(rune) bool) string {
	return string(slices.DeleteFunc([]rune(text), drop))
}
