/*
 * procfs: reads the small text files of /proc, /sys and tracefs, and parses their lines.
 *
 * Parsed texts are borrowed from the input. The caller frees vectors and strings.
 */
#pragma once

#include "base/buf.h"
#include "base/keyset.h"
#include "format/perfdata/sideband.h"

enum {
	PD_MAX_CPUS = 1 << 16
};

/* CPUs, processes or threads, ascending and without duplicates. */
struct pd_numbers {
	int *items;
	size_t count, capacity;
};

void pd_numbers_sort(struct pd_numbers *numbers);
bool pd_numbers_have(const struct pd_numbers *numbers, int number);
void pd_numbers_release(struct pd_numbers *numbers);

/* Replaces `value` with the file at this path, without its last newline. A failure sets errno. */
bool pd_read_value(struct pd_buf *value, const char *path_format, ...) PD_PRINTF(2);
/* /proc/sys/kernel/NAME, or `otherwise`. */
int64_t pd_kernel_setting(const char *name, int64_t otherwise);

/* Adds the names in a directory that match a shell pattern, sorted. A failure sets errno. */
bool pd_find_names(struct pd_keyset *names, const char *folder, const char *pattern);
/* The processes of the machine if `pid` is 0, else the threads of that one. */
struct pd_numbers pd_list_tasks(int pid);
/* The threads of the open cgroup, and of all cgroups below it. */
struct pd_numbers pd_list_cgroup_threads(int fd);

/* What follows "KEY", blanks and a colon on the first line that starts so; else empty. */
struct pd_text pd_value_of_key(struct pd_text lines, const char *key);
/* "3" or "3-5". */
bool pd_parse_range(struct pd_text text, uint64_t *first, uint64_t *last);
/* "0-3,8" */
bool pd_parse_cpus(struct pd_text text, struct pd_numbers *cpus);
bool pd_parse_maps_line(struct pd_text line, struct pd_mmap_fields *map);
/* Sets start, length, and the module's name as the path. */
bool pd_parse_modules_line(struct pd_text line, struct pd_mmap_fields *map);
/* From the start of the kernel's code to the end of its data, by /proc/iomem; 0 if hidden. */
uint64_t pd_parse_kernel_size(struct pd_text iomem);
/* Where /proc/mounts has a filesystem of this type, with `option` unless that is NULL. */
char *pd_find_mount(struct pd_text mounts, const char *type, const char *option);
