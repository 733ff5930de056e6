# pd-archive writing archives: what goes in, who can read them, and how it fails.
# shellcheck disable=SC2154  # run sets $stderr
# bats file_tags=slow

load common
load archive

setup_file() {
	enter_sandbox
	export A B C SPIN FILES=$PWD
	A=$(id_of aa) B=$(id_of bb) C=$(id_of cc) SPIN=$(id_of 55)
	library a.so "$A"
	library b.so "$B"
	workload spin -Wl,--build-id="0x$SPIN"
}

setup() {
	enter_sandbox
	cp "$FILES"/{a.so,b.so,spin} .
	printf '%s\n' "$A $PWD/a.so" "$B $PWD/b.so" >list
}

# member ARCHIVE ID NAME: that file's contents.
member() {
	tar xOf "$1" --wildcards "*/$2/$3"
}

files_in() {
	tar tf "$1" | sed -E '/^\.build-id/d; s|.*/(..)[0-9a-f]{38}/|\1/|' | xargs
}

# A whole stream with one sample in `inner` of the library at PATH.
sample_in_inner() {
	local address
	address=$(nm "$FILES/a.so" | awk '$3 == "inner" { print $1 }')
	stream <<-EOF
		mmap|1|0|7|7|0|10000|0|u|$1|$2
		sample|2|0|7|7|cpu-clock|1|u|$address|app|$2|-|-|-|-
	EOF
}

symbols_of() {
	pd-resolve "$@" | awk -F '\t' '$1 == "sample" { print $12 }'
}

stacks_of() {
	pd-resolve -q "$@" | awk -F '\t' '$1 == "sample" { print $12, $13 }'
}

perf_stacks_of() {
	perf script --no-inline -F ip,sym,dso -i "$1" 2>/dev/null
}

# Records ./spin, whose symbols are in a debug file. Notes perf's names, then empties its cache.
record_spin() {
	needs_recording
	split_debug spin
	perf_record -e cpu-clock -F 500 "$@" -o perf.data ./spin 0.15
	perf_stacks_of perf.data >perf.before
	rm -r .debug
}

@test "an archive has perf's layout, and is for its owner alone" {
	run -0 pd-archive list -o out.tar.gz
	same "$output" ""
	same "$(stat -c %a out.tar.gz)" 600
	same "$(tar tvf out.tar.gz | awk '{ print substr($1, 1, 1), $6, $8 }')" "\
- ${PWD#/}/a.so/$A/elf 
l .build-id/aa/${A:2} ../../${PWD#/}/a.so/$A
- ${PWD#/}/b.so/$B/elf 
l .build-id/bb/${B:2} ../../${PWD#/}/b.so/$B"
	member out.tar.gz "$A" elf | cmp - a.so
	[ ! -e .debug ]
}

@test "the same files give the same bytes, whatever their order, dates and source" {
	head -c 5M /dev/urandom >>b.so
	pd-archive list -o first.tar.gz
	member first.tar.gz "$B" elf | cmp - b.so
	touch -d yesterday a.so
	tac list list | TZ=Asia/Tokyo taskset -c "$(awk '{ print $39 }' /proc/self/stat)" pd-archive |
		cmp - first.tar.gz
	pd-archive --store list
	rm a.so b.so
	pd-archive list | cmp - first.tar.gz
}

@test "a list reads the same as people save it" {
	pd-archive list -o clean.tar.gz
	printf '\xef\xbb\xbf# wanted\r\n\r\n  %s\t%s\r\n\n%s   %s' "${A^^}" "$PWD/a.so" "$B" "$PWD/b.so" |
		pd-archive | cmp - clean.tar.gz
}

@test "paths may be long and hold any byte, and an id alone is enough for a stored file" {
	folder=$PWD/$(printf 'long%.0s' {1..50})/$'sp ace\t\xff\n'
	mkdir -p "$folder"
	mv a.so "$folder"
	line="$A ${folder%$'\t\xff\n'}"'\t\xff\n/a.so'
	pd-archive -o out.tar.gz <<<"$line"
	same "$(pd-archive -t out.tar.gz)" "$line"
	pd-archive -x out.tar.gz
	pd-archive -o bare.tar.gz <<<"$A"
	member bare.tar.gz "$A" elf | cmp - "$FILES/a.so"
}

@test "every file that is not found is named, and the rest is packed" {
	mkfifo pipe
	echo secret >text
	cat >wanted <<-EOF
		$A $PWD/a.so
		$B $PWD/gone.so
		$C $PWD/b.so
		$(id_of dd) $PWD/text
		$(id_of ee) $PWD/pipe
		$(id_of ff) [kernel.kallsyms]
	EOF
	run -3 pd-archive -q wanted -o out.tar.gz
	same "${#lines[@]}" 5
	has "$output" "$PWD/gone.so: build $B is missing: it was not found"
	has "$output" "$PWD/b.so: build $C is missing: the local file is a different build"
	has "$output" "$PWD/text: build $(id_of dd) is missing: it cannot be read"
	has "$output" "$PWD/pipe: build $(id_of ee) is missing: it cannot be read"
	has "$output" "[kernel.kallsyms]: build $(id_of ff) is missing"
	same "$(files_in out.tar.gz)" aa/elf
}

@test "a cached file of another build, or one cut short, is passed over" {
	pd-archive list -o clean.tar.gz
	pd-archive --store list
	cp b.so "$(entry "$A")/elf"
	truncate -s -100 "$(entry "$B")/elf"
	pd-archive list | cmp - clean.tar.gz
	rm a.so b.so
	run -3 pd-archive list -o out.tar.gz
	same "$(files_in out.tar.gz)" ""
}

@test "a build under two paths is packed once, from the one that exists" {
	run -0 pd-archive -o out.tar.gz <<<"$A /0/gone.so"$'\n'"$A $PWD/a.so"$'\n'"$A $FILES/a.so"
	same "$(files_in out.tar.gz)" aa/elf
}

@test "debug files go in, whether a debug link or the id leads to them" {
	split_debug a.so
	split_debug b.so
	mkdir -p root/usr/lib/debug/.build-id/bb "root$PWD"
	mv b.so.debug "root/usr/lib/debug/.build-id/bb/${B:2}.debug"
	mv a.so* b.so "root$PWD"
	pd-archive --symfs root list -o out.tar.gz
	same "$(files_in out.tar.gz)" "aa/elf aa/debug bb/elf bb/debug"
	rm -r root
	pd-archive -x out.tar.gz
	same "$(sample_in_inner "$A" "$PWD/a.so" | symbols_of)" inner
}

@test "the supplement that dwz made goes in under its own id" {
	dwz -m shared.debug -M "$PWD/shared.debug" a.so b.so
	pd-archive list | pd-archive -x
	id=$(eu-readelf -n shared.debug | awk '/Build ID/ { print $3 }')
	cmp "$(entry "$id")/debug" shared.debug
}

@test "a compressed kernel module goes in unpacked" {
	gcc -x c -c -o module.o - <<<'int probe(void) { return 1; }'
	ld -r --build-id="0x$C" -o fast.ko module.o
	xz -k fast.ko
	pd-archive -o out.tar.gz <<<"$C $PWD/fast.ko.xz"
	member out.tar.gz "$C" elf | cmp - fast.ko
	pd-archive --symbols-only <<<"$C $PWD/fast.ko.xz" | pd-archive -x
	has "$(nm "$(entry "$C")"/*)" probe
}

# bats test_tags=live
@test "the vdso and the running kernel's symbols go in, though nothing cached them" {
	needs_root
	needs_recording
	perf_record -N --buildid-all -e cpu-clock -o perf.data true
	perf buildid-list -i perf.data | grep -E '\[(vdso|kernel.kallsyms)\]' >wanted
	pd-archive wanted -o out.tar.gz
	same "$(pd-archive -t out.tar.gz | sort)" "$(sort wanted)"
	same "$(member out.tar.gz '*' kallsyms | grep -w _stext)" "$(grep -w _stext /proc/kallsyms)"
	has "$(member out.tar.gz '*' vdso | strings)" __vdso_clock_gettime
}

@test "another kernel's table goes in when --kallsyms vouches for it" {
	printf '%s\n' "ffffffff81000000 T _text" "ffffffff81000100 T far_away" \
		"ffffffff81000200 T _etext" >table
	stream >recording <<-EOF
		mmap|1|0|-1|0|ffffffff81000000|1000|ffffffff81000000|k|$C|[kernel.kallsyms]_text
		sample|2|0|7|7|cpu-clock|1|k|ffffffff81000110|app|[kernel.kallsyms]|-|-|-|-
	EOF
	pd-archive --kallsyms table recording | pd-archive -x
	same "$(symbols_of recording)" far_away
	run -2 pd-archive --kallsyms table -o out.tar.gz <<<"$A [kernel.kallsyms]"$'\n'"$B [kernel.kallsyms]"
	has "$output" "more than one kernel"
	mv a.so vmlinux-tool
	pd-archive --kallsyms table -o out.tar.gz <<<"$A $PWD/vmlinux-tool"$'\n'"$C [kernel.kallsyms]"
	same "$(files_in out.tar.gz)" "aa/elf cc/kallsyms"
}

# bats test_tags=live
@test "after tar xf, perf and pd name the samples as they did with the binaries" {
	record_spin -g
	stacks_of perf.data >pd.before
	grep -qw hot perf.before
	grep -q 'main;work;hot' pd.before
	pd-buildids --with-hits perf.data | pd-archive >symbols.tar.gz
	rm -rf spin spin.debug .debug
	lacks "$(perf_stacks_of perf.data)" " hot "
	mkdir -p .debug empty
	tar xf symbols.tar.gz -C .debug
	same "$(perf_stacks_of perf.data)" "$(<perf.before)"
	same "$(stacks_of --symfs empty perf.data)" "$(<pd.before)"
}

# bats test_tags=live
@test "--symbols-only is a fraction of the size, and still names and unwinds" {
	record_spin --call-graph dwarf
	stacks_of perf.data >pd.before
	grep -qw _start perf.before
	grep -q '_start;.*;main;work;hot' pd.before
	pd-archive perf.data -o full.tar.gz
	pd-archive --symbols-only perf.data -o slim.tar.gz
	(($(stat -c %s slim.tar.gz) * 2 < $(stat -c %s full.tar.gz)))
	rm -rf spin spin.debug .debug
	mkdir empty
	pd-archive -x slim.tar.gz
	lacks "$(readelf -SW "$(entry "$SPIN")"/{elf,debug} 2>&1 | grep PROGBITS)" .debug_info
	same "$(stacks_of --symfs empty perf.data)" "$(<pd.before)"
	same "$(perf_stacks_of perf.data)" "$(<perf.before)"
}

# bats test_tags=live
@test "a recording stands for its hits, in either form" {
	record_spin -g
	pd-buildids --with-hits perf.data | pd-archive --symbols-only -o by-list.tar.gz
	pd-archive --symbols-only perf.data | pd-archive -t >hits
	same "$(<hits)" "$(pd-archive -t by-list.tar.gz)"
	has "$(<hits)" "$SPIN $PWD/spin"
	same "$(pd-cat perf.data | pd-archive --symbols-only | pd-archive -t)" "$(<hits)"
}

# bats test_tags=live
@test "we read what perf archive writes" {
	needs_recording
	perf_record -e cpu-clock:u -o perf.data ./spin 0.05
	find .debug -name debug -delete # bzip2 would take seconds over libc's
	perf archive perf.data >/dev/null
	same "$(pd-archive -t perf.data.tar.bz2 | sort)" "$(perf buildid-list -H -i perf.data | sort)"
	rm -r .debug
	pd-archive -x <perf.data.tar.bz2
	cmp "$(entry "$SPIN")/elf" spin
}

@test "a file that was hit but has no build-id is named" {
	sample_in_inner - "$PWD/a.so" >recording
	run -3 pd-archive recording -o out.tar.gz
	has "$output" "$PWD/a.so: left out, as the input has no build-id for it"
}

@test "if it held only callers, that is a warning, unless --strict" {
	stream >recording <<-EOF
		mmap|1|0|7|7|1000|1000|0|u|$A|$PWD/a.so
		mmap|1|0|7|7|3000|1000|0|u|-|/caller
		sample|2|0|7|7|cpu-clock|1|u|1100|app|$PWD/a.so|-|-|/caller;$PWD/a.so|3100;1100
	EOF
	run -0 pd-archive recording -o out.tar.gz
	has "$output" "/caller: left out"
	run -3 pd-archive --strict recording -o out.tar.gz
}

@test "--with-data carries the recording, from a file or a pipe" {
	sample_in_inner "$A" "$PWD/a.so" >run.pd
	pd-archive --with-data run.pd -o file.tar.gz
	gzip <run.pd | pd-archive --with-data -o pipe.tar.gz
	same "$(files_in file.tar.gz), $(files_in pipe.tar.gz)" "aa/elf run.pd.data, aa/elf perf.data"
	rm a.so
	pd-archive -x file.tar.gz -o out.data
	cmp out.data run.pd
	same "$(stat -c %a out.data)" 600
	same "$(pd-archive -x --buildid-dir new pipe.tar.gz -o - | symbols_of --buildid-dir new)" inner
	run -1 pd-archive --with-data list -o list.tar.gz
	has "$output" "--with-data needs a recording"
}

@test "a cut recording gives the files of its whole part, and status 3" {
	sample_in_inner "$A" "$PWD/a.so" | head -n -1 >cut.pd
	run -3 pd-archive cut.pd -o out.tar.gz
	same "$(files_in out.tar.gz)" aa/elf
}

@test "what the receiver lacks, piped to the sender, ships each binary once" {
	pd-archive --store --buildid-dir sender list
	rm a.so b.so
	sample_in_inner "$A" "$PWD/a.so" >monday
	{ cat monday; sample_in_inner "$B" "$PWD/b.so"; } >tuesday
	for day in monday tuesday tuesday; do
		pd-buildids --missing "$day" | pd-archive --allow-empty --buildid-dir sender |
			tee shipped.tar.gz | pd-archive -x
		echo "$day: $(files_in shipped.tar.gz)"
	done >log 2>&1
	same "$(<log)" $'monday: aa/elf\ntuesday: bb/elf\ntuesday: '
	same "$(symbols_of tuesday)" $'inner\ninner'
}

@test "a lister that fails does not become an empty archive that looks like success" {
	echo "not a recording" >broken.data
	for mode in "-o out.tar.gz" --store ""; do
		# shellcheck disable=SC2086
		run -1 --separate-stderr pd-archive $mode < <(pd-buildids broken.data 2>/dev/null || (($? == 1)))
		same "$output" ""
		has "$stderr" "the input is empty; give --allow-empty to accept an empty list, such as one from --missing"
	done
	[ ! -e out.tar.gz ]
}

@test "an archive of nothing is said to be, unless it was allowed" {
	stream </dev/null >idle.pd
	run -0 pd-archive idle.pd -o idle.tar.gz
	same "$output" "pd-archive: the input needs no files, so the archive has none"
	touch empty
	run -0 pd-archive --allow-empty empty -o allowed.tar.gz
	same "$output" ""
	cmp idle.tar.gz allowed.tar.gz
	run -0 tar tf allowed.tar.gz
	same "$output" ""
	run -1 pd-archive --allow-empty -o cut.tar.gz < <(gzip <list | head -c 12)
}

write_to_full_disk() {
	echo earlier >disk/old.tar.gz
	pd-archive list -o disk/new.tar.gz || echo "status $?"
	pd-archive list -o disk/old.tar.gz 2>/dev/null || echo "status $?"
	ls -A disk && cat disk/old.tar.gz
}

# bats test_tags=live
@test "a full disk is status 1, leaves no file and spares an earlier one" {
	needs_small_disk
	head -c 1M /dev/urandom >>b.so
	run -0 on_small_disk 64k write_to_full_disk
	same "$output" "pd-archive: disk/new.tar.gz: cannot write: No space left on device
status 1
status 1
old.tar.gz
earlier"
}

@test "a write that fails at the very end is status 1 too" {
	run -1 sh -c 'pd-archive list >/dev/full'
	same "$output" "pd-archive: standard output: cannot write: No space left on device"
}

@test "empty, foreign and malformed lists each have their message" {
	touch empty
	run -1 pd-archive empty -o out.tar.gz
	has "$output" "pd-archive: empty: the input is empty"
	run -1 pd-archive a.so -o out.tar.gz
	has "$output" "a.so:1: this is not perf.data, a line stream or a list of 'BUILDID PATH'"
	run -1 pd-archive list absent -o out.tar.gz
	same "$output" "pd-archive: absent: cannot open: No such file or directory"
	run -1 pd-archive -o out.tar.gz < <(tr '\n' '\r' <list)
	has "$output" "standard input:1: lines end in CR alone"
	[ ! -e out.tar.gz ]
	sed -i '1a /no/id' list
	run -3 pd-archive list -o out.tar.gz
	same "$output" "pd-archive: list:2: the line does not start with a build-id in hex"
	same "$(files_in out.tar.gz)" "aa/elf bb/elf"
}

@test "options that do not go together are bad usage" {
	for options in "-x -t" --prune "--prune --max-size 1M list" "--prune --max-size lots" \
		"--prune --max-age soon" "--dry-run list" "-x --symbols-only" "--store --with-data" \
		"--store -o out list" "--debuginfod list" \
		"-x --allow-empty" "--with-data --allow-empty"; do
		# shellcheck disable=SC2086
		run -2 pd-archive $options </dev/null
	done
	run -2 script -qec 'pd-archive list' /dev/null
	has "$output" "will not write binary to a terminal"
}

# Runs where the only network is loopback, since debuginfod listens on every address.
fetch_from_debuginfod() {
	ip link set lo up
	debuginfod -F -p 8002 -c 1 -d :memory: served 2>server.log 3>&- &
	trap 'kill $!' EXIT
	export DEBUGINFOD_URLS=http://127.0.0.1:8002
	until DEBUGINFOD_CACHE_PATH=$(mktemp -d) debuginfod-find executable "$A" &&
		DEBUGINFOD_CACHE_PATH=$(mktemp -d) debuginfod-find debuginfo "$A"; do
		((SECONDS < 60)) && sleep 0.1 || exit
	done >/dev/null 2>&1
	pd-archive list -o offline.tar.gz 2>/dev/null || echo "offline: $?"
	pd-archive --debuginfod list -o fetched.tar.gz || echo "fetched: $?"
}

# bats test_tags=live
@test "--debuginfod fetches by id from a real server that serves one of our directories" {
	unshare --map-root-user --net true || skip "cannot make a network namespace here"
	split_debug a.so
	head -n 1 list | pd-archive --store --buildid-dir served
	rm a.so* b.so
	export -f fetch_from_debuginfod
	unset http_proxy ALL_PROXY all_proxy
	run -0 unshare --map-root-user --net bash -ec fetch_from_debuginfod
	same "${lines[0]}" "offline: 3"
	has "${lines[1]}" "b.so: build $B is missing"
	same "${lines[2]}" "fetched: 3"
	same "$(files_in offline.tar.gz)" ""
	member fetched.tar.gz "$A" elf | cmp - "$(entry "$A" served)/elf"
	member fetched.tar.gz "$A" debug | cmp - "$(entry "$A" served)/debug"
}
