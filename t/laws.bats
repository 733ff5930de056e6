# Live recordings against perf script, and the laws: every route gives one answer, no loss is silent.

setup_file() {
	load common
	enter_sandbox
	can_record || return 0
	workload spin
	local job=(sh -c './spin 0.1 & ./spin 0.1; ls -l /usr/bin >/dev/null; wait')
	perf_record -e cpu-clock/period=250000/ -e page-faults/period=5/ -g --sample-cpu -o fp.data -- "${job[@]}"
	perf_record -e cpu-clock -c 1000000 --call-graph dwarf -o dwarf.data -- "${job[@]}"
	perf_record -e cpu-clock -c 250000 -o - -- "${job[@]}" >pipe.data
	pd-record -q -e cpu-clock -c 250000 -g -o ours.data -- "${job[@]}"
}

setup() {
	load common
	enter_sandbox
	MADE=$BATS_FILE_TMPDIR
	export PERF_BUILDID_DIR=$MADE/.debug
}

# agrees_with_perf FILE: sample for sample, and in order.
agrees_with_perf() {
	perf script -i "$1" -G --ns -F comm,pid,tid,time,period,event,ip,dso |
		awk '{ sub("/", " ", $2); sub(":$", "", $3); sub(":$", "", $5); gsub("[()]", "", $7); print }' >expected
	pd-cat -q -F comm,pid,tid,time,period,event,ip,path "$1" | tr '\t' ' ' >actual
	# Without the recorded build-id perf names the kernel by the file that it found.
	diff <(sed 's|/proc/kcore$|[kernel.kallsyms]|' expected) actual
	(($(wc -l <actual) > 50))
}

# bats test_tags=live
@test "samples agree with perf script, in file and pipe layout, perf's and ours" {
	needs_recording
	for file in fp dwarf pipe ours; do
		agrees_with_perf "$MADE/$file.data"
	done
}

# bats test_tags=live
@test "so do compressed, threaded, leader-sampled and --buildid-mmap recordings" {
	needs_recording
	for flags in '-z -e cpu-clock' '--threads -e cpu-clock' '--threads -z -e cpu-clock' \
		'--buildid-mmap -e cpu-clock' '-e {cpu-clock,page-faults}:S' '-k 1 -d -W -e cpu-clock'; do
		rm -rf live.data
		# shellcheck disable=SC2086 # several words
		perf_record $flags -c 250000 -o live.data -- "$MADE/spin" 0.1
		agrees_with_perf live.data
		has "$(pd-hist -q -s symbol --top 1 live.data)" " hot"
	done
}

# bats test_tags=live
@test "build-ids inside mapping records reach the lines" {
	needs_recording
	perf_record --buildid-mmap -e cpu-clock -o live.data -- "$MADE/spin" 0.01
	has "$(pd-cat live.data)" "$(perf buildid-list -i "$MADE/spin")	$MADE/spin"
}

# bats test_tags=live
@test "every route gives the same bytes" {
	needs_recording
	for file in fp dwarf pipe ours; do
		for view in '--format tsv -s comm,pid,cpu,mode,path,symbol' '--children -g' '--format folded'; do
			wanted=0
			bash -c "pd-hist -q $view" <"$MADE/$file.data" >direct 2>/dev/null || wanted=$?
			((wanted == 0 || wanted == 3))
			has "$(cat direct)" hot
			for route in 'pd-cat' 'pd-cat | pd-resolve' 'pd-resolve -b' 'pd-cat -b | pd-cat | gzip' \
				'pd-resolve | pd-cat -b' 'pd-filter --invert --pids 1 -b | pd-resolve | pd-resolve'; do
				echo "$file: $route | pd-hist $view"
				run -$wanted --separate-stderr bash -o pipefail -c "$route | pd-hist $view >routed" <"$MADE/$file.data"
				diff direct routed
			done
		done
	done
}

# bats test_tags=live
@test "a resolved line stands alone: shuffling and splitting change no total" {
	needs_recording
	pd-resolve -q "$MADE/fp.data" | grep ^sample >resolved
	for seed in 1 2 3; do
		shuf --random-source=<(yes $seed) resolved | split -l 100 - "part$seed."
		for event in cpu-clock/period=250000/ page-faults/period=5/; do
			same "$(pd-hist -e $event --children -g "part$seed".*)" \
				"$(pd-hist -q -e $event --children -g "$MADE/fp.data")"
		done
	done
}

# bats test_tags=slow
@test "random recordings give one answer on every route" {
	fixture <<-'EOF'
		import random
		for seed in range(8):
		    rng = random.Random(seed)
		    r = Recording(order=rng.choice("<>"))
		    for number in range(rng.randint(1, 3)):
		        r.event(f"event {number}", config=number,
		                sample_type=BASIC | rng.choice([0, CPU]) | rng.choice([0, CALLCHAIN]))
		    for step in range(300):
		        pid, time, ip = rng.randint(1, 6), 100 + step + rng.randint(0, 9), rng.randrange(0x8000)
		        name = rng.choice(["a b", "x;y", "-", "\t", "#pd", "é", "plain"])
		        rng.choices([
		            lambda: r.comm(pid, name, exec=rng.random() < 0.2, time=time),
		            lambda: r.mmap(pid, ip & ~0xff, rng.randrange(0x4000), "/none/" + name, time=time),
		            lambda: r.fork(pid, rng.randint(1, 6), time=time),
		            lambda: r.exit(pid, time=time),
		            lambda: r.round(),
		            lambda: r.sample(ip, pid=pid, time=time, period=rng.randrange(2**40),
		                             event=rng.choice(r.events),
		                             chain=[USER_MARK, ip, *rng.sample(range(1, 0x8000), rng.randint(0, 4))]),
		        ], [2, 4, 1, 1, 1, 12])[0]()
		    r.write(f"random{seed}.data", pipe=seed % 2)
	EOF
	for file in random*.data; do
		pd-resolve -q "$file" | grep ^sample >direct
		for route in 'pd-cat' 'pd-cat -b' 'pd-resolve -b' 'pd-cat | pd-cat -b' 'pd-resolve | pd-cat -b | pd-cat -b'; do
			echo "$file: $route"
			bash -o pipefail -c "$route | pd-resolve" <"$file" 2>/dev/null | grep ^sample | diff direct -
		done
	done
}

# bats test_tags=live
@test "a recorder killed by SIGKILL leaves samples that pd reads and can mend for perf" {
	needs_recording
	perf record -q --no-bpf-event -m 4 -e cpu-clock -c 250000 -o killed.data -- \
		sh -c "$MADE/spin 0.3; kill -KILL \$PPID" || (($? == 137))
	run -3 --separate-stderr pd-hist --format tsv -s symbol killed.data
	has "${lines[1]}" $'\thot'
	has "$stderr" "the recorder was killed"
	run -3 pd-cat -b -o mended.data killed.data
	run -3 --separate-stderr pd-cat -F tid killed.data
	same "$(perf script -i mended.data -F tid | wc -l)" "${#lines[@]}"
}

# bats test_tags=live
@test "head anywhere upstream shows in the last status" {
	needs_recording
	for cut in 'head -n 60' 'head -c 9000'; do
		run -3 bash -c "pd-cat $MADE/fp.data | $cut | pd-resolve | pd-filter --modes u,k | pd-hist"
		run -3 bash -c "pd-cat -b $MADE/fp.data | head -c 30000 | pd-resolve | $cut | pd-hist"
	done
}

# bats test_tags=live
@test "the main job runs end to end" {
	needs_recording
	pd-record -q -g -o perf.data -- "$MADE/spin"
	printf 'hot\r\ncold' >hot.txt
	run -0 --separate-stderr bash -o pipefail -c 'pd-cat perf.data | pd-resolve |
		pd-filter --comms spin --dsos spin --symbols file://hot.txt | pd-hist -s comm,dso,symbol --format tsv'
	same "$(cut -f5- <<<"$output" | xargs)" "comm dso symbol spin spin hot spin spin cold"

	pd-record -q -- "$MADE/spin" | pd-resolve | awk -F'\t' '$1 != "sample" || $8 == "u"' |
		pd-hist -s mode --format tsv >modes
	same "$(cut -f2,5 modes | xargs)" "overhead mode 100.00 u"

	pd-buildids --with-hits perf.data | pd-archive >symbols.tar.gz
	has "$(tar tf symbols.tar.gz)" "/spin/$(perf buildid-list -i "$MADE/spin")/elf"
}
