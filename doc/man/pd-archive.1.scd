pd-archive(1)

# NAME

pd-archive - pack the binaries that a recording needs, and manage the build-id
directory

# SYNOPSIS

*pd-archive* [*--symbols-only*] [*--with-data*] [*-o* _ARCHIVE_] [_LIST_|_RECORDING_...]

*pd-archive -x* [*-o* _RECORDING_] [_ARCHIVE_...]

*pd-archive -t* [_ARCHIVE_...]

*pd-archive --store* [*--symbols-only*] [_LIST_|_RECORDING_...]

*pd-archive --prune* [*--max-size* _SIZE_] [*--max-age* _TIME_] [*--dry-run*]

# DESCRIPTION

A recording holds addresses, and turning them into function names takes the exact
binaries that were running. *pd-archive* packs those binaries into a .tar.gz file,
so that you can analyse the recording on another machine:

```
pd-archive perf.data -o symbols.tar.gz    # on the recorded machine
pd-archive -x symbols.tar.gz              # on the other machine
pd-hist perf.data
```

*-x* adds the files to the build-id directory, ~/.debug by default, where both pd
and perf look for them. The archive has the same layout as one from *perf archive*,
so you can also unpack it into ~/.debug with *tar xf*.

If the input is a recording, pd-archive packs every file that a sample, a call
stack, either end of a recorded branch or a data address falls in. The input can also
be a list of files from *pd-buildids*(1); see *LISTS*.

pd-archive also manages the build-id directory itself. *--store* copies files into
it, and *--prune* limits its size.

# OPTIONS

## Packing

*--symbols-only*
	Pack only the parts of each file that are needed to resolve symbols and unwind
	stacks. These are the headers, symbol tables, unwind tables, the PLT, and the
	function table of a stripped Go program.

	Source lines, inlined calls and instructions need the full files. Without them,
	*pd-annotate*(1) can list only the sampled addresses. The omitted parts are
	replaced by zeros, which *-x* and *--store* write as holes in a sparse file.

*--with-data*
	Also pack the recording itself. It must be a file or a pipe, not a directory.
	Several recordings are joined into one, as *pd-cat -b* would join them. If there
	are several, or the recording comes from a pipe, pd-archive keeps a temporary copy
	in *$TMPDIR*.

*--allow-empty*
	Treat empty input as an empty list instead of an error. Use this after
	*pd-buildids --missing*, which prints nothing when no file is missing. pd-archive
	then cannot notice that an earlier command in the pipeline failed, so also set the
	shell's *pipefail* option.

## Other modes

*-x*, *--extract*
	Check the archives and add their files to the build-id directory. With *-o*, also
	write out the recording that the archive holds. pd-archive reads tar archives that
	are uncompressed, or compressed with gzip, bzip2, xz or zstd. That includes
	archives from *perf archive* and *perf archive --all*.

*-t*, *--list*
	Check the archives as *-x* does, and print their contents as a list of build-ids
	and paths. With *-v*, also show each file and its size.

*--store*
	Copy the files directly into the build-id directory, without making an archive.
	pd-archive never makes hard links, so rebuilding a program cannot change a copy
	that it has stored. It does not replace a hard link that perf has made with a copy
	of the same file, since the link shows which file ran.

*--prune*
	Remove entries from the build-id directory until it meets *--max-size* and
	*--max-age*. You must give at least one of them. With *-o*, write a list of the
	removed entries.

	The least recently used entries are removed first. An entry counts as used when pd
	packs, stores or extracts it, or resolves samples with it. Use by perf does not
	count. pd-archive does not remove files that neither perf nor pd put there.

## With --prune

*--max-size* _SIZE_
	Limit the disk space that the entries use, such as to 500M or 2G.

*--max-age* _TIME_
	Remove entries that have not been used for _TIME_, such as 12h or 30d. You must
	give the unit: s, m, h or d.

*--dry-run*
	List the entries that would be removed, but do not remove them.

# SHARED OPTIONS

*pd*(7) describes the options that this command shares with the others.

Input and output: *-i*/*--input*, *--merge*, *-o*/*--output*.

Symbols: *--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*,
*--debuginfod*, *--inline*, *--no-demangle*, *--max-stack*, *--strict*.

General: *-j*/*--jobs*, *-q*/*--quiet*, *-v*/*--verbose*, *-h*/*--help*,
*-V*/*--version*.

# WHAT IS PACKED

pd-archive looks for each file in the build-id directory, at its recorded path, and in
the places given by the symbol options of *pd*(7). With *--debuginfod*, it also asks the
servers in *$DEBUGINFOD_URLS*. It packs a file only if the file has the expected
build-id.

Along with each binary, pd-archive packs its separate debug file and that file's dwz
supplement. For a program with split DWARF, it also packs the .dwo or .dwp files, except
with *--symbols-only*. *pd-record*(1) does not save those, so pack them before you rebuild
the program. The vdso, the kernel's symbol table and kernel modules are packed like any
other file.

For JIT-compiled code, pd-archive packs the perf maps and jitdump files that
*pd-record*(1) saved. Other recorders do not save them, and pd-archive warns about that.
In that case, use *pd-resolve -b* to store the JIT function names in the recording itself.

If a file cannot be found, pd-archive reports it, packs the rest and exits with status 3.
It does the same if samples fall in a file that has no build-id in the recording. There is
one exception, because *perf record* stores no build-id for a file that appears only among
callers. Such a file causes only a warning, unless you give *--strict*. After many processes
have ended, pd-archive counts their files that have no build-id instead of naming each one.

Packing the same files always produces the same archive, byte for byte. A file written with
*-o* has mode 0600, and does not appear until it is complete.

# LISTS

A list has one _BUILDID PATH_ pair on each line, as printed by *pd-buildids*(1). You can omit
the path if the file can be found by its build-id alone.

pd-archive ignores blank lines, lines that start with #, and white space at the end of a
line. If a path ends in a space, write that space as \\x20.

Completely empty input is an error, because it usually means that *pd-buildids* failed
earlier in the pipeline; see *--allow-empty*. A list also cannot show that its recording was
truncated. To detect that, set the shell's *pipefail* option, or give pd-archive the recording
itself.

# THE BUILD-ID DIRECTORY

The directory has this layout, where _ID_ is a build-id and _PATH_ is the file's original
path:

```
PATH/ID/elf, debug, vdso, kallsyms, perf-map or jitdump
.build-id/xx/rest -> ../../PATH/ID
.pd-twins/ID/HASH -> ../../PATH/ID
```

A file that has no build-id is stored under the content id that *pd-record* computed for it.
The stored copy has that id added as an ELF note.

pd replaces a stored file in only two cases. Either the stored file no longer matches its id,
or the new file is more complete. More complete means that it has all the code, symbols, unwind
tables and DWARF that the stored file has, and something more.

## Different files with the same build-id

Tools such as patchelf and BOLT change a file's code but keep its build-id, so several files can
share one id. The first one to be stored gets the link in _.build-id_. Each of the others is
stored under its own path and linked from _.pd-twins_. If that place is already taken, the file
is named elf.2, elf.3 and so on.

A recording from *pd-record*(1) identifies which of these files ran, and pd-archive packs only
those. For any other input, it packs all the files with that build-id that it finds.

## Concurrent use

You can run any number of *--store*, *-x* and *--prune* commands, and commands that read the
directory, at the same time. It is safe to kill any of them at any moment.

pd writes each file under _.pd-drafts_, checks it, and then renames it into place. The next
command that writes to or prunes the directory removes anything that a killed command left
behind. Pruning works even when the disk is full.

# UNTRUSTED ARCHIVES

*-x* never opens a path taken directly from an archive, and never creates the links that an
archive contains. It builds each destination itself, from a build-id and a path that it has
checked. It rejects and reports the following members, and extracts the rest:

- names that are absolute or contain ..
- devices, pipes, and links other than those of the layout above
- binaries that are not ELF files, have the wrong build-id or are truncated

pd-archive adds nothing to the directory until it has verified the archive's final checksum. If
an archive is truncated but otherwise intact, it extracts the complete files that come before the
truncation. It extracts nothing from an archive that is corrupt, or that exceeds one of these
limits:

[[ An ELF file
:[ 16 GiB
|  A kernel symbol table
:  256 MiB
|  A recording
:  1 TiB
|  All decompressed data
:  256 MiB plus 10000 times the size of the archive

These checks prevent accidents, and keep an archive from writing outside the directory. They do
not prove that its contents are genuine. A build-id is not a cryptographic signature, and a kernel
symbol table contains no build-id at all. Whoever makes an archive therefore controls the function
names that you will see for its build-ids.

# EXIT STATUS

[[ 0
:< Success.
|  1
:  An input was empty, unreadable, corrupt or in an unknown format, or a write failed. No *-o*
   file is left behind.
|  2
:  Usage error.
|  3
:  A file was not found or has no recorded build-id, an archive member was rejected, or an input
   was truncated. Everything else was done.

# EXAMPLES

Move a recording and its symbols to another machine as one file:

```
pd-archive --symbols-only --with-data perf.data -o all.tar.gz
pd-archive -x all.tar.gz -o perf.data       # on the other machine
```

Transfer each binary only once, however many recordings use it. This machine lists the files that
it lacks, and web1 packs only those:

```
set -o pipefail
pd-buildids -H --missing spool/*.data |
	ssh web1 pd-archive --allow-empty | pd-archive -x
```

Fill the build-id directory from a debuginfod server, so that you can work offline:

```
DEBUGINFOD_URLS=http://symbols.example:8002 \\
	pd-archive --store --debuginfod perf.data
```

Limit the size of ~/.debug with a crontab entry:

```
@daily pd-archive --prune --max-size 2G --max-age 30d
```

# SEE ALSO

*pd*(7), *pd-buildids*(1), *perf-archive*(1), and doc/collection.md in the sources
