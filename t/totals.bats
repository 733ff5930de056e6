#!/usr/bin/env bats
# pd-hist --format lines: totals that merge exactly. Awk is the oracle for a large random stream.

setup_file() {
	load common
	enter_sandbox
	awk 'function pick(n) { return int(rand() * n) }
	BEGIN {
		srand(1)
		split("a a::b a_ ab b\\x3bc d", names)
		for (i = 0; i < 3000; i++) {
			stack = paths = ips = ""
			for (depth = 1 + pick(5); depth--;) {
				symbol = names[1 + pick(6)]
				path = "/" pick(2) "/lib" pick(2)
				ip = 1000 + pick(3)
				stack = stack ";" symbol
				paths = paths ";" path
				ips = ips ";" ip
			}
			sub(/\\x3b/, ";", symbol)
			printf "sample|%d.5|%d|%d|%d|%s|%d|%s|%d|c%d|%s|%s|%s|%s|%s", pick(3), pick(2),
				pick(3) - 1, pick(3), pick(2) ? "cycles" : "a:b", 1 + pick(1000),
				pick(2) ? "u" : "k", ip, pick(3), path, symbol, substr(stack, 2),
				substr(paths, 2), substr(ips, 2)
			printf "|addr=%d|f.count=%d|srcline=%d.c:%d\n", pick(2), pick(2), pick(2), pick(3)
		}
	}' >body
	stream <body >all.pd
	split -n r/3 body part.
	for part in part.a?; do stream <"$part" >"$part.pd"; done
}

setup() {
	load common
	load report
	enter_sandbox
	cp "$BATS_FILE_TMPDIR"/*.pd .
}

@test "a row is one count= sample with - in the fields not grouped on" {
	{ sample stack='a;b'; sample stack='a;b' period=5; sample symbol=c; } | stream >in
	is "$(pd-hist --format lines in)" <<-'.'
		#pd|1
		sample|-|-|-|-|cpu-clock|105|-|-|app|app|b|-|-|-|count=2
		sample|-|-|-|-|cpu-clock|100|-|-|app|app|c|-|-|-|count=1
		#end
	.
	is "$(pd-hist --format lines -s stack in | sed -n 2p)" \
		<<<'sample|-|-|-|-|cpu-clock|105|-|-|-|-|-|a;b|-|-|count=2'
}

# bats test_tags=slow
@test "totals merge exactly in any grouping and order, whatever the keys" {
	while read -ra keys; do
		totals() { pd-hist --format lines "${keys[@]}" "$@"; }
		totals all.pd >whole
		for part in a b c; do totals "part.a$part.pd" >"$part"; done
		totals a b c | cmp - whole
		cat c a | totals | totals b - | cmp - whole
		totals part.ac.pd b a | cmp - whole
		same "$(pd-hist "${keys[@]}" whole)" "$(pd-hist "${keys[@]}" all.pd)"
	done <<-'.'
		-s comm,dso,symbol
		-s stack
		-s stack,comm,symbol
		-s path,dso,mode,ip
		-s pid,tid,cpu
		-s time --time-quantum 2s
		-s srcfile
		-s srcfile,srcline
		-s addr,count
		-s parent -p ^a
		-s event
	.
}

@test "totals by stack still give folded stacks, children and trees" {
	pd-hist --format lines -s comm,symbol,stack all.pd >totals
	for view in '--format folded' '--children -s symbol' '-g -s comm'; do
		# shellcheck disable=SC2086 # several words
		same "$(pd-hist -q $view totals -e cycles)" "$(pd-hist -q $view all.pd -e cycles)"
	done
}

@test "a sample with no call chain is in its row's tree, as it is after totals" {
	{ sample stack='main;parse' && sample symbol=parse; } | stream >mixed
	pd-hist --format lines -s symbol,stack mixed >totals
	has "$(pd-hist -g -s symbol mixed)" '`- 100.00% parse'
	for view in --no-children --children --call-graph=caller; do
		same "$(pd-hist -g "$view" -s symbol mixed)" "$(pd-hist -g "$view" -s symbol totals)"
	done
	lacks "$(sample | stream | pd-hist -q -g)" '`-'
}

@test "a parent in totals is not passed off as the match of another expression" {
	sample stack='main;parse' | stream >in
	pd-hist --format lines -s stack -p parse in >with-stack
	is "$(pd-hist --format tsv -s parent -p main with-stack | cut -f 5)" <<<$'parent\nmain'
	pd-hist --format lines -s comm -p parse in >bare
	run -3 --separate-stderr pd-hist --format tsv -s parent -p main bare
	is "${lines[1]}" <<<'cpu-clock|100.00|1|100|-'
}

@test "a tracepoint's field keeps its f., so f.count is not taken for count" {
	sample more='f.count=8|addr=7' | stream | pd-hist --format lines -s count,addr >totals
	is "$(grep ^sample totals | cut -f 16-)" <<<'count=1|f.count=8|addr=7'
}

@test "rows that are cut, samples that were filtered and samples that were lost are carried" {
	{
		sample symbol=a period=50
		sample symbol=b period=30
		sample symbol=c period=20
		echo 'lost|1.0|0|10|10|cpu-clock|7'
	} | stream >in
	pd-filter -q -S a,b in | pd-hist -q --format lines -s symbol --top 1 >totals
	is "$(tail -n 3 totals)" <<-'.'
		#dropped|cpu-clock|2|50
		lost|-|-|-|-|cpu-clock|7
		#end
	.
	has "$(pd-hist -q -s symbol --percentage absolute totals totals)" '50.00%        2  a'
}

@test "the totals of a cut stream are a cut stream" {
	head -n 100 all.pd >cut.pd
	run -3 pd-hist --format lines -o totals all.pd cut.pd
	run -3 pd-hist totals
}

@test "totals by other keys are read with a warning, unless the missing key was asked for" {
	pd-hist --format lines -s symbol all.pd >totals
	run -0 pd-hist totals
	has "$output" '3000 of 3000 samples have no comm'
	run -3 pd-hist -s comm totals
}

@test "children agree with awk" {
	same "$(pd-hist --format tsv --children -s comm,path,symbol all.pd |
		awk -F '\t' 'NR > 1 { sub(/;/, "\\x3b", $9); print $1, $7, $8, $9, $6 }' | sort)" \
		"$(awk -F '\t' '$1 == "sample" {
			split($14, paths, ";")
			for (i = split($13, names, ";"); i; i--) {
				row = $6 " " $10 " " paths[i] " " names[i]
				if (seen[row] != NR) sum[row] += $7
				seen[row] = NR
			}
		} END { for (row in sum) print row, sum[row] }' all.pd | sort)"
}

@test "folded stacks agree with awk and sort" {
	same "$(pd-hist --format folded -e cycles all.pd)" "$(awk -F '\t' '
		$6 == "cycles" { sum[$10 ";" $13] += $7 }
		END { for (stack in sum) print stack, sum[stack] }' all.pd | sort)"
}

# bats test_tags=slow
@test "rows stay apart when there are more functions than the counter remembers" {
	seq 70000 | awk '{ print "sample|-|-|-|-|e|" $1 "|u|1|c|/a|f" $1 "|g" $1 ";f" $1 "|/a;|1;1" }' |
		stream >many.pd
	same "$(pd-hist --format tsv --children -s symbol many.pd many.pd | awk -F '\t' '
		NR > 1 && $6 == 2 * substr($7, 2) && $4 == ($7 ~ /^f/ ? $6 : 0) { right++ }
		END { print right, NR - 1 }')" '140000 140000'
}

@test "totals that keep a file and the stack give the recording's children" {
	for file in dso path; do
		pd-hist --format lines -s "comm,$file,symbol,stack" all.pd >totals
		pd-hist --format lines -s "comm,$file,symbol,stack" part.a?.pd | cmp - totals
		for view in '--children' "--children -g -s $file,symbol"; do
			# shellcheck disable=SC2086 # several words
			pd-hist $view totals 2>&1 | cmp - <(pd-hist $view all.pd)
		done
		pd-cat -q -b totals | pd-hist --children | cmp - <(pd-hist --children all.pd)
	done
}

@test "children from totals whose stacks have no files say so" {
	sample stack='main;parse' paths=- ips=- more=count=1 | stream >totals
	run -0 pd-hist --children totals
	has "$output" 'some callers have no dso'
}
