#!/usr/bin/env bats
# pd-diff on several runs a side, on shares and for each unit of work.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

# totals FILE SYMBOL:SAMPLES...: each sample is a millisecond.
totals() {
	printf '%s\n' "${@:2}" | awk -F: '{ print "sample|-|-|-|-|cpu-clock|" $2 "000000|-|-|app|/app|" $1 "|-|-|-|count=" $2 }' |
		stream >"$1"
}

# side NAME HOT...: a run for each number of samples in hot, beside 1000 in cold. Adds to $runs.
side() {
	local hot number=0
	for hot in "${@:2}"; do
		totals "$1$((++number))" "hot:$hot" cold:1000
		runs+=("--$1" "$1$number")
	done
}

# cells COLUMNS OPTION...: those of the row hot.
cells() {
	pd-diff -q --format tsv "${@:2}" | grep 'hot$' | cut -f "$1" | tr '\t' ' '
}

@test "a change within the spread between runs is noise, though sampling would not explain it" {
	side before 1000 1400 1100 1500 1200
	side after 1450 1050 1550 1350 1300
	run -4 pd-diff --fail-above 5 before1 after1
	run -0 --separate-stderr pd-diff --fail-above 5 "${runs[@]}"
	has "$stderr" "hot grew by 6.82% of the total before, but that is within the spread between runs"
	# U is 9 of 25; the interval drops the two outermost changes at each end.
	same "$(cells 5-14 "${runs[@]}")" "6200 6700 1200000000 1350000000 150000000 12.50 true -200000000 450000000 0.548"
}

@test "a gate fails only growth that is both real and large, and one wild run changes nothing" {
	side before 1000 1010 1020 1030 1040 1050 1060 9000
	side after 1300 1310 1320 1330 1340 1350 1360 1370 1380 1390 1400 1410 1420 1430 1440
	run -4 --separate-stderr pd-diff --fail-above 10 "${runs[@]}"
	has "$stderr" "hot grew by 16.46% of the total before"
	has "$output" "in 15 runs"
	grep -E '\+32.37% +\+2[0-9.]+%\.\.\+3[0-9.]+% .* hot$' <<<"$output"
	grep -E 'noise +cold$' <<<"$output"
	run -0 pd-diff --fail-above 20 "${runs[@]}"
}

@test "among hundreds of unchanged rows none is called real, and a large one is still found" {
	for run in before{1..8} after{1..8}; do
		awk -v seed="$((++seed))" -v run="$run" 'BEGIN { srand(seed)
			for (i = 0; i < 300; i++) print "f" i ":" int(50 + 50 * rand())
			print "hot:" int((run ~ /after/ ? 9000 : 6000) + 500 * rand()) }' >rows
		mapfile -t rows <rows
		totals "$run" "${rows[@]}"
	done
	pd-diff --format tsv --before=before{1..8} --after=after{1..8} >out
	same "$(awk '$11 == "false" { print $NF }' out)" hot
	(($(awk 'NR > 1 && $14 < 0.05' out | wc -l) > 3))
}

@test "too few runs or samples are status 3, never a pass" {
	side before 1000 1001 1002
	side after 1000 1001 1002
	run -3 --separate-stderr pd-diff --fail-above 5 "${runs[@]}"
	has "$stderr" "3 and 3 runs are too few"
	run -3 pd-diff --before before1 --after after1
	runs+=(--before before1 --after after1)
	run -0 pd-diff --fail-above 5 --min-samples 8003 "${runs[@]}"
	run -3 --separate-stderr pd-diff --fail-above 5 --min-samples 8004 "${runs[@]}"
	has "$stderr" "the after side has 8003 samples, fewer than --min-samples 8004"
	run -3 pd-diff --min-samples 2001 before1 after2
}

@test "a row that grew in every run, with too few to be sure, is status 3" {
	for run in 1 2 3 4; do
		totals "before$run" "hot:10$run" "cold:90$run"
		totals "after$run" "hot:30$run" "cold:70$run"
	done
	run -3 --separate-stderr pd-diff --fail-above 5 --before=before{1..4} --after=after{1..4}
	has "$stderr" "hot grew by 19.90% of the total before in every run, but the runs are too few"
	run -0 pd-diff -s event --fail-above 5 --before=before{1..4} --after=after{1..4}
}

@test "--per compares the cost of each unit of work, in every view and in the gate" {
	totals before hot:10000 cold:10000
	totals after hot:8000 cold:22000
	sed -i '2s/-/1/; 3s/-/21/' before
	sed -i '2s/-/1/; 3s/-/31/' after
	run -4 --separate-stderr pd-diff --fail-above 5 before after
	has "$stderr" "the after side is 1.5 times as long as the other; if they did different amounts of work, give the amounts with --per"
	run -0 --separate-stderr pd-diff --per 1000,2200 --fail-above 5 before after
	same "$stderr" ''
	has "${lines[2]}" "# Change for each unit of work: -6363636, -31.82%"
	same "$(cells 7-11 --per 1000,2200 before after)" "10000000 3636364 -6363636 -63.64 false"
	same "$(cells 7-8 --per '4e+12, 1e+12' before after)" "0.00250000 0.00800000"
	same "$(pd-diff --format folded --per 1,2 before after | xargs)" \
		"cold 10000000000 11000000000 hot 10000000000 4000000000"
	same "$(pd-diff --format tsv --per 1000,2200 before after | cut -f 11,12 | xargs)" "noise symbol false hot true cold"
}

@test "--per may give each run's work" {
	side before 1000 2000 3000 4000
	side after 2000 4000 6000 8000
	same "$(cells 7-8,10 "${runs[@]}" --per 1,1 --per 2,2 --per 3,3 --per 4,4)" "1000000000 2000000000 100.00"
	run -2 pd-diff "${runs[@]}" --per 1,1 --per 2,2
	run -2 pd-diff --per 0,1 before1 after1
	run -2 pd-diff --per 1,1 --normalize before1 after1
}

@test "--normalize compares shares, and --fail-shift gates on them" {
	totals before hot:2000 cold:8000
	totals longer hot:6000 cold:24000
	totals shifted hot:9000 cold:21000
	same "$(cells 7-11 --normalize before longer)" "2000000000 2000000000 0 0.00 true"
	same "$(cells 4,7-11 --normalize before shifted)" "10.00 2000000000 3000000000 1000000000 50.00 false"
	same "$(pd-diff --normalize --format folded before shifted | xargs)" \
		"cold 8000000000 7000000000 hot 2000000000 3000000000"
	run -0 pd-diff --normalize --fail-above 1 before longer
	run -0 pd-diff --fail-shift 1 before longer
	run -0 pd-diff --fail-shift 11 before shifted
	run -3 pd-diff -s event --fail-shift 1 before shifted
	has "$output" "could never fail"
	run -3 pd-diff -s event --normalize --fail-above 1 before shifted
	run -4 --separate-stderr pd-diff --fail-shift 9 before shifted
	same "$stderr" "pd-diff: --fail-shift: cpu-clock: hot grew by 10.00 percentage points"
}

@test "functions with only an address are matched only within one build" {
	build() {
		stream >"$1" <<-EOF
			mmap|1|-|1|1|1000|1000|0|u|$2|/app
			sample|1|-|1|1|cpu-clock|9000|u|1200|app|/app|$3|-|-|-|count=9000
			sample|2|-|1|1|cpu-clock|1000|u|1300|app|/app|$4|-|-|-|count=1000
		EOF
	}
	build before aaaaaaaa 0x1200 0x1300
	build swapped bbbbbbbb 0x1300 0x1200
	build same aaaaaaaa 0x1300 0x1200
	run -0 --separate-stderr pd-diff --fail-above 5 --format tsv before swapped
	same "$(cut -f 7,8,12 <<<"${lines[*]:1}")" $'10000\t10000\t[unnamed]'
	has "$stderr" "may be from different builds before"
	run -4 pd-diff --fail-above 5 before same
}

@test "a rename passes a gate on the total alone, and a terminal shows times" {
	totals before hot:2000
	totals after warm:2010
	run -4 pd-diff --fail-above 5 before after
	run -0 pd-diff -s event --fail-above 5 before after
	has "$(on_terminal pd-diff before after)" "+2.01 s"
	has "$(pd-diff before after)" "+2010000000"
}

@test "inputs are named one way or the other" {
	totals a hot:1
	run -2 pd-diff --before a a
	run -2 pd-diff --before a --before a
	run -2 pd-diff --before - --after -
}
