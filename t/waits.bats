#!/usr/bin/env bats
# Off-CPU and wall-clock time, worked out from switch records whose times are known.
# shellcheck disable=SC2016,SC2154
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

# Thread 7 runs from 1.0, blocks in read from 1.1 to 1.4, is preempted in parse from 1.5 to 1.7, and
# blocks for good at 1.8. Thread 8 is born at 1.2, first runs at 1.25, and exits at 2.
two_threads() {
	stream <<-'EOF'
		#event|cpu-clock|type=1|config=0|period=100000000
		#event|context-switches|type=1|config=3|period=1
		#exec|1.0|0|7|7
		comm|1.0|0|7|7|app
		sample|1.099|0|7|7|cpu-clock|100000000|u|10|app|/app|parse|main;parse|/app;|u:20;10
		sample|1.1|0|7|7|context-switches|1|u|30|app|/app|read|main;read|/app;|u:20;30
		switch|1.1|0|7|7|blocked
		fork|1.2|0|7|8|7|7
		comm|1.2|0|7|8|child
		switch|1.25|1|7|8|running
		switch|1.4|0|7|7|running
		sample|1.499|0|7|7|cpu-clock|100000000|u|10|app|/app|parse|main;parse|/app;|u:20;10
		sample|1.5|0|7|7|context-switches|1|u|10|app|/app|parse|main;parse|/app;|u:20;10
		switch|1.5|0|7|7|preempted
		switch|1.7|1|7|7|running
		sample|1.799|1|7|7|cpu-clock|100000000|u|10|app|/app|parse|main;parse|/app;|u:20;10
		switch|1.8|1|7|7|blocked
		exit|2.0|1|7|8|7|7
	EOF
}

rows() {
	pd-hist --format tsv --order key "$@" | tail -n +2 | cut -f 4- | tr '\t' ' '
}

@test "each wait is a sample at its end, with its state and the stack at which it began" {
	two_threads >in
	same "$(pd-filter -e off-cpu in | pd-cat -F time,tid,period,state,stack,symbol | tr '\t' ' ')" \
		"1.250000000 8 50000000 preempted - [preempted]
1.400000000 7 300000000 blocked main;read read
1.700000000 7 200000000 preempted main;parse parse
2.000000000 7 200000000 blocked - [blocked]"
}

@test "wall adds up to the time that each thread was observed, by every route" {
	two_threads >in
	expected="500000000 app blocked
200000000 app preempted
300000000 app running
50000000 child preempted
750000000 child running"
	same "$(rows -e wall -s comm,state in)" "$expected"
	same "$(pd-filter -e wall in | rows -s comm,state)" "$expected"
	same "$(pd-filter -e wall in | rows -e wall -s comm,state)" "$expected"
	same "$(pd-hist -e wall -s comm,state --format lines in | rows -e wall -s comm,state)" "$expected"
	pd-filter -e cpu-clock,off-cpu,cpu-unsampled in >parts
	same "$(rows -e wall -s comm,state parts)" "$expected"
	same "$(pd-filter -c app parts | rows -e wall -s comm,state)" "$(head -n 3 <<<"$expected")"
	same "$(pd-filter -e wall,cpu-clock in | rows -e wall -s comm,state)" "$expected"
	has "$(pd-hist -e wall in)" "Total period: 1800000000 (1.800 s)"
	has "$(pd-flame -e wall in)" "[running]"
}

@test "a report that names neither event stays as it is, and switch lines pass through" {
	two_threads >in
	same "$(pd-cat in)" "$(<in)"
	same "$(pd-hist in)" "$(grep -v ^switch in | pd-hist)"
	same "$(pd-cat -q -b in | pd-cat | grep ^switch | cut -f 5,6 | xargs)" \
		"7 blocked 8 running 7 running 7 preempted 7 running 7 blocked"
}

@test "after a loss no stack is used twice or guessed, and the time in doubt is said" {
	stream >in <<-'EOF'
		#event|cs|type=1|config=3|period=1
		comm|1.0|0|7|7|app
		sample|1.0|0|7|7|cs|1|u|30|app|/app|read|main;read|/app;|u:20;30
		switch|1.0|0|7|7|blocked
		lost|1.5|0|7|7|cs|3
		switch|2.0|0|7|7|blocked
		switch|2.5|0|7|7|running
	EOF
	run -0 --separate-stderr rows -e off-cpu -s symbol in
	same "$output" "1500000000 [blocked]"
	has "$stderr" "1.000 s of the threads' time is uncertain"
}

@test "the idle task, a thread that has exited and one that was never recorded have no waits" {
	stream >in <<-'EOF'
		switch|1.0|0|0|0|preempted
		switch|1.0|0|7|7|running
		fork|1.1|0|9|9|7|7
		switch|1.1|0|7|7|blocked
		switch|1.2|0|7|7|running
		exit|1.3|0|7|7|1|1
		switch|1.4|0|7|7|blocked
		switch|5.0|0|0|0|running
	EOF
	same "$(rows -q -e off-cpu -s tid in)" "100000000 7"
}

@test "an input with no switch records, or one filtered first, is partial and says what to do" {
	two_threads | grep -v ^switch >in
	run -3 --separate-stderr pd-hist -e off-cpu in
	has "$stderr" "in: no waits can be computed, as there are no context-switch records; record with pd-record --off-cpu"
	two_threads | pd-filter -S parse >in
	run -3 --separate-stderr pd-hist -e wall in
	has "$stderr" "give -e off-cpu or -e wall to the first command"
}

@test "a bad state in a switch line is named" {
	stream <<<'switch|1.0|0|7|7|asleep' >in
	run -3 --separate-stderr pd-cat in
	has "$stderr" "in:2: field 6 is 'asleep', which is not running, blocked or preempted"
}

@test "simpleperf's tracepoint gives the stacks, though only its own list names it" {
	fixture <<-'EOF'
		r = Recording(names=False)
		clock = r.event("cpu-clock", ids=[1])
		leaving = r.event("", ids=[2], type=TRACEPOINT, config=91)
		r.features[129] = b"trace_offcpu\0true\0event_type_info\0cpu-clock,1,0\nsched:sched_switch,2,91\0"
		r.comm(7, "app")
		r.sample(0x1234, pid=7, time=1000, event=leaving)
		r.sideband(14, b"", misc=1 << 13, pid=7, time=1001)
		r.sideband(14, b"", pid=7, time=5001)
		r.write("f")
	EOF
	same "$(pd-filter -e off-cpu f | pd-cat -F ip,period,state)" $'1234\t4000\tblocked'
}

@test "the events of waits come after those that were asked for" {
	printf 'sample|1|0|7|7|%s|1|u|1|app|/app|f|-|-|-\n' cpu-unsampled off-cpu page-faults | stream >in
	same "$(pd-hist --format tsv in | cut -f 1 | xargs)" "event page-faults off-cpu cpu-unsampled"
}
