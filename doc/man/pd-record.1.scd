pd-record(1)

# NAME

pd-record - sample a command, running processes or whole CPUs into perf.data

# SYNOPSIS

*pd-record* [_OPTION_...] [--] _COMMAND_...

*pd-record* [_OPTION_...] {*-p* _PIDS_ | *-t* _TIDS_ | *-u* _USER_ | *-a* | *-C* _CPUS_ | *-G* _NAMES_} [[--] _COMMAND_...]

*pd-record --list*

# DESCRIPTION

Takes the everyday flags of *perf record*, in the same meaning, and writes
perf.data that pd and perf read. It goes to *-o*, else to standard output, else,
if that is a terminal, to the file perf.data. A file gets file layout and a pipe
gets pipe layout. While the recording goes to standard output, the command's
output goes to standard error.

With no other target, the command and all that it starts are sampled. With one,
the command only sets how long. Recording stops when the command ends, when the
attached threads have all ended, after *--duration* or *--max-size*, or on
SIGINT, SIGTERM or SIGHUP. The file is then finished, and a command that still
runs gets SIGTERM, unless it has had the terminal's interrupt. Attached processes
are left alone.

The closing line gives the samples, the size, and any loss with its remedy.

# OPTIONS

## What to sample

*-e*, *--event* _EVENTS_
	See *EVENTS*. It may be repeated. The default is cycles, as precise as
	the machine allows. Where cycles cannot be sampled, as in most virtual
	machines, cpu-clock stands in and periods are nanoseconds.

*--filter* _EXPR_
	Have the kernel filter the tracepoints of the *-e* before it, as in
	*--filter 'prev_pid != 0'*.

*--exclude-perf*
	Filter the recorder itself out of the tracepoints of the *-e* before it, so
	that with *-a* its writes are not recorded.

*--all-user*, *--all-kernel*
	Sample only in that mode, whatever an event's modifiers say.

*-F*, *--freq* _HZ_|*max*
	Samples a second; 4000 by default, and at most
	kernel.perf_event_max_sample_rate. Without *-F* or *-c*, a tracepoint is
	sampled every time.

*-c*, *--count* _PERIOD_
	One sample for so many events.

*--off-cpu*
	Also record each time that a thread is off the CPU, as the events *off-cpu*
	and *wall*; see *pd-waiting*(7). The defaults become *-e cpu-clock*, *-g* and
	*-k mono*. It needs no BPF and no tracefs, but the stacks of waits need root.

*--switch-events*, *--latency*
	Note each switch on and off a CPU, with no stack. Anyone may. It gives the field
	*parallelism*, for *pd-hist --latency*.

*--list*
	Print the events of this machine: a name, a tab, and its kind.

*--dry-run*
	Check the options and record nothing. With *-v*, print each event's attr.

## What a sample holds

*-g*
	Call chains, by frame pointers.

*--call-graph* *fp*|*lbr*|*dwarf*[,_BYTES_]
	With *dwarf*, copy the registers and up to _BYTES_ of the stack (8192 by
	default, 65528 at most), to be unwound when read. This needs no frame
	pointers. Only the part that the stack fills is written. With *lbr*, the PMU
	keeps the open calls of user space, up to 32 on recent Intel CPUs.

*-b*, *--branch-any*
	The latest branches taken, for *pd-hist --branches* and for compilers. This
	needs a hardware event, and cannot go with *lbr*. If the kernel refuses,
	nothing is recorded: cpu-clock does not stand in. See *LIMITS*.

*-j*, *--branch-filter* _KINDS_
	As *-b*, for some kinds, with commas: *any*, *any_call*, *any_ret*, *call*,
	*ind_call*, *ind_jmp*, *cond*, *abort_tx*, *in_tx*, *no_tx* or *stack*.
	*u*, *k* and *hv* choose modes other than the event's. *save_type*, *priv*,
	*hw_index* and *counter* add to what is kept; *no_flags* and *no_cycles*
	take from it.

*-d*, *--data*
	The data address, and the maps of data.

*-W*, *--weight*
	The cost that the PMU gives, such as a load's latency.

*--argv*
	The arguments of each process, for the field *argv*. *They may hold secrets*,
	and go wherever the recording goes. They are read from /proc as a program
	starts, and cut at 32 KB; a child has its parent's until it executes. A
	program that ends first has none, never another's, and those are counted.

*--sample-cpu*
	The CPU. It is always there for whole CPUs and with tracepoints.

*--all-cgroups*
	The cgroup, as the fields *cgroup* and *cgroup_path*. It needs Linux 5.7.

*--label* _KEY_=_VALUE_
	Make _KEY_ a field of every sample, as in *--label service=api*. It may be
	repeated. Of pd's own fields, only *host* can be set.

*-k*, *--clockid* _CLOCK_
	Take times from *mono*, *raw*, *real*, *boot* or *tai*, or a clock's full
	name or number. Hardware events allow only the first two. The default is
	*mono*, which JIT dumps need. With any clock, each file stores the time of day
	at its start, for the field *date* and for *perf script -F +tod*.

## Whom to sample

*-p*, *--pid* _PIDS_
	Running processes: their threads, and the threads and children that they
	start. Commas or blanks separate them, so *-p "$(pgrep nginx)"* works.

*-t*, *--tid* _TIDS_
	These threads alone.

*-u*, *--uid* _USER_
	As *-p* with all the processes that this user has now. Those that may not
	be recorded are left out, with a warning.

*-a*, *--all-cpus*
	The whole machine.

*-C*, *--cpu* _CPUS_
	These CPUs, as in 0,2-5. With *-p* or *-t*, those threads on these CPUs.

*-G*, *--cgroup* _NAMES_
	These cgroups, and all below them. A name is a path below the cgroup mount,
	or a full path. Repeating *-G* adds to the list. One name serves every event.
	With one event, or *--off-cpu*, so does a list; *--all-cgroups* tells its
	cgroups apart. Otherwise each event has the name at its place in the list,
	and an empty or missing name is the whole machine.

	Unless an event has the whole machine, the recording holds the names, maps,
	arguments and build-ids of the cgroups' processes alone. The kernel does not
	report moves, so one that joins appears at its first sample or exec. One that
	leaves is dropped at the next slice, or at its next exec unless it ends within
	moments.

*-i*, *--no-inherit*
	Leave out new threads and children.

*-D*, *--delay* _MS_
	Leave out the samples of the first _MS_ milliseconds, or of a time such as
	5s. They are still taken, so the delay costs the target as much as the rest.

*--duration* _TIME_
	Stop _TIME_ after any delay: seconds, or a number with ms, s, m, h or d.

## Output

*-o*, *--output* _FILE_
	It gets mode 0600, as does a file that standard output is redirected to
	with *>*. A file that is there is kept as _FILE_.old, and is put
	back if recording cannot start. One that another pd-record is still writing
	is refused.

*-z*[_N_], *--compression-level*[=_N_]
	Compress with zstd, at level 1 unless _N_ (up to 22) is given.

*-m*, *--mmap-pages* _SIZE_
	The ring that each CPU's samples wait in: pages, or a size such as 8M,
	rounded up to a power of two. The default is 512K, or up to 4M with stack
	copies, tracepoints or switches. Rings shrink to the memory that may be locked.

*--max-size* _SIZE_
	Stop once _SIZE_, such as 500M, is written, counting all slices. What the
	rings hold by then is written too.

*--switch-output*[=_WHEN_]
	See *ROTATION*. _WHEN_ is a time (10m), a size (100M), *signal*, which is
	the default, or several with commas. SIGUSR2 rotates in every case.

*--switch-max-files* _N_
	Keep the newest _N_ slices. Only those of this run are removed.

*--buildid-dir* _DIR_
	Where hit files are copied: by default *$PERF_BUILDID_DIR*, then ~/.debug.

*-N*, *--no-buildid-cache*
	Copy no files. Build-ids are still recorded, but a file that has none gets
	no content id.

perf's *-T*, *-P*, *-R*, *--buildid-mmap*, *--no-bpf-event* and
*--proc-map-timeout* are accepted and change nothing. *-B* is taken as *-N*.

# EVENTS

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
|  a PMU's terms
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

A name may be a glob, as in '\*-faults' or 'sched_wak\*'. It stands for each event
of *--list* whose name, less its PMU or subsystem, matches. A tracepoint without
its subsystem stands for that of every subsystem, unless a counter has the name.

Any event takes the terms *period*, *freq*, *name*, *call-graph* (*fp*, *lbr*,
*dwarf* or *no*), *branch_type* (a kind of *-j*, or *no*; it may be repeated),
*stack-size*, *config*, *config1* and *config2* between slashes, as in
page-faults/period=10/. They override the options.

Modifiers follow a colon or the last slash: *u*, *k* and *h* keep user, kernel
and hypervisor mode; *G* and *H* guest and host; one to three *p* ask for
precision and *P* for the most there is; *I* leaves out idle time; *D* pins the
event and *e* makes it exclusive.

With *S* on a group, as in '{cycles,instructions}:S', only the first event
samples, and each sample reads all the counters. Readers show a sample for each
counter that has moved, weighing what it moved by. Counts start afresh with each
slice and after *-D*. Before Linux 6.12, *S* needs *-i*, *-t* or whole CPUs.
So does a recording for a perf that old, which mixes up the threads' counts.

*mem:*_ADDRESS_[*/*_BYTES_][*:*_ACCESS_] has the CPU watch an address. _ACCESS_ is *r*,
*w*, *rw* (the default) or *x*. _BYTES_ is 1, 2, 4 (the default) or 8; leave it out
with *x*. Every hit is sampled, unless *-F* or *-c* is given. x86 has four
breakpoints and no *r*, and its samples lie just after the access.

Tracepoints need tracefs (*mount -t tracefs nodev /sys/kernel/tracing*). Their
names and formats are stored in the recording.

# PROBES

*uprobe:*_PATH_*:*_FUNCTION_
	Each call of a function in a program or a library.

*uretprobe:*_PATH_*:*_FUNCTION_
	Each return from it. The sample lies in the caller.

*usdt:*_PATH_*:*_PROVIDER_*:*_NAME_
	Each site of a static probe that *readelf -n* lists. Its semaphore is set.
	Its arguments are not recorded.

The event's name is what you typed. Every hit is sampled, whatever *-F* and *-c*
say. Terms may follow, as in uprobe:./server:query/period=10/; modifiers and
groups do not apply. Probes need CAP_SYS_ADMIN but no tracefs, and the kernel
removes them when the recorder ends, even by SIGKILL.

_FUNCTION_ is a symbol, or a name as pd shows it, such as *shop::sell*. It stands
for all overloads and versions, and for the compiler's specialised copies, but
not for calls that were inlined. A stripped file's debug file is used. An IFUNC,
such as *strlen*, is refused: probe the function that it chooses. _PATH_ cannot
hold a colon; for a container, start it with /proc/_PID_/root.

*A probe acts on every process that runs the file*, since the kernel cannot pass
one on to new threads. Only the target's hits are kept, but the others pay for
theirs, and these count among losses. With *-t* or *--no-inherit*, other
processes are left alone.

A return probe replaces the return address. So a C++ exception or a Rust panic
that passes it ends the program. It is refused for Go, and for functions such as
*setjmp*. Stacks pass it with *-g* from Linux 6.11 on, and with *dwarf* on x86 if
the function's *uprobe* is recorded too. Go enters a function again after growing
its stack, which is a second hit.

# NAMES

Each mapping carries its file's build-id, so pipes, slices and cut files have
them. A file is opened when it is mapped, and a second thread copies it into the
build-id directory once a sample, call chain, branch or data address hits it.
With stack copies, all that a sampled process maps counts as hit. The kernel's symbol table and the
vdso, that of 32-bit programs included, are copied too.

So a program keeps its names if it is deleted, replaced or rebuilt, or lies in a
container. A warning names the exceptions: a file that was gone or overwritten
in place within milliseconds of its use, and a directory that cannot be written.
*pd-archive --prune* bounds the directory.

A file with no build-id gets one made from its contents, and its copy carries
that id, for perf too. A file that has one also gets a fingerprint, since patchelf
and BOLT leave several files with one id. See doc/symbols.md.

Generated code gets a made-up build-id for each process. Once it is hit, the
process's perf map and jitdump are copied under that id, from inside its
container if need be: as they double in size, at each rotation, and when the
process or the recording ends. With *-N* there is no id and no copy.

# IF IT IS CUT SHORT

The rings are drained and the output is made readable five times a second, so
pipelines are live. After SIGKILL or a full disk, the file holds all up to then:
pd reads it with event names and build-ids, with status 3, and perf reads its
samples. perf 7.2 may refuse a copy that was taken while the file grew; *pd-cat -b*
mends that. Files are not synced, so a power failure may cost more.

A slow reader of a pipe holds the recorder up, and what overflows the rings
meanwhile is counted as lost. If a reader takes nothing for five seconds after a
signal to stop, the recorder gives up, with status 125.

Records of threads and maps have rings of their own, so a flood of samples costs
no name. Losses are written to the recording as well as to the closing line.

# ROTATION

The current slice grows as _FILE_ (perf.data without *-o*). When complete, it is
renamed to _FILE_._YYYYMMDDhhmmsscc_, in UTC. Every sample is in exactly one
slice, and each slice starts with all threads and maps, so it stands alone. A
size counts the bytes after that start. The recorder forgets processes that have
ended, so its memory does not grow with time.

# PERMISSIONS

[[ *kernel.perf_event_paranoid*
:[ *An ordinary user may record*
|  2
:  their own processes, in user space
|  1
:  the kernel too
|  0
:  whole CPUs and cgroups too

At 2, events fall back to user space, get *:u* in their names, and a warning says
so. Root and CAP_PERFMON may record everything. Kernel names also need the
addresses in /proc/kallsyms, which kernel.kptr_restrict may hide.

Root in a container or a user namespace may lack these rights, and is told which
capability is missing.

# WHAT IS NOT SAMPLED

A warning names each of these.

*Programs that change privileges*
	The kernel stops following a process once it runs a program that is
	set-user-ID, such as sudo, set-group-ID, given capabilities or unreadable.
	Root can still sample it with *-p* or *-a*.

*Short threads*
	Each thread starts a period of its own, and one that ends sooner has no
	sample. The warning comes when ten or more were started, and this leaves
	a third of the event's count in no sample. Sample more often, or use *-a*.

*Events of the kernel alone*
	context-switches, cpu-migrations, cgroup-switches and most tracepoints have
	no samples in user space.

*Missed periods*
	At high rates a clock's timer misses periods, and new kernels count them.
	With *-c* they are recorded as lost, under no thread; larger rings do not
	help. With *-F* there is no loss and no warning, since the next sample's
	period includes them.

# EXIT STATUS

The command's, or 128 plus the signal that ended it. It is 0 without a command,
and when *--duration*, *--max-size* or the end of the attached threads cut the
command short.

[[ 2
:[ bad usage, an unknown event included
|  125
:  recording failed
|  126
:  the command could not be run
|  127
:  the command was not found

# ENVIRONMENT

*SYSFS_PATH*
	Where PMUs are looked up, in place of /sys.

# LIMITS

*-b*, *-j* and *--call-graph lbr* have not been run on a machine that has branch
stacks. What they ask of the kernel is checked against *perf record*.

There are no hardware traces or vendors' event tables; give such an event
by its terms. BPF programs that were loaded before the recording, and modules
that are loaded during a slice, are not named. CPUs that come online later are
not sampled.

Attaching takes one descriptor for each thread, CPU and event, and one more for
each thread and CPU. The soft limit is raised to the hard one.

# SHARED OPTIONS

*pd*(7) explains *-q*/*--quiet*, *-v*/*--verbose*, *-h*/*--help*,
*-V*/*--version*.

# EXAMPLES

Profile a program:

	pd-record -g -o perf.data -- ./server

Watch a running one that lacks frame pointers:

	pd-record --call-graph dwarf -F 99 -p 4242 --duration 30s | pd-hist -g

See who sends signals:

	pd-record -a -e signal:signal_generate | pd-cat -F time,comm,f.sig,f.pid

Keep the last day of the whole machine, in ten-minute slices:

	pd-record -a -g -F 49 -z -o /var/tmp/host.data --switch-output=10m --switch-max-files 144

# SEE ALSO

*pd*(7), *pd-cat*(1), *pd-hist*(1),
*pd-archive*(1), *perf_event_open*(2)
