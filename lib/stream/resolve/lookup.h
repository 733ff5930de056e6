/*
 * lookup: asks the locator about the current sample, and counts what stays unresolved.
 *
 * Like all headers here but resolver.h, this is private to the directory.
 */
#pragma once

#include "stream/resolve/unresolved.h"

enum {
	PD_RECENT_THREADS = 16
};

struct pd_lookup {
	struct pd_record *record;
	const struct pd_thread *thread; /* NULL until it is needed */
	/* By tid. pd_lookup_set_machine empties this. */
	const struct pd_thread *recent_threads[PD_RECENT_THREADS];
	/* Scratch space for one stack, which the sample borrows. */
	PD_VEC(struct pd_frame) frames; /* root first */
	PD_VEC(struct pd_frame) spare;  /* leaf first */
	PD_VEC(uint64_t) chain;
	struct pd_buf trace, extras;

	struct pd_machine *machine;
	const struct pd_space *shared_spaces[PD_MODE_GUEST_USER + 1]; /* by mode; NULL for user */
	struct pd_locator locator;
	struct pd_unresolved *unresolved; /* borrowed */
	/* With a frozen locator, causes are listed here in place of being counted. */
	PD_VEC(struct pd_affected *) noted;
	size_t first_noted;                /* of the sample in hand */
	struct pd_unresolved_file no_file; /* for one that cannot be added */
	const struct pd_symbol_options *options;
	struct pd_names *names;
};

enum pd_attempt {
	PD_FIRST_TRY,
	PD_RETRIED, /* an earlier command gave [unknown], and warned of it */
};

static inline bool pd_is_as_recorded(const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;

	return !(sample->comm | sample->path | sample->symbol | sample->stack.state |
		 sample->is_total) &&
	       !record->line && record->tid != PD_NO_ID;
}

/* Call it after any record but a sample or a mapping, as it may have freed or renamed a thread. */
void pd_lookup_set_machine(struct pd_lookup *lookup, struct pd_machine *machine);

static inline const struct pd_thread **pd_recent_thread(struct pd_lookup *lookup,
							const struct pd_record *record)
{
	return &lookup->recent_threads[(uint32_t)record->tid % PD_RECENT_THREADS];
}

/* `thread` may be NULL. */
static inline bool pd_is_thread_of(const struct pd_thread *thread, const struct pd_record *record)
{
	return thread && thread->tid == record->tid && thread->process->pid == record->pid;
}

static inline const struct pd_thread *pd_lookup_thread(struct pd_lookup *lookup)
{
	const struct pd_record *record = lookup->record;

	if (lookup->thread)
		return lookup->thread;
	const struct pd_thread **recent = pd_recent_thread(lookup, record);

	if (PD_UNLIKELY(!pd_is_thread_of(*recent, record)))
		*recent = pd_machine_thread(lookup->machine, record->pid, record->tid);
	return lookup->thread = *recent;
}

/* The counts for a file. */
struct pd_unresolved_file *pd_lookup_file(struct pd_lookup *lookup,
					  const struct pd_sought_file *sought);
/* Whether the sample in hand has been counted under that cause. */
bool pd_lookup_has_noted(const struct pd_lookup *lookup, const struct pd_affected *cause);
void pd_lookup_note(struct pd_lookup *lookup, struct pd_affected *cause);
/* The name must have a doubted file. */
void pd_lookup_note_doubt(struct pd_lookup *lookup, struct pd_address_name name);
void pd_lookup_release_scratch(struct pd_lookup *lookup);

/* The scope for the frames of one mode, given the innermost address. */
static inline struct pd_scope pd_lookup_scope(struct pd_lookup *lookup, enum pd_mode mode,
					      uint64_t address)
{
	struct pd_scope scope = { .process = pd_lookup_thread(lookup)->process,
				  .time = lookup->record->time };

	if (mode != PD_MODE_USER)
		scope.space = lookup->shared_spaces[mode];
	else if (lookup->record->sample.mode == PD_MODE_KERNEL)
		scope.space = pd_process_space_of_caller(scope.process, scope.time, address);
	else
		scope.space = &scope.process->space;
	return scope;
}

/* The slow path of pd_lookup_name: counts a symbol that is missing or unchecked. */
pd_name pd_lookup_note_name(struct pd_lookup *lookup, const struct pd_scope *scope,
			    struct pd_address_name name, uint64_t address, enum pd_attempt attempt,
			    pd_name *path);

/* The symbol or PD_UNKNOWN. Sets the path if there is none; else the address must lie in it. */
static inline pd_name pd_lookup_name(struct pd_lookup *lookup, const struct pd_scope *scope,
				     uint64_t address, enum pd_attempt attempt, pd_name *path)
{
	struct pd_address_name name = pd_name_at(&lookup->locator, scope, address, *path);

	if (PD_UNLIKELY(!name.symbol || name.doubted))
		return pd_lookup_note_name(lookup, scope, name, address, attempt, path);
	*path = name.path;
	return name.symbol;
}

/* Sets the sample's source line, if its address lies in its path. Returns whether that changed. */
bool pd_lookup_srcline(struct pd_lookup *lookup, const struct pd_scope *scope, unsigned needs);
/* Adds trace= to the extras of a recorded tracepoint. Returns whether it did. */
bool pd_lookup_trace(struct pd_lookup *lookup);
/* Replaces `count` frames from `start` with the spare frames. */
void pd_lookup_splice(struct pd_lookup *lookup, size_t start, size_t count);

/* Unwinds the sample's copied stack from its registers, and adds the frames. */
void pd_unwind_user_stack(struct pd_lookup *lookup);
/*
 * A faster way, which gives the sample a call chain in place of its copy and registers. False
 * unless all its frames are of the usual kinds.
 */
bool pd_turn_copy_into_chain(struct pd_lookup *lookup);
/* What those two have in common. The architecture is NULL if it is not supported. */
const struct pd_arch *pd_lookup_arch(const struct pd_lookup *lookup);
void pd_lookup_note_end_of_copy(struct pd_lookup *lookup);
