# pd-cat --format firefox, in the Firefox Profiler's own loader. `make test-firefox` runs this.
# bats file_tags=live

load ../common
load ../timeline

setup() {
	enter_sandbox
	export PROFILER_CLI_NO_SYMBOLICATE=1 PROFILER_CLI_SESSION_DIR=$PWD/s
}

teardown() {
	viewer stop --all
}

# Its daemon must not hold on to bats's own descriptor.
viewer() {
	"$PD_PROFILER_CLI" "$@" 3>&-
}

is_loaded() {
	viewer thread list >/dev/null 2>&1
}

# The viewer gives its daemon half a second to start. On a busy machine it comes up later.
open_profile() {
	viewer load "$1" 2>complaint && return
	has "$(<complaint)" "did not become ready"
	eventually is_loaded
}

# self_weights THREAD: each function's own weight, times a million.
self_weights() {
	viewer thread functions --thread "$1" --limit 0 --json |
		jq -r '.functions[] | select(.selfSamples > 0) | "\(.name)\t\(.selfSamples * 1e6 | round)"'
}

# Sums the second column by the first.
summed() {
	awk -F'\t' '{ sum[$1] += $2 } END { for (key in sum) printf "%s %.0f\n", key, sum[key] }' | sort
}

@test "the viewer finds each track, weight and marker, and a range gets its part of a wait" {
	server_stream | pd-cat --format firefox >out.json
	open_profile out.json
	same "$(viewer thread list --json | jq -r '.threads | sort_by(.threadIndex)[] | .name')" "server
worker
worker [task-clock]
worker [page-faults]
worker [sched:sched_waking]"
	same "$(self_weights t-1 | summed)" "parse 1000000
read 3000000"
	same "$(self_weights t-3 | summed)" "parse 40000000"
	same "$(viewer thread markers --thread t-1 --json |
		jq -r '.byType[] | "\(.markerName) \(.durationStats.max) \(.topMarkers[0].label)"' | sort)" \
		"blocked 3 state=blocked
read 4.5 call=read f.fd=3"
	viewer zoom push 0.0055,0.0075
	same "$(self_weights t-1 | summed)" "read 2000000"
}

@test "hostile names reach the viewer as they are" {
	hostile_stream | pd-cat --format firefox >out.json
	open_profile out.json
	same "$(viewer thread functions --thread t-0 --json | jq -c '[.functions[].name] | sort')" \
		'["</script>","__proto__","a\\xffb\tc"]'
	same "$(viewer thread markers --thread t-0 --json | jq -r '.byType[].markerName')" '{marker.name}"'
}

@test "of two recordings, the viewer's total for each function is pd-hist's" {
	needs_recording
	for name in a b; do
		pd-record -q --off-cpu -g -o $name.data -- sh -c 'sleep 0.1; seq 100000 | gzip >/dev/null'
	done
	pd-cat -q --format firefox -o out.json a.data b.data
	open_profile out.json
	viewer thread list --json | jq -r '.threads[].threadHandle' >handles
	while read -r handle; do self_weights "$handle"; done <handles >weights
	has "$(cat handles)" t-5
	same "$(summed <weights)" \
		"$(pd-hist -q -e wall -s symbol --format tsv a.data b.data | awk -F'\t' 'NR > 1 { print $5 "\t" $4 }' | summed)"
}
