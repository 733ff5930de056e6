# pd-cat --format firefox. t/firefox/viewer.bats gives the same files to the viewer's own loader.
# bats file_tags=slow

load common
load timeline

setup() {
	enter_sandbox
}

# view NAME: of out.json, once every index in it has been checked.
view() {
	"${PD_PYTHON:-python3}" -S -m timeline out.json "$1"
}

@test "threads and processes have their lifetimes, and each other event a track and a unit" {
	server_stream | pd-cat --format firefox >out.json
	same "$(view tracks)" "7|server|7|server|0|20|0|20|tracing-ms
8|worker|7|server|0|20|2|12|tracing-ms
8.2|worker [task-clock]|7|server|0|20|2|12|tracing-ms
8.3|worker [page-faults]|7|server|0|20|2|12|samples
8.4|worker [sched:sched_waking]|7|server|0|20|2|12|samples"
	same "$(view stacks)" "7|main;parse|1
8|work;parse|1
8|work;read|3
8.2|work;parse|0.5
8.3|work;parse|40
8.4|work;wake|1"
}

@test "waits and spans are markers that end at their sample, and tracepoints are instants" {
	server_stream | pd-cat --format firefox >out.json
	same "$(view markers)" "8|blocked|5|8|state=blocked|work;read
8|read|4.5|9|call=read f.fd=3|work;read
8.4|sched:sched_waking|10|10|f.pid=7|work;wake"
}

@test "a wait's weight lies along its length, and uses no CPU" {
	server_stream | pd-cat --format firefox --where 'tid == 8 && period > 600000' >out.json
	same "$(view samples)" "8|3|1|1000000|work;parse
8|5|1|0|work;read
8|6|1|0|work;read
8|7|1|0|work;read
8|8|0|0|work;read"
}

@test "switch records give waits, and their absence gives none and no complaint" {
	stream >in.pd <<-'EOF'
		fork|1.000|0|7|7|1|1
		switch|1.000|0|7|7|running
		sample|1.001|0|7|7|cpu-clock|1000000|u|10|app|/app|f|-|-|-
		switch|1.001|0|7|7|preempted
		switch|1.005|0|7|7|running
	EOF
	pd-cat -q --format firefox -o out.json in.pd
	same "$(view stacks)" "7|f|1
7|[preempted]|4"
	grep -v ^switch in.pd >plain.pd
	run -0 pd-cat --format firefox -o out.json plain.pd
	same "$output" ""
	same "$(view stacks)" "7|f|1"
}

@test "wall is not added to its parts" {
	server_stream | pd-filter -e wall,off-cpu,cpu-clock | pd-cat --format firefox >out.json
	same "$(view stacks | grep ^8)" "8|work;parse|1
8|work;read|3
8.2|work;parse|1
8.2|work;read|3"
	has "$(view tracks)" "8.2|worker [wall]|"
}

@test "a reused pid, and the same pid in another input, are other processes" {
	stream >a.pd <<-'EOF'
		#info|wall_clock_offset|100
		sample|1|0|7|7|cpu-clock|1000000|u|10|old|/app|f|-|-|-
		exit|2|0|7|7|1|1
		fork|3|0|7|7|1|1
		sample|4|0|7|7|cpu-clock|2000000|u|10|new|/app|f|-|-|-
	EOF
	stream >b.pd <<-'EOF'
		#info|wall_clock_offset|105
		sample|1|0|7|7|task-clock|3000000|u|10|far|/app|f|-|-|-
	EOF
	pd-cat --format firefox -o out.json a.pd b.pd
	same "$(view tracks)" "7|old|7|old|0|1000|0|1000|tracing-ms
7.2|new|7.2|new|2000|None|2000|None|tracing-ms
7.3|far|7.3|far|0|None|0|None|tracing-ms"
	same "$(view samples | cut -d'|' -f1-3)" "7|0|1
7.2|3000|2
7.3|5000|3"
	same "$(jq .meta.startTime out.json)" 101000
}

@test "hostile names stay text" {
	hostile_stream | pd-cat --format firefox >out.json
	same "$(view stacks)" $'7|</script>;a\\xffb\tc;__proto__|1'
	same "$(view markers)" '7|{marker.name}"|999|1000|call={marker.name}" note=<b>"|f'
	has "$(view tracks)" '7|"}]\|7|"}]\|'
}

@test "samples with no time, out of order or longer than all time keep their weight" {
	run -0 pd-cat --format firefox -o out.json <<<'main;f 5'
	has "$output" "have no time"
	same "$(view stacks)" "-1|main;f|5"
	stream <<-'EOF' | pd-cat --format firefox >out.json
		sample|2|0|7|7|cpu-clock|1000000|u|10|app|/app|f|-|-|-
		sample|1|0|7|7|off-cpu|9000000000|u|10|app|/app|g|-|-|-
	EOF
	same "$(view stacks)" "7|g|9000
7|f|1"
	run -0 pd-cat --format firefox -o out.json <(stream </dev/null)
	has "$output" "no samples"
	same "$(view tracks)" ""
}

# bats test_tags=live
@test "a recording's tracks add up to its wall time, by every route" {
	needs_recording
	pd-record -q --off-cpu -g -o perf.data -- sh -c 'sleep 0.1; seq 100000 | gzip >/dev/null'
	pd-cat -q --format firefox -o out.json perf.data
	same "$(view stacks | awk -F'|' '{ sum[$1] += $NF } END { for (t in sum) printf "%s %.0f\n", t, sum[t] * 1e6 }' | sort)" \
		"$(pd-hist -q -e wall -s tid --format tsv perf.data | awk 'NR > 1 { print $5, $4 }' | sort)"
	pd-cat perf.data | pd-cat -q --format firefox | cmp - out.json
	pd-cat -b perf.data | pd-cat -q --format firefox | cmp - out.json
}
