/*
 * formats: samples out, in the forms that other tools read.
 *
 * The caller owns the export and the output, and finishes the export first.
 */
#pragma once

#include "base/output.h"
#include "model/record.h"

enum pd_export_format {
	PD_EXPORT_JSON,
	PD_EXPORT_PERF_SCRIPT,
	PD_EXPORT_PPROF,
};

struct pd_export;

/* "json", "perf-script" or "pprof". */
bool pd_export_format_parse(const char *name, enum pd_export_format *format);

/* What the format needs of each sample: a set of enum pd_needs. */
unsigned pd_export_needs(enum pd_export_format format);

/* pprof is binary, and is refused if the output is a terminal. */
bool pd_export_new(struct pd_export **made, enum pd_export_format format, struct pd_output *output,
		   struct pd_names *names, struct pd_diag *diag);
void pd_export_free(struct pd_export *export);
PD_DEFINE_AUTO(pd_export)

/* Takes records of every kind. */
bool pd_export_put(struct pd_export *export, const struct pd_record *record);
bool pd_export_finish(struct pd_export *export);
