package chromium

import (
	"cmp"
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"
)

// maxKeyedRunes is how much of a value's end is typed key by key, for scripts that listen for keys. The rest is pasted.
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

// keystroke is a key, as the kb package numbers them, and the modifiers held with it.
type keystroke struct {
	key       rune
	modifiers kb.Modifier
}

// parseKeystroke reads a character or a name such as "Enter" or "ctrl+a".
func parseKeystroke(text string) (stroke keystroke, ok bool) {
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

func (w *window) press(ctx context.Context, stroke keystroke) error {
	events := kb.Encode(stroke.key)
	down, up := *events[0], *events[len(events)-1]
	// With its text on the key-down, a character is typed only if the page lets that event pass.
	if hasText := len(events) > 2; hasText && stroke.modifiers&^kb.ModifierShift == 0 {
		down.Text = events[1].Text
	}
	for _, event := range []input.DispatchKeyEventParams{down, up} {
		event.Modifiers |= stroke.modifiers.Int64()
		if err := send(ctx, w.page, input.DispatchKeyEvent, event); err != nil {
			return err
		}
	}
	return nil
}

// typeText replaces the selection in the focused field. It never presses Enter or Tab.
func (w *window) typeText(ctx context.Context, text string) error {
	if text == "" {
		return w.press(ctx, keystroke{key: '\b'})
	}
	runes := []rune(text)
	keyedFrom := len(runes)
	for keyedFrom > max(0, len(runes)-maxKeyedRunes) && runes[keyedFrom-1] >= ' ' && runes[keyedFrom-1] < unicode.MaxASCII {
		keyedFrom--
	}
	if keyedFrom > 0 {
		if err := send(ctx, w.page, input.InsertText, input.InsertTextParams{Text: string(runes[:keyedFrom])}); err != nil {
			return err
		}
	}
	for _, key := range runes[keyedFrom:] {
		if err := w.press(ctx, keystroke{key: key}); err != nil {
			return err
		}
	}
	return nil
}
