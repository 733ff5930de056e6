#include "format/repack/declarations.h"

#include "model/event.h"

#include <inttypes.h>

enum {
	ALWAYS_SAMPLED =
		PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD,
};

static struct perf_event_attr *attr_of(struct pd_declarations *declarations,
				       const struct pd_names *names, pd_name name)
{
	uint64_t id = pd_map_get(&declarations->ids, name);

	if (!id) {
		bool is_clock = pd_text_starts(pd_name_text(names, name), PD_TEXT("cpu-clock"));
		struct pd_declared_event event = { name,
						   id = declarations->events.count + 1,
						   { 0 } };

		event.attr.type = is_clock ? PERF_TYPE_SOFTWARE : PERF_TYPE_RAW;
		event.attr.config = is_clock ? PERF_COUNT_SW_CPU_CLOCK : id;
		event.attr.sample_period = event.attr.sample_id_all = 1;
		PD_PUSH(declarations->events, event);
		pd_map_set(&declarations->ids, name, id);
	}
	return &declarations->events.items[id - 1].attr;
}

static bool find_detail(struct pd_text details, const char *name, uint64_t *number)
{
	return pd_parse_decimal(pd_event_detail(details, name), number);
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

static void note_sample(struct pd_declarations *declarations, struct perf_event_attr *attr,
			const struct pd_sample *sample)
{
	if (pd_stack_has_addresses(&sample->stack))
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	declarations->with_extras += sample->extras.length != 0;
	declarations->with_copied_stacks += sample->stack.user.abi != 0;
	declarations->with_bare_stacks +=
		sample->stack.depth && !pd_stack_has_addresses(&sample->stack);
	declarations->with_paths += sample->path && sample->path != PD_UNKNOWN;
	declarations->totals += sample->count != 1;
}

static void note_build_id(struct pd_build_id *listed, const struct pd_build_id *id)
{
	*listed = !listed->length || pd_build_id_equal(listed, id) ? *id : PD_BUILD_ID_GONE;
}

void pd_declarations_note(struct pd_declarations *declarations, const struct pd_names *names,
			  const struct pd_record *record)
{
	if (record->kind == PD_SAMPLE)
		note_sample(declarations, attr_of(declarations, names, record->sample.event),
			    &record->sample);
	else if (record->kind == PD_EVENT)
		note_details(attr_of(declarations, names, record->event.name),
			     record->event.details);
	else if (record->kind == PD_LOST)
		attr_of(declarations, names, record->absent.event);
	else if (record->kind == PD_BUILD_ID)
		note_build_id(PD_SLOT(declarations->listed_ids, record->file.path),
			      &record->file.build_id);
	declarations->has_maps |= record->kind == PD_MMAP;
	if (record->cpu != PD_NO_ID)
		declarations->sample_type |= PERF_SAMPLE_CPU;
	if (record->time && record->time != PD_NO_TIME) {
		declarations->is_out_of_order |= record->time < declarations->last_time;
		declarations->last_time = record->time;
	}
	if (record->time != PD_NO_TIME)
		declarations->sample_type |= PERF_SAMPLE_TIME;
}

static void warn_of(struct pd_diag *diag, uint64_t lines, const char *what)
{
	if (lines)
		pd_say(diag, PD_WARNING, "-b: on %" PRIu64 " line%s, %s", lines,
		       lines == 1 ? "" : "s", what);
}

void pd_declarations_declare(struct pd_declarations *declarations, struct pd_data_file *file)
{
	declarations->sample_type |= ALWAYS_SAMPLED;
	if (!declarations->events.count)
		attr_of(declarations, file->names, PD_UNKNOWN);
	PD_EACH (event, declarations->events) {
		event->attr.sample_type |= declarations->sample_type;
		pd_data_file_add_event(file, event->attr, &event->id, 1, event->name);
	}
	/* Without markers, perf sorts the whole file. */
	file->marks_rounds = !declarations->is_out_of_order;
	warn_of(file->diag, declarations->with_extras,
		"the name=value fields are left out; to keep them, start from the recording");
	warn_of(file->diag, declarations->with_copied_stacks,
		"the registers and copied stack are left out; pd-resolve -b unwinds them first");
	warn_of(file->diag, declarations->with_bare_stacks,
		"the stack is kept for pd, but perf sees none without addresses in field 15");
	warn_of(file->diag, declarations->has_maps ? 0 : declarations->with_paths,
		"the names are kept for pd, but perf finds none without mmap lines");
	warn_of(file->diag, declarations->totals,
		"count= is kept for pd, but perf sees one sample");
}

const struct pd_declared_event *pd_declared_event(const struct pd_declarations *declarations,
						  pd_name name)
{
	return &declarations->events.items[pd_map_get(&declarations->ids, name) - 1];
}

const struct pd_build_id *pd_declarations_only_id(struct pd_declarations *declarations,
						  pd_name path)
{
	return PD_SLOT(declarations->listed_ids, path);
}

void pd_declarations_release(struct pd_declarations *declarations)
{
	free(declarations->listed_ids.items);
	free(declarations->events.items);
	pd_map_release(&declarations->ids);
}
