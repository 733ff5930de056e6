pd-record(1)

# NAME

pd-record - sample a command, running processes or whole CPUs into perf.data

# SYNOPSIS

*pd-record* [_OPTION_...] [--] _COMMAND_...

*pd-record* [_OPTION_...] {*-p* _PIDS_ | *-t* _TIDS_ | *-u* _USER_ | *-a* | *-C* _CPUS_ | *-G* _NAMES_} [[--] _COMMAND_...]

*pd-record --list*

# DESCRIPTION

*pd-record* profiles a program or a whole machine, and writes a recording in the
perf.data format that both pd and perf can read. It accepts the everyday options of
*perf record*, and they have the same meaning. This runs a program, samples it with
call stacks, and shows the result:

```
$ pd-record -g -o perf.data -- ./server
pd-record: 532 samples, 47.0 KiB in perf.data
$ pd-hist perf.data
```

When it finishes, pd-record prints a summary line with the number of samples and the
size of the recording. If anything was lost, the line also says how to avoid that.

By default, pd-record samples _COMMAND_ and every thread and process that it starts.
You can choose another target instead, such as a running process (*-p*) or the whole
system (*-a*). A _COMMAND_ then only determines how long to record, as in
*pd-record -a -o perf.data -- sleep 10*.

## Where the recording goes

With *-o*, pd-record writes to that file. Without it, pd-record writes to standard
output, so that you can pipe the recording into another pd command. If standard
output is a terminal, it writes to the file perf.data instead.

A file gets perf.data's file layout, and a pipe gets its pipe layout. While the
recording goes to standard output, the output of _COMMAND_ is redirected to standard
error.

## When recording stops

Recording stops as soon as one of these happens:

- _COMMAND_ exits.
- All the threads that pd-record attached to have exited.
- The limit set by *--duration* or *--max-size* is reached.
- pd-record receives SIGINT (Ctrl-C), SIGTERM or SIGHUP.

pd-record then finishes the file. If _COMMAND_ is still running, pd-record sends it
SIGTERM, unless it already received the Ctrl-C from the terminal. Processes that
pd-record attached to keep running.

# OPTIONS

## What to sample

*-e*, *--event* _EVENTS_
	Sample these events, separated by commas; see *EVENTS*. You can repeat the
	option. The default is cycles, with the highest precision that the machine
	supports. If the machine cannot sample cycles, as in most virtual machines,
	pd-record uses cpu-clock instead. The period of each sample is then in
	nanoseconds.

*-F*, *--freq* _HZ_|*max*
	Take _HZ_ samples per second. The default is 4000. The upper limit, which *max*
	selects, is the sysctl kernel.perf_event_max_sample_rate. If you give neither
	*-F* nor *-c*, every occurrence of a tracepoint is sampled.

*-c*, *--count* _PERIOD_
	Take one sample for every _PERIOD_ occurrences of the event. This option cannot
	be combined with *-F*. The kernel counts on each CPU separately, so a thread that
	moves can leave up to one period unsampled on each CPU that it ran on.

*--off-cpu*
	Also record every wait, that is, every period that a thread spends off the CPU.
	Other pd commands then offer the events *off-cpu* and *wall*; see
	*pd-waiting*(7). This option makes *-e cpu-clock* and *-g* the defaults. It
	needs neither BPF nor tracefs. To get the call stacks of waits, you need
	permission to record the kernel, which root has; see *PERMISSIONS*.

*--switch-events*, *--latency*
	Record each time that a thread is switched onto or off a CPU, without a call
	stack. This needs no extra privileges. It provides the field *parallelism*,
	which *pd-hist --latency* uses.

*--all-user*, *--all-kernel*
	Sample only user space, or only the kernel. This overrides the modifiers of
	every event.

*--filter* _EXPR_
	Have the kernel filter the tracepoints of the preceding *-e* option, as in
	*--filter 'prev_pid != 0'*.

*--exclude-perf*
	Filter pd-record's own activity out of the tracepoints of the preceding *-e*
	option. With *-a*, this keeps pd-record from recording its own writes.

*--list*
	List the events that this machine offers, and exit. Each line has an event's
	name, a tab, and its kind.

*--dry-run*
	Check the options, but record nothing. With *-v*, also print the
	perf_event_attr settings of each event.

## What to store with each sample

*-g*
	Record call stacks by following frame pointers.

*--call-graph* *fp*|*lbr*|*dwarf*[,_BYTES_]
	Record call stacks by the given method. *fp* follows frame pointers, like *-g*.

	*dwarf* works for code that has no frame pointers. Each sample gets a copy of
	the registers and of up to _BYTES_ of the stack, which is unwound when the
	recording is read. _BYTES_ is 8192 by default and at most 65528. pd-record
	writes only the part of the copy that the stack actually fills.

	*lbr* uses the CPU's last branch record to track the active calls in user
	space. Recent Intel CPUs track up to 32. See *LIMITS*.

*-b*, *--branch-any*
	Record the most recently taken branches, for *pd-hist --branches* and for
	profile-guided optimisation. This needs a hardware event, and cannot be combined
	with *--call-graph lbr*. If the kernel rejects the request, pd-record fails. It
	does not fall back to cpu-clock. See *LIMITS*.

*-j*, *--branch-filter* _KINDS_
	Like *-b*, but record only some branches. _KINDS_ is a comma-separated list of
	these words:

	- *any*, *any_call*, *any_ret*, *call*, *ind_call*, *ind_jmp*, *cond*,
	  *abort_tx*, *in_tx*, *no_tx* and *stack* select kinds of branch.
	- *u*, *k* and *hv* select user, kernel and hypervisor mode. By default, the
	  modes are those of the event.
	- *save_type*, *priv*, *hw_index* and *counter* store more detail.
	- *no_flags* and *no_cycles* store less.

	In other pd commands, *-j* sets the number of threads. pd-record follows
	*perf record* here.

*-d*, *--data*
	Record the data address of each sample, and the memory mappings that hold data.

*-W*, *--weight*
	Record the cost that the CPU's performance monitoring unit (PMU) reports for
	each sample, such as the latency of a load.

*--argv*
	Record the command-line arguments of each process, as the field *argv*.
	*Arguments may contain secrets*, and anyone who gets the recording can read them.

	pd-record reads the arguments from /proc when a program starts, and keeps the
	first 32 KB. A child process has its parent's arguments until it calls exec. If a
	program exits before pd-record can read them, it gets no arguments, and never
	those of another program. A warning says how often that happened.

*--sample-cpu*
	Record the CPU number of each sample. This is always on when you record whole
	CPUs or tracepoints.

*--all-cgroups*
	Record the cgroup of each sample, as the fields *cgroup* and *cgroup_path*. This
	needs Linux 5.7 or later.

*--label* _KEY_=_VALUE_
	Give every sample a field named _KEY_, as in *--label service=api*. You can
	repeat the option. The only built-in field that a label can set is *host*.

*-k*, *--clockid* _CLOCK_
	Take timestamps from this clock: *mono*, *raw*, *real*, *boot* or *tai*, or a
	clock's full name or number. The default is *mono*, which jitdump files require.
	Hardware events work only with *mono* and *raw*.

	Whichever clock you use, pd-record stores the time of day at the start of each
	file. The field *date* and *perf script -F +tod* rely on it.

## Choosing a target

*-p*, *--pid* _PIDS_
	Sample these running processes: all their threads, and any threads and child
	processes that they start. Separate the IDs with commas or white space, so
	*-p "$(pgrep nginx)"* works.

*-t*, *--tid* _TIDS_
	Sample only these running threads.

*-u*, *--uid* _USER_
	Like *-p* with every process that _USER_ has at this moment. pd-record skips
	processes that you are not allowed to record, and warns.

*-a*, *--all-cpus*
	Sample the whole system.

*-C*, *--cpu* _CPUS_
	Sample only these CPUs, as in 0,2-5. With *-p* or *-t*, sample those threads only
	while they run on these CPUs.

*-G*, *--cgroup* _NAMES_
	Sample these cgroups and all the cgroups below them. A name is a path relative to
	the cgroup mount point, or a full path. Separate names with commas, or repeat the
	option. See *CGROUPS*.

*-i*, *--no-inherit*
	Do not sample new threads and child processes.

*-D*, *--delay* _MS_
	Discard the samples of the first _MS_ milliseconds. You can also give a time with
	a unit, such as 5s. The kernel still takes those samples, so the overhead on the
	target is the same during the delay as afterwards.

*--duration* _TIME_
	Stop after _TIME_, not counting any delay. _TIME_ is a number of seconds, or a
	number followed by ms, s, m, h or d.

## Output

*-o*, *--output* _FILE_
	Write the recording to _FILE_, with mode 0600. If you redirect standard output to
	a file with *>*, that file is also made private to its owner.

	If _FILE_ already exists, pd-record renames it to _FILE_.old, and restores it if
	recording cannot start. It is an error if another pd-record is still writing
	_FILE_.

*-z*[_N_], *--compression-level*[=_N_]
	Compress the recording with zstd at level _N_. The default level is 1, and the
	highest is 22.

*-m*, *--mmap-pages* _SIZE_
	Set the size of each CPU's ring buffer, where the kernel holds samples until
	pd-record reads them. _SIZE_ is a number of pages or a size such as 8M, and is
	rounded up to a power of two. The default is 512K. It grows to as much as 4M if
	you record stack copies, tracepoints or context switches. pd-record uses smaller
	buffers if it is not allowed to lock that much memory.

*--max-size* _SIZE_
	Stop once _SIZE_ has been written, such as 500M. With *--switch-output*, all
	slices count towards the limit. Samples that are still in the ring buffers are
	written too, so the recording can be somewhat larger.

*--switch-output*[=_WHEN_]
	Split the recording into a series of files, called slices; see *ROTATION*. _WHEN_
	says when to start a new slice. It is a time (10m), a size (100M), the word
	*signal* (the default), or several of these separated by commas. Whatever _WHEN_
	is, SIGUSR2 also starts a new slice.

*--switch-max-files* _N_
	Keep only the newest _N_ slices. pd-record removes only slices that it wrote in
	this run.

*--buildid-dir* _DIR_
	Copy the sampled binaries into the build-id directory _DIR_; see *SYMBOLS*. The
	default is *$PERF_BUILDID_DIR*, or ~/.debug if that is not set.

*-N*, *--no-buildid-cache*
	Do not copy any files. pd-record still records build-ids, but does not generate
	one for a file that has none.

## Other options

*pd*(7) describes *-q*/*--quiet*, *-v*/*--verbose*, *-h*/*--help* and
*-V*/*--version*.

For compatibility with perf, pd-record accepts and ignores *-T*, *-P*, *-R*,
*--buildid-mmap*, *--no-bpf-event* and *--proc-map-timeout*. It treats *-B* as *-N*.

# EVENTS

*-e* accepts these kinds of event. Run *pd-record --list* to see what your machine
offers.

[[ *Kind*
:[ *Examples*
|  hardware
:  cycles, instructions, branch-misses
|  cache
:  L1-dcache-load-misses, LLC-stores
|  software
:  cpu-clock, page-faults, cs
|  raw
:  r1c2
|  PMU with terms
:  cpu/event=0x3c,umask=1/
|  named in sysfs
:  mem-loads, cpu/mem-loads,ldlat=30/
|  tracepoint
:  sched:sched_switch, sched_switch, 'syscalls:sys_enter_\*'
|  probe
:  uprobe:./server:query; see *PROBES*
|  breakpoint
:  mem:0x404028/8:w
|  group
:  '{cycles,instructions}:u'

A name can be a glob pattern, such as '\*-faults' or 'sched_wak\*'. It selects every
event in *--list* whose name matches, ignoring the PMU or subsystem prefix.

## Tracepoints

Tracepoints need tracefs, which you can mount with
*mount -t tracefs nodev /sys/kernel/tracing*. pd-record stores their names and formats
in the recording.

If you leave out the subsystem, pd-record selects the tracepoint of that name in every
subsystem. If a counter event has the same name, it selects the counter instead.

## Terms

Terms are settings for a single event. Write them between slashes after its name, as
in page-faults/period=10/. They override the command-line options. Every event accepts
these terms:

- *period*, *freq*, *name* and *stack-size*
- *call-graph*, with the value *fp*, *lbr*, *dwarf* or *no*
- *branch_type*, with one of the words that *-j* accepts, or *no*; you can repeat it
- *config*, *config1* and *config2*

## Modifiers

Modifiers are letters that follow a colon or the last slash, as in cycles:upp.

[[ *u*, *k*, *h*
:< Sample only in user, kernel or hypervisor mode.
|  *G*, *H*
:  Sample only in a guest, or only on the host.
|  *p*, *pp*, *ppp*
:  Ask for increasingly precise sample addresses.
|  *P*
:  Use the highest precision available.
|  *I*
:  Do not sample while the CPU is idle.
|  *D*
:  Pin the event to the PMU.
|  *e*
:  Give the event exclusive use of the PMU.
|  *S*
:  Read all the counters of a group at each sample; see below.

## Sampling a group together

With the modifier *S* on a group, as in '{cycles,instructions}:S', only the first
event triggers samples, and each sample reads all the group's counters. Commands that
read the recording show one sample for each counter that increased, with the increase
as its period. The counts restart from zero in each slice and after the delay of *-D*.

Before Linux 6.12, *S* works only with *-i*, with *-t*, or when you record whole CPUs.
Keep to the same restriction if a perf older than 6.12 will read the recording, because
it mixes up the counts of different threads.

## Breakpoints

*mem:*_ADDRESS_[*/*_BYTES_][*:*_ACCESS_] makes the CPU watch a memory address. _ACCESS_
is *r* (read), *w* (write), *rw* (the default) or *x* (execute). _BYTES_ is 1, 2, 4 (the
default) or 8. Leave _BYTES_ out with *x*.

Every access is sampled, unless you give *-F* or *-c*. x86 has four breakpoints and does
not support *r*. Its samples point just after the instruction that made the access.

# PROBES

A probe takes a sample every time that a program reaches a certain point. For example,
this records each call of the function query, and shows where the calls came from:

```
pd-record -g -e uprobe:./server:query -- ./server | pd-hist -g
```

There are three kinds of probe:

*uprobe:*_PATH_*:*_FUNCTION_
	Samples each call of a function in a program or library.

*uretprobe:*_PATH_*:*_FUNCTION_
	Samples each return from the function. The sample's address is in the caller.
	Read *Return probes* below before you use one.

*usdt:*_PATH_*:*_PROVIDER_*:*_NAME_
	Samples every location of a static probe, as listed by *readelf -n*. pd-record
	sets the probe's semaphore, but does not record its arguments.

Probes need CAP_SYS_ADMIN, but not tracefs. The kernel removes them when pd-record
exits, even if it is killed with SIGKILL.

The event's name is exactly what you typed. *-F* and *-c* do not affect probes. To
sample less often, add a term, as in uprobe:./server:query/period=10/. Modifiers and
groups do not apply to probes.

*A probe slows down every process that runs the probed file*, not only your target. The
reason is that the kernel cannot pass a probe on to new threads, so pd-record sets it
system-wide. pd-record keeps only the target's samples, but the count of lost samples
includes those of other processes. With *-t* or *--no-inherit*, other processes are not
affected.

## Naming the function

_FUNCTION_ is a symbol, or a function name as pd shows it, such as *shop::sell*. The
probe covers all overloads and symbol versions of the function, and any specialised
copies that the compiler made. It does not cover calls that were inlined. If the file is
stripped, pd-record looks the function up in its debug file.

An indirect function (IFUNC), such as *strlen*, is rejected. Probe the implementation
that it selects instead.

_PATH_ cannot contain a colon. For a file in a container, start the path with
/proc/_PID_/root.

## Return probes

A return probe works by replacing the return address on the stack. This has several
consequences:

- A C++ exception or a Rust panic that passes through the probed function terminates
  the program.
- pd-record rejects return probes in Go programs, and on functions such as *setjmp*.
- Call stacks can end at the probed function. With *-g*, they continue past it on Linux
  6.11 and later. With *--call-graph dwarf*, they continue past it on x86, if you also
  record the function's *uprobe*.

A plain *uprobe* works in Go. However, Go enters a function again after growing the
stack, so such a call is sampled twice.

# CGROUPS

If you give *-G* one name, it applies to every event. A list of names also applies as a
whole if there is only one event, or with *--off-cpu*. Add *--all-cgroups* to see which
cgroup each sample came from.

With several events and several names, the names are paired with the events in order.
An event whose name is empty or missing samples the whole system.

Unless some event samples the whole system, the recording describes only the processes
in the chosen cgroups. It holds no command names, memory mappings, arguments or
build-ids of other processes.

The kernel does not report when a process moves between cgroups. A process that joins a
cgroup therefore appears in the recording at its first sample or exec. A process that
leaves is dropped at the start of the next slice. It is also dropped at its next exec,
unless it exits within moments of that.

# SYMBOLS

pd-record saves what is needed to resolve symbols later. Reports therefore stay correct
if a program is deleted, replaced or rebuilt, or if it ran in a container.

Each memory mapping in the recording carries the build-id of its file, so pipes, slices
and truncated files have build-ids too. pd-record opens each file as soon as it is mapped.
Once a sample, call stack, branch or data address falls in the file, a background thread
copies it into the build-id directory. With *--call-graph dwarf*, it copies every file that
a sampled process maps. It also copies the kernel's symbol table and the vdso, including
the vdso of 32-bit programs.

pd-record warns in the two cases where it cannot save a file:

- The file was deleted, or overwritten in place, within milliseconds of its use.
- The build-id directory is not writable.

The directory grows over time. Use *pd-archive --prune* to limit its size.

## Missing and duplicate build-ids

If a file has no build-id, pd-record computes one from the file's contents, called a
content id. The saved copy carries that id, so perf can use it too.

Tools such as patchelf and BOLT change a file but keep its build-id. To tell such files
apart, pd-record also stores a fingerprint of each file that has a build-id. See
doc/symbols.md for details.

## JIT-compiled code

pd-record generates a build-id for the JIT code of each process. Once a sample falls in
that code, pd-record copies the process's perf map and jitdump files under that id, from
inside the process's container if necessary. It copies them again each time that they double
in size, at each rotation, and when the process or the recording ends. With *-N*, it
generates no id and makes no copies.

# ROTATION

With *--switch-output*, pd-record writes the current slice to _FILE_, which is perf.data
unless you give *-o*. When the slice is complete, pd-record renames it to
_FILE_._YYYYMMDDhhmmsscc_. That is the time in UTC, down to hundredths of a second.

Every sample is in exactly one slice. Each slice begins with a description of all threads
and memory mappings, so you can read it on its own. That description does not count towards
a size given to *--switch-output*.

pd-record forgets processes that have exited, so its memory use does not grow during a long
recording.

# PERMISSIONS

Root can record everything. So can a process with CAP_PERFMON, except that probes need
CAP_SYS_ADMIN. What an unprivileged user can record depends on a sysctl:

[[ *kernel.perf_event_paranoid*
:[ *An unprivileged user can record*
|  2
:  their own processes, in user space only
|  1
:  their own processes, in the kernel too
|  0
:  also whole CPUs and cgroups

At level 2, pd-record falls back to sampling user space only. It adds *:u* to the event
names and prints a warning.

To resolve kernel symbols, pd-record also needs the addresses in /proc/kallsyms. The sysctl
kernel.kptr_restrict can hide them.

Root in a container or a user namespace may lack these privileges. pd-record then reports
which capability is missing.

# INTERRUPTED RECORDINGS AND LOST SAMPLES

Five times a second, pd-record empties the ring buffers and brings its output to a readable
state. Commands later in a pipeline therefore see samples almost at once.

If pd-record is killed with SIGKILL or the disk fills up, the file holds everything up to
the last such update. pd reads it with its event names and build-ids, and exits with status
3. perf can read its samples too. pd-record does not sync the file to disk, so a power
failure can lose more.

perf 7.2 may reject a copy of a file that was made while pd-record was still writing it.
Pass the copy through *pd-cat -b* to repair it.

If pd-record writes to a pipe and the reader is slow, pd-record waits for the reader. Samples
that overflow the ring buffers in the meantime are counted as lost. If pd-record has been
signalled to stop and the reader accepts nothing for five seconds, pd-record gives up and
exits with status 125.

Records of threads and memory mappings use separate ring buffers, so a flood of samples does
not cause missing symbols. pd-record reports losses both in the recording and in its summary
line.

# WHAT IS NOT SAMPLED

pd-record warns when it notices one of these cases.

*Programs that change privileges*
	The kernel stops following a process when it runs a program that is set-user-ID (such
	as sudo), is set-group-ID, has file capabilities or is unreadable. Root can still sample
	the process with *-p* or *-a*.

*Short-lived threads*
	Each thread counts towards its first sample from zero, so a thread that exits within one
	sampling period gets no sample. pd-record warns if ten or more threads were started, and
	at least a third of the event's count went unsampled for this reason. Sample more often,
	or use *-a*.

*Events that occur only in the kernel*
	If you record only user space, you get no samples of context-switches, cpu-migrations,
	cgroup-switches or most tracepoints.

*Missed timer periods*
	At high sampling rates, the timer behind a clock event misses some periods. Recent
	kernels count them. With *-c*, pd-record records them as lost samples that belong to no
	thread, and larger ring buffers do not help. With *-F*, nothing is lost and there is no
	warning, because the period of the next sample includes the missed time.

# LIMITS

*-b*, *-j* and *--call-graph lbr* have never been run on a machine that supports branch
stacks. The tests only check that they make the same requests to the kernel as *perf record*.

pd-record does not record hardware traces. It does not include CPU vendors' event tables, so
you must specify a vendor's event by its terms, as in cpu/event=0x3c,umask=1/.

There are no symbols for BPF programs that were loaded before recording began, or for kernel
modules that are loaded during the current slice. CPUs that come online after recording began
are not sampled.

Attaching to running processes uses many file descriptors: one for each combination of thread,
CPU and event, and one more for each combination of thread and CPU. pd-record raises its soft
limit on open files to the hard limit.

# ENVIRONMENT

*SYSFS_PATH*
	The directory in which to look up PMUs, instead of /sys.

# EXIT STATUS

pd-record exits with the status of _COMMAND_, or with 128 plus the signal number if a signal
killed _COMMAND_.

The status is 0 if there is no _COMMAND_. It is also 0 if pd-record stopped _COMMAND_ because
*--duration* or *--max-size* was reached, or because the attached threads had exited.

These statuses report pd-record's own errors:

[[ 2
:[ Usage error, including an unknown event.
|  125
:  Recording failed.
|  126
:  _COMMAND_ could not be run.
|  127
:  _COMMAND_ was not found.

# EXAMPLES

Profile a program, with call stacks:

```
pd-record -g -o perf.data -- ./server
```

Profile a running process that has no frame pointers for 30 seconds, and show the result:

```
pd-record --call-graph dwarf -F 99 -p 4242 --duration 30s | pd-hist -g
```

Watch which processes send signals:

```
pd-record -a -e signal:signal_generate | pd-cat -F time,comm,f.sig,f.pid
```

Keep a system-wide profile of the last 24 hours, in ten-minute slices:

```
pd-record -a -g -F 49 -z -o /var/tmp/host.data \\
	--switch-output=10m --switch-max-files 144
```

# SEE ALSO

*pd*(7), *pd-cat*(1), *pd-hist*(1), *pd-archive*(1), *perf_event_open*(2)
