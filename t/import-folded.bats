#!/usr/bin/env bats
# Folded stacks as input to every command. t/flame.bats has what only a graph shows.

setup() {
	load common
	load report
	enter_sandbox
	cat >stacks <<-'.'
		Web Content;main 5
		Web Content;main;std::map<int, [a]>::at(int const&) [clone .cold] 30
		Web Content;main;worker 1 15
	.
}

@test "every command reads them, and names survive" {
	run -0 pd-hist --format tsv -s symbol stacks
	is "$output" <<-'.'
		event|overhead|samples|period|symbol
		folded|60.00|30|30|std::map<int, [a]>::at(int const&) [clone .cold]
		folded|30.00|15|15|worker 1
		folded|10.00|5|5|main
	.
	for route in cat pd-cat pd-resolve 'pd-cat -q -b' 'pd-filter --through main' gzip 'pd-hist --format lines -s stack'; do
		same "$($route <stacks | pd-hist --format folded -s stack)" "$(<stacks)"
	done
	pd-hist --format folded stacks | cmp - stacks
	pd-cat stacks | pd-flame | cmp - <(pd-flame stacks)
	run -0 pd-hist --children stacks
	lacks "$output" pd-hist:
	has "$output" '100.00%  10.00%        5  -        -              main'
	run -4 pd-diff --fail-above 50 stacks <(sed 's/ 30$/ 300/' stacks)
	run -0 pd-buildids stacks
	same "$output" ''
}

@test "marks of kernel, JIT and inlined code pass through lines" {
	printf '%s\n' 'a;b_[j];c_[k] 1' 'a;d_[i];e_[k] 2' >marked
	is "$(pd-cat -F symbol,dso,mode,stack marked)" <<<$'c|[kernel.kallsyms]|k|a;b;c\ne|[kernel.kallsyms]|k|a;d;e'
	pd-cat marked | pd-flame | cmp - <(pd-flame marked)
}

@test "two numbers are the events before and after, unless --no-diff says otherwise" {
	printf 'a;worker 1 5\n' >two
	is "$(pd-cat -F event,period,symbol two)" <<<$'before|1|worker\nafter|5|worker'
	is "$(pd-cat --no-diff -F event,period,symbol two)" <<<'folded|5|worker 1'
	pd-cat two | pd-flame | cmp - <(pd-flame two)
}

@test "a fraction is rounded aloud, and is a loss if that matters" {
	run -0 pd-hist --format folded <<<'a 1000.25'
	same "$output" $'pd-hist: standard input: periods are whole numbers, so fractions were rounded, by 0.25 in total; multiply the values first\na 1000'
	run -3 pd-hist <<<'a 0.4'
	pd-cat -q <<<'a 0.4' | pd-flame | cmp - <(pd-flame <<<'a 0.4')
}

@test "a malformed line is named, and the rest is a cut stream" {
	sed '2a oops' stacks >broken
	run -3 --separate-stderr pd-cat broken
	has "$stderr" 'pd-cat: broken:3: expected a stack'
	lacks "$output" '#end'
	same "$(grep -c ^sample <<<"$output")" 3
}

@test "binary files, tables and prose are not taken for them" {
	printf '\211PNG\r\n\32\n\0\0\0\rIHDR 12\n' >picture
	printf '\0\1\2\3;\4 7\n' >bytes
	head -c 3000 "$PD_BUILD/bin/pd-cat" >program
	printf '\na;b 1\n' >>program
	printf 'a\t1\t2\t3\nb\t4\t5\t6\n' >table
	printf '%s\n' 'Notes' 'see page 4' 'and then stop' >prose
	for input in picture bytes program table prose; do
		for command in pd-flame pd-hist; do
			run -1 "$command" "$input"
			has "$output" "$input: this is neither"
		done
	done
}

@test "lines under a title, and a list of builds, are not taken for them either" {
	same "$({ echo 'Run 7' && sample | tabs; } | pd-cat -q -F symbol)" main
	run -3 pd-cat < <(sample | stream | tr '\t' ' ')
	has "$output" "set OFS"
	list='0123456789abcdef0123456789abcdef01234567 /opt/app 2'
	same "$(pd-buildids <<<"$list")" "$list"
}
