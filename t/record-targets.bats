#!/usr/bin/env bats
# pd-record: attaching to what already runs, whole CPUs and cgroups, and an ordinary user's lot.
# shellcheck disable=SC2016,SC2154
# bats file_tags=live

load record

setup_file() { build_workloads; }
setup() { enter_with_workloads; }

teardown() {
	kill_background
	[[ ! -d ${cgroup:-} ]] || eventually find "$cgroup" -depth -type d -delete
}

# start_threads COUNT FAULTS STAGE: sets $target, and $release to a command that sets it going.
start_threads() {
	background ./faults "$2" 0 "$1" 2>stage
	target=$!
	release=(sh -c "kill -USR1 $target; exec sleep 600")
	eventually grep -q "$3" stage
}

# catches SYMBOL COMMAND...: the recording f that it makes has samples there. Let it record for a
# second, since a busy machine may keep the target waiting through a shorter one.
catches() {
	"${@:2}"
	(($(pd_count f "$1") > 0))
}

needs_paranoid_2() {
	(($(cat /proc/sys/kernel/perf_event_paranoid) == 2)) || skip "kernel.perf_event_paranoid is not 2"
}

@test "-p finds the threads, names and maps that are there, and ends with its target" {
	start_threads 4 100 waiting
	pd-record "${EVERY_FAULT[@]}" -p "$target" -o f -- "${release[@]}"
	both_count f touch 400
	same "$(pd-resolve f | awk -F'\t' '$12 == "touch" { print $10 }' | uniq)" worker
	cmp faults "$(stored "$(build_id faults)")"
}

@test "-t takes one thread" {
	start_threads 3 100 waiting
	tid=$(grep -l worker /proc/"$target"/task/*/comm | tail -n 1 | cut -d/ -f5)
	pd-record "${EVERY_FAULT[@]}" -t "$tid" -o f -- "${release[@]}"
	both_count f touch 100
	same "$(pd-cat -F tid f | uniq)" "$tid"
}

@test "threads born during the attach are sampled once, past the soft descriptor limit" {
	(($(ulimit -Hn) > 3100 * $(getconf _NPROCESSORS_ONLN))) || skip "ulimit -Hn is too low"
	ulimit -Sn 64
	start_threads 1500 3 starting
	pd-record "${EVERY_FAULT[@]}" -m 4M -p "$target" -o f -- "${release[@]}"
	both_count f touch 4500
}

@test "attaching copes with threads that come and go, and with a first thread that has ended" {
	workload churn
	background ./churn
	for _ in {1..15}; do
		pd-record -q -N -e '{cpu-clock,page-faults,cs}:u' -p $! --duration 1ms -o f
	done
	catches blink pd-record -e cpu-clock:u -p $! --duration 1s -o f
}

@test "more ids than a record holds still go through a pipe" {
	cpus=$(getconf _NPROCESSORS_ONLN)
	threads=$((8300 / cpus + 1))
	(($(ulimit -Hn) > 17000 + 4 * cpus)) || skip "ulimit -Hn is too low"
	start_threads "$threads" 1 waiting
	pd-record "${EVERY_FAULT[@]}" -m 8M -p "$target" -- "${release[@]}" | cat >piped
	both_count piped touch "$threads"
}

@test "too few descriptors, and a process that is not there, are explained" {
	start_threads 100 1 waiting
	run -125 bash -c "ulimit -n 64; pd-record -p $target -o f"
	has "$output" "the limit is 64; raise ulimit -Hn"
	run -125 pd-record -p 2000000000 -o f
	same "$output" "pd-record: there is no process 2000000000"
}

@test "--duration and a sleep both stop it, and leave the target running" {
	background ./spin 600
	catches hot pd-record -p $! --duration 1000ms -o f
	catches hot pd-record -p "$(printf '%s\n' $! $!)" -o f -- sleep 1
	kill -0 $!
	run -0 pd-record --duration 0.1 -o f sleep 600
}

@test "-a takes what ran before and what starts later" {
	needs_root
	start_threads 2 100 waiting
	pd-record -N -a -m 16M "${EVERY_FAULT[@]}" -o f -- \
		sh -c "./faults 50; kill -USR1 $target; while [ -e /proc/$target/exe ]; do sleep 0.01; done"
	same "$(pd-resolve -q f | cut -f11,12 | grep -cxF "$PWD/faults"$'\ttouch')" 250
	same "$(perf script -i f -F ip,sym,dso | grep -cF "touch ($PWD/faults)")" 250
}

@test "-C takes only its CPUs" {
	needs_root
	cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
	pd-record -N -C "$cpu" -e cpu-clock -o f taskset -c "$cpu" ./spin 0.05
	same "$(pd-cat -F cpu f | uniq)" "$cpu"
	(($(pd_count f hot) > 0))
}

@test "-G takes only its cgroup" {
	needs_root
	needs_cgroup
	pd-record "${EVERY_FAULT[@]}" -G "${cgroup##*/}" -N -o f -- \
		sh -c "./faults 70; echo \$\$ >$cgroup/cgroup.procs; exec ./faults 200"
	both_count f touch 200
	mkdir "$cgroup/empty"
	pd-record -N -c 1 -e page-faults:u -G "$cgroup" -e minor-faults:u -G "$cgroup/empty" -o f -- \
		sh -c "echo \$\$ >$cgroup/cgroup.procs; exec ./faults 30"
	both_count f touch 30
	run -125 pd-record -G pd-test-missing -o f true
	has "$output" "pd-test-missing: cannot open the cgroup"
}

@test "an ordinary user records user space, and is told so" {
	needs_paranoid_2
	run -0 as_user ./pd-record -e page-faults -c 1 -o f ./faults 300 100
	has "$output" "recording user space only, as kernel.perf_event_paranoid is 2"
	same "$(pd-cat -F event,mode f | uniq)" $'page-faults:u\tu'
	same "$(pd_count f touch)" 300
	cmp faults "$(stored "$(build_id faults)")"
}

@test "an ordinary user may ask for all that a sample can hold" {
	for graph in fp dwarf; do
		for event in page-faults page-faults:u '{page-faults,major-faults}'; do
			as_user ./pd-record --call-graph $graph -d --sample-cpu -k mono -z -e "$event" -c 1 \
				-o f ./faults 20 100
			same "$(pd-resolve -q f | cut -f13 | grep -c 'touch$')" 20
		done
	done
	as_user ./pd-record -g -o f ./spin 0.1
	has "$(pd-resolve -q f | cut -f13 | sort -u)" "main;work;hot"
}

@test "an ordinary user may attach to their own process" {
	catches hot as_user sh -c \
		'./spin 600 & ./pd-record -g -p $! --duration 1 -o f; status=$?; kill $!; exit $status'
}

@test "each refusal of an ordinary user names the setting and the fix" {
	needs_paranoid_2
	run -125 as_user ./pd-record -a -o f true
	has "$output" "sysctl kernel.perf_event_paranoid=0"
	run -125 as_user ./pd-record -e cpu-clock:k -o f true
	has "$output" "sysctl kernel.perf_event_paranoid=1"
	needs_root
	background sleep 600
	run -125 as_user ./pd-record -p $! -o f
	has "$output" "another user"
	has "$output" CAP_SYS_PTRACE
}

@test "rings shrink to the memory that an ordinary user may lock" {
	needs_paranoid_2
	run -0 as_user sh -c 'ulimit -l 0; ./pd-record -m 64M -e page-faults:u -c 1 -o f ./faults 100'
	has "$output" "not 65536; raise ulimit -l, or as root the sysctl kernel.perf_event_mlock_kb"
	same "$(pd_count f touch)" 100
}

@test "a build-id directory that cannot be written only warns" {
	mkdir -m 555 locked
	run -0 as_user ./pd-record --buildid-dir locked "${EVERY_FAULT[@]}" -o f ./faults 100
	has "$output" "Permission denied"
	has "$output" "see --buildid-dir and -N"
	same "$(pd_count f touch)" 100
}

@test "a command that the kernel will not let us follow is said to be" {
	chmod 111 faults
	run -0 as_user ./pd-record "${EVERY_FAULT[@]}" -o f ./faults 10
	[[ $output == *" 0 samples"* ]] || skip "this kernel follows unreadable programs"
	has "$output" "./faults: the kernel does not allow following a program"
	run -0 as_user ./pd-record -e major-faults:u -o f true
	[[ $output != *following* ]]
}

@test "-u takes the processes of one user" {
	needs_root
	uid=$((1000000000 + $$))
	run -125 pd-record -u $uid -o f
	same "$output" "pd-record: -u: $uid has no processes"
	chmod 755 .
	background setpriv --reuid $uid --regid $uid --clear-groups ./faults 100 0 3 2>stage
	eventually grep -q waiting stage
	run -125 as_user ./pd-record -u $uid -o f
	has "$output" "not allowed to record any of that user's processes"
	pd-record "${EVERY_FAULT[@]}" -u $uid -o f -- sh -c "./faults 50; kill -USR1 $!; exec sleep 600"
	both_count f touch 300
}
