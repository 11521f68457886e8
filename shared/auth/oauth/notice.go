package oauth

import (
	"context"
	"net/url"
	"time"
)

// noticeField is the parameter of AuthorizePath that carries a notice.
const noticeField = "notice"

// A notice is a refusal on its way to a page of its own. A page that answered a form, or a provider's
// one-time code, could not be reloaded or gone back to.
type notice struct {
	Status int    `json:"s"`
	Text   string `json:"t"`
	// Form is the digest of the consent form with which the person can try again. It is empty if there is none.
	Form string `json:"f,omitempty"`
}

const notices signed[notice] = "notice"

// sendToNotice redirects to the page that shows a refusal. The form may be empty.
func (s *Server) sendToNotice(ctx context.Context, key signingKey, refused *refusal, form string) Reply {
	s.logRefusal(ctx, refused)
	shown, query := notice{Status: refused.status, Text: refused.text}, url.Values{}
	if form != "" {
		shown.Form = digest(form)
		query.Set(requestField, form)
	}
	query.Set(noticeField, notices.sign(key, shown, time.Now().Add(formLife)))
	return seeOther(AuthorizePath + "?" + query.Encode())
}

func (s *Server) showNotice(r *Request, key signingKey, query url.Values) (Reply, error) {
	shown, ok := notices.verify(key, query.Get(noticeField))
	refused, form := &refusal{status: shown.Status, text: shown.Text}, query.Get(requestField)
	switch {
	case ok && shown.Form == "":
		return s.errorPage(r, refused), nil
	case !ok || shown.Form != digest(form):
		return Reply{}, errPageExpired
	}
	asked, err := s.resume(r, key, consentForms, form)
	if err != nil {
		return Reply{}, err
	}
	if s.config.Mode == OIDC {
		return s.accountPage(r, form, refused), nil
	}
	return s.consentPage(r, asked, form, refused), nil
}
