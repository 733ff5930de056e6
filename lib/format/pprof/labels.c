#include "format/pprof/labels.h"

#include "model/extras.h"

void pd_pprof_labels_init(struct pd_pprof_labels *labels, struct pd_names *names)
{
	*labels = (struct pd_pprof_labels){ .comm = pd_field_named(PD_TEXT("comm"), names),
					    .pid = pd_field_named(PD_TEXT("pid"), names),
					    .tid = pd_field_named(PD_TEXT("tid"), names),
					    .age = 1,
					    .host = pd_field_named(PD_TEXT("host"), names),
					    .input = pd_field_named(PD_TEXT("input"), names),
					    .buildid = pd_field_named(PD_TEXT("buildid"), names) };
}

/* `unwanted` is a name that says nothing. */
static void add_field(struct pd_buf *all, struct pd_field *field, const struct pd_record *record,
		      pd_name unwanted)
{
	struct pd_value value = pd_field_value(field, record);

	if (value.holding == PD_HOLDS_NOTHING ||
	    (value.holding == PD_HOLDS_NAME && value.number == unwanted))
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

/* The regions of one thread lie side by side. */
static inline size_t place_of(const struct pd_record *record, uint32_t region)
{
	return (((uint32_t)record->tid * PD_SCATTER >> (64 - PD_RECENT_LABEL_BITS)) + region) %
	       (1 << PD_RECENT_LABEL_BITS);
}

bool pd_pprof_labels_recall(const struct pd_pprof_labels *labels, const struct pd_record *record,
			    uint32_t region, pd_name *found)
{
	const struct pd_recent_labels *recent = &labels->recent[place_of(record, region)];

	*found = recent->name;
	return recent->region == region && recent->age == labels->age &&
	       recent->pid == record->pid && recent->tid == record->tid &&
	       recent->comm == record->sample.comm &&
	       (record->numbers ? !record->sample.extras.length
				: follow_from_region(&record->sample));
}

void pd_pprof_labels_forget(struct pd_pprof_labels *labels)
{
	if (++labels->age)
		return;
	memset(labels->recent, 0, sizeof(labels->recent));
	labels->age = 1;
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
	add_field(all, &labels->comm, record, PD_NONE);
	add_field(all, &labels->pid, record, PD_NONE);
	add_field(all, &labels->tid, record, PD_NONE);
	add_field(all, &labels->host, record, PD_UNKNOWN);
	if (labels->with_input || pd_find_extra(record->sample.extras, PD_TEXT("input"), &extra))
		add_field(all, &labels->input, record, PD_UNKNOWN);
	add_field(all, &labels->buildid, record, PD_UNKNOWN);
	for (struct pd_text rest = record->sample.extras; pd_take_extra(&rest, &extra);)
		if (is_label(extra.name) && !pd_text_is(extra.value, "-"))
			pd_putf(all, "\t%.*s=%.*s", PD_TEXT_ARGS(extra.name),
				PD_TEXT_ARGS(extra.value));
	name = pd_intern(labels->host.memory.names, pd_buf_text(all));
	if (!*PD_SLOT(labels->is_set, name))
		PD_PUSH(labels->sets, name);
	labels->is_set.items[name] = true;
	if (follow_from_region(&record->sample))
		labels->recent[place_of(record, region)] =
			(struct pd_recent_labels){ region,      labels->age,         record->pid,
						   record->tid, record->sample.comm, name };
	return name;
}

void pd_pprof_labels_release(struct pd_pprof_labels *labels)
{
	pd_field_release(&labels->comm);
	pd_field_release(&labels->pid);
	pd_field_release(&labels->tid);
	pd_field_release(&labels->host);
	pd_field_release(&labels->input);
	pd_field_release(&labels->buildid);
	pd_buf_release(&labels->all);
	free(labels->sets.items);
	free(labels->is_set.items);
}
