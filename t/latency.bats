# The field parallelism, and pd-hist --latency.
# shellcheck disable=SC2154
# bats file_tags=slow

load common

setup() {
	enter_sandbox
	# ld runs alone for 600, and two cc for 600 each.
	stream >build.pd <<-'EOF'
		#info|switch_events|yes
		#exec|1|0|1|1
		sample|2|0|1|1|cpu-clock|200|u|10|make|/make|plan|main;plan|-|-
		fork|3|0|2|2|1|1
		fork|3|0|3|3|1|1
		switch|4|0|1|1|blocked
		switch|4|0|2|2|running
		switch|4|1|3|3|running
		sample|5|0|2|2|cpu-clock|600|u|10|cc|/cc|parse|main;parse|-|-
		sample|5|1|3|3|cpu-clock|600|u|10|cc|/cc|parse|main;parse|-|-
		exit|6|1|3|3|1|1
		sample|7|0|2|2|cpu-clock|600|u|10|ld|/ld|link|main;link|-|-
	EOF
}

WORK='seq 1500000 | gzip >/dev/null & seq 1500000 | gzip >/dev/null; wait; seq 9000000 >/dev/null'

rows() {
	pd-hist --format tsv "$@" | cut -f2- | tr '\t' '|'
}

parallelisms() {
	pd-cat -F parallelism "$@" | xargs
}

@test "latency is the period over the parallelism, beside the usual figures" {
	same "$(parallelisms build.pd)" "1 2 2 1"
	same "$(rows --latency -s comm build.pd)" "latency|overhead|samples|period|latency_period|comm
42.86|60.00|2|1200|600|cc
42.86|30.00|1|600|600|ld
14.29|10.00|1|200|200|make"
	same "$(rows --latency --children --top 1 -s symbol build.pd | tail -n 1)" \
		"0.00|0.00|0|0|0|100.00|1400|main"
	run -0 pd-hist --latency -s parallelism build.pd
	has "$output" "# Total period/parallelism: 1400 (0.001 ms)"
	has "$(tr -s ' ' <<<"$output")" "# Latency Overhead Samples Parallelism"
	has "$(tr -s ' ' <<<"$output")" " 57.14% 40.00% 2 1"
	same "$(pd-hist --latency --format folded build.pd | head -n 1)" "cc;main;parse 600"
	run -2 pd-hist --latency --weight count build.pd
}

@test "every route gives the same parallelism and latency" {
	same "$(pd-cat -b build.pd | parallelisms)" "1 2 2 1"
	same "$(pd-filter --tids 2 build.pd | parallelisms)" "2 1"
	same "$(parallelisms --where 'parallelism > 1' build.pd build.pd)" "2 2 2 2"
	same "$(pd-cat -F parallelism --format json build.pd | head -n 1)" '{"parallelism":1}'
	same "$(pd-hist -s comm,parallelism --format lines build.pd | rows --latency -s comm)" \
		"$(rows --latency -s comm build.pd)"
	same "$(pd-hist --latency -s comm --format lines build.pd | rows --latency -s comm | sed -n 2p)" \
		"42.86|-|2|-|600|cc"
	has "$(pd-flame --weight period/parallelism build.pd)" "42.86%"
}

@test "an input with no switch records is told what to record" {
	grep -v switch build.pd >plain.pd
	run -3 pd-hist --latency plain.pd
	has "$output" "no sample has the field 'parallelism'; record with --latency"
	run -3 pd-hist --latency build.pd plain.pd
	has "$output" "4 of 8 samples have no parallelism"
	run -3 --separate-stderr pd-cat -F parallelism plain.pd
	same "${lines[*]}" "- - - -"
}

@test "idle CPUs, repeated switches and threads that an exec ended do not count" {
	stream >in.pd <<-'EOF'
		#info|nrcpus|3
		switch|1|0|0|0|running
		switch|1|1|5|6|running
		switch|1|1|5|6|running
		sample|2|2|9|9|e|1|u|10|a|/a|f|-|-|-
		#exec|3|1|5|5
		sample|4|2|9|9|e|1|u|10|a|/a|f|-|-|-
		switch|5|1|5|5|blocked
		switch|5|1|5|5|blocked
		sample|6|2|9|9|e|1|u|10|a|/a|f|-|-|-
		switch|7|0|1|1|running
		switch|7|0|2|2|running
		switch|7|0|3|3|running
		sample|8|2|9|9|e|1|u|10|a|/a|f|-|-|-
	EOF
	same "$(parallelisms in.pd)" "2 2 1 3"
	same "$(rows --latency -s parallelism --where 'parallelism == 2' in.pd | tail -n 1)" \
		"100.00|100.00|2|2|1|2"
}

# bats test_tags=live
@test "a recording has a parallelism from its first sample on, by every route" {
	needs_recording
	for option in --latency --off-cpu; do
		pd-record -q $option -o perf.data -- sh -c "$WORK"
		pd-cat -F tid,parallelism perf.data >direct
		lacks "$(cat direct)" -
		pd-cat perf.data | pd-cat -F tid,parallelism | cmp - direct
		pd-cat -b perf.data | pd-cat -F tid,parallelism | cmp - direct
		pd-cat perf.data | pd-cat -b | pd-cat -F tid,parallelism | cmp - direct
	done
}

# bats test_tags=live
@test "the newest perf finds the same latencies, in recordings of either recorder" {
	[[ -x ${NEWEST_PERF-} ]] || skip "NEWEST_PERF does not name a perf"
	needs_recording
	pd-record -q -N --latency -e cpu-clock -o ours.data -- sh -c "$WORK"
	"$NEWEST_PERF" record -q -N --no-bpf-event --latency -e cpu-clock -o perfs.data -- sh -c "$WORK"
	for file in ours.data perfs.data; do
		"$NEWEST_PERF" report -i $file --stdio --latency -F latency,overhead,sample,comm,parallelism |
			awk '/^ / { print $4, $5, $3, $1 + 0, $2 + 0 }' | sort >expected
		has "$(cat expected)" "gzip "
		same "$(pd-hist --latency -s comm,parallelism --format tsv $file |
			awk 'NR > 1 { print $7, $8, $4, $2 + 0, $3 + 0 }' | sort)" "$(cat expected)"
	done
}
