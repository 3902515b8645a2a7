package handoff

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// wordSet holds words in the singular, and matches their plurals too.
type wordSet func() map[string]bool

func newWordSet(list string) wordSet {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[word], set[word+"s"] = true, true
		}
		return set
	})
}

func (s wordSet) has(word string) bool { return s()[word] }

var (
	// hintWords ask a writer for something.
	hintWords = newWordSet(`any anything brief briefly bullet bulleted copy describe describing description e etc
		example explain fill filled goes handing here how include keep list mention overview overwrite placeholder rationale
		record relevant replace section sentence summarise summarize summary template unresolved what whats where
		which who why write yyyy mm dd`)
	// routineWords are those in which any handoff can be spoken of, whatever its work.
	routineWords = newWordSet(`a about accomplished action actionable affect affected affecting after agent all an
		and answer applicable are as at attention be been before being below between blocked blocker both branch bug
		but by can cannot case change changed clear command communicate complete completed component concise context
		continue continuity could created current currently date decided decision delete dependencies dependency
		detail did discovered do document does done during each edge else encountered end enough entry every exact
		external far feature field file finding finished first focus follow for four from future g gap go goal had
		handoff handover has have i if immediate immediately important in incomplete information initialized input
		instruction into is issue it item its just key know known last learned leave left level line link location
		made main may might modified most must name need needed new next no none not note now of off on one only open
		or order other our out outcome over own path pending per person pick plan point previous prioritized priority
		proceed progress project question read reader reason recent recorded reference related relative remain
		remaining required result resume right risk root run second session set setup short should so specific stand
		start started state status step still tackle task that the their them then there these they thing third this
		those three time to tried two unfinished up update updated use used using verification very was we were when
		whether while will with without work worked working would yet you your`)
	reportWords = newWordSet(`is are was were has have work working done now finished completed`)
	// runnerWords start the commands that any copy of a template lists, to build or to test.
	runnerWords = newWordSet(`npm npx pnpm yarn bun make just go cargo pytest uv mvn gradle dotnet`)
	// standingWords head what a template says to every writer and every reader.
	standingWords = newWordSet(`checklist check command convention format formatting guideline instruction rule
		startup template usage`)
)

// ownWords counts the words that could not stand in just any handoff.
func ownWords(words []string) (count int) {
	for _, word := range words {
		isNumber := strings.Trim(word, "0123456789") == ""
		if !isNumber && !routineWords.has(word) && !hintWords.has(word) {
			count++
		}
	}
	return count
}

// namesNoWork reports whether a statement could stand in any handoff. A long one may have an unusual word or two.
func namesNoWork(words []string) bool { return ownWords(words)*8 <= len(words) }

// isVague reports whether a statement is mostly in general terms, and does not report on something as "The cart is
// done" does.
func isVague(words []string) bool {
	own := ownWords(words)
	if slices.ContainsFunc(words, hintWords.has) {
		return own*3 <= len(words)*2
	}
	reports := slices.ContainsFunc(words, reportWords.has)
	return own == 0 || (own*2 < len(words) && !reports)
}

// isInstruction reports whether a statement could be a template's hint: it is partly in general terms, and tells of
// nothing that has happened.
func isInstruction(words []string) bool {
	const shortest = 4
	if len(words) < shortest || strings.HasSuffix(words[0], "ed") {
		return false
	}
	if slices.ContainsFunc(words, hintWords.has) {
		return true
	}
	return ownWords(words)*3 <= len(words)*2 && !slices.ContainsFunc(words, reportWords.has)
}

var specific = sync.OnceValue(
	func() *regexp.Regexp { return regexp.MustCompile("`|#\\d|\\w\\.[a-z]{2,4}\\b|[a-z][A-Z_]") },
)

// namesSpecifics reports whether a text has a code span, an issue's number, a file or an identifier.
func namesSpecifics(text string) bool { return specific().MatchString(text) }

// isRoutineCommand reports whether a text is only a short command that runs a script, a skill or a build.
func isRoutineCommand(text string) bool {
	const longest = 3
	words := strings.Fields(strings.Trim(strings.TrimSpace(text), "`"))
	if len(words) == 0 || len(words) > longest {
		return false
	}
	isScript := strings.HasPrefix(words[0], "./") || strings.HasPrefix(words[0], `.\`)
	isSlashCommand := strings.LastIndexByte(words[0], '/') == 0
	return isScript || isSlashCommand || runnerWords.has(words[0])
}

// advisesWriter reports whether a statement says what to write, as "List the files that changed" does. "List the carts"
// names some work.
func advisesWriter(words []string) bool {
	text := strings.Join(words, " ")
	speaksOfFile := strings.Contains(text, "this file") || strings.Contains(text, "this document") ||
		strings.Contains(text, "this handoff")
	switch {
	case strings.Contains(text, "this template"), hasForeignTemplate(text):
		return true
	case speaksOfFile:
		return isVague(words)
	}
	return slices.ContainsFunc(words, hintWords.has) && namesNoWork(words)
}

// headsStandingText reports whether a heading is over text that stays the same in every copy, as "Rules" is.
func headsStandingText(heading string) bool {
	words := strings.Fields(heading)
	own := slices.DeleteFunc(slices.Clone(words), standingWords.has)
	return len(own) < len(words) && namesNoWork(own)
}

// namesTemplate reports whether a heading calls its document a template. "Fix the invoice template" does not.
func namesTemplate(heading string) bool {
	inEnglish := strings.Contains(heading, "template") && headsStandingText(heading)
	return inEnglish || hasForeignTemplate(heading)
}

var foreignTemplate = sync.OnceValue(func() *regexp.Regexp {
	const opening = `^(plantilla|modelo|modèle|vorlage|шаблон|handoff template|template) (de|para|pour|für|для|передачи) `
	const subject = `(handoff|entrega|traspaso|passagem|passation|übergabe|sesión|session|контекста|сессии)`
	const unspaced = `本模板|此模板|交接模板|引き継ぎテンプレート|このテンプレート|인수인계 템플릿|이 템플릿`
	return regexp.MustCompile(opening + subject + "|" + unspaced)
})

// hasForeignTemplate reports whether some words speak of a handoff's template in a language other than English.
func hasForeignTemplate(words string) bool { return foreignTemplate().MatchString(words) }

var samplePath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S*path/to/\S*`) })

// withoutSamples removes the made-up paths of a template from a text, and reports whether there were any.
func withoutSamples(text string) (rest string, found bool) {
	if !strings.Contains(text, "path/to/") {
		return text, false
	}
	return samplePath().ReplaceAllString(text, ""), true
}
