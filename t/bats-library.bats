# contrib/bats: each assertion passes, and fails with the rows that explain why.
# bats file_tags=slow

setup() {
	load common
	load ../contrib/bats/load
	enter_sandbox
	profile 600 300 >now.pd
	stream </dev/null >empty.pd
	sed '$d' now.pd >cut.pd
}

# profile EMIT PARSE: that many samples in each, and 100 in a function that parse calls.
profile() {
	stream <<-EOF
		sample|-|-|-|-|e|$1|u|-|app|/app|emit|main;emit|-|-|count=$1
		sample|-|-|-|-|e|$2|u|-|app|/app|parse|main;parse|-|-|count=$2
		sample|-|-|-|-|e|100|u|-|app|/app|a;\\\\b|main;parse;a\\x3b\\\\b|-|-|count=100
		sample|-|-|-|-|faults|1|u|-|app|/app|parse|main;parse|-|-
	EOF
}

@test "a share is held to a bound, for the first event unless told" {
	pd_assert_share_above now.pd parse 29.9
	pd_assert_share_below now.pd parse 30.1
	pd_assert_share_above now.pd parse 39 --children
	pd_assert_share_above now.pd parse 99 -e faults
	pd_assert_share_above now.pd 'a;\\b' 9
	pd_assert_share_below now.pd main 0.1
	run -1 pd_assert_share_above now.pd parse 30
	run -1 pd_assert_share_above now.pd absent 0
	run -1 pd_assert_share_below now.pd parse 10
	same "$output" 'expected parse below 10% of e in now.pd, but it has 30.00%
   60.00%  emit
>  30.00%  parse
   10.00%  a;\\b'
}

@test "a function is in a stack, or in none, by its whole name" {
	pd_assert_in_stack now.pd main
	pd_assert_in_stack now.pd 'a;\\b'
	run -1 pd_assert_in_stack now.pd pars
	same "${lines[0]}" "expected pars in a stack of now.pd; the commonest stacks are:"
	same "${lines[1]}" "     600  main;emit"
	run -1 pd_refute_in_stack now.pd parse
	same "$output" 'expected parse in no stack of now.pd, but 401 samples have it:
     301  main;parse
     100  main;parse;a\x3b\\b'
}

@test "a regression fails with the rows that grew" {
	profile 600 900 >slower.pd
	pd_assert_no_regression now.pd now.pd 5
	pd_assert_no_regression slower.pd now.pd 5
	pd-hist --format lines -s symbol now.pd >small.pd
	pd_assert_no_regression small.pd now.pd 5
	run -1 pd_assert_no_regression now.pd slower.pd 5
	has "$output" "expected slower.pd to be at most 5% worse than now.pd"
	has "$output" parse
}

@test "nothing passes for want of evidence" {
	for profile in empty.pd cut.pd missing.pd; do
		run ! pd_assert_share_below $profile absent 50
		has "$output" $profile
		run ! pd_refute_in_stack $profile absent
		run ! pd_assert_no_regression now.pd $profile 5
	done
	stream <<<'sample|-|-|-|-|e|1|u|-|app|/app|f|-|-|-' >flat.pd
	run -1 pd_refute_in_stack flat.pd main
	same "$output" "flat.pd has no stacks to search: record with -g"
	pd_assert_share_above flat.pd f 99
	run -1 pd_assert_share_below flat.pd main 10 --children
	has "$output" "flat.pd has no stacks for --children"
	run -1 pd_assert_share_below now.pd "" 10
	run -1 pd_assert_share_below now.pd parse 10 --top 1
	same "$output" "--top cannot be used with a share assertion"
	run -1 pd_assert_share_above now.pd parse ten
	run -1 pd_refute_in_stack now.pd
}

# bats test_tags=live
@test "pd_profile records a command, keeps its status, and outlives the program" {
	needs_recording
	workload spin
	pd_profile spin.pd -e cpu-clock:u -- ./spin
	[ ! -e .debug ]
	rm spin
	pd_assert_share_above spin.pd work 80 --children
	pd_assert_in_stack spin.pd cold
	run -7 pd_profile failed.pd sh -c 'exit 7'
	same "$(echo spin.pd* failed.pd*)" "spin.pd failed.pd"
	echo mine >perf.data
	pd_profile perf true
	same "$(<perf.data)" mine
	run -2 pd_profile perf -e no-such-event true
	[ ! -e perf ]
}

@test "a symbol matches with any version, but not as a stub" {
	stream >libc.pd <<-EOF
		sample|-|-|-|-|e|3|u|-|app|/libc|nap@@V2|main;nap@@V2|-|-
		sample|-|-|-|-|e|3|u|-|app|/libc|nap@V1|main;nap@V1|-|-
		sample|-|-|-|-|e|4|u|-|app|/app|nap@plt|main;nap@plt|-|-
	EOF
	pd_assert_in_stack libc.pd nap
	pd_assert_share_above libc.pd nap 59
	pd_assert_share_below libc.pd nap 61
	pd_assert_share_below libc.pd nap@V1 31
	run -1 pd_refute_in_stack libc.pd nap
}

# bats test_tags=live
@test "a function with no samples passes only if a mapped file has it, and pd's messages stay out" {
	needs_recording
	workload sleeps
	run -0 pd_profile naps.pd ./sleeps -2000
	same "$output" ''
	for check in "pd_assert_share_below naps.pd %s 10 --strict" "pd_refute_in_stack naps.pd %s"; do
		# shellcheck disable=SC2086 # a command and its arguments
		run -0 ${check/\%s/hang}
		same "$output" ''
		# shellcheck disable=SC2086
		run -1 ${check/\%s/hnag}
		has "$output" "hnag is in no sample of naps.pd, and in no file that it maps"
	done
	strip -o stripped sleeps
	objcopy -R .note.gnu.build-id stripped
	pd_profile stripped.pd ./stripped -2000
	run -1 pd_assert_share_below stripped.pd hand_over 10 --strict
}

# bats test_tags=live
@test "a program that sleeps fails to refute it, also where waits have no stacks or were not recorded" {
	needs_recording
	pd_profile sleeps.pd sleep 0.2
	run -1 pd_refute_in_stack sleeps.pd clock_nanosleep
	run -1 pd_refute_in_stack sleeps.pd nanosleep
	run -1 pd_assert_blocked_below sleeps.pd 0.19
	has "$output" "expected under 0.19 s of blocked time"
	pd_assert_blocked_below sleeps.pd 100
	pd_profile unseen.pd --all-user -F 20000 sh -c 'seq 300000 >/dev/null; sleep 0.1'
	run -1 pd_refute_in_stack unseen.pd clock_nanosleep
	# A sample can land in clock_nanosleep itself, which gives another message.
	run -1 pd_refute_in_stack unseen.pd epoll_wait
	has "$output" "lacks the stacks of waits"
	pd-filter --invert -e off-cpu sleeps.pd >cpu.pd
	run -1 pd_refute_in_stack cpu.pd epoll_wait
	needs_root
	pd_refute_in_stack sleeps.pd epoll_wait
	workload sleeps
	pd_profile copied.pd --call-graph dwarf ./sleeps 2
	run -1 pd_refute_in_stack copied.pd doze
	has "$output" "expected doze in no stack"
}

# bats test_tags=live
@test "two commands are run in turn, and one that is much slower fails" {
	needs_recording
	workload spin
	PD_RUNS=6 run -1 pd_assert_no_slower 'echo old >>log; ./spin 0.02' 'echo new >>log; ./spin 0.1' 50
	has "$output" "to be at most 50% slower than"
	has "$output" " runs"
	same "$(head -n 4 log | xargs)" "old new new old"
	PD_RUNS=4 run -0 pd_assert_no_slower './spin 0.1' './spin 0.02' 50 -s event
	same "$output" ''
	PD_RUNS=1 run -1 pd_assert_no_slower './spin 0.05' './spin 0.05' 500
	has "$output" "1 and 1 runs are too few"
	PD_RUNS=2 run -1 pd_assert_no_slower './spin 0.05' './spin 0.2' 50 -s event
	has "$output" "in 4 runs"
	run -1 pd_assert_no_slower true 'exit 7' 5
	has "$output" "failed with status 7: exit 7"
	[ ! -e .debug ]
}
