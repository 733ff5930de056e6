# -b: perf reads what pd-cat, pd-filter and pd-resolve write, and so does pd.

setup_file() {
	load common
	enter_sandbox
	can_record || return 0
	workload spin
	perf_record -e cpu-clock/period=500000/ -e page-faults/period=1/ -g -o perf.data -- ./spin
	perf_record -e cpu-clock -c 500000 --call-graph dwarf -o dwarf.data -- ./spin 0.5
}

setup() {
	load common
	enter_sandbox
	MADE=$BATS_FILE_TMPDIR
	export PERF_BUILDID_DIR=$MADE/.debug
}

# Every sample with its stack, as perf sees it. Any complaint is part of the answer.
perf_view() {
	perf script -i "$1" --no-inline --ns -F comm,tid,time,event,period,ip,sym,dso 2>&1
}

perf_rows() {
	perf report -i "$1" --stdio --no-children -g none -F sample,period,comm,dso,sym 2>&1 |
		grep -v '^#\|^$' | tr -s ' ' | sort
}

# bats test_tags=live
@test "perf sees the same samples, rows and build-ids in both layouts" {
	needs_recording
	pd-cat -b -o file.data "$MADE/perf.data"
	pd-cat -b "$MADE/perf.data" | cat >pipe.data
	same "$(od -An -j8 -N8 -tu8 file.data | xargs) $(od -An -j8 -N8 -tu8 pipe.data | xargs)" "104 16"
	has "$(perf_view "$MADE/perf.data")" " hot ("
	for layout in file pipe; do
		same "$(perf_view $layout.data)" "$(perf_view "$MADE/perf.data")"
		same "$(perf_rows $layout.data)" "$(perf_rows "$MADE/perf.data")"
		same "$(perf buildid-list -H -i $layout.data | sort)" \
			"$(perf buildid-list -H -i "$MADE/perf.data" | sort)"
	done
	same "$(pd-cat -b "$MADE/perf.data" | perf_view -)" "$(perf_view "$MADE/perf.data")"
	same "$(stat -c %a file.data)" 600
	same "$(perf script -i file.data --time 10%/2 -G -F time)" "$(perf script -i "$MADE/perf.data" --time 10%/2 -G -F time)"
}

# bats test_tags=live
@test "perf sees the same after a trip through lines" {
	needs_recording
	for command in pd-cat pd-resolve; do
		$command -q "$MADE/perf.data" | pd-cat -b -o back.data
		same "$(perf_view back.data)" "$(perf_view "$MADE/perf.data")"
		same "$(pd-resolve -q back.data | grep ^sample)" "$(pd-resolve -q "$MADE/perf.data" | grep ^sample)"
	done
}

# bats test_tags=live
@test "perf's pipe layout becomes file layout, with tracepoints intact" {
	needs_tracepoints
	with_tracefs perf record -q --no-bpf-event -e syscalls:sys_enter_read -o - -- \
		dd if=/dev/zero of=/dev/null bs=77 count=5 status=none | tee pipe.data | pd-cat -b -o file.data
	same "$(perf script -i file.data)" "$(perf script -i pipe.data)"
	same "$(perf script -i file.data | grep -c 'count: 0x0*4d$')" 5
	same "$(pd-cat -F f.count file.data | grep -cx 77)" 5
}

# bats test_tags=live
@test "pd-filter -b keeps just the chosen samples, and the totals of the rest" {
	needs_recording
	pd-filter -q -S hot -b -o hot.data "$MADE/perf.data"
	same "$(perf script -i hot.data -G -F ip,sym | awk '{ print $2 }' | sort | uniq -c)" \
		"$(perf script -i "$MADE/perf.data" -G -F ip,sym | awk '$2 == "hot" { print $2 }' | uniq -c)"
	same "$(pd-hist --percentage absolute hot.data)" \
		"$(pd-filter -q -S hot "$MADE/perf.data" | pd-hist --percentage absolute)"
}

@test "a killed recording, and one from a newer perf, become readable by perf" {
	fixture <<-'EOF'
		r = Recording(attr_size=144)
		r.event("cycles", sample_type=BASIC | BRANCH_STACK, branch_type=1 << 19 | 8,
		        flags=(SAMPLE_ID_ALL, DEFER_CALLCHAIN))
		switch = r.event("sched:sched_switch", type=TRACEPOINT, config=5)
		r.features[40] = bytes(8)
		r.comm(1, "app")
		r.raw(84, bytes(520))
		r.sample(1, period=5, branches=[(0x10, 0x20), (0x30, 0x40)])
		r.sample(1, time=2, period=6, event=switch)
		r.write("newer.data")
		r.write("killed.data", killed=True)
	EOF
	pd-cat -b -o from-newer.data newer.data
	run -3 pd-cat -b -o from-killed.data killed.data
	for file in from-newer.data from-killed.data; do
		same "$(perf script -i $file -F comm,period 2>&1 | xargs)" "app 5 app 6"
	done
	same "$(pd-cat -F branches from-newer.data)" $'10/20/-/0,30/40/-/0\n-'
	# What was cut stays cut.
	run -3 --separate-stderr pd-cat -F branches from-killed.data
	same "$output" $'10/20/-/0,30/40/-/0\n-'
}

@test "a big-endian recording comes out in this machine's order" {
	fixture <<-'EOF'
		r = Recording(order=">")
		r.event("cycles", sample_type=BASIC | CPU)
		r.text(ARCH, "s390x")
		r.comm(7, "app", tid=8)
		r.sample(0x10, pid=7, tid=8, cpu=3, period=5)
		r.write("big.data")
	EOF
	pd-cat -b -o little.data big.data
	same "$(perf script -i little.data -F comm,pid,tid,cpu,period | xargs)" "app 7/8 [003] 5"
	same "$(pd-cat little.data | sort)" "$(pd-cat big.data | sort)"
}

@test "typed lines become a recording, with names for pd and samples for perf" {
	tabs >typed.pd <<-'EOF'
		sample|1.5|0|7|7|cycles|100|u|1010|app|/bin/app|leaf|main;inner;leaf|/bin/app;;|u:1200;;1010
		sample|0.5|-|7|7|misses|3|k|20|renamed|[kernel.kallsyms]|idle|a;b|-|-
	EOF
	pd-cat -b -o typed.data typed.pd
	same "$(pd-cat typed.data | grep ^sample)" "$(sed 's/\.5\t/.500000000\t/' typed.pd)"
	same "$(perf script -i typed.data -F comm,event,period,ip 2>&1 | xargs)" \
		"renamed 3 misses: 20 app 100 cycles: 1010 1200"
}

@test "from lines, -b warns of what perf will not see" {
	tabs >in.pd <<-'EOF'
		sample|1|0|7|7|cycles|9|u|10|app|/bin/app|f|main;f|-|-|count=3|f.fd=1
		sample|2|0|7|7|cycles|1|u|10|app|/bin/app|-|-|-|-|regs=2:1:5|ustack=00
	EOF
	run -0 pd-cat -b -o out.data in.pd
	has "$output" "on 1 line, the stack is kept for pd, but perf sees none"
	has "$output" "on 2 lines, the symbols are kept for pd, but perf finds none"
	has "$output" "on 1 line, count= is kept for pd, but perf sees one sample"
	same "$(pd-cat -F count out.data)" $'3\n1'
}

@test "a stack deeper than a record holds stays whole for pd" {
	echo "sample|1|0|7|7|cycles|1|u|1|app|/a|f|$(seq -s ';' -f 'f%g' 20000)|/a$(printf ';%.0s' {2..20000})|u:$(seq -s ';' 20000)" |
		tabs >deep.pd
	pd-cat -b -o deep.data deep.pd
	same "$(pd-cat -F stack,stack_ips deep.data)" "$(cut -f13,15 deep.pd)"
	same "$(perf script -i deep.data -F period 2>&1 | xargs)" 1
}

@test "filtering leader-sampled events moves no weight" {
	fixture <<-'EOF'
		r = Recording()
		for name in "cycles", "misses":
		    r.event(name, sample_type=BASIC | READ, read_format=READ_GROUP | READ_ID)
		for time, (pid, *values) in enumerate([(1, 100, 7), (2, 1100, 77), (1, 1150, 79)], 1):
		    r.sample(1, pid=pid, time=time, counters=list(enumerate(values, 1)))
		r.write("leader.data")
	EOF
	pd-filter --pids 1 -b -o pid.data leader.data
	same "$(perf script -i pid.data -F period,event | xargs)" "100 cycles: 7 misses: 50 cycles: 2 misses:"
	same "$(pd-cat -F period pid.data | xargs)" "100 7 50 2"
	pd-filter -e misses -b -o event.data leader.data
	same "$(perf script -i event.data -F period,event | xargs)" "7 misses: 70 misses: 2 misses:"
}

# bats test_tags=live
@test "pd-resolve -b is small, and gives the same report with no binary at hand" {
	needs_recording
	pd-resolve -q --inline --srcline -b -o portable.data "$MADE/dwarf.data"
	(($(stat -c %s "$MADE/dwarf.data") >= 20 * $(stat -c %s portable.data)))
	for view in '-g' '--children -s dso,symbol' '--format folded' '-s srcline'; do
		# shellcheck disable=SC2086 # several words
		same "$(PERF_BUILDID_DIR=$PWD pd-hist -q --symfs "$PWD" $view portable.data)" \
			"$(pd-hist -q --inline $view "$MADE/dwarf.data")"
	done
	has "$(pd-hist --format folded portable.data)" ";main;work;hot;count_to "
}

# bats test_tags=live
@test "perf reads pd-resolve -b without a complaint, and shows its stacks" {
	needs_recording
	pd-resolve -q -b -o file.data "$MADE/dwarf.data"
	pd-resolve -q -b "$MADE/dwarf.data" | cat >pipe.data
	for layout in file pipe; do
		run -0 --separate-stderr perf script -i $layout.data --no-inline -F ip,sym
		same "$stderr" ""
		same "$(awk '{ printf "%s ", $2 }' <<<"$output" | grep -o ' hot work main ' | wc -l)" \
			"$(pd-cat -q -F stack "$MADE/dwarf.data" | grep -c ';main;work;hot\(;\|$\)')"
		same "$(perf_rows $layout.data)" "$(perf_rows "$MADE/dwarf.data")"
	done
}

@test "registers that came without a stack survive pd-resolve -b" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles", sample_type=BASIC | REGS_USER, regs_user=1)
		r.sample(1, regs=[0xabc])
		r.write("registers.data")
	EOF
	same "$(pd-resolve -q -b registers.data | pd-cat -F regs)" 2:1:abc
}

@test "a build-id whose path perf.data cannot hold is left out" {
	printf '#pd\t1\n#buildid\t0123456789abcdef\t\\x00/app\n#end\n' | pd-cat -b | pd-cat >out
	lacks "$(<out)" '#buildid'
}
