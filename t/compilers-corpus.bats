# Profiles for compilers, from branches that real processors recorded. See corpus.bats.
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
	[[ -d ${PD_CORPUS:-} ]] || skip "PD_CORPUS names no folder of recordings"
}

# stand_in RECORDING NAME: the corpus has no programs, so this puts one with that file's build-id
# under ./root. All of it is code, at addresses 0x10000000 above its offsets. Prints its path.
stand_in() {
	local id path
	read -r id path < <(pd-buildids "$1" | grep "/$2\$")
	mkdir -p "root${path%/*}"
	fixture "root$path" "$id" <<'PYTHON'
import struct
note = struct.pack("<III4s", 4, 20, 3, b"GNU") + bytes.fromhex(sys.argv[2])
with open(sys.argv[1], "wb") as file:
    file.write(struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 3, 62, 1, 0, 64, 0, 0, 64, 56, 2, 64, 0, 0))
    file.write(struct.pack("<IIQQQQQQ", 1, 5, 0, 1 << 28, 0, 1 << 27, 1 << 27, 4096))
    file.write(struct.pack("<IIQQQQQQ", 4, 4, 176, (1 << 28) + 176, 0, len(note), len(note), 4) + note)
    file.truncate(1 << 27)
PYTHON
	echo "$path"
}

# agrees RECORDING NAME [OPTION...]: the branches within the file, and their mispredictions, are perf's.
agrees() {
	local recording=$PD_CORPUS/$1.data path
	path=$(stand_in "$recording" "$2")
	perf script -f -i "$recording" -F brstackoff,dso 2>/dev/null | python3 -c '
import collections, re, sys
taken, missed = collections.Counter(), collections.Counter()
for a, b, how in re.findall(r"0x(\w+)\({0}\)/0x(\w+)\({0}\)/(.)".format(re.escape(sys.argv[1])), sys.stdin.read()):
    pair = int(a, 16) + (1 << 28), int(b, 16) + (1 << 28)
    taken[pair] += 1
    missed[pair] += how == "M"
for pair in sorted(taken):
    print("B %x %x" % pair, taken[pair], missed[pair])' "$path" >expected
	[[ -s expected ]]
	pd-cat --format bolt --dso "$2" --symfs root "${@:3}" "$recording" | grep '^B [^X]*$' | diff expected -
}

@test "branches from an Intel processor are counted as perf counts them" {
	agrees lbr-4.14 ld-2.23.so
	# This kernel's mapping covers every address, so perf gives it a kernel sample's user branches.
	agrees raw-callgraph-branch-3.4 chrome --where 'mode == "u"'
}

@test "a file that is not here is asked for, and the kernel's too" {
	run -1 pd-cat --format bolt --dso ld-2.23.so "$PD_CORPUS/lbr-4.14.data"
	has "$output" "build a3f83cd3799ef4149d3763cee54dd18b967b7ddb was not found"
	run -1 pd-cat --format llvm-profgen --dso '[kernel.kallsyms]' "$PD_CORPUS/branch-spec-amd.data"
	has "$output" "its samples cannot be mapped to addresses in the file"
}
