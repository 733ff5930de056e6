/*
 * state: what the parts of the resolver share. Nothing outside this folder includes it.
 */
#pragma once

#include "stream/resolve/pages.h"
#include "stream/resolve/resolver.h"
#include "stream/resolve/sites.h"

/* What was seen of samples that came resolved, to tell whether options came too late. */
struct pd_earlier {
	uint64_t samples;
	size_t deepest;
	bool had_inlined;
};

/* Scratch space for one stack, which the sample borrows. */
struct pd_stack_cursor {
	PD_VEC(struct pd_frame) frames; /* root first */
	PD_VEC(struct pd_frame) spare;  /* leaf first */
};

struct pd_resolver {
	struct pd_stage stage;
	struct pd_stage *earlier_stage;
	struct pd_stack_cursor cursor;
	unsigned needs;
	struct pd_machine *machine;
	struct pd_pages pages;
	struct pd_sites sites;
	struct pd_gaps gaps;
	struct pd_earlier earlier;

	const struct pd_symbol_options *options;
	struct pd_names *names;
	struct pd_diag *diag;
};

/* One sample, while it is resolved. */
struct pd_job {
	struct pd_resolver *resolver;
	struct pd_record *record;
	struct pd_stack_cursor *cursor;
	const struct pd_thread *thread; /* NULL until it is needed */
};

enum pd_attempt {
	PD_FIRST_TRY,
	PD_RETRIED, /* of what an earlier command called [unknown], and warned of */
};

static inline const struct pd_thread *pd_job_thread(struct pd_job *job)
{
	if (!job->thread)
		job->thread = pd_machine_thread(job->resolver->machine, job->record->pid,
						job->record->tid);
	return job->thread;
}

/* For the frames of one mode, given the innermost. */
static inline struct pd_scope pd_job_scope(struct pd_job *job, enum pd_mode mode, uint64_t address)
{
	struct pd_scope scope = { .process = pd_job_thread(job)->process,
				  .time = job->record->time };

	if (mode != PD_MODE_USER)
		scope.space = pd_machine_space(job->resolver->machine, scope.process, mode);
	else if (job->record->sample.mode == PD_MODE_KERNEL)
		scope.space = pd_process_space_of_caller(scope.process, scope.time, address);
	else
		scope.space = &scope.process->space;
	return scope;
}

/* Notes what there is to warn of. The address must be mapped from `path`, if that is set. */
pd_name pd_job_name_slowly(struct pd_job *job, const struct pd_scope *scope, uint64_t address,
			   enum pd_attempt attempt, pd_name *path);

/* The symbol or PD_UNKNOWN. Sets the path if there is none. */
static inline pd_name pd_job_name(struct pd_job *job, const struct pd_scope *scope,
				  uint64_t address, enum pd_attempt attempt, pd_name *path)
{
	const struct pd_page *page = pd_pages_slot(&job->resolver->pages, scope->space, address);
	pd_name symbol = pd_page_get(page, PD_NAMES, address);

	if (PD_UNLIKELY(!pd_page_holds(page, scope->space, address) || !symbol ||
			(*path && *path != page->path)))
		return pd_job_name_slowly(job, scope, address, attempt, path);
	*path = page->path;
	return symbol;
}

/* Each leaves the sample's frames in the cursor if it changes them, and returns whether it did. */
bool pd_stack_locate(struct pd_job *job, bool unwind);
bool pd_stack_name(struct pd_job *job);
bool pd_stack_retry(struct pd_job *job);

/* Adds to the cursor's frames what the sample's registers and copied stack tell. */
void pd_stack_unwind(struct pd_job *job);

void pd_earlier_note(struct pd_resolver *resolver, const struct pd_sample *sample);
void pd_earlier_report(const struct pd_resolver *resolver);
