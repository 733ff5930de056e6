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

Of a stream, one event is drawn, with each stack under its command's name, and a
browser can switch to the others. Names that the stream lacks are resolved.
Several inputs add up, and must be all
streams or all folded. A graph of input that was cut or malformed says
"incomplete".

A name has the same colour in every graph: orange for native code, purple for
inlined, green for JIT, blue for the kernel and grey for unknown. Control bytes
and bytes that are not UTF-8 are shown as escapes.

Where samples are waits, as in *-e wall* (see *pd-waiting*(7)), the right end of
each box is teal for the share of it that was blocked, and pale teal for the share
that was preempted.

Where scripts do not run, as in an *<img>*, the file is a still picture. If that
has over 20,000 boxes, those under a pixel are grey and have no caption, unless
*--min-width* or *--no-script* is given. Both it
and the page follow the reader's dark mode.

# IN A BROWSER

Point at a box for its total and its own cost, which leaves out what it calls.
Click it to zoom in, and click a box nearer the root to zoom out. On a touch
screen, one tap reads a box and a second zooms.

The address holds the view, so a link shares it, and Back returns to the view
before. It names the frames, and so also fits a later graph of the same program.

Boxes under a quarter of a pixel wide, or under one in a view of over 20,000, are
not drawn but are kept in the file. A grey stub marks
where they are, and a click on it zooms into the widest. The arrow keys and a
search reach every one, and the list *Callees* has the 2000 widest of the selected
box.

*Top functions*
	A table of each function's own and total cost in the whole event. Recursion
	counts once. Click a heading to sort, and search to keep only some rows.

*Callers and callees*
	Opens the selected function, as a click on its row does. All its calls
	become one box, with every path to it above and all that it calls below.

*Event*
	Switches between the events of the input, or those that *-e* names.

*Widths*
	Shows only the running or only the waiting, if there are waits.

## Searching

Text that is part of some name, such as _JS:\*fib_ or _[unknown]_, is taken as it
is. Anything else is a JavaScript regular expression, without back-references. It
is matched without backtracking, and given up after three seconds. The button
*a=A* ignores case.

Matches are pink, and so is a mark wherever some are too narrow to draw. The
matched share counts each sample once, and includes boxes that are not drawn.

## Keys

|[ Arrows
:[ select a caller, a callee or a neighbour
|  *Enter*, *Backspace*
:  zoom into the selected box, and out by one
|  */*, *Ctrl-F*
:  search
|  *n*, *N*
:  go to the next or previous match, widest first
|  *o*
:  open the selected function's callers and callees
|  *t*
:  show or hide the table
|  *Esc*
:  clear the search and the zoom

In the search field, *Enter* and *Shift-Enter* go from match to match.

# FOLDED STACKS

*pd-formats*(5) describes them. A name that ends in *\_[k]*, *\_[j]* or *\_[i]* is
coloured as kernel, JIT or inlined code. *pd-hist* writes no such marks, so give
*pd-flame* the stream itself for those colours.

If every line ends in two numbers, before and after, the graph is differential.
Widths are those after. Stacks that are gone have no width: the heading gives
their share, and *Widths* switches to those before.

A box is red if its own cost grew and blue if it fell, and the deepest colour is
the greatest such change of any stack. So the cause stands out even if everything
grew. A note names the function whose own cost grew most over all its stacks, and
the table ranks the rest. *Colours* switches to the change in each box's total, or
in its share of the whole.

# OPTIONS

*-e*, *--event* _EVENT_
	Keep only this event of a stream, or these if given again. *pd*(7) says how
	events are named, and which is drawn first. If the stream has samples of
	other events only, the status is 3.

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
	as time. Of several events, it names the unit of the first.

*--diff*, *--no-diff*
	Take two numbers from the end of each folded line, or one. Use *--no-diff*
	if every stack ends in a name such as "worker 1".

*--no-script*
	Write only the still picture, of one event, which is much smaller.

# LIMITS

A stack has at most 65536 frames. Sums are exact up to 2^53.

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *--merge*, *-o*/*--output*, *--where*,
*--since*, *--until*,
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

See where a program runs and where it waits:

```
pd-record --off-cpu -o perf.data -- ./server
pd-flame -e wall perf.data > wall.svg
```

See what changed:

```
pd-diff --format folded before.data after.data | pd-flame --unit ns > change.svg
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-hist*(1), *pd-diff*(1), *pd-lines*(5), *pd-waiting*(7)
