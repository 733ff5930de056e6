#include "view/totals.h"

#include "format/lines/writer.h"
#include "model/event.h"

struct draft {
	struct pd_record record;
	PD_VEC(struct pd_frame) frames;
	struct pd_buf extras;
};

static void draft_release(struct draft *draft)
{
	free(draft->frames.items);
	pd_buf_release(&draft->extras);
}

static int32_t id_of(struct pd_text text)
{
	return (int32_t)strtol(text.bytes, NULL, 10);
}

static void set_stack(struct draft *draft, struct pd_run stack)
{
	struct pd_sample *sample = &draft->record.sample;

	draft->frames.count = 0;
	for (size_t i = 0; i < stack.count; i++)
		PD_PUSH(draft->frames, (struct pd_frame){ .symbol = stack.names[i] });
	pd_stack_set(&sample->stack, draft->frames.items, stack.count, PD_STACK_NAMES_ONLY);
}

static void add_extra(struct draft *draft, const struct pd_names *names, const struct pd_key *key,
		      pd_name value)
{
	struct pd_buf *extras = &draft->extras;

	pd_put_repeated(extras, '\t', extras->length > 0);
	if (key->kind == PD_KEY_FIELD && !key->was_found_bare)
		pd_put_string(extras, "f.");
	pd_put_text(extras, pd_name_text(names, key->name));
	pd_put_char(extras, '=');
	pd_put_text(extras, pd_name_field(names, value));
	draft->record.sample.extras = pd_buf_text(extras);
}

/* Line 0 is what compilers give code of no particular line. */
static pd_name srcline_of(struct pd_names *names, pd_name file)
{
	PD_LOCAL(pd_buf) srcline = { 0 };

	pd_put_text(&srcline, pd_name_text(names, file));
	pd_put_string(&srcline, ":0");
	return file == PD_UNKNOWN ? file : pd_intern(names, pd_buf_text(&srcline));
}

/* A path or a source line is worth more than its short form, whichever key comes first. */
static void set_value(struct draft *draft, struct pd_names *names, const struct pd_key *key,
		      struct pd_run value)
{
	struct pd_record *record = &draft->record;
	struct pd_sample *sample = &record->sample;
	pd_name name = value.names[0];
	struct pd_text text = pd_name_text(names, name);

	switch (key->kind) {
	case PD_KEY_COMM:
		sample->comm = name;
		break;
	case PD_KEY_DSO:
		sample->path = sample->path ? sample->path : name;
		break;
	case PD_KEY_PATH:
		sample->path = name;
		break;
	case PD_KEY_SYMBOL:
		sample->symbol = name;
		break;
	case PD_KEY_MODE:
		pd_mode_parse(text, &sample->mode);
		break;
	case PD_KEY_IP:
		sample->has_ip = pd_parse_hex(text, &sample->ip);
		break;
	case PD_KEY_SRCLINE:
		sample->srcline = name;
		break;
	case PD_KEY_SRCFILE:
		sample->srcline = sample->srcline ? sample->srcline : srcline_of(names, name);
		break;
	case PD_KEY_PID:
		record->pid = id_of(text);
		break;
	case PD_KEY_TID:
		record->tid = id_of(text);
		break;
	case PD_KEY_CPU:
		record->cpu = id_of(text);
		break;
	case PD_KEY_TIME:
		pd_parse_scaled(text, 9, &record->time);
		break;
	case PD_KEY_STACK:
		set_stack(draft, value);
		break;
	case PD_KEY_PARENT:
	case PD_KEY_FIELD:
		add_extra(draft, names, key, name);
	}
}

static void draft_row(struct draft *draft, const struct pd_profile *profile, uint32_t number)
{
	const struct pd_keys *keys = profile->keys;
	struct pd_run row = pd_run_at(&profile->rows, number);

	draft->extras.length = 0;
	draft->record = pd_record_of(PD_SAMPLE);
	draft->record.sample = (struct pd_sample){ .event = row.names[0],
						   .is_total = true,
						   .period = profile->self.items[number].period,
						   .count = profile->self.items[number].samples };
	for (size_t key = 0; key < keys->list.count; key++) {
		struct pd_run value = pd_key_value(keys, row, key);

		if (value.names[0])
			set_value(draft, keys->names, &keys->list.items[key], value);
	}
}

static int compare_events(const void *first, const void *second, void *names)
{
	const struct pd_event_total *a = first, *b = second;

	return pd_event_compare(pd_name_field(names, a->name), pd_name_field(names, b->name));
}

static bool put_absent(struct pd_sink *writer, enum pd_kind kind, struct pd_absent absent)
{
	struct pd_record record = pd_record_of(kind);

	record.absent = absent;
	return (!absent.samples && !absent.period) || writer->put(writer, &record);
}

/* What each event has `counted` by now is what was not written. */
static bool put_remainders(struct pd_sink *writer, struct pd_event_total *events, size_t count,
			   struct pd_names *names)
{
	qsort_r(events, count, sizeof(*events), compare_events, names);
	for (struct pd_event_total *event = events; event < events + count; event++) {
		pd_tally_add(&event->dropped, event->counted);
		struct pd_absent dropped = { event->name, event->dropped.samples,
					     event->dropped.period };

		if (event->is_chosen &&
		    (!put_absent(writer, PD_DROPPED, dropped) ||
		     !put_absent(writer, PD_LOST,
				 (struct pd_absent){ event->name, event->lost, 0 })))
			return false;
	}
	return true;
}

static bool put_rows(struct pd_sink *writer, const struct pd_profile *profile,
		     const struct pd_ranking *ranking)
{
	PD_LOCAL(draft) draft = { 0 };
	PD_AUTO_FREE struct pd_event_total *events =
		pd_alloc(profile->events.count + 1, sizeof(*events));

	for (size_t i = 0; i < profile->events.count; i++)
		events[i] = profile->events.items[i];
	PD_EACH (section, ranking->sections) {
		struct pd_tally *left =
			&events[pd_profile_event(profile, section->event) - profile->events.items]
				 .counted;

		for (size_t i = 0; i < section->count; i++) {
			pd_prefetch_rows(profile, section, i);
			draft_row(&draft, profile, section->ranks[i].row);
			left->samples -= draft.record.sample.count;
			left->period -= draft.record.sample.period;
			if (!writer->put(writer, &draft.record))
				return false;
		}
	}
	return put_remainders(writer, events, profile->events.count, profile->keys->names);
}

bool pd_write_totals(const struct pd_profile *profile, const struct pd_ranking *ranking,
		     struct pd_output *output)
{
	struct pd_record start = pd_record_of(PD_START), end = pd_record_of(PD_END);
	PD_AUTO(pd_sink) writer = pd_lines_writer_new(
		&(struct pd_writing){ .output = output, .names = profile->keys->names });

	return writer->put(writer, &start) && put_rows(writer, profile, ranking) &&
	       (!profile->is_whole || writer->put(writer, &end));
}
