/*
 * reader: the records of one perf.data, in time order.
 *
 * It gives PD_START first, and PD_END last unless the recording was cut or damaged. It leaves the
 * source after the recording, where another may follow. The caller owns the reader and the source.
 */
#pragma once

#include "base/source.h"
#include "model/record.h"

/* `directory` is NULL, or the one that holds the source as its file `data`. */
struct pd_perfdata_reader *pd_perfdata_reader_new(struct pd_source *source, const char *directory,
						  unsigned needs, struct pd_names *names);
void pd_perfdata_reader_free(struct pd_perfdata_reader *reader);

/* NULL at the end, or after a failure. */
struct pd_record *pd_perfdata_next(struct pd_perfdata_reader *reader);
/* After the end: whether the source is now at the start of another recording. */
bool pd_perfdata_has_sequel(struct pd_perfdata_reader *reader);
