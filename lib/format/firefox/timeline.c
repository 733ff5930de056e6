#include "format/firefox/timeline.h"

#include "model/event.h"
#include "model/extras.h"
#include "model/info.h"

/* What an event's samples become. */
struct role {
	bool is_judged, is_apart; /* from the thread's time, on a track of its own */
	bool is_clock, has_state;
	uint8_t shape, unit;
	uint8_t padding[2];
};

_Static_assert(sizeof(struct role) == sizeof(uint64_t), "a role is a value in a map");

static uint64_t pair(uint32_t first, uint32_t second)
{
	return (uint64_t)first << 32 | second;
}

static struct role judge(struct pd_timeline *timeline, struct pd_text name, struct pd_text details)
{
	struct pd_text unit = pd_event_unit(name, details);
	struct role role = { .is_judged = true, .is_apart = true };

	if (pd_event_detail(details, PD_EVENT_WEIGHT).length) /* its periods are something else */
		return role;
	role.is_clock = pd_event_is_clock(name);
	role.has_state = pd_text_is_among(name, PD_TEXT(PD_OFF_CPU "," PD_WALL));
	if (role.is_clock || role.has_state || pd_text_is(name, PD_UNSAMPLED)) {
		/* A second clock, or wall, would count the same time again. */
		role.is_apart = role.is_clock ? timeline->has_clock : pd_text_is(name, PD_WALL);
		role.unit = PD_TIMELINE_THREAD_TIME;
		timeline->has_clock |= role.is_clock;
	} else if (pd_text_is(name, "span")) {
		role = (struct role){ .is_judged = true,
				      .shape = PD_TIMELINE_SPAN,
				      .unit = PD_TIMELINE_THREAD_TIME };
	} else {
		role.shape =
			pd_event_is_tracepoint(name) ? PD_TIMELINE_TRACEPOINT : PD_TIMELINE_SAMPLE;
		role.unit = pd_text_is(unit, PD_UNIT_NANOSECONDS) ? PD_TIMELINE_NANOSECONDS
			    : pd_text_is(unit, "bytes")           ? PD_TIMELINE_BYTES
								  : PD_TIMELINE_COUNTS;
	}
	return role;
}

static struct role role_of(struct pd_timeline *timeline, pd_name event, struct pd_text details)
{
	union {
		uint64_t value;
		struct role role;
	} known = { pd_map_get(&timeline->roles, event) };

	if (!known.value) {
		known.role = judge(timeline, pd_name_text(timeline->stacks.names, event), details);
		pd_map_set(&timeline->roles, event, known.value);
	}
	return known.role;
}

static struct pd_timeline_task new_task(const struct pd_timeline *timeline, int32_t id,
					uint64_t start)
{
	return (struct pd_timeline_task){ .id = id == PD_NO_ID ? -1 : id,
					  .input = timeline->wall_clocks.count - 1,
					  .start = start,
					  .end = PD_NO_TIME };
}

/* A fork begins another thread, even if its tid was in use. */
static struct pd_timeline_task *thread_of(struct pd_timeline *timeline,
					  const struct pd_record *record)
{
	/* Tools list what was there before them as forks at the time 0. */
	bool is_born = record->kind == PD_FORK && record->time;
	uint64_t key = pair(record->pid, record->tid), start = is_born ? record->time : PD_NO_TIME;
	uint64_t place = pd_map_get(&timeline->by_pid_and_tid, key);

	if (place && !is_born)
		return &timeline->threads.items[place - 1];
	struct pd_timeline_task thread = new_task(timeline, record->tid, start);

	if (!pd_map_get(&timeline->by_pid, (uint32_t)record->pid) ||
	    (is_born && record->pid == record->tid)) {
		PD_PUSH(timeline->processes,
			new_task(timeline, record->pid,
				 record->pid == record->tid ? start : PD_NO_TIME));
		pd_map_set(&timeline->by_pid, (uint32_t)record->pid, timeline->processes.count);
	}
	thread.process = pd_map_get(&timeline->by_pid, (uint32_t)record->pid) - 1;
	timeline->processes.items[thread.process].living++;
	PD_PUSH(timeline->threads, thread);
	pd_map_set(&timeline->by_pid_and_tid, key, timeline->threads.count);
	return &timeline->threads.items[timeline->threads.count - 1];
}

static void name_thread(struct pd_timeline *timeline, struct pd_timeline_task *thread, pd_name comm)
{
	struct pd_timeline_task *process = &timeline->processes.items[thread->process];

	thread->comm = comm ? comm : thread->comm;
	if (thread->id == process->id || !process->comm)
		process->comm = thread->comm;
}

static void follow_task(struct pd_timeline *timeline, const struct pd_record *record)
{
	struct pd_timeline_task *thread = thread_of(timeline, record);
	struct pd_timeline_task *process = &timeline->processes.items[thread->process];

	if (record->kind == PD_COMM) {
		name_thread(timeline, thread, record->comm);
	} else if (record->kind == PD_EXEC) { /* the only thread left takes the first one's tid */
		thread->end = process->end = PD_NO_TIME;
		process->living = 1;
	} else if (record->kind == PD_EXIT && thread->end == PD_NO_TIME && record->time) {
		thread->end = record->time;
		if (process->living && !--process->living)
			process->end = record->time;
	}
}

static struct pd_timeline_track *track_of(struct pd_timeline *timeline, uint32_t thread,
					  pd_name event, struct role role)
{
	uint64_t key = pair(thread, role.is_apart ? pd_or_unknown(event) : PD_NONE);
	uint64_t place = pd_map_get(&timeline->by_thread_and_event, key);

	if (place)
		return &timeline->tracks.items[place - 1];
	PD_PUSH(timeline->tracks, (struct pd_timeline_track){ .thread = thread,
							      .event = (pd_name)key,
							      .unit = role.unit });
	pd_map_set(&timeline->by_thread_and_event, key, timeline->tracks.count);
	return &timeline->tracks.items[timeline->tracks.count - 1];
}

static struct pd_text extra_of(const struct pd_sample *sample, const char *name,
			       struct pd_text otherwise)
{
	struct pd_extra extra;

	return pd_find_extra(sample->extras, pd_text_of(name), &extra) ? extra.value : otherwise;
}

/* As in a line, but parted by spaces. */
static uint32_t string_of_fields(struct pd_timeline *timeline, struct pd_text extras)
{
	timeline->scratch.length = 0;
	for (struct pd_text field; extras.length && pd_text_split(&extras, '\t', &field);) {
		pd_put_repeated(&timeline->scratch, ' ', !!timeline->scratch.length);
		pd_put_text(&timeline->scratch, field);
	}
	return pd_firefox_string(&timeline->stacks, pd_buf_text(&timeline->scratch));
}

static void add_sample(struct pd_timeline *timeline, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	struct pd_firefox_stacks *stacks = &timeline->stacks;
	struct role role = role_of(timeline, sample->event, PD_TEXT(""));
	struct pd_timeline_task *thread = thread_of(timeline, record);
	struct pd_timeline_entry entry = { record->time, sample->period, .shape = role.shape };
	struct pd_text name = pd_name_text(stacks->names, sample->event);

	if (role.is_clock)
		entry.period = pd_without_excess(sample->period, sample->extras);
	if (role.has_state) {
		name = extra_of(sample, PD_STATE,
				pd_run_state_word(role.is_apart ? PD_RUNNING : PD_BLOCKED));
		if (!pd_text_equal(name, pd_run_state_word(PD_RUNNING))) {
			entry.shape = PD_TIMELINE_WAIT;
			entry.category = pd_text_equal(name, pd_run_state_word(PD_PREEMPTED))
						 ? PD_FIREFOX_PREEMPTED
						 : PD_FIREFOX_BLOCKED;
		}
	}
	entry.stack = pd_firefox_stack(stacks, sample, entry.category);
	if (entry.shape == PD_TIMELINE_SPAN) {
		name = extra_of(sample, "call", name);
		entry.category = PD_FIREFOX_SPAN;
	}
	if (entry.shape != PD_TIMELINE_SAMPLE) {
		entry.name = pd_firefox_string(stacks, name);
		entry.fields = string_of_fields(timeline, sample->extras);
	}
	if (role.is_clock && !timeline->clock_period && sample->count == 1)
		timeline->clock_period = sample->period;
	timeline->timeless += record->time == PD_NO_TIME ? sample->count : 0;
	name_thread(timeline, thread, sample->comm);
	struct pd_timeline_track *track =
		track_of(timeline, thread - timeline->threads.items, sample->event, role);

	PD_PUSH(track->entries, entry);
}

static void forget_input(struct pd_timeline *timeline)
{
	pd_map_release(&timeline->by_pid);
	pd_map_release(&timeline->by_pid_and_tid);
	pd_map_release(&timeline->by_thread_and_event);
	pd_map_release(&timeline->roles);
	timeline->has_clock = false;
}

void pd_timeline_add(struct pd_timeline *timeline, const struct pd_record *record)
{
	if (!timeline->wall_clocks.count ||
	    (record->kind == PD_START && !record->start.was_moved)) {
		forget_input(timeline);
		PD_PUSH(timeline->wall_clocks, 0);
	}
	if (record->kind == PD_SAMPLE)
		add_sample(timeline, record);
	else if (record->kind == PD_EVENT)
		role_of(timeline, record->event.name, record->event.details);
	else if (record->kind == PD_INFO && pd_text_is(record->info.key, PD_INFO_WALL_CLOCK))
		pd_parse_scaled(record->info.value, 9,
				&timeline->wall_clocks.items[timeline->wall_clocks.count - 1]);
	else if (record->kind == PD_COMM || record->kind == PD_EXEC || record->kind == PD_FORK ||
		 record->kind == PD_EXIT)
		follow_task(timeline, record);
}

void pd_timeline_release(struct pd_timeline *timeline)
{
	forget_input(timeline);
	PD_EACH (track, timeline->tracks)
		free(track->entries.items);
	free(timeline->tracks.items);
	free(timeline->threads.items);
	free(timeline->processes.items);
	free(timeline->wall_clocks.items);
	pd_firefox_stacks_release(&timeline->stacks);
	pd_buf_release(&timeline->scratch);
}
