version: 2
project_name: handoff-tui
before:
  hooks:
    - mkdir -p completions
    - sh -c 'for shell in bash zsh fish; do go run ./cmd/handoff-tui completion $shell >completions/handoff-tui.$shell; done'
builds:
  - main: ./cmd/handoff-tui
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files: [LICENSE, README.md, CHANGELOG.md, docs/*.md, assets/*.png, completions/*]
release:
  disable: true
changelog:
  disable: true
