# Unwinding copied stacks. t/workloads/calls.c samples itself: on x86, at every instruction.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	load symbols
	enter_sandbox
	[[ $(uname -m) == x86_64 ]] || skip "these tests build for x86 with the host's compiler"
}

# Every stack that the program has, leaving out the C library and stubs.
ALL_STACKS='run
run;aligned_frame
run;aligned_frame;variable_frame
run;aligned_frame;variable_frame;leaf
run;ends_in_call
run;ends_in_call;never_returns
run;ends_in_call;never_returns;leaf
run;signalled
run;signalled;handler
run;signalled;handler;leaf
run;through_plt
run;through_vdso'

build() {
	"$@" -Wl,--build-id -o calls "$ROOT/t/workloads/calls.c"
}

stacks() {
	pd-resolve --symfs / "$@" | awk -F'\t' '$1 == "sample" { print $13 }'
}

# Prints the distinct stacks from `main` on, of the program's own functions. Others stay whole.
own_stacks() {
	awk -F';' -v known="${ALL_STACKS//$'\n'/;}" '
		!/(^|;)main(;|$)/ { print "broken: " $0; next }
		{
			own = ""
			for (i = 1; i <= NF; i++)
				if (index(";" known ";", ";" $i ";")) own = own (own ? ";" : "") $i
			if (own) print own
		}' | sort -u
}

unwinds_everywhere() {
	./calls copy >in
	stacks in >found 2>warnings
	same "$(own_stacks <found)" "$ALL_STACKS"
	same "$(<warnings)" ''
}

@test "every instruction unwinds: prologues, alloca, realigned frames, signals, lazy PLT stubs" {
	build gcc -O2 -fomit-frame-pointer -Wl,-z,lazy
	unwinds_everywhere
	same "$(cut -d';' -f1 found | sort -u)" _start
	has "$(<found)" 'through_plt;getpagesize@plt'
	has "$(<found)" 'through_plt;.plt'
}

@test "every instruction unwinds with clang and lld, whose PLT has no unwind information" {
	build clang -O2 -fuse-ld=lld -Wl,-z,lazy -w
	unwinds_everywhere
}

@test "every instruction unwinds in a static program, and in one that is not optimised" {
	build gcc -O2 -static
	unwinds_everywhere
	build gcc -O0 -no-pie
	unwinds_everywhere
}

@test "every instruction unwinds by .debug_frame, in the program or in its debug file" {
	build gcc -O2 -g -fno-asynchronous-unwind-tables
	has "$(readelf -S calls)" .debug_frame
	unwinds_everywhere
	objcopy --only-keep-debug --compress-debug-sections calls calls.debug
	objcopy --strip-all --add-gnu-debuglink=calls.debug calls
	unwinds_everywhere
}

@test "a 32-bit x86 program unwinds" {
	build gcc -m32 -O2
	./calls spin 0 || skip "this kernel runs no 32-bit programs"
	unwinds_everywhere
}

@test "code with no unwind information is passed by its frame pointer" {
	build gcc -O0 -fno-asynchronous-unwind-tables
	./calls copy >in
	has "$(stacks -q in)" 'main;sample_self;run;aligned_frame;variable_frame;leaf'
	has "$(stacks -q in | grep ';handler;leaf$')" 'run;signalled;'
}

@test "without any table, every instruction gives its true callers or the innermost of them" {
	for flags in -O0 -O2 '-Os -fno-omit-frame-pointer' '-O2 -m32'; do
		# shellcheck disable=SC2086
		build gcc $flags -static
		./calls copy >in || continue
		field 15 --symfs / in | tr ' ' '\n' | sed 's/u://' >truth
		objcopy --rename-section .eh_frame=.hidden calls
		field 15 --symfs / -q in | tr ' ' '\n' | sed 's/u://' >found
		paste truth found | awk '
			substr(";" $1, length($1) - length($2) + 1) != ";" $2 { print "wrong:", $0 }
			gsub(";", ";", $2) > 1 { deep++ }
			END { if (deep < NR / 4) print "only", deep + 0, "of", NR }' >faults
		same "$(<faults)" ''
	done
}

@test "with neither, a stack ends early and a warning says so" {
	build gcc -O2 -fno-asynchronous-unwind-tables
	./calls copy >in
	run -0 --separate-stderr stacks in
	has "$stderr" 'end early, at code with no frame pointer whose unwind information is missing'
}

@test "in clone, the old thread has its callers and the new one has none" {
	program app alpha -static -Wl,-u,clone
	call=$(objdump -d --disassemble=__clone app | awk '$NF == "syscall" { print $1; exit }')
	ip=$(printf %x $((0x${call%:} + 2)))
	top=$(printf %016x "0x$(address_of app _start 1)" | fold -w2 | tac | tr -d '\n')
	for rax in ffffffffffffffda 0; do
		echo "$(sample "$ip")|regs=2:181:$rax,7000,$ip|ustack=$top"
	done >samples
	{ echo '#info|arch|x86_64' && mapped app && cat samples; } | stream >in
	run -0 --separate-stderr field 13 in
	same "$output$stderr" '_start;__clone __clone'
}

@test "every operation of a DWARF expression gives its value" {
	# Each leaves 8, which is added to the stack pointer to find the frame.
	local -A eights=(
		[minus]='3a 32 1c' [mul]='32 34 1e' [and]='3c 3b 1a' [or]='38 38 21' [xor]='3c 34 27'
		[shl]='31 33 24' [shr]='40 31 25' [shra]='09 f0 31 26 1f' [not]='09 f7 20' [uconst]='33 23 05'
		[eq]='37 32 32 29 22' [ne]='37 31 32 2e 22' [lt]='37 09 ff 30 2d 22' [le]='37 32 32 2c 22'
		[gt]='37 30 09 ff 2b 22' [ge]='38 31 32 2a 22' [dup]='34 12 22' [over]='33 32 14 22 22'
		[pick]='33 31 31 15 02 22 22 22' [swap]='32 3a 16 1c' [drop]='38 31 13 96'
		[skip]='38 2f 01 00 1f' [bra]='38 31 28 01 00 1f 30 28 01 00 96' [const]='0a 08 00'
	)
	for name in "${!eights[@]}"; do
		read -ra bytes <<<"77 00 ${eights[$name]} 22"
		printf '.type f_%s, @function\nf_%s: .cfi_startproc\n' "$name" "$name"
		printf '.cfi_escape 0x0f, %d%s\n' ${#bytes[@]} "$(printf ', 0x%s' "${bytes[@]}")"
		printf 'ret\n.cfi_endproc\n.size f_%s, 1\n' "$name"
	done >frames.s
	program app alpha -static -Wl,-z,noexecstack -x assembler frames.s -x c
	top=$(printf %016x "0x$(address_of app _start 1)" | fold -w2 | tac | tr -d '\n')
	for name in "${!eights[@]}"; do
		ip=$(address_of app "f_$name" 0)
		echo "$(sample "$ip")|regs=2:180:7000,$ip|ustack=$top"
	done >samples
	{ echo '#info|arch|x86_64' && mapped app && cat samples; } | stream >in
	run -0 --separate-stderr field 13 in
	same "$output$stderr" "$(printf '_start;f_%s\n' "${!eights[@]}" | paste -sd' ')"
}

# emulate MODE: samples the AArch64 program on a timer.
emulate() {
	qemu-aarch64 -L /usr/aarch64-linux-gnu ./calls "$1" >in
}

@test "AArch64 stacks unwind, through signal frames and signed return addresses" {
	# The C library's own table for lazy binding is 16 bytes out.
	for flags in '-fomit-frame-pointer -Wl,-z,now' '-mbranch-protection=pac-ret -static'; do
		# shellcheck disable=SC2086
		build aarch64-linux-gnu-gcc -O2 $flags
		emulate copy
		stacks in | own_stacks >found
		run -1 grep -vxF "$ALL_STACKS" found
		has "$(<found)" 'run;aligned_frame;variable_frame;leaf'
		has "$(<found)" 'run;signalled;handler'
	done
}

@test "on AArch64 the link register gives the caller that a frame-pointer chain skips" {
	build aarch64-linux-gnu-gcc -O2 -fno-omit-frame-pointer -Wl,-z,now
	emulate chain
	stacks -q in | grep ';leaf$' | grep -v handler | own_stacks >found
	same "$(<found)" "$(grep 'leaf$' <<<"$ALL_STACKS" | grep -v handler)"
}

@test "the copy is dropped, and a second pass changes nothing" {
	build gcc -O2
	./calls copy >in
	pd-resolve --symfs / in >once
	lacks "$(<once)" ustack=
	pd-resolve once | cmp - once
}

@test "stacks that the copy cut short are counted, with the remedy" {
	build gcc -O2
	./calls copy | awk '/^sample/ && ++n > 4 { next } n == 1 { sub(/ustack=.*/, "ustack=00+") } 1' >in
	run -0 --separate-stderr stacks in
	has "$stderr" '25.00% of copied stacks (1 of 4) were truncated by the size of the copy; raise it with --call-graph dwarf,BYTES'
	lacks "${lines[0]}" ';'
}

# With --max-stack, no stack takes the short way.
unwinds_alike_both_ways() {
	awk 'match($0, /ustack=[0-9a-f]*/) && NR % 3 {
		$0 = substr($0, 1, RSTART + 6) substr($0, RSTART + 7, 2 + NR % 600 * 2) (NR % 2 ? "+" : "")
	} 1' in >shortened
	pd-resolve --symfs / shortened >short 2>&1
	pd-resolve --symfs / --max-stack 9999 shortened 2>&1 | cmp - short
	has "$(<short)" 'were truncated by the size of the copy'
	has "$(<short)" 'that the kernel could not copy'
	has "$(<short)" ';variable_frame;leaf'
}

@test "a return address that follows no call ends the stack, though the next word would too" {
	for name in before planted; do
		printf '.type %s, @function\n%s: .cfi_startproc\nnop\nret\n.cfi_endproc\n.size %s, 2\n' \
			"$name" "$name" "$name"
	done >frames.s
	program app alpha -static -Wl,-z,noexecstack -x assembler frames.s -x c
	ip=$(address_of app planted 0)
	top=$(printf %016x "0x$ip" | fold -w2 | tac | tr -d '\n')0000000000000000
	{
		echo '#info|arch|x86_64'
		mapped app
		echo "$(sample "$ip")|regs=2:1c0:0,700000,$ip|ustack=$top"
	} | stream >in
	same "$(field 13 in)" 'planted;planted'
}

@test "a frame that would lie below address 0 gives no callers" {
	printf '%s\n' '.type framed, @function' 'framed: .cfi_startproc' '.cfi_def_cfa %rbp, 16' '.skip 256' \
		.cfi_endproc '.size framed, 256' >frames.s
	gcc -shared -nostdlib -Wl,--build-id,-z,separate-code,-z,max-page-size=4096 -o frames.so frames.s
	fixture "$PWD/frames.so" "$(id_of frames.so)" <<-'EOF'
		# The word before the copy is its size, which here is also an address in the function.
		r = Recording()
		r.text(ARCH, "x86_64")
		r.event("cycles", sample_type=BASIC | REGS_USER | STACK_USER, regs_user=0x1C0, stack_user=0x1018)
		r.mmap(1, 0x1000, 0x1000, sys.argv[1], 0x1000, build_id=sys.argv[2])
		r.sample(0x1018, regs=[-16, 0, 0x1018], stack=bytes(0x1018))
		r.write("in")
	EOF
	run -0 --separate-stderr stacks in
	same "$output" framed
}

@test "the short way to unwind gives the same stacks and warnings, wherever the copy ends" {
	for flags in '-O2 -fomit-frame-pointer' '-O2 -fno-omit-frame-pointer' '-O0 -static'; do
		# shellcheck disable=SC2086
		build gcc $flags
		./calls copy >in
		unwinds_alike_both_ways
	done
}

@test "--max-stack stops unwinding" {
	build gcc -O2
	./calls copy >in
	same "$(stacks --max-stack 2 in)" "$(stacks in | grep -o '[^;]*;[^;]*$')"
}

@test "stacks of another processor are kept as they are, with a warning" {
	build gcc -O2
	./calls copy | sed '2s/x86_64/ppc64/' >in
	run -0 --separate-stderr pd-resolve --symfs / in
	has "$stderr" 'were not unwound'
	has "$output" ustack=
}

# bats test_tags=live
@test "recorded stacks are perf's, through the vdso and from the kernel, by every route" {
	needs_recording
	build gcc -O2 -fomit-frame-pointer
	perf_record -e cpu-clock -F 2000 --call-graph dwarf,16384 -o data ./calls spin 0.3
	run -0 "$ROOT/t/tools/compare-stacks" -v dwarf data
	has "$output" $'shallower 0\ndifferent 0'
	pd-resolve -q data >direct
	pd-cat data | pd-resolve -q | cmp - direct
	awk -F'\t' '$1 == "sample" && $11 == "[vdso]" { print $13 }' direct | own_stacks >found
	has "$(<found)" 'run;through_vdso'
	lacks "$(<found)" broken
}
