# What the suites of pd-record share.

load common

# Every page fault in user space; t/workloads/faults.c makes a known number.
# shellcheck disable=SC2034
EVERY_FAULT=(-e page-faults:u -c 1)

build_workloads() {
	enter_sandbox
	needs_recording
	workload spin
	workload faults
}

enter_with_workloads() {
	enter_sandbox
	cp "$BATS_FILE_TMPDIR"/{spin,faults} .
}

# background COMMAND...: starts it, to be killed with the test. Its pid is in $!.
background() {
	local -
	set +E # being killed is no failure
	"$@" 3>&- &
	echo $! >>"$BATS_TEST_TMPDIR/background"
}

# One that has ended may have passed its number on, so only those still in this folder count.
kill_background() {
	local pid
	[[ -f $BATS_TEST_TMPDIR/background ]] || return 0
	while read -r pid; do
		[[ $(readlink /proc/"$pid"/task/*/cwd) != *"$(realpath "$BATS_TEST_TMPDIR")"* ]] ||
			kill -KILL "$pid" || true
		wait "$pid" || true
	done <"$BATS_TEST_TMPDIR/background" 2>/dev/null
}

# perf_count FILE SYMBOL: how many samples perf puts in that function.
perf_count() {
	perf script -i "$1" -G -F ip,sym | awk -v name="$2" '$2 == name { n++ } END { print n + 0 }'
}

# pd_count FILE SYMBOL: the same by pd, whose status it has.
pd_count() {
	pd-resolve "$1" | awk -F'\t' -v name="$2" '$1 == "sample" && $12 == name { n++ } END { print n + 0 }'
}

# both_count FILE SYMBOL COUNT: fails unless perf and pd read the file and find that many.
both_count() {
	local by_perf by_pd
	by_perf=$(perf_count "$1" "$2") && by_pd=$(pd_count "$1" "$2") &&
		same "perf $by_perf, pd $by_pd" "perf $3, pd $3"
}

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# stored BUILD_ID: the path that its copy has in the build-id directory.
stored() {
	echo "$HOME/.debug/.build-id/${1:0:2}/${1:2}/elf"
}

# Runs a command without privileges, in the test's folder.
as_user() {
	cp -n "$PD_BUILD/bin/pd-record" .
	chmod 777 .
	if ((EUID == 0)); then
		HOME=. setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
	else
		"$@"
	fi
}

# Sets $cgroup to a new one, which the suite's teardown must remove.
# shellcheck disable=SC2034
needs_cgroup() {
	local root
	root=$(findmnt -nft cgroup -O perf_event -o TARGET | grep . || findmnt -nft cgroup2 -o TARGET || true)
	[[ $root ]] || skip "no cgroups are mounted"
	cgroup=$(mktemp -dp "$root" pd-test-XXXXXX || true)
	[[ $cgroup ]] || skip "cannot make a cgroup"
}
