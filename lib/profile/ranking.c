#include "profile/ranking.h"

#include "base/radix.h"
#include "model/event.h"
#include "profile/sort.h"

enum {
	FEWEST_FOR_RADIX = 256
};

struct comparing {
	const struct pd_keys *keys;
	size_t list_column;
	bool is_by_value;
};

static int byte_at(struct pd_text text, uint32_t token, size_t at)
{
	return at < text.length ? (unsigned char)text.bytes[at] : token % 2 ? ';' : -1;
}

/* 0 leaves it to the bytes. */
static int compare_values(const struct pd_field *field, struct pd_text a, struct pd_text b)
{
	enum pd_type type = field->was_in_input ? field->type : field->builtin->type;
	pd_number x = 0, y = 0;
	bool is_a_number = pd_value_number(pd_value_spelled(a, type), &x);
	bool is_b_number = pd_value_number(pd_value_spelled(b, type), &y);

	if (!a.length || !b.length)
		return PD_ORDER(b.length, a.length);
	return is_a_number && is_b_number ? PD_ORDER(x, y) : is_b_number - is_a_number;
}

static int compare_tokens(const void *context, size_t column, uint32_t a, uint32_t b)
{
	const struct comparing *by = context;
	const struct pd_names *names = by->keys->names;
	bool as_items = column == by->list_column;
	struct pd_text a_text = as_items ? pd_name_item(names, a / 2) : pd_name_field(names, a / 2);
	struct pd_text b_text = as_items ? pd_name_item(names, b / 2) : pd_name_field(names, b / 2);
	size_t shared = PD_MIN(a_text.length, b_text.length);

	if (!column)
		return pd_event_compare(a_text, b_text);
	int order = by->is_by_value && !as_items
			    ? compare_values(&by->keys->list.items[column - 1].field,
					     pd_name_text(names, a / 2), pd_name_text(names, b / 2))
			    : 0;

	order = order ? order : memcmp(a_text.bytes, b_text.bytes, shared);
	return order ? order : byte_at(a_text, a, shared) - byte_at(b_text, b, shared);
}

/* The rows are sorted, and the one at `start` is of that event. */
static uint32_t end_of_event(const struct pd_profile *profile, const uint32_t *rows, uint32_t start,
			     pd_name event)
{
	uint32_t end = profile->self.count;

	while (end - start > 1) {
		uint32_t middle = start + (end - start) / 2;

		*(pd_run_at(&profile->rows, rows[middle]).names[0] == event ? &start : &end) =
			middle;
	}
	return end;
}

struct pd_ranking pd_rank_by_keys(const struct pd_profile *profile, enum pd_key_order key_order)
{
	const struct pd_keys *keys = profile->keys;
	bool has_stack = keys->stack_at != SIZE_MAX, as_folded = key_order == PD_BY_FOLDED;
	struct comparing by = { keys,
				as_folded   ? 1
				: has_stack ? 1 + keys->stack_at
					    : SIZE_MAX,
				key_order == PD_BY_VALUE };
	struct pd_run_order order = { by.list_column,
				      as_folded || !has_stack ? 0
							      : keys->list.count - by.list_column,
				      compare_tokens, &by };
	uint32_t count = profile->self.count;
	PD_AUTO_FREE uint32_t *rows =
		pd_sort_runs(profile->rows.keys.items, count, &order, profile->crew);
	struct pd_ranking ranking = { 0 };

	PD_RESERVE(ranking.ranks, count);
	for (uint32_t i = 0; i < count; i++)
		PD_PUSH(ranking.ranks, (struct pd_rank){ 0, rows[i], i });
	for (uint32_t start = 0, end; start < count; start = end) {
		pd_name event = pd_run_at(&profile->rows, rows[start]).names[0];

		end = end_of_event(profile, rows, start, event);
		PD_PUSH(ranking.sections,
			(struct pd_event_rows){ event, &ranking.ranks.items[start], end - start });
	}
	return ranking;
}

void pd_ranking_lead_with(struct pd_ranking *ranking, pd_name event)
{
	struct pd_event_rows *first = ranking->sections.items;

	PD_EACH (section, ranking->sections) {
		struct pd_event_rows rows = *section;

		if (rows.event != event)
			continue;
		memmove(first + 1, first, (section - first) * sizeof(*first));
		*first = rows;
	}
}

void pd_ranking_release(struct pd_ranking *ranking)
{
	free(ranking->sections.items);
	free(ranking->ranks.items);
}

static int compare_positions(const void *first, const void *second)
{
	const struct pd_rank *a = first, *b = second;

	return PD_ORDER(a->position, b->position);
}

static int compare_weights(const void *first, const void *second)
{
	const struct pd_rank *a = first, *b = second;

	return a->weight == b->weight ? compare_positions(a, b) : PD_ORDER(b->weight, a->weight);
}

void pd_event_rows_sort_by_weight(struct pd_event_rows *section)
{
	size_t count = section->count;

	if (count < FEWEST_FOR_RADIX)
		return qsort(section->ranks, count, sizeof(*section->ranks), compare_weights);
	PD_AUTO_FREE struct pd_rank *spare = pd_resize(NULL, count, sizeof(*spare));

	for (size_t i = 0; i < count; i++)
		section->ranks[i].weight = ~section->ranks[i].weight;
	const struct pd_rank *sorted =
		pd_radix_sort_between(section->ranks, spare, count, sizeof(*spare));

	for (size_t i = 0; i < count; i++)
		section->ranks[i] =
			(struct pd_rank){ ~sorted[i].weight, sorted[i].row, sorted[i].position };
}

void pd_event_rows_sort_by_keys(struct pd_event_rows *section)
{
	qsort(section->ranks, section->count, sizeof(*section->ranks), compare_positions);
}
