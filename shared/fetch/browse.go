package fetch

// An Action is what a Step does.
type Action string

// The actions.
const (
	Click  Action = "click"
	Type   Action = "type"
	Select Action = "select"
	Press  Action = "press"
	Scroll Action = "scroll"
	Wait   Action = "wait"
)

// A Step is one thing to do on a page in the built-in browser.
type Step struct {
	Action Action `json:"action"`
	// Target is an element's words, label or placeholder, or a CSS selector.
	Target string `json:"target,omitempty"`
	// Value may be a password. It belongs in no log and no message.
	Value string `json:"value,omitempty"`
}

// Screenshot says which part of a page to picture. The zero value is the viewport.
type Screenshot struct {
	FullPage bool
	// Selector is a CSS selector for one element. It overrides FullPage.
	Selector string
}

// Browse holds what only the built-in browser can do with a page, in the order that it does it.
type Browse struct {
	// WaitFor is a target that must appear.
	WaitFor string
	Steps   []Step
	// Screenshot is nil for none.
	Screenshot *Screenshot
	// Interactive asks for the controls.
	Interactive bool
	// MarkLooks has each element of the page say how it was drawn, for the converter. It comes from Request.WillConvert.
	MarkLooks bool
}

// Browsed is what came of a Browse.
type Browsed struct {
	// Done says what each finished step acted on.
	Done []string
	// Controls describe the final page's fields, buttons and links.
	Controls []string
	// Screenshots are JPEG images, from the top of the page down.
	Screenshots [][]byte
}

// HasSteps reports whether the request may click or type, and so change something at the target.
func (r *Request) HasSteps() bool { return r.Browse != nil && len(r.Browse.Steps) > 0 }
