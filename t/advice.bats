# A warning names the cause that the input shows, and no other.
# bats file_tags=slow

load common

setup() {
	enter_sandbox
}

# unresolved MODE [LINE]: the warnings for one sample of that mode, after LINE.
unresolved() {
	stream <<-EOF >in
		${2:-#info|a|b}
		sample|1.0|-|7|7|cycles|1|$1|ffffffff81234560|app|[unknown]|-|-|-|-
	EOF
	run -0 --separate-stderr pd-hist in
}

@test "an address outside every mapping is explained by its mode" {
	unresolved k
	has "$stderr" kptr_restrict
	lacks "$stderr" lost
	unresolved gk
	has "$stderr" guest
	unresolved u
	has "$stderr" "their process has none"
}

# losing PERIOD...: a clock's samples at 1000 Hz, and a closing total of 3 lost.
losing() {
	{
		echo '#event|cpu-clock|freq=1000'
		printf 'sample|1.0|-|7|7|cpu-clock|%s|u|1|app|/app|main|-|-|-\n' "$@"
		echo 'lost|-|-|-|-|cpu-clock|3'
	} | stream >in
	run -0 --separate-stderr pd-hist in
}

@test "a clock's losses are explained by its periods" {
	losing 1000000 4000000
	same "$stderr" ""
	losing 1000000 1000000
	has "$stderr" "lost 3 samples (60.00% of all); record with larger rings"
	losing 1000000 2000000
	has "$stderr" "lost 3 samples (60.00% of all), as when its timer cannot keep up"
}

@test "samples that the PMU dropped are not blamed on the rings" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles")
		r.sample(1, time=5)
		r.sideband(13, r.words([3]), time=6)
		r.write("in.data")
	EOF
	run -0 pd-cat -F period in.data
	has "$output" "lost 3 samples (75.00% of all) in the PMU"
}

@test "a sample with no thread gets no comm from -b" {
	stream <<<'sample|1.0|-|-|-|cycles|1|u|1|-|/app|main|-|-|-' >in
	same "$(pd-cat -q -b in | pd-resolve -q -b | pd-cat -F comm)" -
}

@test "a build-id of a process's own memory is not listed as the kernel's" {
	for path in '[heap]' '[unknown]' '[vvar]' '[ext4]'; do
		stream <<<"#buildid|0123456789abcdef0123456789abcdef01234567|$path" | pd-cat -b -o in.data
		[[ $path == '[ext4]' ]] && mode=1 || mode=2
		fixture "$mode" <<-'EOF'
			data = open("in.data", "rb").read()
			assert data[data.rindex(bytes.fromhex("0123456789abcdef" * 2)) - 8] & 7 == int(sys.argv[1])
		EOF
	done
}

@test "pd-diff notices a side without stacks under any key that callers change" {
	stream <<<'sample|1.0|-|7|7|cycles|1|u|1|app|/app|f|-|-|-' >flat
	stream <<<'sample|1.0|-|7|7|cycles|1|u|1|app|/app|f|main;f|/app;/app|2;1' >deep
	run -3 pd-diff --children -s dso flat deep
	has "$output" "flat has no callers"
	run -0 pd-diff --format folded deep flat
	has "$output" "the key stack: flat has no callers"
	run -0 --separate-stderr pd-diff --children -s comm flat deep
	lacks "$stderr" "to compare"
}

@test "pd-record's user is not told to use pd-record" {
	for recorder in 6.1 'pd-record 1'; do
		stream <<-EOF >in
			#info|version|$recorder
			mmap|1.0|-|7|7|1000|1000|0|u|-|[vdso]
			sample|1.0|-|7|7|cycles|1|u|1000|app|[vdso]|-|-|-|-
		EOF
		run -0 --separate-stderr pd-hist in
		has "$stderr" "it has no build-id"
		if [[ $recorder == 6.1 ]]; then has "$stderr" pd-record; else lacks "$stderr" pd-record; fi
	done
}

@test "perf script's text with addresses but no names is told to print them" {
	for place in '           401000' '           401000 (/app)' $'\n\t401000\n\t401100\n'; do
		echo "            app 7 1.000000: 1 cycles: $place" >text
		run -0 bash -c 'pd-hist text && pd-cat text | pd-hist'
		has "$output" "-F +sym"
		lacks "$output" map
	done
}

# bats test_tags=slow
@test "totals without stacks are not blamed on the recording" {
	stream >totals <<<'sample|-|-|-|-|cycles|9|-|-|-|-|f|-|-|-|count=3'
	for command in 'pd-hist --children -s symbol' 'pd-filter --through f'; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr $command totals
		has "$stderr" '-s dso,symbol,stack'
		lacks "$stderr" 'record with -g'
	done
}
