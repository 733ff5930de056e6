# pd-cat --format json, perf-script and pprof, each with the tool that reads it.
# shellcheck disable=SC2154 # run sets $stderr

setup() {
	load common
	enter_sandbox
}

profile() {
	stream <<-'EOF'
		sample|1.000000001|2|10|11|cpu-clock|3000000|k|ffffffff81000010|app|[kernel.kallsyms]|sys|main;helper;sys|/bin/app;;[kernel.kallsyms]|u:401e10;;k:ffffffff81000010
		sample|2.5|-|10|10|cpu-clock|1000000|u|401000|app|/bin/app|main|-|-|-|addr=1000|weight=7|srcline=app.c:12
		sample|3|-|20|20|page-faults|9|u|500|other|/bin/other|fill|-|-|-|f.pid=20|f.name=a\tb
	EOF
}

record_spin() {
	needs_recording
	workload spin
	perf_record "$@" -o perf.data ./spin
}

pprof() {
	go tool pprof "$@"
}

# "FLAT CUMULATIVE NAME" for each function.
pprof_top() {
	pprof -top -nodefraction=0 -nodecount=0 "$@" | sed '1,/flat%/d' |
		awk '{ flat = $1; all = $4; $1 = $2 = $3 = $4 = $5 = ""; print flat, all, substr($0, 6) }'
}

@test "json has an object for each sample, with the fields of its line" {
	profile | pd-cat --format json >out.json
	same "$(head -n 1 out.json)" '{"time":1.000000001,"cpu":2,"pid":10,"tid":11,"event":"cpu-clock",'$(
	)'"period":3000000,"mode":"k","ip":"ffffffff81000010","comm":"app","path":"[kernel.kallsyms]",'$(
	)'"symbol":"sys","stack":["main","helper","sys"],'$(
	)'"stack_paths":["/bin/app","/bin/app","[kernel.kallsyms]"],'$(
	)'"stack_ips":["401e10",null,"ffffffff81000010"],"stack_modes":["u","u","k"],"count":1}'
	same "$(jq -c '[.cpu, .stack, .addr, .weight, .srcline, ."f.pid", ."f.name"]' out.json | tail -n 2)" \
		'[null,null,"1000",7,"app.c:12",null,null]
[null,null,null,null,null,"20","a\tb"]'
}

@test "json writes null for what a total lacks, and keeps its count" {
	stream <<<'sample|-|-|-|-|e|18446744073709551615|-|-|-|-|f|a;f|-|-|count=5' >in.pd
	run -0 pd-cat --format json in.pd
	has "$output" '"period":18446744073709551615,'
	same "$(jq -c 'with_entries(select(.value)) | del(.period)' <<<"$output")" \
		'{"event":"e","symbol":"f","stack":["a","f"],"count":5}'
}

@test "json stays valid whatever the names, and an added field hides no other" {
	printf 'sample|1|0|1|1|e|1|u|1|"q"\\\\\\n|\\x2d|\377\303\251|a\\x3bb;c|-|-|time=x|"=1|empty=\n' | stream >in.pd
	pd-cat --format json in.pd | python3 -c 'import json, sys; json.loads(sys.stdin.buffer.read())'
	same "$(pd-cat --format json in.pd | jq -c '[.comm, .path, .symbol, .stack, .time, ."time=", ."\"", .empty]')" \
		'["\"q\"\\\n","-","\\xffé",["a;b","c"],1,"x","1",""]'
}

# bats test_tags=live
@test "json of a recording agrees with its resolved lines" {
	record_spin -e cpu-clock -F 200 --call-graph dwarf,512
	pd-resolve -q perf.data >resolved.pd
	pd-cat perf.data >unresolved.pd
	for input in perf.data unresolved.pd; do
		pd-cat -q --format json $input | cmp - <(pd-cat --format json resolved.pd)
	done
	same "$(pd-cat --format json resolved.pd |
		jq -r '[.tid, .period, .ip, .path, .symbol, (.stack // ["-"] | join(";"))] | @tsv')" \
		"$(awk -F'\t' -v OFS='\t' '$1 == "sample" { print $5, $7, $9, $11, $12, $13 }' resolved.pd)"
}

@test "perf-script gives every sample a stack, leaf first" {
	run -0 pd-cat --format perf-script < <(profile)
	same "$output" "$(tabs <<'EOF' | sed 's/:$/: /'
app    10/11    [002]     1.000000:    3000000 cpu-clock:
|ffffffff81000010 sys ([kernel.kallsyms])
|          401e10 helper (inlined)
|          401e10 main (/bin/app)

app    10/10        2.500000:    1000000 cpu-clock:
|          401000 main (/bin/app)

other    20/20        3.000000:          9 page-faults:
|             500 fill (/bin/other)
EOF
	)"
}

@test "perf-script writes nothing that an importer would drop, and warns of totals" {
	stream <<<'sample|-|-|-|-|e|5|-|-|# x|/my app|f\n|-|-|-|count=2' >in.pd
	run -0 --separate-stderr pd-cat --format perf-script in.pd
	same "${lines[0]}" '\x23 x     0/0         0.000000:          5 e: '
	same "${lines[1]}" $'\t''               0 f\n (/my\x20app)'
	has "$stderr" "each total became one sample"
}

# bats test_tags=live
@test "perf-script is perf script's text" {
	needs_recording
	# At fixed addresses, with no library whose aliases could be named differently.
	workload spin -static -Wl,-Ttext-segment=0x400000
	perf_record -e cpu-clock:u --sample-cpu -g -o perf.data ./spin
	# perf 6.1 prints the offset in the file where later versions, and pd, print the address.
	ours() {
		awk -v RS= -v ORS='\n\n' '/^[^\n]*\n[^\n]* (hot|cold) /' | sed -E 's/^(\t +)40(.{4} )/\1  \2/' |
			grep -E '^[^	]|^$| (hot|cold|work|main) '
	}
	perf script -F comm,pid,tid,cpu,time,period,event,ip,sym,dso --no-inline | ours >expected
	pd-cat --format perf-script perf.data | ours | diff expected -
	(($(grep -c ' work ' expected) > 100))
}

@test "pprof has two values for each event, and shows the first event's period" {
	profile | pd-cat --format pprof >out.pb.gz
	gzip -t out.pb.gz
	run -0 pprof -raw out.pb.gz
	has "$output" "cpu-clock_samples/count cpu-clock/nanoseconds[dflt] page-faults_samples/count page-faults/count"
	has "$output" "Duration: 1.99"
	same "$(pprof_top out.pb.gz)" "3ms 3ms sys
1ms 4ms main
0 3ms helper (inline)"
	same "$(pprof_top -sample_index=page-faults out.pb.gz)" "9 9 fill"
	same "$(pprof_top -sample_index=cpu-clock_samples -tagfocus=tid=^10$ out.pb.gz)" "1 1 main"
	has "$(pprof_top -lines out.pb.gz)" "1ms 1ms main app.c:12"
	has "$(pprof -tags out.pb.gz)" "comm: Total 4.0ms"
}

@test "pprof names the program, though a library was sampled first" {
	printf 'sample|-|-|-|-|e|1|-|-|-|%s|f|-|-|-\n' '[unknown]' /lib/ld.so.2 /bin/app |
		stream | pd-cat --format pprof >out.pb.gz
	has "$(pprof -top out.pb.gz)" "File: app"
}

@test "pprof puts each frame in the mapping that it had then, in the kernel too" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cpu-clock", sample_type=BASIC | CALLCHAIN)
		text = 0xFFFFFFFF81000000
		for size, count in (0x10000, 20000), (0x20000, 30000):
		    r.mmap(-1, text, size, "[kernel.kallsyms]_text", text, KERNEL, old=True, time=size)
		    r.mmap(1, 0x400000, size, "/bin/app", time=size)
		    for n in range(count):
		        r.sample(text + 16, mode=KERNEL, time=size + 1 + n,
		                 chain=[KERNEL_MARK, text + 16, text + 32, USER_MARK, 0x400010, 0x400020])
		r.write("twice.data")
	EOF
	pd-cat -q --format pprof -o out.pb.gz twice.data
	# Each sample's count, and the last five digits of the end of each frame's mapping.
	same "$(pprof -raw out.pb.gz | tac | awk '
		$2 ~ /^0x.*\// { split($2, range, "/"); end["M=" $1] = substr(range[2], length(range[2]) - 4) }
		$3 ~ /^M=/ { at[$1 + 0] = end[$3 ":"] }
		$3 ~ /^[0-9]+:$/ { print $1, at[$4], at[$5], at[$6], at[$7] }' | sort)" \
		$'20000 10000 10000 10000 10000\n30000 20000 20000 20000 20000'
}

@test "pprof keeps names as they are, and counts totals" {
	printf 'sample|-|-|-|-|e|50|-|-|-|-|%s|-|-|-|count=%d\n' 'std::vector<int>::at' 7 _Z3foov 2 $'\377' 1 |
		stream | pd-cat --format pprof >out.pb.gz
	same "$(pprof_top -sample_index=e_samples out.pb.gz)" '7 7 std::vector<int>::at
2 2 _Z3foov
1 1 \xff'
}

# bats test_tags=live
@test "pprof of a recording has pd-hist's totals, by every route" {
	record_spin -e cpu-clock -g
	pd-cat -q --format pprof perf.data >out.pb.gz
	pd-cat perf.data | pd-resolve -q | pd-cat --format pprof | cmp - out.pb.gz
	pd-hist -q --format tsv --children -s symbol perf.data |
		awk -F'\t' 'NR > 1 { print ($4 ? $4 "ns" : 0), $6 "ns", $7 }' | sort >expected
	pprof_top -noinlines -unit=ns out.pb.gz | sort | diff expected -
	grep -q ' hot$' expected
}

@test "pprof's labels follow each sample's own comm, pid and tid" {
	printf 'sample|1|0|%s|e|%d|u|10|%s|/app|f|-|-|-\n' '1|1' 1 a '1|1' 2 b=c '2|1' 4 b=c '2|3' 8 b=c '2|3' 16 '[unknown]' |
		stream | pd-cat --format pprof >out.pb.gz
	same "$(pd-cat -F period,comm,pid,tid out.pb.gz | xargs)" '1 a 1 1 2 b=c 1 1 4 b=c 2 1 8 b=c 2 3 16 [unknown] 2 3'
}

# bats test_tags=slow
@test "pprof keeps the source lines of a pipe's program that is overwritten later" {
	workload spin -no-pie
	local start
	start=$(nm spin | awk '$3 == "hot" { print $1 }')
	{
		tabs <<-EOF
			#pd|1
			mmap|1|0|1|1|401000|1000|1000|u|-|$PWD/spin
			sample|2|0|1|1|e|1|u|$start|spin|$PWD/spin|-|-|-|-
		EOF
		# It cannot take this much without having read the sample.
		awk 'BEGIN { for (n = 0; n < 300000; n++) print "# a comment" }'
		cat "$BASH" >spin
		echo '#end'
	} | pd-cat --strict --symfs / --format pprof -o out.pb.gz
	has "$(pprof -raw out.pb.gz)" spin.c:
}

@test "pprof opens a profile with no samples" {
	stream </dev/null | pd-cat --format pprof >out.pb.gz
	has "$(pprof -top out.pb.gz)" "0% of 0 total"
}

@test "pprof refuses what it cannot hold, and a terminal" {
	printf 'sample|-|-|-|-|e|%s|-|-|-|-|f|-|-|-\n' 9223372036854775807 1 | stream >large.pd
	run -1 pd-cat --format pprof -o out large.pd
	has "$output" "2^63 or more"
	printf 'sample|-|-|-|-|e%d|1|-|-|-|-|f|-|-|-\n' {0..1024} | stream >many.pd
	run -1 pd-cat --format pprof -o out many.pd
	has "$output" "more than 1024 events"
	[ ! -e out ]
	run -2 script -qec 'pd-cat --format pprof many.pd' /dev/null </dev/null
	has "$output" "pprof is binary"
}

@test "a cut stream is exported as far as it goes, with status 3" {
	profile >whole.pd
	sed '$d' whole.pd >cut.pd
	for format in json perf-script pprof; do
		run -3 pd-cat --format $format -o out cut.pd
		pd-cat --format $format whole.pd | cmp - out
	done
}

# bats test_tags=slow
@test "pprof keeps stacks apart when their locations need long ids" {
	awk 'BEGIN { for (n = 1; n <= 20000; n++) printf "main;f%d;g%d;h%d %d\n", n % 300, n, n % 7, n }' | sort >in.folded
	pd-cat --format pprof in.folded >out.pb.gz
	pd-hist -q -s stack --format folded out.pb.gz | sort | cmp - in.folded
}

# bats test_tags=slow
@test "the compressor of pprof keeps any bytes, and packs them alike wherever its memory lies" {
	"$PD_BUILD/unit/gzip"
}
