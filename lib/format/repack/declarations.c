#include "format/repack/declarations.h"

#include "model/event.h"

#include <inttypes.h>

enum {
	ALWAYS_SAMPLED =
		PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD,
};

struct pd_declared_event *pd_event_named(struct pd_declarations *declarations,
					 const struct pd_names *names, pd_name name)
{
	uint64_t id = pd_map_get(&declarations->ids, name);

	if (!id) {
		bool is_clock = pd_text_starts(pd_name_text(names, name), PD_TEXT("cpu-clock"));
		struct pd_declared_event event = { .name = name,
						   .id = id = declarations->events.count + 1 };

		event.attr.type = is_clock ? PERF_TYPE_SOFTWARE : PERF_TYPE_RAW;
		event.attr.config = is_clock ? PERF_COUNT_SW_CPU_CLOCK : id;
		event.attr.sample_period = event.attr.sample_id_all = 1;
		PD_PUSH(declarations->events, event);
		pd_map_set(&declarations->ids, name, id);
	}
	return &declarations->events.items[id - 1];
}

struct pd_declared_event *pd_event_to_hold(struct pd_declarations *declarations,
					   const struct pd_names *names,
					   const struct pd_sample *sample)
{
	struct pd_declared_event *event = pd_event_named(declarations, names, sample->event);
	uint64_t mask = sample->stack.user.register_mask, key[] = { sample->event, mask };

	if (!sample->stack.user.abi)
		return event;
	if (!event->attr.sample_regs_user || event->attr.sample_regs_user == mask) {
		event->attr.sample_regs_user = mask;
		return event;
	}
	uint64_t *id = PD_SLOT(declarations->layout_ids,
			       pd_keyset_add(&declarations->layouts, key, sizeof(key)));

	if (!*id) {
		struct pd_declared_event twin = *event;

		twin.id = *id = declarations->events.count + 1;
		twin.attr.sample_regs_user = mask;
		PD_PUSH(declarations->events, twin);
	}
	return &declarations->events.items[*id - 1];
}

static bool find_detail(struct pd_text details, const char *name, uint64_t *number)
{
	return pd_parse_decimal(pd_event_detail(details, name), number);
}

static void note_details(struct pd_declared_event *event, struct pd_names *names,
			 struct pd_text details)
{
	struct perf_event_attr *attr = &event->attr;
	uint64_t type, number;

	event->details = details.length ? pd_intern(names, details) : PD_NONE;
	/* Lines hold no tracepoint's format, and perf refuses a file that lacks one. */
	if (find_detail(details, "type", &type) && find_detail(details, "config", &number)) {
		attr->type = type == PERF_TYPE_TRACEPOINT ? PERF_TYPE_RAW : type;
		attr->config = number;
	}
	attr->freq = find_detail(details, "freq", &number);
	if (attr->freq || find_detail(details, "period", &number))
		attr->sample_period = number;
}

/* A copy that is as long as the attr allows counts as full. */
static void note_user_state(struct perf_event_attr *attr, const struct pd_user_state *user)
{
	size_t size = (user->stack.length + !user->stack_is_full + PD_WORD - 1) & -(size_t)PD_WORD;

	attr->sample_type |= PERF_SAMPLE_REGS_USER;
	if (!user->stack.length)
		return;
	attr->sample_type |= PERF_SAMPLE_STACK_USER | PERF_SAMPLE_CALLCHAIN;
	attr->sample_stack_user = PD_MAX((size_t)attr->sample_stack_user, size);
}

static void note_sample(struct pd_declarations *declarations, struct perf_event_attr *attr,
			const struct pd_sample *sample)
{
	if (pd_stack_has_addresses(&sample->stack))
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (sample->stack.user.abi)
		note_user_state(attr, &sample->stack.user);
	/* Among real samples, one with no address is a stage's own, and has none to lose. */
	declarations->with_bare_stacks += (sample->has_ip || !declarations->has_maps) &&
					  sample->stack.depth &&
					  !pd_stack_has_addresses(&sample->stack);
	declarations->with_paths += sample->path && sample->path != PD_UNKNOWN;
	declarations->totals += sample->count != 1;
}

struct pd_build_id pd_listed_id(const struct pd_declarations *declarations, uint32_t input,
				pd_name path)
{
	uint32_t key[] = { input, path };
	uint32_t listing = pd_keyset_find(&declarations->listings, key, sizeof(key));

	return listing == PD_NO_KEY ? (struct pd_build_id){ 0 }
				    : declarations->listed_ids.items[listing];
}

static void note_build_id(struct pd_declarations *declarations, pd_name path,
			  const struct pd_build_id *id)
{
	uint32_t key[] = { declarations->input_count, path };
	struct pd_build_id *listed = PD_SLOT(
		declarations->listed_ids, pd_keyset_add(&declarations->listings, key, sizeof(key)));

	*listed = !listed->length || pd_build_id_equal(listed, id) ? *id : PD_BUILD_ID_GONE;
}

void pd_declarations_note(struct pd_declarations *declarations, struct pd_names *names,
			  const struct pd_record *record)
{
	if (record->kind == PD_SAMPLE)
		note_sample(declarations,
			    &pd_event_to_hold(declarations, names, &record->sample)->attr,
			    &record->sample);
	else if (record->kind == PD_EVENT)
		note_details(pd_event_named(declarations, names, record->event.name), names,
			     record->event.details);
	else if (record->kind == PD_LOST)
		pd_event_named(declarations, names, record->absent.event);
	else if (record->kind == PD_BUILD_ID)
		note_build_id(declarations, pd_name_keep(names, record->file.path),
			      &record->file.build_id);
	declarations->input_count += record->kind == PD_START;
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

bool pd_declare(struct pd_declarations *declarations, struct pd_data_file *data)
{
	declarations->sample_type |= ALWAYS_SAMPLED;
	if (!declarations->events.count)
		pd_event_named(declarations, data->names, PD_UNKNOWN);
	PD_EACH (event, declarations->events) {
		event->attr.sample_type |= declarations->sample_type;
		pd_data_file_add_event(data, event->attr, &event->id, 1, event->name);
		pd_data_file_put_details(data, event->id, event->details);
	}
	/* Without markers, perf sorts the whole file. */
	data->marks_rounds = !declarations->is_out_of_order;
	warn_of(data->diag, declarations->with_bare_stacks,
		"the stack is kept for pd, but perf sees none without addresses in field 15");
	warn_of(data->diag, declarations->has_maps ? 0 : declarations->with_paths,
		"the symbols are kept for pd, but perf finds none without mmap lines");
	warn_of(data->diag, declarations->totals,
		"count= is kept for pd, but perf sees one sample");
	return pd_data_file_start(data);
}

void pd_declarations_release(struct pd_declarations *declarations)
{
	free(declarations->events.items);
	pd_map_release(&declarations->ids);
	pd_keyset_release(&declarations->layouts);
	free(declarations->layout_ids.items);
	pd_keyset_release(&declarations->listings);
	free(declarations->listed_ids.items);
}
