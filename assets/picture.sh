#!/usr/bin/env bash
# Takes the README's pictures from the demo. Needs Go, tmux, freeze, rsvg-convert, pngquant and the font DejaVu Sans Mono.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
pane() { env -i PATH="$PATH" HOME="$scratch" LANG=C.UTF-8 tmux -u -S "$scratch/tmux" -f /dev/null "$@"; }
trap 'pane kill-server 2>/dev/null; rm -rf "$scratch"' EXIT
shows() {
  for _ in {1..300}; do
    pane capture-pane -p -t demo | grep -q "$1" && return
    sleep 0.1
  done
  echo "the demo never showed: $1" >&2
  return 1
}
press() { pane send-keys -t demo "$@"; }
picture() {
  # freeze knows neither reverse video nor the codes for the default colours, and starts each line afresh.
  pane capture-pane -e -N -p -t demo |
    sed -E 's/\x1b\[39m/\x1b[38;2;220;223;232m/g; s/\x1b\[(0|49)m/\x1b[0m\x1b[38;2;220;223;232m/g; s/\x1b\[1;7m/\x1b[1m/g' >"$scratch/screen"
  freeze "$scratch/screen" --language ansi --font.family 'DejaVu Sans Mono' --background '#171821' --padding 16,28,4,12 \
    --border.radius 8 --output "$scratch/screen.svg" </dev/null >/dev/null
  rsvg-convert --zoom 1.5 "$scratch/screen.svg" | pngquant --nofs --strip 128 - >"$1"
}

go build -o "$scratch/handoff-tui" ../cmd/handoff-tui
pane new-session -d -s keep \; set -g status off \; set -g window-style 'bg=#171821' \; \
  new-session -d -s demo -x 124 -y 30 env -u TMUX TERM=xterm-256color COLORTERM=truecolor "$scratch/handoff-tui" demo
shows '2 needs you · 1 stalled · 1 dead · 1 blocked · 1 ready'
shows 'shipping-rates ·2'
press / a u t h - Enter Escape
shows 'auth-refresh · '
shows 'search-index'
shows 'the patch can go out'
picture dashboard.png

press / r a t e - l Enter Escape
shows 'rate-limits · '
shows 'search-index'
shows 'Before this goes out'
press z e
shows 'exit 1'
picture log.png

press d
shows 'const LIMIT'
press / L I M I T Space = Enter
shows 'match 1 of 1'
press c 'Read the limit from the settings.' Enter
shows '1 unsent comment'
press Escape
shows '^ enter comment'
picture review.png
press q
