# Cut, killed and corrupt recordings give all that is whole, a message and status 3.

setup() {
	load common
	enter_sandbox
}

# ten [PYTHON]: ten samples of 48 bytes, whose periods are 1 to 10, as in.data and in.pipe.
ten() {
	fixture "${1:-}" <<-'EOF'
		r = Recording()
		r.event("cycles")
		for time in range(1, 11):
		    r.sample(1, time=time, period=time)
		exec(sys.argv[1])
		r.write("in.pipe", pipe=True)
		r.write("killed.data", killed=True)
		r.write("in.data")
	EOF
}

DATA=$((104 + 8 + 144))

@test "a file cut inside a record gives the records before it, and the offset" {
	ten
	head -c $((DATA + 3 * 48 + 12)) in.data >cut.data
	run -3 --separate-stderr pd-cat -F period cut.data
	same "$output" "$(seq 3)"
	same "$stderr" "pd-cat: cut.data: offset 0x190: record needs 48 bytes, 12 remain"
}

@test "a file cut between records, or among its features, is partial too" {
	ten
	head -c $((DATA + 3 * 48)) in.data >cut.data
	run -3 pd-cat -F period cut.data
	has "$output" "offset 0x190: the file is truncated: its records should end at 0x2e0"
	head -c -5 in.data >cut.data
	run -3 --separate-stderr pd-cat -F period cut.data
	same "$output" "$(seq 10)"
	has "$stderr" "the file ends without its features"
}

@test "a killed recorder's file gives every record" {
	ten
	run -3 --separate-stderr pd-cat -F period killed.data
	same "$output" "$(seq 10)"
	has "$stderr" "killed.data: offset 0x30: the header gives no data size, so the recorder was killed"
}

@test "the status of a cut reaches the end of a pipeline, through either form" {
	ten
	for middle in 'pd-cat' 'pd-cat -b' 'pd-resolve -b | pd-cat | pd-cat -b' 'pd-cat | pd-resolve | pd-filter'; do
		run -3 --separate-stderr bash -c "<killed.data $middle | pd-hist --format tsv -s comm"
		same "${lines[1]}" $'cpu-clock:HG\t100.00\t10\t55\t:1'
	done
}

# bats test_tags=slow
@test "cut gzip and zstd give what they hold" {
	ten 'r.records *= 20000'
	for wrap in gzip zstd; do
		$wrap <in.pipe | head -c -20 >cut.data
		run -3 --separate-stderr pd-cat --info cut.data
		has "$stderr" "cannot decompress"
		(($(awk '$1 == "samples" { print $2 }' <<<"$output") > 100000))
	done
}

@test "a record that is malformed is skipped, and the rest is read" {
	ten 'r.raw(9, bytes(8)); r.raw(10, bytes(8)); r.raw(64, bytes(8)); r.raw(0, bytes(8)); r.sample(1, time=11, period=11)'
	run -3 --separate-stderr pd-cat -F period in.data
	same "$output" "$(seq 11)"
	has "$stderr" "offset 0x2e0: a sample is shorter than its event requires"
	for type in 10 64 0; do
		has "$stderr" "a record of type $type is malformed"
	done
}

@test "records that would lie inside the header are refused" {
	ten
	dd if=/dev/zero of=in.data bs=8 seek=5 count=1 conv=notrunc status=none
	run -3 pd-cat in.data
	has "$output" "offset 0x28: the data offset points inside the header"
}

@test "a recording joined to a damaged one is still read" {
	ten 'r.raw(9, bytes(8))'
	run -3 --separate-stderr pd-cat -F period < <(cat in.data in.pipe in.data)
	same "$output" "$(seq 10; seq 10; seq 10)"
}

@test "a record of size zero stops the reading" {
	ten 'r.records[4] = bytes(48)'
	run -3 --separate-stderr pd-cat -F period in.data
	same "$output" "$(seq 4)"
	has "$stderr" "offset 0x1c0: a record's size is 0"
}

@test "a sample with an unknown id is counted, and given to no event" {
	ten 'r.event("misses"); [r.sample(1, id=99, time=20) for _ in range(12)]'
	run -3 --separate-stderr pd-cat -F period in.data
	same "$output" "$(seq 10)"
	has "$stderr" "a sample has an id that belongs to no event"
	has "$stderr" "12 invalid records in total"
}

@test "a count that overruns its record allocates nothing" {
	ten 'r.events[0].sample_type |= CALLCHAIN; r.records = []; r.raw(9, r.words([1] * 5 + [2**61]))'
	run -3 pd-resolve in.data
	has "$output" "a sample is shorter than its event requires"
}

@test "lost samples are reported with their share, and once" {
	# The recorder's closing total of 30 repeats the 10 that the ring told of.
	ten 'r.lost(10, time=5); r.sideband(13, r.words([30])); r.sideband(13, r.words([7]), 0x8000, time=6)'
	for route in 'pd-cat -q' 'pd-cat -q -b' 'pd-cat -q | pd-cat -q -b'; do
		run -0 bash -c "<in.data $route | pd-cat -F period"
		has "$output" "the kernel lost 30 samples (75.00% of all); record with larger rings"
	done
}

@test "throttling is reported with its share" {
	ten 'r.sample(1, time=101); [r.sideband(kind, r.words([at, 1, 1]), time=at) for kind, at in ((5, 20), (6, 45))]'
	for route in 'pd-cat -q' 'pd-cat -q -b' 'pd-cat -q | pd-cat -q -b'; do
		run -0 bash -c "<in.data $route | pd-cat -F period"
		same "$(grep -c 'throttled sampling 1 time, for about 25.00% of the recording' <<<"$output")" 1
	done
}

# bats test_tags=slow
@test "too many events are refused" {
	ten 'r.names = False; [r.event("") for _ in range(65536)]'
	for file in in.data in.pipe; do
		run -1 pd-cat $file
		has "$output" "more events than the limit of 65536"
	done
}

# bats test_tags=slow
@test "a decompression bomb is refused" {
	{ stream </dev/null && python3 -c 'for _ in range(250): print("#" * 4000000)'; } | zstd >bomb
	run -3 pd-cat bomb
	has "$output" "cannot decompress: it expands"
}

@test "names that belong to another sample are not believed" {
	stream <<-'EOF' | pd-cat -b >carried.pipe
		sample|1|0|7|7|cycles|1|u|1010|app|/bin/app|first|-|-|-
		sample|2|0|7|7|cycles|1|u|1020|app|/bin/app|second|-|-|-
	EOF
	fixture <<-'EOF'
		data = open("carried.pipe", "rb").read()
		open("edited.pipe", "wb").write(data.replace(struct.pack("Q", 0x1020), struct.pack("Q", 0x1030)))
	EOF
	run -3 --separate-stderr pd-cat -F ip,symbol edited.pipe
	same "$output" $'1010\tfirst\n1030\t[unknown]'
	has "$stderr" "a sample does not match the symbols that pd stored with it"
}

@test "stored fields that no line could hold are not believed, and the sample is kept" {
	stream <<<'sample|1|0|7|7|cycles|1|u|1010|app|/bin/app|f|-|-|-|a=1|colour=red' | pd-cat -b >carried.pipe
	for field in colour-red ustack=red regs=green count=9999 srcline=ab; do
		sed "s/colour=red/$field/" carried.pipe >edited.pipe
		run -3 --separate-stderr pd-cat -o lines edited.pipe
		has "$stderr" "a sample does not match the fields that pd stored with it"
		same "$(grep ^sample lines | cut -f 9,12-)" $'1010\tf\t-\t-\t-'
	done
	sed "s/colour=red/counter=42/" carried.pipe >edited.pipe
	same "$(pd-cat -F counter edited.pipe)" 42
}

# bats test_tags=slow
@test "a cut at any byte gives all the samples before it, and no others" {
	ten 'r.records = []; [r.round() if n == 5 else r.sample(1, time=n * 7 % 11, period=1 << n) for n in range(1, 11)]'
	pd-cat -b -o ours.data in.data
	pd-resolve -q -b in.data | cat >ours.pipe
	pd-cat in.data >ours.pd
	"$ROOT/t/tools/cut-everywhere" in.data in.pipe ours.data ours.pipe ours.pd
}
