# The newest perf reads all that we write, and has nothing to say of it. NEWEST_PERF names it.
# shellcheck disable=SC2154,SC2016
# bats file_tags=live

setup() {
	load record
	enter_sandbox
	[[ -x ${NEWEST_PERF-} ]] || skip "NEWEST_PERF does not name a perf"
	needs_recording
}

WORK='i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done'

# all_read FILE [STATUS]: both perfs count as many samples as pd, whose status that is.
all_read() {
	local perf count
	run "-${2:-0}" --separate-stderr pd-cat -F ip "$1"
	count=${#lines[@]}
	((count > 0)) || fail "$1 has no samples"
	for perf in "$NEWEST_PERF" perf; do
		run -0 --separate-stderr "$perf" script -i "$1" -G -F tid
		same "$1 ${#lines[@]}$stderr" "$1 $count"
	done
	run -0 --separate-stderr "$NEWEST_PERF" report -i "$1" --stdio --header -s comm
	same "$1$stderr" "$1"
}

@test "files and pipes, recorded and rewritten" {
	pd-record -q -N -g -e cpu-clock -o file sh -c "$WORK"
	pd-record -q -N -z -e cpu-clock,page-faults sh -c "$WORK" | cat >pipe
	pd-resolve -q -b file | cat >resolved-pipe
	pd-cat pipe | pd-cat -b -o from-lines
	for file in file pipe resolved-pipe from-lines; do
		all_read "$file"
	done
	run -0 --separate-stderr "$NEWEST_PERF" script -i - -F tid < <(cat pipe)
	same "$stderr" ''
}

@test "what the newest perf recorded, rewritten" {
	"$NEWEST_PERF" record -q -N --no-bpf-event -e cpu-clock:u -o theirs sh -c "$WORK"
	pd-cat -b theirs | cat >pipe
	pd-cat -b -o file theirs
	all_read pipe
	all_read file
}

# killed COMMAND...: the recorder is killed once it has made several checkpoints and is at rest.
killed() {
	run -137 "$@" -q -N -o killed sh -c "$WORK; sleep 0.6; $WORK; sleep 1.5; kill -9 \$PPID"
}

@test "the file of a compressing recorder that was killed" {
	killed pd-record -z -e cpu-clock:u
	all_read killed 3
}

@test "the file of a tracepoint's recorder that was killed" {
	needs_tracepoints
	killed with_tracefs pd-record -e syscalls:sys_enter_execve
	all_read killed 3
}

@test "tables of earlier checkpoints are passed over" {
	pd-record -q -N -z -e cpu-clock:u -o whole sh -c "$WORK; sleep 0.7; cp whole early; $WORK; sleep 0.7"
	all_read whole
	# As if the header had not been written since, and so neither the marker over its table.
	cp whole stale
	dd if=early of=stale conv=notrunc status=none
	run -3 --separate-stderr pd-cat -F ip early
	local early=${#lines[@]}
	run --separate-stderr pd-cat -F ip stale
	((status == 0 || status == 3 && ${#lines[@]} > early)) || fail "$status: $stderr"
	same "$output" "$(pd-cat -F ip whole)"
}
