# pd-record's uprobes, return probes and USDT probes.
# bats file_tags=live

load record

setup_file() {
	enter_sandbox
	needs_root
	[[ -d /sys/bus/event_source/devices/uprobe ]] || skip "needs a kernel with uprobes"
	workload probed -D_SDT_HAS_SEMAPHORES
}

setup() {
	enter_sandbox
	cp "$BATS_FILE_TMPDIR/probed" .
}

teardown() {
	kill_background
}

# tally FIELDS FILE: how many samples have each value.
tally() {
	pd-cat -F "$1" "$2" | grep -v '^#' | sort | uniq -c | awk '{ $1 = $1; print }'
}

is_waiting() {
	[[ $(readlink "/proc/$1/exe") == */probed ]]
}

# Starts ./probed 5, which waits for a byte on descriptor 7.
start_waiting() {
	mkfifo go
	exec 7<>go
	background sh -c 'exec ./probed 5 wait <go'
	waiting=$!
	eventually is_waiting "$waiting"
}

@test "every call in threads and children is sampled, under the name given, and both perfs agree" {
	pd-record -q -F 10 -o p.data -e uprobe:./probed:outer,uretprobe:./probed:outer -- ./probed 20
	same "$(tally event,symbol p.data)" "60 uprobe:./probed:outer outer
60 uretprobe:./probed:outer work"
	for reader in perf ${NEWEST_PERF-}; do
		same "$("$reader" script -i p.data -F event,ip,sym | grep -c 'uprobe:./probed:outer: .* outer$')" 60
	done
}

@test "a process that is not the target is left out, unless whole CPUs are" {
	start_waiting
	pd-record -q -o p.data -e uprobe:probed:outer -- sh -c "echo >go; ./probed 2
		while grep -qs '^State:.[^Z]' /proc/$waiting/status; do sleep 0.02; done"
	same "$(tally symbol p.data)" "6 outer"
	pd-record -q -a -o all.data -e uprobe:probed:outer -- ./probed 3
	same "$(tally symbol all.data)" "9 outer"
}

@test "-p follows new threads and children and ends with them, and -t and --no-inherit do not" {
	for target in "-p 15" "-t 5"; do
		rm -f go
		start_waiting
		pd-record -q -o p.data -e uprobe:probed:outer "${target% *}" "$waiting" -- sh -c 'echo >go; exec sleep 50'
		same "$(tally symbol p.data)" "${target#* } outer"
	done
	pd-record -q -o p.data -e uprobe:probed:outer --no-inherit -- ./probed 4
	same "$(tally symbol p.data)" "4 outer"
}

@test "a USDT probe fires at every site, as its semaphore is set" {
	pd-record -q -o p.data -e usdt:./probed:shop:sale -- ./probed 4
	same "$(tally ip p.data | cut -d ' ' -f 1 | xargs)" "12 12"
}

@test "stacks pass through functions that have a return probe" {
	for kind in fp dwarf; do
		pd-record -q --call-graph $kind -o p.data -e uprobe:probed:outer,uretprobe:probed:outer \
			-e uprobe:probed:inner --no-inherit -- ./probed 3
		same "$(tally stack p.data | sed 's/ .*;main;/ /')" "3 work
3 work;outer
3 work;outer;inner"
	done
}

@test "a killed recorder leaves no breakpoint behind" {
	start_waiting
	local address
	address=$((0x$(head -1 "/proc/$waiting/maps" | cut -d - -f 1) + 0x$(nm probed | awk '$3 == "outer" { print $1 }')))
	starts_with() {
		[[ $(dd if="/proc/$waiting/mem" bs=1 skip=$address count=1 status=none | od -An -tx1) =~ $1 ]]
	}
	[[ $(uname -m) == x86_64 ]] || skip "knows only x86's breakpoint"
	background pd-record -q -o p.data -e uprobe:probed:outer -p "$waiting"
	eventually starts_with cc
	kill -KILL $!
	eventually starts_with '[^ c]'
}

@test "a C++ name stands for all its overloads, and may hold commas" {
	cat >c.cc <<-'END'
		namespace shop {
		__attribute__((noipa)) int sell(int n) { return n; }
		__attribute__((noipa)) int sell(double) { return 0; }
		template <class A, class B> __attribute__((noipa)) int pair() { return 0; }
		}
		int main() { return shop::sell(0) + shop::sell(1.0) + shop::pair<int, long>(); }
	END
	g++ -O1 -o c c.cc
	pd-record -q -o p.data -e 'uprobe:c:shop::sell,uprobe:c:shop::pair<int, long>,uprobe:c:_ZN4shop4sellEi/name=one/' ./c
	same "$(tally event p.data)" "1 one
1 uprobe:c:shop::pair<int, long>
2 uprobe:c:shop::sell"
	run -0 pd-record --dry-run -e uretprobe:c:shop::sell true
	has "$output" "an exception or panic"
}

@test "a stripped file is probed by its debug file" {
	objcopy --only-keep-debug probed probed.debug
	strip probed
	run -2 pd-record -o p.data -e uprobe:probed:inner true
	has "$output" "the file is stripped"
	objcopy --add-gnu-debuglink=probed.debug probed
	pd-record -q -o p.data -e uprobe:probed:inner ./probed 2
	same "$(tally symbol p.data)" "6 inner"
}

@test "all versions of a function are probed, and an IFUNC is refused" {
	cat >v.c <<-'END'
		__attribute__((symver("get@V1"))) int old(void) { return 1; }
		__attribute__((symver("get@@V2"))) int new(void) { return 0; }
		static void *choose(void) { return new; }
		int chosen(void) __attribute__((ifunc("choose")));
	END
	echo 'V1 {}; V2 {} V1;' >versions
	gcc -shared -fPIC -s -Wl,--version-script=versions -o v.so v.c
	gcc -o v -x c - -x none ./v.so <<<'int get(void), old(void); int main(void) { old(); return get(); }'
	pd-record -q -o p.data -e uprobe:v.so:get ./v
	same "$(tally event p.data)" "2 uprobe:v.so:get"
	run -2 pd-record --dry-run -e uprobe:v.so:chosen true
	has "$output" "IFUNC"
}

@test "Go takes entry probes even when stripped, and no return probe" {
	command -v go >/dev/null || skip "needs go"
	printf 'package main\n//go:noinline\nfunc sell() {}\nfunc main() { sell(); sell() }\n' >g.go
	go build -ldflags=-s -o g g.go
	pd-record -q -o p.data -e uprobe:g:main.sell ./g
	same "$(tally symbol p.data)" "2 main.sell"
	run -2 pd-record --dry-run -e uretprobe:g:main.sell true
	has "$output" "crash Go programs"
}

@test "a probe that cannot be set is refused with the cause" {
	echo text >text
	while IFS='|' read -r event cause; do
		run -2 pd-record --dry-run -e "$event" true
		has "$output" "$cause"
	done <<-'END'
		uprobe:probed|a probe is written
		usdt:probed:sale|a probe is written
		uprobe:absent:f|No such file
		uprobe:text:f|not an ELF file
		uprobe:probed:usleep|no such function
		uprobe:probed:count|no such function
		usdt:probed:shop:return|no such probe
		uretprobe:probed:_start|would crash
		{cs,uprobe:probed:outer}|cannot be in a group
	END
}
