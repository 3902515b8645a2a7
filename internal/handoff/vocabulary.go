package handoff

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// vocabulary is a set of phrases in the form that words gives. A phrase matches whole words, except that one ending
// in * matches any ending, and that Chinese, Japanese and Korean match anywhere.
type vocabulary func() phrases

type phrases struct {
	byOpening map[string][]string // by their first two bytes
	unspaced  []string
}

func newVocabulary(list string) vocabulary {
	return sync.OnceValue(func() phrases {
		p := phrases{byOpening: map[string][]string{}}
		for phrase := range strings.SplitSeq(list, ",") {
			phrase = strings.TrimSpace(phrase)
			if first, _ := utf8.DecodeRuneInString(phrase); first >= '\u3000' {
				p.unspaced = append(p.unspaced, phrase)
			} else {
				p.byOpening[phrase[:2]] = append(p.byOpening[phrase[:2]], phrase)
			}
		}
		return p
	})
}

// opens reports whether a run of words starts with one of the phrases.
func (v vocabulary) opens(name string) bool { return v.opening(name) > 0 }

// opening is the length of the longest phrase that a run of words starts with.
func (v vocabulary) opening(name string) (length int) {
	if len(name) < 2 {
		return 0
	}
	p := v()
	candidates := p.byOpening[name[:2]]
	if name[0] >= 0xe3 {
		candidates = p.unspaced
	}
	for _, phrase := range candidates {
		if stem, open := strings.CutSuffix(phrase, "*"); (open || name[0] >= 0xe3) && strings.HasPrefix(name, stem) {
			length = max(length, len(stem))
		} else if startsWith(name, phrase) {
			length = max(length, len(phrase))
		}
	}
	return length
}

// in reports whether a run of words holds one of the phrases.
func (v vocabulary) in(name string) bool {
	for rest, more := name, true; more; _, rest, more = strings.Cut(rest, " ") {
		if v.opens(rest) {
			return true
		}
	}
	return len(name) != utf8.RuneCountInString(name) && slices.ContainsFunc(v().unspaced, func(p string) bool { return strings.Contains(name, p) })
}

// What headings, labels and keys call the work that comes next, from the surest to the least sure.
var (
	firstWords = newVocabulary(`immediate next, exact next, very next, next immediate, next concrete, next exact, single next, first action*, first task,
		first thing*, do first, do this first, do this next, immediate action*, immediate task*, immediate priorit*, fix first,
		lo primero, primer paso, primeiro passo, première action, erster schritt, первый шаг, первым делом, 先做, 第一件事, 最初にやる, 바로 할`)
	nextWords = newVocabulary(`next step*, next action*, next task*, next move*, next up, up next, whats next, what is next, what next, do next,
		comes next, next priorit*, next work, next recommended, next suggested, recommended next, suggested next, next best, next thing*, next todo*,
		action item*, próximo passo, próximos passos, proximo passo, proximos passos, próxima ação, próximas ações, próxima tarefa, próximas tarefas,
		próxima etapa, próximas etapas, próximo paso, próximos pasos, proximo paso, proximos pasos, siguiente*, próxima acción, próximas acciones,
		qué sigue, lo que sigue, prochaine étape, prochaines étapes, prochaine etape, prochaines etapes, prochaine action, prochaines actions,
		prochaine tâche, prochaines tâches, étapes suivantes, nächste schritt*, nächster schritt, nächsten schritt*, naechste schritt*, nächste aufgabe*,
		als nächstes, prossimi passi, prossimo passo, volgende stap*, następne kroki, następny krok, nästa steg, neste steg, næste skridt, sonraki adım*,
		sıradaki, bước tiếp theo, việc tiếp theo, langkah selanjutnya, langkah berikutnya, следующий шаг, следующие шаги, следующая задача,
		следующие задачи, следующее действие, следующие действия, дальнейшие шаги, дальше, наступні кроки, наступний крок, 下一步, 下步, 接下来, 接下來,
		后续步骤, 後續步驟, 次のステップ, 次のアクション, 次にやる, 次やる, 次のタスク, 次の作業, 次の一手, 次にすべき, 次回やる, ネクストアクション, 다음 단계, 다음 작업, 다음 할, 다음에 할, 다음 액션, 다음 스텝`)
	// A coming word and a step word make a heading together, whatever stands between them.
	comingWords = newVocabulary(`next, upcoming, próxim*, proxim*, prochain*, suivant*, nächste*, naechste*, prossim*, следующ*, дальнейш*, ближайш*,
		다음, 次の, 次に, 下一个, 下一個, 下一阶段, 下一階段`)
	stepWords = newVocabulary(`step, steps, action, actions, task, tasks, priorit*, passo*, paso*, ação, ações, acción, acciones, tarefa*, tarea*, étape*,
		etape*, tâche*, schritt*, aufgabe*, шаг*, задач*, действи*, 작업, 할 일, 과제, 作業, タスク, やる, 任务, 任務, 工作`)
	remainingWords = newVocabulary(`remaining, remains, whats left, what is left, left to do, work left, todo*, to do, to dos, still to, pending, outstanding,
		open task*, open work, unfinished, needs to be done, needs doing, needs to happen, your task*, your job, your mission, resume here, resume point,
		pick up, continue here, continue from, where to resume, where to start, where to continue, pendente*, pendência*, pendencia*, pendiente*, falta,
		a fazer, por hacer, à faire, a faire, ce qui reste, travail restant, offene aufgaben, offene punkte, noch offen, zu tun, da fare,
		te doen, mangler, gjenstår, återstår, do zrobienia, yapılacak*, còn lại, осталось,
		что делать, оставшиеся, việc cần làm, 待办, 待辦, 待做, 待完成, 未完成, 剩余, 剩餘, 后续工作, 後續工作, 后续任务, 残タスク, 残作業, 残課題, 残り, 未完了, やること,
		남은, 할 일, 해야 할, 미완료, 이어서 할, 待处理, 待處理, 未着手, still needed, still need*, yet to, to be done, what to do, left over, o que fazer,
		qué hacer, por fazer, restante*, reste, fehlt, ausstehend*, verbleibend*, wie geht es weiter, не сделано, доделать`)
	sessionWords = newVocabulary(`next session*, next agent*, next time, next phase, next milestone, next sprint, next slice, próxima sessão, próxima sesión,
		prochaine session, nächste session, следующей сессии, следующая сессия, 下次会话, 下次會話, 下个会话, 次のセッション, 다음 세션`)
	looseWords = newVocabulary(`open item*, open thread*, open loop*, still open, whats open, in progress, in flight, not done, not yet done, not started,
		priorities, follow up*, followup*, backlog, build order, implementation order, not yet implemented, action required, actions required,
		offen, em aberto, em andamento, en curso, en cours, la suite, в работе, 进行中, 進行中, 后续, 後續, 今後, 진행 중, 향후, 후속`)
	// resumeWords head the way back into the work, which may be steps and may be a description.
	resumeWords = newVocabulary(`to resume, to continue, resume instruction*, resume flow, resume step*, resume plan, resume with, on resume, when resuming,
		when you resume, resuming, start here, como retomar, cómo retomar, pour reprendre, как продолжить`)
)

var (
	// asideWords mark a heading that speaks about the work, or to its next reader, and does not list it.
	asideWords = newVocabulary(`next js, nextjs, note, notes, tips, gotcha*, context, files, prompt, warning*, risk*, question*, limitation*, lesson*, rules,
		not to do, do not, dont, never, out of scope, previous, old, superseded, archive*, historical, reading, reference*, environment, commands,
		todo app, todo list app, next auth, next config, next intl, to read, know, why, decision*, contexto, contexte, kontext, notas, hinweis*, контекст, заметки,
		不要, 注意, 주의`)
	// pastWords head what later entries have replaced.
	pastWords = newVocabulary(`previous, prior, earlier, old, older, superseded, archive, archived, historical, history`)
	// remarkWords are labels of facts about a step.
	remarkWords = newVocabulary(`status, effort, estimate, estimated time, estimated effort, owner, date, updated, last updated, branch, current branch, note,
		context, background, why`)
	// doneWords mark what is finished.
	doneWords = newVocabulary(`done, completed, complete, finished, resolved, shipped, already done, concluído*, feito, hecho, completado, terminé, fait,
		erledigt, сделано, выполнено, готово, 已完成, 完了, 완료`)
	// groupWords make up a heading that only sorts the steps under it.
	groupWords = newVocabulary(`immediate*, now, first, today, urgent, critical, high, highest, top, medium, low, priority, priorit*, priorid*, short, near, term,
		must, should, required, recommended, optional, blocking, in, order, of, for, the, this, to, do, and, or, next, step, steps, action*, task, tasks,
		by, suggested, rough*, urgency, importance, value, item, items, session, week, remaining, work, todo, p0, p1, p2, alta, haute, hoch, imediat*, inmediat*, immédiat*, sofort, высокий, приоритет,
		срочно, 高优先级, 优先级, 立即, 最優先, 優先度, 즉시, 우선순위`)
	// goalWords head what the work is for.
	goalWords = newVocabulary(`goal, goals, objective, task, tasks, mission, current goal, current task, current objective, current focus, original task,
		session goal, user objective, project goal, project intent, what were building, what we were doing, what we were working on, what i was doing, what i was working on, objetivo*, objectif*, ziel,
		цель, задача, 目标, 目標, 目的, 当前任务, 목표`)
	// otherModels, in notes, name the model that wrote them, and not one to launch.
	otherModels = newVocabulary(`gpt*, openai, codex, gemini, grok, deepseek, kimi, glm, qwen*, minimax, composer`)
	// startWords are labels that stand before the step itself.
	startWords = newVocabulary(`start with, start here, start by, begin with, resume with, first, next, now`)
	// nothingWords open a statement that no work is left.
	nothingWords = newVocabulary(`none, nothing, n a, no action*, no next, no pending, no remaining, no further, no outstanding, no open, no immediate, no work,
		no task*, no skill*, all done, all complete*, all tasks complete*, all tasks are, all work complete*, all work is, nada, rien, nichts, ничего, 暂无, 特になし`)
	// checklistWords head boxes that are ticked on every round, and are not the work itself.
	checklistWords = newVocabulary(`checklist, verif*, test*, acceptance, criteria, definition, constraint*, before, qa, review`)
	imperatives    = newVocabulary(`add, address, apply, ask, audit, await, begin, build, bump, check, choose, clean, close, commit, complete, configure, confirm,
		continue, convert, create, debug, decide, define, delete, deploy, design, dispatch, do, draft, enable, execute, extend, extract, find, finish, fix,
		generate, get, implement, install, integrate, investigate, land, launch, make, measure, merge, migrate, move, open, plan, port, prepare, proceed,
		publish, push, re, rebase, refactor, release, remove, rename, replace, reproduce, rerun, resolve, restart, resume, review, rewrite, run, send, set,
		ship, split, start, switch, read, pick, inspect, look, load, edit, change, use, take, tag, document, improve, monitor, pull, checkout,
		rebuild, retry, revert, research, diagnose, handle, ensure, finalize, perform, provide, submit, sync, test, try, update, upgrade, validate, verify, wait, wire, write`)
)
