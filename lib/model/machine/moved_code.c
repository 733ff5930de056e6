#include "model/machine/moved_code.h"

enum {
	HUGE_PAGE = 2 << 20
};

/* Memory of the copy's own length may be where the copy was prepared. */
static bool has_generated_code(const struct pd_process *process, const struct pd_mmap *copy)
{
	for (const struct pd_mapping *at = NULL; (at = pd_space_next(&process->space, at));)
		if (at->file->kind == PD_FILE_JIT && at->end - at->start != copy->length)
			return true;
	return process->jitdump;
}

/*
 * Programs copy their code to huge pages, and put those where it was. But no record tells of a
 * library's unloading, so what covers one may as well be generated code: that takes more evidence.
 */
const struct pd_mapping *pd_original_of_copy(const struct pd_process *process,
					     const struct pd_mmap *copy)
{
	const struct pd_mapping *under = pd_space_find(&process->space, copy->start);

	if (!under || under->file->kind != PD_FILE_USER)
		return NULL;
	uint64_t room = under->end - copy->start;
	bool is_huge = !((copy->start | copy->length) % HUGE_PAGE);

	if (!is_huge && under->file == process->program && has_generated_code(process, copy))
		return NULL;
	if (under->file == process->program)
		return copy->length <= room + (is_huge ? -room % HUGE_PAGE : 0) ? under : NULL;
	return copy->was_moved && is_huge && copy->length <= room ? under : NULL;
}

/* In a list of a running process's maps, such a copy is a hole in the middle of a file's code. */
void pd_fill_hole_before(const struct pd_space *space, struct pd_mapping *tail)
{
	const struct pd_mapping *hole = pd_space_find(space, tail->start - 1);
	const struct pd_mapping *head = hole && hole->file->kind == PD_FILE_JIT
						? pd_space_find(space, hole->start - 1)
						: NULL;

	if (head && head->file == tail->file &&
	    head->start - head->offset == tail->start - tail->offset) {
		tail->start = head->start;
		tail->offset = head->offset;
	}
}
