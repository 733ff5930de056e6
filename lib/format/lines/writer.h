/*
 * writer: a record as its line.
 */
#pragma once

#include "base/buf.h"
#include "model/record.h"

/* Appends the line and its newline; nothing for PD_OPAQUE. */
void pd_put_line(struct pd_buf *out, const struct pd_names *names, const struct pd_record *record);
