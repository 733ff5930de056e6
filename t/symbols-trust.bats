# Never a wrong name, and never a missing one without a word.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	load symbols
	enter_sandbox
}

# top_name ARGUMENT...: the symbol of most samples in ./spin.
top_name() {
	pd-resolve "$@" | awk -F'\t' '$1 == "sample" && $11 ~ /spin$/ { n[$12]++ }
		END { for (name in n) if (n[name] > most) { most = n[name]; top = name }; print top }'
}

# It runs for 50 ms on any CPU. A change within 10 ms of its start could not be told from one before.
build_spinner() {
	gcc -x c -O0 -o "$1" - <<-C
		#include <time.h>
		void $2(void) { for (volatile int i = 0; i < 1000000; i++); }
		int main(void) { while (clock() < CLOCKS_PER_SEC / 20) $2(); }
		const char *name = "$2"; /* the linker leaves symbols out of a build-id */
	C
}

@test "a file at the recorded path is refused if it is another build, or has no build-id" {
	program app alpha
	id=$(id_of app)
	recording_of app alpha >in
	program app omega
	warns '[unknown]' "$PWD/app: 100.00% of samples (1 of 1) left unresolved: the local file is not \
the recorded build $id; add it with pd-archive, or use --symfs or --debuginfod" in
	warns '[unknown]' 'not the recorded build' --symfs / in
	program app omega -Wl,--build-id=none
	warns '[unknown]' 'not the recorded build' in
}

# bats test_tags=live
@test "a binary rebuilt after a piped recording is refused, by any route" {
	needs_recording
	build_spinner spin alpha
	perf_record -e cpu-clock:u -o - ./spin >piped
	run -0 --separate-stderr top_name --strict piped
	same "$output$stderr" alpha
	build_spinner spin omega
	pd-cat piped >lines
	for input in piped lines; do
		run -0 --separate-stderr top_name $input
		same "$output" '[unknown]'
		has "$stderr" 'it has changed since the recording'
	done
	same "$(top_name --symfs / piped)" omega
}

# bats test_tags=live
@test "a binary overwritten in place after a piped recording is refused" {
	needs_recording
	build_spinner spin alpha
	build_spinner other omega
	perf_record -e cpu-clock:u -o - ./spin >piped
	cat other >spin
	run -0 --separate-stderr top_name piped
	same "$output" '[unknown]'
	has "$stderr" 'it has changed since the recording'
}

# bats test_tags=live
@test "a piped recording from before the last boot cannot show that a binary is unchanged" {
	needs_recording
	build_spinner spin alpha
	perf_record -e cpu-clock:u -o - ./spin >piped
	touch -d 2001-01-01 piped
	run -0 --separate-stderr top_name piped
	same "$output" alpha
	has "$stderr" 'resolved from a file that may not be the recorded build'
}

# bats test_tags=live
@test "a file that only a running container can see is found through its process" {
	unshare --mount true 2>/dev/null || skip "needs root, to give a process its own mounts"
	mkdir inside seen
	program inside/app alpha
	mkfifo ready hold
	unshare --mount sh -c 'mount --bind inside seen && echo >ready && read -r _ <hold' 3>&- &
	read -r _ <ready
	{
		this_host
		mapped inside/app '' "$PWD/seen/app" $!
		sample "$(address_of inside/app alpha)" u - $!
	} | stream >in
	run -0 names in
	echo >hold
	wait $!
	same "$output" alpha
	warns '[unknown]' 'was not found' in
}

# bats test_tags=live
@test "a cache entry overwritten through perf's hard link is refused" {
	needs_recording
	build_spinner spin alpha
	build_spinner other omega
	cp spin original
	perf_record -e cpu-clock:u -o data ./spin
	[[ spin -ef .debug$PWD/spin/$(id_of spin)/elf ]]
	cat other >spin
	run -0 --separate-stderr top_name data
	same "$output" '[unknown]'
	has "$stderr" 'not the recorded build'
	mv original spin
	same "$(top_name data)" alpha
}

@test "two builds under one path in one recording each get their own names" {
	program old alpha
	program app omega
	{
		mapped old '' "$PWD/app" 1
		mapped app '' "$PWD/app" 2
		sample "$(address_of old alpha)" u - 1
		sample "$(address_of app omega)" u - 2
	} | stream >in
	warns '[unknown] omega' '50.00% of samples (1 of 2)' in
	cache old
	resolves 'alpha omega' in
}

# bats test_tags=live
@test "perf's one build-id for a path that ran as two builds names only the later" {
	needs_recording
	build_spinner spin alpha
	build_spinner other omega
	perf_record -e cpu-clock:u -o data sh -c './spin; mv other spin; ./spin'
	pd-resolve -q data | awk -F'\t' '$1 == "sample" && $11 ~ /spin$/ { print $4, $12 }' >seen
	first=$(head -n 1 seen | cut -d' ' -f1)
	same "$(awk -v pid="$first" '$1 == pid { print $2 }' seen | sort -u)" '[unknown]'
	has "$(<seen)" omega
}

# bats test_tags=live
@test "a build put in place during the recording does not name the one that ran" {
	needs_recording
	for deploy in 'mv other spin' 'cat other >spin'; do
		rm -rf spin .debug
		build_spinner spin alpha
		build_spinner other omega
		perf_record -e cpu-clock:u -o data sh -c "./spin; sleep 0.05; $deploy"
		run -0 --separate-stderr top_name data
		same "$output" '[unknown]'
		has "$stderr" 'it was replaced after it was mapped'
		pd-cat data >lines
		run -3 pd-resolve --strict -o /dev/null lines
		has "$output" 'it was replaced after it was mapped'
	done
}

# bats test_tags=live
@test "the recorded build is used when it is installed again after the recording" {
	needs_recording
	build_spinner spin alpha
	perf_record -e cpu-clock:u -o data ./spin
	pd-cat data | pd-resolve --strict >before
	sleep 0.05
	cp spin copy
	mv copy spin
	pd-resolve --strict data | cmp - before
	# Neither lines nor a later copy say when the recording ended, but perf's cache has the file.
	pd-cat data >lines
	cp data later
	for input in lines later; do
		pd-resolve --strict -o after "$input"
		cmp before after
	done
	rm -r .debug
	pd-resolve --strict -o after data
	cmp before after
}

@test "of a stripped and a full copy the richer wins, wherever each is" {
	program full alpha
	{ mapped full '' "$PWD/app" && samples_in full hidden; } | stream >in
	strip -o stripped full
	cache stripped
	cp full app
	resolves hidden in
	cache full
	cp stripped app
	resolves hidden in
}

@test "a debug file of another build is passed over" {
	program app alpha -g
	recording_of app hidden >in
	program other omega -g
	objcopy --only-keep-debug other app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug app
	cache app.debug debug "$(id_of app)"
	run -0 --separate-stderr names -v in
	[[ $output == 0x* ]]
	has "$stderr" "$PWD/app.debug: skipped, as it is from a different build"
}

@test "with no build-id, a file that cannot be checked is used with a warning; --symfs vouches" {
	program app alpha
	{ mapped app - && samples_in app alpha; } | stream >in
	warns alpha '100.00% of samples (1 of 1) resolved from a file that may not be the recorded build: the recording has no build-id' in
	resolves alpha --symfs / in
}

@test "with no build-id, a file for another processor is refused" {
	CC=aarch64-linux-gnu-gcc program app alpha
	{ echo '#info|arch|x86_64' && mapped app - && samples_in app alpha; } | stream >in
	warns '[unknown]' 'it has changed since the recording' in
}

@test "only regular ELF files are opened, and the warning says what was there" {
	program app alpha
	mkfifo fifo
	echo text >text
	head -c 20 app >short
	for case in 'fifo:not a regular file' '.:not a regular file' 'text:not an ELF file' \
		'short:not an ELF file' 'absent:not found'; do
		for id in - 0123456789; do
			{ mapped app $id "$PWD/${case%:*}" && samples_in app alpha; } | stream >in
			warns '[unknown]' "${case#*:}" in
		done
	done
}

@test "a file cut anywhere gives the right name or none" {
	program whole alpha -g
	{ mapped whole '' "$PWD/app" && samples_in whole alpha; } | stream >in
	for ((size = 0; size < $(stat -c %s whole); size += 997)); do
		head -c $size whole >app
		run -0 names -q --inline --srcline in
		[[ $output == alpha || $output == '[unknown]' ]]
	done
}

# missing_in COUNT: a stream with one sample in a file that is gone, and COUNT in one that is here.
missing_in() {
	program app alpha
	{
		mapped app
		mapped app 0123456789 /gone 2
		sample "$(address_of app alpha)" u - 2
		echo "$(samples_in app alpha)|count=$1"
	} | stream >in
}

@test "a file that leaves less than 1% unresolved is mentioned only with -v or --strict" {
	missing_in 99
	warns '[unknown] alpha' '/gone: 1.00% of samples (1 of 100) left unresolved' in
	missing_in 100
	run -0 --separate-stderr names in
	same "$stderr" ''
	run -0 --separate-stderr names -v in
	has "$stderr" '/gone: 0.99% of samples (1 of 101) left unresolved'
	run -3 --separate-stderr names --strict in
	has "$stderr" '/gone: 0.99%'
}

@test "there is one warning for a file, across frames, processes and inputs; -q hides it" {
	program app alpha
	at=$(address_of app alpha)
	for pid in 1 2; do
		mapped app 0123456789 /gone $pid
		sample "$at" u - $pid "$at;$at;$at"
	done | stream >in
	warns '[unknown] [unknown] [unknown] [unknown]' '/gone: 100.00% of samples (4 of 4)' in in
	run -0 --separate-stderr names -q in
	same "$stderr" ''
}

@test "a sample outside every mapping is [unknown], with a warning" {
	sample 1234 | stream >in
	run -0 --separate-stderr names in
	same "$output" '[unknown]'
	has "$stderr" 'outside every recorded mapping'
}

@test "an unresolved line needs an earlier mmap line that agrees with its path" {
	program app alpha
	recording_of app alpha | pd-cat >in
	grep -v ^mmap in >grepped
	warns '[unknown]' 'run pd-resolve before grep' grepped
	sed '/^sample/s,/app,/other,' in >edited
	warns '[unknown]' 'no earlier mmap line matches' edited
}

@test "names in the input are kept, and pd-resolve tries only [unknown] again" {
	program app alpha
	at=$(address_of app alpha)
	{ mapped app && sample "$at" u - 1 "$(address_of app main 1);$at"; } | stream >in
	mv app away
	pd-resolve -q in >unknown
	mv away app
	same "$(field 12 unknown) $(field 13 unknown)" 'alpha main;alpha'
	sed 's/\[unknown\];/edited;/' unknown >edited
	same "$(field 13 edited)" 'edited;alpha'
}

@test "a symbol option that comes too late warns" {
	program app alpha
	at=$(address_of app alpha)
	{ mapped app && sample "$at" u - 1 "$at;$at"; } | stream | pd-resolve >resolved
	for option in --no-demangle --inline --symfs=/ --max-stack=1 --buildid-dir=.; do
		run -0 --separate-stderr names $option resolved
		has "$stderr" "${option%=*} had no effect on 1 of 1 samples"
	done
}
