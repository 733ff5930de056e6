pd-formats(5)

# NAME

pd-formats - other tools' profiles as input

# DESCRIPTION

Besides perf.data and lines (*pd-lines*(5)), every command reads the formats
below. An input's content tells its format, and inputs of different formats may
be named together. Each is read as resolved samples, so *pd-cat* shows what pd
made of it. What a format does not hold, such as a time or a CPU, is missing.

# FOLDED STACKS

A line is function names joined by *;*, root first, then blanks and a number, as
the stackcollapse scripts and *pd-hist --format folded* write it:

```
server;main;parse 1200
```

Each line is a sample of the event *folded*, whose function is the last name.
The number is both its period and its number of samples. No name is taken for a
command's, so *comm* is missing. A name may hold anything but ; and the escapes of
*pd-lines*(5) are undone. An ending of *\_[k]*, *\_[j]* or *\_[i]* is taken off,
and marks kernel, JIT or inlined code. Blank lines and comments (*#* and a space)
are skipped. A line that holds a *;* and ends in a number is never a comment,
since a command's name may start that way.

If every line ends in two numbers, they are the events *before* and *after* of a
comparison. *--no-diff*, on *pd-cat*(1) or *pd-flame*(1), says that the first is
part of a name, as in "worker 1".

A number may have a fraction, which *pd-flame* draws as it is. Elsewhere periods
are whole, so it is rounded with a warning and kept in the field *exact*. A report
has status 3 if the rounding comes to over 1% of the total.

Text is taken for folded stacks by its first 64 KiB: most lines must be stacks. One in eleven is enough if a stack has a ; or the text starts with a stack. Input
with control bytes must have few of them, and no malformed line. A line with
four NULs in a row is damage, and is skipped.

# PPROF

The protocol buffer that Go and other profilers write, and *pd-cat --format
pprof*, compressed or not. A file holds one profile: they cannot be joined with
*cat*.

Each sample type is an event, such as *alloc_space* or *delay*, and its values
are the periods. Times become nanoseconds. The #event line has *from=pprof*,
*unit=* unless it is a count, and *default=1* for the type that pprof would
show. Go's *samples* before *cpu*, and _EVENT_\_samples before _EVENT_, are not
events: they give the number of samples. Nor is the last type of pd's own exports.
For any other type, a row of the profile
counts as one sample unless its value is zero.

Stacks keep their inlined calls, addresses and files. The sample's own function
is the innermost one, even if that was inlined, so rows agree with
*pprof -top*. In pd's own exports, told by every type having its \_samples, it is the
function that holds the inlined code, so rows agree with the recording's.
Their inlined calls become frames only if the exported stacks had them too.
*srcline* is always the innermost line. Names are not looked up or demangled: a
location with no function is [unknown]. The profile's drop_frames and keep_frames
are not applied.

The labels *comm*, *pid* and *tid* fill those fields. Others become name=value
fields, as in *pd-hist -s route*. In a name, ASCII other than letters, digits and
dots becomes \_. A \_ is added to *count*, *srcline*, *stack_srclines*, *regs*
and *ustack*, and to a *pid* or *tid* that is no number.

Negative values, as in a difference of two profiles, are left out with status 3.
So is a sample that is malformed, refers to something missing, or has over 1 MiB
of labels; messages give offsets in the uncompressed profile. If no sample is
whole the status is 1, as is usual for a cut profile of Go's, whose names come
last. Without compression, a cut exactly between two samples cannot be told.

A profile is held in memory. It is refused with status 1 if it is over 1 GiB
uncompressed, or if its samples' frames and bytes of labels come to over
2^24 plus 256 times its size.

# PERF SCRIPT TEXT

What *perf script* prints, of old and new versions, with or without stacks, and
what *pd-cat --format perf-script* writes. Any choice of these *-F* fields is
read: comm, pid, tid, cpu, misc, time, period, event, trace, addr, ip, sym,
symoff, dso, dsoff and srcline. A single number after the comm is the tid. With
no period each sample weighs 1, and with no event it is of [unknown]. The #event
line has *from=perf-script*.

A comm may look like the columns after it. perf's column widths, and the sample
before, settle where it ends; if they do not, a warning says how it was read.

Names are kept as perf gave them, without +0x offsets, and are not looked up
again. Escapes are undone only in text that has the columns of pd's export and no
offsets. The sample's own function is the innermost one that is not inlined. perf
also prints (inlined) in place of the path for some functions that are not; their
path is [unknown], which *perf script --no-inline* avoids. The mode comes from
misc, or else from the path and address. Addresses in stacks are as printed: perf
6.1 gives offsets in the file.

A tracepoint's text is kept as *trace=*. If it is a list of _NAME_=_VALUE_ or
of _NAME_: _VALUE_, each is also *f.*_NAME_, spelled as perf printed it: 0x00000003
or R+, where the recording gives 3 or 256. The result of a system call, which perf
prints with no name, is *f.ret* in signed decimal, as in the recording.

*--header* gives the hostname, osrelease and arch, and *--show-lost-events* the
lost samples. Other comments and PERF_RECORD lines are skipped.

A malformed line is named by its number and costs the sample that it is in, with
status 3. So does a last line that has no newline and fewer fields than those
before it. The text has no end mark, so other cuts cannot be told, but a last stack
with no empty line after it gets a warning.

Up to 50 malformed lines, such as perf's messages after 2>&1, may come before the
first sample if that has a time and an event.
