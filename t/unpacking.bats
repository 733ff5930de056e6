# Other threads decompress the records of `perf record -z` ahead of the reader. That must not change
# a result. `make test-threads` runs this too.
# bats file_tags=slow

setup() {
	load common
	load jobs
	enter_sandbox_for_threads
}

# recordings <PYTHON: `packed` makes a recording whose samples have the periods 1, 2, 3...
recordings() {
	cat - /dev/fd/5 5<&0 <<-'EOF' | fixture
		import subprocess
		COMPRESSED_FEATURE, COMPRESSED, AUXTRACE = 27, 81, 71
		FRAME_HEADER_SIZE = 6

		def open_stream(records):
		    """As a recorder leaves it: no block is marked as the last."""
		    stream = bytearray(subprocess.check_output(["zstd", "--no-check"], input=b"".join(records)))
		    at = FRAME_HEADER_SIZE
		    while not stream[at] & 1:
		        at += 3 + (int.from_bytes(stream[at:at + 3], "little") >> 3)
		    stream[at] &= ~1
		    return bytes(stream)

		def packed(comm, samples, piece=5000, order="<", depth=1, between=lambda r, number: None):
		    r = Recording(order)
		    r.event("cycles", sample_type=BASIC | CALLCHAIN)
		    r.features[COMPRESSED_FEATURE] = r.pack("5I", 0, 1, 1, 0, 1 << 20)
		    r.comm(1, comm)
		    for n in range(1, samples + 1):
		        r.sample(n * 0x9e3779b1, time=n, period=n, chain=depth * [0x1000])
		    stream = open_stream(r.records)
		    r.records = []
		    for number, at in enumerate(range(0, len(stream), piece)):
		        r.raw(COMPRESSED, stream[at:at + piece])
		        r.round()
		        between(r, number)
		    return r
	EOF
}

totals() {
	pd-hist -q -s comm --format tsv "$@" | awk 'NR > 1 { print $5, $3, $4 }' | sort
}

@test "every sample of a long compressed file comes once, whatever lies between its records" {
	recordings <<-'EOF'
		def between(r, number):
		    decoy = r.framed(COMPRESSED, b"not zstd")
		    if number % 50 == 20:
		        r.raw(AUXTRACE, r.words([len(decoy), 0, 0, 0, 0]), payload=decoy)
		    if number == 90:
		        r.records += 40 * [r.framed(69, bytes(60000))]
		packed("long", 100000, between=between).write("long.data")
		packed("long", 100000, order=">").write("swapped.data")
		packed("deep", 2000, piece=60000, depth=1000).write("deep.data")
	EOF
	for jobs in 1 3; do
		pd-cat -q -j "$jobs" -F period long.data | cmp - <(seq 100000)
		pd-cat -j "$jobs" -F period swapped.data | cmp - <(seq 100000)
		pd-cat -j "$jobs" -F period deep.data | cmp - <(seq 2000)
	done
}

@test "damage to a compressed file is met at the same place by any number of threads" {
	recordings <<-'EOF'
		r = packed("app", 100000)
		r.write("whole.data")
		r.records[200] = r.framed(COMPRESSED, 40000 * b"\xff")
		r.write("corrupt.data")
		r.records[200] = r.framed(83, r.words([1000]))
		r.write("overrun.data")
	EOF
	head -c 500000 whole.data >cut.data
	alike 3 pd-cat corrupt.data
	has "$(<2.err)" 'cannot decompress'
	alike 3 pd-cat overrun.data
	has "$(<2.err)" 'compressed data overruns its record'
	alike 3 pd-cat cut.data
	has "$(<2.err)" 'record needs'
}

@test "a compressed stream that is cut short is partial, even if no record in it is split" {
	recordings <<-'EOF'
		r = packed("app", 0)
		r.records = []
		for n in range(1, 5001):
		    r.sample(n * 0x9e3779b1, time=n, period=n, chain=[0x1000])
		assert len(r.records[0]) == 64  # so a block holds 2048 whole records
		stream = open_stream(r.records)
		second = FRAME_HEADER_SIZE + 3 + (int.from_bytes(stream[6:9], "little") >> 3)
		ends = dict(between=second, header=second + 1, bare=second + 3, early=second + 100,
		            late=len(stream) - 1, whole=len(stream))
		for name, end in ends.items():
		    r.records = [r.framed(COMPRESSED, stream[:end])]
		    r.write(f"{name}.data")
	EOF
	for name in header bare early late; do
		alike 3 pd-cat -F period "$name.data"
		has "$(<2.err)" 'the compressed data is cut short'
	done
	cmp 2.out <(seq 4096)
	alike 0 pd-cat between.data
	alike 3 pd-hist -s comm whole.data early.data whole.data whole.data whole.data whole.data
	same "$(grep 'cut short' 7.err | cut -d: -f2)" ' early.data'
}

@test "a recording that was joined on with cat is read after one whose compressed data is damaged" {
	recordings <<-'EOF'
		packed("whole", 100).write("whole.data")
		packed("whole", 100).write("whole.pipe", True)
		r = packed("cut", 100)
		r.records[0] = r.framed(COMPRESSED, r.records[0][8:-20])
		r.write("cut.data")
		r.write("cut.pipe", True)
		r.records[0] = r.framed(COMPRESSED, b"not zstd")
		r.write("corrupt.data")
	EOF
	for first in cut.data cut.pipe corrupt.data; do
		cat "$first" "whole.${first#*.}" >both
		alike 3 pd-cat -F period both
		cmp 2.out <(seq 100)
		same "$(grep -c offset 2.err)" 1
	done
}

@test "many compressed inputs each give their own samples, among inputs of other kinds" {
	recordings <<-'EOF'
		for n in range(1, 10):
		    packed(f"small{n}", 100 * n).write(f"{n}.data")
		packed("deep", 2000, depth=1000).write("deep.data")
		packed("swapped", 100, order=">").write("swapped.data")
		packed("piped", 100).write("piped.data", True)
		r = packed("corrupt", 100)
		r.records[0] = r.framed(COMPRESSED, b"not zstd")
		r.write("corrupt.data")
	EOF
	pd-cat 1.data >lines
	local -a inputs=({1,2,deep,3,swapped,piped,4}.data lines {5..9}.data deep.data)
	local expected
	expected=$(
		printf '%s\n' 'deep 4000 4002000' 'piped 100 5050' 'small1 200 10100'
		for n in {2..9}; do echo "small$n $((100 * n)) $((50 * n * (100 * n + 1)))"; done
		echo 'swapped 100 5050'
	)
	same "$(totals -j 1 "${inputs[@]}")" "$expected"
	same "$(totals -j 3 "${inputs[@]}")" "$expected"
	alike 1 pd-hist -s comm 1.data corrupt.data 2.data missing.data 3.data 4.data
	has "$(<2.err)" 'corrupt.data: offset 0x'
}

@test "an input that is replaced while earlier ones are read gives its new samples" {
	recordings <<-'EOF'
		for name in "one", "old", "new":
		    packed(name, 100).write(f"{name}.data")
	EOF
	mkfifo fifo
	totals -j 2 one.data fifo old.data >found 3>&- &
	{
		pd-cat one.data
		cp new.data old.data
	} >fifo
	wait $!
	same "$(<found)" $'new 100 5050\none 200 10100'
}
