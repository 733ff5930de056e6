#!/usr/bin/env bats
# pd-record: launching a command, what samples hold, and both layouts as perf and pd read them.
# shellcheck disable=SC2016,SC2154
# bats file_tags=live

load record

setup_file() { build_workloads; }
setup() { enter_with_workloads; }
teardown() { kill_background; }

@test "every sample is in the file, for perf and pd, and in the closing line" {
	run -0 --separate-stderr pd-record "${EVERY_FAULT[@]}" -o f -- ./faults 500
	both_count f touch 500
	[[ $stderr =~ ^pd-record:\ $(perf script -i f | wc -l)\ samples,\ [0-9.]+\ KiB\ in\ f$ ]]
	same "$(stat -c %a f)" 600
}

@test "a pipe gets pipe layout, a redirection file layout, and the command writes to stderr" {
	pd-record -q "${EVERY_FAULT[@]}" sh -c 'echo hello; exec ./faults 500' 2>said | cat >piped
	pd-record -q "${EVERY_FAULT[@]}" ./faults 500 >redirected
	same "$(cat said)" hello
	same "$(od -An -j8 -N8 -td8 piped | xargs) $(od -An -j8 -N8 -td8 redirected | xargs)" "16 104"
	same "$(perf_count - touch <piped)" 500
	both_count piped touch 500
	both_count redirected touch 500
}

@test "on a terminal it writes perf.data, and refuses -o -" {
	script -qec 'pd-record true' /dev/null
	pd-cat perf.data >/dev/null
	run -2 script -qec 'pd-record -o - true' /dev/null
	has "$output" "not written to a terminal"
}

@test "the default event is cycles or cpu-clock, at 4000 Hz, and perf report reads it" {
	pd-record -o f ./spin 0.1
	[[ $(perf evlist -F -i f) =~ ^(cycles|cpu-clock)(:u)?:\ sample_freq=4000$ ]]
	has "$(perf report -i f --stdio -s sym | grep -m1 '^ ')" hot
}

@test "-F sets the rate, and one above the kernel's limit is lowered with the remedy" {
	pd-record -e cpu-clock:u -F 250 -o f ./spin 0.1
	same "$(pd-cat -F period f | sort -u)" 4000000
	run -0 pd-record -F 99999999 -o f true
	has "$output" "sysctl kernel.perf_event_max_sample_rate=99999999"
}

@test "several events keep their own samples and periods" {
	pd-record -e page-faults/period=1/u -e minor-faults/period=10,name=tenth/u -o f ./faults 1000
	pd-resolve f | awk -F'\t' '$12 == "touch" { n[$6 " " $7]++ } END { for (k in n) print k, n[k] }' |
		sort >counts
	[[ $(xargs <counts) =~ ^page-faults/period=1/u\ 1\ 1000\ tenth\ 10\ (99|100|101)$ ]]
	same "$(perf script -i f -F event | grep -c tenth)" "$(pd-cat -F event f | grep -c tenth)"
}

@test "perf sees a group as one" {
	pd-record -e 'pair{page-faults,minor-faults}:u' -c 1 -o f ./faults 100
	same "$(perf evlist -g -i f)" 'pair{page-faults,minor-faults}'
	both_count f touch 200
}

@test "children are recorded, unless -i" {
	pd-record "${EVERY_FAULT[@]}" -o f sh -c './faults 100; ./faults 50; :'
	both_count f touch 150
	pd-record -i "${EVERY_FAULT[@]}" -o f sh -c './faults 100; :'
	both_count f touch 0
}

@test "-g gives call chains" {
	pd-record -g -e cpu-clock:u -o f ./spin 0.1
	has "$(pd-resolve f | cut -f13 | sort -u)" "main;work;hot"
	has "$(perf script -i f -F ip,sym | awk '{ printf "%s ", $2 }')" "hot work main"
}

@test "dwarf stacks unwind in perf and pd, and only their used part is written" {
	needs_root # to lock rings that hold every copy
	workload faults -fomit-frame-pointer
	pd-record --call-graph dwarf,65528 -m 16M "${EVERY_FAULT[@]}" -o f ./faults 100
	same "$(pd-resolve f | cut -f13 | grep -c '^_start;.*;main;.*touch$')" 100
	same "$(perf script -i f --no-inline -F ip,sym |
		awk -v RS= '$2 == "touch" && / main\n/ && $NF == "_start"' | grep -c ' touch$')" 100
	(($(stat -c %s f) < $(pd-cat -F tid f | wc -l) * 65528 / 2))
}

@test "-z shrinks both layouts and loses nothing" {
	pd-record -g -m 8M "${EVERY_FAULT[@]}" -o plain ./faults 30000
	pd-record -g -m 8M -z "${EVERY_FAULT[@]}" -o packed ./faults 30000
	pd-record -g -m 8M --compression-level=5 "${EVERY_FAULT[@]}" ./faults 30000 | cat >piped
	both_count packed touch 30000
	both_count piped touch 30000
	(($(stat -c %s packed) * 4 < $(stat -c %s plain)))
	(($(stat -c %s piped) * 4 < $(stat -c %s plain)))
}

@test "-d gives the address, and --sample-cpu the CPU" {
	cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
	taskset -c "$cpu" pd-record -d --sample-cpu "${EVERY_FAULT[@]}" -o f ./faults 100
	address=$(perf script -i f -F addr,ip,sym | awk '$NF == "touch" { print $1 }' | uniq)
	[[ $address =~ ^[0-9a-f]+000$ ]]
	same "$(pd-cat -F addr f | grep -c "$address$")" 100
	same "$(pd-cat -F cpu f | uniq)" "$cpu"
}

@test "-k chooses the clock" {
	before=$(date +%s)
	pd-record -k CLOCK_REALTIME "${EVERY_FAULT[@]}" -o f ./faults 1
	time=$(pd-cat -F time f | tail -n 1)
	((before <= ${time%.*} && ${time%.*} <= $(date +%s)))
	has "$(perf report -i f --header-only)" "clockid: realtime (0)"
}

@test "kernel samples have the names that perf gives to its own" {
	needs_root
	pd-record -e cs -c 1 -o ours sleep 0.01
	perf_record -N -e cs -c 1 -o theirs sleep 0.01
	names=$(perf script -i ours -F ip,sym | awk '{ print $2 }')
	same "$(pd-resolve ours | awk -F'\t' '$1 == "sample" { print $12 }')" "$names"
	# Either may also have been preempted, but both went to sleep in the same function.
	perf script -i theirs -F ip,sym | awk '$2 != "[unknown]" { print $2 }' | grep -Fx "$names"
	same "$(stat -c %a .debug/\[kernel.kallsyms\]/*/kallsyms)" 600
}

@test "the recording says where and how it was made" {
	pd-record -o f -- true 'an argument'
	run -0 perf report -i f --header-only
	has "$output" "hostname : $(uname -n)"
	has "$output" "os release : $(uname -r)"
	has "$output" "cmdline : pd-record -o f -- true an argument"
}

@test "the status is the command's" {
	run -7 pd-record -o f sh -c 'exit 7'
	run -137 pd-record -o f sh -c 'kill -KILL $$'
	pd-cat f >/dev/null
}

@test "a command that cannot run gives 127 or 126, and the earlier file stays" {
	echo precious >f
	run -127 pd-record -e cpu-clock:u -o f ./missing
	same "$output" "pd-record: ./missing: cannot run: No such file or directory"
	run -126 pd-record -o f ./f
	same "$(cat f)" precious
}

@test "when recording cannot start, the status is 125 and the command does not run" {
	run -125 pd-record -e cpu-clock:u -o missing/f touch ran
	same "$output" "pd-record: missing/f: cannot write: No such file or directory"
	run -125 pd-record -o /dev/full touch ran
	has "$output" "No space left on device"
	[ ! -e ran ]
}

@test "the command has the signals, limits and descriptors that it would have had" {
	probe='grep -E "^Sig(Blk|Ign)" /proc/self/status; ulimit -n; ls /proc/self/fd'
	ulimit -Sn 300
	same "$(pd-record -q -o f bash -c "$probe")" "$(bash -c "$probe")"
}

@test "an earlier file is kept as .old, also behind a link" {
	echo first >f
	pd-record -o f true
	same "$(cat f.old)" first
	ln -s f link
	cp f second
	pd-record -o link true
	[ -L link ]
	cmp f.old second
}

@test "each bad option has its own message and status 2" {
	while IFS='|' read -r options message; do
		read -ra words <<<"$options"
		run -2 pd-record -o f "${words[@]}"
		has "$output" "$message"
		[ ! -e f ]
	done <<-'END'
		|nothing to record
		--bogus true|unrecognized option
		-F 0 true|-F: '0' is not a whole number
		-F 9 -c 9 true|give -F or -c, not both
		--call-graph up true|use fp, lbr or dwarf
		--call-graph dwarf,70000 true|not a stack size
		-b --call-graph lbr true|either branches (-b, -j) or a call stack
		-j any,few true|'few' is not a kind of branch
		--all-user --all-kernel true|not both
		-e cs --exclude-perf true|--exclude-perf must follow
		-k sundial true|is not mono, raw
		-m 0 true|not a number of pages
		-z23 true|from 0 to 22
		-p 12x|'12x' is not a process
		-p ,|is empty
		-p 1 -t 1|not both
		-p 1 -G x|cannot be used with
		-u no/one|there is no user 'no/one'
		-C 3-1 true|not a list of CPUs
		-C 65000 true|is not online
		-D -1 true|not a number of milliseconds
		--max-size big true|not a size
		--duration soon true|not a time
		--switch-output=10 true|is not signal, a time
		--switch-max-files 2 true|needs --switch-output
		--switch-output -o - true|needs -o to name a file
	END
}

@test "a redirection is made private, and a descriptor or a link to nothing is written through" {
	umask 022
	pd-record "${EVERY_FAULT[@]}" ./faults 10 >redirected
	same "$(stat -c %a redirected)" 600
	echo earlier >appended
	pd-record -o /dev/fd/5 true 5>>appended
	same "$(head -c 16 appended | xargs)" "earlier PERFILE2"
	mkdir folder
	ln -s behind folder/link
	pd-record "${EVERY_FAULT[@]}" -o folder/link ./faults 10
	same "$(echo folder/*)" "folder/behind folder/link"
	both_count folder/behind touch 10
	run -125 sh -c 'pd-record true >&-'
	same "$output" "pd-record: standard output: cannot write: Bad file descriptor"
}

@test "-D leaves out the first samples, and keeps the names" {
	pd-record -D 1h "${EVERY_FAULT[@]}" -o f ./faults 100
	same "$(pd-cat -F ip f)" ""
	# Faults go on until some are kept, so the program was mapped during the delay.
	pd-record -D 100 --max-size 64K "${EVERY_FAULT[@]}" -o f ./faults 10000000000
	(($(pd_count f touch) > 1000))
	both_count f touch "$(pd_count f touch)"
}

@test "--max-size finishes the file and ends the command" {
	run -0 pd-record --max-size 100K "${EVERY_FAULT[@]}" -o f ./faults 10000000000
	has "$output" "stopping, as --max-size is reached"
	size=$(stat -c %s f)
	((100 << 10 <= size && size < 4 << 20))
	pd-cat f >/dev/null
}

@test "-W adds the weight, also after a stack copy, and perf's idle flags change nothing" {
	pd-record -W --call-graph dwarf -TPRB --proc-map-timeout 500 "${EVERY_FAULT[@]}" -o f ./faults 20
	both_count f touch 20
	same "$(pd-cat -F weight f | uniq)" 0
	[ ! -e "$HOME/.debug" ]
}
