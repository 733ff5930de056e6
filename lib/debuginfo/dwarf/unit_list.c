#include "debuginfo/dwarf/unit_list.h"

enum {
	USUAL_HEAD = 256, /* the header and the first DIE */
};

struct kept_unit {
	struct pd_unit unit;
	struct pd_buf bytes;
	bool is_open;
};

struct pd_listed_unit {
	uint64_t offset;
	struct kept_unit *kept; /* or NULL */
};

void pd_unit_list_release(struct pd_unit_list *list)
{
	PD_EACH (listed, list->all) {
		if (listed->kept)
			pd_buf_release(&listed->kept->bytes);
		free(listed->kept);
	}
	free(list->all.items);
	pd_buf_release(&list->room);
}

/* Copies the start of the next unit. Returns its size, or 0 after the last. */
static uint64_t list_one_more(struct pd_unit_list *list, uint64_t wanted)
{
	uint64_t size = list->is_complete || !list->file
				? 0
				: pd_dwarf_copy_unit(list->file, PD_DEBUG_INFO, list->end, wanted,
						     &list->room);

	list->is_complete = !size;
	if (size)
		PD_PUSH(list->all, (struct pd_listed_unit){ .offset = list->end });
	list->end += size;
	return size;
}

bool pd_unit_list_next(struct pd_unit_list *list, struct pd_unit *unit)
{
	for (uint64_t size; (size = list_one_more(list, USUAL_HEAD));) {
		uint64_t offset = list->end - size;

		if (pd_unit_open(unit, list->file, offset, pd_buf_text(&list->room)))
			return true;
		pd_dwarf_copy_rest(list->file, PD_DEBUG_INFO, offset, size, &list->room);
		if (pd_unit_open(unit, list->file, offset, pd_buf_text(&list->room)))
			return true;
	}
	return false;
}

bool pd_unit_load(struct pd_unit *unit, struct pd_dwarf_file *file, uint64_t offset,
		  struct pd_buf *room)
{
	return pd_dwarf_size(file, PD_DEBUG_INFO) &&
	       pd_dwarf_copy_unit(file, PD_DEBUG_INFO, offset, UINT64_MAX, room) &&
	       pd_unit_open(unit, file, offset, pd_buf_text(room));
}

const struct pd_unit *pd_unit_list_containing(struct pd_unit_list *list, uint64_t offset)
{
	while (list_one_more(list, 0))
		;
	if (offset >= list->end)
		return NULL;
	struct pd_listed_unit *listed = list->all.items;

	for (size_t count = list->all.count; count > 1; count -= count / 2)
		listed += listed[count / 2].offset <= offset ? count / 2 : 0;
	if (!listed->kept) {
		struct kept_unit *kept = listed->kept = PD_NEW(kept_unit);

		kept->is_open = pd_unit_load(&kept->unit, list->file, listed->offset, &kept->bytes);
		pd_abbreviations_keep_last(&list->file->abbreviations);
	}
	return listed->kept->is_open ? &listed->kept->unit : NULL;
}
