package font

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// texGlyphs are the names in TeX's fonts that the Adobe Glyph List lacks, or gives to another character.
// The pieces from which TeX builds a tall sign are left empty, but for one that stands for the whole.
const texGlyphs = `Delta=Δ Omega=Ω mu=μ dotlessj=ȷ epsilon1=ε pi1=ϖ rho1=ϱ lscript=ℓ star=⋆ flat=♭ natural=♮ sharp=♯
	tie=⁀ slurbelow=⌣ slurabove=⌢ triangleleft=◁ triangleright=▷ arrowhookleft=↪ arrowhookright=↩
	arrowlefttophalf=↼ arrowleftbothalf=↽ arrowrighttophalf=⇀ arrowrightbothalf=⇁ diamondmath=⋄ circleminus=⊖
	circledivide=⊘ circledot=⊙ circlecopyrt=○ equivasymptotic=≍ precedesequal=⪯ followsequal=⪰ follows=≻
	lessmuch=≪ greatermuch=≫ similarequal=≃ arrownortheast=↗ arrowsoutheast=↘ arrownorthwest=↖ arrowsouthwest=↙
	prime=′ owner=∋ triangle=△ triangleinv=▽ mapsto=↦ Rfractur=ℜ Ifractur=ℑ latticetop=⊤
	unionmulti=⊎ turnstileleft=⊢ turnstileright=⊣ floorleft=⌊ floorright=⌋ ceilingleft=⌈ ceilingright=⌉
	angbracketleft=⟨ angbracketright=⟩ bardbl=‖ arrowbothv=↕ arrowdblbothv=⇕ wreathproduct=≀ coproduct=∐
	unionsq=⊔ intersectionsq=⊓ subsetsqequal=⊑ supersetsqequal=⊒ contintegral=∮ hat=ˆ visiblespace=␣ visualspace=␣
	square=□ squaresolid=■ squareplus=⊞ squareminus=⊟ squaremultiply=⊠ squaredot=⊡ diamondsolid=◆ check=✓
	trianglesolid=▲ triangledownsld=▼ trianglerightsld=▶ triangleleftsld=◀ lessorequalslant=⩽ greaterorequalslant=⩾
	lessorsimilar=≲ greaterorsimilar=≳ subsetnoteql=⊊ supersetnoteql=⊋ subsetornotdbleql=⫋ notsubseteql=⊈ notbar=∤
	notexistential=∄ complement=∁ measuredangle=∡ sphericalangle=∢ defines=≜ forces=⊩ satisfies=⊨ squiggleright=⇝
	dblarrowheadright=↠ dblarrowheadleft=↞ multicloseleft=⋉ multicloseright=⋊ planckover2pi=ℏ planckover2pi1=ℏ
	circleR=® circleS=Ⓢ maltesecross=✠ perthousandzero=0 Germandbls=ẞ hyphenchar=- sfthyphen=- compwordmark= cwm=
	parenlefttp=( parenleftex= parenleftbt= parenrighttp=) parenrightex= parenrightbt=
	bracketlefttp=[ bracketleftex= bracketleftbt= bracketrighttp=] bracketrightex= bracketrightbt=
	bracelefttp= braceleftmid={ braceleftbt= bracerighttp= bracerightmid=} bracerightbt= braceex=
	bracehtipdownleft= bracehtipdownright= bracehtipupleft= bracehtipupright= vextendsingle=| vextenddouble=‖
	radicalbt=√ radicalvertex= radicaltp= radicalex= arrowvertex= arrowhorizex= arrowtp=↑ arrowbt=↓ suppress=
	registerserif=® registersans=® copyrightserif=© copyrightsans=© trademarkserif=™ trademarksans=™` +
	" negationslash=\u0338 vector=\u20D7"

// variantSuffixes mark another size or style of the glyph that the rest of the name stands for.
var variantSuffixes = []string{"big", "Big", "bigg", "Bigg", "text", "display", "wide", "wider", "widest", "oldstyle", "small"}

const longestName = 64

// invisible is the text of a glyph that is known and adds nothing. Printable drops it.
const invisible = "\u200B"

// fromGlyphName decodes a name such as "eacute", "uni00E9" or "f_i.alt". It returns "" for one that it does not know.
func fromGlyphName(glyph, fontName string) string {
	base, _, _ := strings.Cut(glyph[:min(len(glyph), longestName)], ".")
	switch {
	case strings.Contains(fontName, "Dingbats") && base != "space":
		return glyphList()["Zapf"+base]
	case strings.HasPrefix(fontName, "MSBM") && len(base) == 1 && "A" <= base && base <= "Z":
		return doubleStruck(base[0])
	}
	var text strings.Builder
	for part := range strings.SplitSeq(base, "_") {
		text.WriteString(fromGlyphPart(part))
	}
	return text.String()
}

func doubleStruck(capital byte) string {
	if i := strings.IndexByte("CHNPQRZ", capital); i >= 0 {
		return string([]rune("ℂℍℕℙℚℝℤ")[i])
	}
	return string('𝔸' + rune(capital-'A'))
}

func fromGlyphPart(part string) string {
	if len(part) == 1 && unicode.IsLetter(rune(part[0])) {
		return part
	}
	text, found := glyphList()[part]
	if found && text == "" {
		return invisible
	}
	if found && !strings.ContainsFunc(text, isPrivate) {
		return text
	}
	for _, suffix := range variantSuffixes {
		if stem, found := strings.CutSuffix(part, suffix); found {
			return fromGlyphPart(stem)
		}
	}
	const digitsInUnit = 4
	if digits, found := strings.CutPrefix(part, "uni"); found && len(digits)%digitsInUnit == 0 {
		for ; digits != ""; digits = digits[digitsInUnit:] {
			text += fromHex(digits[:digitsInUnit])
		}
	} else if digits, found := strings.CutPrefix(part, "u"); found && len(digits) >= digitsInUnit {
		text = fromHex(digits)
	}
	return text
}

func fromHex(digits string) string {
	code, err := strconv.ParseUint(digits, 16, 21)
	if err != nil {
		return ""
	}
	return string(rune(code))
}

func isPrivate(c rune) bool { return unicode.Is(unicode.Co, c) }

// isUsable reports whether a mapping gives real characters, as opposed to a placeholder.
func isUsable(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool {
		return isPrivate(c) || c == unicode.ReplacementChar || c == '\uFFFF' || unicode.IsControl(c) && !unicode.IsSpace(c)
	})
}

// Printable gives the plain letters for ligatures, joined Arabic forms and radicals, and makes all white space plain.
func Printable(s string) string {
	if len(s) == 1 && ' ' <= s[0] && s[0] <= '~' {
		return s
	}
	var text strings.Builder
	for _, c := range s {
		isPresentationForm := '\uFB00' <= c && c <= '\uFDFF' || '\uFE70' <= c && c <= '\uFEFC'
		switch {
		case isPresentationForm, unicode.Is(unicode.Radical, c):
			text.WriteString(strings.TrimLeft(norm.NFKC.String(string(c)), " "))
		case unicode.IsSpace(c):
			text.WriteByte(' ')
		case c != '\u200B' && c != '\uFEFF' && !unicode.Is(unicode.Bidi_Control, c):
			text.WriteRune(c)
		}
	}
	return text.String()
}

// fromPictureFont decodes the bullets and boxes that word processors take from Wingdings and Symbol.
// Such fonts put their codes in the private use area, from U+F000.
func fromPictureFont(fontName string, code byte) string {
	const codes = "\x6C\x6E\x6F\x70\x71\x72\x73\x75\x76\x77\x9F\xA1\xA7\xA8\xD8\xE0\xE8\xF0\xFB\xFC\xFD\xFE\x4A\x4C\x28\x2A"
	const signs = "●■□□❑❒⬧◆❖⬥•○▪☐➢→➔⇨✗✓☒☑☺☹☎✉"
	switch i := strings.IndexByte(codes, code); {
	case code == ' ':
		return " "
	case strings.Contains(fontName, "Symbol") && (fontName != "OpenSymbol" || code == '\xB7'):
		return standardFonts["Symbol"]().texts[code]
	case i >= 0 && (strings.HasPrefix(fontName, "Wingdings") || fontName == "OpenSymbol") && !strings.ContainsAny(fontName, "23"):
		return string([]rune(signs)[i])
	}
	return ""
}
