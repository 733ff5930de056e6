pd-formats(5)

# NAME

pd-formats - other tools' profiles as input

# DESCRIPTION

Besides perf.data and lines (*pd-lines*(5)), the commands read folded stacks,
pprof profiles and the output of *perf script*. No option is needed, because pd
recognises the format from the content:

```
pd-flame stacks.folded > cpu.svg
pd-hist -e alloc_space heap.pb.gz
perf script | pd-hist
```

One command may be given inputs in different formats. Each is read as samples
that are already resolved, and *pd-cat*(1) shows you those samples. If a format
does not hold a field, such as the time or the CPU, the samples do not have that
field.

To write these formats, see *pd-cat*(1) and *pd-hist*(1).

# FOLDED STACKS

This is the format that the stackcollapse scripts and *pd-hist --format folded*
write. Each line has the functions of a call stack, outermost first and
separated by semicolons, followed by white space and a number:

```
server;main;parse 1200
```

Each line becomes a sample of the event *folded*, in the last function on the
line. The number is used both as the period and as the number of samples. pd
does not assume that the first name is a command, so the samples have no *comm*.

A name may contain any character except a semicolon, and the escapes of
*pd-lines*(5) are decoded. The suffixes *\_[k]*, *\_[j]* and *\_[i]* mark
kernel, JIT and inlined code, and are removed from the name.

Blank lines and comments (*#* followed by a space) are skipped. But a line that
contains a semicolon and ends in a number is always read as a stack, because a
command's name may start with #.

## Comparisons

If every line ends in two numbers, the file is read as a comparison, with the
events *before* and *after*. If the first number is really part of a name, as in
"worker 1", give *--no-diff* to *pd-cat*(1) or *pd-flame*(1).

## Fractions

A number may have a fraction, and *pd-flame* draws it exactly. Other commands
need whole periods, so they round the number, warn, and keep the original in the
field *exact*. A report exits with status 3 if the rounding errors add up to
more than 1% of the total.

## How the format is recognised

pd looks at the first 64 KiB of the text, and takes it for folded stacks if most
of the lines are stacks. One line in eleven is enough if a stack contains a
semicolon, or if the text starts with a stack and has at least one more.

Input that contains control bytes is accepted only if it has few of them and no
malformed line. A line with four NULs in a row counts as damaged, and is
skipped.

# PPROF

This is the protocol buffer format that Go, other profilers and *pd-cat --format
pprof* write. It may be compressed or not. A file holds a single profile, so you
cannot join pprof files with *cat*.

## Events

Each sample type, such as *alloc_space* or *delay*, becomes an event, and its
values become the periods. Times are converted to nanoseconds. The
event's #event line has *from=pprof*. It also has *unit=* unless the values are
plain counts, and *default=1* if this is the type that pprof would show.

Some sample types only give the number of samples of the type that follows them,
and do not become events. These are Go's *samples* before *cpu*, and
_EVENT_\_samples before _EVENT_. The last type in pd's own exports, *samples*,
is not an event either. For an event that has no such count, each entry of the
profile counts as one sample, unless its value is zero.

## Stacks

Call stacks keep their inlined calls, addresses and files. A sample's *symbol*
is the innermost function, even if that function was inlined, so reports agree
with *pprof -top*. Its *srcline* is always the innermost source line.

pd's own exports are treated differently, so that reports agree with those of
the original recording. pd recognises them because every type has a matching
\_samples type. There, *symbol* is the function that contains the inlined code,
and inlined calls become frames only if the stacks had them before the export.

pd does not look up or demangle symbols in a pprof profile. A location with no
function is [unknown]. The profile's drop_frames and keep_frames patterns are
not applied.

## Labels

The pprof labels *comm*, *pid* and *tid* become those fields. Any other label
becomes a _name_=_value_ field, so a label named route can be used as in
*pd-hist -s route*.

In a label's name, each ASCII character other than a letter, a digit or a dot is
replaced by \_. To avoid clashes with pd's own fields, \_ is appended to the
names *count*, *srcline*, *stack_srclines*, *regs* and *ustack*, and to *pid* or
*tid* if the value is not a number.

## Errors and limits

pd leaves out negative values, such as those in the difference of two profiles,
and exits with status 3. It does the same with a sample that is malformed,
refers to something missing, or has more than 1 MiB of labels. Offsets in
messages refer to the uncompressed profile.

If no sample is intact, the exit status is 1. This is the usual result for a
truncated Go profile, because Go writes the names last. If an uncompressed
profile is truncated exactly between two samples, pd cannot detect it.

The whole profile is held in memory. pd rejects it with status 1 if it is larger
than 1 GiB uncompressed. It also does so if the number of frames plus the bytes
of labels, summed over all samples, exceeds 2^24 plus 256 times the profile's
size.

# PERF SCRIPT TEXT

pd reads the output of old and new versions of *perf script*, with or without
call stacks, and the output of *pd-cat --format perf-script*. The #event line
has *from=perf-script*.

You may choose any of these fields with *perf script -F*: comm, pid, tid, cpu,
misc, time, period, event, trace, addr, ip, sym, symoff, dso, dsoff and srcline.
A single number after the comm is read as the tid. Without the period, each
sample has a period of 1. Without the event, the event is [unknown].

With *perf script --header*, pd also gets the hostname, osrelease and arch. With
*--show-lost-events*, it gets the lost samples. It skips other comments and
PERF_RECORD lines.

## Symbols and stacks

Symbols are kept as perf printed them, without their +0x offsets, and are not
looked up again. A sample's *symbol* is the innermost function that is not
inlined. Its *mode* comes from the misc field, or else from the path and the
address.

Addresses in call stacks are also kept as printed. Note that perf 6.1 prints
offsets in the file there.

perf sometimes prints (inlined) in place of the path for a function that was not
inlined. Its path is then [unknown]. Use *perf script --no-inline* to avoid
this.

Escapes are decoded only if the text looks like pd's own export, which means
that it has the same columns and no offsets.

## Tracepoints

The text of a tracepoint is kept in the field *trace*. If that text is a list of
_NAME_=_VALUE_ or of _NAME_: _VALUE_, each item also becomes a field *f.*_NAME_.
The values are spelled as perf printed them, so you may see 0x00000003 or R+
where the recording itself would give 3 or 256.

perf prints the result of a system call without a name. It becomes *f.ret*, in
signed decimal, as it would from the recording.

## Ambiguous or damaged text

A comm may contain text that looks like the columns after it. pd uses perf's
column widths and the previous sample to decide where the comm ends. If it is
still ambiguous, a warning says how it was read.

pd reports a malformed line by its number, skips the sample that contains it,
and exits with status 3. It does the same if the last line has no newline and
has fewer fields than the lines before it. The text has no end mark, so pd
cannot detect truncation anywhere else. It does warn if the last call stack is
not followed by an empty line.

Up to 50 malformed lines may come before the first sample, provided that this
sample has a time and an event. That allows for perf's own messages when you use
2>&1.

# SEE ALSO

*pd*(7), *pd-lines*(5), *pd-cat*(1), *pd-flame*(1), *perf-script*(1)
