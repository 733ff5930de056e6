#!/usr/bin/env bats
# pd-record: nothing is lost, whatever becomes of the recorder, its disk or the programs it saw.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# bats file_tags=live

load record

setup_file() { build_workloads; }
setup() { enter_with_workloads; }
teardown() { kill_background; }

# A command that takes 300 faults and then idles.
THEN_IDLE=(sh -c 'echo $$ >>background; ./faults 300; : >idle; exec sleep 600')

perf_finds() {
	[[ $(perf_count "$1" touch 2>/dev/null) == "$2" ]]
}

slices_number() {
	(($(find . -maxdepth 1 -name 'f.2*' | wc -l) >= $1))
}

# Sums a counting function over the slices, each of which must be whole.
sum_over_slices() {
	local slice count sum=0
	for slice in f.2*; do
		count=$("$1" "$slice" touch) || return
		sum=$((sum + count))
	done
	echo $sum
}

@test "after SIGKILL the file has its samples, event names and build-ids" {
	id=$(build_id faults)
	for level in 0 1; do
		background pd-record -z$level -e page-faults/period=1,name=mine/u -o f$level "${THEN_IDLE[@]}"
		eventually perf_finds f$level 300
		eventually test -e "$(stored "$id")"
		kill -KILL $!
		wait $! || true
		run -3 --separate-stderr pd_count f$level touch
		same "$output" 300
		run -3 --separate-stderr pd-cat f$level
		has "$output" $'\tmine\t'
		has "$output" "$id"$'\t'"$PWD/faults"
		perf_finds f$level 300
	done
	cmp faults "$(stored "$id")"
}

@test "after SIGKILL both readers still decode tracepoints" {
	needs_tracepoints
	has_exec() { [[ $(perf script -i f 2>&1) == *filename=./faults* ]]; }
	background with_tracefs sh -c 'echo $$ >recorder; exec "$@"' - \
		pd-record -e sched:sched_process_exec -o f "${THEN_IDLE[@]}"
	eventually has_exec
	kill -KILL "$(cat recorder)"
	wait $! || true
	has_exec
	run -3 pd-cat -F f.filename f
	has "$output" ./faults
}

@test "SIGINT, SIGTERM and SIGHUP finish the file and end the command" {
	for signal in INT TERM HUP; do
		rm -f idle
		background env --default-signal pd-record "${EVERY_FAULT[@]}" -o f "${THEN_IDLE[@]}"
		eventually test -e idle
		kill -$signal $!
		status=0
		wait $! || status=$?
		same $status 143
		both_count f touch 300
	done
}

@test "a signal is the normal end of an attached recording, and nohup is respected" {
	background sleep 600
	background nohup pd-record -p $! --switch-output -o f
	eventually test -s f
	kill -HUP $!
	kill -USR2 $!
	eventually slices_number 1
	eventually test -s f
	kill -TERM $!
	wait $!
	slices_number 2
}

# After a write has failed, both readers find samples in f, and pd says that it is cut.
is_readable_up_to_the_failure() {
	by_perf=$(perf_count f touch)
	run -3 --separate-stderr pd_count f touch
	((0 < by_perf && by_perf <= output))
}

@test "a full disk ends the recording with 125, and what was written can be read" {
	unshare --mount mount -t tmpfs none "$PWD" 2>/dev/null || skip "cannot mount a small disk"
	mkdir disk
	run -125 unshare --mount sh -c 'mount -t tmpfs -o size=64k none disk && "$@"
		status=$?; cp disk/f f; exit $status' - \
		pd-record "${EVERY_FAULT[@]}" -o disk/f ./faults 100000000 300
	has "$output" "disk/f: cannot write: No space left on device"
	is_readable_up_to_the_failure
}

@test "a limit on file size is as a full disk" {
	run -125 bash -c 'ulimit -f 64; exec "$@"' - pd-record -N "${EVERY_FAULT[@]}" -o f ./faults 100000000 300
	has "$output" "File too large"
	is_readable_up_to_the_failure
}

@test "a pipeline is live: samples come out while the command idles" {
	has_all() { [[ $(grep -c $'\ttouch\t' lines) == 300 ]]; }
	mkfifo pipe
	background pd-resolve pipe >lines
	background pd-record "${EVERY_FAULT[@]}" -o pipe "${THEN_IDLE[@]}"
	eventually has_all
	kill -0 $!
}

@test "a closed pipe ends the recorder by SIGPIPE, and the command with it" {
	run -141 bash -o pipefail -c 'env --default-signal pd-record sh -c "echo \$\$ >>background; exec ./spin 600" |
		head -c 5000 >/dev/null'
	run ! kill -0 "$(cat background)"
}

@test "samples that the kernel lost are counted exactly, with the remedy" {
	run -0 pd-record -m 1 "${EVERY_FAULT[@]}" -o f \
		sh -c 'kill -STOP $PPID; ./faults 5000; kill -CONT $PPID'
	[[ $output =~ \ ([0-9]+)\ samples.*lost\ ([0-9]+)\ samples.*larger\ rings\ \(-m\ [0-9]+K\) ]]
	kept=${BASH_REMATCH[1]} lost=${BASH_REMATCH[2]}
	((kept + lost > 5000 && kept + lost < 5600))
	same "$(pd-cat f | awk -F'\t' '$1 == "lost" { n += $7 } END { print n }')" "$lost"
	same "$(pd-cat f | grep -c '^mmap.*/faults$')" 1
}

@test "files that were hit are copied, not linked, unless -N" {
	pd-record -N "${EVERY_FAULT[@]}" -o f ./faults 10
	[ ! -e .debug ]
	has "$(perf buildid-list -i f)" "$(build_id faults) $PWD/faults"
	pd-record "${EVERY_FAULT[@]}" -o f ./faults 10
	cmp faults "$(stored "$(build_id faults)")"
	same "$(stat -c %h faults)" 1
}

@test "a library that is only a caller is copied, and one that is only mapped is not" {
	echo 'int relay(int (*f)(void)) { return f() + 1; }' |
		gcc -x c -fno-omit-frame-pointer -shared -nostdlib -o caller.so -
	echo 'int idle;void unused(void) {}' | gcc -x c -shared -nostdlib -o idle.so -
	echo 'int relay(int (*)(void)); int burn(void) { for (volatile int i = 0; i < 3e7; i++); return -1; }
		int main(void) { return relay(burn); }' | gcc -x c -o program - -x none "$PWD/caller.so"
	LD_PRELOAD=$PWD/idle.so ASAN_OPTIONS=verify_asan_link_order=0 \
		pd-record -g -e cpu-clock:u -o f ./program
	cmp caller.so "$(stored "$(build_id caller.so)")"
	has "$(pd-cat f)" "$PWD/idle.so"
	[ ! -e "$(stored "$(build_id idle.so)")" ]
}

@test "a rebuild after the recording costs no name, in a file or a pipe" {
	pd-record "${EVERY_FAULT[@]}" -o f ./faults 100
	pd-record "${EVERY_FAULT[@]}" ./faults 100 | cat >piped
	cp spin faults
	both_count f touch 100
	both_count piped touch 100
}

@test "two builds at one path during the recording both keep their names" {
	workload faults -Dtouch=poke
	mv faults next
	workload faults
	pd-record "${EVERY_FAULT[@]}" -o f sh -c './faults 300 300; mv next faults; ./faults 200 300; rm faults'
	same "$(pd_count f touch) $(pd_count f poke)" "300 200"
}

@test "a build without an id does not borrow the names of one that had its path" {
	workload faults -Dtouch=poke -Wl,--build-id=none
	mv faults next
	workload faults
	pd-record "${EVERY_FAULT[@]}" -o f sh -c './faults 300 300; mv next faults; ./faults 200'
	same "$(pd_count f touch)" 300
}

@test "a program that was deleted before the attach is copied" {
	background ./faults 100 0 1 2>stage
	eventually grep -q waiting stage
	mv faults kept
	cp kept faults.copy
	rm kept
	pd-record "${EVERY_FAULT[@]}" -p $! -o f sh -c "kill -USR1 $!; exec sleep 600"
	cmp faults.copy "$(stored "$(build_id faults.copy)")"
	both_count f touch 100
}

@test "a program that is gone before it can be opened is named in a warning, unless it is stored" {
	vanish=(sh -c 'cp faults brief; kill -STOP $PPID; ./brief 100; rm brief; kill -CONT $PPID')
	run -0 pd-record "${EVERY_FAULT[@]}" -o first "${vanish[@]}"
	has "$output" "$PWD/brief: gone or unreadable before it could be copied"
	pd-record "${EVERY_FAULT[@]}" -o f ./faults 1
	run -0 pd-record "${EVERY_FAULT[@]}" -o f "${vanish[@]}"
	lacks "$output" gone
	same "$(pd_count first touch)" 100
}

@test "a program in another mount namespace is copied" {
	unshare --mount mount -t tmpfs none "$PWD" 2>/dev/null || skip "cannot make a mount namespace"
	mkdir inside
	cp spin inside/program
	pd-record "${EVERY_FAULT[@]}" -o f unshare --mount sh -c \
		'mount -t tmpfs none inside; mv faults inside/program; inside/program 300 1000'
	both_count f touch 300
}

@test "rotation by time: every slice stands alone and no sample falls between two" {
	run -0 pd-record "${EVERY_FAULT[@]}" -z --switch-output=100ms -o f sh -c './faults 1500 200; :'
	slices_number 3
	[ ! -e f ]
	has "$output" "in f.TIME ($(find . -name 'f.2*' | wc -l) slices)"
	rm faults
	same "$(sum_over_slices perf_count) $(sum_over_slices pd_count)" "1500 1500"
	same "$(pd-resolve f.2* | awk -F'\t' '$12 == "touch" { print $10 }' | uniq)" faults
	pd-cat -F time f.2* | sort -cn
}

@test "rotation by size keeps names for processes that ended before the cut" {
	pd-record "${EVERY_FAULT[@]}" --switch-output=32K -o f \
		sh -c 'kill -STOP $PPID; ./faults 2000; ./faults 2000; kill -CONT $PPID'
	slices_number 4
	same "$(sum_over_slices perf_count) $(sum_over_slices pd_count)" "4000 4000"
	same "$(find . -name 'f.2*' -size +48k)" ""
}

@test "--switch-max-files keeps the newest, and no one else's files" {
	echo mine >f.2000010100000000
	run -0 pd-record -v "${EVERY_FAULT[@]}" --switch-output=16K --switch-max-files 2 -o f ./faults 3000
	(($(grep -c wrote <<<"$output") > 4))
	same "$(echo f.*)" "f.2000010100000000 $(awk '/wrote/ { print $3 }' <<<"$output" | tail -n 2 | xargs)"
}

@test "the last slice of many short processes no longer describes the first" {
	background pd-record "${EVERY_FAULT[@]}" --switch-output -o f sh -c \
		'echo $$ >>background; for i in $(seq 300); do ./faults 1; done; sleep 1; : >idle; exec sleep 600'
	eventually test -e idle
	kill -USR2 $!
	eventually slices_number 1
	kill -TERM $!
	wait $! || true
	slices=(f.2*)
	same "$(pd_count "${slices[0]}" touch)" 300
	lacks "$(pd-cat "${slices[1]}" | grep -E '^(comm|mmap)')" faults
}

@test "a signal ends the wait for a FIFO's reader" {
	mkfifo pipe
	run -124 timeout -k 30 0.2 pd-record -o pipe touch ran
	[ ! -e ran ]
}

@test "a second recorder leaves the file of a running one alone" {
	background pd-record "${EVERY_FAULT[@]}" --switch-output -o f "${THEN_IDLE[@]}"
	eventually test -e idle
	run -125 pd-record -o f true
	has "$output" "f: another recorder is writing it"
	kill $!
	wait $! || true
	same "$(sum_over_slices pd_count)" 300
}

@test "a reader that has stalled cannot keep the recorder from a signal" {
	is_full() { [[ $(dd if=/dev/zero of=pipe bs=4096 count=1 oflag=nonblock 2>&1) == *'temporarily unavailable'* ]]; }
	mkfifo pipe
	background sh -c 'exec sleep 600 <pipe'
	background pd-record -N "${EVERY_FAULT[@]}" -o pipe \
		sh -c 'echo $$ >>background; : >started; exec ./faults 10000000000' 2>said
	eventually test -e started
	eventually is_full
	kill $!
	eventually grep -q "pipe: cannot finish: nothing was read from it" said
	status=0
	wait $! || status=$?
	same $status 125
}
