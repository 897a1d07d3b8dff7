# shellcheck shell=bash
# A virtual Cortex-A57 of the case's own, known to jobs as "a57". Source it after lib.sh.

command -v qemu-system-aarch64 >/dev/null || skip "QEMU is not installed"

board() {
	"$BISECT_SOURCE/contrib/virtual-board" --folder "$PWD/virtual" --with-perf \
		--cache "$BISECT_BUILD/board-image" "$@"
}

# Boots it, and has it switched off when the case ends. Takes options of virtual-board.
# shellcheck disable=SC2120
board_start() {
	trap 'board stop' EXIT
	export BISECT_SITE=$PWD/site.json
	board start "$@" 2>board.log | jq '{boards: [.name = "a57" | .connect_timeout = 120]}' >site.new ||
		fail "$(cat board.log)"
	mv site.new site.json
}
