pd-lines(5)

# NAME

pd-lines - a profile as text, one record a line

# DESCRIPTION

Fields are separated by one tab and are never empty: - is "none". In a value,
tab, newline and backslash are written \\t, \\n and \\\\, other control bytes
and bytes that are not UTF-8 \\xHH, a ; inside an item of a stack \\x3b, and a value that is just - as
\\x2d. Times are seconds with nine decimals. Addresses are lower-case hex without
0x; in awk compare them as *$9 "" == x*, since it reads 401e10 as a number.

Readers skip blank lines, unknown # lines and unknown kinds, and pass on unknown
name=value fields. They accept CRLF, a byte-order mark, a missing last newline,
and times and periods as awk rewrites them (12.5, 6e+09). A malformed line is
named by its number and skipped, with status 3. Stacks, registers and copied stacks
are checked only by a command that uses them.

Lines are always valid UTF-8, so grep drops none. Raw bytes that are not, as in
older streams, are read, and passed on escaped. A line with a NUL is malformed.
Spaces are ignored after #pd 1, #end and a sample's field 15.

# SAMPLES

[[ 1
:< sample
:< the word itself
|  2-5
:  *time cpu pid tid*
:  - where they were not recorded
|  6
:  *event*
:  as perf names it; a second event of one name gets #2
|  7
:  *period*
:  the sample's weight
|  8
:  *mode*
:  u (user), k (kernel), h (hypervisor), gu or gk (a guest's)
|  9
:  *ip*
:  the address
|  10
:  *comm*
:  the thread's name at that time
|  11
:  *path*
:  of the mapped file, or [kernel.kallsyms], [vdso] or [unknown]; for generated
   code, /tmp/perf-_PID_.map
|  12
:  *symbol*
:  that holds *ip*; - until resolved
|  13
:  *stack*
:  functions, root first, joined by ;. It is - until resolved, or with no call
   chain
|  14
:  *stack_paths*
:  in step with 13; an empty item repeats the one before
|  15
:  *stack_ips*
:  in step with 13; _MODE_: prefixes an item where the mode changes; an empty item
   is a function inlined into the one before

Fields from 16 on are _name_=_value_, and are there if they were recorded:

[[ *count*
:< the line stands for this many samples, whose periods sum to field 7; it comes
   first
|  *addr*, *phys_addr*, *data_src*, *transaction*
:  in hex
|  *weight*, *weight2*, *weight3*, *cgroup*, *data_page_size*, *code_page_size*
:  in decimal
|  *cgroup_path*
:  the path of that cgroup, from the root of the hierarchy
|  _KEY_
:  each *--label*, on every sample
|  *branches*
:  _FROM_/_TO_/_M or P_/_CYCLES_,..., newest first; M is mispredicted. /X follows
   in a transaction, and /A or /XA for its abort
|  *f.*_NAME_
:  a tracepoint's field: pointers in hex, other numbers in decimal, arrays joined
   by commas. An array of char is text. A string ends at its NUL; a buffer, as the
   print format tells, is whole, with \\x00
|  *state*
:  running, blocked or preempted; see *pd-waiting*(7)
|  *raw*
:  in hex, a payload that has no format
|  *srcline*
:  _FILE_:_LINE_
|  *stack_srclines*
:  the same for each frame, as a list in step with field 13. It is ignored if its
   length differs
|  *regs*, *iregs*
:  _ABI_:_MASK_:_VALUE_,...: registers of user space and at the interrupt, in
   perf's numbering
|  *ustack*
:  the copied stack in hex, with + if it filled the copy

A resolved sample stands alone. After grep, awk, sort, shuf, split or sed, with
no other line left, it still counts, and an edited field is believed. Rows use
fields 9 to 12, and stack views 13 to 15, or 12 if 13 is -. If the three lists
differ in length, 13 alone counts. Totals have no addresses: there 15 is -, and 14
counts too.

An unresolved sample resolves only against an earlier mmap line that agrees with
its field 11, so resolve before grep. Only *pd-resolve*(1) tries [unknown] again.

# OTHER LINES

[[ *#pd* 1
:< The start, and the version. All processes are forgotten.
|  *#end*
:  The stream was whole.
|  *#info* _KEY VALUE_
:  hostname, osrelease, arch, cmdline and others. Readers warn of throttled and
   incomplete. filtered_by_bpf counts what *perf record --filter* left out.
   switch_events says that switches were recorded, even if there were none.
|  *#event* _NAME_ _name_=_value_...
:  type, config, and freq or period. For a tracepoint, addresses and texts list
   its fields of those types, and tracepoint is its name if only simpleperf lists
   that. In totals, weight names the field that was summed in
   place of the period. unit is that of the periods: ns, count or any word. Without
   it, a clock, told by type and config or else by name, is in ns.
   open_calls says that its branches are a call stack, and some_branches that they
   are only of some kinds.
   *pd-formats*(5) adds from and default.
|  *#buildid* _BUILDID PATH_
:  For the mappings of _PATH_ that have none of their own.
|  *#inode* _MAJOR MINOR INODE GENERATION PATH_
:  Which file the next mappings of _PATH_ are, to check one that has no build-id.
   If _INODE_ is 0, _GENERATION_ is a fingerprint that tells files of one build-id apart.
|  *#dropped* _EVENT SAMPLES PERIOD_
:  What a filter left out. These add up.

The rest have _TIME CPU PID TID_ after their first word, and then:

[[ *comm* _NAME_
:< The thread has a new name. ppid=_PID_ and argv=_TEXT_ may follow, and are of
   its process.
|  *#exec*
:  The process starts on a new, empty address space.
|  *mmap* _START LENGTH OFFSET MODE BUILDID PATH_
:  In hex. It replaces what it overlaps.
|  *fork*, *exit* _PPID PTID_
:  A new process starts with its parent's maps.
|  *lost* _EVENT COUNT_
:  The kernel dropped samples. With no thread, a clock's may be periods that its
   timer missed; see *pd-record*(1).
|  *switch* _STATE_
:  The thread came onto a CPU (running), or left it (blocked or preempted).

Four fields follow from the lines since the last #pd, unless the sample has them as
_name_=_value_, as totals made with those keys do:

[[ *host*
:< #info hostname _NAME_
|  *date*
:  field 2 plus #info wall_clock_offset _SECONDS_, which may be negative, is Unix
   time
|  *input*
:  #info input _PATH_, written by a command that reads several
|  *buildid*
:  the mmap line that holds *ip*, or else the #buildid line of its path

So for a tool that takes each line alone, make totals, as with *pd-hist --format
lines -s host,date,buildid,symbol*. #info label._KEY_ _VALUE_ only notes that a label
was given: the samples' own fields count.

In an mmap line, a build-id of all zeros marks a build that is known to have been
replaced. The kernel's path ends in a symbol, as in [kernel.kallsyms]\_text, and
_OFFSET_ is where that symbol was. A loose kernel function, such as a BPF
program, is a mapping whose path is its name.

More #pd than #end, in any order, is a cut stream, such as *head* makes: the
status is 3 and no #end is passed on. A stream with neither mark is whole.

# EXAMPLES

With | for each tab:

```
#pd|1
#event|cpu-clock|type=1|config=0|freq=4000
comm|812.400000000|-|42|42|app
mmap|812.400100000|-|42|42|401000|2000|1000|u|9f86d081|/bin/app
sample|812.500000000|-|42|42|cpu-clock|250000|u|401e10|app|/bin/app|parse|main;parse|/bin/app;|u:401200;401e10
#end
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-cat*(1), *pd-resolve*(1), and the recipes in doc/recipes.md
