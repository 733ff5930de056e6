# pd-flame's reading and its written picture. Its script is tested in t/browser.
# shellcheck disable=SC2154 # run sets $stderr

setup() {
	load common
	enter_sandbox
}

# The caption of every box in the graph on standard input, sorted. The graph must be valid XML.
captions() {
	"${PD_PYTHON:-python3}" -S -c '
import sys, xml.etree.ElementTree as tree
found = [title.text for title in tree.parse(sys.stdin.buffer).iterfind(".//{*}title")]
sys.stdout.buffer.write("".join(text + "\n" for text in sorted(found)).encode())'
}

# box FILE NAME ATTRIBUTE: that attribute of the first box with the name.
box() {
	xmllint --xpath "string(//*[local-name() = 'title'][starts-with(., '$2 (')]/../*[2]/@$3)" "$1"
}

text_of() {
	xmllint --xpath "string(//*[@id = '$2'])" "$1"
}

two_events() {
	stream <<-'EOF'
		#event|idle
		sample|1|0|1|1|task-clock|2500000|u|10|app|/app|tick|main;tick|-|-|count=10
		sample|2|0|1|1|cycles:u|3000|u|10|app|/app|hot|main;hot|-|-
		sample|3|0|1|1|cycles:u|1000|u|20|app|/app|leaf|-|-|-
	EOF
}

@test "equal stacks add up, and a box spans what it calls" {
	printf 'main;parse 30\nmain;emit 25\nmain 15\nmain;parse 30\n' >folded
	pd-flame --width 1024 folded >graph.svg
	same "$(captions <graph.svg)" "all (100, 100.00%)
emit (25, 25.00%)
main (100, 100.00%)
parse (60, 60.00%)"
	same "$(box graph.svg emit x) $(box graph.svg parse x) $(box graph.svg parse width)" \
		"12.00 262.00 599.25"
}

@test "the order and the division of the input change nothing" {
	printf 'b;x 1\na;y 2\n' >one
	printf 'a 3\na;x 4\n' >two
	pd-flame one two >expected.svg
	sort -r one two | gzip | pd-flame | cmp - expected.svg
}

@test "text as users save it gives the same graph" {
	printf 'main;operator new 3\nmain;b 1000000\n' | pd-flame >expected.svg
	printf '\357\273\277# made by hand\r\n\r\nmain;operator new\t3 \r\n  \r\nmain;b   1e+06' |
		pd-flame | cmp - expected.svg
}

@test "fractions, backslashes, escapes and kind marks of other tools are understood" {
	run -0 captions < <(printf '%s\n' 'App\Model\test;Ljava/A\x3b_[j];;sys_[k] 1.5' '#1 0.5' | pd-flame)
	same "$output" '#1 (0.50, 25.00%)
App\Model\test (1.50, 75.00%)
Ljava/A; (1.50, 75.00%)
[unknown] (1.50, 75.00%)
all (2, 100.00%)
sys (1.50, 75.00%)'
}

@test "a small fraction keeps two digits, and does not read as 0" {
	same "$(printf 'a 0.001\nb 3e-3\n' | pd-flame --unit s | captions)" 'a (0.0010 s, 25.00%)
all (0.0040 s, 100.00%)
b (0.0030 s, 75.00%)'
}

@test "a stream shows samples and the event's own unit, for the event that pd-hist puts first" {
	two_events >in.pd
	run -0 --separate-stderr pd-flame -o graph.svg in.pd
	same "$stderr" "pd-flame: showing cycles:u (2 samples) and not task-clock (10 samples); choose with --event"
	same "$(captions <graph.svg)" "all (2 samples, 4,000 cycles:u, 100.00%)
app (2 samples, 4,000 cycles:u, 100.00%)
hot (1 sample, 3,000 cycles:u, 75.00%)
leaf (1 sample, 1,000 cycles:u, 25.00%)
main (1 sample, 3,000 cycles:u, 75.00%)"
}

@test "--event picks an event, with or without its modifiers" {
	two_events >in.pd
	run -0 --separate-stderr pd-flame -e task-clock -o clock.svg in.pd
	same "$stderr" ""
	same "$(text_of clock.svg summary)" "task-clock: 10 samples, 2.50 ms"
	pd-flame --no-script -e cycles in.pd | cmp - <(pd-flame --no-script -q in.pd)
	run -3 --separate-stderr pd-flame -e cyc -o none.svg in.pd
	has "$stderr" "--event: no sample matches 'cyc'"
	same "$(text_of none.svg summary)" "no samples (incomplete)"
}

@test "a graph of nothing is complete, and warned of" {
	run -0 pd-flame -e cycles -o none.svg < <(stream </dev/null)
	same "$output" "pd-flame: there are no samples to draw"
	same "$(text_of none.svg summary)" "no samples"
}

@test "a command whose name starts like a comment is still drawn" {
	stream <<<'sample|1|0|1|1|e|7|u|10|# w|/app|f|-|-|-' | pd-hist --format folded >stacks
	printf '%s\n' '# taken on 2' '# one; two' >>stacks
	same "$(pd-flame stacks | captions)" $'# w (7, 100.00%)\nall (7, 100.00%)\nf (7, 100.00%)'
}

@test "several streams add up, from files and pipes" {
	two_events >in.pd
	two_events | pd-flame -e task-clock - in.pd >graph.svg
	same "$(text_of graph.svg summary)" "task-clock: 20 samples, 5.00 ms"
}

@test "colours tell native, inlined, JIT and kernel code apart, and depend on nothing else" {
	for place in 'native|/app;|u:1;2' 'inlined|/app;|u:1;' 'JIT|/app;/tmp/perf-1.map|u:1;2' \
		'kernel|/app;[kernel.kallsyms]|u:1;k:2'; do
		stream <<<"sample|1|0|1|1|e|1|u|2|app|/app|f|main;f|${place#*|}" | pd-flame >"${place%%|*}.svg"
		has "$(text_of "${place%%|*}.svg" legend)" "${place%%|*}"
		box "${place%%|*}.svg" f fill >>colours
	done
	same "$(sort -u colours | grep -c '^#')" 4
	for mark in '' '_[i]' '_[j]' '_[k]'; do
		printf 'other 5\nx;y;f%s 1\n' "$mark" | pd-flame | box - f fill
	done | cmp - colours
	stream <<<'sample|1|0|1|1|e|1|u|2|app|/vmlinux-tool|f|-|-|-' | pd-flame >tool.svg
	same "$(box tool.svg f fill)" "$(box native.svg f fill)"
}

@test "--inverted puts the roots on top, and --title heads the graph" {
	echo 'root;leaf 1' >folded
	pd-flame folded >up.svg
	pd-flame --inverted --title 'A & B' folded >down.svg
	same "$(box up.svg leaf y) $(box up.svg root y) $(box up.svg all y)" "58 76 94"
	same "$(box down.svg leaf y) $(box down.svg root y) $(box down.svg all y)" "94 76 58"
	same "$(text_of down.svg title)" "A & B"
}

# bats test_tags=slow
@test "--min-width leaves frames out of the file, and their callers keep the weight" {
	printf 'main;wide 989.9\nmain;narrow 10\nmain;sliver 0.1\n' >folded
	pd-flame folded >default.svg
	lacks "$(captions <default.svg)" sliver
	grep -q sliver default.svg
	has "$(pd-flame --min-width 0 folded | captions)" sliver
	has "$(pd-flame --min-width 1% folded | captions)" narrow
	for least in 1.1% 12; do
		pd-flame --min-width "$least" folded >graph.svg
		run -1 grep -E ' narrow$|narrow \(|sliver' graph.svg
		has "$(captions <graph.svg)" "main (1,000, 100.00%)"
	done
}

@test "--no-script writes the same picture and nothing else" {
	echo 'a;b 1' >folded
	pd-flame --no-script folded >picture.svg
	run -1 grep -E '<(script|metadata)' picture.svg
	same "$(captions <picture.svg)" "$(pd-flame folded | captions)"
}

@test "a graph refers to nothing outside itself" {
	echo 'a 1' | pd-flame >graph.svg
	same "$(grep -Eo '[a-z]+://[^"]*|href|url\(|@import' graph.svg | sort -u)" \
		$'http://www.w3.org/1999/xhtml\nhttp://www.w3.org/2000/svg'
}

@test "markup, ]]> and bytes that XML forbids stay text" {
	printf '<a b="c">&amp]]>;\377\300\200;\1\357\277\277;caf\303\251;nul\0 1\n' >folded
	run -0 captions < <(pd-flame --title $'</text>\1' --unit '"' folded)
	same "${output// (1 \", 100.00%)/}" '<a b="c">&amp]]>
\x01\xef\xbf\xbf
\xff\xc0\x80
all
café
nul\x00'
}

@test "two numbers a line make a differential graph: red for more, blue for less" {
	printf 'main;up 100 200\nmain;down 100 50\nmain;same 50 50\nmain;new 0 100\nmain;gone 250 0\n' |
		pd-flame >graph.svg
	same "$(captions <graph.svg)" "all (500 → 400, -20.00%, share 100.00% → 100.00%)
down (100 → 50, -50.00%, share 20.00% → 12.50%)
main (500 → 400, -20.00%, share 100.00% → 100.00%)
new (0 → 100, new, share 0.00% → 25.00%)
same (50 → 50, +0.00%, share 10.00% → 12.50%)
up (100 → 200, +100.00%, share 20.00% → 50.00%)"
	same "$(for name in new up same down main; do box graph.svg $name fill; done | xargs)" \
		"#ec9c90 #ec9c90 #e9e7e4 #b0c8e0 #e9e7e4"
	has "$(text_of graph.svg summary)" "50.00% of before is in stacks that are gone"
}

# bats test_tags=slow
@test "where everything grew, the deepest red and a note show whose own cost grew most" {
	printf 'main 1 2\nmain;a 100 200\nmain;b;leaf 60 120\nmain;c;leaf 60 120\nmain;d 4 8\n' | pd-flame >graph.svg
	same "$(for name in a leaf d b; do box graph.svg $name fill; done | xargs)" "#ee6a58 #ed8374 #eacec8 #e9e7e4"
	same "$(text_of graph.svg grown)" "own cost grew most in leaf: 120 → 240, +100.00%"
	same "$(echo 'a 2 1' | pd-flame | text_of - grown)" ""
}

# bats test_tags=slow
@test "waiting is drawn apart from running, by every route" {
	stream >in.pd <<-'EOF'
		sample|1|0|1|1|wall|500|u|10|app|/app|f|main;f|-|-|state=running
		sample|2|0|1|1|wall|200|u|10|app|/app|f|main;f|-|-|state=preempted
		sample|3|0|1|1|wall|300|u|20|app|/app|read|main;read|-|-|state=blocked
	EOF
	pd-flame --width 1024 --unit ns in.pd >graph.svg
	has "$(captions <graph.svg)" "main (3 samples, 1.00 µs, 100.00%, 300 ns blocked, 200 ns preempted)"
	has "$(grep '<title>main ' graph.svg)" 'x="511.62" y="76" width="499.62" height="17" rx="2" fill="#b5e8e0"'
	has "$(grep '<title>main ' graph.svg)" 'x="711.48" y="76" width="299.77" height="17" rx="2" fill="#4fbdb6"'
	same "$(text_of graph.svg summary)" "wall: 3 samples, 1.00 µs; 50.00% is waiting"
	same "$(text_of graph.svg legend | xargs)" "native blocked preempted"
	pd-hist -s comm,state,stack --format lines in.pd | pd-flame --width 1024 --unit ns | cmp - graph.svg
}

@test "pd-diff's folded output is drawn as a differential graph" {
	stream <<<'sample|1|0|1|1|e|100|u|1|app|/app|f|main;f|-|-' >before.pd
	stream <<<'sample|1|0|1|1|e|200|u|1|app|/app|f|main;f|-|-' >after.pd
	has "$(pd-diff --format folded before.pd after.pd | pd-flame | captions)" "f (100 → 200, +100.00%"
}

@test "a name that ends in a number is not taken for a comparison" {
	printf 'worker 1 5\nmain 5\n' >mixed
	has "$(pd-flame mixed | captions)" "worker 1 (5, 50.00%)"
	has "$(echo 'worker 1 5' | pd-flame --no-diff | captions)" "worker 1 (5, 100.00%)"
	echo 'worker 2 5' >>mixed
	run -0 --separate-stderr pd-flame mixed
	has "$stderr" "choose with --diff or --no-diff"
	run -3 --separate-stderr pd-flame --diff mixed
	has "$stderr" "mixed:2: expected a stack and two numbers"
}

@test "malformed lines are named, and the rest is drawn and marked incomplete" {
	printf '%s\n' 'a 1' 'no number' 'b -1' 'c 1e99' 'd nan' 12 'e 0x10' 'f 1,5' 'a 2' >folded
	run -3 --separate-stderr pd-flame -o graph.svg folded
	has "$stderr" "pd-flame: folded:2: expected a stack, a space and a number"
	has "$stderr" "pd-flame: folded:8: expected a stack"
	same "$(text_of graph.svg summary)" "total: 3 (incomplete)"
}

@test "a cut stream is drawn, marked incomplete, with status 3" {
	two_events | sed '$d' >cut.pd
	run -3 pd-flame -o graph.svg cut.pd
	has "$(text_of graph.svg summary)" "(incomplete)"
}

@test "empty, foreign and mixed inputs fail and leave no file" {
	: >empty
	printf 'on page %s\n' {a..k} 1 >prose
	printf 'a 1\rb 2\r' >old-mac
	echo 'a 1' >folded
	two_events >in.pd
	run -1 pd-flame -o graph.svg empty
	same "$output" "pd-flame: empty: the input is empty"
	run -1 pd-flame -o graph.svg prose
	has "$output" "prose: this is neither perf.data nor pd's lines, nor folded stacks, perf script's text or pprof"
	run -1 pd-flame -o graph.svg old-mac
	has "$output" "lines must end in LF or CRLF"
	run -1 pd-flame -o graph.svg folded in.pd
	has "$output" "in.pd: folded stacks cannot be mixed with other kinds of input"
	run -1 pd-flame -o graph.svg in.pd folded
	run -1 pd-flame -o graph.svg missing
	[ ! -e graph.svg ]
}

@test "bad options are bad usage" {
	two_events >in.pd
	for option in --min-width=wide --min-width=-1 --width=10 --diff; do
		run -2 pd-flame "$option" in.pd
		has "$output" "${option%=*}"
	done
}

# bats test_tags=slow
@test "a stack may have 65536 frames and no more" {
	seq -s';' 65536 | sed 's/$/ 1/' >folded
	same "$(pd-flame folded | grep -c '^<g><title>')" 65537
	seq -s';' 65537 | sed 's/$/ 1/' >>folded
	run -3 pd-flame -o graph.svg folded
	same "$output" "pd-flame: folded:2: the stack has more than 65536 frames"
}

# bats test_tags=live
@test "a recording gives one graph by every route, with pd-hist's shares" {
	needs_recording
	workload spin
	perf_record -e cpu-clock:u -g -o perf.data ./spin
	pd-flame perf.data >direct.svg
	pd-cat perf.data | pd-resolve | pd-flame | cmp - direct.svg
	pd-flame < <(cat perf.data) | cmp - direct.svg
	pd-hist --format folded perf.data | pd-flame --unit ns | captions >expected
	same "$(captions <direct.svg | sed -E 's/\([0-9,]+ samples?, /(/' | sort)" "$(sort expected)"
	grep -q '^hot (' expected
}

# bats test_tags=slow
@test "in a crowded still picture, boxes under a pixel are drawn without elements of their own" {
	awk 'BEGIN { print "main;wide 1000"; for (i = 0; i < 2100; i++) print "main;t" i ";a;b;c;d;e;f;g;h;i 1" }' >in
	pd-flame in >crowd.svg
	same "$(grep -c '<g><title>' crowd.svg)" 3
	same "$(grep '^<path' crowd.svg | tr -cd z | wc -c)" 21000
	same "$(pd-flame --no-script in | grep -c '<g><title>')" 21003
}
