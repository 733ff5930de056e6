#include "repack/survey.h"

#include <inttypes.h>

enum {
	ALWAYS_SAMPLED =
		PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD,
};

static struct perf_event_attr *attr_of(struct pd_survey *survey, const struct pd_names *names,
				       pd_name name)
{
	uint64_t id = pd_map_get(&survey->ids, name);

	if (!id) {
		bool is_clock = pd_text_starts(pd_name_text(names, name), PD_TEXT("cpu-clock"));
		struct pd_surveyed_event event = { name, id = survey->events.count + 1, { 0 } };

		event.attr.type = is_clock ? PERF_TYPE_SOFTWARE : PERF_TYPE_RAW;
		event.attr.config = is_clock ? PERF_COUNT_SW_CPU_CLOCK : id;
		event.attr.sample_period = event.attr.sample_id_all = 1;
		PD_PUSH(survey->events, event);
		pd_map_set(&survey->ids, name, id);
	}
	return &survey->events.items[id - 1].attr;
}

static bool find_detail(struct pd_text details, const char *name, uint64_t *number)
{
	struct pd_text value = { 0 };

	return pd_sample_extra(&(struct pd_sample){ .extras = details }, pd_text_of(name),
			       &value) &&
	       pd_parse_decimal(value, number);
}

static void note_details(struct perf_event_attr *attr, struct pd_text details)
{
	uint64_t type, number;

	/* Lines hold no tracepoint's format, and perf refuses a file that lacks one. */
	if (find_detail(details, "type", &type) && find_detail(details, "config", &number)) {
		attr->type = type == PERF_TYPE_TRACEPOINT ? PERF_TYPE_RAW : type;
		attr->config = number;
	}
	attr->freq = find_detail(details, "freq", &number);
	if (attr->freq || find_detail(details, "period", &number))
		attr->sample_period = number;
}

static void note_sample(struct pd_survey *survey, struct perf_event_attr *attr,
			const struct pd_sample *sample)
{
	if (sample->depth && !sample->frames_lack_places)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	survey->with_extras += sample->extras.length != 0;
	survey->with_copied_stacks += sample->user.abi != 0;
	survey->with_bare_stacks += sample->frames_lack_places;
	survey->with_paths += sample->path && sample->path != PD_UNKNOWN;
	survey->totals += sample->count != 1;
}

static void note_build_id(struct pd_build_id *listed, const struct pd_build_id *id)
{
	*listed = !listed->length || pd_build_id_equal(listed, id) ? *id : PD_BUILD_ID_GONE;
}

void pd_survey_note(struct pd_survey *survey, const struct pd_names *names,
		    const struct pd_record *record)
{
	if (record->kind == PD_SAMPLE)
		note_sample(survey, attr_of(survey, names, record->sample.event), &record->sample);
	else if (record->kind == PD_EVENT)
		note_details(attr_of(survey, names, record->event.name), record->event.details);
	else if (record->kind == PD_LOST)
		attr_of(survey, names, record->absent.event);
	else if (record->kind == PD_BUILD_ID)
		note_build_id(PD_SLOT(survey->listed_ids, record->file.path),
			      &record->file.build_id);
	survey->has_maps |= record->kind == PD_MMAP;
	if (record->cpu != PD_NO_ID)
		survey->sample_type |= PERF_SAMPLE_CPU;
	if (record->time && record->time != PD_NO_TIME) {
		survey->is_out_of_order |= record->time < survey->last_time;
		survey->last_time = record->time;
	}
	if (record->time != PD_NO_TIME)
		survey->sample_type |= PERF_SAMPLE_TIME;
}

static void warn_of(struct pd_diag *diag, uint64_t lines, const char *what)
{
	if (lines)
		pd_say(diag, PD_WARNING, "-b: on %" PRIu64 " line%s, %s", lines,
		       lines == 1 ? "" : "s", what);
}

void pd_survey_declare(struct pd_survey *survey, struct pd_target *target)
{
	survey->sample_type |= ALWAYS_SAMPLED;
	if (!survey->events.count)
		attr_of(survey, target->names, PD_UNKNOWN);
	PD_EACH (event, survey->events) {
		event->attr.sample_type |= survey->sample_type;
		pd_target_add_event(target, event->attr, &event->id, 1, event->name);
	}
	/* Without markers, perf sorts the whole file. */
	target->marks_rounds = !survey->is_out_of_order;
	warn_of(target->diag, survey->with_extras,
		"the name=value fields are left out; to keep them, start from the recording");
	warn_of(target->diag, survey->with_copied_stacks,
		"the registers and copied stack are left out; pd-resolve -b unwinds them first");
	warn_of(target->diag, survey->with_bare_stacks,
		"the stack is kept for pd, but perf sees none without addresses in field 15");
	warn_of(target->diag, survey->has_maps ? 0 : survey->with_paths,
		"the names are kept for pd, but perf finds none without mmap lines");
	warn_of(target->diag, survey->totals, "count= is kept for pd, but perf sees one sample");
}

const struct pd_surveyed_event *pd_survey_event(const struct pd_survey *survey, pd_name name)
{
	return &survey->events.items[pd_map_get(&survey->ids, name) - 1];
}

const struct pd_build_id *pd_survey_only_id(struct pd_survey *survey, pd_name path)
{
	return PD_SLOT(survey->listed_ids, path);
}

void pd_survey_release(struct pd_survey *survey)
{
	free(survey->listed_ids.items);
	free(survey->events.items);
	pd_map_release(&survey->ids);
}
