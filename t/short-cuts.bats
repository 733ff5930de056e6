# Long recordings take short cuts, which must not change a result. `make test-threads` runs this too.
# bats file_tags=slow

setup() {
	load common
	load jobs
	enter_sandbox_for_threads
}

# library NAME [SIZE]: NAME.so, whose code starts at offset 0x1000 with NAME_0 to NAME_255, each of
# SIZE bytes or 1 KiB.
library() {
	awk -v name="$1" -v size="${2:-1024}" 'BEGIN {
		print ".text"
		for (n = 0; n < 256; n++)
			printf ".type %s_%d, @function\n%s_%d: .skip %d\n.size %s_%d, %d\n", name, n, name, n, size, name, n, size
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

@test "a build's thread that is sampled in another process does not keep the mappings of the first" {
	recordings <<-'EOF'
		r = Build()
		for pid in range(2, 702):
		    r.run(pid, "cc", "red", 90)
		r.comm(1000, "cc", time=r.tick())
		r.map(1000, 0x400000, "blue")
		for pid, event, symbol in (1000, 0, "blue_1"), (701, 1, "red_1"), (1000, 0, "[unknown]"):
		    r.sample(0x400400, pid, 1000, time=r.tick(), event=r.events[event])
		    for what in "samples", "period":
		        r.sums[r.events[event].name, "cc", symbol, what] += 1
		r.save("build")
	EOF
	counts 0 build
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

# Makes red.so, and one.data with a sample in its function red_1.
sample_red() {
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
}

@test "a file is searched for once for all the recordings that were made before" {
	sample_red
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

@test "a file that perf has linked into its cache is mapped once, and a copy is compared with it" {
	sample_red
	local entry
	entry=.debug$PWD/red.so/$(id_of red.so)
	mappings() {
		strace -f -qq -e trace=mmap -o calls env ASAN_OPTIONS=detect_leaks=0 pd-hist -s symbol one.data >report
		has "$(<report)" '1  red_1'
		grep -c ", $(stat -c %s red.so), PROT_READ, MAP_SHARED" calls
	}
	mkdir -p "$entry"
	ln red.so "$entry/elf"
	same "$(mappings)" 1
	cp --remove-destination red.so "$entry/elf"
	same "$(mappings)" 2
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

@test "a period that fills an event's total leaves no room for the samples right after it" {
	recordings <<-'EOF'
		r = Build()
		r.events = r.events[:1]
		for pid in range(2, 702):
		    r.run(pid, "cc", "red", 90)
		r.map(701, 0x400000, "red")
		for _ in range(5):
		    r.hit(701, "cc", [USER_MARK, 0x400400], "red_1")
		total = sum(value for key, value in r.sums.items() if key[3] == "period")
		r.hit(701, "cc", [USER_MARK, 0x400400], "red_1", 2**64 - 1 - total)
		for _ in range(20):
		    r.sample(0x400400, 701, time=r.tick())
		r.save("build")
	EOF
	counts 3 build
	has "$(<2.err)" "left out 20 records"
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

# like_crlf STATUS COMMAND...: it reads `lines` as it does with CRLF, which takes no short cut.
like_crlf() {
	sed 's/$/\r/' lines >crlf
	outcome plain "${@:2}" <crlf
	outcome quick "${@:2}" <lines
	same "$(tail -n 1 plain.err)" "status $1"
	cmp plain.out quick.out
	diff plain.err quick.err
}

@test "a line that differs from those before it in any one byte is read for what it is" {
	python3 - >lines <<-'EOF'
		def line(n, path, symbol):
		    return f"sample\t12.3{n:08}\t1\t20\t21\tcycles\t{1000 + n % 9000}\tu\t{0x55aa00000 + n:x}\tapp\t{path}\t{symbol}\t-\t-\t-"

		n = 0
		for path, symbol in ("/usr/bin/app", "-"), ("/" + 90 * "p", "main"), ("/" + 130 * "q", 150 * "s"):
		    model = line(0, path, symbol)
		    for at in range(len(model)):
		        for other in "", "\t", "\n", "-", "/", "7", ":", "`", "a", "g", "A", "k", model[at] * 2:
		            print(*(line(n + i, path, symbol) for i in range(4)), model[:at] + other + model[at + 1:], sep="\n")
		            n += 4
	EOF
	like_crlf 3 pd-cat --format json
	like_crlf 3 pd-cat
	like_crlf 3 pd-filter -c app
	like_crlf 3 pd-hist -s comm,path,symbol,pid,tid,cpu,mode --format tsv
}

@test "lines without stacks get the names of what was mapped then, also when inputs are merged" {
	recordings <<-'EOF'
		for name, pid in ("odd", 3), ("even", 4):
		    r = Build()
		    r.comm(pid, name, exec=True, time=r.tick())
		    for n in range(100000):
		        if n % 1000 in (0, 70):
		            mapped = random.choice(["red", "blue"])
		            r.map(pid, 0x400000, mapped)
		        at = random.randrange(8) * 1024
		        r.hit(pid, name, [USER_MARK, 0x400000 + at], f"{mapped}_{at // 1024}")
		    r.save(name)
	EOF
	for name in odd even; do
		pd-cat $name.data | awk -F '\t' -v OFS='\t' '$1 == "sample" { $13 = $14 = $15 = "-" } 1' >$name.pd
	done
	for merge in --verbose --merge; do
		pd-resolve $merge odd.pd even.pd 2>messages | pd-hist -s comm,symbol --format tsv >report
		same "$(awk 'NR > 1 { print $1, $5, $6, $3, $4 }' report | sort)" "$(sort odd.expected even.expected)"
	done
}

@test "small functions that lie side by side keep their samples, wherever their file is mapped" {
	load symbols
	library small 48
	recordings <<-EOF
		IDS["small"] = "$(id_of small.so)"
		r = Build()
		r.comm(1, "app", exec=True, time=r.tick())
		bases = [0x400000 + high for high in (0, 1 << 48, 1 << 49, 1 << 50, 3 << 50)]
		for base in bases:
		    r.map(1, base, "small", 256 * 48)
		for n in range(80000):
		    base, at = random.choice(bases), random.randrange(256 * 48)
		    r.hit(1, "app", [USER_MARK, base + at, base + 1], f"small_{at // 48}")
		r.save("small")
	EOF
	alike 0 pd-hist --children small.data
	alike 0 pd-flame small.data
	alike 0 pd-cat --format pprof small.data
	pd-hist -s ip,symbol --format tsv small.data | cut -f 1,3- | sort >expected
	pd-hist -s ip,symbol --format tsv 2.out | cut -f 1,3- | sort | cmp expected -
}

@test "pprof has each sample's own address, among more locations than two bytes can number" {
	recordings <<-'EOF'
		r = Build()
		r.comm(1, "app", exec=True, time=r.tick())
		r.map(1, 0x400000, "red")
		r.mmap(1, 0x800080, 0x1000, f"{r.folder}/blue.so", 0x1080, build_id=IDS["blue"], time=r.tick())
		for n in range(70000):
		    at = random.randrange(SIZE) if n % 9 else 0x400080 + random.randrange(0x1000)
		    callers = [0x400008 + 8 * random.randrange(1 + n // 2 % 30000) for _ in range(n % 11)]
		    if n % 7:
		        r.hit(1, "app", [USER_MARK, 0x400000 + at, *callers], "")
		    else:
		        r.hit(1, "app", [KERNEL_MARK, TEXT + at % SIZE, USER_MARK, 0x400000 + at, *callers], "", mode=KERNEL)
		r.save("wide")
	EOF
	alike 0 pd-cat --format pprof wide.data
	pd-cat -b wide.data | pd-cat --format pprof | cmp - 2.out
	pd-hist -s ip,stack_ips,stack --format tsv wide.data | cut -f 1,3- | sort >expected
	pd-hist -s ip,stack_ips,stack --format tsv 2.out | cut -f 1,3- | sort | cmp expected -
}

@test "a flame graph that is written in many parts has every stack, whole or cut down" {
	awk 'BEGIN { for (n = 0; n < 30000; n++) printf "a%d;b%d;c%d %d\n", n % 2, n % 600, n, 1 + n % 5 }' >stacks
	stacks_in() {
		awk '{ sub(/^<metadata class="(frames|stacks)">/, "") }
			/^#[0-9a-f]+ [0-9] / { name[++frames] = $3 }
			/^[0-9]+ [0-9]+ [0-9]+ [0-9]+ [0-9 ]+$/ {
				for (i = 6; i <= NF; i++) path[$5 + i - 5] = path[$5 + i - 6] (i + $5 > 6 ? ";" : "") ($i ? name[$i] : "cut")
				print path[$5 + NF - 5], $1
			}' "$1" | sort
	}
	alike 0 pd-flame stacks
	stacks_in 2.out | cmp - <(sort stacks)
	alike 0 pd-flame --min-width 10% stacks
	same "$(stacks_in 2.out)" $'a0;cut 45000\na1;cut 45000'
}

@test "a table that is written in many parts has its rows in order, in columns that fit them all" {
	awk 'BEGIN {
		for (n = 0; n < 5000; n++) {
			period = n == 2500 ? 3 : n % 7 ? 1 + n % 5 : 1000003 * n + 9
			printf "sample\t-\t-\t-\t-\tcycles\t%.0f\t-\t-\t%s\t-\tf%d\t-\t-\t-\n", period,
				n == 2500 ? "c_the_widest_of_all" : "c", n
		}
	}' | stream >lines
	alike 0 pd-hist -s comm,symbol --format tsv lines
	tail -n +2 2.out | cut -f 4- >found
	grep '^sample' lines | cut -f 7,10,12 | LC_ALL=C sort -k 1,1nr -k 2 | cmp - found
	alike 0 pd-hist -s comm,symbol lines
	same "$(awk '!/^#/ { print index($0, " " $4) }' 2.out | uniq -c | xargs)" '5000 42'
	alike 0 pd-hist -s comm,symbol --format json lines
}

@test "rows that are too long to be written many at a time all come out, in order" {
	awk 'BEGIN { for (n = 1000; n < 2300; n++) printf "f%d;%0*d %d\n", n, n % 700 < 400 ? 7000 : 1, 1, 9999 - n }' >stacks
	alike 0 pd-hist --format folded stacks
	cmp stacks 2.out
	alike 0 pd-hist -s stack --format tsv stacks
	awk 'NR > 1 { print $5, $4 }' 2.out | cmp - stacks
	alike 0 pd-flame stacks
	same "$(grep -c '^<g><title>0*1 ' 2.out)" 1300
}

@test "the samples of CPUs that take turns come in time order, and in the file's order if they tie" {
	fixture <<-'EOF'
		import random
		random.seed(1)
		r = Recording()
		r.event("cpu-clock")
		r.mmap(1, 0x1000, 0x100000, "/app")
		for round in range(24):
		    for cpu in range(1 + round % 6):
		        time = 1 + 10000 * round + random.choice([0, 0, 3000])
		        for n in range(1500):
		            time += random.choice([0, 1, 2, 3, 9])
		            r.sample(0x1000 + 2000 * cpu + n, time=time)
		    r.round()
		r.write("turns.data")
	EOF
	alike 0 pd-cat turns.data
	grep '^sample' 2.out | cut -f 2 | sort -c -n
}

@test "copied stacks of every kind are unwound in lanes as they are one by one" {
	[[ $(uname -m) == x86_64 ]] || skip "only on x86 does the program sample each instruction"
	gcc -O2 -Wl,--build-id -o calls "$ROOT/t/workloads/calls.c"
	./calls copy >in
	fixture <<-'EOF'
		lines = [line.rstrip("\n").split("\t") for line in open("in")]
		copies = [dict(field.split("=") for field in line[15:]) for line in lines if line[0] == "sample"]
		r = Recording()
		r.text(ARCH, "x86_64")
		events = [r.event(f"event{n}", config=n, sample_type=BASIC | CALLCHAIN | REGS_USER | STACK_USER,
		                  regs_user=int(copies[0]["regs"].split(":")[1], 16), stack_user=size)
		          for n, size in enumerate([8192, 8192, 256, 64])]
		for line in lines:
		    if line[0] == "mmap":
		        r.mmap(1, int(line[5], 16), int(line[6], 16), line[10], int(line[7], 16))
		for time, copy in enumerate(8 * copies):
		    event = events[time // (2 * len(copies))]
		    regs = [int(value, 16) for value in copy["regs"].split(":")[2].split(",")]
		    in_kernel = dict(mode=KERNEL, chain=[KERNEL_MARK, 2**64 - 2**30, 2**64 - 2**29]) if time % 5 == 4 else {}
		    r.sample(2**64 - 2**30 if in_kernel else regs[8], time=1 + time, event=event, regs=regs, **in_kernel,
		             stack=bytes.fromhex(copy["ustack"].rstrip("+"))[:event.stack_user])
		r.write("copies.data")
	EOF
	alike 0 pd-hist --symfs / --format folded copies.data
	has "$(<2.out)" 'run;aligned_frame;variable_frame;leaf'
	has "$(<2.err)" 'were truncated by the size of the copy'
	alike 0 pd-hist --symfs / --children -g copies.data
	alike 0 pd-cat --symfs / --format pprof copies.data
}

@test "a build's faulty samples are told of in time order, among very many that are not postponed" {
	recordings <<-'EOF'
		r = Build()
		for pid in range(2, 702):
		    r.run(pid, "cc", "red", 90)
		r.map(701, 0x400000, "red")
		for n in range(3000):
		    if n in (300, 2500):
		        r.sample(0x400400, 701, time=r.tick(), id=99)
		    elif n < 5:
		        r.hit(701, "cc", [USER_MARK, 0x400400], "red_1")
		    else:
		        r.hit(701, "cc", [USER_MARK, 0x100], "[unknown]")
		r.save("build")
	EOF
	counts 3 build
	same "$(grep -o 'offset 0x[0-9a-f]*' 2.err)" "$(grep -o 'offset 0x[0-9a-f]*' plain.err)"
}

@test "a file that recordings know only by its path is searched for once" {
	load symbols
	library red
	library blue
	fixture "$PWD" <<-'EOF'
		for name in "red", "blue":
		    r = Recording()
		    r.event("cpu-clock")
		    r.mmap(1, 0x400000, 0x40000, f"{sys.argv[1]}/{name}.so", offset=0x1000)
		    r.sample(0x400400)
		    r.write(f"{name}.data")
	EOF
	strace -f -qq -e trace=%file -o calls env ASAN_OPTIONS=detect_leaks=0 \
		pd-hist --symfs / -s symbol red.data blue.data red.data red.data >report
	has "$(<report)" '3  red_1'
	has "$(<report)" '1  blue_1'
	same "$(grep -c '/usr/lib/debug/.build-id/' calls)" 2
}
