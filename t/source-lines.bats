# Callers' source lines, the fields that ask the files about an address, and both in pprof.
# shellcheck disable=SC2154 # run sets $stderr
# bats file_tags=live

setup_file() {
	load common
	enter_sandbox
	can_record || return 0
	record_inlines -no-pie # Go 1.19's pprof cannot disassemble a PIE
}

setup() {
	load common
	enter_sandbox
	needs_recording
	SOURCE=$ROOT/t/workloads/inlines.c PROGRAM=$BATS_FILE_TMPDIR/inlines DATA=$BATS_FILE_TMPDIR/inlines.data
}

record_inlines() {
	workload inlines -O0 "$@"
	pd-record -q -k mono -e cpu-clock:u -c 1000000 -g -o inlines.data ./inlines
}

line_of() {
	grep -n "/\* $1 \*/" "$SOURCE" | cut -d: -f1
}

at() {
	echo "$SOURCE:$(line_of "$1")"
}

# callers_of_step COUNT ARGUMENT...: the lines of that many frames before the last.
callers_of_step() {
	pd-cat -q --where 'inlined == "step"' -F stack_srclines "${@:2}" |
		awk -F';' -v count="$1" '{ for (i = NF - count; i < NF; i++) printf "%s ", $i; print "" }' | sort -u
}

# is_hot KEY ROW ARGUMENT...: the row has over 80% of the samples, with its children.
is_hot() {
	pd-hist -q --children -s "$1" --format tsv "${@:3}" |
		awk -F'\t' -v row="$2" '$NF == row && $5 > 80 { found = 1 } END { exit !found }' || fail "not hot: $2"
}

@test "a caller has the line of its call, and an inlined frame that of its own" {
	same "$(callers_of_step 1 "$DATA")" "$(at CALLS_LEAF) "
	same "$(callers_of_step 3 --inline "$DATA")" "$(at CALLS_MIDDLE) $(at CALLS_LEAF) $(at CALLS_STEP) "
	lacks "$(pd-resolve -q --inline "$DATA")" stack_srclines
}

@test "inlined calls have their lines with split DWARF and DWARF 4" {
	for flags in -gdwarf-4 -gsplit-dwarf '-gdwarf-4 -gsplit-dwarf'; do
		# shellcheck disable=SC2086 # several flags
		record_inlines $flags
		same "$(callers_of_step 3 --inline inlines.data)" "$(at CALLS_MIDDLE) $(at CALLS_LEAF) $(at CALLS_STEP) "
		pd-cat -q --format pprof -o out.pb.gz inlines.data
		run -0 go tool pprof -raw out.pb.gz
		has "${output//:0 s=/ s=}" "middle $(at CALLS_LEAF) s=$(line_of MIDDLE)"
		has "${output//:0 s=/ s=}" "main $(at CALLS_MIDDLE) s=$(line_of MAIN)"
	done
}

@test "--children counts callers' lines and inlined functions" {
	is_hot srcline "$(at CALLS_LEAF)" "$DATA"
	is_hot srcline "$(at CALLS_MIDDLE)" --inline "$DATA"
	is_hot inlined middle "$DATA"
	is_hot inlined main --inline "$DATA"
	lacks "$(pd-hist -q --children -s srcfile --format tsv "$DATA" | cut -f 7)" $'\n-'
}

@test "lines and -b keep callers' lines, and need no file afterwards" {
	record_inlines
	pd-hist -q --inline --children -s srcline --format tsv inlines.data >expected
	pd-resolve -q --inline inlines.data | pd-hist -q --children -s srcline --format tsv | diff expected -
	pd-resolve -q --inline --srcline inlines.data >resolved.pd
	pd-resolve -q --inline --srcline -b -o resolved.data inlines.data
	rm -rf inlines .debug
	grep ^sample resolved.pd | pd-hist -q --children -s srcline --format tsv | diff expected -
	pd-hist -q --children -s srcline --format tsv resolved.data | diff expected -
	pd-cat -b resolved.pd | pd-cat | grep ^sample | diff <(grep ^sample resolved.pd) -
	has "$(pd-cat --format json resolved.data)" "\"$(at CALLS_MIDDLE)\",\"$(at CALLS_LEAF)\""
}

@test "edits keep the lines in step, and a list that is out of step is not believed" {
	pd-resolve -q --inline --srcline "$DATA" >resolved.pd
	pd-filter --drop-frames '^middle$' resolved.pd >edited.pd
	same "$(callers_of_step 2 edited.pd)" "$(at CALLS_MIDDLE) $(at CALLS_STEP) "
	pd-filter -q --where 'inlined == "step"' --drop-frames '^(leaf|step)$' resolved.pd >moved.pd
	same "$(pd-cat -F symbol,srcline moved.pd | sort -u)" "middle	$(at CALLS_LEAF)"
	sed 's/stack_srclines=/&x.c:1;/' resolved.pd | pd-hist -q --children -s srcline --format tsv >report
	lacks "$(<report)" x.c
	has "$(<report)" "$(at CALLS_MIDDLE)"
}

@test "file_ip, symoff and inlined agree with nm, perf and addr2line" {
	pd-cat -q --where 'dso == "inlines"' -F file_ip,symoff,inlined "$DATA" | sort -u >found
	grep -q 'step$' found
	while IFS=$'\t+' read -r address function offset inlined; do
		same "$((0x$address))" "$((0x$(nm "$PROGRAM" | awk -v name="$function" '$3 == name { print $1 }') + offset))"
		same "$inlined" "$(addr2line -fie "$PROGRAM" "$address" | sed -n 1p)"
	done <found
	same "$(pd-cat -q -F symoff "$DATA" | grep '^leaf')" \
		"$(perf script -G -i "$DATA" -F ip,sym,symoff | awk '$2 ~ /^leaf/ { print $2 }')"
	local after_call
	after_call=$(objdump -d "$PROGRAM" | awk 'found { sub(":", ""); print $1; exit } /<leaf>$/ { found = 1 }')
	is_hot file_ip "$after_call" "$DATA"
}

@test "those fields are the same by every route, or say what they need" {
	for key in file_ip symoff inlined; do
		pd-hist -q --children -s $key --format tsv "$DATA" >expected
		pd-resolve -q "$DATA" | pd-hist -q --children -s $key --format tsv | diff expected -
		pd-resolve -q -b "$DATA" | pd-hist -q --children -s $key --format tsv | diff expected -
		pd-hist -q -s $key --format lines "$DATA" | pd-hist -s $key --format tsv |
			diff <(pd-hist -q -s $key --format tsv "$DATA") -
		pd-resolve -q "$DATA" | grep ^sample >alone.pd
		run -3 --separate-stderr pd-hist -s $key alone.pd
		has "$stderr" "it needs the mmap lines"
	done
	pd-hist -q -s symbol,symoff,stack --format lines "$DATA" >totals.pd
	lacks "$(pd-hist -q --children -s symbol,symoff --format tsv totals.pd)" $'main\tleaf+'
	lacks "$(pd-filter --drop-frames '^leaf$' totals.pd)" 'symoff=leaf+'
}

@test "pprof lists callers' lines, disassembles, and has the build, period and time" {
	pd-cat -q --format pprof -o out.pb.gz "$DATA"
	for call in main:CALLS_MIDDLE middle:CALLS_LEAF leaf:CALLS_STEP; do
		go tool pprof -sample_index=samples -list "^${call%:*}\$" out.pb.gz >listing
		awk -v mark="${call#*:}" '/^Total/ { all = $2 } $0 ~ mark { found = $2 > 0.8 * all } END { exit !found }' listing
	done
	go tool pprof -sample_index=samples -disasm main out.pb.gz >listing
	awk '/^Total/ { all = $2 } /CALL|call|\<bl\>/ && $2 + 0 > 0.8 * all { found = 1 } END { exit !found }' listing
	run -0 go tool pprof -raw out.pb.gz
	has "$output" "$PROGRAM $(readelf -n "$PROGRAM" | awk '/Build ID/ { print $3 }')"
	has "$output" "Period: 1000000"
	has "$output" "Time: $(date -r "$DATA" +%Y-%m)"
}

@test "an export is read back as the recording, with inlined frames only if it had them" {
	for flags in -q --inline; do
		pd-cat -q $flags --format pprof -o out.pb.gz "$DATA"
		for keys in 'stack_ips,stack' srcline 'srcline --children'; do
			# shellcheck disable=SC2086 # a key and a flag
			diff <(pd-hist -q $flags -s $keys --format tsv "$DATA") <(pd-hist -q -s $keys --format tsv out.pb.gz)
		done
		same "$(pd-cat out.pb.gz | grep -c '^#event')" 1
	done
}

@test "a sample with no line is [unknown] in an export too" {
	printf '%b\n' '#pd\t1' 'mmap\t-\t-\t1\t1\t1000\t1000\t0\tu\t-\t/absent' \
		'sample\t-\t-\t1\t1\te\t1\tu\t'{1010,9010}'\tc\t-\t-\t-\t-\t-' '#end' >in
	pd-cat -q --format pprof -o out.pb.gz in
	run -0 pd-hist -q -s srcline --format tsv out.pb.gz
	same "${lines[1]}" $'e\t100.00\t2\t2\t[unknown]'
}

@test "Go's compiler inlines what an export says is hot, from DWARF or from a stripped program" {
	[[ ! ${NEWER_GO-} ]] || PATH=${NEWER_GO%/*}:$PATH
	[[ ${NEWER_GO-} || $(go help build) == *-pgo* ]] || skip "needs Go 1.21 or later, on PATH or as \$NEWER_GO"
	cp "$ROOT/t/workloads/guided.go" .
	lacks "$(go build -gcflags=-m guided.go 2>&1)" "inlining call to mix"
	for flags in '' '-s -w'; do
		go build -ldflags="$flags" guided.go
		pd-record -q -e cpu-clock:u -g -o go.data ./guided
		pd-cat -q --format pprof -o cpu.pb.gz go.data
		has "$(go tool compile -p main -m -pgoprofile cpu.pb.gz guided.go)" "guided.go:19:12: inlining call to mix"
	done
	go build -pgo=cpu.pb.gz guided.go
	./guided
}
