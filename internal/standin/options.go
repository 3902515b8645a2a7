package standin

import (
	"fmt"
	"slices"
	"strings"
)

// options is the command line of a launch.
type options struct {
	name, model, mode, settings, plugin, worktree, resume, prompt string
	allowed, disallowed, dirs                                     []string

	flags   []string // what a restart has to repeat
	problem string   // the real CLI notices a bad flag only once the worker starts
}

func parseOptions(args []string) options {
	o := options{flags: []string{}}
	single := map[string]*string{
		"--name": &o.name, "-n": &o.name, "--model": &o.model, "--permission-mode": &o.mode, "--settings": &o.settings,
		"--worktree": &o.worktree, "-w": &o.worktree, "--resume": &o.resume, "-r": &o.resume, "--plugin-dir": &o.plugin,
	}
	lists := map[string]*[]string{
		"--allowedTools": &o.allowed, "--allowed-tools": &o.allowed, "--add-dir": &o.dirs,
		"--disallowedTools": &o.disallowed, "--disallowed-tools": &o.disallowed,
	}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		flag, value, joined := strings.Cut(arg, "=")
		switch {
		case arg == "--bg":
		case arg == "--":
			o.prompt, args = strings.Join(args, " "), nil
		case !strings.HasPrefix(arg, "-"):
			o.prompt = arg
		case single[flag] != nil:
			if !joined && len(args) > 0 {
				value, args = args[0], args[1:]
			}
			*single[flag] = value
			if single[flag] != &o.worktree && single[flag] != &o.resume {
				o.flags = append(o.flags, flag, value)
			}
		case lists[flag] != nil:
			values := []string{value}
			if !joined {
				for values = nil; len(args) > 0 && !strings.HasPrefix(args[0], "-"); args = args[1:] {
					values = append(values, args[0])
				}
			}
			*lists[flag] = append(*lists[flag], values...)
			o.flags = append(append(o.flags, flag), values...)
		default:
			o.problem = fmt.Sprintf("unknown option '%s'", strings.Join(strings.Fields(arg), " "))
		}
	}
	modes := []string{"acceptEdits", "auto", "bypassPermissions", "manual", "dontAsk", "plan"}
	if o.mode != "" && o.mode != "default" && !slices.Contains(modes, o.mode) {
		o.problem = fmt.Sprintf("option '--permission-mode <mode>' argument '%s' is invalid. Allowed choices are %s.",
			o.mode, strings.Join(modes, ", "))
	}
	return o
}
