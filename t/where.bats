#!/usr/bin/env bats
# --where: the expression language, and that it means the same on every command.

setup() {
	load common
	load report
	enter_sandbox
	{
		sample tid=1 comm=nginx time=812.000000001 period=6000000 stack='main;std::sort' \
			more='f.ret=-2|big=18446744073709551615|my-name=a\tb'
		sample tid=2 comm=nginx time=812.500000000 stack='main;parse;malloc' path=/lib/libc.so \
			more='f.ret=0|big=18446744073709551614|f.buf=7ffd10'
		sample tid=3 comm='say "hi"' time=1766750400.000000001 mode=k ip=ffffffff81000001 \
			symbol=clear_page more='f.ret=9007199254740993|lat=0.1|f.buf=text'
		sample tid=4 comm=日本 time=1766750400.000000002 ip=401e10 more='note='
	} | stream >in
}

# keeps: each line of standard input is the tids that are kept, a colon and the expression.
keeps() {
	local tids expression cases=0
	while IFS=: read -r tids expression; do
		same "$expression: $(pd-cat -F tid --where "$expression" in | tr -d '\n')" "$expression: $tids"
		cases=$((cases + 1))
	done
	((cases))
}

@test "text, matches, and how the operators bind" {
	keeps <<-'.'
		12:comm == "nginx"
		:comm == "nginx" && (f.ret < 0 || period > 5ms) && symbol !~ /^std::/
		1:comm == "nginx" && (f.ret < 0 || period > 5ms)
		13:tid == 3 || tid < 3 && f.ret < 0
		3:comm == "say \"hi\""
		1:$"my-name" == "a\tb"
		34:comm > "nginx"
		2:dso == "libc.so" && path ~ /^\/lib[/]/ && symbol ~ "^mal"
		2:stack ~ /(^|;)parse;malloc$/
		3:stack == "clear_page" && mode == "k" && ip ~ /^ffff/
		34:!(comm ~ /^[[:alpha:]]+$/)
		4:tid == 2 + 3 * 2 - -4 - 8
		24:tid % 2 == 0
		3:tid / 2 == 1.5
		4:pid == "10" && ip == "401e10"
	.
}

@test "integers are exact to 64 bits, and times to the nanosecond" {
	keeps <<-'.'
		1:big == 18446744073709551615
		2:big < 0xffffffffffffffff
		2:big + 1 == 0xFFFFFFFFFFFFFFFF
		:big == -1
		3:f.ret > 9007199254740992
		1:ret == -0x2
		3:ip > 0xffffffff81000000 && ip < 18446744071578845186
		2:f.buf == 0x7ffd10
		3:lat == 0.1 && lat < 2e-1
		4:time > 1766750400.000000001
		2:time == 812.5 && time == 812s + 500ms && time - 812 == 500000us && time % 1 == 0.5
		1:time <= 812000000001ns
		1:period > 5ms && period == 0.006s && period < 1m
	.
}

@test "whatever is asked of a missing value is false" {
	keeps <<-'.'
		13:f.ret != 0
		23:f.ret >= 0
		234:!(f.ret < 0)
		3:f.buf !~ /^7/
		23:f.buf != 5
		123:f.ret + 1 != 5
		:tid / 0 != 1
		4:!has(f.ret)
		13:f.ret
		4:has(note) && note == "" && !note
	.
}

@test "a field that no sample has, or a built-in one that is lacking, is status 3" {
	run -3 --separate-stderr pd-cat -F tid --where 'tid < 9 || f.rett < 0' in
	same "$stderr" "pd-cat: --where: column 12: no sample has the field 'f.rett'; did you mean 'f.ret'?"
	run -3 pd-hist --where 'comm == nginx' in
	has "$output" 'put it in double quotes'
	run -0 --separate-stderr pd-cat -F tid --where 'tid == 4 && f.ret < 0' in
	same "$output$stderr" ''
	{ sample cpu=- && sample cpu=3; } | stream >some
	run -3 pd-filter --where 'cpu == 3 || cpu == 4' some
	has "$output" '1 of 2 samples have no cpu'
	run -0 pd-cat -F cpu --where 'has(cpu) && cpu == 3' some
	same "$output" 3
}

@test "a mistake is status 2 with its column, before anything is written" {
	while IFS=: read -r column message expression; do
		run -2 --separate-stderr pd-cat -F tid --header --where "$expression" in
		has "$stderr" "pd-cat: --where: column $column: "
		has "$stderr" "$message"
		same "$output" ''
	done <<-'.'
		1:expected a field:
		6:write ==:comm = "x"
		9:double quotes:comm == 'x'
		9:no closing ":comm == "x
		8:no closing /:comm ~ /x
		8:not a regular expression:comm ~ /(/
		8:write [0-9]:comm ~ /a\d+/
		9:use --since:date >= "2026-12-25 14"
		1:goes after ~:/x/
		9:or ')':(tid > 1
		8:found ')':tid > 1)
		14:found 'and':comm == "日本" and tid
		9:write &&:tid > 1 & pid
		9:do not chain:1 < tid < 5
		10:'5kg' is not a number:period > 5kg
		7:at most 64 bits:big > 18446744073709551616
		6:at most 64 bits:ip > 0x10000000000000000
		8:text cannot be compared:pid == "x"
		9:cannot be compared with text:comm == 5
		1:where a number is needed:comm + 1 > 0
		1:FIELD !~:!comm ~ /x/
		5:a field's name:has(1)
	.
}

@test "a long chain works, and deep nesting is refused" {
	same "$(pd-cat -F tid --where "$(seq -f 'tid==%g||' 5000 -1 4 | tr -d '\n')0" in)" 4
	for deep in "$(printf '(%.0s' {1..5000})1" "$(printf '!%.0s' {1..5000})1" "$(printf '1+%.0s' {1..5000})1"; do
		run -2 pd-filter --where "$deep" in
		has "$output" 'deeper than the limit of 200'
	done
}

@test "on any command it gives what pd-filter in front would" {
	expression='comm == "nginx" && symbol != "malloc" || mode == "k"'
	pd-filter --where "$expression" in >kept
	is "$(grep '^#dropped' kept)" <<<'#dropped|cpu-clock|2|200'
	for command in pd-cat 'pd-cat --info' 'pd-cat --format json' 'pd-hist --percentage absolute' \
		'pd-hist --format lines' pd-flame; do
		$command --where "$expression" in | cmp - <($command kept)
	done
	pd-diff --format tsv --where "$expression" in in | cmp - <(pd-diff --format tsv kept kept)
	same "$(pd-filter --where 'tid > 1' --where 'tid < 4' --invert in | pd-cat -F tid | xargs)" '1 4'
}

@test "samples that are left out unnamed bring no warning about their files" {
	stream >in <<-'.'
		mmap|1|0|1|1|1000|1000|0|u|-|/no/such/file
		sample|1|0|1|1|e|1|u|1010|gone|/no/such/file|-|-|-|-
		sample|1|0|2|2|e|1|u|1010|app|/app|f|-|-|-
	.
	run -3 pd-hist --strict in
	run -0 --separate-stderr pd-hist --where 'comm == "app"' in
	same "$stderr" ''
}
