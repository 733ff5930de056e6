pd-fields(7)

# NAME

pd-fields - the fields of a sample, and expressions that test them

# DESCRIPTION

A field is a named value of a sample, such as its *comm* or its *symbol*. The
same names work in every command. You can print any field with *pd-cat -F*,
group by it with *pd-hist -s*, test it with *--where*, and keep it in totals.
You can sum a numeric field with *--weight*. pd computes only the fields that a
command uses.

List the fields that a recording has:

```
pd-cat --list-fields perf.data
```

Print the system calls that failed, and add up the bytes requested from each
file descriptor. Names that start with *f.* are the fields of a tracepoint.

```
pd-cat -F time,comm,f.ret --where 'f.ret < 0' perf.data
pd-hist --weight f.count -s f.fd perf.data
```

# BUILT-IN FIELDS

## When and where

*time*
	The timestamp of the sample, in seconds.

*date*
	The time of day, as text such as 2026-12-25T14:00:00.250000000Z. It is
	always in UTC.

*host*
	The machine on which the sample was recorded.

*input*
	The file that the sample was read from, or - for standard input. When a
	command combines several inputs, its output (lines or *-b*) keeps the
	original names.

## Process and thread

*cpu*, *pid*, *tid*
	The CPU, the process and the thread. Note that perf's sort key pid means the
	thread, which is *tid* here.

*comm*
	The name that the thread had at that time.

*ppid*
	The process that started this one. For a process that was already running,
	it is the parent at the start of the recording.

*argv*
	The arguments of the process, separated by spaces. See *pd-record --argv*.
	In lines, *argv* and *ppid* come from the comm and fork lines, so do not
	filter those out.

## Event

*event*
	The event that was sampled, as perf names it.

*period*
	How much of the event the sample represents. For a clock, it is in
	nanoseconds. In totals, it is the sum for all the samples on the line.

*count*
	The number of samples that the line represents. It is 1, except in totals.

*sample_period*
	The period of each single sample. Totals have it only if they were made with
	*-s period*.

## Code

*mode*
	u (user), k (kernel), h (hypervisor), gu (guest user) or gk (guest kernel).

*ip*
	The address of the instruction.

*path*, *dso*
	The path of the file that contains the instruction, and its short name as
	perf prints it.

*buildid*
	The build-id of that file, or [unknown]. In lines, it comes from the mmap
	lines.

*symbol*, *sym*
	The function.

*symoff*
	The function and the offset within it, as in parse+0x14b.

*inlined*
	The innermost inlined function. If the code was not inlined, it is the same
	as *symbol*.

*srcline*, *srcfile*
	The source line as _FILE_:_LINE_, and the source file alone.

*file_ip*
	The address of the instruction in its ELF file, as objdump and addr2line use
	it. It is [unknown] if there is no ELF file to consult, as for JIT code, a
	kernel module, or a kernel without a vmlinux.

Lines and *-b* output do not store *file_ip*, *symoff* or *inlined*. pd looks
them up when you ask for them, and needs the mmap lines and the binary to do so.
Totals have them only if they were sort keys, and never for callers.

## Call stack

*stack*
	The functions of the call stack, outermost first, separated by semicolons.

*stack_paths*, *stack_ips*, *stack_modes*, *stack_srclines*
	The file, address, mode and source line of each frame.

For a caller's frame, *ip*, *file_ip* and *symoff* refer to the return address,
while the source line and *inlined* refer to the call itself. With *--inline*,
each inlined call is a frame with its own function and source line. Without it,
a frame's source line and *inlined* are those of the innermost inlined code.

# FIELDS FROM THE INPUT

All other fields depend on the input. In lines, they appear as _name_=_value_.

*f.*_NAME_
	A field of a tracepoint. You may omit the *f.* if no other field has that
	name.

*trace*
	A tracepoint, formatted with its own print format, so that it shows
	prev_state=S instead of 1. Lines have this field only after
	*pd-resolve --trace*. A value that only the running kernel knows is shown as
	?. If pd cannot interpret the print format, it shows _name_=_value_ for each
	field.

*addr*, *weight*, *regs* and others
	Values that are recorded only on request. See *pd-lines*(5).

*cgroup_path*
	The thread's cgroup, if the recording was made with *--all-cgroups*.

*parallelism*
	The number of threads that were on a CPU when the sample was taken. It needs
	a recording with context switches. See *LATENCY* in *pd-hist*(1).

*state*, *excess*
	Fields of waits and of wall-clock time. See *pd-waiting*(7).

Each *--label* of *pd-record*(1) or *pd-cat*(1) is a field too. So are the
labels of a pprof profile, and any _name_=_value_ that you add with awk.

pd knows which fields an input has only after reading all of it. So it reports a
misspelled name at the end, suggests the closest real one, and exits with status
3.

## Name clashes

If a sample has its own field with the same name as a built-in field, the name
refers to the sample's own field. This way, your scripts keep their meaning when
a later release of pd adds a built-in field.

There is a fixed list of exceptions, which always refer to the built-in field:
*time*, *cpu*, *pid*, *tid*, *event*, *period*, *mode*, *ip*, *comm*, *path*,
*dso*, *symbol*, *sym*, *srcline* and *stack*. To get a tracepoint's field with
one of these names, use its prefix, as in *f.pid*.

# EXPRESSIONS

*--where* _EXPR_ keeps the samples for which _EXPR_ is true. The syntax is
similar to awk's:

```
comm == "nginx" && (f.ret < 0 || period > 5ms) && symbol !~ /^std::/
```

These are the kinds of value:

[[ *comm*, *f.ret*
:< A field. Write *$"my-name"* if the name contains anything other than letters,
   digits, \_ and dots.
|  *42*, *-1.5*, *0x401e10*
:  A number. Integers are exact up to 64 bits. An address needs the 0x.
|  *5ms*
:  A duration. The units are ns, us, ms, s, m, h and d.
|  *"nginx"*
:  Text. Write \\" for a quote. The escapes of *pd-lines*(5) work too.

These are the operators, from the highest precedence to the lowest. Use
parentheses for grouping.

[[ *!* *-*
:< Logical not, and negation.
|  *\** */* *%*
:  Multiplication, division and remainder. Division can give a fraction.
|  *+* *-*
:  Addition and subtraction.
|  *==* *!=* *<* *<=* *>* *>=*
:  Comparison of two numbers, or of two texts.
|  *~* *!~*
:  The field matches, or does not match, an extended regular expression. Write
   it as /regex/ or as text. It may match any part of the field.
|  *&&*
:  Logical and.
|  *||*
:  Logical or.

A value on its own is true unless it is 0, empty or missing.

A duration stands for its number of nanoseconds, which is also the unit of a
clock's *period*. But when you use a number without a unit together with the
field *time*, it is in seconds, as times are in lines. So *time > 812.5* means
the same as *time > 812s + 500ms*.

*stack* is tested in the form that it has in lines. For example, *stack ~
/(^|;)parse;malloc$/* finds the samples in malloc where parse called it
directly. If a sample has no call stack, *stack* is just the sample's own
function.

## Missing values

A sample may not have a field, for example because the field belongs to another
event. Lines show a missing value as -.

- *has(*_FIELD_*)* is true if the sample has the field.
- Every comparison or match with a missing value is false. That includes *!=*
  and *!~*.
- *!* turns false into true as usual. So *!(f.ret < 0)* keeps the samples that
  have no *f.ret*, whereas *f.ret >= 0* leaves them out.
- Arithmetic on a missing value gives a missing value. So does division by 0.

pd does not warn if a field from the input is missing from only some samples. It
exits with status 3 if no sample has the field, or if a built-in field was
missing from a sample where the expression needed it. If you expect that, guard
the test, as in *has(cpu) && cpu == 3*.

## Errors

An invalid expression gives exit status 2. The message points to the column,
counting characters from 1. Parentheses and sums may be nested up to 200 levels
deep.

It is an error to compare a built-in text field with a number. A field from the
input is more lenient: if it holds text and you compare it with a number, *!=*
is true and every other comparison is false. If you compare it with a number
that starts with 0x, bare hex such as 7ffd10 in the field is read as a number.

# TYPES

[[ *text*
:< Compared and sorted byte by byte.
|  *number*
:  A signed or unsigned integer of up to 64 bits, or a fraction that you added
   with awk.
|  *address*
:  A number that is shown in hex. In JSON it is a string.
|  *time*
:  Seconds, exact to the nanosecond.
|  *list*
:  One item for each frame. In JSON it is an array.

The #event line of a tracepoint says which of its fields are addresses and which
are text. Any other field from the input is a number if it looks like one, and
text otherwise. So keep the # lines when you use grep. Without them, an address
such as 401000 is read as a decimal number.

# BRANCHES

If a recording has branch stacks (recorded with *-b* or *-j*),
*pd-hist --branches* turns each branch into a sample, with a period of 1 and no
call stack. Its *ip*, *mode* and *symbol* are those of the branch instruction.
It also has these fields:

[[ *addr_from*, *addr_to*
:< The address of the branch, and of its target.
|  *dso_from*, *dso_to*
:  The files that contain them.
|  *symbol_from*, *symbol_to*
:  The functions that contain them.
|  *srcline_from*, *srcline_to*
:  Their source lines.
|  *mispredict*
:  Y or N, or N/A if the CPU did not report it.
|  *cycles*
:  The cycles since the previous branch, or 0 if they were not counted.
|  *in_tx*, *abort*
:  Y or N: whether the branch was inside a hardware transaction, and whether it
   aborted one.

pd looks up the files, functions and source lines when you ask for them, even in
resolved lines. It needs the mmap lines and the binaries to do so. Totals keep
the fields that were sort keys.

# MEMORY

Samples recorded with *-d* have a data address, *addr*. These fields describe
it:

```
pd-record -e page-faults -c 1 -d ./app | pd-hist -s symbol_daddr,dso_daddr
pd-hist --weight weight -s mem perf.data    # like perf mem report
```

[[ *symbol_daddr*
:< The variable at *addr*.
|  *symoff_daddr*
:  The variable and the offset within it, as in table+0x40. perf calls this
   symbol_daddr.
|  *dso_daddr*
:  The file that contains the variable, or else what is mapped at that
   address: [heap], [stack], anon or a file.
|  *dcacheline*
:  *addr* rounded down to a multiple of 64. Add the sort key *pid* to keep
   processes apart.
|  *mem*
:  Where the data was found, as in L1 hit or Remote RAM hit.
|  *snoop*
:  How other caches responded. HitM means that one of them had modified the
   cache line.
|  *tlb*
:  Where the page's translation was found, as in L2 miss.

The last three need an event that reports on loads and stores, such as those of
*perf mem record*. For other events they are N/A.

A variable here means a symbol that has a size, in a loaded program or library,
including its .bss. Thread-local variables are [unknown], and so are kernel
variables if there is no vmlinux. As with branches, pd needs the mmap lines and
the binaries to look up variables.

A recording does not show *dlclose*(3). So if memory is later mapped exactly
where the .bss of an unloaded library began, pd mistakes it for that .bss.

# SEE ALSO

*pd*(7), *pd-lines*(5), *pd-cat*(1), *pd-filter*(1), *pd-hist*(1)
