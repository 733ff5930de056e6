pd-fields(7)

# NAME

pd-fields - the fields of a sample, and expressions over them

# DESCRIPTION

A field is one named value of a sample, such as its *comm* or its *symbol*. Any
field can be printed with *pd-cat -F*, counted by with *pd-hist -s*, tested with
*--where* and kept in totals. One that is a number can be summed with *--weight*.
pd works out only the fields that a command names.

```
pd-cat --list-fields perf.data
pd-cat -F time,comm,f.ret --where 'f.ret < 0' perf.data
pd-hist --weight f.count -s f.fd perf.data
```

# FIELDS

[[ *time*
:< when the sample was taken, in seconds
|  *date*
:  the time of day, as text: 2026-12-25T14:00:00.250000000Z, always in UTC
|  *host*
:  the machine that it was recorded on
|  *input*
:  the file that it was read from, or - for standard input. Lines and *-b* keep
   it when they are made of several
|  *cpu*, *pid*, *tid*
:  its CPU, process and thread; perf's key pid is the thread
|  *event*
:  what was sampled, as perf names it
|  *period*
:  how much of the event the line stands for; nanoseconds for a clock
|  *mode*
:  u (user), k (kernel), h (hypervisor), gu or gk (a guest's)
|  *ip*
:  the address of the instruction
|  *comm*
:  the thread's name at that time
|  *ppid*
:  the process that started this one, or its parent when recording began
|  *argv*
:  the arguments of the process, with spaces between them; see *pd-record --argv*.
   In lines, it and *ppid* come from the comm and fork lines, so keep those
|  *path*, *dso*
:  the file that holds the instruction, and its short name as perf prints it
|  *buildid*
:  that file's build-id, or [unknown]. In lines it comes from the mmap lines
|  *symbol*, *sym*
:  the function
|  *srcline*, *srcfile*
:  _FILE_:_LINE_, and _FILE_
|  *file_ip*
:  the instruction's address in its ELF file, as objdump and addr2line have it
|  *symoff*
:  the function and the offset in it, as in parse+0x14b
|  *inlined*
:  the innermost inlined function, else the function
|  *stack*
:  the functions of the stack, root first, joined by ;
|  *stack_paths*, *stack_ips*, *stack_modes*
:  the file, address and mode of each of those frames
|  *stack_srclines*
:  the source line of each
|  *count*
:  how many samples the line stands for: 1, except in totals
|  *sample_period*
:  the period of each one of them; totals have it only if made with *-s period*

The rest are the input's own, which lines show as _name_=_value_:

- what was recorded on request, such as *addr*, *weight* and *regs*; see
  *pd-lines*(5)
- *parallelism*, how many threads were on a CPU when the sample was taken, if
  switches were recorded; see *LATENCY* in *pd-hist*(1)
- *state*, of a wait or of wall-clock time, and *excess*; see *pd-waiting*(7)
- a tracepoint's fields, as *f.*_NAME_. The *f.* is optional where no other field
  has the name
- *trace*, a tracepoint as its print format spells it: prev_state=S, not 1. Lines
  have it only after *pd-resolve --trace*. A value that only the running kernel
  knows is ?, and a format that cannot be read gives _name_=_value_ for each field
- *cgroup_path*, if the recording was made with *--all-cgroups*
- each *--label* of *pd-record*(1) and *pd-cat*(1)
- a pprof profile's labels, and whatever awk has added

If the input has a field with the name of a built-in one, the name means the
input's field in the samples that have it. So a script does not change its meaning
when a later pd adds a field. The exceptions are fixed, and always mean the
built-in field: *time*, *cpu*, *pid*, *tid*, *event*, *period*, *mode*, *ip*,
*comm*, *path*, *dso*, *symbol*, *sym*, *srcline* and *stack*. A tracepoint's
field of such a name needs its prefix, as in *f.pid*.

Which fields an input has is known only once it has been read. So a misspelt name
is reported at the end, with the nearest real one, and makes the status 3.

# CALLERS AND FILES

A caller's *ip*, *file_ip* and *symoff* are those of its return address. Its source
line and *inlined* are those of the call. With *--inline* each frame has its own
line and function. Without it, a frame has those of the innermost inlined code.

*file_ip*, *symoff* and *inlined* are not kept in lines or by *-b*. They are looked
up when asked for, which takes the mmap lines and the file. Totals have them only
if made with that key, and not for callers. *file_ip* is [unknown] for code with no
ELF file at hand, such as generated code, a module or a kernel with no vmlinux.

# BRANCHES

*pd-hist --branches* makes a sample of each branch that was recorded with *-b* or
*-j*. It has a period of 1 and no stack. Its *ip*, *mode* and *symbol* are those of
the branch instruction, and it has these fields too:

[[ *addr_from*, *addr_to*
:< the address of the branch, and the one that it went to
|  *dso_from*, *dso_to*
:  their files
|  *symbol_from*, *symbol_to*
:  their functions
|  *srcline_from*, *srcline_to*
:  their source lines
|  *mispredict*
:  Y, N or, if the processor did not say, N/A
|  *cycles*
:  since the branch before; 0 if they were not counted
|  *in_tx*, *abort*
:  Y or N: it was in a transaction, or aborted one

The names are looked up when asked for, even in resolved lines, which takes the
mmap lines and the files. Totals keep those that were keys.

# MEMORY

Samples recorded with *-d* have these. The first three need an event that tells of
loads and stores, as those of *perf mem record* do; for others they are N/A.

[[ *mem*
:< where the data was found, as in L1 hit or Remote RAM hit
|  *snoop*
:  what other caches answered; HitM means that one had changed the line
|  *tlb*
:  where its page was found, as in L2 miss
|  *symbol_daddr*
:  the variable at *addr*
|  *symoff_daddr*
:  the same with the offset, as in table+0x40; perf calls this symbol_daddr
|  *dso_daddr*
:  the variable's file, or else what is mapped there: [heap], [stack], anon or a file
|  *dcacheline*
:  *addr* rounded down to 64 bytes; add the key *pid* to keep processes apart

```
pd-record -e page-faults -c 1 -d ./app | pd-hist -s symbol_daddr,dso_daddr
pd-hist --weight weight -s mem perf.data    # as perf mem report
```

A variable is a symbol with a size, in a program or library that was loaded; .bss
is included. Thread-local ones are [unknown], and so are the kernel's without a
vmlinux. Like those of branches, these names take the mmap lines and the files.
No record tells of *dlclose*(3), so memory that is later mapped at the very start
of an unloaded library's .bss is taken for that .bss.

# TYPES

[[ *text*
:< is compared and sorted by its bytes
|  *number*
:  an integer of up to 64 bits, signed or not, or a fraction that awk added
|  *address*
:  a number that is shown in hex; in JSON it is a string
|  *time*
:  seconds, exact to the nanosecond
|  *list*
:  one item for each frame; in JSON it is an array

A tracepoint's #event line says which of its fields are addresses and which are
text. Any other field of the input's is a number where it reads as one, and
otherwise text. So keep the # lines when you grep, or an address such as 401000
is taken for decimal.

# EXPRESSIONS

*--where* _EXPR_ keeps the samples for which _EXPR_ is true. It reads like awk:

```
comm == "nginx" && (f.ret < 0 || period > 5ms) && symbol !~ /^std::/
```

These are the values:

[[ *comm*, *f.ret*
:< a field; write *$"my-name"* if the name has other characters than letters,
   digits, \_ and .
|  *42*, *-1.5*, *0x401e10*
:  a number. Integers are exact to 64 bits. An address needs its 0x
|  *5ms*
:  a time, in ns, us, ms, s, m, h or d
|  *"nginx"*
:  text, with \\" for a quote and the escapes of *pd-lines*(5)

These are the operators, from the tightest to the loosest. Brackets group.

[[ *!* *-*
:< not; minus
|  *\** */* *%*
:  arithmetic; / gives fractions
|  *+* *-*
:  arithmetic
|  *==* *!=* *<* *<=* *>* *>=*
:  compare two numbers, or two texts
|  *~* *!~*
:  the field matches, or does not match, an extended regular expression, written
   /like this/ or as text. It may match any part of the field
|  *&&*
:  and
|  *||*
:  or

A value by itself is true unless it is 0, empty or missing.

A time with a unit is its number of nanoseconds, which is what a clock's *period*
counts. Beside the field *time*, a number with no unit is in seconds, as in lines:
*time > 812.5* and *time > 812s + 500ms* are the same.

*stack* is tested as its line shows it, so *stack ~ /(^|;)parse;malloc$/* finds
a direct call. A sample with no call chain has a stack of its own function.

Where a field of the input's holds text and is compared with a number, only *!=*
is true. If it is compared with a 0x number, bare hex such as 7ffd10 is read as
one.

# MISSING VALUES

A sample may lack a field, as when the field belongs to another event. Lines show
that as -.

- Every comparison and match with a missing value is false, *!=* and *!~* too.
- Arithmetic on one is missing, and so is a division by 0.
- *!* turns false into true as usual. So *!(f.ret < 0)* keeps the samples that have
  no *f.ret*, and *f.ret >= 0* leaves them out.
- *has(*_FIELD_*)* is true if the sample has the field.

A field of the input's may be missing from some samples without a word. The status
is 3 if no sample has it, or if a built-in field was missing where it was needed.
Guard such a test to say that this is expected: *has(cpu) && cpu == 3*.

# MISTAKES

A mistake in an expression is status 2, and its message gives the column, counted
in characters from 1. Comparing a built-in text with a number is a mistake.
Brackets and sums may be nested 200 deep.

# SEE ALSO

*pd*(7), *pd-lines*(5), *pd-cat*(1), *pd-filter*(1), *pd-hist*(1)
