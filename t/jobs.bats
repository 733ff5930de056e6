# Several threads give the same bytes as one. `make test-threads` runs this under ThreadSanitizer.
# bats file_tags=slow

# Long stretches of samples from three CPUs, with all that a thread cannot deal with by itself
# scattered among them. `expected` gets the samples and the period of each event and command.
setup_file() {
	load common
	enter_sandbox
	workload spin -no-pie -gz
	fixture "$PWD/spin" "$(readelf -n spin | awk '/Build ID/ { print $3 }')" <<-'EOF'
		import collections, random
		random.seed(1)
		TEXT, PROGRAM, MISSING, NOWHERE = 0xFFFFFFFF81000000, 0x401000, 0x7000000, 0x9000000
		with open("kallsyms", "w") as table:
		    table.write(f"{TEXT:x} T _text\n")
		    table.writelines(f"{TEXT + 200 * n:x} T kernel_{n}\n" for n in range(1, 3000))
		r = Recording()
		events = [r.event(name, ids=[n + 1], config=n, sample_type=BASIC | CPU | CALLCHAIN)
		          for n, name in enumerate(["cpu-clock", "page-faults"])]
		r.mmap(-1, TEXT, 0x1000000, "[kernel.kallsyms]_text", TEXT, KERNEL, build_id=20 * "ab")
		for pid in 10, 20, 30:
		    r.comm(pid, f"before{pid}")
		    r.mmap(pid, PROGRAM, 0x1000, sys.argv[1], offset=0x1000, build_id=sys.argv[2])
		    r.mmap(pid, MISSING, 0x4000, "/gone/lib.so")

		def user():
		    return random.choices([PROGRAM + 0x100, MISSING, NOWHERE], [90, 7, 3])[0] + random.randrange(256)

		sums, PER_ROUND, RENAMED = collections.Counter(), 3000, 150001
		for start in range(10, 240000, 10 * PER_ROUND):
		    for cpu in range(3):
		        for n, time in enumerate(range(start + cpu, start + 10 * PER_ROUND, 10)):
		            pid, event, period = 10 * (cpu + 1), events[n % 7 == 0], 1 + n % 5
		            if cpu == 0 and time == RENAMED + 9:
		                r.comm(20, "after", time=RENAMED - 1)
		                r.mmap(30, PROGRAM, 0x1000, "/gone/other", time=RENAMED - 1)
		            chain = [USER_MARK] + [user() for _ in range(1 + n % 4)]
		            if n % 3 == 0:
		                chain = [KERNEL_MARK, TEXT + int(200 * random.expovariate(1 / 200))] + chain
		            at = r.sample(chain[1], pid=pid, time=time, period=period, cpu=cpu, event=event,
		                          chain=chain, mode=USER if n % 3 else KERNEL,
		                          id=99 if time == 100010 else None)
		            if time == 200012:
		                r.records[at] = r.framed(9, r.records[at][8:-8], USER)
		            elif time != 100010:
		                comm = "after" if pid == 20 and time >= RENAMED else f"before{pid}"
		                sums[event.name, comm, "samples"] += 1
		                sums[event.name, comm, "period"] += period
		    r.round()
		r.write("mixed.data")
		r.write("piped.data", True)
		with open("expected", "w") as expected:
		    for event, comm in sorted({key[:2] for key in sums}):
		        print(event, comm, sums[event, comm, "samples"], sums[event, comm, "period"], file=expected)
	EOF
}

setup() {
	load common
	load jobs
	enter_sandbox_for_threads
	ln -s "$BATS_FILE_TMPDIR"/{mixed.data,piped.data,kallsyms,expected} .
}

threads_started() {
	local status=0
	strace -f -qq -e trace=clone,clone3 -o calls env ASAN_OPTIONS=detect_leaks=0 "$@" >/dev/null 2>&1 || status=$?
	[[ $status == [03] ]] || fail "$* failed"
	awk '/CLONE_THREAD/ { count++ } END { print count + 0 }' calls
}

@test "every sample is counted once, under the name that its thread had then" {
	for jobs in 1 3; do
		run -3 --separate-stderr pd-hist -j "$jobs" -s comm --format tsv mixed.data
		same "$(awk 'NR > 1 { print $1, $5, $3, $4 }' <<<"$output" | sort)" "$(<expected)"
		has "$stderr" "has an id that belongs to no event"
		has "$stderr" "is shorter than its event requires"
	done
}

@test "reports are the same for any number of threads" {
	local -a report=(pd-hist -v --kallsyms kallsyms mixed.data)
	alike 3 "${report[@]}"
	alike 3 "${report[@]}" -e page-faults -s tid,cpu,mode,dso,symbol
	alike 3 "${report[@]}" -s srcline
	alike 3 "${report[@]}" --children
	alike 3 "${report[@]}" -g -s dso
	alike 3 "${report[@]}" --children -g
	alike 3 "${report[@]}" --children -g -s dso --call-graph callee
	alike 3 "${report[@]}" --format folded --inline
	alike 3 "${report[@]}" --format folded --max-stack 2 mixed.data piped.data
}

@test "a stored table of the kernel's, which is read ahead, serves or fails as any other" {
	load symbols
	local id
	id=$(printf 'ab%.0s' {1..20})
	cache kallsyms kallsyms "$id"
	alike 3 pd-hist -v mixed.data
	has "$(<2.out)" kernel_1
	same "$(grep -c 'read for kernel symbols' 2.err)" 1
	alike 3 pd-hist -v --where 'mode == "u"' mixed.data
	lacks "$(<2.err)" 'read for kernel symbols'
	echo nonsense >>".debug/cached/$id/kallsyms"
	alike 3 pd-hist -v mixed.data
	has "$(<2.err)" 'kallsyms:3001: not a line of /proc/kallsyms'
}

@test "pprof that is written in many parts has every sample, under its thread's name then" {
	run -3 pd-cat -j 3 --format pprof --kallsyms kallsyms -o out.pb.gz mixed.data
	same "$(pd-hist -q -s comm --format tsv out.pb.gz | awk 'NR > 1 { print $1, $5, $3, $4 }' | sort)" "$(<expected)"
}

@test "lines, flame graphs, pprof and listings are the same for any number of threads" {
	alike 3 pd-cat mixed.data
	alike 3 pd-flame --kallsyms kallsyms mixed.data
	alike 3 pd-cat --format pprof --kallsyms kallsyms mixed.data
	alike 3 pd-annotate --asm -S hot,cold mixed.data
	outcome one pd-resolve -j 1 --kallsyms kallsyms mixed.data
	outcome several pd-resolve -j 5 --kallsyms kallsyms mixed.data
	cmp one.out several.out
	diff one.err several.err
	same "$(grep -c '^sample' several.out)" 71998
}

@test "compressed, piped and truncated inputs are the same for any number of threads" {
	gzip -1 <piped.data >piped.data.gz
	head -c 5000001 piped.data >truncated.data
	for input in piped.data.gz truncated.data; do
		alike 3 pd-hist --children --kallsyms kallsyms "$input"
		alike 3 pd-cat "$input"
	done
	# shellcheck disable=SC2016 # for the inner shell
	local -a piped=(bash -o pipefail -c 'cat piped.data | "$@"' -)
	alike 3 "${piped[@]}" pd-hist --format folded --kallsyms kallsyms
	alike 3 "${piped[@]}" pd-cat
}

@test "--jobs, PD_JOBS and the affinity mask bound the threads" {
	[[ $(ldd "$PD_BUILD/bin/pd-cat") != *tsan* ]] || skip "the sanitizer starts a thread of its own"
	local cpu
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	same "$(threads_started pd-flame -j 1 mixed.data)" 0
	same "$(threads_started pd-hist -j 2 mixed.data)" 1
	same "$(threads_started PD_JOBS=2 pd-cat --format pprof mixed.data)" 1
	same "$(threads_started PD_JOBS=2 pd-cat -j 1 mixed.data)" 0
	same "$(threads_started taskset -c "$cpu" pd-hist --format folded mixed.data)" 0
}

# Each madvise is held up, and strace lists calls as they end.
@test "the pages of each input are given back, before it is unmapped" {
	local jobs size
	size=$(stat -Lc %s mixed.data)
	for jobs in 1 3; do
		run -3 strace -f -qq -e trace=munmap,madvise -e raw=all -e status=successful \
			-e inject=madvise:delay_enter=50ms -o calls env ASAN_OPTIONS=detect_leaks=0 pd-hist -j "$jobs" mixed.data mixed.data
		run -0 python3 - "$size" <<-'EOF'
			import re, sys
			size, DONTNEED, ranges = int(sys.argv[1]), 4, []
			for name, arguments in re.findall(r"(munmap|madvise)\(([0-9a-fx, ]+)", open("calls").read()):
			    start, length, *advice = (int(word, 16) for word in arguments.replace(",", " ").split())
			    if advice == [DONTNEED]:
			        ranges.append((start, length))
			    elif name == "munmap" and length == size:
			        pages = {page for at, given in ranges if start <= at < start + size
			                 for page in range(at, at + given, 4096)}
			        print(round(4096 * len(pages) / size, 1))
			        ranges = []
		EOF
		same "$output" $'1.0\n1.0'
	done
}

@test "source lines are the same when memory is too crowded to hold the input" {
	local jobs
	outcome roomy pd-resolve --inline --srcline --kallsyms kallsyms --jobs 1 mixed.data
	grep -q 'srcline=/' roomy.out
	seq -f 'ffffffffa%07.0f t a_symbol_that_no_sample_hits' 1000000 | cat kallsyms - >large
	for jobs in 1 3; do
		outcome crowded pd-resolve --inline --srcline --kallsyms large --jobs "$jobs" mixed.data
		cmp roomy.out crowded.out
		sed s/large/kallsyms/ crowded.err | diff roomy.err -
	done
}

@test "a thread that starts on another CPU may then run on all" {
	(($(nproc) > 1)) || skip "needs two CPUs"
	run -3 strace -f -qq -e trace=sched_getaffinity,sched_setaffinity -o calls env ASAN_OPTIONS=detect_leaks=0 pd-hist -j 2 mixed.data
	local allowed first last
	allowed=$(grep -m 1 getaffinity calls | grep -o '\[[0-9 ]*[0-9]')
	first=$(grep -m 1 setaffinity calls | grep -o '\[[0-9 ]*[0-9]')
	last=$(grep setaffinity calls | tail -n 1 | grep -o '\[[0-9 ]*[0-9]')
	[[ $first != "$allowed" ]] || fail "it started on any CPU"
	same "$last" "$allowed"
}

@test "a command in a pipeline is scheduled as a batch job, unless it was given a policy" {
	export ASAN_OPTIONS=detect_leaks=0
	local watch=(strace -qq -e trace=sched_setscheduler -o calls)
	run -3 chrt --other 0 "${watch[@]}" pd-hist mixed.data
	has "$(< calls)" "SCHED_BATCH"
	run -3 chrt --idle 0 "${watch[@]}" pd-hist mixed.data
	same "$(< calls)" ""
	chrt --other 0 "${watch[@]}" pd-hist mixed.data < /dev/null &> /dev/null || same $? 3
	same "$(< calls)" ""
}

@test "threads do not use up a limited address space" {
	[[ $(ldd "$PD_BUILD/bin/pd-cat") != *[at]san* ]] || skip "the sanitizer reserves far more"
	same "$(threads_started prlimit --as=600000000 pd-flame -j 16 mixed.data)" 0
	same "$(threads_started prlimit --as=1500000000 pd-flame -j 16 mixed.data)" 1
}

@test "a number of jobs that is none is bad usage" {
	run -2 pd-hist -j 0 mixed.data
	same "$output" "pd-hist: --jobs: '0' is not a whole number from 1 to 1024"
	PD_JOBS=many run -2 pd-cat mixed.data
	same "$output" "pd-cat: PD_JOBS: 'many' is not a whole number from 1 to 1024"
}

# bats test_tags=live
@test "copied stacks, and their archive, are the same for any number of threads" {
	needs_recording
	gcc -O2 -g -o spin "$ROOT/t/workloads/spin.c"
	perf_record -e cpu-clock:u -c 250000 --call-graph dwarf,2048 -o dwarf.data ./spin 1
	alike 0 pd-hist --format folded --inline dwarf.data dwarf.data
	alike 0 pd-hist --children -g dwarf.data
	pd-archive -j 1 dwarf.data >one.tar.gz
	pd-archive -j 3 dwarf.data >several.tar.gz
	cmp one.tar.gz several.tar.gz
}
