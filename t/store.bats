# The build-id directory: --store and --prune, at the same time as others, killed, and out of room.
# shellcheck disable=SC2154  # run sets $stderr
# bats file_tags=slow

load common
load archive

setup_file() {
	enter_sandbox
	export A B C FILES=$PWD
	A=$(id_of aa) B=$(id_of bb) C=$(id_of cc)
	library a.so "$A"
	library b.so "$B"
	library c.so "$C"
	head -c 1M /dev/urandom | tee -a a.so b.so >>c.so
	printf '%s\n' "$A $PWD/a.so" "$B $PWD/b.so" "$C $PWD/c.so" >list
	pd-archive list -o all.tar.gz
	pd-archive -x --buildid-dir whole all.tar.gz
}

setup() {
	enter_sandbox
	cp "$FILES"/{list,all.tar.gz} .
}

# used ID WHEN: backdates an entry's last use.
used() {
	touch -h -d "$2" "$(entry "$1")"
}

# Whatever can be looked up is the whole, right file.
is_sound() {
	local id path
	while read -r id path; do
		[ ! -e "$(entry "$id")/elf" ] || cmp "$(entry "$id")/elf" "$path"
	done <list
}

is_whole() {
	same "$(contents .debug)" "$(contents "$FILES/whole")"
}

is_empty() {
	same "$(find .debug -mindepth 1 ! -name .build-id ! -name .pd-drafts)" ""
}

# at_every_step FAULT CALLS PREPARE CHECK COMMAND...: strikes each of those system calls in turn.
at_every_step() {
	local call count strikes=0
	strace -o /dev/null true || skip "cannot trace here"
	for call in $2; do
		for ((count = 1; ; count++)); do
			rm -rf .debug
			"$3"
			# The leak checker cannot work under a tracer.
			run env ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" \
				strace -o trace -e "trace=$call" -e "inject=$call:$1:when=$count" "${@:5}"
			if ! grep -qE 'INJECTED|killed by' trace; then
				same "$status" 0
				break
			fi
			echo "struck call $count of $call"
			is_sound
			"$4"
			strikes=$((strikes + 1))
		done
	done
	((strikes >= 10))
}

fails_cleanly() {
	same "$status" 1
	has "$output" "No space left on device"
	same "$(find .debug -path '*/.pd-drafts/*')" ""
}

fill() {
	cp -a "$FILES/whole" .debug
}

@test "--store copies files in, where perf finds them, and links to none" {
	run -0 pd-archive --store list
	same "$output" ""
	is_whole
	same "$(stat -c %h "$(entry "$A")/elf")" 1
	same "$(perf buildid-cache --list | sort)" "$(<list)"
}

@test "--buildid-dir comes before PERF_BUILDID_DIR, and that before HOME" {
	PERF_BUILDID_DIR=$PWD/variable pd-archive --store --buildid-dir made/for/option list
	[ ! -e variable ]
	PERF_BUILDID_DIR=$PWD/variable pd-archive --store list
	[ ! -e .debug ]
	same "$(stored made/for/option), $(stored variable)" "aa bb cc, aa bb cc"
}

@test "--store names what it cannot find, and stores the rest" {
	run -3 pd-archive --store <<<"$A /gone/a.so"$'\n'"$B $FILES/b.so"
	has "$output" "/gone/a.so: build $A is missing"
	same "$(stored)" bb
}

@test "a file that others may not read stays that way" {
	install -m 700 "$FILES/a.so" secret.so
	pd-archive --store <<<"$A $PWD/secret.so"
	same "$(stat -c %a "$(entry "$A")/elf")" 600
}

@test "a full file replaces a --symbols-only one, and not the other way" {
	pd-archive --store --symbols-only list
	(($(stat -c %s "$(entry "$A")/elf") < 10000))
	pd-archive --store list
	is_whole
	pd-archive --store --symbols-only list
	is_whole
}

@test "a build that is found twice is stored once, from its fullest copy" {
	strip -o a.so "$FILES/a.so"
	pd-archive --store <<<"$A $PWD/a.so"
	head -n 1 list | pd-archive --store
	same "$(ls "$(entry "$A")/")" elf
	cmp "$(entry "$A")/elf" "$FILES/a.so"
}

@test "--prune by size takes the least recently used first" {
	fill
	used "$A" '2 days ago'
	used "$B" '3 days ago'
	used "$C" '1 day ago'
	run -0 pd-archive --prune --max-size 4M
	same "$(stored)" "aa bb cc"
	run -0 pd-archive --prune --max-size 3M
	same "$output" ""
	same "$(stored)" "aa cc"
	pd-archive --prune --max-size 2M
	same "$(stored)" cc
	pd-archive --prune --max-size 0
	is_empty
}

@test "--prune by age, and --dry-run lists the same and removes nothing" {
	fill
	used "$A" '9 days ago'
	used "$B" '6 days ago'
	used "$C" '8 days ago'
	run -0 pd-archive --prune --max-age 7d --dry-run
	same "$output" "$(grep -v b.so$ list)"
	is_whole
	pd-archive --prune --max-age 7d -o removed
	same "$(<removed)" "$output"
	same "$(stored)" bb
}

@test "packing, storing and extracting count as use" {
	for use in "pd-archive -o /dev/null" "pd-archive --store" "pd-archive | pd-archive -x"; do
		rm -rf .debug
		fill
		used "$A" '9 days ago'
		used "$B" '9 days ago'
		head -n 1 list | sh -c "$use"
		pd-archive --prune --max-age 7d
		same "$(stored)" "aa cc"
	done
}

@test "what tar has just unpacked is new, though the archive's dates are not" {
	mkdir .debug
	tar xf all.tar.gz -C .debug
	pd-archive --prune --max-age 1h
	is_whole
}

@test "--prune empties a cache that perf made, and leaves the files that perf linked to" {
	cp "$FILES/a.so" mine.so
	perf buildid-cache --add mine.so
	same "$(stored)" aa
	pd-archive --prune --max-size 0
	is_empty
	cmp mine.so "$FILES/a.so"
}

@test "--prune removes nothing that is not the cache's, and follows no link" {
	fill
	mkdir -p "elsewhere/$A" .debug/notes "home/project/$A"
	touch "elsewhere/$A/elf" ".debug/notes/$B" "home/project/$A/elf"
	ln -s "$PWD/elsewhere" .debug/link
	pd-archive --prune --max-size 0
	pd-archive --prune --max-size 0 --buildid-dir home
	same "$(stored)" ""
	ls "elsewhere/$A/elf" ".debug/notes/$B" "home/project/$A/elf"
}

@test "a slip that would prune more than was meant is bad usage" {
	library a.so "$(id_of aa)"
	pd-archive --store <<<"$(id_of aa) $PWD/a.so"
	touch -h -d '1 day ago' "$(entry "$(id_of aa)")"
	run -2 pd-archive --prune --max-age 30
	same "$output" "pd-archive: --max-age: '30' is not a time such as 12h or 30d"
	run -2 pd-archive --prune --max-size 0 -i elsewhere
	run -2 pd-archive --prune --max-size 0 --buildid-dir ""
	same "$(stored)" aa
	pd-archive --prune --max-age 0
	[ ! -e "$(entry "$(id_of aa)")" ]
}

@test "pruning a directory that does not exist is no fault, and does not make it" {
	run -0 pd-archive --prune --max-age 1d
	same "$output" ""
	[ ! -e .debug ]
}

@test "writers, pruners and a reader at the same time all succeed" {
	local pids=() job
	for job in "--store list" "--store list" "-x all.tar.gz" "-x all.tar.gz" \
		"--prune --max-size 0" "--prune --max-size 2M" "list | cmp - all.tar.gz"; do
		bash -eo pipefail -c "for _ in {1..15}; do pd-archive $job; done" 2>>said 3>&- &
		pids+=($!)
	done
	for job in "${pids[@]}"; do
		wait "$job" || echo "a job failed" >>said
	done
	same "$(<said)" ""
	is_sound
	pd-archive --store list
	is_whole
}

@test "--prune spares the drafts of an extraction that is still reading" {
	mkfifo pipe
	pd-archive -x pipe 3>&- &
	exec 8>pipe
	head -c 2500K all.tar.gz >&8
	eventually test -s .debug/.pd-drafts/0/2
	pd-archive --prune --max-size 0
	tail -c +$((2500 * 1024 + 1)) all.tar.gz >&8
	exec 8>&-
	wait $!
	is_whole
}

finishes_on_rerun() {
	pd-archive --store list
	pd-archive --prune --max-age 1d
	is_whole
}

empties_on_rerun() {
	pd-archive --prune --max-size 0
	is_empty
}

CHANGES='mkdirat symlinkat /^renameat unlinkat flock'

@test "--store killed at any step leaves nothing wrong, and the next run finishes" {
	at_every_step signal=KILL "$CHANGES" true finishes_on_rerun pd-archive --store list
}

@test "-x killed at any step leaves nothing that --prune does not clear" {
	at_every_step signal=KILL "$CHANGES" true empties_on_rerun pd-archive -x all.tar.gz
}

@test "--prune killed at any step leaves nothing wrong, and the next run finishes" {
	at_every_step signal=KILL unlinkat fill empties_on_rerun pd-archive --prune --max-size 0
}

@test "no room at any step is status 1, and leaves no draft" {
	at_every_step error=ENOSPC 'mkdirat symlinkat /^renameat' true fails_cleanly \
		pd-archive -x all.tar.gz
}

fill_and_prune() {
	export PERF_BUILDID_DIR=$PWD/disk
	pd-archive -x all.tar.gz || echo "status $?: $(stored disk 2>/dev/null)"
	pd-archive --store list || echo "status $?: $(stored disk)"
	cat /dev/zero >disk/filler 2>/dev/null || true
	pd-archive --prune --max-size 1500K
	echo "pruned: $(stored disk)"
}

# bats test_tags=live
@test "a full disk fails the writers, and can still be pruned" {
	needs_small_disk
	run -0 on_small_disk 2500k fill_and_prune
	same "$output" "pd-archive: $PWD/disk: cannot write: No space left on device
status 1: 
pd-archive: $PWD/disk: cannot write: No space left on device
status 1: aa bb
pruned: bb"
}
