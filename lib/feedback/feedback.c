#include "feedback/feedback.h"

#include "base/cursor.h"
#include "feedback/counts.h"
#include "feedback/target.h"
#include "model/branches.h"
#include "model/event.h"
#include "profile/ranking.h"
#include "stream/resolve/resolver.h"

#include <inttypes.h>

/* A branch, and the source of the next, up to which the code ran straight on. Or a sample. */
struct step {
	uint64_t from, to, end;
	pd_name event;
	uint32_t is_sample;
};

struct step_tally {
	uint64_t times, mispredicted;
};

struct taken_step {
	struct step step;
	bool was_mispredicted;
};

struct event_notes {
	bool has_branches;
	uint64_t unreadable, without_history;
};

struct feedback {
	struct pd_sink sink;
	struct pd_target target;
	struct pd_profile *profile; /* of the samples that touch the file; it chooses the event */
	struct pd_keyset steps;
	PD_VEC(struct step_tally) tallies; /* by step */
	PD_VEC(struct taken_step) in_hand; /* the sample's */
	PD_VEC(struct event_notes) events; /* by name */
	struct pd_counts counts;

	enum pd_feedback_format format;
	bool is_strict;
	struct pd_output *output;
	struct pd_names *names;
};

static void feedback_release(struct feedback *feedback)
{
	pd_target_release(&feedback->target);
	pd_profile_cleanup(&feedback->profile);
	pd_keyset_release(&feedback->steps);
	free(feedback->tallies.items);
	free(feedback->in_hand.items);
	free(feedback->events.items);
	free(feedback->counts.list.items);
}

static uint64_t place(struct feedback *feedback, const struct pd_scope *scope, uint64_t address)
{
	uint64_t elf_address;

	return pd_target_find(&feedback->target, pd_resolver_lend_locator(feedback->sink.resolver),
			      scope, address, &elf_address)
		       ? elf_address
		       : PD_ELSEWHERE;
}

static void take_sample(struct feedback *feedback, const struct pd_sample *sample)
{
	struct pd_scope scope =
		pd_resolver_scope(feedback->sink.resolver, sample->mode, sample->ip);
	const struct pd_mapping *mapping =
		sample->has_ip ? pd_space_find(scope.space, sample->ip) : NULL;

	if (!mapping || mapping->file->path != sample->path)
		return pd_target_note_unplaced(&feedback->target, sample->path);
	uint64_t address = place(feedback, &scope, sample->ip);

	if (address != PD_ELSEWHERE)
		PD_PUSH(feedback->in_hand,
			(struct taken_step){ .step = { address, address, .is_sample = true } });
}

/* False if they are malformed. */
static bool take_branches(struct feedback *feedback, const struct pd_sample *sample,
			  struct pd_text branches)
{
	struct pd_stage *resolver = feedback->sink.resolver;
	const struct pd_scope halves[] = { pd_resolver_scope(resolver, PD_MODE_USER, sample->ip),
					   pd_resolver_scope(resolver, PD_MODE_KERNEL,
							     sample->ip) };
	uint64_t end = PD_ELSEWHERE;

	for (struct pd_branch branch; pd_take_branch(&branches, &branch);) {
		struct step step = { .from = place(feedback, &halves[branch.from >> 63],
						   branch.from),
				     .to = place(feedback, &halves[branch.to >> 63], branch.to),
				     .end = end };

		if (step.from != PD_ELSEWHERE || step.to != PD_ELSEWHERE)
			PD_PUSH(feedback->in_hand,
				(struct taken_step){ step, branch.prediction == 'M' });
		end = step.from;
	}
	return !branches.bytes;
}

static void count_steps(struct feedback *feedback, pd_name event, uint64_t times)
{
	PD_EACH (taken, feedback->in_hand) {
		taken->step.event = event;

		struct step_tally *tally =
			PD_SLOT(feedback->tallies,
				pd_keyset_add(&feedback->steps, &taken->step, sizeof(taken->step)));

		pd_add_times(&tally->times, times);
		if (taken->was_mispredicted)
			pd_add_times(&tally->mispredicted, times);
		PD_SLOT(feedback->events, event)->has_branches |= !taken->step.is_sample;
	}
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct feedback *feedback = (struct feedback *)sink;
	struct pd_profile *profile = feedback->profile;
	const struct pd_sample *sample = &record->sample;

	if (record->kind != PD_SAMPLE)
		return profile->sink.put(&profile->sink, record);
	if (profile->event_choice && !pd_choice_has_name(profile->event_choice, sample->event))
		return true;
	struct pd_text branches = pd_branches_of(sample);
	bool has_history = branches.bytes && pd_branches_are_history(record, feedback->names),
	     is_unreadable = false;

	feedback->in_hand.count = 0;
	pd_target_next_sample(&feedback->target, sample->count);
	if (has_history)
		is_unreadable = !take_branches(feedback, sample, branches);
	if (!feedback->in_hand.count)
		take_sample(feedback, sample);
	if (!feedback->in_hand.count)
		return true;
	if (!profile->sink.put(&profile->sink, record))
		return false;
	pd_name event = pd_profile_event(profile, sample->event)->name; /* or its twin's */
	struct event_notes *notes = PD_SLOT(feedback->events, event);

	pd_add_times(&notes->unreadable, is_unreadable ? sample->count : 0);
	pd_add_times(&notes->without_history, branches.bytes && !has_history ? sample->count : 0);
	count_steps(feedback, event, sample->count);
	return true;
}

/* Its start; for code that nothing describes, PD_ELSEWHERE. */
static uint64_t function_at(const struct feedback *feedback, uint64_t address)
{
	struct pd_function function = { .name = PD_UNKNOWN, .valid = PD_VALID_EVERYWHERE };

	if (address != PD_ELSEWHERE)
		pd_elf_build_describe(feedback->counts.build, address, feedback->names, &function);
	return function.name == PD_UNKNOWN ? PD_ELSEWHERE : address - function.offset;
}

/* Returns whether the range is impossible, as when the processor missed a branch. */
static bool add_range(struct feedback *feedback, struct step step, uint64_t times)
{
	if (step.to == PD_ELSEWHERE || step.end == PD_ELSEWHERE)
		return false;
	uint64_t function = function_at(feedback, step.to);

	if (step.end < step.to || function != function_at(feedback, step.end))
		return true;
	PD_PUSH(feedback->counts.list,
		(struct pd_run_count){ function == function_at(feedback, step.from)
					       ? PD_COUNT_RANGE
					       : PD_COUNT_ENTERED_RANGE,
				       step.to, step.end, times, 0 });
	return false;
}

static void gather(struct feedback *feedback, pd_name event)
{
	struct pd_counts *counts = &feedback->counts;
	struct pd_diag *diag = feedback->output->diag;
	bool has_branches = feedback->events.items[event].has_branches;
	uint64_t branches = 0, impossible = 0, plain = 0;

	PD_EACH (tally, feedback->tallies) {
		struct step step =
			PD_LOAD(struct step,
				feedback->steps.keys.items[tally - feedback->tallies.items].bytes);

		if (step.event != event)
			continue;
		pd_add_times(step.is_sample ? &plain : &branches, tally->times);
		if (step.is_sample && has_branches)
			continue;
		PD_PUSH(counts->list,
			(struct pd_run_count){ step.is_sample ? PD_COUNT_SAMPLE : PD_COUNT_BRANCH,
					       step.from, step.to, tally->times,
					       tally->mispredicted });
		if (!step.is_sample && add_range(feedback, step, tally->times))
			pd_add_times(&impossible, tally->times);
	}
	pd_counts_merge(counts);
	if (has_branches && plain)
		pd_say(diag, PD_WARNING,
		       "%s: left out %" PRIu64 " samples that have no branches in it, as a "
		       "profile cannot mix samples with and without branches",
		       counts->path, plain);
	if (impossible)
		pd_say(diag, impossible < branches / 100 ? PD_DETAIL : PD_WARNING,
		       "%s: left out the code after %" PRIu64 " of %" PRIu64 " branches, as the "
		       "range up to the next branch runs backwards or leaves its function",
		       counts->path, impossible, branches);
}

static void say_notes(const struct event_notes *notes, struct pd_diag *diag)
{
	if (notes->unreadable)
		pd_say(diag, PD_LOSS, "the branches of %" PRIu64 " samples are malformed",
		       notes->unreadable);
	if (notes->without_history)
		pd_say(diag, PD_WARNING,
		       "left out the branches of %" PRIu64 " samples, as they were recorded as "
		       "a call stack or with a branch filter; record with -b",
		       notes->without_history);
}

static bool finish(struct pd_sink *sink)
{
	struct feedback *feedback = (struct feedback *)sink;
	struct pd_profile *profile = feedback->profile;
	struct pd_counts *counts = &feedback->counts;
	struct pd_diag *diag = feedback->output->diag;

	if (!profile->sink.finish(&profile->sink))
		return false;
	if (profile->event_choice)
		pd_choice_say_unmatched(profile->event_choice, PD_LOSS);

	const struct pd_named_file *chosen =
		pd_target_settle(&feedback->target, feedback->is_strict);

	if (!chosen)
		return false;
	pd_name event = pd_choose_one_event(profile);

	counts->path = pd_name_text(feedback->names, chosen->file.path).bytes;
	counts->build = chosen->image->build;
	counts->event = pd_event_stem(pd_name_field(feedback->names, event));
	say_notes(PD_SLOT(feedback->events, event), diag);
	gather(feedback, event);
	pd_elf_build_symbols(counts->build); /* read before the check */
	if (!pd_image_is_intact(chosen->image, PD_USE_NAMES))
		return pd_fail(diag, "%s: it changed while it was read", counts->path);
	if (!counts->list.count)
		return pd_fail(diag, "%s: none of its samples could be counted", counts->path);
	return feedback->format == PD_FOR_BOLT ? pd_write_bolt(counts, feedback->output)
					       : pd_write_llvm_profgen(counts, feedback->output);
}

bool pd_write_feedback(const struct pd_feedback_options *options,
		       const struct pd_stream_options *stream, struct pd_output *output,
		       struct pd_names *names)
{
	struct pd_profile_options counting = { .keys.implied = "mode",
					       .events = options->events,
					       .joins_twins = true };
	PD_LOCAL(feedback) feedback = {
		.sink = { .needs = PD_NEED_EXTRAS, .put = put, .finish = finish },
		.format = options->format,
		.is_strict = stream->inputs.symbols.strict,
		.output = output,
		.names = names,
	};

	pd_target_init(&feedback.target, options->dso, names, output->diag);
	if (!pd_profile_new(&feedback.profile, &counting, names, output->diag))
		return false;
	feedback.sink.needs |= feedback.profile->sink.needs;
	return pd_pump(stream, &feedback.sink, names, output->diag);
}
