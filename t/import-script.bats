# The text of perf script as input.

setup() {
	load common
	enter_sandbox
}

# flat COMM REST: a sample's line, with the comm padded as it is without stacks.
flat() {
	printf '%16s %s\n' "$1" "$2"
}

# stack HEADING [ADDRESS REST]...: a sample with these frames, leaf first.
stack() {
	echo "$1"
	printf '\t%16s %s\n' "${@:2}"
	echo
}

# reads FILE FIELDS EXPECTED: with `|` for tabs, status 0 and no message.
reads() {
	run -0 --separate-stderr pd-cat -F "$2" "$1"
	same "$stderr" ''
	same "$(tr '\t' '|' <<<"$output")" "$3"
}

# Lines 1 to 4 are one sample, and 5 to 8 another.
two_stacks() {
	stack 'app    42 [001]     1.000001:        100 cycles:u: ' \
		ffffffff81000010 'read+0x10 ([kernel.kallsyms])' 401200 'main+0x1f (/bin/app)'
	stack 'app    43 [000]     1.000002:        300 cycles:u: ' \
		401e10 'parse+0x0 (/bin/app)' 401200 'main+0x1f (/bin/app)'
}

@test "default fields become a whole stream, with stacks root first" {
	two_stacks >text
	run -0 pd-cat text
	same "$output" "$(stream <<-'EOF'
		#event|cycles:u|from=perf-script
		sample|1.000001000|1|-|42|cycles:u|100|k|ffffffff81000010|app|[kernel.kallsyms]|read|main;read|/bin/app;[kernel.kallsyms]|u:401200;k:ffffffff81000010
		sample|1.000002000|0|-|43|cycles:u|300|u|401e10|app|/bin/app|parse|main;parse|/bin/app;|u:401200;401e10
	EOF
	)"
	same "$(gzip <text | pd-hist --format folded)" $'app;main;parse 300\napp;main;read 100'
	same "$(pd-cat -b text | pd-cat -F tid,stack)" "$(pd-cat -F tid,stack text)"
}

@test "any comm survives, in both widths, with and without stacks and times" {
	local comms=('worker 12' 'Web Content' kworker/0:1-ev :1234 face K 12345 'tmux: server' 'a [001]'
		'x 1.5: y:' 'a 1/2' '#1' 'cut at a space ' 'fourteen-chars')
	local comm columns expected
	expected=$(printf '%s|7|cycles|f\n' "${comms[@]}")
	for columns in '    7 [000]     1.000000:          1' '      7 12345.000000001:' '    7' '    7/7    '; do
		for comm in "${comms[@]}"; do
			flat "$comm" "$columns cycles:            401000 f (/a)" >&3
			stack "$comm $columns cycles: " 401000 'f (/a)'
		done >stacks 3>plain
		reads plain comm,tid,event,symbol "$expected"
		same "$(pd-cat -q -F comm,tid,event,symbol stacks | tr '\t' '|')" "$expected"
	done
}

@test "widths tell the columns apart, and what is left out is missing" {
	local line expected
	while IFS='=' read -r expected line; do
		echo "${line%$}" >text
		run -0 pd-cat -q -F time,cpu,pid,tid,period,event,mode,ip text
		same "${output//$'\t'/|}" "$expected"
	done <<-'EOF'
		-|-|-|42|1|[unknown]|-|-=             app    42 $
		-|-|-|-|42|[unknown]|-|-=             app         42 $
		-|-|-|-|1|[unknown]|-|42=             app                42$
		-|-|-|-|1|[unknown]|-|42=               42$
		-|-|42|43|1|[unknown]|-|-=   42/43    $
		-|-|-|42|250000|[unknown]|-|-=   42     250000 $
		1.000000002|-|-|-|1|[unknown]|u|7f0000001000=    1.000000002:      7f0000001000$
		0.000000000|-|-|-1|1|cycles|-|-=             :-1    -1 [-01]     0.000000: cycles: $
	EOF
}

@test "a comm that ends in a number is told from a tid by its padding, or said to be unclear" {
	stack 'worker 12     1.000000:        100 cycles: ' 1 'f (/a)' >text
	reads text comm,tid 'worker 12|-'
	stack 'worker 12 cycles:' 1 'f (/a)' >text
	run -0 --separate-stderr pd-cat -F comm,tid text
	same "$output" $'worker\t12'
	has "$stderr" "text:1: it is unclear where the comm ends; assumed it is 'worker'"
}

@test "event names keep their colons and slashes, and misc gives the mode" {
	{
		flat app '   42 G         1.000000:          5 cpu/event=0x3c,any/pp:            401000 f (/a)'
		flat app '   42 K         1.000000:          5           mem:0x10:rw:            401000 f (/a)'
		flat app '   42 U         1.000000:          5             raw 0x1a8:            401000 f (/a)'
	} >text
	reads text event,mode,period $'cpu/event=0x3c,any/pp|gk|5\nmem:0x10:rw|k|5\nraw 0x1a8|u|5'
}

@test "symbols and paths survive, without their offsets" {
	local symbol path offset expected=
	while IFS='|' read -r symbol path; do
		for offset in +0x1f ''; do
			flat app "   42     1.000000: cycles:            401000 $symbol$offset ($path$offset)" >&3
			stack 'app    42     1.000000: cycles: ' 401000 "$symbol$offset ($path$offset)"
			expected+="${symbol//\\/\\\\}|$path"$'\n'
		done
	done >stacks 3>plain <<-'EOF'
		std::function<void (int)>::operator()(int) const|/opt/my app (x86)/lib.so
		(anonymous namespace)::f(void (*)(int))|/bin/app (deleted)
		<a::B as core::ops::Fn<(u8,)>>::call::{{closure}}|/a (odd
		Ljava/io/File;::read|/tmp/perf-42.map
		JS:*get a+0x1 (/srv/a.js:1:2)|/odd)/b
		RegExp:\t[\d] (a)|[vdso]
		StubRoutines (1)|relative.so
		[unknown]|[unknown]
	EOF
	reads plain symbol,path "${expected%$'\n'}"
	reads stacks symbol,path "${expected%$'\n'}"
}

@test "stacks may come without paths or headings" {
	stack '' 2 'g(int)' 1 'StubRoutines (1)' >text
	stack '' 3 h >>text
	reads text event,stack $'[unknown]|StubRoutines (1);g(int)\n[unknown]|h'
	stack 'worker 12 ' 2 g >text
	stack '#1 ' 3 h >>text
	reads text comm,stack $'worker 12|g\n#1|h'
}

@test "old text, and text that has lost its tabs and padding, is read" {
	printf '%s\n' 'java 19983 cycles:' 'ffffffff8103d0ca write_msr ([kernel.kallsyms])' \
		'      7f7241239aec writeBytes (/lib/libjava.so)' '' 'dd 7 [0] 1.5: 30 cycles: 4010 main (/bin/dd)' >text
	reads text comm,tid,time,period,symbol,stack \
		$'java|19983|-|1|write_msr|writeBytes;write_msr\ndd|7|1.500000000|30|main|-'
}

@test "inlined frames take their host's path, and the host is the sample's function" {
	stack 'app    42     1.000000: cycles: ' 117a 'inner+0xa (inlined)' 117a 'outer+0xa (/a)' \
		2730 'alias+0x1 (inlined)' 10a0 '_start+0x1 (/a)' >text
	local expected='outer|/a|_start;alias;outer;inner|/a;[unknown];/a;|u:10a0;-:2730;u:117a;'
	reads text symbol,path,stack,stack_paths,stack_ips "$expected"
	sed 's/ (inlined)/\n  my a.c:7&/; s/(.a)$/&\n  a[10a0]/' text >sources
	reads sources symbol,path,stack,stack_paths,stack_ips,srcline "$expected|my a.c:7"
}

@test "addr, source lines and what follows the path stay out of names" {
	{
		flat app '   42 faults:           601000 table+0x8 (/a) ffffffff81000010 f+0x1 ([kernel.kallsyms])'
		echo '  [kernel.kallsyms][ffffffff81000010]'
		flat app '   42 faults:                0           401000 g+0x1 (/a) ABI:2    AX:0x1 '
		echo '  abcdefghijk.c:12'
		flat app '   42 faults:            401000 h+0x1 (/a) =>           401100 i+0x0 (/b)'
		echo '  ??:0'
		stack 'app    42 faults:           601008 table+0x10 (/a)' 401000 $'g+0x1 (/a)\n  b.c:1'
	} >text
	run -0 pd-cat -q -F addr,symbol,path,srcline text
	same "${output//$'\t'/|}" $'601000|f|[kernel.kallsyms]|[unknown]\n0|g|/a|abcdefghijk.c:12\n-|h|/a|[unknown]\n601008|g|/a|b.c:1'
}

@test "a payload is kept whole, and its pairs are fields" {
	{
		flat a '    1 [000]     1.000000: sched:sched_switch: comm=Web Content t=5 [ns] ==> next=a\b'
		flat a '    1 [000]     1.000000: syscalls:sys_enter_read: fd: 0x00000003, count: 0x10     7f0000001000 read (/c)'
		flat a '    1 [000]     1.000000: workqueue:start: work ffff888100123456 function f=g'
	} >text
	pd-cat text >lines
	same "$(grep ^sample lines | cut -f 12,16- | tr '\t' '|')" "$(cat <<-'EOF'
		-|trace=comm=Web Content t=5 [ns] ==> next=a\\b|f.comm=Web Content|f.t=5|f.next=a\\b
		read|trace=fd: 0x00000003, count: 0x10|f.fd=0x00000003|f.count=0x10
		-|trace=work ffff888100123456 function f=g
	EOF
	)"
	run -0 pd-cat -b -o data text
	same "$(pd-cat data | grep ^sample | cut -f 16-)" "$(grep ^sample lines | cut -f 16-)"
	run -0 pd-hist -e syscalls:sys_enter_read -s f.fd --format tsv text
	same "${lines[1]}" $'syscalls:sys_enter_read\t100.00\t1\t1\t0x00000003'
	flat a '    1.000000: fd: 0x00000003, count: 0x10' >text
	reads text event,f.fd '[unknown]|0x00000003'
}

@test "the header gives facts, losses count, and other side records are skipped" {
	{
		printf '%s\n' '# ========' '# captured on    : today' '# hostname : web 1' '# os release : 6.1.0' \
			'# arch : x86_64' '# cmdline : perf record sh -c a' 'second line' '# ========' '#'
		echo 'app     0     0.000000: PERF_RECORD_COMM exec: app:42/42'
		echo 'app     0     0.000000: PERF_RECORD_NAMESPACES 42/42 - nr_namespaces: 7'
		printf '\t\t[0/net: 3/0xf00000a0]\nPERF_RECORD_FINISHED_ROUND\n'
		two_stacks
		echo 'app    42 [001]     2.000000: PERF_RECORD_LOST lost 6'
	} >text
	pd-cat text >lines
	same "$(grep -v ^sample lines)" "$(stream <<-'EOF'
		#info|hostname|web 1
		#info|osrelease|6.1.0
		#info|arch|x86_64
		#event|cycles:u|from=perf-script
		lost|2.000000000|1|-|42|cycles:u|6
	EOF
	)"
	run -0 pd-hist text
	has "$output" 'the kernel lost 6 samples (75.00% of all)'
}

@test "pd's own export comes back with its escapes undone" {
	stream >lines <<-'EOF'
		sample|1.000001000|1|42|43|cycles|100|u|20|#a\tb|/my app|f\\t|m\x3bn;f\\t;in|/my app;;|u:10;20;
		sample|1.000002000|1|42|43|a:b|7|k|ffffffff81000000| x 12|[kernel.kallsyms]|\x2d|\x2d|[kernel.kallsyms]|k:ffffffff81000000
	EOF
	pd-cat --format perf-script lines >text
	same "$(pd-cat text | grep ^sample)" "$(grep ^sample lines)"
}

@test "CRLF, a byte-order mark, blank lines and no last newline change no sample" {
	two_stacks >text
	sed '1s/^/\xef\xbb\xbf/; s/$/\r/' text >windows
	sed G text >spaced
	head -c -2 text >unfinished
	for file in windows spaced unfinished; do
		run -0 pd-cat -q "$file"
		same "$output" "$(pd-cat text)"
	done
	run -0 pd-cat spaced
	has "$output" 'spaced:3: frames follow an empty line'
	run -0 pd-cat unfinished
	has "$output" 'unfinished:7: no empty line ends the last stack'
}

@test "a malformed line costs its own sample, with its place and status 3" {
	local edit message
	while IFS='|' read -r edit message; do
		two_stacks | sed "$edit" >text
		two_stacks >>text
		run -3 --separate-stderr pd-cat text
		same "$stderr" "pd-cat: text:$message"
		same "$(grep ^sample <<<"$output" | cut -f 5,13 | paste -s)" $'42\tmain;read\t42\tmain;read\t43\tmain;parse'
		lacks "$output" '#end'
	done <<-'EOF'
		6s/401e10/401x10/|6: the frame does not start with an address in hex
		5s/.*/Warning: oh/|5: this is neither a sample nor a frame of perf script
		7s/.*/oh/|7: this is neither a sample nor a frame of perf script
		5s/300/99999999999999999999/|5: the sample has no event, unlike the one before
	EOF
	two_stacks | tail -n +2 >text
	run -3 pd-cat -F tid text
	has "$output" 'text:1: the frame belongs to no sample'
	two_stacks | tr '\n' '\r' >text
	run -3 pd-cat -F tid text
	has "$output" 'text:1: lines end in CR alone'
}

@test "a last sample that is cut inside a line is a loss" {
	local bytes
	for bytes in 3 13 20 30 38 78 85 100 120; do
		two_stacks | head -c "-$bytes" >text
		run -3 --separate-stderr pd-cat text
		has "$stderr" 'pd-cat: text:'
		same "$(grep -v '^#[pe][dv]' <<<"$output" | cut -f 5)" 42
	done
	flat app '   42     1.000000: cycles:            401000 f+0x1 (/bin/app)' | head -c -3 >text
	run -3 pd-cat -F symbol text
	same "$output" 'pd-cat: text:1: the last sample is truncated'
}

@test "a stack may have 65536 frames and no more" {
	for depth in 65536 65537; do
		echo "app $depth     1.000000: cycles: "
		awk -v depth="$depth" 'BEGIN { while (depth--) print "\t               1 f (/a)"; print "" }'
	done >text
	run -3 --separate-stderr pd-cat -F tid text
	same "$output" 65536
	same "$stderr" 'pd-cat: text:131076: the stack has more frames than the limit of 65536'
}

@test "folded stacks, lists of build-ids and prose are not taken for it" {
	local text
	for text in 'a;b 12' 'worker 12 main: f;g 12' 'app 1 cycles: 12'; do
		echo "$text" >text
		run -0 pd-flame text
		text=${text% 12}
		has "$output" "<title>${text%;*} "
	done
	for text in '9f86d081884c7d65 /bin/app' $'Dear all,\n\tadd a line' 'Note: it took 12 seconds' \
		'a.c:12: error: no'; do
		echo "$text" >text
		run -1 pd-cat text
	done
}

@test "a sample is passed on while the pipe is still open" {
	local text first writer reader
	mkfifo in out
	for text in "$(two_stacks | sed -n 1,3p)"$'\n' "$(flat app '   42     1.000000: a:b: c=1')"; do
		pd-cat -F tid <in >out &
		exec {writer}>in {reader}<out
		echo "$text" >&"$writer"
		read -r -t 30 first <&"$reader"
		exec {writer}>&-
		wait $!
		exec {reader}<&-
		same "$first" 42
	done
}

# bats test_tags=live
@test "perf's text of a recording gives the recording's rows" {
	needs_recording
	workload calls
	cp calls 'my (app) 12'
	local options
	perf_record -N -g -e cpu-clock:u -o perf.data './my (app) 12' spin 0.1
	pd-hist --format tsv -s comm,tid,dso perf.data >expected
	pd-cat -F comm,path,symbol perf.data | grep 'app) 12.*app) 12' | grep -v 'plt\|unknown' >names
	for options in '' -G --ns '--header --show-task-events --show-mmap-events' '-F +pid,+misc' \
		'-F comm,tid,period,event,ip,sym,dso' '-F +srcline'; do
		# shellcheck disable=SC2086
		perf script $options >text
		run -0 pd-hist --format tsv -s comm,tid,dso text
		same "$output" "$(<expected)"
		pd-cat -F comm,path,symbol text | grep 'app) 12.*app) 12' | grep -v 'plt\|unknown' | diff names -
	done
}
