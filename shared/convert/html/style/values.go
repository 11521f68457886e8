package style

import (
	"bytes"
	"strings"

	"github.com/mazznoer/csscolorparser"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"github.com/tdewolff/parse/v2/strconv"
)

// The screen is that of a laptop.
const screenWidth, screenHeight, pixelsPerEm = 1280, 800, 16

// pixels reads a number with any unit. A percentage is taken to be of the screen's width.
func pixels(text []byte) (size float64, ok bool) {
	size, digits := strconv.ParseFloat(text)
	switch string(parse.ToLower(text[digits:])) {
	case "em", "rem", "pc":
		size *= pixelsPerEm
	case "%", "vw", "vh":
		size *= screenWidth / 100.0
	case "in", "cm":
		size *= 50
	}
	return size, digits > 0
}

func length(text []byte) value {
	// A slide or a drawer waits one screen away, which is a share of its own width.
	const offScreen, sharesOffScreen = 900, 2 * screenWidth
	size, ok := pixels(text)
	switch {
	case !ok:
	case size <= -sharesOffScreen, size <= -offScreen && text[len(text)-1] != '%':
		return far
	case size >= 2*sharesOffScreen:
		return farAhead
	case size >= 0 && size <= 1:
		return tiny
	}
	return other
}

// textSize leaves a size that follows the parent's unset, since a multiple of nothing is nothing.
func textSize(text []byte) value {
	const illegible = 2
	size, ok := pixels(text)
	isRelative := bytes.HasSuffix(text, []byte("em")) && !bytes.HasSuffix(text, []byte("rem"))
	switch {
	case ok && size <= illegible:
		return tiny
	case ok && (isRelative || bytes.HasSuffix(text, []byte("%"))):
		return unset
	}
	return other
}

// faint is the opacity below which nothing can be made out.
const faint = 0.05

func fraction(text []byte) value {
	share, digits := strconv.ParseFloat(text)
	if digits < len(text) {
		share /= 100
	}
	if digits > 0 && share < faint {
		return hidden
	}
	return other
}

func filterOpacity(tokens []css.Token) value {
	if len(tokens) > 1 && bytes.EqualFold(tokens[0].Data, []byte("opacity(")) {
		return fraction(tokens[1].Data)
	}
	return ignored
}

func anyRoom(tokens []css.Token) value {
	if len(tokens) == 1 && length(tokens[0].Data) == tiny {
		return ignored
	}
	return other
}

// shorthandSize knows "font: 0/0 a".
func shorthandSize(tokens []css.Token) value {
	if len(tokens) > 1 && string(tokens[1].Data) == "/" {
		return textSize(tokens[0].Data)
	}
	return other
}

// clipping knows rect(0 0 0 0), inset(50%) and circle(0).
func clipping(tokens []css.Token) value {
	isInset := bytes.EqualFold(tokens[0].Data, []byte("inset("))
	numbers := 0
	for _, token := range tokens[1:] {
		size, isNumber := pixels(token.Data)
		if isNumber {
			numbers++
		}
		if isNumber && (isInset && size < screenWidth/2 || !isInset && size > 1) || token.TokenType == css.IdentToken {
			return other
		}
	}
	if numbers == 0 {
		return other
	}
	return hidden
}

func transformation(tokens []css.Token) value {
	var function []byte
	for _, token := range tokens {
		switch {
		case token.TokenType == css.FunctionToken:
			function = parse.ToLower(token.Data)
		case bytes.HasPrefix(function, []byte("scale")) && fraction(token.Data) == hidden:
			return tiny
		case bytes.HasPrefix(function, []byte("translate")) && length(token.Data) == far:
			return far
		}
	}
	if function == nil {
		return none
	}
	return other
}

func family(tokens []css.Token) value {
	for _, token := range tokens {
		if name := parse.ToLower(token.Data); bytes.Contains(name, []byte("mono")) || bytes.Contains(name, []byte("courier")) {
			return preserved
		}
	}
	return other
}

// colourOf gives none for a clear colour, and other for one that is unknown or lets another through.
func colourOf(text string) value {
	if text == "none" || text == "0 0" {
		return none
	}
	if strings.Contains(text, "var(") || strings.Contains(text, "url(") {
		return other
	}
	c, err := csscolorparser.Parse(text)
	switch {
	case err == nil && c.A < faint:
		return none
	case err != nil || c.A < 1-faint:
		return other
	}
	r, g, b, _ := c.RGBA255()
	return isColour | value(r)<<16 | value(g)<<8 | value(b)
}

// looksAlike reports whether two values are colours that no reader could tell apart.
func looksAlike(a, b value) bool {
	const leastDifference = 12
	for shift := 0; shift < 24; shift += 8 {
		if x, y := uint8(a>>shift), uint8(b>>shift); max(x, y)-min(x, y) >= leastDifference {
			return false
		}
	}
	return a&b&isColour != 0
}
