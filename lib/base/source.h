/*
 * source: the bytes of one input, from a file or a pipe, decompressed if they are gzip or zstd.
 *
 * `window` holds the bytes that were read and not yet consumed, and has slack. It, and any line
 * taken from it, is borrowed until the next call that may read. A read error fails the diag.
 * Truncated compressed data is reported as a loss and sets `is_cut`. Both then look like the end of
 * the input. A file that changes, other than by growing at its end, fails the diag too.
 */
#pragma once

#include "base/buf.h"
#include "base/diag.h"
#include "base/page_out.h"

#include <sys/stat.h>

enum {
	PD_MAX_LINE = 16 << 20,
	/* Reading stops after this much text with no useful line, as the input may be endless. */
	PD_MAX_IDLE_LINES = 1000000,
	PD_MAX_IDLE_BYTES = 32 << 20,
};

#define PD_CR_ALONE "lines end in CR alone; convert them with tr '\\r' '\\n'"
#define PD_ZEROED_LINE "the line holds NUL bytes, so a part of the input was zeroed and is lost"

struct pd_source {
	const char *name; /* for messages */
	struct pd_text window;
	uint64_t offset; /* of the window, in the uncompressed input */
	uint64_t line_number;
	bool line_is_unfinished; /* the last line taken had no newline */
	bool line_has_nul;
	bool line_is_clean; /* valid UTF-8, with no NUL */
	bool is_cut;
	bool is_corrupt; /* the compressed data is damaged, not just truncated */
	struct stat status;
	/* Called, if set, before a read that would wait. */
	void (*on_stall)(void *context);
	void *stall_context;
	struct pd_diag *diag;

	int fd;
	bool ended, is_copied;
	uint64_t bytes_read;
	struct pd_buf buffer;
	struct pd_decompressor *decompressor;
	struct pd_text mapping;
	size_t forgotten;
	uint64_t clean_end; /* the offset up to which lines are known to be clean */
	uint64_t useful_line, useful_offset;
	struct pd_buf tail; /* of a regular file as it was opened */
};

/* "-" is standard input. `path` is borrowed. */
bool pd_source_open(struct pd_source **opened, const char *path, struct pd_diag *diag);
/* Reads on from where `fd` stands, and leaves it open. */
bool pd_source_borrow(struct pd_source **opened, int fd, const char *name, struct pd_diag *diag);
/* For a file that the user did not name: anything but a regular file is rejected. */
bool pd_source_open_regular(struct pd_source **opened, const char *path, struct pd_diag *diag);
void pd_source_free(struct pd_source *source);
PD_DEFINE_AUTO(pd_source)

/* Reads until the window holds `size` bytes. False if the input ends first. */
bool pd_source_fill(struct pd_source *source, size_t size);
/*
 * Reads until the window holds `size` bytes, the input ends, or the waits add up to `patience`
 * nanoseconds. Bytes that were borrowed stay valid: their buffer replaces `retired`.
 */
void pd_source_read_ahead(struct pd_source *source, size_t size, uint64_t patience,
			  struct pd_buf *retired);

static inline void pd_source_consume(struct pd_source *source, size_t size)
{
	source->window = pd_text_after(source->window, size);
	source->offset += size;
}

/*
 * The next line, without its LF or CRLF or a byte-order mark. Returns false at the end. UTF-16, and
 * a line over PD_MAX_LINE, fail the diag. Too many idle lines end the input early, which is a loss,
 * or a failure if no line was useful.
 */
bool pd_source_line(struct pd_source *source, struct pd_text *line);

/*
 * A faster way, for a caller that finds the newline itself. This is the start of the window, as far
 * as it is known to be clean.
 */
static inline struct pd_text pd_source_clean_text(const struct pd_source *source)
{
	return (struct pd_text){ source->window.bytes,
				 source->clean_end > source->offset
					 ? PD_MIN(source->clean_end - source->offset,
						  source->window.length)
					 : 0 };
}

/* Takes lines that lie in that text with their newlines. None may have a CR or mark to take off. */
static inline void pd_source_take_clean_lines(struct pd_source *source, size_t count, size_t size)
{
	source->line_number += count;
	pd_source_consume(source, size);
}

static inline bool pd_is_zeroed(struct pd_text line)
{
	return memmem(line.bytes, line.length, "\0\0\0\0", 4);
}

/* Marks the last line taken as useful. Lines that are not marked count as idle. */
static inline void pd_source_line_was_useful(struct pd_source *source)
{
	source->useful_line = source->line_number;
	source->useful_offset = source->offset;
}

/* A plain regular file can be mapped as it is; anything else is first copied into $TMPDIR. */
bool pd_source_is_plain_file(const struct pd_source *source);
/* Maps all the rest of the input into the window, permanently. It has no slack after it. */
bool pd_source_map(struct pd_source *source);
/* Call it periodically on a mapped source, and when done. Other sources check as they read. */
bool pd_source_check_unchanged(struct pd_source *source, bool is_done);
bool pd_source_fail_changed(struct pd_source *source);
/* Closes a mapped source's descriptor. The source's name must be its path. */
void pd_source_close(struct pd_source *source);
/* pd_page_out_later, between offsets in its mapping. Finish the pager before pd_source_free. */
void pd_source_page_out(const struct pd_source *source, size_t start, size_t end,
			struct pd_pager *pager);
/* The same for all below `limit`. */
void pd_source_forget(struct pd_source *source, const char *limit, struct pd_pager *pager);
