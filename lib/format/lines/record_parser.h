/*
 * record_parser: parses the lines that describe events, files and tasks. Samples have a parser of
 * their own.
 *
 * The record's kind is set already, and the line has the fields that kinds.h asks for. Faults are
 * left in `columns`.
 */
#pragma once

#include "format/lines/columns.h"

/* #event, #buildid, #inode and #dropped. */
void pd_parse_header_line(struct pd_columns *columns, struct pd_record *record);
/* The kinds that have a time and a task, such as comm and mmap. */
void pd_parse_task_line(struct pd_columns *columns, struct pd_record *record);
