/*
 * writer: writes records in pd's line format.
 */
#pragma once

#include "format/format.h"

struct pd_sink *pd_lines_writer_new(const struct pd_writing *writing);
/* Appends the line and its newline; nothing for PD_OPAQUE. */
void pd_put_line(struct pd_buf *out, const struct pd_names *names, const struct pd_record *record);
