/*
 * source: the bytes of one input, from a file or a pipe, with gzip or zstd taken off.
 *
 * `window` holds the bytes read and not yet consumed, and has slack. It, and any line taken
 * from it, is borrowed until the next call that may read. A read error fails the diag; compression
 * that ends early is said as a loss and sets `is_cut`. Both then look like the end of the input.
 */
#pragma once

#include "base/buf.h"
#include "base/diag.h"

#include <sys/stat.h>

enum {
	PD_MAX_LINE = 16 << 20,
};

struct pd_source {
	const char *name; /* for messages */
	struct pd_text window;
	uint64_t offset; /* of the window, in the uncompressed input */
	uint64_t line_number;
	bool line_is_unfinished; /* the last line taken had no newline */
	bool is_cut;
	bool is_corrupt; /* cut by a fault in the compression, not by an early end */
	struct stat status;
	/* Called, if set, before a read that would wait. */
	void (*on_stall)(void *context);
	void *stall_context;
	struct pd_diag *diag;

	int fd;
	bool ended;
	uint64_t bytes_read;
	struct pd_buf buffer;
	struct pd_decompressor *decompressor;
	struct pd_text mapping;
	size_t forgotten;
};

/* "-" is standard input. `path` is borrowed. */
bool pd_source_open(struct pd_source **opened, const char *path, struct pd_diag *diag);
/* Reads on from where `fd` stands, and leaves it open. */
bool pd_source_borrow(struct pd_source **opened, int fd, const char *name, struct pd_diag *diag);
/* For a file that the user did not name: anything but a regular one is refused. */
bool pd_source_open_regular(struct pd_source **opened, const char *path, struct pd_diag *diag);
void pd_source_free(struct pd_source *source);
PD_DEFINE_AUTO(pd_source)

/* Reads until the window holds `size` bytes. False if the input ends first. */
bool pd_source_fill(struct pd_source *source, size_t size);

static inline void pd_source_consume(struct pd_source *source, size_t size)
{
	source->window = pd_text_after(source->window, size);
	source->offset += size;
}

/*
 * The next line of a text as users save it, without its LF or CRLF and byte-order mark. False at
 * the end. UTF-16, and a line over PD_MAX_LINE, fail the diag.
 */
bool pd_source_line(struct pd_source *source, struct pd_text *line);

/* A plain regular file can be mapped as it is; anything else is first copied into $TMPDIR. */
bool pd_source_is_plain_file(const struct pd_source *source);
/* Makes the window hold all the rest of the input, for good, with no slack after it. */
bool pd_source_map(struct pd_source *source);
/* Lets the pages of the mapping below `limit` leave memory. They stay readable. */
void pd_source_forget(struct pd_source *source, const char *limit);
