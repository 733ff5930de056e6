#include "view/view.h"

#include "base/parts_ahead.h"
#include "model/event.h"

/* Sorted stacks share most of their text, so each line is made from the one before. */
struct line {
	struct pd_run row;
	struct pd_buf text;  /* every item is followed by ';' */
	PD_VEC(size_t) ends; /* of the text, up to each of the row's names */
};

static void line_release(struct line *line)
{
	pd_buf_release(&line->text);
	free(line->ends.items);
}

static void turn_into(struct line *line, struct pd_run row, const struct pd_names *names)
{
	size_t at = 1; /* the event is not shown */

	while (at < PD_MIN(row.count, line->row.count) && row.names[at] == line->row.names[at])
		at++;
	PD_SLOT(line->ends, row.count);
	for (line->text.length = line->ends.items[at - 1]; at < row.count; at++) {
		pd_put_with_slack(&line->text, pd_name_item(names, row.names[at]));
		pd_put_char(&line->text, ';');
		line->ends.items[at] = line->text.length;
	}
	line->row = row;
}

static void put_period(struct pd_buf *out, uint64_t period)
{
	pd_put_char(out, ' ');
	pd_put_decimal(out, period);
}

struct folding {
	const struct pd_profile *profile;
	const struct pd_event_rows *section;
	const uint64_t *pairs;
	bool skips_no_comm;
};

static size_t put_rows(const void *context, size_t first, size_t end, struct pd_buf *out)
{
	const struct folding *folding = context;
	const struct pd_profile *profile = folding->profile;
	const uint64_t *pairs = folding->pairs;
	size_t i = first;
	PD_LOCAL(line) line = { 0 };

	for (; i < end && out->length < PD_FULL_PART; i++) {
		uint32_t row = folding->section->ranks[i].row;

		pd_prefetch_rows(profile, folding->section, i);
		turn_into(&line, pd_run_at(&profile->rows, row), profile->keys->names);
		size_t start = folding->skips_no_comm && line.row.count > 2 && !line.row.names[1]
				       ? line.ends.items[1]
				       : 0;

		pd_put(out, line.text.bytes + start, line.text.length - start - 1);
		put_period(out, pairs ? pairs[2 * (size_t)row] : profile->self.items[row].period);
		if (pairs)
			put_period(out, pairs[2 * (size_t)row + 1]);
		pd_put_char(out, '\n');
	}
	return i;
}

bool pd_write_folded(const struct pd_profile *profile, const struct pd_ranking *ranking,
		     const uint64_t *pairs, struct pd_output *output)
{
	pd_name event = pd_choose_one_event(profile);
	struct folding folding = { profile, ranking->sections.items, pairs, false };

	if (!event)
		return true;
	while (folding.section->event != event)
		folding.section++;
	/* Other tools' stacks may have no comm to stand on, and then come out as they went in. */
	folding.skips_no_comm = profile->keys->list.items[0].is_implied &&
				pd_profile_detail(profile, event, PD_EVENT_SOURCE).length;
	return pd_write_rows(output, folding.section->count, put_rows, &folding, profile->crew);
}
