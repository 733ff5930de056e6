/* What each input holds, in a few lines of a key, a tab and a value. */
#include "view/view.h"

#include "base/escape.h"
#include "base/map.h"
#include "model/time_range.h"

#include <inttypes.h>

struct pd_event_summary {
	pd_name name;
	uint64_t samples, period, lost, dropped;
};

struct pd_summary {
	struct pd_sink sink;
	struct pd_writing to;
	bool is_open, is_whole;
	PD_VEC(struct pd_event_summary) events;
	struct pd_map event_places; /* by name, plus one */
	struct pd_map pids, tids, build_id_paths;
	struct pd_time_range times; /* of its samples */
	uint64_t with_stacks, with_copies, resolved;
};

/* Leaves it ready for the next input. */
static void release(struct pd_sink *sink)
{
	struct pd_summary *summary = (struct pd_summary *)sink;

	free(summary->events.items);
	pd_map_release(&summary->event_places);
	pd_map_release(&summary->pids);
	pd_map_release(&summary->tids);
	pd_map_release(&summary->build_id_paths);
	*summary = (struct pd_summary){ .sink = *sink, .to = summary->to };
}

static struct pd_event_summary *event_of(struct pd_summary *summary, pd_name name)
{
	if (!pd_map_get(&summary->event_places, name)) {
		PD_PUSH(summary->events, (struct pd_event_summary){ .name = name });
		pd_map_set(&summary->event_places, name, summary->events.count);
	}
	return &summary->events.items[pd_map_get(&summary->event_places, name) - 1];
}

static void note_id(struct pd_map *ids, int32_t id)
{
	if (id != PD_NO_ID && !pd_map_get(ids, (uint32_t)id))
		pd_map_set(ids, (uint32_t)id, true);
}

static void note_sample(struct pd_summary *summary, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	struct pd_event_summary *event = event_of(summary, sample->event);

	event->samples += sample->count;
	event->period += sample->period;
	summary->with_stacks += sample->stack.depth ? sample->count : 0;
	summary->with_copies += sample->stack.user.stack.length ? sample->count : 0;
	summary->resolved += sample->symbol ? sample->count : 0;
	note_id(&summary->pids, record->pid);
	note_id(&summary->tids, record->tid);
	pd_time_range_add(&summary->times, record->time);
}

static void put_count(struct pd_buf *out, const char *key, uint64_t count)
{
	pd_putf(out, "%s\t%" PRIu64 "\n", key, count);
}

static void put_time(struct pd_buf *out, const char *key, uint64_t time)
{
	pd_putf(out, "%s\t", key);
	pd_put_seconds(out, time);
	pd_put_char(out, '\n');
}

static bool finish(struct pd_sink *sink)
{
	struct pd_summary *summary = (struct pd_summary *)sink;
	struct pd_buf *out = &summary->to.output->buf;
	uint64_t samples = 0;

	if (!summary->is_open)
		return true;
	PD_EACH (event, summary->events) {
		pd_putf(out,
			"event\t%s\tsamples=%" PRIu64 "\tperiod=%" PRIu64 "\tlost=%" PRIu64
			"\tdropped=%" PRIu64 "\n",
			pd_name_field(summary->to.names, event->name).bytes, event->samples,
			event->period, event->lost, event->dropped);
		samples += event->samples;
	}
	put_count(out, "samples", samples);
	put_count(out, "with_call_chain", summary->with_stacks);
	put_count(out, "with_copied_stack", summary->with_copies);
	put_count(out, "resolved", summary->resolved);
	if (summary->times.last) {
		put_time(out, "first_sample", summary->times.first);
		put_time(out, "last_sample", summary->times.last);
		put_time(out, "duration", pd_time_range_length(summary->times));
	}
	put_count(out, "processes", summary->pids.count);
	put_count(out, "threads", summary->tids.count);
	put_count(out, "build_ids", summary->build_id_paths.count);
	pd_putf(out, "complete\t%s\n", summary->is_whole ? "yes" : "no");
	release(sink);
	return true;
}

static void put_info(struct pd_buf *out, const struct pd_record *record)
{
	pd_put_escaped(out, record->info.key, PD_ESCAPE_FIELD);
	pd_put_string(out, record->info.value.length ? "\t" : "\t-");
	pd_put_escaped(out, record->info.value, PD_ESCAPE_FIELD);
	pd_put_char(out, '\n');
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct pd_summary *summary = (struct pd_summary *)sink;
	struct pd_buf *out = &summary->to.output->buf;

	if (record->kind == PD_SAMPLE) {
		note_sample(summary, record);
	} else if (record->kind == PD_START && record->start.was_moved) {
		summary->is_whole = false;
	} else if (record->kind == PD_START) {
		bool follows_another = summary->is_open;

		finish(sink);
		pd_put_repeated(out, '\n', follows_another);
		summary->is_open = true;
	} else if (record->kind == PD_END) {
		summary->is_whole = true;
	} else if (record->kind == PD_INFO) {
		put_info(out, record);
	} else if (record->kind == PD_EVENT) {
		event_of(summary, record->event.name);
	} else if (record->kind == PD_LOST) {
		event_of(summary, record->absent.event)->lost += record->absent.samples;
	} else if (record->kind == PD_DROPPED) {
		event_of(summary, record->absent.event)->dropped += record->absent.samples;
	} else if (record->kind == PD_BUILD_ID) {
		pd_map_set(&summary->build_id_paths, record->file.path, true);
	} else if (record->kind == PD_MMAP && record->mmap.build_id.length &&
		   record->mmap.mode == PD_MODE_USER) {
		pd_map_set(&summary->build_id_paths, record->mmap.path, true);
	}
	return pd_output_drain(summary->to.output);
}

struct pd_sink *pd_summary_new(const struct pd_writing *writing)
{
	struct pd_summary *summary = PD_NEW(pd_summary);

	summary->sink = (struct pd_sink){
		.needs = PD_NEED_FRAMES, .put = put, .finish = finish, .release = release
	};
	summary->to = *writing;
	return &summary->sink;
}
