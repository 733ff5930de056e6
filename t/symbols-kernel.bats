# Names in the kernel, its modules and BPF programs.
# shellcheck disable=SC2154
# bats file_tags=slow

OTHER_ID=00112233445566778899aabbccddeeff00112233

setup() {
	load common
	load symbols
	enter_sandbox
	cat >table <<-'TABLE'
		0000000000000000 A fixed_percpu_data
		ffffffff81000000 T _text
		ffffffff81000100 T first_alias
		ffffffff81000100 t schedule
		ffffffff81000200 W _ZN4kept7mangledEv
		ffffffff81000300 T _etext
		ffffffffc0000000 t module_read	[my_fs]
		ffffffffc0000040 t module_write	[my_fs]
	TABLE
}

# kernel BUILD-ID [START]: its mmap line.
kernel() {
	local start=${2:-ffffffff81000000}
	echo "mmap|-|-|-1|0|$start|2000000|$start|k|$1|[kernel.kallsyms]_text"
}

module() {
	echo "mmap|-|-|-1|0|${3:-ffffffffc0000000}|4000|0|k|$1|$2"
}

build_vmlinux() {
	gcc -x c -g -static -nostdlib -mcmodel=kernel -fno-pie -Wl,--build-id,-e,_text \
		-Wl,-Ttext=0xffffffff81000000 -o "$1" - <<-C
			void _text(void) {}
			void $2(void) {}
		C
}

build_module() {
	gcc -x c -r -nostdlib -Wl,--build-id -o "$1" - <<-'C'
		__attribute__((section(".init.text"))) void starts(void) {}
		void reads(void) {}
		__attribute__((aligned(64))) void writes(void) {}
		__attribute__((section(".text.unlikely"), aligned(256))) void fails(void) {}
	C
}

@test "--kallsyms names the kernel: the last alias wins, and nothing is demangled" {
	{ kernel - && for at in 0ff 100 1ff 200; do sample ffffffff81000$at k; done; } | stream >in
	resolves '_text schedule schedule _ZN4kept7mangledEv' --kallsyms table in
}

@test "a table is moved by the recorded offset" {
	{ kernel - ffffffff9a000000 && sample ffffffff9a000110 k; } | stream >in
	resolves schedule --kallsyms table in
	grep -v _text table >unanchored
	warns '[unknown]' 'its symbol table lacks _text' --kallsyms unanchored in
}

@test "a table reads the same with CRLF, a byte-order mark, blank lines and no last newline" {
	{ kernel - && module - '[my_fs]' && sample ffffffffc0000040 k; } | stream >in
	{ printf '\xef\xbb\xbf'; sed 's/$/\r\n\r/' table | head -c -4; } >saved
	resolves module_write --kallsyms saved in
}

@test "names of any length, and odd lines among the usual, are read as they stand" {
	local name=n at=$((0x1000))
	kernel - >body
	{
		echo 'ffffffff81000000 T _text'
		for length in {1..70}; do
			printf 'ffffffff8100%04x t %s\n' $((at += 0x100)) "$name"
			sample "$(printf ffffffff8100%04x $((at + 8)))" k >>body
			echo "$name" >>expected
			name+=$((length % 10))
			case $((length % 5)) in
			1) printf 'ffffffff8100%04x t in_a_module\t[my_fs]\n' $((at + 0x80)) ;;
			2) printf 'ffffffff8100%04x t %s\n' $((at + 4)) \$x ;;
			3) printf 'ffffffff8100%04x A absolute\n' $((at + 4)) ;;
			esac
		done
	} >table
	sed -i 's/ n12$/ n12 and more/' table
	sed -i 's/^n12$/n12 and more/' expected
	stream <body >in
	pd-cat --kallsyms table -F symbol in | diff expected -
}

@test "a missing, malformed or hidden table is refused, with the reason" {
	stream </dev/null >in
	run -1 pd-resolve --kallsyms absent in
	has "$output" 'No such file'
	sed '3s/^f/g/' table >malformed
	run -1 pd-resolve --kallsyms malformed in
	has "$output" 'malformed:3: not a line of /proc/kallsyms'
	sed 's/^[0-9a-f]*/0000000000000000/' table >hidden
	run -1 pd-resolve --kallsyms hidden in
	has "$output" 'its addresses are hidden'
}

@test "--kallsyms /dev/null leaves the kernel unnamed" {
	cache table kallsyms $OTHER_ID
	{ kernel $OTHER_ID && sample ffffffff81000100 k; } | stream >in
	warns '[unknown]' 'its symbol table is empty' --kallsyms /dev/null in
}

@test "a recording of another kernel never gets the running kernel's names" {
	start=$(awk '$3 == "_text" { print $1 }' /proc/kallsyms)
	{ this_host && kernel $OTHER_ID "$start" && sample "$start" k; } | stream >in
	warns '[unknown]' "no symbols of kernel build $OTHER_ID were found" in
	{ echo '#info|hostname|elsewhere' && kernel - "$start" && sample "$start" k; } | stream >in
	warns '[unknown]' 'not be the running kernel' in
}

@test "a kernel listed as two builds is not named" {
	{ kernel "${OTHER_ID//?/0}" && sample ffffffff81000100 k; } | stream >in
	warns '[unknown]' 'does not show which build ran' in
}

@test "the running kernel names its own recordings, of this boot or another" {
	start=$(awk '$3 == "_text" { print $1 }' /proc/kallsyms)
	[[ $start == *[1-9a-f]* ]] || skip "the kernel hides its addresses"
	at=$(awk '$3 == "schedule" { print $1 }' /proc/kallsyms)
	id=$(perf buildid-list -k)
	{ kernel "$id" "$start" && sample "$at" k; } | stream >in
	resolves schedule in
	{ this_host && kernel - "$start" && sample "$at" k; } | stream >in
	resolves schedule in

	printf -v start %x $((0x$start + 0x200000))
	printf -v at %x $((0x$at + 0x200000))
	{ kernel "$id" "$start" && sample "$at" k; } | stream >in
	resolves schedule in
	{ this_host && kernel - "$start" && sample "$at" k; } | stream >in
	warns schedule 'this host has restarted since' in
}

@test "another kernel is named from its cached table" {
	cache table kallsyms $OTHER_ID
	{ kernel $OTHER_ID ffffffff9a000000 && sample ffffffff9a000110 k; } | stream >in
	resolves schedule in
}

@test "a vmlinux gives names and lines, from -k, the cache or /boot, moved by the offset" {
	build_vmlinux vmlinux work
	printf -v at %x $((0x$(address_of vmlinux work) + 0x1000000))
	{
		echo '#info|osrelease|9.9'
		kernel "$(id_of vmlinux)" ffffffff82000000
		sample "$at" k
	} | stream >in
	resolves work -k vmlinux in
	has "$(field 16 --srcline --vmlinux vmlinux in)" '<stdin>:2'
	install -D vmlinux root/boot/vmlinux-9.9
	resolves work --symfs root in
	cache vmlinux
	resolves work in
}

@test "--vmlinux vouches for a kernel with no build-id, but cannot overrule one" {
	build_vmlinux vmlinux work
	{ kernel - && sample "$(address_of vmlinux work)" k; } | stream >in
	resolves work --vmlinux vmlinux in
	{ kernel $OTHER_ID && sample "$(address_of vmlinux work)" k; } | stream >in
	run -0 --separate-stderr names --vmlinux vmlinux in
	same "$output" '[unknown]'
	has "$stderr" "vmlinux: not used, as the recorded kernel is build $OTHER_ID"
	run -1 pd-resolve --vmlinux table in
	has "$output" 'table: not an ELF file with symbols'
}

@test "a module is named from its file, plain or compressed, as the kernel lays it out" {
	build_module my-fs.ko
	id=$(id_of my-fs.ko)
	xz -k my-fs.ko
	gzip -k my-fs.ko
	zstd -q my-fs.ko
	for suffix in '' .xz .gz .zst; do
		{
			module "$id" "$PWD/my-fs.ko$suffix"
			for at in 000 040 100; do sample ffffffffc0000$at k; done
		} | stream >in
		resolves 'reads writes fails' in
	done
	{ module $OTHER_ID "$PWD/my-fs.ko" && sample ffffffffc0000000 k; } | stream >in
	warns '[unknown]' 'not the recorded build' in
}

@test "a module is named from a table only if that is of the recorded boot" {
	{ kernel - && module - /gone/my-fs.ko.xz && sample ffffffffc0000044 k; } | stream >in
	resolves module_write --kallsyms table in
	{ kernel - ffffffff9a000000 && module - '[my_fs]' && sample ffffffffc0000044 k; } | stream >in
	warns '[unknown]' 'kallsyms has it at a different address' --kallsyms table in
	{ kernel - && module - '[my_fs]' ffffffffbfffe000 && sample ffffffffc0000044 k; } | stream >in
	warns '[unknown]' 'kallsyms has it at a different address' --kallsyms table in
}

@test "a module named from a cached table is said to be unchecked" {
	cache table kallsyms $OTHER_ID
	{ kernel $OTHER_ID && module - '[my_fs]' && sample ffffffffc0000044 k; } | stream >in
	warns module_write 'cannot show which build was loaded' in
}

@test "a guest's kernel does not get the host's names" {
	{ kernel - && sample ffffffff81000100 gk; } | stream >in
	same "$(names -q --kallsyms table in)" '[unknown]'
}

@test "a BPF program is named by the recording, while it is loaded" {
	fixture <<-'PYTHON'
		r = Recording()
		r.event("e")
		r.kernel()
		at = 0xFFFFFFFFC0100000
		r.ksymbol(at, 0x80, "bpf_prog_1234_first", time=1)
		r.sample(at + 8, mode=KERNEL, time=2)
		r.ksymbol(at, 0x80, "bpf_prog_1234_first", removal=True, time=3)
		r.sample(at + 8, mode=KERNEL, time=4)
		r.ksymbol(at, 0x80, "bpf_prog_5678_second", time=5)
		r.sample(at + 8, mode=KERNEL, time=6)
		r.write("data")
	PYTHON
	same "$(names -q data)" 'bpf_prog_1234_first [unknown] bpf_prog_5678_second'
	same "$(pd-cat data | names -q)" "$(names -q data)"
}
