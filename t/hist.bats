#!/usr/bin/env bats
# pd-hist on typed streams: keys, formats, children, call trees and bad input.
# shellcheck disable=SC2154 # bats sets stderr

setup() {
	load common
	load report
	enter_sandbox
	{
		sample stack='main;parse'
		sample stack='main;parse' cpu=1 tid=11 time=1.150000000 ip=1004
		sample stack='main;parse;parse' time=1.250000000
		sample stack='main;emit;write' period=500 path=/lib/libc.so.6 ip=7f00 \
			paths='/bin/app;;/lib/libc.so.6'
		sample stack='main;emit' period=200 comm=worker pid=20 tid=20 ip=1100
	} | stream >five.pd
}

rows() {
	pd-hist --format tsv "$@" | tail -n +2 | cut -f 2-
}

@test "rows are ranked by period, not by samples" {
	run -0 --separate-stderr pd-hist --format tsv five.pd
	is "$output" <<-'.'
		event|overhead|samples|period|comm|dso|symbol
		cpu-clock|50.00|1|500|app|libc.so.6|write
		cpu-clock|30.00|3|300|app|app|parse
		cpu-clock|20.00|1|200|worker|app|emit
	.
	same "$stderr" ''
}

@test "the table is aligned under the event's name and totals" {
	same "$(pd-hist five.pd)" "\
# Samples: 5 of event 'cpu-clock'
# Total period: 1000 (0.001 ms)
#
# Overhead  Samples  Command  Shared Object  Symbol
# ........  .......  .......  .............  ......
    50.00%        1  app      libc.so.6      write
    30.00%        3  app      app            parse
    20.00%        1  worker   app            emit"
}

@test "each event has its own table and total, in an order that the input does not change" {
	{ sample event=page-faults period=3; sample period=10; sample event=branches period=1; } >three
	stream <three >a.pd
	tac three | stream >b.pd
	is "$(pd-hist --format tsv -s sym a.pd)" <<-'.'
		event|overhead|samples|period|symbol
		cpu-clock|100.00|1|10|main
		branches|100.00|1|1|main
		page-faults|100.00|1|3|main
	.
	same "$(pd-hist a.pd)" "$(pd-hist b.pd)"
	same "$(pd-hist a.pd | grep -c '^# Samples: 1 of')" 3
	is "$(rows -s event -e page-faults a.pd b.pd)" <<<'100.00|2|6'
}

@test "-e ignores modifiers and terms, and an event that is not there is status 3" {
	{ sample event=cycles:ppu period=7; sample event=page-faults/period=9/ period=9; } | stream >in
	is "$(rows -s event -e cycles in)" <<<'100.00|1|7'
	is "$(rows -s event -e page-faults in)" <<<'100.00|1|9'
	run -3 --separate-stderr pd-hist -q -e cycels in
	same "$stderr" "pd-hist: --event: no sample matches 'cycels'; the input has 'cycles:ppu', 'page-faults/period=9/'"
}

@test "ties sort by the keys' bytes" {
	for name in b a::x B a é; do sample symbol=$name; done | stream >in
	same "$(rows -s symbol in | cut -f 4 | xargs)" 'B a a::x b é'
	for stack in 'a;b' 'a::x' a 'a;a' 'a_;a'; do sample stack="$stack"; done | stream >in
	same "$(rows -s stack,comm in | cut -f 4 | xargs)" 'a a::x a;a a;b a_;a'
}

@test "the keys of a task, a place and a time" {
	is "$(rows -s pid,tid,cpu five.pd)" <<-'.'
		70.00|3|700|10|10|0
		20.00|1|200|20|20|0
		10.00|1|100|10|11|1
	.
	is "$(rows -s path -s mode,ip --top 2 five.pd)" <<-'.'
		50.00|1|500|/lib/libc.so.6|u|7f00
		20.00|2|200|/bin/app|u|1000
	.
	is "$(rows -s time five.pd)" <<-'.'
		80.00|3|800|1.000000000
		10.00|1|100|1.100000000
		10.00|1|100|1.200000000
	.
	is "$(rows -s mode --time-quantum 250ms five.pd)" <<-'.'
		90.00|4|900|u|1.000000000
		10.00|1|100|u|1.250000000
	.
}

@test "dso is the short name that perf prints" {
	for path in /a/libx.so /b/libx.so /lib/modules/snd-hda.ko.xz /tmp/perf-7.map '[vdso]'; do
		sample path="$path"
	done | stream >in
	is "$(rows -s dso in | cut -f 2,4)" <<-'.'
		2|libx.so
		1|[JIT] tid 7
		1|[snd_hda]
		1|[vdso]
	.
}

@test "srcline, srcfile and name=value fields are keys" {
	{
		sample more='srcline=a.c:1|f.fd=3|f.count=8'
		sample more='srcline=a.c:2|f.fd=3|f.count=9'
		sample more='srcline=b.c:1|weight=5'
	} | stream >in
	same "$(rows -s srcline in | cut -f 4 | xargs)" 'a.c:1 a.c:2 b.c:1'
	is "$(rows -s srcfile in)" <<<$'66.67|2|200|a.c\n33.33|1|100|b.c'
	run -0 rows -s fd,weight in
	is "$output" <<<$'66.67|2|200|3|-\n33.33|1|100|-|5'
	same "$(rows -s count in | cut -f 4 | xargs)" '- 8 9'
}

@test "a second clock of one name is still a clock" {
	{ sample event=branches && sample event='cpu-clock:u#2' period=2000000; } | stream >in
	is "$(pd-hist --format tsv in | cut -f 1)" <<<$'event\ncpu-clock:u#2\nbranches'
	has "$(pd-hist in)" '2000000 (2.000 ms)'
}

@test "parent is the innermost function that matches" {
	is "$(rows -s parent -p '^(main|emit)$' five.pd)" <<<$'70.00|2|700|emit\n30.00|3|300|main'
	is "$(rows -s comm -p '^wr' five.pd)" <<-'.'
		50.00|1|500|app|write
		30.00|3|300|app|[other]
		20.00|1|200|worker|[other]
	.
}

@test "--children counts a recursive function once, and ranks by children" {
	is "$(pd-hist --format tsv --children -s dso,symbol five.pd | cut -f 2-)" <<-'.'
		overhead|samples|period|children_overhead|children_period|dso|symbol
		0.00|0|0|100.00|1000|app|main
		20.00|1|200|70.00|700|app|emit
		50.00|1|500|50.00|500|libc.so.6|write
		30.00|3|300|30.00|300|app|parse
	.
	is "$(rows --children -s dso five.pd)" <<-'.'
		50.00|4|500|100.00|1000|app
		50.00|1|500|50.00|500|libc.so.6
	.
}

@test "--children keeps callers apart by the other keys" {
	is "$(rows --children -s tid,symbol five.pd | grep main)" <<-'.'
		0.00|0|0|70.00|700|10|main
		0.00|0|0|20.00|200|20|main
		0.00|0|0|10.00|100|11|main
	.
	is "$(rows --children -s ip,symbol --top 2 five.pd)" <<-'.'
		0.00|0|0|100.00|1000|2000|main
		0.00|0|0|50.00|500|2000|emit
	.
}

@test "a stack whose lists differ in length counts by its names alone" {
	sample stack='main;work;leaf' paths=/bin/app | stream >in
	is "$(rows --children -s symbol,dso in)" <<-'.'
		100.00|1|100|100.00|100|leaf|app
		0.00|0|0|100.00|100|main|-
		0.00|0|0|100.00|100|work|-
	.
}

@test "options that need call chains say when there are none" {
	sample | stream >in
	run -0 --separate-stderr rows --children -s symbol in
	is "$output" <<<'100.00|1|100|100.00|100|main'
	has "$stderr" 'no sample has a call chain'
	same "$(pd-hist --format folded in)" 'app;main 100'
}

@test "-g shows each row's callers, innermost first" {
	same "$(pd-hist -g -s symbol --top 2 five.pd | tail -n +7)" '    50.00%        1  write
          `-  50.00% write
                     emit
                     main

    30.00%        3  parse
          `-  30.00% parse
             |-  20.00% main
             `-  10.00% parse
                        main'
}

@test "--call-graph=caller starts at the root, or with --children at the row" {
	same "$(pd-hist --call-graph=caller -s mode five.pd | tail -n +7)" '   100.00%        5  u
          `- 100.00% main
             |-  70.00% emit
             |  `-  50.00% write
             `-  30.00% parse
                `-  10.00% parse'
	pd-hist -g --children -s symbol --percent-limit 15 five.pd >table
	has "$(<table)" 'callers first; branches below 15% are left out'
	same "$(tail -n 4 table)" '
    30.00%  30.00%        3  parse
          `-  30.00% parse'
	has "$(pd-hist --call-graph=callee --children -s symbol five.pd)" '70.00%  20.00%        1  emit
          `-  70.00% emit
                     main
'
}

# branches OPTION...: each branch of the trees as event, row, path and percentage.
branches() {
	pd-hist "$@" | awk '
		/^# Samples/ { event = substr($NF, 2, 1) }
		/^#/ || !NF { next }
		$1 ~ /%$/ { row = $NF; top = 0; next }
		{
			if (match($0, /[|`]- /)) {
				while (top && column[top] >= RSTART) top--
				share = $(NF - 1)
				column[++top] = RSTART
				path[top] = path[top - 1]
			}
			path[top] = path[top] ";" $NF
			print event, row, path[top], share
		}' | sort
}

# bats test_tags=slow
@test "trees have exactly the branches that reach the limit, whatever is cut around them" {
	fixture <<-'EOF' | stream >in
		import collections, random
		random.seed(1)
		wholes, weights = collections.Counter(), collections.Counter()
		for _ in range(20000):
		    event, scale = random.choice([("a", 1), ("b", 10 ** 9)])
		    period, at, frames = scale * random.randrange(1, 9), 0, []
		    for _ in range(random.randrange(1, 14)):
		        at = random.choices([at + 1, at + 7, at, random.randrange(99)], [12, 3, 1, 3])[0] % 99
		        frames.append((f"{event}{at % 60}", f"lib{at // 50}"))  # some names are in both files
		    names, files = zip(*frames)
		    print(f"sample|-|-|-|-|{event}|{period}|u|-|app|{files[-1]}|{names[-1]}|{';'.join(names)}|{';'.join(files)}|-")
		    wholes[event] += period
		    starts = [("self", names[-1], names[::-1])]
		    starts += [("symbol", name, names[names.index(name):]) for name in set(names)]
		    starts += [("dso", file, names[files.index(file):]) for file in set(files)]
		    starts += [("both", frame, names[frames.index(frame):]) for frame in set(frames)]
		    for kind, row, path in starts:
		        for depth in range(len(path)):
		            weights[kind, event, row, path[:depth + 1]] += period
		out = {kind: open(kind, "w") for kind in ("self", "symbol", "dso", "both")}
		for (kind, event, row, path), weight in weights.items():
		    if (share := 100.0 * weight / wholes[event]) >= 0.5:
		        print(event, row[1] if kind == "both" else row, ";" + ";".join(path), f"{share:.2f}%", file=out[kind])
		for file in out.values():
		    file.close()
	EOF
	(($(wc -l <symbol) > 500)) || fail "too few branches"
	for jobs in 1 3; do
		same "$(branches -j "$jobs" -g -s symbol in)" "$(sort self)"
		same "$(branches -j "$jobs" -g --children -s symbol in)" "$(sort symbol)"
		same "$(branches -j "$jobs" -g --children -s dso in)" "$(sort dso)"
		same "$(branches -j "$jobs" -g --children -s symbol,dso in)" "$(sort both)"
	done
}

@test "the deepest stack that is allowed gives a tree" {
	printf -v stack 'f%d;' {1..65535}
	echo "sample|-|-|-|-|e|1|u|-|app|-|leaf|${stack}leaf|-|-" | stream >in
	same "$(pd-hist -g -s symbol in | grep -c ' f[0-9]*$')" 65535
	same "$(pd-hist --format folded in)" "app;${stack}leaf 1"
}

@test "--top and --percent-limit cut rows, not totals" {
	is "$(rows -s symbol --top 1 five.pd)" <<<'50.00|1|500|write'
	same "$(rows -s symbol --percent-limit 30 five.pd | cut -f 1 | xargs)" '50.00 30.00'
	same "$(pd-hist --format folded --top 2 five.pd)" $'app;main;emit;write 500\napp;main;parse 200'
}

@test "shares are of what was kept, or with --percentage absolute of everything" {
	pd-filter --symbols parse,emit five.pd | pd-filter --comms app >kept
	is "$(rows -s symbol kept)" <<<'100.00|3|300|parse'
	is "$(rows -s symbol --percentage absolute kept)" <<<'30.00|3|300|parse'
	has "$(pd-hist kept)" '# Filtered out: 2 samples, 70.00% of the period'
}

@test "folded stacks are sorted, start with the comm and are of the default event" {
	sample event=page-faults period=4 | stream >faults.pd
	run -0 --separate-stderr pd-hist --format folded five.pd faults.pd
	is "$output" <<-'.'
		app;main;emit;write 500
		app;main;parse 200
		app;main;parse;parse 100
		worker;main;emit 200
	.
	has "$stderr" "showing cpu-clock"
	same "$(pd-hist -q --format folded faults.pd five.pd)" "$output"
	same "$(pd-hist --format folded -s tid five.pd | tail -n 1)" '20;main;emit 200'
}

@test "awkward names stay one field on one line in every format" {
	sample comm='#a b\tc\nd;\x1b' symbol='\x2d' path='"q' | stream >in
	is "$(rows in)" <<<'100.00|1|100|#a b\tc\nd;\x1b|\x22q|\x2d'
	same "$(pd-hist --format folded in)" '#a b\tc\nd\x3b\x1b;\x2d 100'
	has "$(pd-hist in | tail -n 1)" '  #a b\tc\nd;\x1b  "q  '
	same "$(pd-hist --format json in | jq -j '.comm, .symbol')" $'#a b\tc\nd;\e-'
	same "$(pd-hist --format lines in | pd-hist)" "$(pd-hist in)"
}

@test "jq reads the json, which has the names of the tsv" {
	local keys=(--children -s 'symbol,pid,ip,time')
	same "$(pd-hist --format json "${keys[@]}" five.pd | jq -sr '.[0] | keys_unsorted | @tsv')" \
		"$(pd-hist --format tsv "${keys[@]}" five.pd | sed -n 1p)"
	same "$(pd-hist --format json -s pid,ip,stack --top 1 five.pd | jq -c '[.[]]')" \
		'["cpu-clock",50,1,500,10,"7f00","main;emit;write"]'
	sample symbol=$'bad\xff"' comm=- tid=- | stream >in
	same "$(pd-hist -q --format json in | jq -c '[.comm, .symbol]')" '[null,"bad\\xff\""]'
}

@test "sqlite3 imports the tsv" {
	sample symbol='"unclosed' | stream | pd-hist --format tsv - five.pd >rows.tsv
	run -0 sqlite3 :memory: '.mode tabs' '.import rows.tsv hist' \
		'select dso, count(*), sum(period) from hist group by dso'
	is "$output" <<<$'app|3|600\nlibc.so.6|1|500'
}

# bats test_tags=slow
@test "on a terminal the table is fitted and coloured, and nowhere else" {
	local long='std::map<std::basic_string<char, std::char_traits<char> >, std::vector<int> >::operator<<'
	{
		sample symbol="$long" period=9900
		sample symbol="$(printf 'x%.0s' {1..90})_end" period=90
		sample symbol=cold period=10
	} | stream >in
	run -0 on_terminal 60 pd-hist -s symbol in
	same "${lines[5]}" $' \e[31m   99.00%        1  std::map<...>::operator<<\e[m'
	has "${lines[6]}" $'\e[32m'
	same "${lines[7]}" '     0.10%        1  cold'
	has "$(on_terminal 90 pd-hist -s symbol in)" '<std::basic_string<...>, std::vector<...> >::'

	NO_COLOR=1 on_terminal 60 pd-hist in >plain
	lacks "$(<plain)" $'\e'
	has "$(<plain)" 'xx...xx'
	has "$(<plain)" 'x_end'
	same "$(wc -L <plain)" 60

	COLUMNS=40 pd-hist in >piped
	has "$(<piped)" "$long"
	lacks "$(<piped)" $'\e'
	has "$(on_terminal 40 pd-hist --format tsv in)" "$long"
}

@test "wide characters keep the columns in line" {
	{ sample comm=日本語のスレッド; sample comm=é; } | stream >in
	same "$(pd-hist -s comm,symbol in | tail -n 2 | cut -c 22-)" \
		$'é                 main\n日本語のスレッド  main'
}

@test "a key that the input lacks is status 3, after the whole report" {
	{ sample cpu=-; sample; } | stream >in
	run -3 --separate-stderr rows -s cpu in
	is "$output" <<<$'50.00|1|100|-\n50.00|1|100|0'
	has "$stderr" '1 of 2 samples have no cpu'
	run -3 --separate-stderr pd-hist -s symbl in
	has "$stderr" "no sample has the field 'symbl'; did you mean 'symbol'?"
	same "$output" ''
}

@test "bad options are status 2, each with its own message" {
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086 # several words
		run -2 --separate-stderr pd-hist $arguments five.pd
		has "$stderr" "$message"
		same "$output" ''
	done <<-'.'
		--colour|unrecognized option
		-s comm,,dso|'' is not a key
		-s a=b|'a=b' is not a key
		-s samples|f.samples
		--weight comm|is not a number
		--weight a=b|is not a field
		--weight f.n --percentage absolute|cannot be used with --weight
		--order size|neither period nor key
		-s parent|needs -p REGEX
		-p (|is not a regular expression
		--format xml|'xml' is not one of
		--top 0|--top: '0'
		--percent-limit much|is not a percentage
		--percentage some|neither relative nor absolute
		--call-graph=fp|neither caller nor callee
		--time-quantum 0|is not a time
		--children -s stack|cannot be used with
	.
	run -2 pd-hist -s "$(seq -s , 65)" five.pd
	has "$output" 'limit of 64'
}

@test "empty, foreign, missing and cut input and a full disk each have their status" {
	: >empty
	echo 'Dear reader' >foreign
	for input in empty foreign missing; do
		run -1 --separate-stderr pd-hist -o out "$input"
		has "$stderr" "pd-hist: $input: "
		[[ ! -e out ]]
	done
	head -n 3 five.pd >cut.pd
	run -3 --separate-stderr rows -s symbol cut.pd
	is "$output" <<<'100.00|2|200|parse'
	run -1 sh -c 'pd-hist five.pd >/dev/full'
	has "$output" 'No space left'
}

@test "a stream with no samples is complete" {
	stream </dev/null >in
	run -0 --separate-stderr pd-hist --format tsv -s sym in
	is "$output" <<<'event|overhead|samples|period|symbol'
	same "$stderr" 'pd-hist: in: there are no samples to report'
	sample period=0 | stream >in
	is "$(rows -s sym in)" <<<'0.00|1|0|main'
}

@test "periods are summed exactly, and a sum past 2^64 does not wrap" {
	{ sample period=18446744073709551614; sample period=1; sample period=1; } | stream >in
	run -3 --separate-stderr rows -s symbol in
	is "$output" <<<'100.00|2|18446744073709551615|main'
	has "$stderr" 'past 2^64'
}

# bats test_tags=slow
@test "stacks enough for a second thread are all counted, and in order" {
	awk 'BEGIN { srand(1)
		for (i = 0; i < 120000; i++) {
			for (stack = "main"; rand() < 0.8;)
				stack = stack ";f" int(rand() * rand() * 30)
			printf "sample|%d|0|1|1|%s|%d|u|10|app|/app|f|%s|-|-\n", i, i % 3 ? "a" : "b", i, stack
		} }' | stream >in
	for event in a b; do
		awk -F'\t' -v event="$event" '$6 == event { sum["app;" $13] += $7 }
			END { for (stack in sum) printf "%s %.0f\n", stack, sum[stack] }' in | sort >"$event"
		(($(wc -l <"$event") > 16384))
		pd-hist --format folded -e "$event" in | cmp - "$event"
	done
	pd-hist --format folded in | cmp - a
	pd-hist --format lines -s comm,stack in | pd-hist --format folded -e a | cmp - a
}

# bats test_tags=slow
@test "many long rows are sorted as a plain sort would sort them" {
	"$PD_BUILD/unit/sort"
}
