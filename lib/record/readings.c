#include "record/readings.h"

#include "base/cursor.h"

struct pd_text pd_readings_take(struct pd_readings *readings, const struct pd_event *layout,
				struct pd_text sample, struct pd_slice *slice)
{
	int tid = PD_LOAD(int32_t, sample.bytes + layout->tid_at + sizeof(int32_t));
	struct pd_parts parts;

	pd_parts_find(&parts, layout, sample, false);
	struct pd_read_block block = pd_read_block_of(layout, pd_part(&parts, PD_PART_READ));

	readings->sample.length = 0;
	pd_put_text(&readings->sample, sample);
	for (size_t i = 0; i < block.count; i++) {
		char *entry = readings->sample.bytes + layout->fixed_size + i * block.stride;
		uint64_t value = PD_LOAD(uint64_t, entry + block.first_value_at);
		uint64_t id = PD_LOAD(uint64_t, entry + block.first_id_at);
		uint64_t key = pd_counter_key(layout, id, tid);
		uint64_t last = pd_map_get(&readings->latest, key);
		uint64_t moved = value >= last ? value - last : value;

		pd_map_set(&readings->latest, key, value);
		if (!slice)
			continue;
		const struct pd_counter *counter = pd_counter_with_id(slice->counters, id);

		value = pd_map_get(&readings->written, key) + moved;
		pd_map_set(&readings->written, key, value);
		memcpy(entry + block.first_value_at, &value, sizeof(value));
		if (moved && counter)
			pd_tally_add(&slice->tallies.items[counter->event],
				     (struct pd_tally){ .samples = 1, .period = moved });
	}
	return pd_buf_text(&readings->sample);
}

/* The next thread with that number starts from 0. */
void pd_readings_note_exit(struct pd_readings *readings, const struct pd_counters *counters,
			   int tid)
{
	if (!readings->latest.count)
		return;
	PD_EACH (counter, counters->all) {
		if (counter->event == PD_TRACKING)
			continue;
		const struct pd_event *layout =
			&counters->options->events.all.items[counter->event].layout;

		if (layout->attr.inherit)
			pd_map_set(&readings->latest, pd_counter_key(layout, counter->id, tid), 0);
	}
}

void pd_readings_begin_slice(struct pd_readings *readings)
{
	pd_map_release(&readings->written);
}

void pd_readings_release(struct pd_readings *readings)
{
	pd_map_release(&readings->latest);
	pd_map_release(&readings->written);
	pd_buf_release(&readings->sample);
}
