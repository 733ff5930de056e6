#!/usr/bin/env bats
# pd-filter --root-at, --keep-frames and --drop-frames.

setup() {
	load common
	load report
	enter_sandbox
	{
		sample stack='main;py::run;eval;py::fib;eval;copy' period=5 mode=k ip=ff \
			path='[kernel.kallsyms]' paths='/py;/tmp/perf-1.map;/py;/tmp/perf-1.map;/py;[kernel.kallsyms]' \
			ips='u:10;20;30;40;50;k:ff' more='f.n=1|srcline=copy.c:9'
		sample stack='main;py::run;eval' period=3 ip=33 path=/py paths='/py;/tmp/perf-1.map;/py' ips='u:10;20;33'
		sample stack='main;init' period=2
		sample symbol=eval period=1
	} | stream >in
}

stacks() {
	pd-filter "$@" in | pd-hist --format folded -s stack | paste -sd ,
}

@test "each option takes out its frames, and no sample" {
	same "$(stacks --keep-frames '^py::')" '[other] 3,py::run 3,py::run;py::fib 5'
	same "$(stacks --drop-frames '^eval$' --drop-frames '^main')" '[other] 1,init 2,py::run 3,py::run;py::fib;copy 5'
	same "$(stacks --root-at eval)" 'eval 4,eval;py::fib;eval;copy 5,main;init 2'
	same "$(stacks --root-at py:: --keep-frames 'py::|main' --drop-frames run --symbols copy)" 'py::fib 5'
	lacks "$(pd-filter --keep-frames '^py::' in)" '#dropped'
	pd-filter --keep-frames . in | cmp - in
}

@test "the innermost frame that is left becomes the sample's own, at an address inside its call" {
	is "$(pd-filter --keep-frames '^py::' in | grep ^sample | cut -f 8,9,11-)" <<-'.'
		u|3f|/tmp/perf-1.map|py::fib|py::run;py::fib|/tmp/perf-1.map;|u:20;3f|f.n=1
		u|1f|/tmp/perf-1.map|py::run|py::run|/tmp/perf-1.map|u:1f
		u|1000|[other]|[other]|[other]|[other]|u:1000
		u|1000|[other]|[other]|-|-|-
	.
	# The kernel interrupted eval at that very address.
	is "$(pd-filter --drop-frames copy in | pd-cat -F mode,ip,symbol --where 'period == 5')" <<<'u|50|eval'
	same "$(pd-filter --drop-frames main in | pd-cat -F srcline --where 'period == 5' -q)" copy.c:9
}

@test "an inlined function that loses the one around it stands by itself" {
	sample stack='main;outer;inner;leaf' symbol=outer ips='u:10;1000;;' | stream >in
	is "$(pd-filter --drop-frames outer in | pd-cat -F symbol,ip,stack,stack_ips)" <<<'leaf|1000|main;inner;leaf|u:10;1000;'
	is "$(pd-filter --drop-frames leaf in | pd-cat -F symbol,ip,stack_ips)" <<<'inner|1000|u:10;1000;'
	is "$(pd-filter --drop-frames main in | pd-cat -F symbol,stack_ips)" <<<'outer|u:1000;;'
}

@test "edits survive -b, and apply to totals and folded stacks" {
	pd-filter --keep-frames '^py::' in | pd-hist --children >expected
	pd-filter -q --keep-frames '^py::' -b in | pd-hist --children | cmp - expected
	pd-cat -q -b in | pd-filter --keep-frames '^py::' -b | pd-hist --children | cmp - expected
	pd-hist --format lines -s comm,dso,symbol,stack in | pd-filter --keep-frames '^py::' |
		pd-hist --children | cmp - expected
	same "$(pd-hist --format folded in | pd-filter --keep-frames fib | pd-hist --format folded)" $'[other] 6\npy::fib 5'
}

@test "a bad expression, one that matches nothing, and samples with no names are each said" {
	run -2 pd-filter --drop-frames '(' in
	has "$output" "--drop-frames: '(' is not a regular expression"
	run -0 pd-filter --root-at nothing -o out in
	same "$output" "pd-filter: --root-at: no sample matches 'nothing'"
	run -3 pd-filter --drop-frames eval -o out <(pd-hist --format lines -s comm in)
	has "$output" '4 of 4 samples have no stack and no symbol'
}

@test "both writers heed an edited record, and a made-up one does not crash -b" {
	pd-cat -q -b -o in.data in
	for input in in in.data; do
		for format in lines perf.data; do
			"$PD_BUILD/unit/edited_records" "$format" "$input" 2>/dev/null | pd-cat -F period,pid >out
			is "$(paste -sd ' ' out)" <<<'10|77 6|77 4|77 2|77'
		done
	done
	"$PD_BUILD/unit/edited_records" perf.data in made-up | pd-cat -F event | grep -x made-up
	run -1 "$PD_BUILD/unit/edited_records" perf.data in.data made-up
}

# bats test_tags=live
@test "in a recording, time moves to the caller's function and line, for perf too" {
	needs_recording
	workload spin
	for stacks in fp dwarf; do
		perf_record -e cpu-clock:u --call-graph "$stacks" -o perf.data ./spin 0.2
		pd-filter -q --keep-frames '^(main|work)$' --through hot -b -o edited.data perf.data
		same "$(pd-cat -q -F symbol edited.data --where 'stack ~ /work/' | sort -u)" work
		same "$(perf script -i edited.data -F ip,sym | awk 'NF { print $2 }' | sort -u | xargs)" 'main work'
		line=$(pd-cat -q -F srcline edited.data --where 'symbol == "work"' | sort -u)
		has "$(sed -n "${line##*:}p" "$ROOT/t/workloads/spin.c")" 'hot('
	done
}
