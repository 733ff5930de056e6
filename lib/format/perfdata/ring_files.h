/*
 * ring_files: finds the files data.0, data.1... in which `perf record --threads` puts its records.
 */
#pragma once

#include "format/perfdata/raw_reader.h"

/* Adds a strand for each, and reports those that are missing. */
void pd_add_ring_files(struct pd_raw_reader *raw, const char *directory);
