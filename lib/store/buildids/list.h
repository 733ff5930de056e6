/*
 * list: a set of builds, and its text form, a `BUILDID PATH` on each line.
 */
#pragma once

#include "base/build_id.h"
#include "base/names.h"
#include "base/output.h"
#include "base/source.h"

struct pd_build {
	struct pd_build_id id;
	struct pd_text path;  /* borrowed from `names`; may be empty */
	uint32_t fingerprint; /* the short form, or 0: any twin may be meant */
};

enum pd_touch {
	PD_UNTOUCHED,
	PD_TOUCHED_BY_CALLER,
	PD_TOUCHED_BY_SAMPLE,
};

/* Set `names`, which is borrowed, and leave the rest zero. */
struct pd_build_list {
	struct pd_names *names;
	PD_VEC(struct pd_build) builds;
	PD_VEC(enum pd_touch) without_id; /* by path: files whose id was not recorded */
	struct {
		size_t count;
		enum pd_touch touch;
	} forgotten_without_id; /* more of those, whose paths were freed */
	bool has_unnamed_jit;   /* JIT code was hit whose symbols are in no build or input */
	bool has_copied_stacks; /* so the callers hit depend on the local files */
	struct pd_keyset seen;
};

void pd_build_list_release(struct pd_build_list *list);
/* Does nothing if the pair is listed. */
void pd_build_list_add(struct pd_build_list *list, const struct pd_build_id *id, pd_name path);
/* The text form has one line for all twins of a pair. */
void pd_build_list_add_twin(struct pd_build_list *list, const struct pd_build_id *id, pd_name path,
			    uint32_t fingerprint);
void pd_build_list_add_without_id(struct pd_build_list *list, pd_name path, enum pd_touch touch);
/* By path, then by id. */
void pd_build_list_sort(struct pd_build_list *list);

/* Reads pd's lists and perf's. A bad first line fails the diag; a later one is a loss. */
bool pd_build_list_read(struct pd_build_list *list, struct pd_source *source);
bool pd_build_list_write(const struct pd_build_list *list, struct pd_output *output);
/* Whether the source starts like a stream and not like a list of builds. */
bool pd_is_stream_and_no_list(struct pd_source *source);
