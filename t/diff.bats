#!/usr/bin/env bats
# pd-diff on typed streams.
# shellcheck disable=SC2154 # bats sets stderr

# totals STACK=SAMPLES...: a stream in which every sample has a period of 10.
totals() {
	local pair
	for pair; do
		sample stack="${pair%=*}" period=$((${pair#*=} * 10)) more="count=${pair#*=}" \
			event="${EVENT:-cpu-clock}" comm="${PROGRAM:-app}" path="/bin/${PROGRAM:-app}"
	done | stream
}

setup() {
	load common
	load report
	enter_sandbox
	totals 'main;parse=600' 'main;emit=300' 'main;gone=100' >old
	PROGRAM=app2 totals 'main;parse=1500' 'main;emit=310' 'main;fresh=190' >new
}

@test "rows line up by symbol, largest change first, with both kinds of change" {
	run -0 --separate-stderr pd-diff --format tsv old new
	is "$output" <<-'.'
		event|before_overhead|after_overhead|overhead_change|before_samples|after_samples|before_period|after_period|period_change|relative_change|noise|symbol
		cpu-clock|60.00|75.00|15.00|600|1500|6000|15000|9000|150.00|false|parse
		cpu-clock|0.00|9.50|9.50|0|190|0|1900|1900|-|false|fresh
		cpu-clock|10.00|0.00|-10.00|100|0|1000|0|-1000|-100.00|false|gone
		cpu-clock|30.00|15.50|-14.50|300|310|3000|3100|100|3.33|true|emit
	.
	same "$stderr" ''
}

@test "the table shows the totals and marks noise" {
	same "$(pd-diff old - <new)" "\
# Before: 1000 samples of event 'cpu-clock', period 10000 (0.010 ms), in old
# After:  2000 samples of event 'cpu-clock', period 20000 (0.020 ms), in standard input
# Change: +10000, +100.00%
#
# Change  Relative  Before   After   Shift   Note  Symbol
# ......  ........  ......  ......  ......  .....  ......
   +9000  +150.00%  60.00%  75.00%  +15.00         parse
   +1900       new   0.00%   9.50%   +9.50         fresh
   -1000  -100.00%  10.00%   0.00%  -10.00         gone
    +100    +3.33%  30.00%  15.50%  -14.50  noise  emit"
	run -0 on_terminal 80 pd-diff old new
	has "${lines[6]}" $'\e[31m'
	has "${lines[8]}" $'\e[32m'
	lacks "${lines[9]}" $'\e'
}

@test "twice the work does not read as no change" {
	cat old old >twice
	same "$(pd-diff --format json old twice |
		jq -sc 'map([.overhead_change, .relative_change, .noise]) | unique')" '[[0,100,false]]'
	run -4 pd-diff --fail-above 90 old twice
	has "$output" 'the total grew by 100.00%'
}

@test "it takes pd-hist's keys, children and limits" {
	same "$(pd-diff --format json -s comm old new | jq -c '[.comm, .period_change]' | xargs)" \
		'[app2,20000] [app,-10000]'
	is "$(pd-diff --format tsv --children --top 1 old new | tail -n +2 | cut -f 5-)" \
		<<<'1000|2000|10000|20000|10000|100.00|false|main'
	same "$(pd-diff --format json --percent-limit 15 old new | jq -r .symbol | xargs)" 'parse fresh'
}

@test "sqlite3 imports the tsv" {
	pd-diff --format tsv old new >rows.tsv
	same "$(sqlite3 :memory: '.mode tabs' '.import rows.tsv diff' \
		"select sum(period_change) from diff where noise = 'false'")" 9900
}

@test "folded output has both periods for every stack" {
	is "$(pd-diff --format folded old new)" <<-'.'
		main;emit 3000 3100
		main;fresh 0 1900
		main;gone 1000 0
		main;parse 6000 15000
	.
}

@test "noise is two standard deviations of the difference of the counts" {
	is_noise() { pd-diff --format json "$1" "$2" | jq .noise; }
	totals f=100 >before
	# 2 * sqrt(100 + 130) is 30.3, and 2 * sqrt(100 + 131) is 30.4.
	totals f=130 >within
	totals f=131 >beyond
	same "$(is_noise before within) $(is_noise before beyond)" 'true false'

	sample period=1000 more=count=10000 | stream >finer
	totals main=100 >coarser
	same "$(is_noise coarser finer)" true

	# Every hit of a tracepoint is recorded, so any change is real.
	sample event=sched:sched_switch period=100 more=count=100 | stream >before
	sample event=sched:sched_switch period=101 more=count=101 | stream >after
	same "$(is_noise before after)" false
}

@test "--fail-above is status 4 for growth beyond the limit, whichever rows are shown" {
	totals a=1000 b=1000 >before
	totals a=1300 b=500 >after
	run -4 --separate-stderr pd-diff --fail-above 14.9 --top 1 before after
	same "$stderr" 'pd-diff: --fail-above: cpu-clock: a grew by 15.00% of the total before'
	has "$output" '-5000'
	run -0 pd-diff --fail-above 15% before after
	run -0 pd-diff --fail-above 0 before before
}

@test "--fail-above lets noise pass, and says so" {
	totals a=4 >before
	totals a=6 >after
	run -0 --separate-stderr pd-diff --fail-above 10 before after
	has "$stderr" 'grew by 50.00% of the total before, but that is within sampling noise'
}

@test "--fail-above cannot pass on input that is cut, empty or of other events" {
	head -n 2 old >cut.pd
	totals >none
	EVENT=cycles totals a=1 >other
	for after in cut.pd none other; do
		run -3 pd-diff --fail-above 50 old "$after"
	done
	run -3 pd-diff --fail-above 50 none none
}

@test "--children is partial, and no verdict, if only one side has stacks" {
	pd-hist --format lines -s symbol old >flat
	run -3 pd-diff --children --fail-above 5 flat old
	has "$output" "--children: flat has no callers to compare with those in old"
	run -3 pd-diff --children --fail-above 5 old flat
	run -0 pd-diff --fail-above 5 flat old
	run -0 pd-diff --children flat flat
	pd-hist --format lines -s symbol,stack old >stacks
	run -0 pd-diff --children --fail-above 5 stacks old
}

@test "events that differ are said" {
	EVENT=page-faults totals a=5 | cat - new >more.pd
	run -0 --separate-stderr pd-diff old more.pd
	same "$stderr" "pd-diff: the event 'page-faults' is only in more.pd, and was not compared"
	run -0 --separate-stderr pd-diff -e cpu-clock old more.pd
	same "$stderr" ''

	EVENT=cpu-clock:u totals 'main;parse=600' >user
	run -0 --separate-stderr pd-diff --format folded old user
	has "$output" 'main;parse 6000 6000'
	has "$stderr" "comparing 'cpu-clock' in old with 'cpu-clock:u' in user"

	EVENT=cpu-clock:k totals a=1 | cat - user >both
	run -3 pd-diff old both
	EVENT=cpu/event=0x3c/ totals a=1 >one
	EVENT=cpu/event=0xc0/ totals a=1 >other
	run -3 pd-diff one other
}

@test "an event that was recorded but never happened is compared with nothing" {
	echo '#event|cpu-clock' | stream >idle
	same "$(pd-diff -q --format folded --top 1 old idle)" 'main;parse 6000 0'
	run -4 pd-diff --fail-above 1000 idle old
	has "$output" 'grew from nothing'
}

@test "bad usage is status 2, and a missing input status 1" {
	run -2 pd-diff old
	has "$output" 'name two inputs'
	run -2 pd-diff - -
	run -2 pd-diff --format lines old new
	run -2 pd-diff --fail-above -5 old new
	run -1 pd-diff old missing
}
