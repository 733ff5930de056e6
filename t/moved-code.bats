# Code that a program has copied to memory with no file, as for huge pages.
# shellcheck disable=SC2154
# bats file_tags=live

setup_file() {
	load record
	enter_sandbox
	needs_recording
	workload moves -fomit-frame-pointer
	workload moves -shared -fPIC -o lib.so
}

setup() {
	load record
	enter_sandbox
	cp "$BATS_FILE_TMPDIR"/{moves,lib.so} .
}

teardown() {
	kill_background
}

# top FIELDS FILE: the commonest values.
top() {
	pd-cat -q -F "$1" "$2" | sort | uniq -c | sort -rn | awk 'NR == 1 { $1 = ""; print substr($0, 2) }'
}

# attach RECORDER ARGUMENT...: records a `moves` that has moved.
attach() {
	rm -f said input
	mkfifo input
	background sh -c 'exec ./moves "$@" <>input >said' - "${@:2}"
	eventually test -s said
	$1 -N -e cpu-clock:u -o data -p $! sleep 0.3
	kill_background
}

@test "a program's own code keeps its names, lines and stacks, by either recorder" {
	for how in remap fixed; do
		pd-record -q -F 500 -e cpu-clock:u --call-graph dwarf -o ours ./moves $how </dev/null
		perf_record -N -F 500 -e cpu-clock:u --call-graph dwarf -o theirs ./moves $how </dev/null
		pd-cat -o as-lines theirs
		pd-cat -b -o copy theirs
		for file in ours theirs as-lines copy; do
			same "$(top dso,symbol $file)" 'moves churn'
			has "$(top srcline $file)" moves.c:
			has "$(top stack $file)" ';main;churn'
		done
	done
}

@test "pd-record knows a library's code by its bytes, and tells perf too" {
	for how in remap all; do
		pd-record -q -e cpu-clock:u -o data ./moves $how ./lib.so < <(sleep 1)
		same "$(top dso,symbol data)" 'lib.so churn'
		(($(perf_count data churn) > 0)) || fail "perf has no name"
	done
}

@test "code that was moved before pd-record attached" {
	attach 'pd-record -q' remap
	same "$(top dso,symbol data)" 'moves churn'
	attach 'pd-record -q' all ./lib.so
	same "$(top dso,symbol data)" 'lib.so churn'
}

@test "code that was moved before perf attached, if some of the file is left on both sides" {
	attach perf_record remap
	same "$(top dso,symbol data)" 'moves churn'
	pd-cat -o as-lines data
	same "$(top dso,symbol as-lines)" 'moves churn'
}

@test "generated code never gets the names of what was there before" {
	pd-record -q -e cpu-clock:u -o ours ./moves generate ./lib.so < <(sleep 0.5)
	pd-record -q -e cpu-clock:u -o over-program ./moves generate < <(sleep 1)
	perf_record -N -e cpu-clock:u -o theirs ./moves generate ./lib.so </dev/null
	attach 'pd-record -q' generate
	for file in ours over-program theirs data; do
		same "$(top symbol $file)" '[unknown]'
		has "$(top dso $file)" '[JIT]'
	done
}

@test "in perf's recording, a library's code counts as moved only in whole huge pages, by mremap" {
	fixture <<-'EOF'
		r = Recording()
		r.event("e")
		r.comm(7, "app", exec=True, time=1)
		r.mmap(7, 0x1000, 0x1000, "/app", time=1)
		r.mmap(7, 0x1ff000, 0x802000, "/lib.so", time=2)
		for start, length, made_at in (2 << 20, 2 << 20, 1 << 30), (4 << 20, 2 << 20, 4 << 20), (6 << 20, 4096, 1 << 30):
		    r.mmap(7, start, length, "//anon", offset=made_at, time=3)
		    r.sample(start, pid=7, time=3)
		r.write("data")
	EOF
	same "$(pd-cat -q -F path data | xargs)" '/lib.so /tmp/perf-7.map /tmp/perf-7.map'
}

@test "in perf's recording, small pages over a program that generates code are not taken for a copy" {
	fixture <<-'EOF'
		r = Recording()
		r.event("e")
		# The mapping that comes first, and the length of the one over the program.
		for pid, (path, size, length) in enumerate([("//anon", 0x8000, 0x1000), ("/jit-8.dump", 0x1000, 0x1000),
		                                            ("//anon", 0x1000, 0x1000), ("//anon", 0x8000, 2 << 20)], 7):
		    r.comm(pid, "app", exec=True, time=1)
		    r.mmap(pid, 2 << 20, 4 << 20, "/app", time=1)
		    r.mmap(pid, 1 << 30, size, path, time=2)
		    r.mmap(pid, 2 << 20, length, "//anon", time=3)
		    r.sample(2 << 20, pid=pid, time=4)
		r.write("data")
	EOF
	same "$(pd-cat -q -F path data | xargs)" '/tmp/perf-7.map /tmp/perf-8.map /app /app'
}
