pd-flame(1)

# NAME

pd-flame - draw a profile as a flame graph

# SYNOPSIS

*pd-flame* [_OPTION_]... [_FILE_]...

# DESCRIPTION

*pd-flame* reads any input, such as perf.data, lines or folded stacks, and writes one
SVG file that needs nothing else and uses no network. Each box is a function,
stands on its caller, and is as wide as its share of the total. Boxes are in the
order of their names, not of time.

Of a stream, one event is drawn, with each stack under its command's name. Names
that the stream lacks are resolved. Several inputs add up, and must be all
streams or all folded. A graph of input that was cut or malformed says
"incomplete".

A name has the same colour in every graph: orange for native code, purple for
inlined, green for JIT, blue for the kernel and grey for unknown. Control bytes
and bytes that are not UTF-8 are shown as escapes.

# IN A BROWSER

Point at a box for its name, samples, amount and share. Click it to zoom in, and
click a box nearer the root to zoom out. Boxes under a quarter of a pixel wide
are kept in the file, and appear when there is room.

*/* or *Ctrl-F* searches by a JavaScript regular expression. The matched share
counts each sample once, and includes boxes that are not drawn. *Esc* clears the
search and the zoom.

Where scripts do not run, as in an *<img>*, the file is a still picture. A tall
graph opens scrolled to its roots, which *chromium --screenshot* does not follow:
give it one made with *--no-script*.

# FOLDED STACKS

*pd-formats*(5) describes them. A name that ends in *\_[k]*, *\_[j]* or *\_[i]* is
coloured as kernel, JIT or inlined code. *pd-hist* writes no such marks, so give
*pd-flame* the stream itself for those colours.

If every line ends in two numbers, before and after, the graph is differential.
Widths are those after. Red boxes grew and blue ones shrank, in amount and not in
share, so twice the same work is all red. Stacks that are gone have no width: the
heading gives their share, and a button switches to the widths before.

# OPTIONS

*-e*, *--event* _EVENT_
	Draw this event of a stream. *pd*(7) says how events are named, and which is
	the default. If the stream has samples
	of other events only, the status is 3.

*--weight* _FIELD_
	Make widths the sums of this field, as in *pd-hist*(1).

*--inverted*
	Put the roots at the top.

*--title* _TEXT_
	Head the graph with _TEXT_.

*--width* _PIXELS_
	Fix the width. By default the graph fills the browser's window, and the
	still picture is 1200 pixels wide.

*--min-width* _N_[*%*]
	Leave out of the file the boxes that are narrower than _N_ pixels, or _N_
	percent of the total. Their callers keep their width, but zoom and search
	cannot find them. With 0, every box is drawn.

*--unit* _NAME_
	Name what the values count, which folded stacks do not say. *ns* is shown
	as time.

*--diff*, *--no-diff*
	Take two numbers from the end of each folded line, or one. Use *--no-diff*
	if every stack ends in a name such as "worker 1".

*--no-script*
	Write only the still picture, which is much smaller.

# LIMITS

A stack has at most 65536 frames. Sums are exact up to 2^53.

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *--merge*, *-o*/*--output*, *--where*,
*-q*/*--quiet*,
*-v*/*--verbose*, *-h*/*--help*, *-V*/*--version*; the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack*, *--strict*; and the exit statuses.

# EXAMPLES

Draw a recording, with inlined calls:

```
pd-flame --inline perf.data > cpu.svg
```

Draw only the stacks that pass through one function:

```
pd-filter --through parse perf.data | pd-flame --title parse > parse.svg
```

See what changed:

```
pd-diff --format folded before.data after.data | pd-flame --unit ns > change.svg
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-hist*(1), *pd-diff*(1), *pd-lines*(5)
