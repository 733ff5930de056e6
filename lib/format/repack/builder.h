/*
 * builder: writes records that cannot be copied from one perf.data, as the kernel would have
 * written them.
 *
 * perf.data declares its events first, so the records are spooled in $TMPDIR until the input ends.
 * The caller owns the builder and the file.
 */
#pragma once

#include "format/repack/data_file.h"

struct pd_builder *pd_builder_new(struct pd_data_file *data);
void pd_builder_free(struct pd_builder *builder);

bool pd_builder_put(struct pd_builder *builder, const struct pd_record *record);
/* Starts the file and writes every record. */
bool pd_builder_finish(struct pd_builder *builder);
