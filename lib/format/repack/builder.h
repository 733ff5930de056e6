/*
 * builder: writes records that cannot be copied from one perf.data, as the kernel would have
 * written them.
 *
 * The events must come first, so the lines wait in $TMPDIR until their end. The caller owns the
 * builder and the file.
 */
#pragma once

#include "format/repack/data_file.h"

struct pd_builder *pd_builder_new(struct pd_data_file *data);
void pd_builder_free(struct pd_builder *builder);

bool pd_builder_put(struct pd_builder *builder, const struct pd_record *record);
/* Starts the file and writes every record. */
bool pd_builder_finish(struct pd_builder *builder);
