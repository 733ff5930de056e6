/*
 * held_files: identifies the files that recorded processes map, and keeps them open.
 *
 * A file is opened as soon as it is mapped. So it can still be copied when a sample hits it, even
 * if it has been deleted or replaced. It stays open until a sweep finds it unmarked.
 */
#pragma once

#include "format/perfdata/container.h"
#include "model/mapping.h"
#include "model/path.h"
#include "record/copy_queue.h"
#include "record/procfs.h"

struct pd_held_file {
	struct pd_mmap_fields fields; /* all but the range */
	struct pd_text key;
	int fd; /* negative: not held */
	bool is_marked;
	bool needs_copy;
	bool is_listed; /* listed as hit in this slice */
};

struct pd_vdso {
	struct pd_text image;
	struct pd_build_id id;
};

struct pd_held_files {
	struct pd_copy_queue *copies;
	struct pd_keyset keys;
	PD_VEC(struct pd_held_file *) all; /* by the number of the key */
	struct pd_buf key;
	int highest_fd;                      /* that may be held */
	struct pd_vdso own_vdso, other_vdso; /* the other is for programs of another word size */

	/* Of this slice: */
	struct pd_keyset hits;       /* a build-id, then a path */
	struct pd_keyset bare_paths; /* of files that have no build-id */
};

/* `copies` is borrowed, and NULL if nothing is to be copied. */
void pd_held_files_init(struct pd_held_files *files, struct pd_copy_queue *copies);
void pd_held_files_release(struct pd_held_files *files);

/* The file that thread `tid` has mapped. Its fields have the build-id, if it has one. */
struct pd_held_file *pd_held_files_get(struct pd_held_files *files, int tid,
				       const struct pd_mmap_fields *map);
/* Appends a mapping of this file to the slice. */
void pd_held_files_describe(struct pd_held_files *files, const struct pd_mapping *mapping,
			    const struct pd_stamp *stamp, struct pd_buf *records);
/* Lists the file and has it copied. Call it while the file is not listed. */
void pd_held_files_hit(struct pd_held_files *files, int tid, const struct pd_mapping *mapping);
/* Gives the container the files that were hit, and starts a new list. */
void pd_held_files_end_slice(struct pd_held_files *files, struct pd_container *container);
/* Closes the files that were neither marked nor asked for since the last sweep. */
void pd_held_files_sweep(struct pd_held_files *files);

struct pd_mmap_fields pd_held_fields_of(const struct pd_mapping *mapping);
/* Opens exactly the file that thread `tid` has mapped. -1 if that is not possible. */
int pd_open_mapped(int tid, const struct pd_mmap_fields *map);

static inline bool pd_is_on_disk(const struct pd_mmap_fields *map)
{
	return pd_text_starts(map->path, PD_TEXT("/")) && !pd_path_is_anonymous(map->path);
}
