pd-span(1)

# NAME

pd-span - time system calls, functions, or whatever lies between two events

# SYNOPSIS

*pd-span* [*--from* _EVENT_ *--to* _EVENT_ [*--by* _FIELD_,...]] [*-b*] [_FILE_...]

# DESCRIPTION

Pairs each beginning with its end, and writes one sample of the event *span* in
place of the two. Its period is the nanoseconds between them, and its time is the
end's. It has the beginning's thread, CPU and stack. Other samples pass through.

*call* says what was timed. The fields of both follow. Where both have a name, the
end's gets *end.* in front, as in *end.f.sector*; a system call's number is kept
once. An input's own *call* becomes *begin.call* or *end.call*. A tracepoint's
pointers get 0x in front.

By default these are paired, within each thread:

[[ *Beginning*
:< *End*
:< *call*
|  raw_syscalls:sys_enter
:  raw_syscalls:sys_exit
:  the name for its number
|  syscalls:sys_enter\__NAME_
:  syscalls:sys_exit\__NAME_
:  _NAME_, but stat for newstat and the like
|  uprobe:_PATH_:_NAME_
:  uretprobe:_PATH_:_NAME_
:  _NAME_
|  probe\__FILE_:_NAME_, probe:_NAME_
:  the same with \_\_return
:  _NAME_

A system call that was recorded in both ways gives one span.

# SYSTEM CALLS

Numbers are named for x86-64, i386, AArch64 and arm, by the recording's
architecture. A 32-bit thread is told by its maps or registers. Where there are
none, as in the text of *perf script*, an argument of over 32 bits shows a 64-bit
one. A call that is not certain is syscall\__NUMBER_. A 64-bit program that uses
int 0x80 cannot be told, and those calls get the 64-bit names.

# PROBES

Calls may nest and recurse. A return also ends the wait for calls made inside it,
which longjmp or an exception has left; those count as unpaired.

If a function recurses and an inner call never returns, only the stack pointer tells
which call a return is of. The kernel also reports no returns below 64 probed calls.
*pd-record* records the pointer when both probes of a function are given: their
lines show it as *regs*, and spans leave it out. With *perf record*, give
*--user-regs=sp*. Without it the newest call is taken, and a warning says when that
may be wrong.

# OPTIONS

*--from* _EVENT_, *--to* _EVENT_
	Pair these events instead, named as for *-e* in *pd*(7). A beginning replaces
	one that still waits, except that a probe's entries nest. One event may be
	both, which times the gaps between its samples. *call* is as above, or else
	the beginning's event.

*--by* _FIELD_,...
	The fields in which the two must agree. The default is *tid*. _A_=_B_ means
	the beginning's _A_ and the end's _B_.

*--arch* *x86_64*|*i386*|*aarch64*|*arm*
	The architecture, for an input that names none. Threads of unknown width are
	taken to have this one's.

*-b*, *--binary*
	Write perf.data, as *pd-cat*(1) does.

# WHAT IS LEFT OUT

Warnings count the beginnings with no end and the ends with no beginning. A few are
usual: exit never returns, and fork returns twice. After lost samples, all
beginnings that wait are left out and counted, since an end could be another call's.

The status is 3 if samples lack a time or a field to pair by, or stand for several,
as in totals or with *-c* 10. It is also 3 if the waiting beginnings outgrow 32 MiB,
when the oldest are left out.

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *--merge*, *-o*/*--output*, *--where*,
*--since*, *--until*,
*-z*/*--compress*, *-q*/*--quiet*,
*-v*/*--verbose*, *-h*/*--help*, *-V*/*--version*; the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack*, *--strict*; and the exit statuses.

*--where* tests samples before they are paired; give it to the next command to test
spans. With a symbol option, all samples are resolved here. Otherwise only those of
execve and *--from* are, as their maps may be gone by the end.

# EXAMPLES

Which system calls take the time, and who makes the slow ones:

```
pd-record -g -e 'raw_syscalls:*' -o calls.data -- ./server
pd-span calls.data | pd-hist -s call --stats
pd-span calls.data | pd-flame --where 'period > 1ms' > slow.svg
```

Block requests, and the wait for a CPU after waking:

```
pd-span --from block_rq_issue --to block_rq_complete --by dev,sector io.data
pd-span --from sched_waking --to sched_switch --by f.pid=f.next_pid sched.data
```

# SEE ALSO

*pd*(7), *pd-hist*(1), *pd-record*(1), *pd-fields*(7)
