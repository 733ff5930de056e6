pd-span(1)

# NAME

pd-span - measure system calls, function calls, or the time between two events

# SYNOPSIS

*pd-span* [*--from* _EVENT_ *--to* _EVENT_ [*--by* _FIELD_,...]] [*-b*] [_FILE_...]

# DESCRIPTION

*pd-span* measures how long things take. It pairs a sample that marks a
beginning, such as the entry to a system call, with the sample that marks its
end. This shows which system calls a program spends its time in:

```
pd-record -g -e 'raw_syscalls:*' -o calls.data -- ./server
pd-span calls.data | pd-hist -s call --stats
```

Each pair is replaced by one sample of the event *span*. Its period is the time
between the two samples, in nanoseconds, and its field *call* says what was
measured. It has the timestamp of the end, and the thread, CPU and call stack of
the beginning. Samples of other events are passed on.

By default, pd-span pairs these events within each thread:

[[ *Beginning*
:< *End*
:< *call*
|  raw_syscalls:sys_enter
:  raw_syscalls:sys_exit
:  the name of the system call
|  syscalls:sys_enter\_NAME
:  syscalls:sys_exit\_NAME
:  NAME, but with the usual name in cases such as stat for newstat
|  uprobe:PATH:NAME
:  uretprobe:PATH:NAME
:  NAME
|  probe\_FILE:NAME, probe:NAME
:  the same, followed by \_\_return
:  NAME

Use *--from* and *--to* to pair any other events.

# OPTIONS

*--from* _EVENT_, *--to* _EVENT_
	Pair these events instead of the default ones. Name them as you would for
	*-e* (see *EVENTS* in *pd*(7)). If you give the same event for both, pd-span
	measures the gaps between its samples.

	If a second beginning arrives before the end, it replaces the first, unless
	they are the entries of a probe, which nest. *call* is as in the table
	above, or else the name of the beginning's event.

*--by* _FIELD_,...
	With *--from* and *--to*, pair two samples only if these fields are equal.
	The default is *tid*. Write _A_=_B_ to compare field _A_ of the beginning
	with field _B_ of the end.

*--arch* *x86_64*|*i386*|*aarch64*|*arm*
	Name system calls as on this architecture, for an input that does not state
	its own. If pd-span cannot tell whether a thread is 32-bit or 64-bit, it
	assumes that the thread matches this architecture.

*-b*, *--binary*
	Write perf.data, as *pd-cat*(1) does.

# SHARED OPTIONS

*pd*(7) describes *-i*/*--input*, *--merge*, *-o*/*--output*, *--where*,
*--since*, *--until*, *-z*/*--compress*, *-j*/*--jobs*, *-q*/*--quiet*,
*-v*/*--verbose*, *-h*/*--help* and *-V*/*--version*. It also describes the
symbol options *--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*,
*--debuginfod*, *--inline*, *--no-demangle*, *--max-stack* and *--strict*.

*--where* tests the samples before they are paired. To test the spans, give it
to the next command.

If you give a symbol option, pd-span resolves all samples. Otherwise it resolves
only the beginnings of execve and those of *--from*, because their memory
mappings may be gone by the time the span ends.

# FIELDS OF A SPAN

After *call*, a span has the fields of both samples, such as the arguments and
the result of a system call. If both have a field with the same name, the end's
gets the prefix *end.*, as in *end.f.sector*. The number of a system call is
kept only once. If the input already has a field named *call*, it becomes
*begin.call* or *end.call*. The pointers of a tracepoint are written with 0x in
front.

# SYSTEM CALLS

If a system call was recorded by both the raw_syscalls and the syscalls events,
it gives only one span.

The raw_syscalls events give only a number. pd-span knows the names for x86-64,
i386, AArch64 and arm, and chooses by the recording's architecture. If it cannot
be sure of a name, it uses syscall\_NUMBER.

32-bit and 64-bit programs use different numbers. pd-span recognises a 32-bit
thread by its memory mappings or its registers. If the input has neither, as
with the output of *perf script*, an argument wider than 32 bits shows that a
thread is 64-bit. pd-span cannot detect a 64-bit program that makes 32-bit calls
with int 0x80, so those calls get the 64-bit names.

# PROBES

Probed calls may nest and recurse. When a function returns, any calls inside it
that have not returned must have been abandoned by longjmp or an exception.
pd-span counts them as beginnings with no end.

If a function recurses and an inner call never returns, only the stack pointer
shows which call a return belongs to. This also happens in deep recursion,
because the kernel reports no returns for probed calls nested more than 64 deep.

*pd-record* records the stack pointer when you give both the entry and the
return probe of a function. It appears as *regs* in the lines of the probes, and
is left out of the spans. With *perf record*, add *--user-regs=sp*. Without the
stack pointer, pd-span pairs a return with the most recent call, and warns when
that may be wrong.

# UNPAIRED SAMPLES

pd-span leaves out beginnings with no end and ends with no beginning, and prints
a warning with the number of each. A few are normal: exit never returns, and
fork returns twice.

When samples were lost, pd-span discards all the beginnings that are still open,
because the next end could belong to a different call. A warning gives their
number too.

# EXIT STATUS

The statuses are those of *pd*(7). The status is also 3 in these cases:

- Some samples could not be paired because they have no timestamp, or lack a
  field to pair by.
- Some samples represent several events each, as in totals or in a recording
  made with *-c* 10.
- The open beginnings took more than 32 MiB of memory, so the oldest were
  discarded.
- *--from* or *--to* matches no event in the input.

# EXAMPLES

Draw the call stacks that make slow system calls:

```
pd-span calls.data | pd-flame --where 'period > 1ms' > slow.svg
```

Measure block I/O requests:

```
pd-span --from block_rq_issue --to block_rq_complete --by dev,sector io.data
```

Measure how long threads wait for a CPU after they are woken:

```
pd-span --from sched_waking --to sched_switch --by f.pid=f.next_pid sched.data
```

# SEE ALSO

*pd*(7), *pd-hist*(1), *pd-record*(1), *pd-fields*(7)
