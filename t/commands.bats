# What every command that reads a stream does alike: options, inputs, outputs and statuses.

READERS=(pd-cat pd-resolve pd-filter pd-hist pd-buildids pd-flame pd-annotate)

setup() {
	load common
	enter_sandbox
	stream >in.pd <<<'sample|1|0|7|7|cycles|5|u|10|app|/bin/app|f|-|-|-'
}

@test "every command has help with examples, and a version" {
	for path in "$ROOT"/cmd/pd-*.c; do
		command=$(basename "$path" .c)
		run -0 "$command" -h
		has "$output" "Usage: $command"
		has "$output" "Examples:"
		run -0 "$command" -V
		[[ $output =~ ^$command\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
	done
}

@test "an unknown flag is bad usage" {
	for command in "${READERS[@]}" pd-diff pd-archive; do
		run -2 "$command" --colour-me in.pd
		has "$output" "$command: unrecognized option '--colour-me'"
	done
}

@test "empty, missing and foreign inputs each fail with their own message" {
	: >empty
	head -c 4096 /bin/sh >foreign
	mkdir folder
	for command in "${READERS[@]}"; do
		run -1 "$command" empty
		same "$output" "$command: empty: the input is empty"
		run -1 "$command" missing
		same "$output" "$command: missing: cannot open: No such file or directory"
		run -1 "$command" folder
		has "$output" "$command: folder: this directory is not a recording"
		run -1 "$command" foreign
		has "$output" "$command: foreign"
	done
	run -1 pd-cat foreign
	same "$output" "pd-cat: foreign: this is neither perf.data nor pd's lines, nor folded stacks, perf script's text or pprof"
}

@test "an unreadable input fails with the cause" {
	run -1 pd-cat /proc/self/mem
	same "$output" "pd-cat: /proc/self/mem: cannot read: Input/output error"
}

@test "a stream with no samples is complete" {
	stream </dev/null >none.pd
	for command in "${READERS[@]}"; do
		run -0 "$command" none.pd
	done
}

@test "a full disk fails every command" {
	echo '#buildid|abcd|/bin/app' | tabs >>in.pd
	for command in "${READERS[@]}"; do
		run -1 bash -c "$command in.pd >/dev/full"
		has "$output" "$command: standard output: cannot write: No space left on device"
	done
}

@test "-o leaves an earlier file alone unless the new one is finished" {
	echo earlier >out
	run -1 pd-cat -o out in.pd missing
	same "$(cat out)" earlier
	same "$(echo out*)" out
	pd-cat -o out in.pd
	cmp out in.pd
}

@test "an input that fails after a whole one shows at the end of the pipeline" {
	for command in pd-cat pd-resolve 'pd-filter -c app'; do
		run -3 --separate-stderr bash -c "$command in.pd missing | pd-cat -F period"
		same "$output" 5
	done
}

@test "-o appends to a descriptor that the shell opened so, and writes through a link" {
	echo earlier >log
	pd-cat -F period -o /dev/fd/3 in.pd 3>>log
	pd-cat -F period -o /dev/stderr in.pd 2>>log
	same "$(xargs <log)" "earlier 5 5"
	mkdir folder
	ln -s target folder/link
	pd-cat -o folder/link in.pd
	cmp folder/target in.pd
}

@test "a command does not read what it is writing" {
	run -1 bash -c 'pd-cat in.pd >>in.pd'
	same "$output" "pd-cat: in.pd: the input is also the output"
}

@test "a symbol option that comes too early warns" {
	for command in pd-cat 'pd-cat -b' 'pd-filter -c app'; do
		run -0 bash -c "$command --inline in.pd >out"
		has "$output" "this command resolves no symbols, so the symbol options have no effect"
	done
	run -0 pd-filter -S f --inline -o out in.pd
	lacks "$output" "this command resolves"
}

@test "-o may name the input" {
	cp in.pd copy.pd
	pd-cat -o copy.pd copy.pd
	cmp copy.pd in.pd
}

@test "-o does not replace the recording that is being read with anything else" {
	pd-cat -q -b -o in.data in.pd
	for command in "${READERS[@]}" pd-archive; do
		run -2 "$command" -o ./in.data in.data
		same "$output" "$command: -o ./in.data would replace the recording that is being read"
	done
	pd-resolve -b -o in.data in.data
	same "$(pd-cat -F symbol in.data)" f
}

@test "input is FILE, -i FILE, - or standard input" {
	for way in 'in.pd' '-i in.pd' '- <in.pd' '<in.pd'; do
		same "$(bash -c "pd-cat -F period $way")" 5
	done
}

@test "with a terminal on standard input, the input is perf.data" {
	cp in.pd perf.data
	on_terminal pd-cat -F period -o out
	same "$(cat out)" 5
}

@test "perf.data never goes to a terminal" {
	run -2 on_terminal pd-cat -b in.pd
	has "$output" "-b does not write to a terminal"
}

@test "-q hides warnings, and not losses" {
	echo 'lost|1|0|7|7|cycles|1' | tabs >>in.pd
	run -0 pd-cat -F period in.pd
	has "$output" "in.pd: the kernel lost 1 sample (50.00% of all)"
	run -0 pd-cat -q -F period in.pd
	same "$output" 5
	sed 2q in.pd >cut.pd
	run -3 pd-cat -q -F period cut.pd
	has "$output" "the stream is truncated"
}

@test "a closed pipe ends a command by SIGPIPE" {
	for _ in {1..16}; do cat in.pd in.pd >twice.pd; mv twice.pd in.pd; done
	# shellcheck disable=SC2016 # for the inner shell
	run -141 bash -c 'env --default-signal=PIPE pd-cat in.pd | head -c 1 >/dev/null; exit "${PIPESTATUS[0]}"'
	same "$output" ""
}

@test "a file's name cannot put control bytes into a message" {
	run -1 pd-cat $'no\e[2J\nfile'
	same "$output" 'pd-cat: no\x1b[2J\nfile: cannot open: No such file or directory'
}

@test "a file that shrinks while it is read gives a message" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles")
		r.sample(1)
		r.records *= 200000
		r.write("big.data")
	EOF
	mkfifo out
	pd-cat -j 8 big.data >out 2>errors &
	{ head -c 1 >/dev/null; : >big.data; cat >/dev/null; } <out
	status=0
	wait $! || status=$?
	same "$status" 1
	has "$(cat errors)" "big.data: the file was truncated or became unreadable while in use"
	same "$(wc -l <errors)" 1
}
