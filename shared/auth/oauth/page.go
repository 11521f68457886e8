package oauth

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"

	"foura-mcp/shared/base/version"
)

// The consent form's fields.
const (
	requestField = "request"
	secretField  = "secret"
	answerField  = "answer"
	allowAnswer  = "allow"
	// switchAnswer allows, and asks the identity provider for another account.
	switchAnswer = "switch"
)

//go:embed page.css
var style string

// markup is HTML in which every stranger's text has been escaped.
// The pages are built from it, because using html/template would add 10 MB to the program.
type markup string

// htmlf puts values into a format of ours, and escapes each one that is not markup already.
func htmlf(format markup, values ...any) markup {
	for i, value := range values {
		if _, isMarkup := value.(markup); !isMarkup {
			values[i] = html.EscapeString(fmt.Sprint(value))
		}
	}
	return markup(fmt.Sprintf(string(format), values...))
}

// page names the server first, since people come to it from another program.
func (s *Server) page(r *Request, status int, title string, body markup) Reply {
	styleHash := sha256.Sum256([]byte(style))
	return Reply{Status: status, Header: http.Header{
		"Content-Type": {"text/html; charset=utf-8"},
		// There is no form-action, because browsers apply it to the redirect back to the client.
		"Content-Security-Policy": {"default-src 'none'; base-uri 'none'; frame-ancestors 'none'; style-src 'sha256-" +
			base64.StdEncoding.EncodeToString(styleHash[:]) + "'"},
		"X-Frame-Options":        {"DENY"},
		"X-Content-Type-Options": {"nosniff"},
		// With no-referrer, the form's Origin would be null.
		"Referrer-Policy": {"same-origin"},
	}, Body: []byte(htmlf(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%[1]s - %[2]s at %[3]s</title>
<style>%[4]s</style>
<main>
<header><strong>%[2]s</strong>, a server that gives AI apps web access, at <strong>%[3]s</strong></header>
%[5]s
</main>
</html>
`, title, version.Name, hostOf(s.issuer(r)), markup(style), body))}
}

func (s *Server) errorPage(r *Request, refused *refusal) Reply {
	return s.page(r, refused.status, "Not connected", htmlf(`<h1>The app was not connected</h1>
<p role="alert">%s</p>`, refused.text))
}

// accountPage is for someone who consented, and whose account at the provider was then refused.
func (s *Server) accountPage(r *Request, request string, refused *refusal) Reply {
	return s.page(r, refused.status, "Account refused", htmlf(`<h1>That account cannot be used</h1>
<p role="alert">%s</p>
%s`, refused.text, answerForm(request, "", switchAnswer, "Use another account", "Back to the app")))
}

// answerForm has a button that gives an answer, and one that cancels.
func answerForm(request string, fields markup, answer, answerLabel, cancelLabel string) markup {
	return htmlf(`<form method="post" action="%s">
<input type="hidden" name="%s" value="%s">
%s
<div class="answers">
<button name="%[5]s" value="%[6]s">%[7]s</button>
<button name="%[5]s" value="cancel" formnovalidate>%[8]s</button>
</div>
</form>`, AuthorizePath, requestField, request, fields, answerField, answer, answerLabel, cancelLabel)
}

// consentPage shows a signed request. The mistake is nil, or what was wrong with the last answer.
func (s *Server) consentPage(r *Request, asked authorization, request string, mistake *refusal) Reply {
	status, title := http.StatusOK, "Allow access?"
	if mistake != nil {
		status, title = mistake.status, "Error: "+title
	}
	// A client that release 0.2.0 registered may carry a name that shows nothing.
	name, source := plainName(asked.Name), "The app chose this name itself, and nobody has checked it."
	switch {
	case name == "" && asked.Publisher != "":
		name, source = "An app with no name", "Its description comes from "+asked.Publisher+"."
	case name == "":
		name, source = "An app with no name", "Nobody has checked what it is."
	case asked.Publisher != "":
		source = "This name comes from " + asked.Publisher + "."
	}
	proof, action := secretInput(mistake), "Allow"
	if s.config.Mode == OIDC {
		proof, action = htmlf(`<p class="note">Next you will sign in at %s.</p>`, hostOf(r.Provider.Issuer)), "Allow and sign in"
	}
	return s.page(r, status, title, htmlf(`<h1>Give this app web access?</h1>
<dl>
<dt>Who is asking</dt>
<dd><strong><bdi>%s</bdi></strong> <span class="note">%s</span></dd>
<dt>Where your answer goes</dt>
<dd>%s</dd>
<dt>What it allows</dt>
<dd>The app can read, search and act on websites through this server, and open the pages stored for you.
This counts towards your limits and may spend your team's credits.</dd>
</dl>
<p>Allow this only if you have just asked that app to connect. If someone sent you this link, cancel.</p>
%s`, name, source, destination(asked.Redirect), answerForm(request, proof, allowAnswer, action, "Cancel")))
}

// destination says where an allowed redirect leads.
func destination(redirect string) markup {
	u, _ := parseAbsolute(redirect)
	if u.Scheme == "https" {
		return htmlf("<strong>%s</strong>", u.Host)
	}
	address := u.Scheme + "://" + u.Host
	if isLoopback(u) {
		address = u.Host
	}
	return htmlf(`A program on this device, at <strong>%s</strong> <span class="note">This server cannot check which program it is.</span>`, address)
}

func secretInput(mistake *refusal) markup {
	var message markup
	description := markup(`aria-describedby="hint"`)
	if mistake != nil {
		message = htmlf(`<p class="mistake" id="mistake" role="alert">%s</p>`, mistake.text)
		description = `aria-describedby="mistake hint" aria-invalid="true" autofocus`
	}
	return htmlf(`<label for="secret">Your invitation or token</label>
<p class="note" id="hint">Paste what the person who runs this server sent you.
An invitation starts with <code>%s</code>. The app will not see it.</p>
%s
<input type="password" id="secret" name="%s" required autocomplete="off" %s>`,
		invitations.prefix(), message, secretField, description)
}
