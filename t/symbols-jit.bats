# Names in generated code, from perf maps and jitdump files.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	load symbols
	enter_sandbox
	mkdir tmp
}

JIT_MEMORY='mmap|1.0|-|4194305|4194305|1000|9000|0|u|-|/tmp/perf-4194305.map'
MAP=tmp/perf-4194305.map # no process can have this pid

# jit_samples ADDRESS[@TIME]...
jit_samples() {
	local item
	echo "$JIT_MEMORY"
	for item; do
		[[ $item == *@* ]] || item+=@2
		sample "${item%@*}" u "${item#*@}" 4194305
	done
}

# Runs a command for which ./tmp is /tmp. It can reach the sandbox only by relative paths.
with_own_tmp() {
	unshare --mount sh -c 'mount --bind tmp /tmp && exec "$@"' - "$@"
}

use_own_tmp() {
	with_own_tmp true 2>/dev/null || skip "needs root, to give a process its own /tmp"
	cp "$PD_BUILD/bin/pd-resolve" .
	# shellcheck disable=SC2317
	pd-resolve() { with_own_tmp ./pd-resolve "$@"; }
}

# jitdump ORDER RECORD...: each is load,SECONDS,START,SIZE,INDEX,NAME or move,SECONDS,START,SIZE,INDEX.
jitdump() {
	python3 - "$@" >jit-4194305.dump <<-'PYTHON'
		import struct, sys
		order, out = sys.argv[1], sys.stdout.buffer
		out.write(struct.pack(order + "6I2Q", 0x4A695444, 1, 40, 62, 0, 1, 0, 0))
		for record in sys.argv[2:]:
		    kind, seconds, start, size, index, *name = record.split(",")
		    start, size, index = int(start, 16), int(size, 16), int(index)
		    if kind == "load":
		        body = struct.pack(order + "2I4Q", 1, 1, start, start, size, index)
		        body += name[0].encode() + bytes(1 + size)
		    else:
		        body = struct.pack(order + "2I5Q", 1, 1, start, 0, start, size, index)
		    out.write(struct.pack(order + "2IQ", kind == "move", 16 + len(body), int(seconds) * 10**9))
		    out.write(body)
	PYTHON
}

maps_jitdump() {
	echo "mmap|1.0|-|4194305|4194305|f000|1000|0|u|-|$PWD/jit-4194305.dump"
}

monotonic_clock() {
	echo '#info|wall_clock_offset|1700000000'
}

@test "a perf map names generated code, with spaces, 0x, CRLF and a byte-order mark" {
	printf '\xef\xbb\xbf1000 10 JS:*first a.js:1\r\n\r\n0x2000 0x1000 second' >$MAP
	jit_samples 100f 2000 2fff | stream >in
	resolves 'JS:*first a.js:1 second second' --symfs . in
	jit_samples 1010 | stream >in
	run -0 --separate-stderr names --symfs . in
	same "$output" '[unknown]'
	has "$stderr" 'the runtime wrote no symbol for those addresses'
}

@test "a malformed line of a map is named, and the rest is used" {
	printf '1000 10 first\nnonsense\n2000 10 second\n' >$MAP
	jit_samples 1000 2000 | stream >in
	run -0 --separate-stderr names --symfs . in
	same "$output" 'first second'
	has "$stderr" 'perf-4194305.map:2: expected START SIZE NAME'
}

@test "where a map reuses an address, the last name is given and called a guess" {
	printf '1000 10 old\n2000 10 steady\n1000 10 new\n' >$MAP
	jit_samples 1000 2000 2001 1000 | stream >in
	warns 'new steady steady new' '(2 of 4) resolved from a file that may not be the recorded build: the runtime reused' --symfs . in
}

# bats test_tags=live
@test "a map in /tmp is read only for this host's recordings" {
	use_own_tmp
	echo '1000 10 first' >$MAP
	{ this_host && jit_samples 1000; } | stream >in
	resolves first in
	{ echo '#info|hostname|elsewhere' && jit_samples 1000; } | stream >in
	warns '[unknown]' "come from another host" in
	rm $MAP
	{ this_host && jit_samples 1000; } | stream >in
	warns '[unknown]' 'no perf map or jitdump was found; have the runtime write one' in
}

# bats test_tags=live
@test "a map in /tmp must be no link, and no FIFO" {
	use_own_tmp
	{ this_host && jit_samples 1000; } | stream >in
	echo '1000 10 first' >tmp/real
	ln -s real $MAP
	warns '[unknown]' 'it is a link' in
	ln -f tmp/real $MAP
	warns '[unknown]' 'it is a link' in
	rm $MAP
	mkfifo $MAP
	warns '[unknown]' 'it is not a regular file' in
}

# bats test_tags=live
@test "a map in /tmp must belong to the reader, the recording's owner or the process's user" {
	use_own_tmp
	{ this_host && jit_samples 1000; } | stream >in
	echo '1000 10 first' >$MAP
	chown 54321 $MAP
	warns '[unknown]' 'it belongs to another user' in
	chown 54321 in
	resolves first in

	coproc setpriv --reuid 54321 sh -c 'echo started; read -r _' 3>&-
	read -r _ <&"${COPROC[0]}"
	sed "s/4194305/$COPROC_PID/g" in >running
	mv $MAP "tmp/perf-$COPROC_PID.map"
	resolves first running
	echo >&"${COPROC[1]}"
}

# bats test_tags=live
@test "a map that is older than the process is refused" {
	use_own_tmp
	{ this_host && monotonic_clock && jit_samples 1000 | sed 's/|1.0|/|50.0|/'; } | stream >in
	echo '1000 10 first' >$MAP
	resolves first in
	touch -d @1700000010 $MAP
	warns '[unknown]' 'left by an earlier process with that pid' in
}

@test "a map that grows during a live stream is read again" {
	echo '1000 10 first' >$MAP
	mkfifo to from
	pd-resolve -q --symfs . <to >from 3>&- &
	exec 7>to 8<from
	name_at() {
		jit_samples "$1" | tail -n 1 | tabs >&7
		while IFS=$'\t' read -r -t 20 -a fields <&8 && [[ ${fields[0]} != sample ]]; do :; done
		echo "${fields[11]}"
	}
	echo "$JIT_MEMORY" | tabs >&7
	same "$(name_at 1000)" first
	printf '2000 10 second\n1000 10 replaced\n' >>$MAP
	sleep 0.05
	same "$(name_at 1000) $(name_at 2000)" 'replaced second'
	exec 7>&-
	wait $!
}

@test "a jitdump names code by the time of each sample, in either byte order" {
	{
		this_host
		monotonic_clock
		maps_jitdump
		jit_samples 1008@2.5 1008@3.5 3008@5.5 1008@2.6
	} | stream >in
	for order in '<' '>'; do
		jitdump "$order" load,2,1000,10,1,old load,3,1000,20,2,_ZN3new4codeEv move,5,3000,10,1
		resolves 'old new::code old old' in
	done
}

@test "code in a jitdump has no name before it was loaded" {
	jitdump '<' load,3,1000,10,1,later
	{ this_host && monotonic_clock && maps_jitdump && jit_samples 1000@2.5; } | stream >in
	same "$(names -q in)" '[unknown]'
}

@test "on another clock than the jitdump's, only reused addresses are a guess" {
	jitdump '<' load,2,1000,10,1,old load,3,1000,10,2,new load,9,2000,10,3,steady
	{ this_host && maps_jitdump && jit_samples 1000@2.5 2000@2.6; } | stream >in
	warns 'old steady' '(1 of 2) resolved from a file that may not be the recorded build: the runtime reused' in
}

@test "a jitdump is used from when it is mapped, though code ran before" {
	jitdump '<' load,2,1000,10,1,first
	{ this_host && jit_samples 1000 && maps_jitdump && sample 1000 u 3 4194305; } | stream >in
	same "$(names -q in)" '[unknown] first'
}

@test "a jitdump that is cut, foreign or of another host is used as far as it can be" {
	{ this_host && maps_jitdump && jit_samples 1000 2000; } | stream >in
	jitdump '<' load,1,1000,10,1,first load,1,2000,10,2,second
	grep -v hostname in >elsewhere
	warns 'first second' "may not come from the recorded host" elsewhere
	truncate -s -20 jit-4194305.dump
	same "$(names -q in)" 'first [unknown]'
	echo 'this is no jitdump, but is long enough for a header' >jit-4194305.dump
	run -0 --separate-stderr names in
	has "$stderr" 'jit-4194305.dump: not a jitdump file'
}

SCRIPT='function hotLoop(n) { let x = 0; for (let i = 0; i < n; i++) x = (x * 31 + i) | 0; return x }
	for (let i = 0; i < 1000; i++) hotLoop(100000)'

# Fails unless nearly all samples in generated code are in hotLoop.
hot_loop_is_named() {
	pd-resolve -q data | awk -F'\t' '$1 == "sample" && $11 ~ /\.map$/ { all++; hot += $12 ~ /hotLoop/ }
		END { print hot, "of", all; exit !(all > 20 && hot > 0.8 * all) }'
}

# bats test_tags=live
@test "node's functions are named straight from its jitdump" {
	needs_recording
	perf_record -N -k mono -e cpu-clock:u -o data node --perf-prof --no-turbo-inlining -e "$SCRIPT"
	hot_loop_is_named
}

# bats test_tags=live
@test "node's functions are named from its perf map" {
	needs_recording
	use_own_tmp
	with_own_tmp perf record -q -N --no-bpf-event -e cpu-clock:u -o data \
		node --perf-basic-prof --no-turbo-inlining -e "$SCRIPT"
	hot_loop_is_named
}
