// Package keyboard names keys, and presses them in a page of Chromium.
package keyboard

import (
	"cmp"
	"context"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"
)

// maxKeyedRunes is how much of a value's end is typed key by key, for scripts that listen. The rest is pasted.
const maxKeyedRunes = 12

var (
	modifierNames = map[string]kb.Modifier{
		"alt": kb.ModifierAlt, "control": kb.ModifierCtrl, "ctrl": kb.ModifierCtrl,
		"meta": kb.ModifierMeta, "cmd": kb.ModifierMeta, "shift": kb.ModifierShift,
	}
	keyAliases = map[string]string{
		"return": "enter", "esc": "escape", "space": " ", "del": "delete",
		"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
	}
)

// A Stroke is a key, as the kb package numbers them, and the modifiers held with it.
type Stroke struct {
	key       rune
	modifiers kb.Modifier
}

// Parse reads a character or a name such as "Enter" or "ctrl+a".
func Parse(text string) (stroke Stroke, ok bool) {
	for {
		before, after, _ := strings.Cut(text, "+")
		modifier, isModifier := modifierNames[strings.ToLower(strings.TrimSpace(before))]
		if !isModifier || after == "" {
			break
		}
		stroke.modifiers, text = stroke.modifiers|modifier, strings.TrimSpace(after)
	}
	if utf8.RuneCountInString(text) == 1 {
		stroke.key, _ = utf8.DecodeRuneInString(text)
		return stroke, true
	}
	name := strings.ToLower(strings.Join(strings.Fields(text), ""))
	name = cmp.Or(keyAliases[name], name)
	for key, known := range kb.Keys {
		if strings.EqualFold(known.Key, name) {
			stroke.key = key
			return stroke, true
		}
	}
	return stroke, false
}

// SelectAll is the Stroke that selects all of an editor's text on this system.
func SelectAll() Stroke {
	if runtime.GOOS == "darwin" {
		return Stroke{key: 'a', modifiers: kb.ModifierMeta}
	}
	return Stroke{key: 'a', modifiers: kb.ModifierCtrl}
}

// Press presses a key and lets it go.
func Press(ctx context.Context, page cdp.Session, stroke Stroke) error {
	events := kb.Encode(stroke.key)
	down, up := *events[0], *events[len(events)-1]
	// With its text on the key-down, a character is typed only if the page lets that event pass.
	if hasText := len(events) > 2; hasText && stroke.modifiers&^kb.ModifierShift == 0 {
		down.Text = events[1].Text
	}
	for _, event := range []input.DispatchKeyEventParams{down, up} {
		event.Modifiers |= stroke.modifiers.Int64()
		if _, err := cdp.Call(ctx, page, input.DispatchKeyEvent, event); err != nil {
			return err
		}
	}
	return nil
}

// Type replaces the selection in the focused field. It never presses Enter or Tab.
func Type(ctx context.Context, page cdp.Session, text string) error {
	if text == "" {
		return Press(ctx, page, Stroke{key: '\b'})
	}
	runes := []rune(text)
	keyedFrom := len(runes)
	hasKey := func(r rune) bool { return r >= ' ' && r < unicode.MaxASCII }
	for keyedFrom > max(0, len(runes)-maxKeyedRunes) && hasKey(runes[keyedFrom-1]) {
		keyedFrom--
	}
	if keyedFrom > 0 {
		pasted := input.InsertTextParams{Text: string(runes[:keyedFrom])}
		if _, err := cdp.Call(ctx, page, input.InsertText, pasted); err != nil {
			return err
		}
	}
	for _, key := range runes[keyedFrom:] {
		if err := Press(ctx, page, Stroke{key: key}); err != nil {
			return err
		}
	}
	return nil
}
