#!/usr/bin/env bats
# pd-record: the event syntax, against perf and a built sysfs tree, and tracepoints.
# shellcheck disable=SC2016,SC2154
# bats file_tags=live

load record

setup() { enter_sandbox; }

# put PATH TEXT: a file of a PMU in ./sys.
put() {
	mkdir -p "$(dirname "sys/bus/event_source/devices/$1")"
	echo "$2" >"sys/bus/event_source/devices/$1"
}

build_sysfs() {
	put cpu/type 4
	put cpu/format/event config:0-7,32-35
	put cpu/format/umask config:8-15
	put cpu/format/inv config:23
	put cpu/format/ldlat config1:0-15
	put cpu/events/mem-loads event=0xcd,umask=0x1,ldlat=3
	put cpu/events/open-ended 'event=0x10,umask=?'
	for box in 0 1; do
		put imc_$box/type 2$box
		put imc_$box/cpumask 0
		put imc_$box/format/event config:0-7
		put imc_$box/events/reads event=0x4
		put imc_$box/events/reads.scale 6.1e-5
	done
	export SYSFS_PATH=$PWD/sys
}

# Prints each event's name and the attr fields that select it.
selected() {
	pd-record --dry-run -v "$@" 2>&1 |
		sed -E 's/^pd-record: event //; s/ (freq|sample_type|exclude_guest)=[^ ]*//g'
}

# Both print the non-zero fields of the first attr, one a line and in decimal.
in_decimal() {
	while IFS='=' read -r key value; do
		if ((value)); then echo "$key=$((value))"; fi
	done | sort
}

our_attr() {
	pd-record --dry-run -v "$@" 2>&1 | head -n 1 | sed 's/.*: //' | tr ' ' '\n' |
		sed -E '/^sample_type/d; s/^freq=/freq=1\nrate=/; s/^period=/rate=/' | in_decimal
}

perfs_attr() {
	{ perf record -vv -N --no-bpf-event -o theirs "$@" true 2>&1 || true; } | awk '
		/^perf_event_attr/ { attrs++ }
		attrs != 1 || !/^  / { next }
		/sample_period/ { print "rate=" $NF }
		$1 == "branch_sample_type" {
			split("USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND " \
				"CALL_STACK IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE", names)
			for (i in names) bits += index("|" $2 "|", "|" names[i] "|") ? 2 ^ (i - 1) : 0
			print $1 "=" bits
		}
		/ config[12] }/ { print $(NF - 2) "=" $NF }
		$1 ~ /^(type|config|freq|pinned|bp_type|precise_ip|sample_(regs|stack)_user)$/ ||
		$1 ~ /^exclude_(user|kernel|hv|idle|host|guest)$/ { print $1 "=" $2 }' | in_decimal
}

@test "attrs are those that perf record -vv prints" {
	needs_recording
	while read -ra options; do
		theirs=$(perfs_attr "${options[@]}")
		has "$theirs" rate=
		same "${options[*]}: $(our_attr "${options[@]}")" "${options[*]}: $theirs"
	done <<-'END'
		-e cycles
		-e cycles:k -c 100000
		-e cycles:G
		-e cycles --all-user
		-e cycles:u --all-kernel
		-e instructions:upp -F 999
		-e stalled-cycles-backend:kh
		-e L1-dcache-load-misses:u
		-e LLC-store-misses
		-e dTLB-prefetches:uI
		-e r1c2:uD
		-e {cs,faults}:u
		-e page-faults/period=7/u -F 10
		-e software/config=2,config1=5,freq=99/u
		-e task-clock:u --call-graph dwarf,1001
		-e cycles -b
		-e cycles -j any_call,any_ret,u,save_type
		-e cycles -j ind_call,cond,k,hv,priv
		-e cycles -j abort_tx,in_tx,no_tx
		-e cycles -j ind_jmp,call,stack
		-e cycles --call-graph lbr
		-e cycles/branch_type=any_ret/
		-e cycles/call-graph=lbr/u
		-e {cs,faults}:Su
		-e mem:0x1000
		-e mem:4096:x -c 5
		-e mem:0x1000/8:w:u
		-e mem:0x1000/2:u -F 99
	END
}

@test "a PMU's formats place each term's bits" {
	build_sysfs
	same "$(selected -e cpu/event=0x3c,umask=2,inv/)" "cpu/event=0x3c,umask=2,inv/: type=4 config=0x80023c"
	same "$(selected -e cpu/event=0xabc,name=wide/)" "wide: type=4 config=0xa000000bc"
	same "$(selected -e cpu/r1a8,period=5/k)" \
		"cpu/r1a8,period=5/k: type=4 period=5 config=0x1a8 exclude_user=1 exclude_hv=1"
}

@test "named events come from sysfs, with or without their PMU, and terms override theirs" {
	build_sysfs
	same "$(selected -e mem-loads:P,cpu/ldlat=30,mem-loads/,cpu/open-ended,umask=1/)" \
		"mem-loads:P: type=4 config=0x1cd config1=3 precise_ip=3
cpu/ldlat=30,mem-loads/: type=4 config=0x1cd config1=0x1e
cpu/open-ended,umask=1/: type=4 config=0x110"
	same "$(selected -e reads)" $'imc_0/reads/: type=20 config=4\nimc_1/reads/: type=21 config=4'
}

@test "a glob stands for each counter that it matches, with its terms and modifiers" {
	build_sysfs
	same "$(selected -e 'm[ai]*or-faults:u,mem-l?ads/ldlat=9/,rea[d]s')" \
		"$(selected -e minor-faults:u,major-faults:u,mem-loads/ldlat=9/,reads)"
	same "$(selected -e '{m[ai]*or-faults}:D')" \
		$'minor-faults: type=1 config=5 pinned=1\nmajor-faults: type=1 config=6'
}

@test "--list shows software and PMU events, and -e takes each of them" {
	build_sysfs
	pd-record -q --list >events
	has "$(cat events)" $'cpu-clock\tsoftware'
	same "$(awk '$2 == "pmu" { print $1 }' events | xargs)" \
		"cpu/mem-loads/ cpu/open-ended/ imc_0/reads/ imc_1/reads/"
	pd-record --dry-run -e "$(grep -vE 'open-ended|tracepoint' events | cut -f1 | paste -sd,)"
}

@test "each mistake in an event is named" {
	build_sysfs
	while IFS='|' read -r event message; do
		run -2 pd-record --dry-run -e "$event"
		has "$output" "$message"
	done <<-'END'
		cyclops|cyclops: unknown event; --list
		cyclop*:u|cyclop*:u: unknown event; --list
		cycles,|'' is not an event
		cycles:x|cannot use the modifiers 'x'
		cycles:pppp|up to three p
		cpu/event=1|lack their closing /
		cpu/evnt=1/|unknown term 'evnt'; the terms are event, inv, ldlat, umask,
		cpu/umask=256/|umask is at most 0xff
		cpu/event=many/|'many' is not a number
		cpu/open-ended/|needs the term umask=VALUE
		cycles/period=0/|period must be from 1
		{cycles,cs:S}|S must be on the group
		mem:main|a breakpoint is written
		mem:0x10/0|a breakpoint is written
		mem:0x10:wx|a breakpoint is written
		mem:0x10.5|a breakpoint is written
		cycles/call-graph=lbr/k|lbr call graphs cover only user space
		{cycles,cs|a group is written
		imc_0/reads.scale/|unknown term
	END
	run -2 pd-record -e cs --filter 'pid == 1' true
	has "$output" "--filter must follow the -e of a tracepoint"
}

@test "an event that the kernel lacks is refused with 125" {
	needs_recording
	put ghost/type 2000000
	SYSFS_PATH=$PWD/sys run -125 pd-record -o f -e ghost/config=1/u true
	has "$output" "ghost/config=1/u: this machine has no such counter"
	[ ! -e f ]
}

@test "without tracefs it says how to mount it" {
	needs_tracepoints
	run -125 unshare --mount sh -c 'umount -aqlt tracefs,debugfs; pd-record -o f -e sched:sched_switch true'
	has "$output" "mount -t tracefs nodev /sys/kernel/tracing"
}

@test "tracepoint names and formats travel in both layouts, so neither reader needs tracefs" {
	needs_tracepoints
	with_tracefs pd-record -e sched:sched_process_exec -o file /bin/true
	with_tracefs pd-record -z -e sched:sched_process_exec /bin/true | cat >piped
	for name in file piped; do
		same "$(pd-cat -F event,f.filename $name)" $'sched:sched_process_exec\t/bin/true'
		has "$(perf script -i $name)" "sched:sched_process_exec: filename=/bin/true"
	done
}

@test "a glob gives an event for each tracepoint, and --filter applies to them all" {
	needs_tracepoints
	with_tracefs pd-record -e 'syscalls:sys_e*_dup2' -o f sh -c 'exec 7>&1 8>&1'
	same "$(pd-cat -F event f | sort -u | xargs)" "syscalls:sys_enter_dup2 syscalls:sys_exit_dup2"
	with_tracefs pd-record -e 'syscalls:sys_enter_dup[23]' --filter 'newfd == 8' -o f \
		sh -c 'exec 7>&1 8>&1'
	same "$(pd-cat -F f.newfd f)" 8
	run -2 with_tracefs pd-record -e sched:sched_switch --filter 'nothing == 1' -o f true
	has "$output" "rejects the filter 'nothing == 1'"
	run -2 with_tracefs pd-record -e 'sched:nothing*' true
	has "$output" "unknown event"
	has "$(with_tracefs pd-record --list)" $'sched:sched_switch\ttracepoint'
}

@test "a tracepoint, or a glob of them, needs no subsystem" {
	needs_tracepoints
	with_tracefs pd-record -e sched_process_exec -e 'sys_e*_dup2/period=1/' -o f sh -c 'exec 7>&1'
	same "$(pd-cat -F event f | xargs)" \
		"sched:sched_process_exec syscalls:sys_enter_dup2 syscalls:sys_exit_dup2"
	with_tracefs pd-record -e 'sys_enter_dup[23]:u' --filter 'newfd == 8' -o f sh -c 'exec 7>&1 8>&1'
	same "$(pd-cat -F event,f.newfd f)" $'syscalls:sys_enter_dup2:u\t8'
}

@test "--filter covers all of the -e before it, and no other" {
	needs_tracepoints
	with_tracefs pd-record -e syscalls:sys_exit_dup2 \
		-e syscalls:sys_enter_dup2,syscalls:sys_enter_dup3 --filter 'newfd == 8' -o f \
		sh -c 'exec 7>&1 8>&1'
	same "$(pd-cat -F event f | sed 's/.*:sys_//' | xargs)" "exit_dup2 enter_dup2 exit_dup2"
}

@test "--exclude-perf leaves out the recorder's own calls" {
	needs_tracepoints
	callers() {
		with_tracefs sh -c 'exec pd-record -q -N -p $$ -e syscalls:sys_enter_ppoll "$@" --duration 50ms' - "$@" |
			pd-cat -F comm | uniq
	}
	same "$(callers)" pd-record
	same "$(callers --exclude-perf)" ""
}
