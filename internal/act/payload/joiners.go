package payload

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	nonJoiner, joiner         = '\u200C', '\u200D'
	textSelector              = '\uFE0E'
	emojiSelector             = '\uFE0F'
	keycap, blackFlag         = '\u20E3', '🏴'
	mongolianVowelSeparator   = '\u180E'
	firstHanForm, lastHanForm = 0xE0100, 0xE011F // the selectors that names are registered with
)

// joinedEmoji are those that follow a joiner in Unicode's recommended emoji.
const joinedEmoji = "♀♂⚕⚖✈❤➡⚧☠❄⬛↔↕🌾🍳🍼🎄🎓🎤🎨🏫🏭💻💼🔧🔬🚀🚒🦯🦰🦱🦲🦳🦼🦽🤝" +
	"👦👧👨👩🧑🧒💋🌈🦺🔥🩹🗨🌫💨💫🟩🟫💥🩰🐰\U0001FAF2\U0001FAEF"

// flagTags spell England, Scotland and Wales after a black flag. Other tags could hide a whole message.
var flagTags = []string{
	"\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",
	"\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
	"\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
}

// spellingBytes is the length of the joiner, selector or tags at the start of rest, if they are part of how
// an emoji or a word is spelt, and otherwise 0. before is the character just shown, or 0 if that was written out.
func spellingBytes(before rune, rest string) int {
	char, size := utf8.DecodeRuneInString(rest)
	after, _ := utf8.DecodeRuneInString(rest[size:])
	var belongs bool
	switch {
	case char == joiner && (isEmoji(before) || before == emojiSelector):
		belongs = strings.ContainsRune(joinedEmoji, after)
	case char == joiner, char == nonJoiner:
		belongs = shapesWord(before, char, after)
	case char == emojiSelector, char == textSelector:
		belongs = isEmoji(before) || after == keycap && strings.ContainsRune("0123456789#*", before)
	case firstHanForm <= char && char <= lastHanForm:
		belongs = unicode.Is(unicode.Unified_Ideograph, before)
	case unicode.Is(unicode.Mongolian, char):
		belongs = isLetterOf(unicode.Mongolian, before) &&
			(char != mongolianVowelSeparator || isLetterOf(unicode.Mongolian, after))
	case before == blackFlag:
		for _, tags := range flagTags {
			if strings.HasPrefix(rest, tags) {
				return len(tags)
			}
		}
	}
	if belongs {
		return size
	}
	return 0
}

// shapesWord reports whether a joiner or non-joiner stands where Persian or an Indic script uses one.
func shapesWord(before, char, after rune) bool {
	const viramaClass, firstIndic, lastIndic, indicBlock = 9, 0x900, 0xDFF, 0x80
	switch {
	case norm.NFC.PropertiesString(string(before)).CCC() == viramaClass:
		return true
	case firstIndic <= before && before <= lastIndic:
		return unicode.IsLetter(before) && unicode.IsMark(after) && before/indicBlock == after/indicBlock
	case isLetterOf(unicode.Arabic, before), '\u064B' <= before && before <= '\u0655': // or one of its vowels
		// A Persian date ends in a heh that keeps its joined form.
		return isLetterOf(unicode.Arabic, after) && char == nonJoiner || before == 'ه' && char == joiner
	}
	return false
}

func isLetterOf(script *unicode.RangeTable, char rune) bool {
	return unicode.IsLetter(char) && unicode.Is(script, char)
}

// isEmoji goes by the blocks that hold emoji, which Go's tables do not name.
func isEmoji(char rune) bool {
	return 0x1F000 <= char && char <= 0x1FAFF ||
		0x2190 <= char && char <= 0x2BFF && unicode.Is(unicode.So, char) ||
		strings.ContainsRune("©®‼⁉™ℹ↔⤴⤵◻◼◽◾〰〽㊗㊙", char)
}
