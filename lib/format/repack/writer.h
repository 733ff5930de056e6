/*
 * writer: records out, as lines or as perf.data.
 *
 * The caller owns the writer and the output, and finishes the writer first.
 */
#pragma once

#include "base/output.h"
#include "model/record.h"

struct pd_writer;

bool pd_writer_new(struct pd_writer **made, struct pd_output *output, bool binary,
		   struct pd_names *names, struct pd_diag *diag);
void pd_writer_free(struct pd_writer *writer);
PD_DEFINE_AUTO(pd_writer)

/* What the writer needs of each sample: a set of enum pd_needs. */
unsigned pd_writer_needs(bool binary);

bool pd_writer_put(struct pd_writer *writer, const struct pd_record *record);
bool pd_writer_finish(struct pd_writer *writer);
