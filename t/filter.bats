#!/usr/bin/env bats
# pd-filter on typed streams. Each sample has its own period, which shows whether it was kept.
# shellcheck disable=SC2154 # bats sets stderr

setup() {
	load common
	load report
	enter_sandbox
	{
		echo 'comm|0.5|0|10|10|app'
		sample period=1 stack='main;parse'
		sample period=2 stack='main;parse;memcpy' path=/lib/libc.so.6 cpu=1 tid=11 time=2.0
		sample period=3 symbol='map<int, long>::at' comm='a,b' pid=20 tid=20 cpu=5 time=3.0
		sample period=4 symbol='[unknown]' mode=k path='[kernel.kallsyms]' event=cycles:pp \
			comm='tab\there' time=4.0
		sample period=5 symbol=add comm=apple event=sched:sched_switch time=5.0
	} | stream >in.pd
}

kept() {
	pd-filter "$@" in.pd | awk -F '\t' '$1 == "sample" { printf "%s", $7 }'
}

@test "each option selects by its own field" {
	same "$(kept)" 12345
	same "$(kept --comms app)" 12
	same "$(kept --dsos libc.so.6)" 2
	same "$(kept --dsos /bin/app)" 135
	same "$(kept --symbols parse,add)" 15
	same "$(kept --through parse,add)" 125
	same "$(kept --events cycles,sched:sched_switch)" 45
	same "$(kept --events cycles:pp)" 4
	same "$(kept -q --events cycles:u,sched)" ''
	same "$(kept --pids 20)" 3
	same "$(kept --tids 11,20)" 23
	same "$(kept --cpus 1-5)" 23
	same "$(kept --modes k)" 4
	same "$(kept --hide-unresolved)" 1235
}

@test "perf's spellings and the short options work" {
	same "$(kept -c app -d app -S parse -e cpu-clock -U)" 1
	same "$(kept -C apple)" 5
	same "$(kept --pid 10 --tid 11 --cpu 1)" 2
}

@test "--time includes both ends, and either may be left open" {
	same "$(kept --time 2,4)" 234
	same "$(kept --time 2.000000001,)" 345
	same "$(kept --time ,1 --time 5,)" 15
	run -0 --separate-stderr kept --time 10,20
	has "$stderr" 'their times run from 1.000000000 to 5.000000000'
}

@test "a sample passes every option and any item, and --invert keeps exactly the rest" {
	same "$(kept -c app,apple -d app)" 15
	same "$(kept -c app -c apple -d app --invert)" 234
}

@test "a comma inside brackets or written \\x2c belongs to the name" {
	same "$(kept -S 'add,map<int, long>::at')" 35
	same "$(kept -c 'a\x2cb,tab\there')" 34
	same "$(kept -q -S 'operator<,add,operator>')" 5
	same "$(kept -q -S 'a(b,add')" 5
}

@test "with --regex an argument is one extended regular expression" {
	same "$(kept -E -c '^ap{1,2}(le)?$')" 125
	same "$(kept -E -d '^libc' --pids 10,20)" 2
	same "$(kept -E --through '^pa')" 12
}

@test "file:// reads one item a line, however the file was saved" {
	printf 'parse\nmap<int, long>::at\n' >clean
	printf '\xef\xbb\xbfparse\r\n\r\nmap<int, long>::at' >saved
	same "$(kept -S file://clean)" 13
	run -0 --separate-stderr kept -S "add,file://$PWD/saved"
	same "$output$stderr" 135
	printf '^pa\ncpy$\n' >patterns
	same "$(kept -E -S file://patterns)" 12
	{ seq 100 100000; printf ' \n   20\n'; } >pids
	same "$(kept -q --pids file://pids)" 3
}

@test "kept lines and all other records pass unchanged, and what was dropped is totalled" {
	same "$(pd-filter -c app in.pd)" "$(head -n 4 in.pd; tabs <<-'.'
		#dropped|cpu-clock|1|3
		#dropped|cycles:pp|1|4
		#dropped|sched:sched_switch|1|5
		#end
	.
	)"
	sample period=90 more=count=9 | stream >total.pd
	is "$(pd-filter --invert -c app total.pd | grep dropped)" <<<'#dropped|cpu-clock|9|90'
}

@test "an item that matches nothing only warns" {
	run -0 --separate-stderr kept -c app,nobody -S add,parse
	same "$output" 1
	same "$stderr" "pd-filter: --comms: no sample matches 'nobody'"
	: >empty
	run -0 --separate-stderr kept -S file://empty
	same "$output$stderr" 'pd-filter: --symbols: the list is empty, so no sample matches'
}

@test "a field that the input lacks is status 3" {
	sample cpu=- | stream >in.pd
	run -3 --separate-stderr kept --cpus 0
	same "$stderr" 'pd-filter: --cpus: 1 of 1 samples have no cpu, and were left out; record with --sample-cpu'
}

@test "a cut stream stays cut" {
	head -n 4 in.pd >cut.pd
	run -3 pd-filter -c app -o out.pd cut.pd
	run -3 pd-hist out.pd
	has "$output" '# Samples: 2 '
}

@test "a missing list is status 1, and a bad item status 2" {
	run -1 pd-filter -S file://missing in.pd
	has "$output" 'pd-filter: missing: '
	printf '1\ntwo\n' >pids
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086 # several words
		run -2 --separate-stderr pd-filter $arguments in.pd
		has "$stderr" "$message"
		same "$output" ''
	done <<-'.'
		--pids x|--pids: 'x' is not a number
		--pids file://pids|pids:2: 'two' is not a number
		--cpus 3-1|is not a number or a range
		--modes user|is not one of u, k
		--time 5|is not FROM,TO
		--time 5,1|ends before it starts
		-E -S (|is not a regular expression
		--comms=|the argument is empty
	.
}
