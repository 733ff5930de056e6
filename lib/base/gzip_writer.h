/*
 * gzip_writer: compresses what it is given into an output, on all the threads of a crew.
 *
 * Each piece of a fixed size becomes a gzip member, so the threads leave no trace in the bytes.
 * It borrows the output and the crew.
 */
#pragma once

#include "base/output.h"
#include "base/task.h"

enum {
	PD_GZIP_QUICK /* over twice as fast as level 1, and a seventh larger */
};

/* Here and below, `level` is PD_GZIP_QUICK or from 1 to 12. The text is under 4 GiB. */
void pd_put_gzip_member(struct pd_buf *out, struct pd_text plain, int level);

struct pd_gzip_writer *pd_gzip_writer_new(struct pd_output *output, int level,
					  struct pd_crew *crew);
bool pd_gzip_writer_put(struct pd_gzip_writer *writer, struct pd_text bytes);
/* Passes on all that it has been given. The caller finishes the output afterwards. */
bool pd_gzip_writer_finish(struct pd_gzip_writer *writer);
void pd_gzip_writer_free(struct pd_gzip_writer *writer);
PD_DEFINE_AUTO(pd_gzip_writer)
