# Bytes that are not UTF-8, tracepoints' arrays, and lists as people type them.
# bats file_tags=slow
# shellcheck disable=SC2016 # the dollars are awk's

setup() {
	load common
	enter_sandbox
}

is_utf8() {
	python3 -S -c 'import sys; sys.stdin.buffer.read().decode()'
}

@test "stray bytes of an older stream are passed on escaped, and mean the same" {
	printf 'sample|1|0|1|1|e|1|u|1|a\377|/\303\251\303|\\\355\240\200|-|-|-|f.x=\\\\\300\200\n' | stream >old.pd
	same "$(pd-cat old.pd | grep ^sample)" \
		"$(tabs <<<'sample|1|0|1|1|e|1|u|1|a\xff|/é\xc3|\\\xed\xa0\x80|-|-|-|f.x=\\\xc0\x80')"
	same "$(pd-filter -c $'a\377' old.pd | pd-filter -c 'a\xff' --where 'x == "\\\xc0\x80"' | grep -c ^sample)" 1
}

@test "a stray byte is found at any distance, and whole characters are left alone" {
	python3 -S - <<-'EOF'
		line = b"sample\t1\t0\t1\t1\te\t1\tu\t1\tc\t/p\t%s\t-\t-\t-\n"
		for name, stray in (("raw", b"\xe2\x82"), ("escaped", rb"\xe2\x82")):
		    odd = [stray, "€".encode(), b"", b"", "😀é".encode() + stray]
		    body = b"".join(line % (b"f" * (1 + i % 701) + odd[i % 5]) for i in range(3000))
		    open(name, "wb").write(b"#pd\t1\n" + body + b"#end\n")
	EOF
	pd-cat raw | cmp - escaped
}

@test "every text output is valid UTF-8" {
	b=$'\377'
	stream >in.pd <<-EOF
		#info|k$b|v$b
		#event|e$b|unit=$b
		#buildid|0123456789abcdef0123|/p$b
		sample|1|0|1|1|e$b|1|u|1|c$b|/p$b|s$b|m$b;s$b|/p$b;|u:1;1|f.n$b=v$b|srcline=l$b:1
	EOF
	printf 'main;s\377 1\n' >in.folded
	printf 'c\377  1234 1.000000:          1 x:y: a=\377\n\t               1 s\377+0x1 (/p\377)\n\n' >in.script
	pd-cat -q -b -o in.data in.pd
	for file in in.*; do
		for command in pd-cat 'pd-cat --format json' 'pd-cat --format perf-script' 'pd-cat --list-fields' \
			'pd-cat -F symbol,stack' pd-resolve 'pd-hist --children' 'pd-hist --format tsv' \
			'pd-hist --format folded' pd-flame pd-buildids "pd-diff $file"; do
			$command "$file" 2>&1 | is_utf8 || fail "$command $file"
		done
	done
	for format in tsv lines json; do
		pd-hist --format $format -s srcline,comm in.pd | is_utf8
	done
	run -1 pd-cat "$b"
	has "$output" 'pd-cat: \xff: cannot open'
	for lead in '' x; do
		run -1 pd-cat "$lead$(printf 'é%.0s' {1..3000})"
		is_utf8 <<<"$output"
	done
}

@test "the awk library escapes and unescapes stray bytes as pd does, in any locale" {
	cat >program.awk <<-'EOF'
		{ print pd_escape(pd_unescape($SYMBOL)), pd_through("a\377é\355\240\200😀\303"); printf "%s", pd_unescape($COMM) }
	EOF
	tabs >line <<<'sample|1|0|1|1|e|1|u|1|\xff\x80|/p|a\xffé\xed\xa0\x80😀\xc3|m;a\xffé\xed\xa0\x80😀\xc3|-|-'
	for awk in mawk gawk 'LC_ALL=C.UTF-8 gawk'; do
		run -0 --separate-stderr env -S "$awk" -f "$ROOT/share/pd.awk" -f program.awk line
		same "$awk: $output" "$awk: "'a\xffé\xed\xa0\x80😀\xc3'$'\t1\n\377\200'
	done
}

@test "a tracepoint's buffer is whole, its string ends at NUL, and its items have their size" {
	fixture <<-'EOF'
		import struct
		r = Recording()
		text = b"a\xff\0b\0\0\0\0"
		for i, (declaration, printing, value) in enumerate([
		    ("char v[8]", '"%s", REC->v', text),
		    ("char v[8]", '"%*d%% %pU", 1, f(1, 2), REC->v', text),
		    ("__data_loc char[] v", '"%s", __get_str(v)', text),
		    ("__data_loc char[] v", '"%s", __print_dynamic_array(v, 1)', text),
		    ("__data_loc char[] v", '""', text),
		    ("__data_loc unsigned short[] v", '""', struct.pack("<HH", 300, 5)),
		    ("__data_loc long long[] v", '""', struct.pack("<qq", -300, 5)),
		    ("__data_loc pid_t[] v", '""', struct.pack("<ii", 300, 5)),
		    ("__data_loc void *[] v", '""', struct.pack("<QQ", 0x300, 5)),
		    ("__data_loc cpumask_t v", '""', struct.pack("<Q", 300)),
		    ("__data_loc mask_t[] v", '"%s", __print_dynamic_array(v, 2)', struct.pack("<HH", 300, 5)),
		    ("unsigned int v[COUNT]", '""', struct.pack("<II", 300, 5)),
		]):
		    is_dynamic = declaration.startswith("__data_loc")
		    r.tracepoint(100 + i, f"x:e{i}", [(declaration, 4 if is_dynamic else len(value))], printing)
		    e = r.event(f"x:e{i}", type=TRACEPOINT, config=100 + i, sample_type=BASIC | RAW)
		    place = struct.pack("<HH", 12, len(value)) * is_dynamic
		    r.sample(1, event=e, time=i + 1, raw=bytes(8) + place + value)
		r.write("data")
	EOF
	whole='a\xff\x00b\x00\x00\x00\x00'
	same "$(pd-cat -q -F v data | paste -sd ' ')" \
		"a\\xff $whole a\\xff $whole a\\xff\\x00b 300,5 -300,5 300,5 300,5 300 300,5 300,5"
}

# comms_of OPTION...: of the samples that pd-filter keeps, which must not warn.
comms_of() {
	pd-filter "$@" in.pd 2>errors | pd-cat -F comm | paste -sd '|'
	same "$(cat errors)" ''
}

@test "blanks around a list's items do no harm, and a comm may have them" {
	printf 'sample|1|0|1|1|%s|1|%s|1|%s|/%s|%s|-|-|-\n' e u a x f g k 'a ' y g h h ' b' z h | stream >in.pd
	printf 'f \n\tg\t\n' >names
	for list in 'f, g' ' f ,g, ' file://names 'f, file://names '; do
		same "$(comms_of -S "$list")" 'a|a '
	done
	same "$(comms_of -E -S file://names)" 'a|a '
	same "$(comms_of -e 'e, g*' -d 'x, y' --modes 'u, k' --time '0, 2')" 'a|a '
	same "$(comms_of -c 'a, b')" 'a| b'
	same "$(comms_of -c 'a ')" 'a '
	same "$(comms_of -c 'a\x20, b')" 'a | b'
	same "$(pd-cat -F 'symbol, dso' in.pd)" "$(pd-cat -F symbol,dso in.pd)"
	same "$(pd-hist -s 'comm, dso ' -e 'e, g' in.pd)" "$(pd-hist -s comm,dso -e e,g in.pd)"
	same "$(printf '%040d /a  \n%040d /b\\x20\n' 1 2 | pd-buildids | cut -c 42-)" $'/a\n/b\\x20'
}

@test "an empty list file warns, also beside other items" {
	stream >in.pd <<<'sample|1|0|1|1|e|1|u|1|a|/x|f|-|-|-'
	echo ' ' >empty
	run -0 pd-filter -S f,file://empty in.pd
	has "$output" '--symbols: the list in empty is empty'
	run pd-hist -e file://empty in.pd
	has "$status $output" '--event: the list is empty'
}

@test "spaces after the marks and after a plain sample are ignored" {
	stream >in.pd <<<'sample|1|0|1|1|e|1|u|1|a|/x|f|m;f|/x;|u:1;1'
	run -0 pd-cat < <(sed 's/$/ /' in.pd)
	same "$output" "$(cat in.pd)"
}

@test "folded stacks with closing spaces are not taken for perf script's text" {
	printf 'main;f 1200000  \nmain;g 1300000  \n' >in.folded
	same "$(pd-cat -F symbol,period in.folded)" $'f\t1200000\ng\t1300000'
}

@test "lines that end in CR alone are said to" {
	stream </dev/null >in.pd
	run -1 pd-cat < <(tr '\n' '\r' <in.pd)
	has "$output" 'lines end in CR alone'
	printf 'f\rg\r' >names
	run -1 pd-filter -S file://names in.pd
	has "$output" 'names:1: lines end in CR alone'
}

@test "in perf script's text two blanks follow a comm of one character, and it reads back" {
	for comm in R é; do
		for pid in 1 12345 123456 1234567; do
			echo "sample|1.000000000|-|$pid|$pid|e|1|u|1|$comm|/x|f|f|/x|u:1" | stream >in.pd
			pd-cat --format perf-script in.pd >text
			has "$(head -1 text)" "$comm  "
			same "$(pd-cat -F comm,pid,tid,time text 2>&1)" "$(pd-cat -F comm,pid,tid,time in.pd)"
		done
	done
}
