# The fields `argv` and `ppid`.
# bats file_tags=live
# shellcheck disable=SC2016

load record

setup_file() {
	build_workloads
}

setup() {
	enter_with_workloads
}

teardown() {
	kill_background
}

values() {
	pd-cat -F "$1" "$2" | grep -v '^#' | sort -u
}

# Works until it is sampled, and then until the file $UNTIL, or `enough`, is there.
BUSY='echo $$ >>background; i=0
while [ $i -lt 20000 ] || [ ! -e "${UNTIL:-enough}" ]; do i=$((i + 1)); done'

# The recorder reads a program's arguments when it sees it start, so the program must last until then.
has_seen_starts() {
	pd-cat -q a.data >so-far 2>/dev/null || true # the recording has no end yet
	has_lines "$1" '^#exec' so-far
}

@test "each program has its own arguments and its parent, by every route" {
	echo "$BUSY" >busy
	background pd-record -q --argv -e cpu-clock -o - -- \
		sh -c 'echo $$ >top; UNTIL=next sh busy one; sh busy "t	wo"; :' >a.data
	eventually has_seen_starts 2
	touch next
	eventually has_seen_starts 3
	touch enough
	wait $!
	pd-cat a.data >lines
	pd-cat -b -o copied.data a.data
	pd-cat -b -o made.data lines
	pd-resolve -b -o resolved.data a.data
	pd-hist --format lines -s ppid,argv a.data >totals
	for route in a.data lines copied.data made.data resolved.data totals; do
		same "$(values ppid,argv "$route" | grep '	sh busy')" "$(<top)	sh busy one
$(<top)	sh busy t\\two"
	done
	for reader in perf ${NEWEST_PERF-}; do
		same "$("$reader" script -i a.data -F comm | wc -l)" "$(grep -c ^sample lines)"
	done
}

@test "arguments are not kept unless asked for" {
	touch enough
	echo "$BUSY" >busy
	echo 'sh busy hunter2' >start
	pd-record -q -e cpu-clock -o a.data sh start
	lacks "$(strings a.data)" hunter2
	run -3 pd-hist -s argv a.data
	has "$output" "record with pd-record --argv"
}

@test "a program that is gone gets none, not those of the next in its process" {
	echo "$BUSY" >busy
	echo 'kill -STOP $PPID; exec env sh second' >first
	echo 'kill -CONT $PPID; . ./busy' >second
	background pd-record --argv -e cpu-clock -o a.data sh first 2>said
	eventually has_seen_starts 3
	touch enough
	wait $!
	has "$(<said)" "programs ended before their arguments could be read"
	same "$(pd-cat a.data | awk -F '\t' '$1 == "comm" && $6 == "env" { print NF }')" 6
	has "$(values argv a.data)" "sh second"
}

@test "a process that is attached to has both in every slice" {
	echo "touch started; $BUSY" >busy
	background sh busy attached
	local pid=$!
	eventually test -e started
	pd-record -q --argv -e cpu-clock -p $pid --switch-output=0.2s -o s.data -- sleep 0.7
	local slices=(s.data.*)
	for slice in "${slices[@]:0:2}"; do
		same "$(values ppid,argv "$slice")" "$BASHPID	sh busy attached"
	done
}
