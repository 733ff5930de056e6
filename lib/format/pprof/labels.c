#include "format/pprof/labels.h"

#include "model/extras.h"

void pd_pprof_labels_init(struct pd_pprof_labels *labels, struct pd_names *names)
{
	*labels = (struct pd_pprof_labels){ .host = pd_field_named(PD_TEXT("host"), names),
					    .input = pd_field_named(PD_TEXT("input"), names),
					    .buildid = pd_field_named(PD_TEXT("buildid"), names) };
}

static void add_field(struct pd_buf *all, struct pd_field *field, const struct pd_record *record)
{
	struct pd_value value = pd_field_value(field, record);

	if (value.holding == PD_HOLDS_NOTHING ||
	    (value.holding == PD_HOLDS_NAME && value.number == PD_UNKNOWN))
		return;
	pd_put_char(all, '\t');
	pd_put_text(all, pd_name_text(field->memory.names, field->name));
	pd_put_char(all, '=');
	pd_put_value(all, field->memory.names, value);
}

/* Addresses, registers and a tracepoint's fields would give nearly every sample its own row. */
static bool is_label(struct pd_text name)
{
	return !pd_text_starts(name, PD_TRACEPOINT_PREFIX) &&
	       (!pd_builtin_field_named(name)->name ||
		pd_text_is_among(name, PD_TEXT("cgroup_path,date,state")));
}

static bool follow_from_region(const struct pd_sample *sample)
{
	struct pd_frame spare;
	struct pd_frames shown = pd_shown_frames(sample, &spare);
	const struct pd_frame *leaf = &shown.items[shown.count - 1];

	return !sample->extras.length && sample->has_ip && leaf->ip == sample->ip &&
	       leaf->path == sample->path && leaf->mode == sample->mode;
}

bool pd_pprof_labels_recall(const struct pd_pprof_labels *labels, const struct pd_record *record,
			    uint32_t region, pd_name *found)
{
	uint64_t known =
		follow_from_region(&record->sample) ? pd_map_get(&labels->by_region, region) : 0;

	*found = known - 1;
	return known;
}

void pd_pprof_labels_forget(struct pd_pprof_labels *labels)
{
	pd_map_release(&labels->by_region);
}

pd_name pd_pprof_labels_of(struct pd_pprof_labels *labels, const struct pd_record *record,
			   uint32_t region)
{
	struct pd_buf *all = &labels->all;
	struct pd_extra extra;
	pd_name name;

	if (pd_pprof_labels_recall(labels, record, region, &name))
		return name;
	all->length = 0;
	add_field(all, &labels->host, record);
	if (labels->with_input || pd_find_extra(record->sample.extras, PD_TEXT("input"), &extra))
		add_field(all, &labels->input, record);
	add_field(all, &labels->buildid, record);
	for (struct pd_text rest = record->sample.extras; pd_take_extra(&rest, &extra);)
		if (is_label(extra.name) && !pd_text_is(extra.value, "-"))
			pd_putf(all, "\t%.*s=%.*s", PD_TEXT_ARGS(extra.name),
				PD_TEXT_ARGS(extra.value));
	name = pd_intern(labels->host.memory.names, pd_buf_text(all));
	if (follow_from_region(&record->sample))
		pd_map_set(&labels->by_region, region, (uint64_t)name + 1);
	return name;
}

void pd_pprof_labels_release(struct pd_pprof_labels *labels)
{
	pd_field_release(&labels->host);
	pd_field_release(&labels->input);
	pd_field_release(&labels->buildid);
	pd_buf_release(&labels->all);
	pd_map_release(&labels->by_region);
}
