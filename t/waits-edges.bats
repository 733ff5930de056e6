#!/usr/bin/env bats
# Wall-clock time where samples or /proc say more than is so.
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

rows() {
	pd-hist --format tsv --order key "$@" | tail -n +2 | cut -f 4- | tr '\t' ' '
}

@test "a thread that ran for less than a period has no more wall time than it lived" {
	stream >in <<-'EOF'
		#event|cpu-clock|type=1|config=0|period=100000000
		comm|1.0|0|7|7|app
		switch|1.0|0|7|7|running
		sample|1.03|0|7|7|cpu-clock|100000000|u|10|app|/app|parse|main;parse|/app;|u:20;10
		switch|1.04|0|7|7|blocked
		switch|1.1|0|7|7|running
		exit|1.1|0|7|7|1|1
	EOF
	expected="60000000 [blocked]
10000000 [running]
30000000 parse"
	same "$(rows -e wall -s symbol in)" "$expected"
	pd-filter -e cpu-clock,off-cpu,cpu-unsampled in >parts
	same "$(rows -e wall -s symbol parts)" "$expected"
	same "$(pd-cat -b parts | rows -e wall -s symbol)" "$expected"
	same "$(rows -e cpu-clock -s symbol,excess parts)" "100000000 parse 70000000"
	same "$(pd-cat --format firefox in | jq '[.threads[].samples.weight[]] | add | round')" 100
}

@test "a thread that was only runnable when the watch began was preempted, not running" {
	stream >in <<-'EOF'
		comm|1.0|0|7|7|app
		#event|cpu-clock|type=1|config=0|period=100000000
		switch|1.0|0|7|7|running
		switch|1.3|0|7|7|running
		exit|1.4|0|7|7|1|1
	EOF
	same "$(rows -e wall -s state in)" "300000000 preempted
100000000 running"
}
