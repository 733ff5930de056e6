/*
 * pipe_pages: hands a pipe the memory that holds some bytes, instead of writing them to it.
 *
 * For write(2), a pipe allocates, clears and fills one small page at a time, and locks its reader
 * out meanwhile. Handing over memory is cheaper for both ends, but only with huge pages. Bytes that
 * were handed over are never changed, because a reader may splice them onward and keep them.
 */
#pragma once

#include "base/buf.h"

/* A zeroed struct is ready for use. */
struct pd_pipe_pages {
	char *mapping, *last_mapping;
	size_t used;
	bool has_failed; /* the kernel gave no huge page, or did not take it */
};

/* Returns how many of the bytes the pipe took. Write the rest, which will explain any failure. */
size_t pd_pipe_pages_give(struct pd_pipe_pages *pages, int pipe, struct pd_text text);
/*
 * An empty buffer whose text needs no copying when it is given. It lasts until the next call, or
 * until other text is given.
 */
struct pd_buf pd_pipe_pages_lend(struct pd_pipe_pages *pages);
void pd_pipe_pages_release(struct pd_pipe_pages *pages);
