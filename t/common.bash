# What every suite shares. Call `enter_sandbox` from setup, and from setup_file if there is one.

bats_require_minimum_version 1.5.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
PD_BUILD=${PD_BUILD:-$ROOT/build}

# Moves into the test's own folder, which is also its HOME, with the commands on PATH.
enter_sandbox() {
	cd "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}" || return
	export HOME=$PWD TMPDIR=$PWD PATH=$PD_BUILD/bin:$PATH LC_ALL=C
	export PYTHONPATH=$ROOT/t/tools PYTHONDONTWRITEBYTECODE=1
	# A sanitizer's report must not pass for status 1.
	export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
	unset PERF_BUILDID_DIR DEBUGINFOD_URLS
	set -o pipefail
	watch_subshells
	# bats takes a stack trace at every command, which is slow, but never shows a subshell's.
	trap '((BASH_SUBSHELL)) || bats_debug_trap "$BASH_SOURCE"' DEBUG
}

# The status of $(...) in an argument, and of <(...), goes nowhere. So a failure in any subshell is
# noted, and fails the test at its end. Where one is expected, say so: `run -3`, or `|| true`.
watch_subshells() {
	trap 'bats_error_trap; note_failure' ERR
	[[ ${BATS_TEST_TMPDIR-} ]] || return 0
	eval "own_$(declare -f teardown)"
	# shellcheck disable=SC2317 # bats calls it
	teardown() {
		own_teardown || return
		local noted
		noted=$(cat "$BATS_FILE_TMPDIR.failures" "$BATS_TEST_TMPDIR.failures" 2>/dev/null || true)
		[[ ! $noted ]] || fail "$noted"
	}
}

# SIGPIPE is no failure: `head` has had enough.
note_failure() {
	((BASHPID != $$ && BATS_ERROR_STATUS != 141)) || return 0
	echo "${BASH_SOURCE[1]}:${BASH_LINENO[0]}: status $BATS_ERROR_STATUS in a subshell" \
		>>"${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}.failures"
}

# fail MESSAGE: as in `CHECK || fail MESSAGE`.
fail() {
	printf '%s\n' "$1" >&2
	return 1
}

# same ACTUAL EXPECTED: fails with a diff unless the two strings are equal.
same() {
	[[ $1 == "$2" ]] ||
		diff -u --label expected --label actual <(printf '%s\n' "$2") <(printf '%s\n' "$1") >&2
}

# has TEXT PART: fails, showing both, unless TEXT holds PART.
has() {
	[[ $2 && $1 == *"$2"* ]] || fail "missing: $2"$'\n'"in: $1"
}

# lacks TEXT PART: the opposite.
lacks() {
	[[ $1 != *"$2"* ]] || fail "unwanted: $2"$'\n'"in: $1"
}

# eventually CONDITION...: waits up to a minute for it. Never give it the behaviour under test.
eventually() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || fail "never happened: $*" || return
		sleep 0.02
	done
}

# has_lines COUNT PATTERN FILE: at least that many lines of the file match.
has_lines() {
	awk -v wanted="$1" -v pattern="$2" '$0 ~ pattern { n++ } END { exit n < wanted }' "$3" 2>/dev/null
}

# Copies standard input with `|` turned into tabs, so that fixtures are readable.
tabs() {
	tr '|' '\t'
}

# Prints a whole line stream whose body, with `|` for tabs, is standard input.
stream() {
	{ echo '#pd|1' && cat && echo '#end'; } | tabs
}

# fixture [ARGUMENT...]: runs the Python on standard input with t/tools/perfdata.py imported.
fixture() {
	"${PD_PYTHON:-python3}" -S -c "from perfdata import *; import sys; $(printf '\n%s' "$(cat)")" "$@"
}

# workload NAME [FLAG...]: compiles t/workloads/NAME.c into ./NAME, with frame pointers.
workload() {
	gcc -O1 -g -fno-omit-frame-pointer -pthread -o "$1" "$ROOT/t/workloads/$1.c" "${@:2}"
}

# on_terminal COMMAND...: runs it with a terminal for all three of its streams.
on_terminal() {
	script -qec "${*@Q}" /dev/null </dev/null
}

# t/run sets PD_NOT_LIVE for the tests that have no tag `live`.
must_be_live() {
	[[ ! ${PD_NOT_LIVE-} ]] || fail "put '# bats test_tags=live' above this test"
}

can_record() {
	[[ ! ${PD_NOT_LIVE-} ]] || return
	perf record -q -N --no-bpf-event -e cpu-clock -o "$PWD/probe.data" true 2>/dev/null
}

needs_recording() {
	must_be_live
	can_record || skip "perf cannot record here (see kernel.perf_event_paranoid)"
}

needs_root() {
	must_be_live
	((EUID == 0)) || skip "needs root"
}

# perf_record ARGUMENT...: perf record without its second-long search for BPF programs.
# New kernels refuse an ordinary user's call chains unless the kernel's part is left out.
perf_record() {
	must_be_live
	local allowed=()
	((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) < 2)) || allowed=(--user-callchains)
	perf record -q --no-bpf-event "${allowed[@]}" "$@"
}

# with_tracefs COMMAND...: runs it with tracefs mounted, leaving the machine's mounts alone.
with_tracefs() {
	unshare --mount sh -c '[ -d /sys/kernel/tracing/events ] ||
		mount -t tracefs nodev /sys/kernel/tracing && exec "$@"' - "$@"
}

needs_tracepoints() {
	must_be_live
	with_tracefs test -d /sys/kernel/tracing/events/syscalls 2>/dev/null ||
		skip "needs root and a kernel with syscall tracepoints"
}
