# pd-annotate, mostly on typed streams that put samples at known places in real files.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	load symbols
	enter_sandbox
	mkdir src
	unexpand --first-only -t 2 >src/app.c <<-'C'
		int puts(const char *);
		static inline __attribute__((always_inline)) int twice(int n)
		{
		  return puts("two") + n;
		}
		int leaf(void) { return puts("leaf"); }
		int walk(int n)
		{
		  /* no code */
		  int sum = twice(n);

		  if (n)
		    sum += walk(n - 1) + walk(n - 2);
		  return sum + leaf();
		}
		int main(void) { return walk(3); }
	C
	touch -d '1 hour ago' src/app.c
}

# build FILE [FLAG...]
build() {
	"${CC:-gcc}" -O0 -g -Wl,--build-id -o "$1" "$PWD/src/app.c" "${@:2}"
}

# after_call ELF FUNCTION CALLEE [NTH]: the return address, as objdump shows it.
after_call() {
	"${OBJDUMP:-objdump}" -d --no-show-raw-insn --disassemble="$2" "$1" |
		awk -v callee="<$3>" -v nth="${4:-1}" 'is_next { print substr($1, 1, length($1) - 1) }
			{ is_next = $NF == callee && /call|bl/ && ++seen == nth }'
}

# at ELF ADDRESS...: a sample with that stack, root first.
at() {
	local address bias ips=()
	bias=$(bias_of "$1")
	for address in "${@:2}"; do
		ips+=("$(printf %x $((0x$address + bias)))")
	done
	sample "${ips[-1]}" u - 1 "u:$(printf '%s\n' "${ips[@]}" | paste -sd ';')"
}

# Two samples in the inlined call, and one in leaf. One of each is under both calls of line 13.
profile() {
	local main first second inlined calls_leaf leaf
	main=$(after_call "$1" main walk) first=$(after_call "$1" walk walk) second=$(after_call "$1" walk walk 2)
	inlined=$(after_call "$1" walk puts@plt) calls_leaf=$(after_call "$1" walk leaf) leaf=$(after_call "$1" leaf puts@plt)
	{
		mapped "$1"
		at "$1" "$main" "$inlined"
		at "$1" "$main" "$first" "$second" "$first" "$inlined"
		at "$1" "$main" "$second" "$first" "$calls_leaf" "$leaf"
	} | stream
}

# rows FILTER ARGUMENT...: pd-annotate's JSON through jq, on one line.
rows() {
	pd-annotate --format json "${@:2}" | jq -r "$1" | paste -sd ' '
}

COSTS='select(.children_period > 0) | "\(.srcline | sub(".*:"; "")):\(.period)/\(.children_period)"'
SAMPLED='select(.samples > 0) | "\(.address):\(.samples)"'

@test "a line has its own cost and that of its calls, inlined or recursive, once for each sample" {
	for CC in gcc clang; do
		for flags in -gdwarf-4 -gdwarf-5 -gsplit-dwarf; do
			build app $flags
			profile app >in
			run -0 rows "$COSTS" -S walk in
			same "$output" "10:0/2 13:0/2 14:0/1 4:2/2"
		done
	done
	same "$(rows "$COSTS" -S main in)" "16:0/3"
	same "$(rows 'select(.samples > 0) | .symbol, .inlined' in)" "walk twice leaf leaf"
	same "$(rows 'select(.srcline | endswith(":9")) | .source' -S walk in)" $'\t/* no code */'
}

@test "the table folds cold lines, and colours hot ones on a terminal" {
	build app
	profile app >in
	run -0 pd-annotate --top 1 --context 0 in
	same "$(tail -n +5 <<<"$output")" "\
# 66.67% of the total (2 samples), or 100.00% with its calls; the shares below are of that
#
#Children     Self  Samples
# $PWD/src/app.c
                             ... 3 lines
   66.67%                    10          int sum = twice(n);
                             ... 2 lines
   66.67%                    13                  sum += walk(n - 1) + walk(n - 2);
   33.33%                    14          return sum + leaf();
                             ... 1 line
#
# $PWD/src/app.c: twice, inlined
   66.67%   66.67%        2   4          return puts(\"two\") + n;"
	lacks "$(pd-annotate --percent-limit 0 in)" ...
	has "$(TERM=xterm on_terminal pd-annotate in)" $'\e[31m   66.67%'
	lacks "$(NO_COLOR=1 on_terminal pd-annotate in)" $'\e['
	same "$(rows "$COSTS" -S walk --percent-limit 50 in)" "10:0/2 13:0/2 4:2/2"
}

@test "instructions have objdump's addresses and name their targets, on x86 and AArch64" {
	for target in gcc: gcc:-no-pie gcc:-m32 clang:-fuse-ld=lld aarch64-linux-gnu-gcc:; do
		CC=${target%:*} OBJDUMP=objdump flag=${target#*:}
		[[ $CC != aarch64* ]] || OBJDUMP=aarch64-linux-gnu-objdump
		build app ${flag:+"$flag"}
		profile app >in
		same "$(rows .address --asm -S walk in)" \
			"$($OBJDUMP -d --no-show-raw-insn --disassemble=walk app | grep -oP '^ +\K\w+(?=:)' | xargs)"
		same "$(rows "$SAMPLED" --asm -S walk in)" "$(after_call app walk puts@plt):2"
		same "$(rows '.instruction | scan("<[a-z].*>")' --asm -S walk in)" "<puts@plt> <walk> <walk> <leaf>"
	done
}

@test "x86 is spelt as an assembler takes it, and a sample inside an instruction starts another" {
	cat >listed <<-'.'
		divq   0x8(%rdi)
		movzbl (%rax), %edx
		vmovq  (%rdi), %xmm0
		vptestnmb %ymm17, %ymm17, %k0
		fldt   (%rax)
		setg   %al
		cltq
		call   *%rax
		lock incl (%rdi)
	.
	printf '%s\n' '.type f, @function; f:' "$(<listed)" '.byte 0x06; .size f, . - f' >f.s
	gcc -shared -Wl,--build-id -o f.so f.s
	size=$(nm -S f.so | awk '$4 == "f" { print $2 }')
	{ mapped f.so && sample "$(address_of f.so f $((0x$size - 3)))"; } | stream >in
	same "$(pd-annotate -q --format json in | jq -r .instruction)" "$(<listed)"$'\nincl   (%rdi)\n.byte  0x06'
	has "$(pd-annotate -q --syntax intel --percent-limit 0 in)" 'div    qword ptr [rdi+0x8]'
}

@test "a call through the GOT is named" {
	build app -fno-plt
	recording_of app leaf >in
	has "$(rows .instruction --asm in)" " <puts>"
}

@test "every route gives the same answer" {
	build app
	profile app >in
	for view in --source --asm; do
		pd-annotate $view --format tsv in >expected
		(($(wc -l <expected) > 10))
		for route in 'pd-cat -b' pd-resolve 'pd-resolve -b' 'pd-resolve --inline --srcline' 'pd-resolve -b --inline --srcline'; do
			$route in | pd-annotate $view --format tsv | cmp - expected
		done
	done
	same "$(pd-resolve --srcline in | pd-filter --drop-frames leaf | rows "$COSTS" -S walk)" "10:0/2 13:0/2 14:1/1 4:2/2"
	same "$(rows "$COSTS" -S walk in in)" "10:0/4 13:0/4 14:0/2 4:4/4"
	same "$(rows "$COSTS" -S walk --where 'symbol == "leaf"' in)" "13:0/1 14:0/1"
}

@test "two builds of a function are listed apart, each with its own code" {
	build app
	cache app
	profile app >old
	before="$(id_of app) $(after_call app walk puts@plt)"
	build app -fstack-protector-all
	profile app >new
	after="$(id_of app) $(after_call app walk puts@plt)"
	same "$(rows 'select(.samples > 0) | .build_id, .address, .samples' --asm -S walk old new new)" "$after 4 $before 2"
}

@test "another build's code is never shown, though the input has its names" {
	build app
	profile app | pd-resolve --srcline >in
	offset=$(after_call app walk puts@plt)
	profile app | pd-resolve --srcline --inline >inlined
	mkdir -p "kept$PWD"
	cp app "kept$PWD"
	build app -O2
	run -0 --separate-stderr rows '.address, .instruction, .samples' --asm -S walk in
	same "$output" "null (at offset 0x$offset of the file) 2"
	has "$stderr" "app: no instructions: the local file is not the recorded build"
	run -3 pd-annotate --strict --asm in
	same "$(rows "$COSTS" -q -S walk inlined)" "4:2/2 10:0/2 13:0/2 14:0/1"
	run -0 --separate-stderr rows 'select(.samples > 0) | .source' -S walk in
	same "$output" $'\treturn puts("two") + n;'
	has "$stderr" "src/app.c: it cannot be checked without the binary"
	run -0 rows "$SAMPLED" --asm -S walk --symfs kept in
	same "$output" "$offset:2"
}

@test "missing source, DWARF or code costs only that part" {
	build app
	profile app >in
	address=$(after_call app walk puts@plt)
	mv src moved
	run -0 --separate-stderr rows "$SAMPLED" -S walk in
	same "$output" "$address:2"
	same "$stderr" "pd-annotate: $PWD/src/app.c: the source file was not found; give its directory with --source-dir"
	same "$(rows "$COSTS" -q --source -S walk in)" "10:0/2 13:0/2 14:0/1 4:2/2"
	run -0 --separate-stderr pd-annotate --source-dir . --source-dir moved in
	has "$output" "int sum = twice(n);"
	same "$stderr" ""
	has "$(pd-annotate --source --asm --source-dir moved in)" 'return puts("two") + n;'
	run -1 pd-annotate --source-dir nowhere in

	objcopy --only-keep-debug app app.debug
	strip -g app
	run -0 --separate-stderr rows "$SAMPLED" -S walk in
	same "$output" "$address:2"
	has "$stderr" "app: no source lines: no DWARF covers the function; build it with -g"

	cache app.debug debug
	rm app
	same "$(rows "$COSTS" --source-dir moved -S walk in)" "10:0/2 13:0/2 14:0/1 4:2/2"
	run -0 --separate-stderr rows '.address, .instruction' --asm -S walk in
	same "$output" "$address null"
	has "$stderr" "no instructions: only its debug file was found"
}

@test "a source file that is newer than the build, or fails its checksum, is warned of" {
	build app
	profile app >in
	touch -d tomorrow src/app.c
	run -0 --separate-stderr pd-annotate in
	has "$stderr" "src/app.c: it is newer than the build"
	same "${#stderr_lines[@]}" 1
	for flag in -gdwarf32 -gdwarf64; do
		CC=clang build app -gdwarf-5 $flag
		profile app >in
		run -0 --separate-stderr pd-annotate in
		same "$stderr" ""
		cp -r src good
		echo >>src/app.c
		touch -d yesterday src/app.c
		run -3 --separate-stderr pd-annotate --strict in
		has "$stderr" "src/app.c: it does not match the checksum"
		run -0 pd-annotate --strict --source-dir src --source-dir good in
		has "$output" "# good/app.c"
		rm -r good
	done
}

@test "the kernel's code comes from its vmlinux, wherever it was loaded" {
	gcc -x c -g -static -nostdlib -mcmodel=kernel -fno-pie -Wl,--build-id,-e,_text \
		-Wl,-Ttext=0xffffffff81000000 -o vmlinux - <<<'void _text(void) {} void idle(void) { _text(); }'
	start=$(nm vmlinux | awk '$3 == "idle" { print $1 }')
	stream >in <<-.
		mmap|-|-|-1|0|ffffffff91000000|2000000|ffffffff91000000|k|$(id_of vmlinux)|[kernel.kallsyms]_text
		$(sample "$(printf %x $((0x$start + 0x10000000)))" k)
	.
	same "$(rows "$SAMPLED" -q --asm -k vmlinux in)" "$start:1"
	has "$(pd-annotate -q --asm -k vmlinux in)" "<_text>"
	nm vmlinux >table
	run -0 --separate-stderr rows '.address, .instruction' --kallsyms table in
	same "$output" "$start null"
	has "$stderr" "give one with --vmlinux"
}

# core FILE ADDRESS HEX: a kcore with those bytes there.
core() {
	python3 - "${@:2}" >"$1" <<-'PYTHON'
		import struct, sys
		code = bytes.fromhex(sys.argv[2])
		head = b"\177ELF\2\1\1" + struct.pack("<9x2HI3QI6H", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0)
		head += struct.pack("<2I6Q", 1, 7, 120, int(sys.argv[1], 16), 0, len(code), len(code), 1)
		sys.stdout.buffer.write(head + code)
	PYTHON
}

# kernel_recording FILE: a sample in `idle`, which calls `_text`. Also makes ./kallsyms and ./kcore.
kernel_recording() {
	printf 'ffffffff9100000%s\n' '0 T _text' '1 T idle' '7 T _etext' >kallsyms
	core kcore ffffffff91000000 c3e8faffffffc3
	stream <<-. | pd-cat -b -o "$1"
		#info|arch|x86_64
		$(this_host)
		mmap|-|-|-1|0|ffffffff91000000|2000000|ffffffff91000000|k|-|[kernel.kallsyms]_text
		$(sample ffffffff91000006 k)
	.
}

@test "a --kcore directory has the kernel's code" {
	mkdir -p recorded/kcore_dir
	kernel_recording recorded/data
	mv kallsyms kcore recorded/kcore_dir
	same "$(rows '.instruction, .samples' -q recorded)" "call   0xffffffff91000000 <_text> 0 ret 1"
	truncate -s -2 recorded/kcore_dir/kcore
	same "$(rows '.instruction, .samples' -q recorded)" "null 1"
}

# Runs a command for which ./kallsyms and ./kcore are those of /proc.
with_own_proc() {
	# shellcheck disable=SC2016
	unshare --mount sh -c 'mkdir -p real && mount --rbind /proc real && mount -t tmpfs none /proc &&
		cp kallsyms kcore /proc && ln -s "$PWD/real/self" "$PWD/real/sys" /proc && exec "$@"' - "$@"
}

# bats test_tags=live
@test "/proc/kcore is read only if the kernel lies where it was recorded" {
	ASAN_OPTIONS+=:detect_leaks=0 # that needs the real /proc
	kernel_recording in
	with_own_proc pd-cat -V >/dev/null 2>&1 || skip "needs root, to stand in for /proc"
	cp kallsyms recorded
	run -0 with_own_proc pd-annotate --kallsyms recorded in
	has "$output" "<_text>"
	sed -i s/ffffffff91/ffffffff92/ kallsyms
	run -0 with_own_proc pd-annotate --kallsyms recorded in
	has "$output" "no instructions"
}

@test "generated code is the jitdump's of that time" {
	python3 - >jit-4194305.dump <<-'PYTHON'
		import struct, sys
		sys.stdout.buffer.write(struct.pack("6I2Q", 0x4A695444, 1, 40, 62, 0, 1, 0, 0))
		for seconds, code in (2, b"\x55\xc3"), (4, b"\x53\xc3"):
		    body = struct.pack("2I4Q", 1, 1, 0x1000, 0x1000, 2, seconds) + b"made\0" + code
		    sys.stdout.buffer.write(struct.pack("2IQ", 0, 16 + len(body), seconds * 10**9) + body)
	PYTHON
	stream >in <<-.
		#info|arch|x86_64
		#info|wall_clock_offset|1700000000
		mmap|1.0|-|4194305|4194305|1000|9000|0|u|-|/tmp/perf-4194305.map
		mmap|1.0|-|4194305|4194305|f000|1000|0|u|-|$PWD/jit-4194305.dump
		$(for time in 3 5 6; do sample 1000 u $time 4194305; done)
	.
	filter='select(.samples > 0) | .instruction, .samples'
	same "$(rows "$filter" -q --symfs / in)" "push   %rbx 2 push   %rbp 1"
	same "$(grep -v clock_offset in | rows "$filter" -q --symfs /)" "null 3"
}

@test "inputs with no addresses, and names that match nothing, say so" {
	run -0 --separate-stderr rows '.symbol, .samples' -S main,absent <<<'main;parse 5'
	has "$stderr" "the input has no addresses"
	has "$stderr" "--symbols: no sample matches 'absent'"
	build app
	run -0 pd-annotate -S twice < <(profile app)
	has "$output" "for an inlined function, give the function that it is"
	run -0 pd-annotate --asm -S main < <(profile app)
	has "$output" "for one that only calls others, leave out --asm"
	run -0 pd-annotate -S main < <(profile app)
	lacks "$output" --symbols:
	profile app | pd-hist -s dso,symbol,srcline --format lines >totals
	same "$(rows "$COSTS" -q -S walk totals)" "4:2/2"
	same "$(profile app | pd-cat --inline --format pprof | rows "$COSTS" -q -S walk)" "4:2/2 10:0/2 13:0/2 14:0/1"
	run -2 pd-annotate --format folded totals
}

@test "no other command loads a decoder" {
	for command in "$PD_BUILD"/bin/pd-*; do
		echo "${command##*/} $(readelf -d "$command" | awk '/Zydis|capstone/ { n++ } END { print n + 0 }')"
	done >counts
	same "$(grep -v ' 0$' counts)" "pd-annotate 2"
}

# bats test_tags=live
@test "each address has as many samples as in perf annotate, and each line as in pd-hist" {
	needs_recording
	workload spin
	perf_record -g -e cpu-clock:u -F 4000 -o perf.data ./spin 0.4
	same "$(rows "$SAMPLED" -q --asm -S hot perf.data)" "$(perf annotate --stdio -n -s hot -i perf.data |
		awk '$2 == ":" && $1 > 0 { print $3 $1 }' | paste -sd ' ')"
	pd-annotate -q --source -S hot --format json perf.data >rows
	filter='select(.samples > 0) | "\(.srcline) \(.period)"'
	same "$(jq -r "$filter" rows | sort)" \
		"$(pd-hist -q -s srcline --where 'symbol == "hot"' --format json perf.data | jq -r "$filter" | sort)"
	# A sample may hit the call itself, or hot before it has a frame, and then it lacks that caller.
	same "$(rows 'select(.source == "\thot();") | .children_period - .period' -q -S work perf.data)" \
		"$(pd-hist -q --format folded perf.data | awk '/;work;hot / { sum += $NF } END { printf "%d", sum }')"
}

# bats test_tags=live
@test "the vdso is listed like any library" {
	needs_recording
	gcc -x c -O1 -o clock - <<<'#include <time.h>
		int main(void) { struct timespec now; for (int i = 0; i < 3000000; i++) clock_gettime(CLOCK_MONOTONIC, &now); }'
	pd-record -q -e cpu-clock:u -F 4000 -o perf.data ./clock
	[[ $(pd-hist -q -s dso perf.data) == *vdso* ]] || skip "this clock does not use the vdso"
	has "$(rows .instruction -q --asm --where 'dso == "[vdso]"' perf.data)" ret
}
