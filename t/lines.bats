# The line format: what pd-cat writes, and what every command accepts.

setup() {
	load common
	enter_sandbox
}

# Two whole samples and what leads up to them.
typed() {
	stream <<-'EOF'
		#info|hostname|web1
		#event|cycles|type=0|config=0|freq=4000
		#buildid|00112233|/bin/app
		comm|1.000000000|0|7|7|app
		mmap|1.000000000|0|7|7|1000|1000|0|u|00112233|/bin/app
		sample|2.000000001|0|7|7|cycles|100|u|1010|app|/bin/app|leaf|main;leaf|/bin/app;|u:1200;1010
		sample|2.500000000|1|7|8|cycles|300|k|ffffffff81000010|app|[kernel.kallsyms]|idle|-|-|-|weight=5
	EOF
}

@test "a binary sample becomes the fifteen fields, then its name=value ones" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles", type=HARDWARE, period=9, sample_type=BASIC | CPU | CALLCHAIN | ADDR | WEIGHT)
		r.kernel()
		r.comm(7, "app", time=1)
		r.mmap(7, 0x1000, 0x1000, "/bin/app", offset=0x2000, build_id="abcd", time=2)
		r.sample(0xffffffff81000010, pid=7, time=12_500_000_000, period=42, cpu=3, mode=KERNEL,
		         addr=0xbeef, word=6, chain=[KERNEL_MARK, 0xffffffff81000010, USER_MARK, 0x1010, 0x1200])
		r.write("one.data")
	EOF
	run -0 pd-cat one.data
	same "$output" "$(stream <<-'EOF'
		#event|cycles|type=0|config=0|period=9
		mmap|0.000000000|0|-1|0|ffffffff81000000|1000000|ffffffff81000000|k|-|[kernel.kallsyms]_text
		comm|0.000000001|0|7|7|app
		mmap|0.000000002|0|7|7|1000|1000|2000|u|abcd|/bin/app
		sample|12.500000000|3|7|7|cycles|42|k|ffffffff81000010|app|[kernel.kallsyms]|-|-|/bin/app;;[kernel.kallsyms]|u:1200;1010;k:ffffffff81000010|addr=beef|weight=6
	EOF
	)"
}

@test "lines pass through pd-cat as they are" {
	typed >in.pd
	pd-cat in.pd | cmp - in.pd
}

@test "a thread's name stays one field on one line, whatever it holds" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles")
		for pid, name in enumerate(["a b", "a\tb", "a\nb", "#end", "a;b", "-", "a\\tb", "\x1b[2J", "a\r"], 1):
		    r.comm(pid, name)
		    r.sample(1, pid=pid, time=pid)
		r.write("names.data")
	EOF
	expected=$(printf '%s\n' 'a b' 'a\tb' 'a\nb' '#end' 'a;b' '\x2d' 'a\\tb' '\x1b[2J' 'a\x0d')
	same "$(pd-cat -F comm names.data)" "$expected"
	same "$(pd-cat names.data | awk -F'\t' '$1 == "sample" && NF == 15 { print $10 }')" "$expected"
	same "$(pd-cat names.data | pd-cat -b | pd-cat -F comm)" "$expected"
}

@test "CRLF, a byte-order mark, blank lines and no last newline change nothing" {
	typed >clean.pd
	sed 's/$/\r/' clean.pd >crlf.pd
	{ printf '\xef\xbb\xbf'; cat clean.pd; } >marked.pd
	sed G clean.pd >spaced.pd
	head -c -1 clean.pd >unended.pd
	for file in crlf marked spaced unended; do
		run -0 pd-cat $file.pd
		same "$output" "$(cat clean.pd)"
	done
}

@test "UTF-16 is refused with the remedy" {
	typed | iconv -t UTF-16 >wide.pd
	run -1 pd-cat wide.pd
	same "$output" "pd-cat: wide.pd: the text is UTF-16; convert it with iconv -f UTF-16 -t UTF-8"
}

@test "times and periods are read as awk rewrites them" {
	tabs >in.pd <<<'sample|12.5|0|7|7|cycles|6e+09|u|10|app|/bin/app|f|-|-|-'
	same "$(pd-cat -b in.pd | pd-cat -F time,period)" $'12.500000000\t6000000000'
}

@test "unknown comments and kinds are skipped, and unknown fields are passed on" {
	stream >in.pd <<-'EOF'
		# a note
		#future|1
		future|1|0|7|7
		sample|1|0|7|7|cycles|1|u|10|app|/bin/app|f|-|-|-|team=db
	EOF
	run -0 --separate-stderr pd-cat -F symbol,team in.pd
	same "$output" $'f\tdb'
	same "$stderr" "pd-cat: in.pd:4: skipped a line of an unknown kind (1 in total)"
}

@test "a malformed line is named by its number, and the rest is read" {
	typed | sed '7s/\t100\t/\tmany\t/' >in.pd
	run -3 --separate-stderr pd-cat -F symbol in.pd
	same "$output" idle
	has "$stderr" "in.pd:7: field 7 is 'many', which is not a number"
}

@test "a line that awk joined with spaces gets the hint about OFS" {
	typed | awk -F'\t' '$1 == "sample" { $10 = "x" } 1' >in.pd
	run -3 pd-cat in.pd
	has "$output" "in.pd:7: the fields are not separated by single tabs; in awk, set OFS='\\t'"
}

@test "a higher version is refused" {
	typed | sed '1s/1/2/' >in.pd
	run -1 pd-cat in.pd
	has "$output" "in.pd:1: the lines are of version 2, and this pd reads version 1"
}

@test "a stream cut by head is partial, and gets no end mark" {
	typed | sed 7q >cut.pd
	run -3 --separate-stderr pd-cat cut.pd
	same "$output" "$(cat cut.pd)"
	has "$stderr" "cut.pd:7: the stream is truncated: it has 1 #pd and 0 #end lines"
}

@test "a cut stream followed by a whole one is still partial" {
	{ typed | sed 7q; typed; } >joined.pd
	run -3 --separate-stderr pd-cat joined.pd
	echo "$output" >again.pd
	run -3 pd-cat again.pd
}

@test "the marks may come in any order, or not at all" {
	typed | sort >sorted.pd
	typed | grep ^sample >bare.pd
	for file in sorted bare; do
		run -0 pd-cat -F symbol $file.pd
		same "$output" $'leaf\nidle'
	done
	typed | tac >reversed.pd
	for file in sorted reversed; do
		same "$(pd-cat -q -b $file.pd | pd-cat -F symbol | sort | xargs)" "idle leaf"
		same "$(pd-cat --info $file.pd | grep -c ^samples)" 1
	done
}

@test "a stream cut inside any line does not swallow the start of the next" {
	for line in 2 4 5 6 7; do
		{ typed | sed ${line}q | head -c -3; typed; } >joined.pd
		run -3 pd-cat -F symbol joined.pd
		has "$output" "joined.pd:$line: the line is truncated, and another stream follows"
	done
}

@test "other text is foreign, even with a line that starts as ours do" {
	printf '#!/bin/sh\necho hello\nexit 0\n' >script
	run -1 pd-cat script
	same "$output" "pd-cat: script: this is neither perf.data nor pd's lines, nor folded stacks, perf script's text or pprof"
}

@test "joined streams mean the same as named ones, each with its own processes" {
	typed >a.pd
	stream >b.pd <<<'sample|3|0|7|7|cycles|1|u|1010|-|-|-|-|-|-'
	same "$(cat a.pd b.pd | pd-cat)" "$(pd-cat a.pd b.pd | grep -v ^#info.input)"
	same "$(pd-cat -F comm,path a.pd b.pd | tail -n 1)" $':7\t[unknown]'
}

@test "pd-cat fills in comm and path from earlier lines" {
	typed | sed '$i sample\t3\t0\t7\t7\tcycles\t1\tu\t1010\t-\t-\t-\t-\t-\t-' >in.pd
	same "$(pd-cat -F comm,path in.pd | tail -n 1)" $'app\t/bin/app'
}

@test "-F prints the chosen fields in the chosen order" {
	typed >in.pd
	run -0 pd-cat -F symbol,dso -F time,weight,count,stack in.pd
	same "$output" "$(tabs <<-'EOF'
		leaf|app|2.000000001|-|1|main;leaf
		idle|[kernel.kallsyms]|2.500000000|5|1|-
	EOF
	)"
}

@test "-F with a field that no sample has is partial" {
	typed >in.pd
	run -3 --separate-stderr pd-cat -F comm,colour in.pd
	same "$output" $'app\t-\napp\t-'
	has "$stderr" "no sample has the field 'colour'"
	run -2 pd-cat -F comm,,pid in.pd
}

@test "--info summarises each input" {
	typed >in.pd
	run -0 pd-cat --info in.pd
	same "$output" "$(tabs <<-'EOF'
		hostname|web1
		event|cycles|samples=2|period=400|lost=0|dropped=0
		samples|2
		with_call_chain|1
		with_copied_stack|0
		resolved|2
		first_sample|2.000000001
		last_sample|2.500000000
		duration|0.499999999
		processes|1
		threads|2
		build_ids|1
		complete|yes
	EOF
	)"
	same "$(pd-cat --info in.pd in.pd)" "$output"$'\n\n'"$output"
}

# bats test_tags=slow
@test "a line, a stack or a set of events past its limit is refused" {
	head -c 17M /dev/zero | tr '\0' x >long.pd
	run -1 pd-cat long.pd
	has "$output" "long.pd:1: the line is over the limit of 16 MiB"

	echo "sample|1|0|7|7|cycles|1|u|10|app|-|f|$(seq -s ';' 65537)|-|-" | tabs >deep.pd
	run -3 pd-resolve deep.pd
	has "$output" "limit of 65536 frames"

	seq -f 'sample|1|0|7|7|e%g|1|u|10|app|-|f|-|-|-' 65537 | tabs >wide.pd
	run -1 pd-cat --info wide.pd
	has "$output" "wide.pd:65537: more events than the limit of 65536"
}

@test "output is flushed when the input stalls" {
	mkfifo in out
	pd-cat -F symbol <in >out &
	exec {writer}>in {reader}<out
	typed | sed 7q >&"$writer"
	read -r -t 30 first <&"$reader"
	echo '#end' >&"$writer"
	exec {writer}>&-
	wait $!
	same "$first" leaf
}

@test "numbers are written and read exactly, at every length" {
	"$PD_BUILD/unit/numbers"
}

@test "fields are found alike with and without vector instructions" {
	"$PD_BUILD/unit/tabs"
}

# Prints a usual line before each line that differs from it in one byte of fields 2 to 6.
near_twins() {
	awk -v byte="$1" 'BEGIN {
		head = "1234.567891234|123|1234567|1234568|subsystem:a_long_name_of_an_event"
		tail = "|1|u|10|app|/bin/app|f|-|-|-"
		print "#pd|1"
		for (at = 1; at <= length(head); at++) {
			if (substr(head, at, 1) ~ /[.|]/)
				continue
			print "sample|" head tail
			print "sample|" substr(head, 1, at - 1) byte substr(head, at + 1) tail
		}
		print "#end"
	}' | tabs
}

@test "a line that differs from the last in one byte has its own values, or its own fault" {
	near_twins 9 >good.pd
	pd-cat --label a=b good.pd >rewritten.pd # from the values, as a field is added
	same "$(grep ^sample rewritten.pd | cut -f 1-15)" "$(grep ^sample good.pd)"

	near_twins x >bad.pd
	run -3 --separate-stderr pd-cat bad.pd
	# Each of 30 digits gives one good line, and each of the event's 33 bytes two.
	same "$(grep -c ^sample <<<"$output")" 96
}

@test "a line with fields is not given the place of the line before it" {
	local usual='k|ffff0010|app|/a|f|-|-|-' place
	for place in 'u|ffff0010|app|/a|f|-|-|-' 'k|ffff0011|app|/a|f|-|-|-' 'k|ffff0010|apq|/a|f|-|-|-' \
		'k|ffff0010|app|/b|f|-|-|-' 'k|ffff0010|app|/a|g|-|-|-'; do
		printf 'sample|1.000000000|0|1|1|a:b|1|%s|f.n=1\n' "$usual" "$usual" "$place" "$place"
	done | stream >in
	same "$(pd-cat --format json in | jq -r '[.mode, .ip, .comm, .path, .symbol] | @tsv' | sed 's/0x//')" \
		"$(grep ^sample in | cut -f 8-12)"
}

@test "lines that are nearly like the one before are read as those that must be split" {
	fixture <<-'EOF'
		import random
		random.seed(1)
		usual = "sample 5.1 0 7 7 span 1042 k ffffffff81000010 dd [kernel.kallsyms] - - - - call=read f.ret=1".split()
		others = [[], ["5.2", "15.1", "5.x", "-"], ["1", "-"], ["77"], ["70"], ["spans"], ["9", "123456789", "", "1e3", "x"],
		          ["u", "gk"], ["10", "-"], ["d"], ["/app"], ["f"], ["a;b"], ["/a;/b"], ["u:1;2"],
		          ["count=3", "srcline=a.c:1", "call", "", "call=" + 70 * "x"], ["f.ret", "f.ret=1 ", "regs=x", "n=1\tcount=2"]]
		with open("in", "w") as out:
		    print("#pd\t1", file=out)
		    for n in range(4000):
		        fields, at = usual.copy(), random.randrange(1, 3 * len(usual))
		        if at < len(usual):
		            fields[at] = random.choice(others[at])
		        fields[1] += f"{n:08}" * (fields[1] != "-")
		        if n % 20 == 0:
		            at = random.randrange(1, len(usual) - 1)
		            fields[at:at + 2] = ["0".join(fields[at:at + 2])]
		        print(*fields, sep="\t", file=out)
		    print("#end", file=out)
	EOF
	sed 's/$/\r/' in >crlf
	for command in 'pd-cat --format json' 'pd-resolve' 'pd-hist -s call,tid --stats'; do
		# shellcheck disable=SC2086 # it is several words
		run -3 $command <crlf
		local expected=$output
		# shellcheck disable=SC2086
		run -3 $command <in
		same "$output" "$expected"
	done
}
