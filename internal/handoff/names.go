package handoff

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// handoffNames are what people call a handoff in the name of a file or folder, in the form that foldName gives.
var handoffNames = sync.OnceValue(func() []string {
	names := strings.Fields(`handoff handover next-session next-chat whats-next continue-here
		übergabe uebergabe nächste-session naechste-session nächste-sitzung
		passation prochaine-session traspaso relevo próxima-sesión siguiente-sesión
		passagem repasse próxima-sessão consegne prossima-sessione
		overdracht överlämning overlevering overdragelse przekazanie předání átadás devir-teslim
		bàn-giao serah-terima передача peredacha хендофф следующая-сессия
		交接 引き継 引継 引きつぎ 申し送り ハンドオフ hikitsugi 인수인계 핸드오프`)
	for i, name := range names {
		names[i] = foldName(name)
	}
	return names
})

// foldName keeps only the letters and digits of a name, without accents, since people spell one name in many ways.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, norm.NFD.String(name))
}

// isNamedFile reports whether a file's name, in lower case, says that it is a handoff. Markdown may hold the word
// anywhere. Other files must end with it, because handoff-config.json belongs to a program.
func isNamedFile(name string) bool {
	var holds func(name, word string) bool
	switch path.Ext(name) {
	case ".md", ".markdown":
		holds = strings.Contains
	case ".txt", ".yaml", ".yml", ".json":
		holds = strings.HasSuffix
	default:
		return false
	}
	folded := foldName(stem(name))
	return slices.ContainsFunc(handoffNames(), func(word string) bool { return holds(folded, word) })
}

// isNamedFolder reports whether a folder's name, in lower case, is the word for a handoff or its plural.
func isNamedFolder(name string) bool {
	folded := foldName(name)
	return slices.ContainsFunc(handoffNames(), func(word string) bool {
		ending, ok := strings.CutPrefix(folded, word)
		return ok && slices.Contains([]string{"", "s", "n", "き"}, ending)
	})
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
