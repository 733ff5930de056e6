pd-lines(5)

# NAME

pd-lines - pd's text format, with one record on each line

# DESCRIPTION

_Lines_ are the text form of a recording. *pd-cat*(1), *pd-resolve*(1) and
*pd-filter*(1) write them, and every command that reads perf.data reads them
too. They let you search and edit a profile with ordinary text tools. This
counts only the samples in user space:

```
pd-resolve perf.data | awk -F'\t' '$1 != "sample" || $8 == "u"' | pd-hist
```

The fields of a line are separated by one tab, and the first field says what
kind of record it is. Here is a complete stream with one sample, shown with | in
place of each tab:

```
#pd|1
#event|cpu-clock|type=1|config=0|freq=4000
comm|812.400000000|-|42|42|app
mmap|812.400100000|-|42|42|401000|2000|1000|u|9f86d081|/bin/app
sample|812.500000000|-|42|42|cpu-clock|250000|u|401e10|app|/bin/app|parse|main;parse|/bin/app;|u:401200;401e10
#end
```

A field is never empty: a missing value is written as -. Times are in seconds,
with nine decimals. Addresses are in lower-case hex, without 0x. In awk, compare
an address as a string, with *$9 "" == x*, because awk reads 401e10 as a number.

# SAMPLES

A sample line starts with these 15 fields:

[[ 1
:< sample
:< The word "sample".
|  2-5
:  *time cpu pid tid*
:  Each is - if it was not recorded.
|  6
:  *event*
:  The event, as perf names it. If two events have the same name, the second
   has #2 appended.
|  7
:  *period*
:  How much of the event the sample represents. Reports add these up.
|  8
:  *mode*
:  u (user), k (kernel), h (hypervisor), gu (guest user) or gk (guest kernel).
|  9
:  *ip*
:  The address of the instruction.
|  10
:  *comm*
:  The name that the thread had at that time.
|  11
:  *path*
:  The path of the mapped file, or [kernel.kallsyms], [vdso] or [unknown]. For
   JIT code it is /tmp/perf-_PID_.map.
|  12
:  *symbol*
:  The function that contains *ip*. It is - until the sample is resolved.
|  13
:  *stack*
:  The functions of the call stack, outermost first, separated by semicolons. It
   is - until the sample is resolved, and if no call stack was recorded.
|  14
:  *stack_paths*
:  The path of each frame in field 13. An empty item means the same path as the
   item before it.
|  15
:  *stack_ips*
:  The address of each frame in field 13. An item starts with _MODE_: if the
   mode changes there. An empty item marks a function that was inlined into the
   one before it.

From field 16 on, each field has the form _name_=_value_. These are present only
if they were recorded or requested:

*count*
	The number of samples that the line represents. Field 7 is then the sum of
	their periods. If present, this is field 16.

*addr*, *phys_addr*, *data_src*, *transaction*
	The values that the kernel recorded, in hex.

*weight*, *weight2*, *weight3*, *cgroup*, *data_page_size*, *code_page_size*
	The values that the kernel recorded, in decimal.

*cgroup_path*
	The path of the cgroup, from the root of the cgroup hierarchy.

_KEY_
	A label. Each *--label* _KEY_=_VALUE_ appears on every sample.

*branches*
	The recorded branches, newest first, separated by commas. Each is
	_FROM_/_TO_/_PREDICTION_/_CYCLES_, where _PREDICTION_ is M for mispredicted,
	P for predicted, or - if unknown. A branch inside a hardware transaction
	ends in /X, and one that aborted a transaction ends in /A or /XA.

*f.*_NAME_
	A field of a tracepoint. Pointers are in hex and other numbers are in
	decimal. The items of an array are separated by commas, but an array of char
	is written as text. A string ends at its first NUL. If the tracepoint's
	print format shows that the array is a buffer, all of it is written, with
	\\x00 for each NUL.

*state*
	running, blocked or preempted. See *pd-waiting*(7).

*raw*
	The sample's raw data in hex, if there is no format to decode it with.

*srcline*
	The source line of the sample, as _FILE_:_LINE_.

*stack_srclines*
	The source line of each frame in field 13. The list is ignored if it does
	not have the same number of items as field 13.

*regs*, *iregs*
	The user-space registers (*regs*) and the registers at the interrupt
	(*iregs*), as _ABI_:_MASK_:_VALUE_,... with perf's numbering of registers.

*ustack*
	The copy of the user stack that *--call-graph dwarf* records, in hex. It
	ends in + if the stack filled the whole copy. perf.data can hold a copy only
	with its registers, so *-b* warns and leaves it out if there is no *regs*.

# EDITING LINES

A resolved sample line does not depend on any other line. You can pass it
through grep, awk, sort, shuf, split or sed, and it still counts even if no
other line is left. If you change a field, later commands use your value.

An unresolved sample is different. It can be resolved only if an earlier mmap
line agrees with its field 11, so run *pd-resolve*(1) before grep. A symbol
of [unknown] counts as resolved, and only *pd-resolve* tries to look it up
again.

The rows of a report come from fields 9 to 12. Views of call stacks, such as
flame graphs, come from fields 13 to 15, or from field 12 if field 13 is -. If
the three lists have different lengths, only field 13 is used. Totals have no
addresses, so their field 15 is -, and fields 13 and 14 are both used.

# START AND END

*#pd* 1
	Starts a stream, and gives the version of the format. The reader forgets all
	the processes that it has seen so far.

*#end*
	Ends a stream, and shows that it is complete.

If the input has more #pd lines than #end lines, in whatever order, it is
truncated. *head*(1) has this effect, for example. The command then exits with
status 3, and does not write an #end line itself. Input with neither mark counts
as complete.

# HEADER LINES

*#info* _KEY VALUE_
	A fact about the recording. The keys include hostname, osrelease, arch and
	cmdline. These keys have a special meaning:

	- throttled and incomplete make the reader print a warning.
	- filtered_by_bpf is the number of samples that *perf record --filter* left
	  out.
	- switch_events says that context switches were recorded, even if none
	  occurred.
	- label._KEY_ only notes that a label was given. Reports use the fields of
	  the samples themselves.

*#event* _NAME_ _name_=_value_...
	Describes an event, with these fields:

	- type, config, and freq or period are the event's settings.
	- unit is the unit of the periods: ns, count or any other word. Without it,
	  the periods of a clock are in ns. pd recognises a clock by its type and
	  config, or failing that by its name.
	- addresses and texts list the fields of a tracepoint that have those types.
	- tracepoint is the name of the tracepoint, in a recording where only
	  simpleperf's own list gives it.
	- weight, in totals, names the field that was summed instead of the period.
	- open_calls says that the event's branches are a call stack, and
	  some_branches says that only some kinds of branch were recorded.
	- from and default describe imported profiles. See *pd-formats*(5).

*#buildid* _BUILDID PATH_
	Gives the build-id for the mappings of _PATH_ that do not have their own.

*#inode* _MAJOR MINOR INODE GENERATION PATH_
	Identifies the file behind the following mappings of _PATH_, so that pd can
	check a file that has no build-id. If _INODE_ is 0, _GENERATION_ is instead
	a fingerprint, which distinguishes different files that have the same
	build-id.

*#dropped* _EVENT SAMPLES PERIOD_
	The number of samples that a filter removed, and the sum of their periods.
	Several such lines for one event are added together.

# PROCESS AND THREAD LINES

In these lines, the first word is followed by _TIME CPU PID TID_, and then by
the fields shown here.

*comm* _NAME_
	The thread has a new name. The fields ppid=_PID_ and argv=_TEXT_ may follow.
	They describe the thread's process.

*#exec*
	The process starts again with a new, empty address space.

*mmap* _START LENGTH OFFSET MODE BUILDID PATH_
	A memory mapping, which replaces any that it overlaps. The numbers are in
	hex.

	A build-id of all zeros marks a file that is known to have been replaced by
	another build. The kernel's path ends in the name of a symbol, as
	in [kernel.kallsyms]\_text, and _OFFSET_ is then the address of that symbol.
	A separately loaded kernel function, such as a BPF program, appears as a
	mapping whose path is the function's name.

*fork*, *exit* _PPID PTID_
	A process or thread was created, or ended. A new process starts with the
	mappings of its parent.

*lost* _EVENT COUNT_
	The kernel lost _COUNT_ samples. If the line names no thread and the event
	is a clock, these may be periods that the clock's timer missed. See
	*pd-record*(1).

*switch* _STATE_
	The thread started to run on a CPU (running), or left it (blocked or
	preempted).

# FIELDS THAT COME FROM OTHER LINES

Four fields of a sample are not normally on its own line. They come from other
lines since the last #pd:

*host*
	From #info hostname _NAME_.

*date*
	From #info wall_clock_offset _SECONDS_. Adding that number, which may be
	negative, to field 2 gives the Unix time.

*input*
	From #info input _PATH_, which a command writes when it reads several
	inputs.

*buildid*
	From the mmap line that contains *ip*, or else from the #buildid line for
	its path.

If the sample has one of these as _name_=_value_, that value is used instead.
Totals have them in this form if they were sort keys. So for a tool that needs
every line to be self-contained, make totals:

```
pd-hist --format lines -s host,date,buildid,symbol perf.data
```

# ESCAPES

Inside a value, pd writes:

- a tab, a newline and a backslash as \\t, \\n and \\\\
- any other control byte, and any byte that is not valid UTF-8, as \\xHH
- a semicolon inside one item of a stack as \\x3b
- a value that consists of just - as \\x2d

The lines that pd writes are therefore always valid UTF-8, and grep does not
skip any of them as binary data. Older streams may contain raw bytes that are
not UTF-8. pd accepts those, and escapes them in its output.

# WHAT READERS ACCEPT

A reader skips blank lines, unknown # lines and unknown kinds of record. It
passes on unknown _name_=_value_ fields, so you can add your own.

It accepts CRLF line endings, a byte-order mark and a missing final newline. It
accepts times and periods in the forms that awk rewrites them to, such as 12.5
and 6e+09. It ignores spaces after #pd 1, after #end and after field 15 of a
sample.

A reader reports a malformed line by its number, skips it, and exits with status
3. A line that contains a NUL byte is malformed. Call stacks, registers and
copied stacks are checked only by a command that uses them.

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-cat*(1), *pd-resolve*(1), and the recipes in
doc/recipes.md
