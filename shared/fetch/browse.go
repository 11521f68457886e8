package fetch

import "strconv"

// An Action is what a Step does.
type Action string

// The actions.
const (
	Click       Action = "click"
	Type        Action = "type"
	Select      Action = "select"
	Press       Action = "press"
	Scroll      Action = "scroll"
	Wait        Action = "wait"
	Hover       Action = "hover"
	DoubleClick Action = "double_click"
	Drag        Action = "drag"
	Back        Action = "back"
	Upload      Action = "upload"
)

// A Step is one thing to do on a page in the built-in browser.
type Step struct {
	Action Action `json:"action"`
	// Target is a control's ref, an element's words, label or placeholder, or a CSS selector.
	Target string `json:"target,omitempty"`
	// Value may be a password. It belongs in no log and no message.
	Value string `json:"value,omitempty"`
	// Near is words in the same row, card or form as the target.
	Near string `json:"near,omitempty"`
	// File is what an upload's Value stands for. It is no argument.
	File *File `json:"file,omitempty"`
}

// A File is one to upload.
type File struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Bytes []byte `json:"bytes"`
}

// A Control is a field, a button or a link.
type Control struct {
	Ref int `json:"ref"`
	// Description is its kind and name, such as `button "Save"`. State may hold what was typed.
	Description string `json:"description"`
	State       string `json:"state,omitempty"`
	// Near is the start of its row, if another control has the same Description.
	Near string `json:"near,omitempty"`
	// IsChanged is set unless the session's last call found it just the same.
	IsChanged bool `json:"isChanged,omitempty"`
}

// String gives the control as a caller sees it, which is also a way to name it in a step.
func (c Control) String() string {
	text := "e" + strconv.Itoa(c.Ref) + " " + c.Description + c.State
	if c.Near != "" {
		text += ` near "` + c.Near + `"`
	}
	return text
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
	// ControlsIn is a CSS selector for the part of the page whose controls are wanted. Empty means all of it.
	ControlsIn string
	// MarkLooks has each element of the page say how it was drawn, for the converter. It comes from Request.WillConvert.
	MarkLooks bool
}

// Browsed is what came of a Browse.
type Browsed struct {
	// Done says what each finished step acted on.
	Done []string
	// Controls are the final page's, the most useful first.
	Controls []Control
	// Screenshots are JPEG images, from the top of the page down.
	Screenshots [][]byte
	// Saved is the session's new state, if it keeps a page. Resumed says that the page was still open.
	Saved   *SavedPage
	Resumed bool
}

// HasSteps reports whether the request may click or type, and so change something at the target.
func (r *Request) HasSteps() bool { return r.Browse != nil && len(r.Browse.Steps) > 0 }
