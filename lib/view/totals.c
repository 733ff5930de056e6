#include "view/view.h"

#include "format/lines/writer.h"
#include "model/event.h"
#include "model/extras.h"

/* Rows hold their values as lines spell them, so each goes straight into its column. */
struct layout {
	const struct pd_profile *profile;
	const struct pd_key *by_column[PD_COLUMN_EXTRAS];
	const struct pd_key *source;
	uint64_t placed; /* the keys above, and those that follow from them, as a set of indexes */
};

/* A path or a source line is worth more than its short form, which otherwise stands in for it. */
static const struct pd_key *place(struct layout *layout, const char *name, const char *short_form)
{
	const struct pd_keys *keys = layout->profile->keys;
	const struct pd_key *placed = NULL;

	PD_EACH (key, keys->list) {
		bool is_whole = pd_field_is(&key->field, name);

		if (!key->field.was_in_input &&
		    (is_whole || pd_field_is(&key->field, short_form))) {
			layout->placed |= UINT64_C(1) << (key - keys->list.items);
			placed = is_whole || !placed ? key : placed;
		}
	}
	return placed;
}

static struct layout lay_out(const struct pd_profile *profile)
{
	struct layout layout = { .profile = profile };

	/* The lists beside the stack mean nothing without it, so as keys they are name=value. */
	for (const struct pd_builtin_field *field = pd_builtin_fields; field->name; field++)
		if (field->column && field->column <= PD_COLUMN_STACK)
			layout.by_column[field->column] = place(
				&layout, field->name, field->column == PD_COLUMN_PATH ? "dso" : "");
	layout.source = place(&layout, "srcline", "srcfile");
	return layout;
}

static struct pd_run value_of(const struct pd_keys *keys, struct pd_run row,
			      const struct pd_key *key)
{
	return pd_key_value(keys, row, key - keys->list.items);
}

static void put_extras(struct pd_buf *out, const struct layout *layout, struct pd_run row)
{
	const struct pd_keys *keys = layout->profile->keys;
	pd_name source = layout->source ? value_of(keys, row, layout->source).names[0] : PD_NONE;

	PD_EACH (key, keys->list) {
		pd_name value = value_of(keys, row, key).names[0];

		if (!value || layout->placed >> (key - keys->list.items) & 1)
			continue;
		pd_put_char(out, '\t');
		if (key->field.was_in_input && !key->field.was_bare_in_input)
			pd_put_text(out, PD_TRACEPOINT_PREFIX);
		pd_put_text(out, pd_name_text(keys->names, key->field.name));
		pd_put_char(out, '=');
		pd_put_text(out, pd_name_field(keys->names, value));
	}
	if (!source)
		return;
	pd_put_string(out, "\tsrcline=");
	pd_put_text(out, pd_name_field(keys->names, source));
	/* Line 0 is what compilers give code of no particular line. */
	if (source != PD_UNKNOWN && pd_field_is(&layout->source->field, "srcfile"))
		pd_put_string(out, ":0");
}

/* The symbols or the files of a stack that has both. */
static void put_half(struct pd_buf *out, const struct pd_names *names, struct pd_run pairs,
		     bool of_files)
{
	size_t start = out->length;
	bool has_any = false;

	for (size_t i = of_files; i < pairs.count; i += 2) {
		pd_put_repeated(out, ';', i > 1);
		if (!of_files || i == 1 || pairs.names[i] != pairs.names[i - 2])
			pd_put_text(out, pd_name_item(names, pairs.names[i]));
		has_any |= pairs.names[i];
	}
	if (!has_any)
		out->length = start + strlen("-");
}

static void put_row(struct pd_buf *out, const struct layout *layout, uint32_t number)
{
	const struct pd_keys *keys = layout->profile->keys;
	struct pd_run row = pd_run_at(&layout->profile->rows, number);
	struct pd_tally tally = layout->profile->self.items[number];

	pd_put_string(out, "sample");
	for (enum pd_column column = PD_COLUMN_TIME; column < PD_COLUMN_EXTRAS; column++) {
		const struct pd_key *key = layout->by_column[column];

		pd_put_char(out, '\t');
		if (column == PD_COLUMN_EVENT)
			pd_put_text(out, pd_name_field(keys->names, row.names[0]));
		else if (column == PD_COLUMN_PERIOD)
			pd_put_decimal(out, tally.period);
		else if (keys->frame_files &&
			 (column == PD_COLUMN_STACK || column == PD_COLUMN_STACK_PATHS))
			put_half(out, keys->names, pd_key_value(keys, row, keys->stack_at),
				 column == PD_COLUMN_STACK_PATHS);
		else if (key && column == PD_COLUMN_STACK)
			pd_put_stack(out, keys->names, value_of(keys, row, key));
		else
			pd_put_text(out, pd_name_field(keys->names,
						       key ? value_of(keys, row, key).names[0]
							   : PD_NONE));
	}
	pd_put_string(out, "\tcount=");
	pd_put_decimal(out, tally.samples);
	put_extras(out, layout, row);
	pd_put_char(out, '\n');
}

static int compare_events(const void *first, const void *second, void *names)
{
	const struct pd_event_total *a = first, *b = second;

	return pd_event_compare(pd_name_field(names, a->name), pd_name_field(names, b->name));
}

static void put_record(struct pd_buf *out, const struct pd_names *names, enum pd_kind kind,
		       struct pd_absent absent)
{
	struct pd_record record = pd_record_of(kind);

	record.absent = absent;
	if (kind < PD_INFO || absent.samples || absent.period)
		pd_put_line(out, names, &record);
}

/* Only what a later report acts on, so that totals from different recordings stay alike. */
static void put_event(struct pd_buf *out, const struct pd_profile *profile, pd_name event)
{
	static const char *const kept[] = { PD_EVENT_SOURCE, PD_EVENT_UNIT, PD_EVENT_DEFAULT };
	struct pd_record record = pd_record_of(PD_EVENT);
	PD_LOCAL(pd_buf) details = { 0 };
	bool has_addresses = false;

	for (size_t i = 0; i < PD_COUNT(kept); i++)
		if (pd_profile_detail(profile, event, kept[i]).length)
			pd_putf(&details, "\t%s=%.*s", kept[i],
				PD_TEXT_ARGS(pd_profile_detail(profile, event, kept[i])));
	struct pd_text unit = pd_profile_unit(profile, event);
	struct pd_text by_name =
		pd_event_unit(pd_name_text(profile->keys->names, event), PD_TEXT(""));

	/* Totals drop the type and config, which may be all that told. */
	if (!pd_profile_detail(profile, event, PD_EVENT_UNIT).length &&
	    !pd_profile_event(profile, event)->weight && !pd_text_equal(unit, by_name))
		pd_putf(&details, "\t" PD_EVENT_UNIT "=%s",
			unit.length ? unit.bytes : PD_UNIT_COUNT);
	if (pd_profile_event(profile, event)->weight)
		pd_putf(&details, "\t" PD_EVENT_WEIGHT "=%s", pd_profile_measure(profile, event));
	PD_EACH (key, profile->keys->list) {
		struct pd_text name = pd_without_tracepoint_prefix(
			pd_name_text(profile->keys->names, key->field.name));

		if (!key->field.was_in_input ||
		    !pd_text_is_among(name, pd_profile_detail(profile, event, PD_EVENT_ADDRESSES)))
			continue;
		pd_put_string(&details, has_addresses ? "," : "\t" PD_EVENT_ADDRESSES "=");
		pd_put_text(&details, name);
		has_addresses = true;
	}
	if (!details.length)
		return;
	record.event.name = event;
	record.event.details = pd_text_after(pd_buf_text(&details), 1);
	pd_put_line(out, profile->keys->names, &record);
}

/* What each event has `counted` by now is what was not written. */
static void put_remainders(struct pd_buf *out, struct pd_event_total *events, size_t count,
			   struct pd_names *names)
{
	qsort_r(events, count, sizeof(*events), compare_events, names);
	for (struct pd_event_total *event = events; event < events + count; event++) {
		if (!event->is_chosen)
			continue;
		pd_tally_add(&event->dropped, event->counted);
		put_record(out, names, PD_DROPPED,
			   (struct pd_absent){ event->name, event->dropped.samples,
					       event->dropped.period });
		put_record(out, names, PD_LOST, (struct pd_absent){ event->name, event->lost, 0 });
	}
}

bool pd_write_totals(const struct pd_profile *profile, const struct pd_ranking *ranking,
		     struct pd_output *output)
{
	struct pd_names *names = profile->keys->names;
	struct layout layout = lay_out(profile);
	PD_AUTO_FREE struct pd_event_total *events =
		pd_alloc(profile->events.count + 1, sizeof(*events));

	for (size_t i = 0; i < profile->events.count; i++)
		events[i] = profile->events.items[i];
	put_record(&output->buf, names, PD_START, (struct pd_absent){ 0 });
	PD_EACH (section, ranking->sections) {
		struct pd_tally *left =
			&events[profile->event_ordinals.items[section->event] - 1].counted;

		put_event(&output->buf, profile, section->event);
		for (size_t i = 0; i < section->count; i++) {
			uint32_t row = section->ranks[i].row;

			pd_prefetch_rows(profile, section, i);
			put_row(&output->buf, &layout, row);
			left->samples -= profile->self.items[row].samples;
			left->period -= profile->self.items[row].period;
			if (!pd_output_drain(output))
				return false;
		}
	}
	put_remainders(&output->buf, events, profile->events.count, names);
	if (profile->starts <= profile->ends && !profile->too_large)
		put_record(&output->buf, names, PD_END, (struct pd_absent){ 0 });
	return true;
}
