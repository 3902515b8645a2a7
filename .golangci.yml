version: "2"
run:
  build-tags: [e2e]
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - lll
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - wastedassign
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*os.File).Close]
    depguard:
      rules:
        only-tui-knows-bubble-tea:
          files: ["!**/tui/*.go"]
          deny:
            - {pkg: charm.land/bubbletea, desc: only tui knows Bubble Tea}
            - {pkg: charm.land/bubbles, desc: only tui knows Bubble Tea}
        only-the-wiring-knows-a-backend:
          files: ["!$test", "!**/internal/agent/backends/*.go", "!**/internal/standin/**", "!**/internal/testbed/**"]
          list-mode: lax
          allow: [handoff-tui/internal/agent/backends]
          deny:
            - {pkg: handoff-tui/internal/agent/, desc: go through agent.Backend}
        channels:
          files: ["**/monitor/daemon/*.go", "**/monitor/registry/*.go", "**/monitor/logs/*.go", "**/monitor/branch/*.go"]
          deny:
            - {pkg: handoff-tui/monitor/daemon, desc: no channel knows another}
            - {pkg: handoff-tui/monitor/registry, desc: no channel knows another}
            - {pkg: handoff-tui/monitor/logs, desc: no channel knows another}
            - {pkg: handoff-tui/monitor/branch, desc: no channel knows another}
        relay:
          files: ["**/relay/**"]
          deny:
            - {pkg: handoff-tui/tui, desc: "imports run cmd → tui → relay → monitor → the rest"}
        monitor:
          files: ["**/monitor/**"]
          deny:
            - {pkg: handoff-tui/tui, desc: monitor only observes}
            - {pkg: handoff-tui/relay, desc: monitor only observes}
        foundations:
          files: ["**/internal/**", "**/ansi/**", "**/assets/**"]
          deny:
            - {pkg: handoff-tui/tui, desc: foundations import nothing above them}
            - {pkg: handoff-tui/relay, desc: foundations import nothing above them}
            - {pkg: handoff-tui/monitor, desc: foundations import nothing above them}
formatters:
  enable: [gofmt, golines]
  settings:
    golines: {max-len: 120, tab-len: 1, reformat-tags: false, chain-split-dots: false}
