/*
 * picker: chosen fields of each sample, as its line would show them.
 */
#pragma once

#include "base/diag.h"
#include "model/record.h"

struct pd_picker;

/* `list` is comma-separated, and borrowed. The caller owns the picker. */
bool pd_picker_new(struct pd_picker **made, const char *list, struct pd_names *names,
		   struct pd_diag *diag);
void pd_picker_free(struct pd_picker *picker);
PD_DEFINE_AUTO(pd_picker)

/* A set of enum pd_needs. */
unsigned pd_picker_needs(const struct pd_picker *picker);
/* Appends a line for a sample, and nothing for any other record. */
void pd_picker_put(struct pd_picker *picker, struct pd_buf *out, const struct pd_record *record);
/* Says which name=value fields no sample had. */
void pd_picker_finish(const struct pd_picker *picker);
