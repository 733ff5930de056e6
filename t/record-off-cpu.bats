#!/usr/bin/env bats
# pd-record --off-cpu and --switch-events, on a program whose sleeps are known.
# shellcheck disable=SC2016,SC2154
# bats file_tags=live

load record

setup_file() {
	enter_sandbox
	needs_recording
	workload sleeps
}

setup() {
	enter_sandbox
	cp "$BATS_FILE_TMPDIR/sleeps" .
}

teardown() {
	kill_background
	[[ ! -d ${cgroup:-} ]] || eventually rmdir "$cgroup"
}

# total EVENT CONDITION FILE...: the nanoseconds of the samples that meet it.
total() {
	pd-hist -q -e "$1" --where "$2" -s comm --format tsv "${@:3}" | awk -F'\t' 'NR > 1 { sum += $4 } END { printf "%.0f\n", sum }'
}

# near ACTUAL EXPECTED PERCENT
near() {
	(($2 > 0 && ($1 > $2 ? $1 - $2 : $2 - $1) * 100 <= $2 * $3)) || fail "$1 is not within $3% of $2"
}

# From the first exec to the exit of the first thread.
lifetime() {
	pd-cat -q "$1" | awk -F'\t' '$1 == "#exec" && !start { start = $2 } $1 == "exit" && $4 == $5 { end = $2 }
		END { printf "%.0f\n", (end - start) * 1e9 }'
}

start_sleeping() {
	background "$@" ./sleeps 0 2>stage
	target=$!
	eventually grep -q ready stage
	eventually lacks_runners
}

lacks_runners() {
	[[ $(cat /proc/"$target"/task/*/stat) != *') R '* ]]
}

@test "the naps are found under their stacks, of either kind, and wall is the thread's life" {
	needs_root
	for stacks in fp:nap dwarf:doze; do
		slept=$(pd-record -q --off-cpu --call-graph "${stacks%:*}" -o f -- ./sleeps 10)
		near "$(total off-cpu "comm == \"napper\" && stack ~ /;${stacks#*:};/" f)" "$slept" 5
		same "$(pd-cat -F state --where 'comm == "napper" && state == "blocked" && stack ~ /;nap;/' f | wc -l)" 10
		near "$(total wall 'tid == pid' f)" "$(lifetime f)" 2
		(($(total off-cpu 'stack ~ /hang/' f) > slept / 2))
		perf script -i f -F comm,event,ip,sym >by-perf
		has "$(<by-perf)" off-cpu-start
	done
}

@test "waits survive a pipe, lines, -b and totals" {
	needs_root
	pd-record -q --off-cpu --call-graph dwarf -z -- ./sleeps 3 2>/dev/null | cat >f
	report=(pd-hist -q -e wall -s "comm,state,stack" --format tsv)
	expected=$("${report[@]}" f)
	has "$expected" "nap;doze"
	same "$(pd-cat f | "${report[@]}")" "$expected"
	same "$(pd-cat f | pd-resolve -q | "${report[@]}")" "$expected"
	same "$(pd-cat -q -b f | "${report[@]}")" "$expected"
	same "$(pd-resolve -q -b f | "${report[@]}")" "$expected"
	same "$(pd-hist -q -e wall -s comm,state,stack --format lines f | "${report[@]}")" "$expected"
}

@test "threads that sleep throughout count, with no stack, for each kind of target" {
	needs_root
	start_sleeping taskset -c 0
	for targets in "-p $target" "-t $target" -a "-C 0"; do
		# shellcheck disable=SC2086 # an option and its value
		pd-record -q -N --off-cpu $targets --duration 300ms -o f
		waited=$(total wall "tid == $target && symbol == \"[blocked]\"" f)
		((waited >= 300000000 && waited < 30000000000))
		[[ $targets == -t* ]] && expected=0 || expected=$waited
		same "$(total wall "pid == $target && tid != pid" f)" "$expected"
	done
}

@test "-G counts the threads of that cgroup alone" {
	needs_root
	needs_cgroup
	start_sleeping
	echo "$target" >"$cgroup/cgroup.procs"
	pd-record -q -N --off-cpu -G "$cgroup" --duration 200ms -o f
	same "$(pd-cat -F comm,state f | sort | xargs)" "hung blocked napper blocked"
}

@test "a wait that spans slices is cut at each, and keeps its stack" {
	needs_root
	pd-record -q --off-cpu --switch-output=150ms -o whole -- ./sleeps 20 >slept
	slices=(whole.*)
	((${#slices[@]} >= 3))
	(($(total off-cpu 'stack ~ /hang/' "${slices[1]}") > 0))
	near "$(total off-cpu 'stack ~ /;nap;/' "${slices[@]}")" "$(<slept)" 5
	pd-cat "${slices[@]}" >lines
	near "$(total wall 'tid == pid' "${slices[@]}")" "$(lifetime lines)" 2
}

@test "a delay is left out of the waits, and a stack from before it is kept" {
	needs_root
	background pd-record -q --off-cpu -D 1s --duration 300ms -o f -- ./sleeps 0
	wait $!
	hung=$(total wall 'comm == "hung"' f)
	same "$(total wall 'stack ~ /hang/' f)" "$hung"
	born=$(pd-cat f | awk -F'\t' '$1 == "fork" { print $2 }')
	life=$(pd-cat -F time --where 'comm == "hung"' f | awk -v born="$born" 'END { printf "%.0f", ($1 - born) * 1e9 }')
	((hung > 0 && hung < life - 100000000))
}

@test "an ordinary user gets exact times with no stacks, and is told" {
	(($(</proc/sys/kernel/perf_event_paranoid) == 2)) || skip "kernel.perf_event_paranoid is not 2"
	run -0 --separate-stderr as_user ./pd-record -N --off-cpu -o f -- ./sleeps 10
	has "$stderr" "waits will have no stacks"
	# With no stacks, the naps cannot be told from its other waits. It also works for 50 ms.
	blocked=$(total off-cpu 'comm == "napper" && symbol == "[blocked]"' f)
	((blocked > 190000000 && blocked < $(lifetime f) - 45000000))
	near "$(total wall 'tid == pid' f)" "$(lifetime f)" 2
}

@test "--switch-events gives the lines that perf sees, and perf's own recording gives waits" {
	needs_root
	pd-record -q --switch-events -o f -- ./sleeps 3
	same "$(pd-cat f | grep -c '^switch.*blocked')" \
		"$(perf script -i f --show-switch-events | grep 'PERF_RECORD_SWITCH OUT' | grep -vc preempt)"
	lacks "$(pd-hist f)" off-cpu
	slept=$(perf_record --switch-events -g -e cpu-clock -e cs/period=1/ -o f -- ./sleeps 10)
	near "$(total off-cpu 'stack ~ /;nap;/' f)" "$slept" 5
	near "$(total wall 'tid == pid' f)" "$(lifetime f)" 2
}

@test "a process that is born and falls asleep while the recorder starts has its wait" {
	needs_root
	background sh -c 'for i in $(seq 150); do sleep 2 & sleep 0.002; done; wait'
	pd-record -q -N --off-cpu -a --duration 200ms -o f
	pd-cat -q f >lines
	awk -F'\t' -v parent=$! '$1 == "switch" && !start { start = $2 }
		$1 == "fork" && $6 == parent { born[$5] = $2 }
		$1 == "exit" || $1 == "sample" { seen[$5] }
		END { for (tid in born) if (born[tid] < start && !(tid in seen)) print tid }' lines >missed
	# One may still come in the moment that it takes to start the counters.
	(($(wc -l <missed) <= 1)) || fail "no waits for $(xargs <missed)"
}

# The second shows that the first has been made readable.
has_two_notes() {
	(($(grep -aos off_cpu_until f | wc -l || true) >= 2))
}

@test "a hang shows though the recorder was killed" {
	start_sleeping
	background pd-record -q -N --off-cpu -p "$target" -o f
	eventually has_two_notes
	kill -KILL $!
	run -3 --separate-stderr pd-hist -e off-cpu --where 'comm == "hung"' -s state --format tsv f
	(($(tail -n 1 <<<"$output" | cut -f 4) > 100000000))
}
