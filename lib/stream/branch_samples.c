#include "stream/branch_samples.h"

#include "model/branch_fields.h"
#include "model/branches.h"
#include "model/event.h"

#include <inttypes.h>

struct splitter {
	struct pd_stage stage;
	struct pd_record whole, piece;
	struct pd_text rest; /* of the whole's branches */
	struct pd_branch branch;
	struct pd_buf extras;
	struct pd_input input; /* as it came, but that its events count branches */
	uint64_t samples, lacking, open_calls, malformed;
	struct pd_names *names;
	struct pd_diag *diag;
};

static bool counts_branches(const struct splitter *splitter, pd_name details)
{
	struct pd_text weight =
		pd_event_detail(pd_name_text(splitter->names, details), PD_EVENT_WEIGHT);

	return pd_text_is(weight, PD_BRANCHES) || pd_text_is(weight, "cycles");
}

static void redeclare_event(struct splitter *splitter, const struct pd_record *record)
{
	pd_name *details = PD_SLOT(splitter->input.event_details, record->sample.event);

	if (*details)
		return;
	PD_AUTO_FREE char *text =
		pd_format(PD_EVENT_WEIGHT "=" PD_BRANCHES "\t%s",
			  pd_name_text(splitter->names, pd_details_of_event(record)).bytes);

	*details = pd_intern(splitter->names, pd_text_of(text));
}

/* Every look-up of a field would otherwise search the long list. */
static struct pd_text other_extras(struct pd_buf *out, struct pd_text extras)
{
	out->length = 0;
	for (struct pd_text field; pd_text_split(&extras, '\t', &field);) {
		if (pd_text_starts(field, PD_TEXT(PD_BRANCHES "=")))
			continue;
		pd_put_repeated(out, '\t', out->length > 0);
		pd_put_text(out, field);
	}
	return out->length ? pd_buf_text(out) : (struct pd_text){ 0 };
}

static void start_sample(struct splitter *splitter, const struct pd_record *record)
{
	struct pd_sample *sample = &splitter->whole.sample;
	struct pd_text branches = pd_branches_of(&record->sample);

	splitter->samples += record->sample.count;
	if (pd_branches_are_open_calls(record, splitter->names)) {
		splitter->open_calls += record->sample.count;
		return;
	}
	splitter->rest = branches;
	splitter->lacking += branches.bytes ? 0 : record->sample.count;
	redeclare_event(splitter, record);
	splitter->input.name = record->input->name;
	splitter->input.machine = record->input->machine;
	splitter->whole = pd_record_to_edit(record);
	splitter->whole.input = &splitter->input;
	splitter->whole.branch = &splitter->branch;
	sample->path = sample->symbol = sample->srcline = PD_NONE;
	sample->has_ip = true;
	sample->period = sample->count;
	sample->stack = (struct pd_stack){ 0 };
	sample->extras = other_extras(&splitter->extras, sample->extras);
}

static void say_findings(const struct splitter *splitter)
{
	if (splitter->open_calls)
		pd_say(splitter->diag, PD_LOSS,
		       "--branches: left out %" PRIu64 " samples of --call-graph lbr, which "
		       "hold a call stack and not the branches taken; use -g, or record with -b",
		       splitter->open_calls);
	if (splitter->malformed)
		pd_say(splitter->diag, PD_LOSS,
		       "--branches: %" PRIu64 " samples have a branch that is not "
		       "FROM/TO/PREDICTION/CYCLES; it and the older ones were left out",
		       splitter->malformed);
	if (splitter->lacking)
		pd_say(splitter->diag,
		       splitter->lacking == splitter->samples ? PD_LOSS : PD_WARNING,
		       "--branches: %" PRIu64 " of %" PRIu64 " samples have no branches%s",
		       splitter->lacking, splitter->samples,
		       splitter->lacking == splitter->samples ? "; record with -b" : "");
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct splitter *splitter = (struct splitter *)stage;

	while (!pd_take_branch(&splitter->rest, &splitter->branch)) {
		splitter->malformed += splitter->rest.bytes ? splitter->whole.sample.count : 0;
		splitter->rest = (struct pd_text){ 0 };
		struct pd_record *record = stage->earlier->next(stage->earlier);

		if (!record) {
			if (!splitter->diag->failed)
				say_findings(splitter);
			return NULL;
		}
		if (record->kind == PD_SAMPLE) {
			if (record->sample.is_total &&
			    counts_branches(splitter, pd_details_of_event(record)))
				return record;
			start_sample(splitter, record);
		} else if (record->kind == PD_DROPPED) {
			struct pd_record of_event = { .input = record->input,
						      .sample.event = record->absent.event };

			/* Nothing says how many branches were in the samples that a filter took. */
			if (counts_branches(splitter, pd_details_of_event(&of_event)))
				return record;
		} else {
			if (record->kind == PD_START || record->kind == PD_EVENT)
				splitter->input.event_details.count = 0;
			return record;
		}
	}
	splitter->piece = splitter->whole;
	splitter->piece.sample.ip = splitter->branch.from;
	splitter->piece.sample.mode = pd_frame_at(&splitter->whole, splitter->branch.from).mode;
	return &splitter->piece;
}

static void release(struct pd_stage *stage)
{
	struct splitter *splitter = (struct splitter *)stage;

	pd_buf_release(&splitter->extras);
	free(splitter->input.event_details.items);
}

struct pd_stage *pd_branch_samples_new(unsigned needs, struct pd_names *names, struct pd_diag *diag)
{
	if (!(needs & PD_NEED_BRANCHES))
		return NULL;
	struct splitter *splitter = PD_NEW(splitter);

	*splitter = (struct splitter){ .stage = { .next = next, .release = release },
				       .names = names,
				       .diag = diag };
	return &splitter->stage;
}
