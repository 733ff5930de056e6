#!/usr/bin/env bats
# pd-filter, pd-hist and pd-diff on perf's recordings of a real program, with perf as the oracle.
# bats file_tags=live

setup_file() {
	load common
	enter_sandbox
	needs_recording
	workload spin
	perf_record -o two.data -g -e cpu-clock/period=250000/u -e page-faults/period=1/u ./spin 0.2
	perf_record -o long.data -g -e cpu-clock/period=250000/u ./spin 0.6
}

setup() {
	load common
	load report
	enter_sandbox
	cd "$BATS_FILE_TMPDIR" || return
}

# perf_sums FIELDS [OPTION...]: "EVENT PERIOD" summed for each value of the fields after the ip.
perf_sums() {
	perf script -i two.data -G -F "event,period,ip,$1" "${@:2}" | awk '
		{ sub(/:$/, "", $2); gsub(/[()]/, "", $4); sum[$2 " " $4] += $1 }
		END { for (row in sum) printf "%s %.0f\n", row, sum[row] }' | sort
}

our_sums() {
	pd-hist -q --format tsv "$@" | awk -F '\t' 'NR > 1 { print $1, $5, $4 }' | sort
}

@test "each event's periods by file are perf's" {
	same "$(our_sums -s path two.data)" "$(perf_sums dso)"
	same "$(our_sums -s path two.data | cut -d ' ' -f 1 | uniq | wc -l)" 2
}

@test "filtered periods by symbol are perf's" {
	pd-filter -q --comms spin --dsos spin --symbols hot,cold two.data >kept.pd
	same "$(our_sums -s symbol kept.pd)" "$(perf_sums sym -c spin --dsos spin -S hot,cold)"
	has "$(our_sums -s symbol kept.pd)" ' hot '
}

@test "children and --through count the samples whose stack perf shows the function in" {
	local expected
	expected=$(perf script -i long.data --no-inline -F ip,sym | awk -v RS= '/ work(\n|$)/' ORS='\0' |
		tr -cd '\0' | wc -c)
	((expected > 1000))
	same "$(pd-filter -q --through work long.data | grep -c ^sample)" "$expected"
	same "$(pd-hist -q --children --format json long.data |
		jq 'select(.symbol == "work").children_period')" $((expected * 250000))
}

@test "every route prints the same bytes" {
	pd-cat two.data >cat.pd
	pd-resolve -q cat.pd >resolved.pd
	pd-resolve -q -b two.data >resolved.data
	for view in '-s comm,dso,symbol' '-s dso' '--children -g' '--format folded' \
		'--format lines -s tid,stack' '--format json --children -s mode,ip'; do
		read -ra options <<<"$view"
		pd-hist -q "${options[@]}" two.data >expected
		for input in cat.pd resolved.pd resolved.data; do
			pd-hist -q "${options[@]}" <"$input" | diff expected -
		done
	done
	grep ^sample resolved.pd | sort -k 9 | pd-hist --children | diff <(pd-hist -q --children two.data) -
}

@test "perf reads what pd-filter -b keeps" {
	pd-filter -q -b -S cold -e cpu-clock -o cold.data two.data
	same "$(perf script -i cold.data -G -F ip,sym | awk '{ n[$2]++ } END { for (s in n) print s, n[s] }')" \
		"cold $(pd-resolve -q two.data | grep -c $'\tcpu-clock.*\tcold\t')"
	same "$(pd-hist -q --percentage absolute --format tsv -e cpu-clock cold.data | tail -n 1)" \
		"$(pd-hist -q --format tsv -e cpu-clock two.data | grep 'cold$')"
}

@test "pd-diff finds that a run three times as long did more work" {
	run -4 --separate-stderr pd-diff --fail-above 50 --format json -e cpu-clock two.data long.data
	same "$(jq -sc 'map(select(.symbol == "hot"))[0] | [.relative_change > 50, .noise]' <<<"$output")" \
		'[true,false]'
}

@test "a tracepoint's field is a key" {
	needs_tracepoints
	with_tracefs perf record -q --no-bpf-event -o trace.data -e syscalls:sys_enter_write \
		dd if=/dev/zero of=/dev/null bs=7 count=30 status=none
	run -0 pd-hist --format tsv -s comm,fd,count trace.data
	is "${lines[1]}" <<<'syscalls:sys_enter_write|100.00|30|30|dd|1|7'
}
