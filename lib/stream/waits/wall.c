#include "stream/waits/waits.h"

#include "stream/waits/threads.h"

enum role {
	NOT_JUDGED,
	IS_APART,
	IS_THE_CLOCK,
	HAS_STATE, /* off-cpu and cpu-unsampled */
};

struct wall {
	struct pd_stage stage;
	pd_name wall;
	bool keeps_parts; /* as well as their copies */
	struct pd_outbox outbox;
	struct pd_buf extras;
	struct pd_names *names;
	struct pd_diag *diag;

	PD_VEC(uint8_t) roles; /* by event, in this recording */
	struct recording {
		bool is_declared, has_own, has_clock, has_copies;
	} recording;
};

static enum role role_of(struct wall *wall, pd_name event, const struct pd_input *input)
{
	uint8_t *role = PD_SLOT(wall->roles, event);
	struct pd_text name = pd_name_text(wall->names, event);
	struct recording *recording = &wall->recording;

	if (PD_LIKELY(*role))
		return *role;
	if (event == wall->wall && recording->has_copies)
		pd_say(wall->diag, PD_LOSS,
		       "%s: it has both the event wall and the events that wall is made from, "
		       "so time was counted twice; keep one with pd-filter -e",
		       input->name);
	recording->has_own |= event == wall->wall;
	*role = pd_text_is(name, PD_OFF_CPU) || pd_text_is(name, PD_UNSAMPLED) ? HAS_STATE
		: pd_event_is_clock(name) && !recording->has_clock             ? IS_THE_CLOCK
									       : IS_APART;
	recording->has_clock |= *role == IS_THE_CLOCK;
	return *role;
}

static pd_name *event_of(struct pd_record *record)
{
	return record->kind == PD_SAMPLE                               ? &record->sample.event
	       : record->kind == PD_EVENT                              ? &record->event.name
	       : record->kind == PD_LOST || record->kind == PD_DROPPED ? &record->absent.event
								       : NULL;
}

/* Returns whether the record itself is passed on. */
static bool take(struct wall *wall, struct pd_record *record)
{
	struct recording *recording = &wall->recording;
	const pd_name *event = event_of(record);

	if (record->kind == PD_END && recording->has_copies && !recording->has_clock)
		pd_say(wall->diag, PD_WARNING,
		       "%s: time on a CPU has no stacks, as no clock event was recorded; record "
		       "-e cpu-clock too",
		       record->input->name);
	if (record->kind == PD_START && !record->start.was_moved) {
		*recording = (struct recording){ 0 };
		wall->roles.count = 0;
	}
	if (!event)
		return true;
	enum role role = role_of(wall, *event, record->input);

	if (recording->has_own)
		return true;
	if (!recording->is_declared)
		pd_outbox_declare(&wall->outbox, wall->wall)->input = record->input;
	recording->is_declared = true;
	if (role == IS_APART)
		return true;
	if (record->kind == PD_EVENT)
		return wall->keeps_parts;
	struct pd_record *copy = pd_outbox_add(&wall->outbox, pd_record_to_edit(record));

	*event_of(copy) = wall->wall;
	recording->has_copies |= record->kind == PD_SAMPLE;
	if (record->kind == PD_SAMPLE && role == IS_THE_CLOCK) {
		copy->sample.period = pd_without_excess(copy->sample.period, copy->sample.extras);
		pd_set_state(&copy->sample, PD_RUNNING, &wall->extras);
	}
	return wall->keeps_parts && record->kind != PD_LOST;
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct wall *wall = (struct wall *)stage;
	struct pd_record *record;

	while (!(record = pd_outbox_next(&wall->outbox))) {
		record = stage->earlier->next(stage->earlier);
		if (!record)
			break;
		if (!take(wall, record))
			continue;
		if (!wall->outbox.records.count)
			break;
		pd_outbox_add(&wall->outbox, *record);
	}
	return record;
}

static void release(struct pd_stage *stage)
{
	struct wall *wall = (struct wall *)stage;

	pd_buf_release(&wall->extras);
	free(wall->outbox.records.items);
	free(wall->roles.items);
}

struct pd_stage *pd_wall_new(unsigned needs, struct pd_names *names, struct pd_diag *diag)
{
	if (!(needs & PD_NEED_WALL))
		return NULL;
	struct wall *wall = PD_NEW(wall);

	*wall = (struct wall){ .stage = { .next = next, .release = release },
			       .wall = pd_intern(names, PD_TEXT(PD_WALL)),
			       .keeps_parts = needs & PD_NEED_PARTS_OF_WALL,
			       .names = names,
			       .diag = diag };
	return &wall->stage;
}
