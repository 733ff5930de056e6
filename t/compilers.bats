# Profiles for llvm-profgen and BOLT, through to programs that were rebuilt with them.
# The program is a PIE linked by lld, whose addresses are not its file offsets.
# bats file_tags=live

ROUNDS=300
FLAGS=(-O2 -g -fdebug-info-for-profiling -fPIE)

# build NAME [FLAG...]
build() {
	clang "${FLAGS[@]}" -pie -fuse-ld=lld -Wl,-q,--build-id "$BATS_FILE_TMPDIR/rare.o" \
		"$ROOT/t/workloads/skewed.c" -o "$@"
}

setup_file() {
	load common
	enter_sandbox
	[[ $(uname -m) == x86_64 ]] || skip "the tracer knows only x86-64"
	type -P clang ld.lld >/dev/null || skip "needs clang and lld"
	clang "${FLAGS[@]}" -c -DOTHER_HALF "$ROOT/t/workloads/skewed.c" -o rare.o
	build app
	"$ROOT/t/tools/record-branches" one.data ./app $ROUNDS stop >answer
	"$ROOT/t/tools/record-branches" two.data ./app $ROUNDS stop >/dev/null
}

setup() {
	load common
	enter_sandbox
	cp "$BATS_FILE_TMPDIR"/{app,answer,*.data*} .
}

needs_tool() {
	TOOL=$(compgen -G "/usr/lib/llvm-*/bin/$1" | head -1) || TOOL=$(type -P "$1") || skip "needs $1"
}

profgen() {
	"$TOOL" --binary app --unsymbolized-profile "$1" --use-offset=0 --format=text -o app.prof
}

address_of() {
	nm -n "$1" | awk -v name="$2" '$3 == name { sub(/^0+/, "", $1); print $1 }'
}

# Prints those of the program's functions that BOLT has put among the hot ones.
hot_functions() {
	nm -n "$1" | awk '$3 == "__hot_end" { exit } $1 >= "0000000000400000" && $3 ~ /^(main|turn|mix|rare)$/ { print $3 }' |
		sort | xargs
}

# plain FILE: the instructions that really ran, each as a sample with no branches.
plain() {
	fixture "$1" "$PWD/app" "$(readelf -n app | awk '/Build ID/ { print $3 }')" \
		"$(readelf -lW app | awk '$1 == "LOAD" && / E / { print $2, $3 }')" <<'PYTHON'
offset, address = (int(word, 16) & -4096 for word in sys.argv[4].split())
r = Recording()
r.event("cpu-clock")
r.mmap(1, 0x7000000 + address, 0x1000, sys.argv[2], offset, build_id=sys.argv[3])
for line in open("one.data.steps"):
    r.sample(0x7000000 + int(line, 16))
r.write(sys.argv[1])
PYTHON
}

@test "ranges cover only instructions that ran, nearly as often as they did" {
	pd-cat --format llvm-profgen --dso app one.data >app.raw
	# One range in 16 lies between two samples.
	python3 - <<'PYTHON'
import collections, re
ran = collections.Counter(int(line, 16) for line in open("one.data.steps"))
ranges = [(int(a, 16), int(b, 16), int(n)) for a, b, n in re.findall(r"(\w+)-(\w+):(\d+)", open("app.raw").read())]
assert all(a in ran and b in ran for a, b, _ in ranges)
for address, times in ran.items():
    covered = sum(n for a, b, n in ranges if a <= address <= b)
    assert covered <= times and (times < 100 or covered > times * 0.8), (hex(address), covered, times)
PYTHON
}

@test "from branches, clang learns the true counts of calls" {
	needs_tool llvm-profgen
	pd-cat --format llvm-profgen --dso app -o app.raw one.data two.data
	profgen app.raw
	grep -qx 'turn:[0-9]*:600' app.prof
	grep -qx 'rare:[0-9]*:6' app.prof
	has "$(<app.prof)" " mix:594"
	# It adds one to each.
	has "$(clang "${FLAGS[@]}" -fprofile-sample-use=app.prof -S -emit-llvm -o - "$ROOT/t/workloads/skewed.c")" \
		'"function_entry_count", i64 601}'
	build better -fprofile-sample-use=app.prof
	same "$(./better $ROUNDS)" "$(<answer)"
}

@test "from a clock's samples, clang learns which way a branch goes" {
	needs_recording
	needs_tool llvm-profgen
	pd-record -q -e cpu-clock -F 10000 -o clock.data ./app 100000000 >long-answer
	pd-cat --format llvm-profgen --dso ./app -o app.raw clock.data
	same "$(awk -F: '{ sum += $2 } END { print sum }' app.raw)" \
		"$(pd-cat -q -F ip --where 'dso == "app"' clock.data | wc -l)"
	profgen app.raw
	build better -fprofile-sample-use=app.prof -Rpass-analysis=sample-profile 2>remarks
	grep -q "skewed.c:$(grep -n 'return mix(value) + 1' "$ROOT/t/workloads/skewed.c" | cut -d: -f1):.*Applied [1-9]" remarks
	same "$(./better 100000000)" "$(<long-answer)"
}

@test "from branches, BOLT makes a program that takes fewer of them" {
	needs_tool llvm-bolt
	pd-cat --format bolt --dso app -o app.branches one.data
	grep -qx "B [0-9a-f]* $(address_of app turn) $ROUNDS 0" app.branches
	grep -q '^B X:0 ' app.branches
	grep -q "^f $(address_of app turn) " app.branches
	run -0 "$TOOL" app -o better -data app.branches --pa -reorder-blocks=ext-tsp -reorder-functions=hfsort -dyno-stats
	[[ $output =~ ' : taken branches (-'[4-9][0-9] ]] || fail "$output"
	same "$(./better $ROUNDS)" "$(<answer)"
	same "$(hot_functions better)" "main mix mix rare turn"
}

@test "from plain samples, BOLT credits the right one of two static functions of one name" {
	needs_tool llvm-bolt
	plain plain.data
	pd-cat --format bolt --dso app -o app.fdata plain.data
	same "$(grep -e no_lbr -e ' mix/. 0 ' -e ' turn 0 ' app.fdata)" \
		$'no_lbr cpu-clock:\n1 mix/1 0 6\n1 turn 0 300\n1 mix/2 0 297'
	grep -v mix/1 app.fdata >hot.fdata
	run -0 "$TOOL" app -o better -data hot.fdata -reorder-blocks=ext-tsp -reorder-functions=hfsort -print-cfg
	local cold hot
	read -r cold hot <<<"$(address_of app mix | xargs)"
	has "$output" "Address     : 0x$hot"
	lacks "$output" "Address     : 0x$cold"
	same "$(./better $ROUNDS)" "$(<answer)"
	same "$(hot_functions better)" "main mix rare turn"
}

@test "every route gives the same profile, and recordings add up" {
	local format input
	plain plain.data
	for format in llvm-profgen bolt; do
		for input in one.data plain.data; do
			pd-cat -q --format $format --dso app $input >direct
			pd-cat $input | pd-cat -q --format $format --dso app | diff direct -
			pd-resolve -q $input | pd-cat -q --format $format --dso app | diff direct -
			pd-cat -b $input | pd-cat -q --format $format --dso app | diff direct -
			pd-cat $input | pd-cat -q -b | pd-cat -q --format $format --dso app | diff direct -
		done
	done
	[[ $(pd-cat -F ip one.data) != "$(pd-cat -F ip two.data)" ]] || skip "load addresses are not random here"
	same "$(pd-cat one.data two.data | pd-cat --format llvm-profgen --dso app)" \
		"$(pd-cat --format llvm-profgen --dso app one.data | awk -F: -v OFS=: 'NF > 1 { $2 *= 2 } 1')"
}

@test "two builds are never mixed, and a path or a build-id picks one" {
	local id
	id=$(readelf -n app | awk '/Build ID/ { print $3 }')
	mkdir other
	build other/app -O1
	"$ROOT/t/tools/record-branches" other.data other/app 20 stop >/dev/null
	run -1 pd-cat --format bolt --dso app -o mixed one.data other.data
	has "$output" "'app' matches more than one build"
	has "$output" "$BATS_FILE_TMPDIR/app ($id, "
	has "$output" "$PWD/other/app ("
	[[ ! -e mixed ]]
	pd-cat --format bolt --dso app one.data >alone
	pd-cat --format bolt --dso "${id:0:8}" other.data one.data | diff alone -
	pd-cat --format bolt --dso ./app one.data other.data | diff alone -
	# Also if one of them is gone.
	rm other/app
	run -1 pd-cat --format bolt --dso app other.data one.data
	has "$output" "more than one build"
	run -1 pd-cat --format bolt --dso app other.data
	has "$output" "was not found; add it with pd-archive"
}

@test "a program that was rebuilt since is said to be" {
	needs_recording
	pd-record -q -e cpu-clock -F 10000 -o clock.data ./app 5000000 >/dev/null
	rm app
	build app -O1
	run -0 pd-cat --format bolt --dso app -o app.fdata clock.data
	has "$output" "$PWD/app: it is no longer the build that ran; use this profile with $HOME/.debug/"
	pd-archive -q --symbols-only -o names.tar.gz clock.data
	pd-archive -q -x --buildid-dir names names.tar.gz
	run -0 pd-cat --format bolt --dso app --buildid-dir names -o app.fdata clock.data
	has "$output" "use this profile with the whole file, as there is no code in names/"
}

@test "choosing by symbol leaves each sample in its own process" {
	fixture "$PWD/app" "$(readelf -n app | awk '/Build ID/ { print $3 }')" \
		"$(readelf -lW app | awk '$1 == "LOAD" && / E / { print $2, $3 }')" "$(address_of app turn)" <<-'EOF'
			offset, address = (int(word, 16) & -4096 for word in sys.argv[3].split())
			r = Recording()
			r.event("cpu-clock")
			for pid in 1, 2:
			    r.mmap(pid, (pid << 24) + address, 0x1000, sys.argv[1], offset, build_id=sys.argv[2])
			for pid in [1, 2] * 5:
			    r.sample((pid << 24) + int(sys.argv[4], 16), pid=pid)
			r.write("turns.data")
		EOF
	run -0 pd-cat --format bolt --dso app --where 'symbol == "turn"' turns.data
	same "$output" $'no_lbr cpu-clock:\n1 turn 0 10'
}

@test "a --dso that matches nothing is told what there is, and bad usage is refused" {
	run -1 pd-cat --format bolt --dso ap one.data
	has "$output" "no sample is in 'ap'; the input has $BATS_FILE_TMPDIR/app ("
	has "$output" libc.so
	run -2 pd-cat --format bolt one.data
	run -2 pd-cat --dso app one.data
	run -2 pd-cat --format bolt --dso app -b one.data
	run -2 pd-cat --format bolt --dso app --dso libc.so.6 one.data
}

@test "one event is used, and branches are not mixed with plain samples" {
	plain plain.data
	pd-cat --format llvm-profgen --dso app one.data >branches
	run -0 pd-cat --format llvm-profgen --dso app -o both plain.data one.data
	has "$output" "choose with --event"
	pd-cat --format llvm-profgen --dso app -e cycles plain.data one.data | diff branches -
	pd-cat plain.data | sed s/cpu-clock/cycles/ >same-event
	run -0 pd-cat --format llvm-profgen --dso app -o both same-event one.data
	has "$output" "left out $(wc -l <one.data.steps) samples that have no branches"
	diff branches both
}

@test "a call stack, or only the calls, are not taken for all that ran, by any route" {
	local kinds
	pd-cat one.data | sed 's/\tbranches=.*//' | pd-cat --format llvm-profgen --dso app >plain
	for kinds in $((1 << 11)) $((1 << 4)); do
		# The attr's branch_sample_type.
		fixture "$kinds" <<'PYTHON'
import struct
data = bytearray(open("one.data", "rb").read())
struct.pack_into("<Q", data, struct.unpack_from("<Q", data, 24)[0] + 72, int(sys.argv[1]))
open("some.data", "wb").write(data)
PYTHON
		run -0 pd-cat --format llvm-profgen --dso app -o out some.data
		has "$output" "they were recorded as a call stack or with a branch filter"
		diff plain out
		pd-cat some.data | pd-cat -q --format llvm-profgen --dso app | diff plain -
		pd-cat some.data | pd-cat -q -b | pd-cat -q --format llvm-profgen --dso app | diff plain -
	done
}

@test "a range that runs backwards or out of its function is left out" {
	plain plain.data
	local turn main
	turn=$((0x7000000 + 0x$(address_of app turn))) main=$((0x7000000 + 0x$(address_of app main)))
	{
		pd-cat plain.data | grep -v '^sample\|^#end'
		printf 'sample|1|-|1|1|cpu-clock|1|u|%x|-|-|-|-|-|-|count=5|branches=%x/%x/M/0,%x/%x/P/0,%x/%x/P/0\n#end\n' \
			$turn $main $turn $turn $((turn + 1)) $main $((turn + 1)) | tabs
	} >missed
	run -0 pd-cat --format bolt --dso app -o out missed
	has "$output" "left out the code after 10 of 15 branches"
	same "$(cut -c1 out | xargs)" "B B B"
	grep -qx "B $(address_of app main) $(address_of app turn) 5 5" out
}

@test "what cannot be placed or read is said" {
	plain plain.data
	pd-hist -q --format lines plain.data >totals
	run -1 pd-cat --format bolt --dso app totals
	has "$output" "give the recording itself"
	pd-resolve -q plain.data | grep -v ^mmap >unmapped
	run -3 pd-cat --format bolt --dso app -o out unmapped plain.data
	has "$output" "left out $(wc -l <one.data.steps) samples: they lack an address or its mmap line"
	pd-cat one.data | sed '0,/branches=/s//&x/' >damaged
	run -3 pd-cat --format bolt --dso app -o out damaged
	has "$output" "the branches of 1 samples are malformed"
	strip app
	pd-cat plain.data | sed -E 's/[0-9a-f]{16,}/-/' >by-path
	run -1 pd-cat --format bolt --dso app --symfs / by-path
	has "$output" "it is stripped"
}

@test "the guide runs" {
	needs_recording
	needs_tool llvm-profgen
	PATH=$PATH:${TOOL%/*}
	needs_tool llvm-bolt
	PATH=$PATH:${TOOL%/*}
	cat "$ROOT/t/workloads/skewed.c" - >app.c <<<'unsigned rare(unsigned value) { return value; }'
	awk '/^```/ { if (is_run) print "./app.new 9; rm app.new"; is_run = $0 == "```sh"; next } is_run' \
		"$ROOT/doc/compilers.md" >commands
	bash -e commands >printed
	same "$(grep -cx "$(./app 9)" printed)" 2
}

@test "plain samples of a library and a fixed-address program are placed as perf2bolt places them" {
	needs_recording
	needs_tool perf2bolt
	local file
	gcc -O2 -shared -fPIC -Dmain=run -Wl,--build-id -o libskewed.so "$BATS_FILE_TMPDIR/rare.o" "$ROOT/t/workloads/skewed.c"
	gcc -O2 -no-pie -Wl,--build-id -o fixed "$BATS_FILE_TMPDIR/rare.o" "$ROOT/t/workloads/skewed.c"
	echo 'int run(int, char **); int main(int argc, char **argv) { return run(argc, argv); }' |
		gcc -xc -o user - -L. -lskewed -Wl,-rpath,"$PWD"
	perf_record -e cpu-clock -o clock.data sh -c './fixed 5000000; ./user 5000000' >/dev/null
	for file in fixed libskewed.so; do
		"$TOOL" -nl -p clock.data -o theirs $file >/dev/null
		pd-cat -q --format bolt --dso $file -o ours clock.data
		grep -q '^1 mix/2 ' ours
		diff <(grep '^1 \(turn \|mix/\)' theirs | sed 's|/skewed.c/1|/2|' | sort) <(grep '^1 \(turn \|mix/\)' ours | sort)
	done
}
