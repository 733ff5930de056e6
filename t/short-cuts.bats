# Long recordings take short cuts, which must not change a result. `make test-threads` runs this too.
# bats file_tags=slow

setup() {
	load common
	load jobs
	enter_sandbox
	export TSAN_OPTIONS=exitcode=99
	unset PD_JOBS
}

# library NAME: NAME.so, whose code starts at offset 0x1000 with NAME_0 to NAME_255, of 1 KiB each.
library() {
	awk -v name="$1" 'BEGIN {
		print ".text"
		for (n = 0; n < 256; n++)
			printf ".type %s_%d, @function\n%s_%d: .skip 1024\n.size %s_%d, 1024\n", name, n, name, n, name, n
	}' >"$1.s"
	gcc -shared -nostdlib -Wl,--build-id,-z,separate-code,-z,max-page-size=4096 -o "$1.so" "$1.s"
}

# recordings <PYTHON: `run` adds a short process, and `save` writes FILE.data and FILE.expected.
recordings() {
	load symbols
	library red
	library blue
	awk 'BEGIN { for (n = 0; n < 256; n++) printf "ffffffff81%06x T %s\n", 1024 * n, n ? "kernel_" n : "_text" }' >kallsyms
	cache kallsyms kallsyms "$(printf 'ab%.0s' {1..20})"
	cat - /dev/fd/5 5<&0 <<-'EOF' | fixture "$(id_of red.so)" "$(id_of blue.so)"
		import collections, os, random
		random.seed(1)
		TEXT, SIZE, IDS = 0xFFFFFFFF81000000, 0x40000, dict(red=sys.argv[1], blue=sys.argv[2])

		class Build(Recording):
		    def __init__(self, kernel=20 * "ab"):
		        super().__init__()
		        for n, name in enumerate(["cpu-clock", "page-faults"]):
		            self.event(name, ids=[n + 1], config=n, sample_type=BASIC | CALLCHAIN)
		        self.mmap(-1, TEXT, 0x1000000, "[kernel.kallsyms]_text", TEXT, KERNEL, build_id=kernel)
		        self.folder = os.getcwd()
		        self.sums, self.time, self.has_kernel = collections.Counter(), 0, kernel == 20 * "ab"

		    def tick(self):
		        self.time += 1
		        return self.time

		    def map(self, pid, base, name, size=SIZE):
		        self.mmap(pid, base, size, f"{self.folder}/{name}.so", 0x1000,
		                  build_id=IDS.get(name, 20 * "cd"), time=self.tick())

		    def hit(self, pid, comm, chain, symbol, period=3, mode=USER):
		        event = random.choice(self.events)
		        self.sample(chain[1], pid, time=self.tick(), period=period, mode=mode, event=event, chain=chain)
		        self.sums[event.name, comm, symbol, "samples"] += 1
		        self.sums[event.name, comm, symbol, "period"] += period

		    def run(self, pid, comm, name, samples, base=0x400000, size=SIZE, period=3, step=1):
		        self.comm(pid, comm, exec=True, time=self.tick())
		        self.map(pid, base, name, size)
		        for n in range(samples):
		            at = random.randrange(0, SIZE, step)
		            callers = [base + random.randrange(8, SIZE, 0x8000) for _ in range(n % 5)]
		            if n % 4:
		                symbol = f"{name}_{at // 1024}" if name in IDS else "[unknown]"
		                self.hit(pid, comm, [USER_MARK, base + at, *callers], symbol, period)
		            else:
		                at = max(at, 1024)
		                symbol = f"kernel_{at // 1024}" if self.has_kernel else "[unknown]"
		                self.hit(pid, comm, [KERNEL_MARK, TEXT + at, TEXT + 2048, USER_MARK, base + 1024, *callers],
		                         symbol, period, KERNEL)
		        self.exit(pid, time=self.tick())
		        self.round()

		    def save(self, name, as_pipe=False):
		        self.write(name + ".data", as_pipe)
		        assert os.path.getsize(name + ".data") > 5 << 20
		        with open(name + ".expected", "w") as expected:
		            for key in {key[:3] for key in self.sums}:
		                print(*key, *(self.sums[key + (what,)] for what in ("samples", "period")), file=expected)
	EOF
}

# counts STATUS NAME...: the report on those recordings is what was put in them.
counts() {
	local -a names=("${@:2}")
	alike "$1" pd-hist -v -s comm,symbol --format tsv "${names[@]/%/.data}"
	same "$(awk 'NR > 1 { print $1, $5, $6, $3, $4 }' 2.out | sort)" "$(sort "${names[@]/%/.expected}")"
}

@test "a build's samples get the names of what each process had mapped then" {
	recordings <<-'EOF'
		r = Build()
		for pid in range(2, 2802):
		    r.run(pid, f"cc{pid % 3}", ["red", "blue", "gone"][pid % 7 % 3], 90, base=0x400000 * (1 + pid % 5),
		          period=2**33 if pid % 100 == 0 else pid)
		    r.map(pid, 0x400000, "blue")
		    r.hit(pid, f"cc{pid % 3}", [USER_MARK, 0x400000 + 5000], "blue_4")
		    r.hit(pid, f"cc{pid % 3}", [USER_MARK, 0x100], "[unknown]")
		r.save("build")
	EOF
	counts 0 build
	has "$(<2.err)" gone.so
	alike 0 pd-hist -v -e page-faults -s dso,symbol build.data
}

@test "a build with very many commands, files and sizes of mappings loses no sample" {
	recordings <<-'EOF'
		r = Build()
		for n in range(2, 15002):
		    if n > 9000:
		        r.folder = f"/gone/{n}"
		    r.run(2, f"cc{n if n < 3000 else 0}", random.choice(["red", "blue"]), 2, size=SIZE + 4096 * n)
		r.save("build")
	EOF
	cache red.so
	cache blue.so
	counts 0 build
}

@test "the samples of a truncated build are named by its own kernel, and not by the next one's" {
	recordings <<-'EOF'
		for name, kernel in ("red", 20 * "ab"), ("blue", 20 * "ef"):
		    r = Build(kernel)
		    for pid in range(2, 702):
		        r.run(pid, name, name, 90)
		    r.save(name, as_pipe=True)
	EOF
	printf '\11\0\0\0\0\0\100\0' >>red.data
	counts 3 red blue
	counts 3 blue red
}

@test "callers at one address get the names of their own process, command and input" {
	recordings <<-'EOF'
		for name, order in ("first", ["red", "blue"]), ("second", ["blue", "red"]):
		    r = Build()
		    for pid in range(2, 6):
		        r.run(pid, "cc", order[pid % 2], 12000, step=2048)
		        r.comm(pid, "renamed", time=r.tick())
		        for n in range(3000):
		            chain = [USER_MARK, 0x400400] + [[], [USER_MARK], [KERNEL_MARK, TEXT + 4096]][n % 3] + [0x408008]
		            r.hit(pid, "renamed", chain, order[pid % 2] + "_1")
		    r.save(name)
	EOF
	local -a inputs=(first.data second.data)
	alike 0 pd-hist --format folded -e cpu-clock "${inputs[@]}"
	same "$(awk '/red_/ && /blue_/' 2.out)" ""
	has "$(<2.out)" 'cc;blue_1;kernel_1;kernel_2 '
	alike 0 pd-hist --children "${inputs[@]}"
	alike 0 pd-hist --children -g --call-graph callee "${inputs[@]}"
	alike 0 pd-hist -g "${inputs[@]}"
	alike 0 pd-flame "${inputs[@]}"
	alike 0 pd-cat --format pprof "${inputs[@]}"
}

@test "pprof labels each sample with its own file, among very many mappings and deep stacks" {
	recordings <<-'EOF'
		r = Build()
		r.comm(1, "app", exec=True, time=r.tick())
		for n in range(100):
		    r.map(1, (n + 1) << 24, ["red", "blue"][n % 2])
		for _ in range(20000):
		    n = random.randrange(100)
		    callers = [(1 << 24) + 1024 * random.randrange(256) + 8 for _ in range(80)]
		    r.hit(1, "app", [USER_MARK, ((n + 1) << 24) + 1024] + callers, ["red_1", "blue_1"][n % 2])
		r.save("many")
	EOF
	alike 0 pd-cat --format pprof many.data
	same "$(pd-hist -s symbol,buildid --format tsv 2.out | cut -f 1,3-)" \
		"$(pd-hist -s symbol,buildid --format tsv many.data | cut -f 1,3-)"
}

@test "bytes in a sample that look like records are not taken for records" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cpu-clock", ids=[1], sample_type=BASIC | RAW)
		for time in range(1, 101):
		    r.sample(0x1000, pid=2, time=time)
		decoys = bytes(4) + b"".join(r.records)
		r.records.clear()
		for time in range(1, 2001):
		    r.sample(0x1000, pid=1, time=time, raw=decoys)
		r.write("decoys.data")
	EOF
	alike 0 pd-hist -q -s pid --format tsv decoys.data
	same "$(tail -n +2 2.out | cut -f 3,5)" $'2000\t1'
}

@test "a file is searched for once for all the recordings that were made before" {
	load symbols
	library red
	fixture "$PWD/red.so" "$(id_of red.so)" <<-'EOF'
		r = Recording()
		r.event("cpu-clock")
		r.build_id(sys.argv[2], sys.argv[1])
		r.mmap(1, 0x400000, 0x40000, sys.argv[1], offset=0x1000)
		r.sample(0x400400)
		r.write("one.data")
	EOF
	searches() {
		strace -f -qq -e trace=%file -o calls env ASAN_OPTIONS=detect_leaks=0 pd-hist -s symbol one.data{,,} >report
		has "$(<report)" '3  red_1'
		grep -c '/usr/lib/debug/.build-id/' calls
	}
	touch -d '-1 minute' one.data
	same "$(searches)" 1
	touch -d '+1 minute' one.data
	same "$(searches)" 3
}

@test "a period that fills an event's total does not push out the samples before it" {
	recordings <<-'EOF'
		r = Build()
		for pid in range(2, 702):
		    r.run(pid, "cc", "red", 90)
		r.sample(0x400400, 701, time=r.tick(), period=2**64 - 1000)
		r.save("build")
	EOF
	counts 3 build
	has "$(<2.err)" "left out 1 records"
}

@test "a file that is overwritten after its last sample keeps its names" {
	recordings <<-'EOF'
		r = Build()
		for pid in range(2, 702):
		    r.run(pid, "cc", "red" if pid < 100 else "blue", 90)
		r.save("build")
	EOF
	# The first search for blue.so stops the report, which by then has read red.so.
	strace -f -qq -o calls -P "$PWD/blue.so" -e trace=openat -e inject=openat:signal=STOP:when=1 \
		env ASAN_OPTIONS=detect_leaks=0 pd-hist -j 1 --strict -s comm,symbol --format tsv build.data >report &
	local tracer=$!
	eventually grep -q 'stopped by SIGSTOP' calls
	: >red.so
	kill -CONT "$(awk '/stopped by/ { print $1; exit }' calls)"
	wait "$tracer"
	same "$(awk 'NR > 1 { print $1, $5, $6, $3, $4 }' report | sort)" "$(sort build.expected)"
}
