package guess

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"handoff-tui/internal/handoff/markdown"
)

// vocabulary is a set of phrases in the form that Words gives. A phrase matches whole words, except that one ending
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
				phrase += "*"
			}
			p.byOpening[phrase[:2]] = append(p.byOpening[phrase[:2]], phrase)
		}
		return p
	})
}

// opens reports whether a run of words starts with one of the phrases.
func (v vocabulary) opens(name string) bool { return v.opening(name) > 0 }

// is reports whether a run of words is one of the phrases.
func (v vocabulary) is(name string) bool { return name != "" && v.opening(name) == len(name) }

// opening is the length of the longest phrase that a run of words starts with.
func (v vocabulary) opening(name string) (length int) {
	for _, phrase := range v().byOpening[name[:min(len(name), 2)]] {
		stem, anyEnding := strings.CutSuffix(phrase, "*")
		if (anyEnding && strings.HasPrefix(name, stem)) || markdown.StartsWith(name, phrase) {
			length = max(length, len(stem))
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
	holds := func(phrase string) bool { return strings.Contains(name, phrase) }
	return len(name) != utf8.RuneCountInString(name) && slices.ContainsFunc(v().unspaced, holds)
}

var (
	// What headings, labels and keys call the work that comes next, from the surest to the least sure.
	firstWords = newVocabulary(`immediate next, exact next, very next, next immediate, next concrete, next exact,
		single next, first action*, first task, first thing*, do first, do this first, do this next, immediate action*,
		immediate task*, immediate priorit*, fix first, lo primero, primer paso, primeiro passo, première action,
		erster schritt, первый шаг, первым делом, 先做, 第一件事, 最初にやる, 바로 할, first step*, первые шаги, 第一步,
		马上要做, 馬上要做, immediate goal`)
	nextWords = newVocabulary(`next step*, next action*, next task*, next move*, next up, up next, whats next,
		what is next, what next, do next, comes next, next priorit*, next work, next recommended, next suggested,
		recommended next, suggested next, next best, next thing*, next todo*, action item*, próximo passo,
		próximos passos, proximo passo, proximos passos, próxima ação, próximas ações, próxima tarefa, próximas tarefas,
		próxima etapa, próximas etapas, próximo paso, próximos pasos, proximo paso, proximos pasos, siguiente*,
		próxima acción, próximas acciones, qué sigue, lo que sigue, prochaine étape, prochaines étapes, prochaine etape,
		prochaines etapes, prochaine action, prochaines actions, prochaine tâche, prochaines tâches, étapes suivantes,
		nächste schritt*, nächster schritt, nächsten schritt*, naechste schritt*, nächste aufgabe*, als nächstes,
		prossimi passi, prossimo passo, volgende stap*, następne kroki, następny krok, nästa steg, neste steg,
		næste skridt, sonraki adım*, sıradaki, bước tiếp theo, việc tiếp theo, langkah selanjutnya, langkah berikutnya,
		следующий шаг, следующие шаги, следующая задача, следующие задачи, следующее действие, следующие действия,
		дальнейшие шаги, дальше, наступні кроки, наступний крок, 下一步, 下步, 接下来, 接下來, 后续步骤, 後續步驟,
		次のステップ, 次のアクション, 次にやる, 次やる, 次のタスク, 次の作業, 次の一手, 次にすべき, 次回やる,
		ネクストアクション, 다음 단계, 다음 작업, 다음 할, 다음에 할, 다음 액션, 다음 스텝, doing next, a seguir,
		priority order`)
	// A coming word and a step word make a heading together, whatever stands between them.
	comingWords = newVocabulary(`next, upcoming, próxim*, proxim*, prochain*, suivant*, nächste*, naechste*, prossim*,
		следующ*, дальнейш*, ближайш*, 다음, 次の, 次に, 下一个, 下一個, 下一阶段, 下一階段`)
	stepWords = newVocabulary(`step, steps, action, actions, task, tasks, priorit*, passo*, paso*, ação, ações, acción,
		acciones, tarefa*, tarea*, étape*, etape*, tâche*, schritt*, aufgabe*, шаг*, задач*, действи*, 작업, 할 일,
		과제, 作業, タスク, やる, 任务, 任務, 工作`)
	remainingWords = newVocabulary(`remaining, remains, whats left, what is left, left to do, work left, todo*, to do,
		to dos, still to, pending, outstanding, open task*, open work, unfinished, needs to be done, needs doing,
		needs to happen, your task*, your job, your mission, resume here, resume point, pick up, continue here,
		continue from, where to resume, where to start, where to continue, pendente*, pendência*, pendencia*,
		pendiente*, falta, a fazer, por hacer, à faire, a faire, ce qui reste, travail restant, offene aufgaben,
		offene punkte, noch offen, zu tun, da fare, te doen, mangler, gjenstår, återstår, do zrobienia, yapılacak*,
		còn lại, осталось, что делать, оставшиеся, việc cần làm, 待办, 待辦, 待做, 待完成, 未完成, 剩余, 剩餘, 后续工作,
		後續工作, 后续任务, 残タスク, 残作業, 残課題, 残り, 未完了, やること, 남은, 할 일, 해야 할, 미완료, 이어서 할,
		待处理, 待處理, 未着手, still needed, still need*, yet to, to be done, what to do, left over, o que fazer,
		qué hacer, por fazer, restante*, reste, fehlt, ausstehend*, verbleibend*, wie geht es weiter, не сделано,
		доделать, open follow up*, 要做的事, suggested approach, recommended approach, suggested order,
		recommended order, do these, запланировано`)
	sessionWords = newVocabulary(`next session*, next time, next phase, next milestone, next sprint, next slice,
		próxima sessão, próxima sesión, prochaine session, nächste session, следующей сессии, следующая сессия,
		下个会话, 次のセッション, 다음 세션, 下次会, 下次會, 下次继续, 下次开, 次回, current task, tasks for`)
	looseWords = newVocabulary(`open item*, open thread*, open loop*, still open, whats open, in progress, in flight,
		not done, not yet done, not started, priorities, follow up*, followup*, build order, implementation order,
		not yet implemented, action required, actions required, offen, em aberto, em andamento, en curso, en cours,
		la suite, в работе, 进行中, 進行中, 后续, 後續, 今後, 진행 중, 향후, 후속, to resume, to continue,
		resume instruction*, resume flow, resume step*, resume plan, resume with, on resume, when resuming,
		when you resume, resuming, start here, como retomar, cómo retomar, pour reprendre, как продолжить,
		resume priorit*, next agent*, priority 1, task 1, action plan, execution plan, action needed, in this order,
		go live, to ship, to finish, human steps, manual steps`)
	// planWords open a heading over steps that may as well describe the design or the past.
	planWords = newVocabulary(`plan, the plan, suggested, recommended, step 1, part 1, roadmap, highest priorit*`)
	// asideWords mark a heading that speaks about the work or its problems, and does not list steps.
	asideWords = newVocabulary(`next js, nextjs, note, notes, tips, gotcha*, context, files, prompt, warning*, risk*,
		question*, limitation*, lesson*, rules, not to do, do not, dont, never, out of scope, reading, reference*,
		environment, commands, todo app, todo list app, next auth, next config, next intl, to read, know, why,
		decision*, contexto, contexte, kontext, notas, hinweis*, контекст, заметки, 不要, 注意, 주의, consideration*,
		remaining issue*, outstanding issue*, pending issue*, open issue*, guidance, invariant*, committed, uncommitted,
		problem*, gap*, known, optional, backlog, future, debt, git, 已知, todos los, todos os, todo el, todo o`)
	// pastWords open, and staleWords mark, the heading of what later entries have replaced.
	pastWords  = newVocabulary(`previous, prior, earlier, old, older, superseded, original, archiv*, histor*`)
	staleWords = newVocabulary(`superseded, outdated, obsolete, historical, previous session, from previous`)
	// noticeWords open a notice that the whole document is out of date.
	noticeWords = newVocabulary(`historical, superseded, outdated, obsolete, archived, deprecated`)
	// optionWords mark a heading over things to choose from or to read, and choiceWords a line that offers one.
	optionWords = newVocabulary(`options, pick the next, choose the next, pick one, choose one, candidates, ideas,
		to read, read first, reading`)
	choiceWords = newVocabulary(`option a, option 1, pick one, choose one, one of these, one of the following,
		opción a, opção a, вариант, 方案 a, likely candidates, candidates are, two options, three options, options are,
		possible directions`)
	hedgeWords   = newVocabulary(`could, maybe, perhaps, optionally, user may, you could, we could, potential`)
	readingWords = newVocabulary(`read, re read, reread, skim, see, leer, lee, ler, leia, lire, lies, прочитать,
		прочитай*, 阅读, 先读`)
	// stateWords make a sentence a report, unless a word of namesWork shows that it goes on to the work.
	stateWords = newVocabulary(`is complete*, are complete*, is done, are done, is finished, is merged, are merged,
		is waived, is closed, is green, was completed, has shipped, have been`)
	namesWork = newVocabulary(`blocking, blocks, blocker*, except, but, next, remaining, remains, need*, must, should,
		not, never, once, when, after, if, until, so`)
	// listWords point ahead to a list.
	listWords = newVocabulary(`order, following, these`)
	// remarkWords are labels of facts about a step.
	remarkWords = newVocabulary(`status, effort, estimate, estimated time, estimated effort, owner, date, updated,
		last updated, branch, current branch, note, context, background, why, raised by, priority, current state, state,
		severity, done when, prerequisite, prerequisites`)
	// groupWords make up a heading that only sorts the steps under it.
	groupWords = newVocabulary(`immediate*, now, first, today, urgent, critical, high, highest, top, medium, low,
		priority, priorit*, priorid*, short, near, term, must, should, required, recommended, optional, blocking, in,
		order, of, for, the, this, to, do, and, or, next, step, steps, action*, task, tasks, by, suggested, rough*,
		urgency, importance, value, item, items, session, week, remaining, work, todo, p0, p1, p2, alta, haute, hoch,
		imediat*, inmediat*, immédiat*, sofort, высокий, приоритет, срочно, 高优先级, 优先级, 立即, 最優先, 優先度,
		즉시, 우선순위`)
	// startWords are labels that stand before the step itself.
	startWords = newVocabulary(`start with, start here, start by, begin with, resume with, first, next, now`)
	doneWords  = newVocabulary(`done, completed, complete, finished, resolved, shipped, already done, concluído*, feito,
		hecho, completado, terminé, fait, erledigt, сделано, выполнено, готово, 已完成, 完了, 완료`)
	nothingWords = newVocabulary(`none, nothing, n a, no action*, no next, no pending, no remaining, no further,
		no outstanding, no open, no immediate, no work, no task*, no skill*, all done, all complete*,
		all tasks complete*, all tasks are, all work complete*, all work is, nada, rien, nichts, ничего, 暂无, 特になし,
		there is no, there are no, no planned, no required, 없음, 특별히`)
	goalWords = newVocabulary(`goal, goals, objective, task, tasks, mission, current goal, current task,
		current objective, current focus, original task, session goal, user objective, project goal, project intent,
		what were building, what we were doing, what we were working on, what i was doing, what i was working on,
		objetivo*, objectif*, ziel, цель, задача, 目标, 目標, 目的, 当前任务, 목표`)
	// checklistWords head boxes that are ticked on every round, and are not the work itself.
	checklistWords = newVocabulary(`checklist, verif*, test*, acceptance, criteria, definition, constraint*, before,
		qa, review`)
	imperatives = newVocabulary(`add, address, apply, ask, audit, await, begin, build, bump, check, choose, clean,
		close, commit, complete, configure, confirm, continue, convert, create, debug, decide, define, delete, deploy,
		design, dispatch, do, draft, enable, execute, extend, extract, find, finish, fix, generate, get, implement,
		install, integrate, investigate, land, launch, make, measure, merge, migrate, move, open, plan, port, prepare,
		proceed, publish, push, re, rebase, refactor, release, remove, rename, replace, reproduce, rerun, resolve,
		restart, resume, review, rewrite, run, send, set, ship, split, start, switch, pick, inspect, look, load, edit,
		change, use, take, tag, document, improve, monitor, pull, checkout, rebuild, retry, revert, research, diagnose,
		handle, ensure, finalize, perform, provide, submit, sync, test, try, update, upgrade, validate, verify, wait,
		wire, write, learn, study, prove, harden, polish, expand, evaluate, explore, upload, refresh, rotate, reword,
		record, tune, watch, cut, drop, enforce, flash, hook, import, export, compare, capture, collect, rework,
		tighten, triage, turn, identify, reconcile, populate, compile`)
	// genericWords are what a title may hold without naming any work.
	genericWords = strings.Fields(`agent ai claude codex context continue current doc document for hand handoff
		handoffs handover here latest md next note notes off project prompt readme session state status summary t the to
		utc whats work z am pm cet cest est edt pst pdt jst kst blocking constraints read before anything else january
		february march april may june july august september october november december jan feb mar apr jun jul aug sep
		sept oct nov dec new resume update updated end of de da do sessão sesión passagem traspaso contexto reanudación
		passation reprise contexte übergabe projekt sitzung передача контекста сессии documento 项目交接文档 交接
		交接文档 交接文件 交接记录 交接紀錄 会话交接 引き継ぎ 引継ぎ 引き継ぎメモ 引き継ぎ書 セッション引き継ぎ 인수인계
		핸드오프 세션 문서`)
)
