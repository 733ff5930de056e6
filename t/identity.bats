# Which file ran: twins under one build-id, files with none, and files that change under a reader.
# shellcheck disable=SC2154
# bats file_tags=live

setup() {
	load common
	load symbols
	enter_sandbox
	needs_recording
}

# build FILE NAME [FLAG...]: a program that spins in NAME, which it has inlined NAME_inner into.
build() {
	gcc -x c -O1 -g -o "$1" "${@:3}" - <<-C
		volatile long sink;
		static inline __attribute__((always_inline)) void $2_inner(void)
		{ for (long i = 0; i < 50000000; i++) sink += i; }
		__attribute__((noinline)) void $2(void) { $2_inner(); }
		void never_runs(void) { __asm__ volatile(".fill 16384, 1, 0x90"); }
		int main(void) { $2(); return 0; }
	C
}

ONE_ID=-Wl,--build-id=0x00112233445566778899aabbccddeeff00112233

record() {
	pd-record -q -F 2000 -e cpu-clock:u -o "$@"
}

# The names of the samples in files called app*, each once.
app_names() {
	pd-resolve "$@" | awk -F'\t' '$1 == "sample" && $11 ~ /\/app[^\/]*$/ { n[$12]++ }
		END { for (name in n) if (n[name] > 5) print name }' | sort | paste -sd ' '
}

perf_names() {
	"$1" script -i "$2" -F ip,sym,dso | awk '$3 ~ /\/app/ { n[$2]++ }
		END { for (name in n) if (n[name] > 5) print name }' | sort | paste -sd ' '
}

patched_twins() {
	command -v patchelf >/dev/null || skip "needs patchelf"
	build app1 spin -no-pie
	cp app1 app2
	patchelf --set-rpath "/opt/$(printf '%0200d' 0)" app2
}

@test "a file and its patchelf twin are both kept, and each names its own samples" {
	patched_twins
	record 1.data ./app1
	record 2.data ./app2
	rm app1 app2
	same "$(app_names --strict 1.data) $(app_names --strict 2.data)" "spin spin"
	same "$(perf_names perf 1.data)" spin
}

@test "perf's recording of a twin is told from the cached file by its mapping" {
	patched_twins
	record 1.data ./app1
	perf_record -N -e cpu-clock:u --buildid-mmap -o 2.data ./app2
	same "$(app_names --strict 2.data)" spin
	rm app2
	run -0 --separate-stderr app_names 2.data
	same "$output" "[unknown]"
	has "$stderr" "is not the one that ran"
}

@test "twins with one path and one layout are told apart, on every route" {
	build app first "$ONE_ID"
	mv app next
	build app other "$ONE_ID"
	record both.data sh -c './app; sleep 0.2; cp next app; ./app'
	record first.data ./app
	rm app next
	same "$(app_names --strict both.data)" "first other"
	same "$(app_names --strict first.data)" first
	pd-cat first.data >lines
	pd-cat -b lines >again.data
	same "$(app_names lines) $(app_names again.data)" "first first"
	same "$(pd-buildids -H both.data | grep -c /app)" 1
}

@test "archives carry twins, by list or recording, through -x or tar, and prune removes them" {
	build app1 first "$ONE_ID"
	build app2 other "$ONE_ID"
	record all.data sh -c './app1; ./app2'
	build app1 third "$ONE_ID"
	record third.data ./app1
	rm app1 app2
	pd-buildids -H all.data | pd-archive >list.tgz
	pd-archive --symbols-only all.data third.data >slim.tgz
	pd-archive third.data >third.tgz
	pd-archive -x --buildid-dir slim slim.tgz
	mkdir plain
	tar xf list.tgz -C plain
	for dir in slim plain; do
		same "$(app_names --strict --buildid-dir $dir all.data)" "first other"
		same "$(app_names --strict --buildid-dir $dir third.data)" third
	done

	pd-archive -x --buildid-dir one third.tgz
	same "$(app_names -q --buildid-dir one all.data)" "[unknown]"
	same "$(pd-buildids -H --missing --buildid-dir one all.data | grep -c /app)" 2
	pd-archive -x --buildid-dir one list.tgz
	same "$(app_names --strict --buildid-dir one all.data)" "first other"
	pd-archive --prune --max-size 0 --buildid-dir one
	same "$(find one ! -type d)" ""
}

@test "where perf recorded twins of one layout, their paths choose" {
	build app1 first "$ONE_ID"
	build app2 other "$ONE_ID"
	perf_record -N -e cpu-clock:u -o all.data sh -c './app1; ./app2'
	same "$(app_names all.data)" "first other"
	pd-archive -q all.data >all.tgz
	rm app1 app2
	pd-archive -x all.tgz
	same "$(app_names all.data)" "first other"
}

@test "a twin's debug file gives no names" {
	build app first "$ONE_ID"
	build twin other "$ONE_ID" -O0
	strip app
	record app.data ./app
	mkdir -p root/usr/lib/debug/.build-id/00
	objcopy --only-keep-debug twin root/usr/lib/debug/.build-id/00/"${ONE_ID: -38}".debug
	[[ $(app_names -q --symfs root app.data) == 0x* ]] || fail "it was named"
}

@test "a program with no build-id keeps its names when it is rebuilt, also for perf and in archives" {
	for flag in -m64 -m32 -static; do
		build app first -Wl,--build-id=none $flag
		record app.data ./app
		pd-archive --symbols-only app.data >app.tgz
		pd-archive --buildid-dir empty app.data >from-path.tgz
		build app other -Wl,--build-id=none $flag
		same "$(app_names --strict app.data)" first
		for perf in perf ${NEWEST_PERF-}; do
			same "$(perf_names "$perf" app.data)" first
			same "$(HOME=/nonexistent perf_names "$perf" app.data 2>/dev/null)" "[unknown]"
		done
		same "$(app_names -q --buildid-dir empty app.data)" "[unknown]"
		for archive in app from-path; do
			pd-archive -x --buildid-dir $archive.dir $archive.tgz
			same "$(app_names --strict --buildid-dir $archive.dir app.data)" first
		done
	done
}

@test "the debug file of a program with no build-id is found by its link, and archived" {
	build app first -Wl,--build-id=none
	objcopy --only-keep-debug app debug
	objcopy --strip-all --add-gnu-debuglink=debug app
	record app.data ./app
	same "$(app_names --strict app.data)" first
	pd-archive app.data >app.tgz
	rm -r app debug .debug
	pd-archive -x app.tgz
	same "$(app_names --strict app.data)" first
}

# interrupted COMMAND...: resolves two samples of ./app, and runs the command between them.
# The samples in the file $EARLIER come before both.
interrupted() {
	local first second inner
	first=$({
		mapped app
		cat "${EARLIER:-/dev/null}"
		samples_in app never_runs
	} | tabs)
	inner=$(address_of app first 12)
	second=$(sample "$inner" u - 1 "u:$inner" | tabs)
	rm -f out
	# shellcheck disable=SC2094
	{
		echo "$first"
		eventually has_lines "$(grep -c ^sample <<<"$first")" never_runs out
		"$@"
		sleep 0.05 # names that were read earlier may be used until the next clock tick
		echo "$second"
	} | pd-resolve --inline --srcline >out 2>err
}

@test "a binary that is overwritten or cut short while it is read costs only its names" {
	build old first
	build new other
	touch -r old new
	for change in 'cp new app' 'cp -p new app' 'truncate -s 0 app' 'truncate -s 5000 app'; do
		cp -p old app
		# shellcheck disable=SC2086
		interrupted $change
		same "$(cut -sf12 out | grep . | paste -sd ' ')" "never_runs [unknown]"
		lacks "$(cat out)" other
		has "$(cat err)" "$PWD/app: changed while it was being read"
	done
}

@test "a binary that gave many source lines was copied, so overwriting it costs nothing" {
	local start offset
	build app first
	build new other
	start=$(address_of app never_runs)
	for offset in {1..600}; do
		sample "$(printf %x $((0x$start + offset)))"
	done >earlier
	EARLIER=earlier interrupted cp new app
	has "$(tail -n 2 out)" first_inner
	lacks "$(cat out)" other
	same "$(cat err)" ""
}

@test "renaming, linking or replacing a binary while it is read costs nothing" {
	build old first
	for change in 'mv app gone' 'ln app link' 'rm app' 'install /bin/sh app'; do
		cp old app
		# shellcheck disable=SC2086
		interrupted $change
		has "$(cat out)" first_inner
		same "$(cat err)" ""
	done
}

@test "a debug file that is overwritten costs lines and inlined calls, but not the binary's names" {
	build app first
	build new other
	objcopy --only-keep-debug app debug
	objcopy --strip-debug --add-gnu-debuglink=debug app
	objcopy --strip-all --keep-section='.debug*' debug
	truncate -s +64K debug # a tiny file is read at once
	interrupted cp new debug
	same "$(cut -sf12 out | grep . | paste -sd ' ')" "never_runs first"
	lacks "$(cat out)" _inner
	has "$(cat err)" "$PWD/debug: changed while it was being read"
	has "$(cat err)" "left with no source line: its debug information changed while"
}

@test "two outputs of BOLT, run from one path, each keep their names" {
	local bolt=/usr/lib/llvm-16/bin/llvm-bolt order
	[[ -x $bolt ]] || skip "needs BOLT"
	build plain first -no-pie -Wl,--emit-relocs
	for order in first never_runs; do
		printf '%s\n' $order main >order
		$bolt plain -o app --reorder-functions=user --function-order=order >/dev/null
		id_of app >>ids
		record $order.data ./app
	done
	rm app
	same "$(uniq ids | wc -l)" 1
	same "$(app_names --strict first.data) $(app_names --strict never_runs.data)" "first first"
}

@test "a large file, and one with no sections, are kept by their contents too" {
	head -c 20M /dev/zero >padding
	for name in first other; do
		build app $name -Wl,--build-id=none
		objcopy --add-section padding=padding app
		record $name.data ./app
	done
	build app bare -Wl,--build-id=none -rdynamic
	printf '\0\0\0\0\0\0\0\0' | dd of=app bs=1 seek=40 conv=notrunc status=none # e_shoff
	printf '\0\0\0\0' | dd of=app bs=1 seek=60 conv=notrunc status=none         # e_shnum, e_shstrndx
	record bare.data ./app
	rm app
	same "$(app_names --strict first.data) $(app_names --strict other.data)" "first other"
	same "$(pd-buildids -H --missing bare.data)" ""
	pd-archive bare.data | pd-archive -x --buildid-dir elsewhere
}
