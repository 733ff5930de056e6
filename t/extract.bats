# pd-archive -x and -t: good archives in every wrapping, damaged ones and hostile ones.
# shellcheck disable=SC2154  # run sets $stderr
# bats file_tags=slow

load common
load archive

setup_file() {
	enter_sandbox
	export A B FILES=$PWD
	A=$(id_of aa) B=$(id_of bb)
	library a.so "$A"
	library b.so "$B"
	strip -o a-stripped.so a.so
	printf '%s\n' "$A $PWD/a.so" "$B $PWD/b.so" >list
	pd-archive list -o good.tar.gz
}

setup() {
	enter_sandbox
	cp "$FILES"/{*.so,list,good.tar.gz} .
	mkdir outside
	echo precious >outside/file
}

teardown() {
	same "$(ls -A outside; cat outside/file)" $'file\nprecious'
}

# tar_of 'NAME|KIND|SOURCE'...: a tar archive with just these members, however wrong.
tar_of() {
	python3 - "$@" <<'PYTHON'
import sys, tarfile

KINDS = {"file": b"0", "hard": b"1", "link": b"2", "device": b"3", "folder": b"5", "fifo": b"6"}
for member in sys.argv[1:]:
    name, kind, source = member.split("|")
    header, body = tarfile.TarInfo(name), b""
    if kind == "file":
        body = open(source, "rb").read()
        header.size = len(body)
    elif kind == "size":
        header.size = int(source)
    else:
        header.type, header.linkname = KINDS[kind], source
    sys.stdout.buffer.write(header.tobuf(tarfile.GNU_FORMAT) + body + bytes(-len(body) % 512))
sys.stdout.buffer.write(bytes(1024))
PYTHON
}

# refuses MEMBER WHY: -t and -x both name it, and take only the good member after it.
refuses() {
	tar_of "$1" "lib/b.so/$B/elf|file|b.so" >bad.tar
	local said="pd-archive: bad.tar: ${1%%|*}: rejected: it $2"
	run -3 --separate-stderr pd-archive -t bad.tar
	same "$stderr" "$said"
	same "$output" "$B /lib/b.so"
	run -3 pd-archive -x bad.tar
	same "$output" "$said"
	same "$(find .debug ! -type d | sort)" ".debug/.build-id/bb/${B:2}"$'\n'".debug/lib/b.so/$B/elf"
}

flip_byte() {
	python3 -c 'import sys
data = bytearray(open(sys.argv[1], "rb").read())
data[int(sys.argv[2])] ^= 0x55
sys.stdout.buffer.write(data)' "$@"
}

@test "-x leaves what tar would, and says nothing" {
	mkdir by-tar
	tar xf good.tar.gz -C by-tar
	run -0 pd-archive -x good.tar.gz
	same "$output" ""
	same "$(contents .debug)" "$(contents by-tar)"
	cmp "$(entry "$A")/elf" a.so
}

@test "-t prints the list that would pack the archive again, and stores nothing" {
	run -0 pd-archive -t good.tar.gz
	same "$output" "$(<list)"
	[ ! -e .debug ]
	pd-archive -t good.tar.gz | pd-archive | cmp - good.tar.gz
}

@test "plain, gzip, bzip2, xz and zstd archives read alike, from a file or a pipe" {
	for wrapper in cat gzip bzip2 xz zstd; do
		gunzip <good.tar.gz | "$wrapper" >wrapped
		pd-archive -x --buildid-dir "file-$wrapper" wrapped
		gunzip <good.tar.gz | "$wrapper" | pd-archive -x --buildid-dir "pipe-$wrapper"
		same "$(stored "file-$wrapper"), $(stored "pipe-$wrapper")" "aa bb, aa bb"
	done
}

@test "several archives are all read, named in turn or joined with cat" {
	head -n 1 list | pd-archive -o a.tar.gz
	tail -n 1 list | pd-archive -o b.tar.gz
	same "$(pd-archive -t b.tar.gz a.tar.gz)" "$(<list)"
	same "$(cat b.tar.gz a.tar.gz | pd-archive -t)" "$(<list)"
}

@test "a whole directory packed with tar, and an old cache's plain files, are read" {
	pd-archive -x --buildid-dir cache good.tar.gz
	same "$(tar cf - -C cache . | pd-archive -t)" "$(<list)"
	tar_of "lib/a.so/$A|file|a.so" ".build-id/aa/${A:2}|link|../../lib/a.so/$A" | pd-archive -x
	cmp "$(entry "$A")/elf" a.so
}

@test "the two layers of perf archive --all give up their symbols and their recording" {
	printf 'PERFILE2 and so on' >recorded
	gunzip <good.tar.gz | bzip2 >perf.symbols.tar.bz2
	tar cjf all.tar.bz2 recorded perf.symbols.tar.bz2
	run -0 --separate-stderr pd-archive -t all.tar.bz2
	same "$output" "$(<list)"
	has "$stderr" "contains the recording recorded; extract it with -x -o FILE"
	pd-archive -x all.tar.bz2 -o out.data
	cmp out.data recorded
	same "$(stored)" "aa bb"
}

@test "a module that perf cached in its compression is checked and stored without it" {
	for wrapper in xz gzip zstd cat; do
		"$wrapper" <a.so >module
		tar_of "lib/a.ko.$wrapper/$A/elf|file|module" "lib/b.ko.$wrapper/$B/elf|file|module" >in.tar
		run -3 pd-archive -x --buildid-dir "$wrapper" in.tar
		has "$output" "$B/elf: rejected: it has another build-id"
		same "$(stored "$wrapper")" aa
		cmp "$(entry "$A" "$wrapper")/elf" a.so
	done
}

@test "asking for a recording that is not there fails, and writes no file" {
	run -1 pd-archive -x good.tar.gz -o out.data
	has "$output" "out.data: not written: the archive has no recording"
	[ ! -e out.data ]
}

@test "names with .. and absolute names are refused" {
	local why="has a name that may lead outside the directory"
	refuses "../outside/$A/elf|file|a.so" "$why"
	refuses "lib/../../outside/file|file|a.so" "$why"
	refuses "$PWD/outside/$A/elf|file|a.so" "$why"
	refuses "../outside/folder/|folder|" "$why"
}

@test "links, devices and pipes are refused" {
	refuses "lib/a.so/$A/elf|link|$PWD/outside/file" "is a symbolic link"
	refuses ".build-id/aa/${A:2}|link|../../../outside" "is a symbolic link"
	refuses ".build-id/aa/${A:2}|link|$PWD/outside" "is a symbolic link"
	refuses "lib/a.so/$A/elf|hard|$PWD/outside/file" "is a hard link"
	refuses "lib/a.so/$A/elf|hard|lib/b.so/$B/elf" "is a hard link"
	refuses "lib/a.so/$A/elf|device|" "is a device or a pipe"
	refuses "lib/a.so/$A/elf|fifo|" "is a device or a pipe"
}

@test "files that are not what their names say are refused" {
	head -c 2000 a.so >cut.so
	objcopy -R .note.gnu.build-id a.so anonymous.so 2>/dev/null
	echo "0000000000000000 T _text" >hidden
	refuses "lib/a.so/$A/elf|file|b.so" "has another build-id"
	refuses "lib/a.so/$A/debug|file|anonymous.so" "has no build-id"
	refuses "lib/a.so/$A/elf|file|cut.so" "is truncated"
	refuses "lib/a.so/$A/elf|file|list" "is not an ELF file"
	refuses "lib/a.so/$A/elf|file|/dev/null" "is not an ELF file"
	refuses "[kernel.kallsyms]/$A/kallsyms|file|list" "is not a kernel symbol table"
	refuses "[kernel.kallsyms]/$A/kallsyms|file|hidden" "has no addresses (see kernel.kptr_restrict)"
	refuses ".profile|file|list" "does not belong in a build-id directory"
}

@test "a file is not written through a link that came before it" {
	tar_of "lib|link|$PWD/outside" "lib/$A/elf|file|a.so" >bad.tar
	run -3 pd-archive -x bad.tar
	[ ! -L .debug/lib ]
	cmp "$(entry "$A")/elf" a.so
}

@test "nor through a link that the directory already has" {
	mkdir -p .debug/.build-id/bb
	ln -s "$PWD/outside" .debug/lib
	ln -s "$PWD/outside" "$(entry "$B")"
	tar_of "lib/$A/elf|file|a.so" "opt/$B/elf|file|b.so" | pd-archive -x
	cmp "$(entry "$A")/elf" a.so
	cmp "$(entry "$B")/elf" b.so
}

@test "an archived link cannot lead one id to another's file" {
	pd-archive -x good.tar.gz
	before=$(contents .debug)
	tar_of "x/$B/elf|file|b.so" ".build-id/aa/${A:2}|link|../../x/$B" | pd-archive -x
	same "$(contents .debug)" "$before"
}

@test "a path cannot take the place of another entry's file or link" {
	for path in "lib/a.so/$A/elf" ".build-id/aa/${A:2}" .pd-drafts/0; do
		rm -rf .debug
		tar_of "$path/$B/elf|file|b.so" "lib/a.so/$A/elf|file|a.so" | pd-archive -x
		cmp "$(entry "$A")/elf" a.so
		cmp "$(entry "$B")/elf" b.so
	done
}

@test "a member's name stays on one line in lists and messages" {
	tar_of $'new\nline\e[2J'"/$A/elf|file|a.so" $'bad\n\e[2J|fifo|' >odd.tar
	run -3 --separate-stderr pd-archive -t odd.tar
	same "$output" "$A"' /new\nline\x1b[2J'
	same "$stderr" 'pd-archive: odd.tar: bad\n\x1b[2J: rejected: it is a device or a pipe'
}

@test "modes are not taken over, and a kernel symbol table is private" {
	mkdir -p "in/lib/$A" "in/[kernel.kallsyms]/$B"
	install -m 6777 a.so "in/lib/$A/elf"
	echo "ffffffff81000000 T _text" >"in/[kernel.kallsyms]/$B/kallsyms"
	umask 0
	tar cf - -C in . | pd-archive -x
	same "$(stat -c %a "$(entry "$A")/elf" "$(entry "$B")/kallsyms")" $'644\n600'
}

@test "an absurd size is refused on sight, and nothing is stored" {
	for member in "lib/$B/elf|size|$((1 << 50))" "[kernel.kallsyms]/$B/kallsyms|size|$((1 << 30))"; do
		tar_of "lib/$A/elf|file|a.so" "$member" >bad.tar
		run -1 pd-archive -x bad.tar
		has "$output" "bytes are over the limit of"
		same "$(contents .debug)" ""
	done
}

@test "a small archive that expands into gigabytes is stopped" {
	mkdir -p "in/lib/$A"
	cp a.so "in/lib/$A/elf"
	truncate -s 8G "in/lib/$A/elf"
	tar czf bomb.tar.gz --sparse -C in lib
	run -1 pd-archive -x bomb.tar.gz
	has "$output" "it expands by more than the limit of 10000 times"
	same "$(contents .debug)" ""
}

@test "an entry is replaced by a richer file, and never by a poorer or an equal one" {
	cat a.so list >a-longer.so
	for file in a-stripped.so a.so a-stripped.so a-longer.so; do
		tar_of "$file/$A/elf|file|$file" | pd-archive -x
		cksum <"$(entry "$A")/elf"
	done >seen
	same "$(<seen)" "$(for file in a-stripped.so a.so a.so a.so; do cksum <"$file"; done)"
	same "$(find .debug -type f | wc -l)" 1
}

@test "an entry that no longer matches its id is replaced, and the file it was linked to is left" {
	pd-archive -x good.tar.gz
	cp b.so rebuilt.so
	ln -f rebuilt.so "$(entry "$A")/elf"
	tar_of "lib/$A/elf|file|a-stripped.so" | pd-archive -x
	cmp "$(entry "$A")/elf" a-stripped.so
	cmp rebuilt.so b.so
}

@test "an archive cut anywhere never passes for whole, and gives only whole files" {
	gunzip <good.tar.gz >good.tar
	bzip2 -k good.tar
	for archive in good.tar good.tar.gz good.tar.bz2; do
		size=$(stat -c %s "$archive")
		[[ $archive != *.tar ]] || size=$((size - 512)) # one block of zeros is an end mark too
		for twelfths in {0..12}; do
			length=$((1 + twelfths * (size - 2) / 12))
			head -c "$length" "$archive" >part
			rm -rf .debug
			run pd-archive -x part
			((status == 1 || status == 3)) || fail "$archive cut at $length: status $status"
			[ ! -e "$(entry "$A")" ] || cmp "$(entry "$A")/elf" a.so
			[ ! -e "$(entry "$B")" ] || cmp "$(entry "$B")/elf" b.so
		done
	done
}

@test "the files before a cut are kept" {
	tar_of "lib/$A/elf|file|a.so" "lib/$B/elf|file|b.so" >whole.tar
	head -c -2000 whole.tar >cut.tar
	run -3 pd-archive -x cut.tar
	has "$output" "the archive is truncated; copy it again"
	same "$(stored)" aa
	head -c $((512 + ($(stat -c %s a.so) + 511) / 512 * 512)) whole.tar >between.tar
	run -3 pd-archive -t between.tar
}

@test "a changed byte, which only the checksum can show, keeps the whole archive out" {
	mkdir .debug
	python3 -c 'import gzip, sys
sys.stdout.buffer.write(gzip.compress(gzip.open("good.tar.gz").read(), 0))' >stored.tar.gz
	gunzip <good.tar.gz | bzip2 >good.tar.bz2
	gunzip <good.tar.gz | zstd >good.tar.zst
	gunzip <good.tar.gz | xz >good.tar.xz
	for archive in stored.tar.gz good.tar.{bz2,zst,xz}; do
		flip_byte "$archive" $(($(stat -c %s "$archive") * 2 / 5)) >flipped
		run -1 pd-archive -x flipped
		has "$output" "damaged"
		same "$(contents .debug)" ""
	done
}

@test "empty, foreign and missing inputs each have their message" {
	run -1 pd-archive -x /dev/null
	same "$output" "pd-archive: /dev/null: the input is empty"
	run -1 pd-archive -t a.so
	same "$output" "pd-archive: a.so: this is not a tar archive, or its start is damaged"
	run -1 pd-archive -x absent
	same "$output" "pd-archive: absent: cannot open: No such file or directory"
	run -1 pd-archive -x --buildid-dir list good.tar.gz
	same "$output" "pd-archive: list: cannot use it as the build-id directory: Not a directory"
}
