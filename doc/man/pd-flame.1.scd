pd-flame(1)

# NAME

pd-flame - draw a profile as a flame graph

# SYNOPSIS

*pd-flame* [_OPTION_]... [_FILE_]...

# DESCRIPTION

*pd-flame* draws a profile as an interactive flame graph. Record with call stacks,
draw the graph, and open the file in a web browser:

```
pd-record -g -o perf.data -- ./server
pd-flame perf.data > cpu.svg
```

The output is a single SVG file. It needs no other files and does not use the
network.

Each box in the graph is a function, drawn on top of its caller. Its width is its
share of the total cost. Boxes are sorted by name from left to right, so the
horizontal axis does not show time. Each call stack starts with the name of its
command.

The input can be anything that pd reads, such as perf.data, lines or folded stacks.
pd-flame resolves any symbols that the input lacks. If there are several events, it
draws one, and you can switch to the others in the browser.

If you give several inputs, pd-flame adds them up. You cannot mix folded stacks with
other kinds of input. If an input is truncated or malformed, the graph is marked
"incomplete".

# OPTIONS

*-e*, *--event* _EVENT_
	Include only this event. Repeat the option to include several. *EVENTS* in
	*pd*(7) explains how to name events, and which one is drawn first. If the input
	has samples only of other events, pd-flame exits with status 3.

*--weight* _FIELD_
	Size the boxes by the sum of _FIELD_ instead of the period, as in *pd-hist*(1).

*--inverted*
	Draw the graph upside down, with the outermost callers at the top.

*--title* _TEXT_
	Use _TEXT_ as the title of the graph.

*--width* _PIXELS_
	Give the graph a fixed width, from 200 to 100000 pixels. By default it fills
	the browser's window, and the static image is 1200 pixels wide.

*--min-width* _N_[*%*]
	Omit boxes that are narrower than _N_ pixels, or than _N_ percent of the total.
	Their callers keep their full width. The omitted boxes are not in the file at
	all, so zooming and searching cannot find them. With 0, every box is drawn.

*--unit* _NAME_
	Set the unit of the values. This is useful for folded stacks, which do not
	state a unit. With *ns*, values are shown as times. If there are several
	events, the unit applies to the first.

*--diff*, *--no-diff*
	Read two numbers (*--diff*) or one number (*--no-diff*) from the end of each
	line of folded stacks. By default, pd-flame detects this. Give *--no-diff* if
	every stack ends in a name that itself ends in a number, such as "worker 1".

*--no-script*
	Write only a static image of one event, without the interactive features. The
	file is much smaller.

# SHARED OPTIONS

*pd*(7) describes the options that this command shares with the others.

Input and output: *-i*/*--input*, *--merge*, *-o*/*--output*.

Selecting samples: *--where*, *--since*, *--until*.

Symbols: *--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*,
*--debuginfod*, *--inline*, *--no-demangle*, *--max-stack*, *--strict*.

General: *-j*/*--jobs*, *-q*/*--quiet*, *-v*/*--verbose*, *-h*/*--help*,
*-V*/*--version*.

# COLOURS

A function has the same colour in every graph. The colour shows the kind of code:

[[ orange
:[ native code
|  purple
:  inlined code
|  green
:  JIT-compiled code
|  blue
:  the kernel
|  grey
:  unknown

If the samples include waits, as with *-e wall* (see *pd-waiting*(7)), the right end
of each box shows how much of its time was spent off the CPU. Teal is time spent
blocked, and pale teal is time spent preempted.

The graph follows the dark mode setting of the viewer, both when it is interactive
and when it is a static image.

# IN A BROWSER

Point at a box to see its total cost and its own cost, which excludes the functions
that it calls. Click a box to zoom in on it. Click a box nearer the root to zoom out.
On a touch screen, the first tap on a box shows its details and a second tap zooms.

The URL records the current view. You can share the view as a link, and the browser's
Back button returns to the previous view. The URL identifies frames by name, so it
also works with a later graph of the same program.

The page has these controls:

*Top functions*
	Shows a table of each function's own cost and total cost, over the whole event.
	A recursive function counts once for each sample. Click a column heading to sort
	the table. Searching filters its rows.

*Callers and callees*
	Shows the selected function on its own. All calls of the function are merged into
	one box, with every call path that leads to it above, and everything that it calls
	below. Clicking a row of the table does the same.

*Event*
	Switches between the events of the input, or between those that you gave to *-e*.

*Widths*
	If the samples include waits, shows only running time or only waiting time.

## Searching

Boxes that match a search turn pink. A pink mark shows where there are matches that
are too narrow to draw. The page also shows the share of the total that matched. This
share counts each sample once, and includes boxes that are not drawn.

If the text that you type occurs in some function's name, as _JS:\*fib_ or _[unknown]_
might, it is matched literally. Any other text is a JavaScript regular expression, in
which back-references are not allowed. Matching does not backtrack, and stops after
three seconds. The *a=A* button makes the search ignore case.

## Keyboard

|[ Arrow keys
:[ Select a caller, a callee or a neighbouring box.
|  *Enter*, *Backspace*
:  Zoom in on the selected box, or zoom out by one level.
|  */*, *Ctrl-F*
:  Search.
|  *n*, *N*
:  Go to the next or previous match, widest first.
|  *o*
:  Show the callers and callees of the selected function.
|  *t*
:  Show or hide the table.
|  *Esc*
:  Clear the search and the zoom.

In the search field, *Enter* goes to the next match and *Shift-Enter* to the previous
one.

## Very narrow boxes

A box that is narrower than a quarter of a pixel is not drawn, but it is still in the
file. In a view with more than 20,000 boxes, the threshold is one pixel.

A grey stub marks the place of such boxes, and clicking it zooms in on the widest of
them. You can reach all of them with the arrow keys or by searching. The *Callees* list
also offers the 2000 widest callees of the selected box.

# AS A STATIC IMAGE

Where scripts cannot run, such as in an HTML *<img>* element, the file appears as a
static image. If that image has more than 20,000 boxes, those narrower than a pixel are
grey and have no tooltip. This does not happen if you give *--min-width* or *--no-script*.

# FOLDED STACKS

*pd-formats*(5) describes the format of folded stacks. pd-flame colours a frame as
kernel, JIT or inlined code if its name ends in *\_[k]*, *\_[j]* or *\_[i]*. *pd-hist* does
not write these suffixes. To get those colours, give pd-flame the recording itself.

# DIFFERENTIAL GRAPHS

If every line of folded stacks ends in two numbers, pd-flame treats them as the costs
before and after a change, and draws a differential graph. *pd-diff*(1) writes such lines:

```
pd-diff --format folded before.data after.data | pd-flame > change.svg
```

A box is red if its own cost grew, and blue if it fell. The deepest colour marks the largest
such change in any stack, so the cause of a slowdown stands out even if everything grew. A
note names the function whose own cost grew most, summed over all its stacks, and the table
ranks the other functions.

The *Colours* control switches to colouring by the change in each box's total cost, or by the
change in its share of the whole.

The widths of the boxes show the costs after the change. A stack that has disappeared
therefore has no width. The heading gives the share of such stacks, and the *Widths* control
switches to the costs before the change.

# LIMITS

A call stack can have at most 65536 frames. Sums are exact up to 2^53. In names, control
characters and bytes that are not valid UTF-8 are shown as escape sequences.

# EXIT STATUS

0 on success, 1 on failure, 2 for a usage error, and 3 if the result is incomplete.
See *pd*(7) for details.

# EXAMPLES

Draw a recording, including inlined calls:

```
pd-flame --inline perf.data > cpu.svg
```

Draw only the call stacks that pass through one function:

```
pd-filter --through parse perf.data | pd-flame --title parse > parse.svg
```

See where a program runs and where it waits:

```
pd-record --off-cpu -o perf.data -- ./server
pd-flame -e wall perf.data > wall.svg
```

See what changed between two recordings, with the costs shown as times:

```
pd-diff --format folded before.data after.data | pd-flame --unit ns > change.svg
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-hist*(1), *pd-diff*(1), *pd-lines*(5), *pd-waiting*(7)
