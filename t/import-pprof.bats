# Reading pprof: made-up profiles, our own exports, and Go's profiles against go tool pprof.
# shellcheck disable=SC2154 # run sets $stderr

setup() {
	load common
	enter_sandbox
}

# Runs the Python on standard input with t/tools/pprof.py imported.
build() {
	python3 -c "from pprof import *$(printf '\n%s' "$(cat)")"
}

example() {
	build <<<'example().save("cpu.pb")'
}

# "EVENT|PERIOD|STACK|EXTRAS" for each sample of a file, with pd-cat's status.
samples() {
	pd-cat "$@" | awk -F'\t' '$1 == "sample"' | cut -f 6,7,13,16- | tr '\t' '|'
}

events() {
	pd-cat "$@" | awk -F'\t' '$1 == "#event"' | cut -f 2- | tr '\t' '|'
}

@test "a profile becomes events, build-ids and named samples" {
	example
	run -0 --separate-stderr pd-cat cpu.pb
	same "$stderr" ""
	same "$output" "$(
		stream <<-'EOF'
			#event|cpu|from=pprof|unit=ns|default=1
			#buildid|9f86d081|/bin/my app
			sample|-|-|10|11|cpu|30|u|402000|app|/bin/my app|std::map<int, a b>::operator[](x; y)|main.main;main.main;std::map<int, a b>::operator[](x\x3b y)|/bin/my app;;|u:401000;402000;|count=3|route=GET /|srcline=map.h:12
			sample|-|-|-|-|cpu|20|k|ffffffff81000010|-|[kernel.kallsyms]|sys_read|main.main;std::map<int, a b>::operator[](x\x3b y);sys_read|/bin/my app;;[kernel.kallsyms]|u:402000;;k:ffffffff81000010|count=2
			sample|-|-|-|-|cpu|10|u|77|-|[unknown]|[unknown]|[unknown]|[unknown]|u:77|count=1
			sample|-|-|-|-|cpu|5|-|-|-|[unknown]|[unknown]|-|-|-|count=1
		EOF
	)"
}

# shellcheck disable=SC2086 # a command has several words
@test "every command reads a profile as it reads the profile's lines" {
	example
	pd-cat cpu.pb >cpu.pd
	gzip -k cpu.pb
	zstd -q cpu.pb
	for command in pd-resolve 'pd-filter --symbols sys_read' 'pd-hist --children -g' \
		'pd-hist -s route --format lines' pd-flame pd-buildids 'pd-diff cpu.pd -'; do
		$command <cpu.pd >expected
		[ -s expected ]
		for file in cpu.pb cpu.pb.gz cpu.pb.zst; do
			$command < <(cat $file) | diff expected -
		done
	done
}

@test "fields may come in any order, packed or not, among unknown ones" {
	build <<-'EOF'
		import random
		p = Profile("cpu/nanoseconds")
		p.frames("main", "f")
		unknown = field(99, b"new") + field(100, 7) + b"\xa9\x06" + bytes(8) + b"\xad\x06" + bytes(4)
		row = p.message((2, 5), (1, 2), (1, []), (1, [1])) + unknown
		parts = [*p.fields, field(2, row), p.table(), unknown, field(9, 1)]
		for first in range(len(parts)):
		    rest = parts[:first] + parts[first + 1:]
		    random.Random(first).shuffle(rest)
		    Path(f"{first}.pb").write_bytes(parts[first] + b"".join(rest))
		for i in range(20000):
		    p.index(f"unused {i}")
		p.save("long-strings.pb", field(2, row))
		Path("long-samples.pb").write_bytes(field(2, p.message((2, 0))) * 20000 + b"".join(parts))
	EOF
	run -0 samples ./*.pb
	same "$(uniq -c <<<"$output" | xargs)" "11 cpu|5|main;f|count=1"
}

@test "each type is an event with its unit, unless it counts the next" {
	build <<-'EOF'
		p = Profile("objects/count", "space/bytes", "e_samples/count", "e/count", "wait/milliseconds",
		            "wait/s", "wait#2/a\tb")
		p.frames("f")
		p.sample([1], [2, 64, 0, 0, 3, 0, 0])
		p.sample([1], [0, 0, 4, 0, 0, 5, 6])
		p.save("last.pb")
		p.save("named.pb", p.message((14, "e_samples")))
	EOF
	same "$(events last.pb)" 'objects|from=pprof
space|from=pprof|unit=bytes
e|from=pprof
wait|from=pprof|unit=ns
wait#2|from=pprof|unit=ns
wait#2#2|from=pprof|unit=a\tb|default=1'
	same "$(events named.pb | grep default)" 'e|from=pprof|default=1'
	same "$(samples last.pb)" 'objects|2|f|count=1
space|64|f|count=1
wait|3000000|f|count=1
e|0|f|count=4
wait#2|5000000000|f|count=1
wait#2#2|6|f|count=1'
}

@test "only the kernel and its modules have kernel mode" {
	build <<-'EOF'
		p = Profile("e/count")
		paths = "/boot/vmlinux-6 /lib/xfs.ko.xz [xfs] [unknown] [vdso] [vsyscall] [anon:jit] /bin/a"
		for key, path in enumerate(paths.split(), 1):
		    p.mapping(key, path)
		    p.location(key, mapping=key)
		    p.sample([key], [1])
		p.save("modes.pb")
	EOF
	same "$(pd-cat -F mode modes.pb | xargs)" "k k k u u u u u"
}

@test "labels cannot pass for other fields" {
	build <<-'EOF'
		p = Profile("e/count")
		p.frames("f")
		p.sample([1], [1], ("count", 9), ("srcline", "x"), ("regs", "y"), ("ustack", "z"), ("", -4),
		         ("a=b\tc", "d\te\n"), ("pid", "none"), ("tid", -1), ("zero", 0), ("stack-srclines", "w"))
		p.save("labels.pb")
	EOF
	expected='e|1|f|count=1|count_=9|srcline_=x|regs_=y|ustack_=z|_=-4|a_b_c=d\te\n|pid_=none|zero=0|stack_srclines_=w'
	same "$(samples labels.pb)" "$expected"
	same "$(pd-cat labels.pb | pd-resolve | samples)" "$expected"
	same "$(pd-cat -F tid labels.pb)" -1
}

@test "values that cannot be periods are left out, and said to be" {
	build <<-'EOF'
		for name, value in ("negative", -1), ("large", 2**62):
		    p = Profile("e/seconds")
		    p.frames("f")
		    for each in value, 2, value:
		        p.sample([1], [each])
		    p.save(name)
	EOF
	for fault in 'negative:negative, as in a difference' 'large:2^64 nanoseconds or more'; do
		run -3 --separate-stderr samples "${fault%:*}"
		same "$output" "e|2000000000|f|count=1"
		has "$stderr" "offset 0x2d: a value is ${fault#*:}"
		has "$stderr" "values left out as negative or too large: 2"
	done
}

@test "each fault is named with its offset, and the whole samples are kept" {
	build <<-'EOF'
		def sample(*pairs):
		    return lambda p: p.add(2, *pairs)
		def raw(data):
		    return lambda p: p.fields.append(data)
		faults = [
		    ("location 9 is missing", 2, sample((1, 9), (2, 1))),
		    ("function 9 is missing", 8, lambda p: p.location(2, 9)),
		    ("mapping 9 is missing", 0, lambda p: p.location(2, 1, mapping=9)),
		    ("there is a second location 3", 0, lambda p: p.location(3, 1)),
		    ("the string table has no entry 99", 0, lambda p: p.function(2, 99)),
		    ("the string table has no entry 18446744073709551615", 2, sample((3, field(1, -1)), (2, 1))),
		    ("a sample has 2 values for 1 types", 0, sample((2, [1, 1]))),
		    ("a sample has 0 values for 1 types", 0, sample((1, 1))),
		    ("a number has more than 64 bits", 2, sample((2, b"\xff" * 9 + b"\2"))),
		    ("a number has more than 64 bits", 0, raw(b"\x48" + b"\x80" * 10 + b"\0")),
		    ("a field is truncated", 2, sample((2, b"\x80"))),
		    ("a field is truncated", 0, raw(b"\x12" + varint(2**63))),
		    ("a field has the wrong type", 2, sample((3, 1))),
		    ("this is not the start of a valid field", 0, raw(b"\0")),
		]
		for number, (message, within, spoil) in enumerate(faults):
		    p = Profile("e/count")
		    p.frames("f")
		    p.location(3, 1)
		    p.sample([1], [7])
		    offset = len(p.table() + b"".join(p.fields)) + within
		    spoil(p)
		    p.save(f"{number}.pb")
		    Path(f"{number}.message").write_text(f"{number}.pb: offset {offset:#x}: {message}")
	EOF
	for number in {0..13}; do
		run -3 --separate-stderr samples "$number.pb"
		same "$output" "e|7|f|count=1"
		has "$stderr" "$(<"$number.message")"
		run -3 pd-cat "$number.pb"
		lacks "$output" '#end'
	done
}

@test "a cut profile gives the samples that are whole, or status 1" {
	build <<-'EOF'
		p = example()
		p.save("cpu.pb")
		Path("strings-last.pb").write_bytes(b"".join(p.fields) + p.table()[:9])
	EOF
	head -c -1 cpu.pb >cut.pb
	run -3 --separate-stderr samples cut.pb
	same "$(cut -d'|' -f2 <<<"$output" | xargs)" "30 20 10"
	same "$stderr" "pd-cat: cut.pb: offset $(printf %#x $(($(wc -c <cpu.pb) - 8))): a field is truncated"

	gzip <cpu.pb | head -c -4 >cut.pb.gz
	run -3 --separate-stderr pd-cat cut.pb.gz
	has "$stderr" "cannot decompress"
	lacks "$output" '#end'

	run -1 --separate-stderr pd-cat strings-last.pb
	same "$output" ""
	has "$stderr" "a field is truncated"
	has "$stderr" "no sample of this pprof profile is intact"

	cat cpu.pb cpu.pb >joined.pb
	run -1 pd-cat joined.pb
	has "$output" "as if profiles had been concatenated"
}

@test "text and other binaries are not taken for profiles" {
	printf '\n\n\n\n\n\n\n\n\n\n\n\n\n\nword\n' >blank
	printf '2\t123456789"\n*\n\n\n\n\n\n\n\n\n\nZ' >text
	printf '2222' | iconv -t UTF-16LE >wide
	printf '\n\5hello\20\1\n\5world\20\2' >message
	head -c 999 /dev/zero >zeros
	for file in blank text wide message zeros "$PD_BUILD/bin/pd-cat"; do
		run -1 pd-cat "$file"
		lacks "$output" "pprof profile"
		lacks "$output" "a field"
	done
}

@test "a profile past a limit is refused" {
	build <<-'EOF'
		p = Profile("e/count")
		p.frames("f")
		p.location(2, *[1] * 32768)
		p.sample([2, 2], [1])
		p.sample([2, 2, 1], [2])
		p.sample([1], [4], *[("k", "v" * 9999)] * 105)
		p.save("deep.pb")
		p.save("repeated.pb", field(2, p.message((1, [2]), (2, [1]))) * 9999)
		Profile(*(f"e{i}/count" for i in range(65537))).save("events.pb")
	EOF
	run -3 --separate-stderr pd-cat -F period deep.pb
	same "$output" 1
	has "$stderr" "a stack is over the limit of 65536 frames"
	has "$stderr" "labels are over the limit of 1 MiB"
	run -1 pd-hist repeated.pb
	has "$output" "expands to over 256 times its size"
	run -1 pd-hist events.pb
	has "$output" "more events than the limit of 65536"
	truncate -s 1025M deep.pb
	run -1 pd-hist deep.pb
	has "$output" "over the limit of 1 GiB"
}

# same_reports ORIGINAL EXPORT [OPTION...]: the options are for the original alone.
same_reports() {
	local options
	for options in '--format tsv' '--format tsv --children -s pid,tid,path,symbol' \
		'--format folded -e cpu-clock' '-g'; do
		# shellcheck disable=SC2086 # several words
		pd-hist -q $options "${@:3}" "$1" >expected
		# shellcheck disable=SC2086
		pd-hist -q $options "$2" | diff expected -
	done
}

@test "our export reads back with the same rows, inlined calls included" {
	stream >lines.pd <<-'EOF'
		sample|1|0|7|8|cpu-clock|30|u|20|a b|/bin/app|f|main;f;inner|/bin/app;;|u:10;20;|srcline=a.h:3
		sample|2|0|7|8|cpu-clock|20|k|ff|a b|[kernel.kallsyms]|sys|main;sys|/bin/app;[kernel.kallsyms]|u:10;k:ff|count=2
		sample|3|0|9|9|sched:sched_switch|1|u|30|c|/lib/c.so|g<[x]>|g<[x]>|/lib/c.so|u:30
	EOF
	pd-cat --format pprof -o out.pb.gz lines.pd
	same_reports lines.pd out.pb.gz
	same "$(pd-cat -F mode,ip,stack_ips,srcline out.pb.gz)" \
		"$(pd-cat -F mode,ip,stack_ips,srcline lines.pd)"
	same "$(events out.pb.gz)" 'cpu-clock|from=pprof|unit=ns|default=1
sched:sched_switch|from=pprof'
	stream </dev/null | pd-cat --format pprof >empty.pb.gz
	run -0 samples empty.pb.gz
	same "$output" ""
}

@test "a profile that is exported again still charges the inlined function" {
	example
	pd-cat --format pprof -o again.pb.gz cpu.pb
	for options in '--format=tsv' '--format=folded'; do
		same "$(pd-hist -q --children "$options" again.pb.gz)" "$(pd-hist -q --children "$options" cpu.pb)"
	done
}

# bats test_tags=live
@test "the export of a recording reads back with the same rows" {
	needs_recording
	workload spin
	perf_record -e cpu-clock -e page-faults -g -o perf.data ./spin
	pd-cat -q --inline --format pprof -o out.pb.gz perf.data
	same_reports perf.data out.pb.gz --inline
	grep -q ' hot$' expected
}

# bats test_tags=slow
@test "Go's profiles have the flat and cumulative values of go tool pprof -top" {
	go build -o profiles "$ROOT/t/workloads/profiles.go"
	./profiles
	for each in cpu:cpu:ns:main.inlined heap:inuse_space:B:main.keep heap:alloc_objects::main.keep \
		allocs:alloc_space:B:main.keep block:delay:ns:main.contend mutex:contentions::main.contend \
		goroutine:goroutine::main.main; do
		IFS=: read -r kind event unit function <<<"$each"
		go tool pprof -top -symbolize=none -nodefraction=0 -nodecount=0 -sample_index="$event" \
			${unit:+"-unit=$unit"} "$kind.pb.gz" | sed '1,/flat%/d' |
			awk '{ printf "%.0f %.0f %s\n", $1, $4, $6 }' | sort >expected
		pd-hist --format tsv --children -s symbol -e "$event" "$kind.pb.gz" |
			awk -F'\t' 'NR > 1 { print $4, $6, $7 }' | sort | diff expected -
		grep -q " $function" expected
	done
	same "$(events heap.pb.gz allocs.pb.gz block.pb.gz | grep default | cut -d'|' -f1 | xargs)" \
		"inuse_space alloc_space delay"
	has "$(pd-cat -F route cpu.pb.gz)" "GET /a b"
}
