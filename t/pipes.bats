# Long output goes to a pipe as pages of the command's own memory.
# bats file_tags=slow

# About 14 MB, with a line now and then that is longer than such a page.
setup_file() {
	load common
	enter_sandbox
	awk 'BEGIN {
		for (long = "x"; length(long) < 2100000;) long = long long
		for (n = 1; n <= 100000; n++)
			printf "sample|%d.000000000|0|1|1|cpu-clock|1|u|%x|app|/app|%s|-|-|-\n", n, n,
				n == 95000 ? long : "function_number_" n "_of_a_long_stream"
	}' | stream >long.pd
}

setup() {
	load common
	enter_sandbox
	ln -s "$BATS_FILE_TMPDIR/long.pd" .
}

# traced OPTION...: pd-cat under strace. LeakSanitizer cannot work there.
traced() {
	ASAN_OPTIONS=detect_leaks=0 strace -o calls -e trace=vmsplice "$@" pd-cat long.pd
}

needs_huge_pages() {
	traced | cat >/dev/null
	grep -q vmsplice calls || skip "the kernel gives no huge pages here"
}

@test "a reader that keeps the pages until the command has ended finds them unchanged" {
	needs_huge_pages
	pd-cat long.pd | python3 -c '
import fcntl, os, select, sys
kept, moved = [], True
while moved:
    out, into = os.pipe()
    kept.append(out)
    fcntl.fcntl(into, fcntl.F_SETPIPE_SZ, 1 << 20)
    while moved and select.select([], [into], [], 0)[1]:
        moved = os.splice(0, into, 1 << 20)
    os.close(into)
for out in kept:
    sys.stdout.buffer.write(open(out, "rb").read())' | cmp - long.pd
}

@test "if the kernel refuses the pages, at once or later, the rest is written" {
	needs_huge_pages
	for when in 1 20; do
		traced -e "inject=vmsplice:error=EPERM:when=$when" | cmp - long.pd
		same "$(grep -c ^vmsplice calls)" "$when"
	done
}

@test "small pages are not handed over, as writing is faster" {
	needs_huge_pages
	ASAN_OPTIONS=detect_leaks=0 python3 -c '
import ctypes, os, sys
PR_SET_THP_DISABLE = 41
assert not ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
os.execvp(sys.argv[1], sys.argv[1:])' strace -o calls -e trace=vmsplice pd-cat long.pd | cmp - long.pd
	lacks "$(<calls)" vmsplice
}

@test "a reader that leaves ends the command as it would end any filter" {
	# shellcheck disable=SC2016 # for the inner shell
	run -0 bash -c 'pd-cat long.pd | head -c 6000000 >/dev/null; echo "${PIPESTATUS[0]}"'
	same "$output" 141
}
