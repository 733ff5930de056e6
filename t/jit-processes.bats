# Whose generated code is it: reused pids, forks and containers, and the maps that pd-record keeps.
# shellcheck disable=SC2154,SC2016
# bats file_tags=live

setup_file() {
	load common
	enter_sandbox
	workload generate
}

setup() {
	load common
	enter_sandbox
	[[ $(uname -m) == x86_64 ]] || skip "the generated code is x86-64"
	needs_root
	needs_recording
	unshare -pfm --mount-proc true 2>/dev/null || skip "needs pid and mount namespaces"
	mkdir tmp bin
	cp "$BATS_FILE_TMPDIR/generate" "$PD_BUILD"/bin/pd-{record,cat} bin
}

teardown() {
	[[ ! ${box-} ]] || kill -9 "$box" 2>/dev/null || true
}

RECORD='pd-record -q -F 999 -e cpu-clock:u'
CONTAINER=(unshare -pfm --mount-proc --kill-child sh -c 'mount -t tmpfs none /tmp && exec "$@"' -)

# Runs a script on a "machine" with its own pids, whose /tmp is ./tmp. It has only relative paths.
on_own_machine() {
	PATH=bin:$PATH HOME=. unshare -pfm --mount-proc bash -ec "mount --bind tmp /tmp; $1"
}

# Of `pd-cat -F path,symbol` on standard input: the names in generated code, in order.
generated() {
	awk -F'\t' '$1 ~ /\.map$|memfd/ && $2 != last { printf "%s%s", n++ ? " " : "", last = $2 }'
}

names() {
	pd-cat -F path,symbol "$@" | generated
}

TWICE='for name in first second; do echo 499 >/proc/sys/kernel/ns_last_pid; generate $name; sleep 0.3; done'

@test "two processes with one pid each keep their own names, in a file and in a pipe" {
	on_own_machine "$RECORD -o data bash -c '$TWICE'; pd-cat -F path,symbol data >file
		$RECORD -N bash -c '$TWICE' | pd-cat -F path,symbol >pipe 2>said || [ \$? = 3 ]"
	same "$(generated <file)" 'first second'
	# A reader that lags finds the first map gone, and must say so.
	[[ $(generated <pipe) == 'first second' ]] || has "$(<said)" 'later process'
	has "$(generated <pipe)" second
}

@test "a reader that lags gives no names to the earlier process with a pid" {
	for recorder in "$RECORD -N" 'perf record -q -N --no-bpf-event -e cpu-clock:u -o -'; do
		on_own_machine "$recorder bash -c '${TWICE/sleep 0.3/true}' | cat >pipe
			gzip <pipe >pipe.gz; pd-cat -F path,symbol pipe.gz >out 2>said"
		same "$(generated <out)" '[unknown] second'
		has "$(<said)" 'a later process with that pid has overwritten it'
	done
}

@test "a later process with a pid is found far down a pipe, and when its records come out of order" {
	fixture <<-'EOF'
		for name, gap in ("far", 20_000), ("mixed", 0):
		    r = Recording()
		    r.event("e")
		    if not gap:
		        r.fork(500, 1, time=50_000)
		    r.mmap(500, 0x1000, 0x1000, "//anon", time=1)
		    for time in range(2, gap):
		        r.sample(1, pid=7, time=time)
		        if time % 1000 == 0:
		            r.round()
		    if gap:
		        r.fork(500, 1, time=50_000)
		    r.mmap(500, 0x2000, 0x1000, "//anon", time=50_001)
		    r.write(name, pipe=True)
	EOF
	for name in far mixed; do
		on_own_machine "touch /tmp/perf-500.map; gzip $name; pd-cat $name.gz >out"
		same "$(awk -F'\t' '$1 == "mmap" { print $6, substr($10, 1, 4) }' out | xargs)" '1000 0000 2000 -'
	done
}

@test "a map that may be of the program that a process went on to makes the result partial" {
	for pair in 0=3 5=0; do
		on_own_machine "echo '1000 10 f' >/tmp/perf-500.map; touch -d @1700000002 /tmp/perf-500.map"
		start=$((2 + ${pair%=*}))
		stream >in <<-END
			#info|hostname|$(uname -n)
			#info|wall_clock_offset|1700000000.000000000
			#exec|1.0|-|500|500
			mmap|1.0|-|500|500|1000|1000|0|u|-|/tmp/perf-500.map
			sample|1.5|-|500|500|cpu-clock|1|u|1000|one|-|-|-|-|-
			#exec|$start.0|-|500|500
			mmap|$start.0|-|500|500|1000|1000|0|u|-|/tmp/perf-500.map
			sample|$start.5|-|500|500|cpu-clock|1|u|1000|two|-|-|-|-|-
		END
		run "-${pair#*=}" on_own_machine 'pd-cat -F symbol in'
	done
}

@test "children that have one pid in turn each keep their own names, here and after an archive" {
	on_own_machine "$RECORD -o data generate parent turns"
	pd-archive -o archive data
	pd-archive -x --buildid-dir far archive
	pd-cat data >lines
	for input in data lines '--buildid-dir far data'; do
		# shellcheck disable=SC2086
		same "$(names --where 'pid == 500' $input)" 'first second_longer parent'
	done
	same "$(pd-buildids -H --missing --buildid-dir far data)" ''
}

@test "where no map was kept, the earlier process with a pid gets no names" {
	on_own_machine "$RECORD -N -o data bash -c '$TWICE'; pd-cat -F path,symbol data >out 2>said"
	same "$(generated <out)" '[unknown] second'
	has "$(<said)" 'a later process with that pid has overwritten it'
	on_own_machine "perf record -q -N --no-bpf-event -e cpu-clock:u -o data bash -c '$TWICE'
		pd-cat data >lines; pd-cat -q -F path,symbol lines >out"
	same "$(generated <out)" '[unknown] second'
}

@test "a process that writes no map does not get an earlier one's" {
	for keep in '' -N; do
		on_own_machine "next() { echo 499 >/proc/sys/kernel/ns_last_pid; generate \"\$1\"; true; }
			export -f next; next first; $RECORD $keep -o data bash -c 'next \"\"'
			pd-cat -F path,symbol data >out 2>said"
		same "$(generated <out)" '[unknown]'
		has "$(<said)" 'left by an earlier process'
	done
}

@test "a map that was written after its process ended makes the result partial" {
	on_own_machine "$RECORD -N -o data generate first; sleep 0.1; touch /tmp/*.map
		pd-cat -F path,symbol data >out 2>said || echo \$? >status"
	same "$(<status)" 3
	has "$(<said)" "its symbols may belong to a later process"
}

@test "a forked child's code has the child's names, here and after an archive" {
	on_own_machine "$RECORD -N -o data generate parent fork; pd-cat -F pid,symbol data >out
		$RECORD -o data generate parent fork"
	pd-archive -o archive data
	pd-archive -x --buildid-dir elsewhere archive
	pd-cat --buildid-dir elsewhere -F pid,symbol data >carried
	for file in out carried; do
		same "$(grep -E 'parent|child' $file | sort -un | cut -f2 | xargs)" 'parent child'
	done
}

@test "code in a memfd is named from the map, whoever recorded it" {
	for way in shared private; do
		on_own_machine "perf record -q -N --no-bpf-event -e cpu-clock:u -o data generate $way $way
			pd-cat -F path,symbol data >out"
		same "$(generated <out)" $way
		on_own_machine "$RECORD -o data generate $way $way"
		same "$(names data)" $way
	done
}

@test "a running container's map is found, though nothing was kept" {
	coproc "${CONTAINER[@]}" bin/generate inside stay 3>&-
	box=$COPROC_PID
	read -r _ <&"${COPROC[0]}"
	$RECORD -N -p "$(pgrep -P "$box")" --duration 0.2 -o data
	same "$(names data)" inside
}

@test "a container's names outlive it, and reach another machine by every route" {
	$RECORD -o file -- "${CONTAINER[@]}" bin/generate inside
	$RECORD -- "${CONTAINER[@]}" bin/generate inside | cat >pipe
	pd-cat file >lines
	pd-cat -b lines >rebuilt
	pd-cat -b pipe >repacked
	for route in file pipe lines rebuilt repacked; do
		same "$(names $route)" inside
		has "$(pd-buildids -H --missing --buildid-dir "far-$route" $route)" '.map'
		pd-archive -o archive $route
		pd-archive -x --buildid-dir "far-$route" archive
		same "$(names --strict --buildid-dir "far-$route" $route)" inside
		same "$(pd-buildids -H --missing --buildid-dir "far-$route" $route)" ''
	done
	same "$($RECORD -- "${CONTAINER[@]}" bin/generate inside | names)" inside
}

@test "each rotated file has its names" {
	coproc "${CONTAINER[@]}" bin/generate inside stay 3>&-
	box=$COPROC_PID
	read -r _ <&"${COPROC[0]}"
	$RECORD -p "$(pgrep -P "$box")" --duration 1.5 --switch-output=1s -o data
	kill -9 "$box"
	slices=(data.*)
	((${#slices[@]} > 1)) || fail "no rotation"
	for slice in "${slices[@]}"; do
		pd-archive -o archive "$slice"
		pd-archive -x --buildid-dir "far-$slice" archive
		same "$(names --buildid-dir "far-$slice" "$slice")" inside
	done
}

@test "a runtime that wrote no map leaves nothing missing from an archive" {
	on_own_machine "$RECORD -o data generate ''"
	run -0 pd-archive -o archive data
	pd-archive -x --buildid-dir far archive
	same "$(pd-buildids -H --missing --buildid-dir far data)" ''
}

SCRIPT='function hotLoop(n) { let x = 0; for (let i = 0; i < n; i++) x = (x * 31 + i) | 0; return x }
	for (let i = 0; i < 1000; i++) hotLoop(100000)'

@test "node's jitdump outlives its container" {
	$RECORD -k mono -o data -- "${CONTAINER[@]}" \
		sh -c 'cd /tmp && exec node --perf-prof --no-turbo-inlining -e "$0"' "$SCRIPT"
	has "$(names data)" hotLoop
}

@test "the output of perf inject --jit is named" {
	for perf in perf ${NEWEST_PERF-}; do
		$perf record -q -N --no-bpf-event -k mono -e cpu-clock:u -o raw \
			node --perf-prof --no-turbo-inlining -e "$SCRIPT"
		$perf inject --jit -f -i raw -o data
		run -0 --separate-stderr pd-hist --top 1 -s symbol,dso --where 'symbol ~ "hotLoop"' data
		has "$output" jitted-
		lacks "$stderr" jitted-
		rm data
	done
}

@test "the advice for unnamed code fits the runtime" {
	for pair in libjvm.so=DumpPerfMapAtExit libcoreclr.so=DOTNET_PerfMapEnabled node=--perf-basic-prof \
		'python3.13=-X perf' 'other=have the runtime write one'; do
		stream >in <<-END
			#info|hostname|$(uname -n)
			mmap|1.0|-|4194305|4194305|f000|1000|0|u|-|/opt/${pair%%=*}
			mmap|1.0|-|4194305|4194305|1000|1000|0|u|-|/tmp/perf-4194305.map
			sample|2.0|-|4194305|4194305|cpu-clock|1|u|1000|x|-|-|-|-|-
		END
		run -0 --separate-stderr pd-resolve in
		has "$stderr" "${pair#*=}"
		[[ $pair == node=* ]] || lacks "$stderr" node
	done
}

@test "the search for a reused pid does not make a system call for each page" {
	command -v strace >/dev/null || skip "strace is not installed"
	fixture <<-'EOF'
		r = Recording()
		r.event("cpu-clock")
		r.mmap(5, 0x1000, 0x1000, "//anon", time=1)
		for time in range(2, 40000):
		    r.sample(0x1000, pid=5, time=time)
		    if time % 100 == 0:
		        r.round()
		r.write("jit.data")
	EOF
	strace -f -qq -e trace=madvise -o calls env ASAN_OPTIONS=detect_leaks=0 pd-cat jit.data >lines
	same "$(grep -c ^sample lines)" 39998
	(($(wc -l <calls) < $(wc -c <jit.data) / 4096 / 4)) || fail "$(wc -l <calls) calls"
}
