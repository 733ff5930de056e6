#include "base/parts_ahead.h"

enum {
	MOST_SLOTS = 32,
	MOST_AHEAD = 16 << 20, /* bytes, if the next parts are as long as the last */
};

struct slot {
	const struct pd_parts_ahead *parts;
	size_t number;
	struct pd_buf text;
	struct pd_task task;
};

struct pd_parts_ahead {
	pd_part_writer *write;
	const void *context;
	struct pd_crew *crew;
	size_t count, started, taken, slot_count;
	struct slot slots[MOST_SLOTS];
};

struct pd_parts_ahead *pd_parts_ahead_new(size_t count, pd_part_writer *write, const void *context,
					  struct pd_crew *crew)
{
	struct pd_parts_ahead *parts = PD_NEW(pd_parts_ahead);

	*parts = (struct pd_parts_ahead){ write, context, crew, count,
					  .slot_count = 1 + PD_MIN(4 * (pd_crew_size(crew) - 1),
								   MOST_SLOTS - 1U) };
	return parts;
}

/* Works on a copy, which shares no cache line with the other slots. */
static void write_part(void *context)
{
	struct slot *slot = context;
	struct pd_buf text = slot->text;

	text.length = 0;
	slot->parts->write(slot->parts->context, slot->number, &text);
	slot->text = text;
}

/* Frees the last part if it was long. Returns how many may be under way: few at first. */
static size_t make_room(struct pd_parts_ahead *parts)
{
	struct slot *last =
		&parts->slots[(parts->taken + parts->slot_count - 1) % parts->slot_count];
	size_t fitting = 1 + MOST_AHEAD / (1 + last->text.length);

	if (fitting < parts->slot_count)
		pd_buf_release(&last->text);
	return PD_MIN(PD_MIN(parts->slot_count, fitting), 2 + 4 * parts->taken);
}

struct pd_text pd_parts_ahead_next(struct pd_parts_ahead *parts)
{
	size_t ahead = make_room(parts);

	for (; parts->started < PD_MIN(parts->count, parts->taken + ahead); parts->started++) {
		struct slot *slot = &parts->slots[parts->started % parts->slot_count];

		slot->parts = parts;
		slot->number = parts->started;
		pd_task_start(&slot->task, parts->count > 1 ? parts->crew : NULL, PD_NEEDED_SOON,
			      write_part, slot);
	}
	struct slot *slot = &parts->slots[parts->taken++ % parts->slot_count];

	pd_task_await(&slot->task);
	return pd_buf_text(&slot->text);
}

void pd_parts_ahead_free(struct pd_parts_ahead *parts)
{
	for (size_t i = 0; i < parts->slot_count; i++) {
		pd_task_await(&parts->slots[i].task);
		pd_buf_release(&parts->slots[i].text);
	}
	free(parts);
}

bool pd_write_parts(struct pd_output *output, size_t count, pd_part_writer *write,
		    const void *context, struct pd_crew *crew)
{
	PD_AUTO(pd_parts_ahead) parts = pd_parts_ahead_new(count, write, context, crew);

	for (size_t i = 0; i < count; i++)
		if (!pd_output_write(output, pd_parts_ahead_next(parts)))
			return false;
	return true;
}

struct rows {
	pd_row_writer *write;
	const void *context;
	size_t count;
	size_t *reached; /* by each part */
};

static size_t end_of_part(const struct rows *rows, size_t number)
{
	return PD_MIN((number + 1) * PD_ROWS_IN_PART, rows->count);
}

static void start_rows(const void *context, size_t number, struct pd_buf *out)
{
	const struct rows *rows = context;

	rows->reached[number] = rows->write(rows->context, number * PD_ROWS_IN_PART,
					    end_of_part(rows, number), out);
}

bool pd_write_rows(struct pd_output *output, size_t count, pd_row_writer *write,
		   const void *context, struct pd_crew *crew)
{
	size_t part_count = pd_count_parts(count, PD_ROWS_IN_PART);
	PD_AUTO_FREE size_t *reached = pd_alloc(part_count, sizeof(*reached));
	struct rows rows = { write, context, count, reached };
	PD_AUTO(pd_parts_ahead) parts = pd_parts_ahead_new(part_count, start_rows, &rows, crew);
	PD_LOCAL(pd_buf) more = { 0 };

	for (size_t i = 0; i < part_count; i++) {
		if (!pd_output_write(output, pd_parts_ahead_next(parts)))
			return false;
		for (size_t end = end_of_part(&rows, i); reached[i] < end; more.length = 0) {
			reached[i] = write(context, reached[i], end, &more);
			if (!pd_output_write(output, pd_buf_text(&more)))
				return false;
		}
	}
	return true;
}
