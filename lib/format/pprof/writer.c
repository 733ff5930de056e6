/* The sink for pprof: counts samples by their labels and locations, and then encodes them. */
#include "format/format.h"

#include "format/pprof/encoder.h"
#include "format/pprof/labels.h"
#include "format/pprof/locations.h"
#include "model/info.h"
#include "model/machine/machine.h"

struct pprof_writer {
	struct pd_sink sink;
	struct pd_writing to;
	struct pd_profile *profile;
	struct pd_pprof_locations locations;
	struct pd_pprof_labels labels;
	uint64_t first_time, last_time; /* in the input being read */
	uint64_t duration; /* from first sample to last, summed over the earlier inputs */
	uint64_t date;     /* of the first sample, in nanoseconds since 1970; or PD_NO_TIME */
};

static void end_input(struct pprof_writer *writer)
{
	if (writer->first_time < writer->last_time)
		writer->duration += PD_MIN(writer->last_time - writer->first_time,
					   INT64_MAX - writer->duration);
	writer->first_time = PD_NO_TIME;
	writer->last_time = 0;
}

static void note_first_sample(struct pprof_writer *writer, const struct pd_record *record)
{
	const struct pd_origin *origin = pd_machine_origin(record->input->machine);

	writer->first_time = record->time;
	if (origin->has_wall_clock)
		writer->date = PD_MIN(writer->date, record->time + origin->wall_clock_offset);
}

/* A pipe may go on for long, and its binaries be overwritten before their source lines are read. */
static bool can_wait_for_end(const struct pd_record *record)
{
	return pd_machine_origin(record->input->machine)->is_regular_file;
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct pprof_writer *writer = (struct pprof_writer *)sink;

	if (record->kind == PD_START) {
		end_input(writer);
		pd_pprof_locations_start(&writer->locations, can_wait_for_end(record));
	} else if (record->kind == PD_SAMPLE && record->time != PD_NO_TIME) {
		if (record->time < writer->first_time)
			note_first_sample(writer, record);
		writer->last_time = PD_MAX(writer->last_time, record->time);
	}
	if (record->kind == PD_INFO && pd_text_is(record->info.key, PD_INFO_INPUT))
		writer->labels.with_input = true;
	if (record->kind != PD_SAMPLE)
		pd_pprof_labels_forget(&writer->labels);
	return writer->profile->sink.put(&writer->profile->sink, record);
}

/* The stack key holds the sample's labels, and then its locations. */
static uint32_t *write_stack(void *context, const struct pd_record *record, uint32_t *out)
{
	struct pprof_writer *writer = context;
	uint32_t region,
		*end = pd_write_pprof_locations(&writer->locations, record, out + 1, &region);

	while (!writer->locations.sources_can_wait &&
	       pd_pprof_sites_find_some_sources(&writer->locations.sites))
		;
	*out = pd_pprof_labels_of(&writer->labels, record, region);
	return end;
}

static uint32_t *recall_stack(void *context, const struct pd_record *record, uint32_t *out)
{
	struct pprof_writer *writer = context;
	uint32_t region,
		*end = pd_recall_pprof_locations(&writer->locations, record, out + 1, &region);

	return end && pd_pprof_labels_recall(&writer->labels, record, region, out) ? end : NULL;
}

static struct pd_frame_number recall_frame(void *context, const struct pd_record *record,
					   const struct pd_frame *frame, bool is_caller)
{
	return pd_recall_pprof_location(&((struct pprof_writer *)context)->locations, record, frame,
					is_caller);
}

/* Keeps the times, and leaves the rest to the profile's lane. */
struct timing_lane {
	struct pd_lane lane;
	struct pprof_writer *writer;
	uint64_t last_time;
};

static bool take_in_lane(struct pd_lane *base, struct pd_record *record)
{
	struct timing_lane *lane = (struct timing_lane *)base;

	if (record->time < lane->writer->first_time || !base->later->take(base->later, record))
		return false;
	if (record->time != PD_NO_TIME)
		lane->last_time = PD_MAX(lane->last_time, record->time);
	return true;
}

static struct pd_frame_number number_frame(struct pd_lane *base, const struct pd_record *record,
					   const struct pd_frame *frame, bool is_caller)
{
	return base->later->number_frame(base->later, record, frame, is_caller);
}

static void settle_lane(struct pd_lane *base, uint64_t samples __attribute__((unused)))
{
	struct timing_lane *lane = (struct timing_lane *)base;

	lane->writer->last_time = PD_MAX(lane->writer->last_time, lane->last_time);
	lane->last_time = 0;
}

static struct pd_lane *new_lane(struct pd_sink *sink)
{
	struct timing_lane *lane = PD_NEW_APART(timing_lane);
	struct pd_sink *counting = &((struct pprof_writer *)sink)->profile->sink;

	lane->lane = (struct pd_lane){ .take = take_in_lane,
				       .number_frame = number_frame,
				       .numbering = PD_NUMBERS_BY_FRAME,
				       .settle = settle_lane,
				       .later = counting->new_lane(counting) };
	lane->lane.later->ignores_order = false; /* rows are written as they were first met */
	lane->writer = (struct pprof_writer *)sink;
	return &lane->lane;
}

static bool finish(struct pd_sink *sink)
{
	struct pprof_writer *writer = (struct pprof_writer *)sink;
	struct pd_profile *profile = writer->profile;

	end_input(writer);
	pd_pprof_locations_stop_numbering(&writer->locations);
	return profile->sink.finish(&profile->sink) &&
	       pd_encode_pprof(profile, &writer->locations, &writer->labels, writer->duration,
			       writer->date, writer->to.output);
}

static void release(struct pd_sink *sink)
{
	pd_profile_free(((struct pprof_writer *)sink)->profile);
	pd_pprof_locations_release(&((struct pprof_writer *)sink)->locations);
	pd_pprof_labels_release(&((struct pprof_writer *)sink)->labels);
}

struct pd_sink *pd_pprof_writer_new(const struct pd_writing *writing)
{
	if (writing->output->is_terminal) {
		pd_fail_usage(writing->output->diag,
			      "pprof is binary: use -o FILE or a pipe, not a terminal");
		return NULL;
	}
	struct pprof_writer *writer = PD_NEW(pprof_writer);
	struct pd_profile_options options = { .keys = { .implied = "stack",
							.numbering = { write_stack, recall_stack,
								       recall_frame, writer } } };

	writer->sink = (struct pd_sink){ .needs = PD_NEED_NAMES | PD_NEED_PLACES | PD_NEED_EXTRAS |
						  PD_NEED_KEPT_STACKS,
					 .put = put,
					 .finish = finish,
					 .release = release,
					 .new_lane = new_lane };
	writer->to = *writing;
	pd_pprof_labels_init(&writer->labels, writing->names);
	writer->labels.with_input = writing->has_several_inputs;
	writer->date = PD_NO_TIME;
	pd_profile_new(&writer->profile, &options, writing->names, writing->output->diag);
	writer->profile->crew = writing->crew;
	return &writer->sink;
}
