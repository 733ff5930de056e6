# pd-flame's script, in headless Chromium. `make test-browser` runs this suite.

setup() {
	load ../common
	enter_sandbox
	PATH=$BATS_TEST_DIRNAME:$PATH
	# The window is 1024 pixels wide, so that a unit of these 1000 is one pixel.
	cat >calls <<-'EOF'
		main;emit;write 200
		main;parse;lex 300
		main;parse;parse;lex 100
		main;parse 199.9
		main;parse;tiny;deeper;deepest 0.1
		main 200
	EOF
}

# The lines of `drive ... boxes` without their rows and colours.
places() {
	awk '{ print $5, $1, $3 }'
}

@test "pointing at a box shows its name, samples, time and share" {
	stream >in.pd <<-'EOF'
		sample|1|0|1|1|cpu-clock|3000000|u|10|app|/app|hot|main;hot|-|-|count=3
		sample|2|0|1|1|cpu-clock|1000000|u|20|app|/app|cold|main;cold|-|-
	EOF
	pd-flame in.pd >graph.svg
	run -0 drive graph.svg hover=hot hover=cold hover=#title
	same "$output" "hot (3 samples, 3.00 ms, 75.00%)
cold (1 sample, 1.00 ms, 25.00%)
(hidden)"
}

@test "a click zooms in, and a caller, the button or Escape zooms out" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg click=emit boxes
	same "$(places <<<"$output")" "write 12 999
emit 12 999
main 12 999
all 12 999"
	whole=$(drive graph.svg boxes)
	has "$(places <<<"$whole")" "emit 12 199"
	run -0 drive graph.svg click=emit click=all boxes click=emit click=#reset boxes \
		click=emit press=Escape boxes
	same "$output" "$whole"$'\n'"$whole"$'\n'"$whole"
}

@test "zooming reveals boxes that were too narrow to draw, and makes room for them" {
	printf 'big 95000\nsmall;a;b;c 20\nsmall 4980\n' | pd-flame >graph.svg
	lacks "$(<graph.svg)" '<title>c ('
	run -0 drive graph.svg click=small boxes
	same "$(cut -d' ' -f1-3 <<<"$output" | xargs)" "12 58 3 12 76 3 12 94 3 12 112 999 12 130 999"
}

@test "search counts each sample once, undrawn boxes included" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg search='^(parse|lex)$' press=Escape search=deepest press=Escape \
		search=all press=Escape search='(' press=Escape search=lex click=emit text=#matched
	same "$output" "matched: 600, 60.00%
matched: 0.10, 0.01%
matched: 0, 0.00%
not a regular expression
matched: 400, 40.00%
matched: 400, 40.00%; 0.00% of this view"
}

@test "search colours the matches, and only them, until it is cleared" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg search='^(le|wr)' boxes press=Escape boxes
	same "$(awk '$4 == "#e964d4" { print $5 }' <<<"$output" | sort | xargs)" "lex lex write"
}

@test "after --min-width, a search says that it may have missed some" {
	pd-flame --min-width 15% calls >graph.svg
	run -0 drive graph.svg search=lex
	same "$output" "matched at least: 300, 30.00%"
}

@test "the graph follows the window's width unless --width is given" {
	pd-flame calls >fluid.svg
	pd-flame --width 524 calls >fixed.svg
	has "$(drive fluid.svg window=2024 boxes | places)" "emit 12 399"
	has "$(drive fixed.svg window=2024 boxes | places)" "emit 12 99"
}

@test "the script draws and describes each box as the written picture does" {
	printf 'a;日本語の長い名前です%s 70\na;a_name_that_is_cut_short 30\nb;k_[k] 567\n' {1..3} >names
	printf 'a;up 1000 2000\na;down 4000 3500\nnew 0 10\ngone 5 0\nsame 1e3 1e3\n' >change
	printf 'a 0.0625\nb 3e-4\nc 0.0999\n' | pd-flame --width 1024 >5.svg
	pd-flame --width 1024 calls >1.svg
	pd-flame --width 1024 --inverted --min-width 150 calls >2.svg
	pd-flame --width 1024 --unit ns names >3.svg
	pd-flame --width 1024 --unit bytes change >4.svg
	for graph in ?.svg; do
		run -0 drive "$graph" boxes
		same "$output" "$(drive "$graph" written-boxes)"
		same "$(drive "$graph" captions | sort)" "$(grep -o '<title>[^<]*' "$graph" | cut -c8- | sort)"
	done
}

@test "a differential graph can take its widths from before, which shows what is gone" {
	printf 'main;kept 100 300\nmain;gone 300 0\n' | pd-flame >graph.svg
	run -0 drive graph.svg hover=kept click=#widths hover=gone boxes
	same "${lines[0]}" "kept (100 → 300, +200.00%, share 25.00% → 100.00%)"
	same "${lines[1]}" "gone (300 → 0, -100.00%, share 75.00% → 0.00%)"
	has "$(places <<<"$output")" "gone 12 749"
}

@test "markup in names and titles stays text" {
	name='<script>alert(1)</script>]]><img src="x.png"/>&amp'
	printf '%s\377\1 1\n' "$name" | pd-flame --title "$name" --unit '"<b>' >graph.svg
	run -0 drive graph.svg hover='<script>' text=#title search='img src'
	same "$output" "$name"'\xff\x01 (1 "<b>, 100.00%)'"
$name"'
matched: 1 "<b>, 100.00%'
}

@test "a graph with no samples loads" {
	stream </dev/null | pd-flame >graph.svg
	run -0 drive graph.svg text=#summary search=x
	same "$output" $'no samples\nmatched: 0, 0.00%'
}

@test "zoom and search are exact with 100,000 distinct stacks" {
	seq -w 0 99999 | sed -E 's/(.)(.)(.)(.)(.)/a\1;b\2;c\3;d\4;e\5 1/' | pd-flame >graph.svg
	run -0 drive graph.svg search='^[de]7' click=a3 click=b5 click=c1 text=#matched boxes
	same "${lines[0]}" "matched: 19,000, 19.00%"
	same "${lines[1]}" "matched: 19,000, 19.00%; 19.00% of this view"
	same "${#lines[@]}" $((2 + 4 + 10 + 100))
}
