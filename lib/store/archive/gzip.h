/*
 * gzip: compresses a run of bytes into an output, as one gzip member for each megabyte.
 *
 * The bytes depend only on the input, and not on how many threads shared the work.
 */
#pragma once

#include "base/output.h"

/* `output` is borrowed. */
struct pd_gzip *pd_gzip_new(struct pd_output *output);
void pd_gzip_free(struct pd_gzip *gzip);

bool pd_gzip_write(struct pd_gzip *gzip, struct pd_text bytes);
bool pd_gzip_flush(struct pd_gzip *gzip);
