#include "debuginfo/symbols/jit_code.h"

#include "base/cursor.h"

/*
 * A function is listed under the one or two blocks that it touches, among blocks of the smallest
 * size that could hold it. So adding takes constant time, and a look-up reads one list per size.
 */
enum {
	SMALLEST_BLOCK_BITS = 8,
	BITS_PER_LEVEL = 3,
	LEVELS = 9,
	MAX_SEARCH = 4096, /* functions of one list that a look-up passes over */
};

enum {
	JITDUMP_MAGIC = 0x4a695444,
	JITDUMP_HEADER_SIZE = 40,
	JITDUMP_COUNTS_TICKS = 1,
	RECORD_HEADER_SIZE = 16,
	RECORD_LOAD = 0,
	RECORD_MOVE = 1,
	RECORD_UNWINDING = 4,
};

/* Indexes of functions, oldest first. */
struct pd_jit_list {
	PD_VEC(uint32_t) indexes;
};

void pd_jit_code_release(struct pd_jit_code *code)
{
	pd_keyset_release(&code->texts);
	pd_keyset_release(&code->tables);
	free(code->functions.items);
	pd_map_release(&code->blocks);
	PD_EACH (list, code->lists)
		free(list->indexes.items);
	free(code->lists.items);
	pd_map_release(&code->text_by_index);
	*code = (struct pd_jit_code){ 0 };
}

static unsigned block_bits(unsigned level)
{
	return SMALLEST_BLOCK_BITS + level * BITS_PER_LEVEL;
}

static uint64_t block_of(uint64_t address, unsigned level)
{
	return (address >> block_bits(level)) * LEVELS + level;
}

static void list_under(struct pd_jit_code *code, uint64_t block, uint32_t index)
{
	size_t number = pd_map_get(&code->blocks, block);

	if (!number)
		pd_map_set(&code->blocks, block, number = code->lists.count + 1);

	struct pd_jit_list *list = PD_SLOT(code->lists, number - 1);

	PD_PUSH(list->indexes, index);
}

static bool add(struct pd_jit_code *code, uint64_t start, uint64_t size, uint64_t time,
		uint32_t text)
{
	size_t index = code->functions.count;
	unsigned level = 0;

	if (!size || size > UINT32_MAX || start + size < start)
		return false;
	while ((size - 1) >> block_bits(level))
		level++;
	/* Threads can write a little out of turn, and look-ups need order. */
	if (index)
		time = PD_MAX(time, code->functions.items[index - 1].time);
	PD_PUSH(code->functions, (struct pd_jit_function){ start, time, size, text, 0, 0 });
	code->levels |= 1U << level;
	list_under(code, block_of(start, level), index);
	if (block_of(start + size - 1, level) != block_of(start, level))
		list_under(code, block_of(start + size - 1, level), index);
	return true;
}

static const struct pd_jit_list *list_at(const struct pd_jit_code *code, uint64_t address,
					 unsigned level)
{
	size_t number =
		code->levels >> level & 1 ? pd_map_get(&code->blocks, block_of(address, level)) : 0;

	return number ? &code->lists.items[number - 1] : NULL;
}

static size_t count_until(const struct pd_jit_code *code, const struct pd_jit_list *list,
			  uint64_t time)
{
	size_t low = 0, high = list->indexes.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (code->functions.items[list->indexes.items[middle]].time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct pd_jit_function *pd_jit_code_find(const struct pd_jit_code *code, uint64_t address,
					       uint64_t time)
{
	const struct pd_jit_function *last = NULL;

	for (unsigned level = 0; code->levels >> level; level++) {
		const struct pd_jit_list *list = list_at(code, address, level);
		size_t left = list ? count_until(code, list, time) : 0;

		for (int passed = 0; left--; passed++) {
			const struct pd_jit_function *function =
				&code->functions.items[list->indexes.items[left]];

			if (last && function < last)
				break;
			if (address - function->start < function->size)
				last = function;
			else if (passed == MAX_SEARCH)
				return NULL;
		}
	}
	return last;
}

const struct pd_jit_function *pd_jit_code_first(const struct pd_jit_code *code, uint64_t address)
{
	const struct pd_jit_function *first = NULL;

	for (unsigned level = 0; code->levels >> level; level++) {
		const struct pd_jit_list *list = list_at(code, address, level);

		for (size_t i = 0; list && i < PD_MIN(list->indexes.count, MAX_SEARCH); i++) {
			const struct pd_jit_function *function =
				&code->functions.items[list->indexes.items[i]];

			if (first && function > first)
				break;
			if (address - function->start < function->size)
				first = function;
		}
	}
	return first;
}

static void note_malformed(struct pd_jit_code *code, size_t place)
{
	if (!code->first_malformed)
		code->first_malformed = place;
}

/* START SIZE NAME. Returns whether it added a function. */
static bool add_line(struct pd_jit_code *code, struct pd_text line, bool is_finished)
{
	struct pd_text start_text, size_text;
	uint64_t start, size;

	if (pd_text_ends(line, PD_TEXT("\r")))
		line.length--;
	if (!line.length)
		return false;
	if (pd_text_split(&line, ' ', &start_text) && pd_text_split(&line, ' ', &size_text) &&
	    line.length && pd_parse_hex(start_text, &start) && pd_parse_hex(size_text, &size))
		return add(code, start, size, 0,
			   pd_keyset_add(&code->texts, line.bytes, line.length));
	if (is_finished)
		note_malformed(code, code->line_count + 1);
	return false;
}

void pd_read_perf_map(struct pd_jit_code *code, struct pd_text file)
{
	struct pd_text line;

	if (code->last_is_partial)
		code->functions.items[code->functions.count - 1].size = 0;
	if (!code->consumed)
		code->consumed = file.length - pd_without_byte_order_mark(file).length;
	for (file = pd_text_after(file, code->consumed); pd_text_split(&file, '\n', &line);) {
		bool is_finished = file.bytes;

		code->last_is_partial = add_line(code, line, is_finished) && !is_finished;
		code->consumed += is_finished ? line.length + 1 : 0;
		code->line_count += is_finished;
	}
}

static void add_record(struct pd_jit_code *code, uint32_t kind, uint64_t time,
		       struct pd_cursor body)
{
	uint64_t end = (uint64_t)code->consumed + RECORD_HEADER_SIZE + body.left;

	pd_take(&body, 2 * sizeof(uint32_t) + sizeof(uint64_t)); /* pid, tid, vma */
	if (kind == RECORD_MOVE)
		pd_take_u64(&body); /* where it was */

	uint64_t start = pd_take_u64(&body), size = pd_take_u64(&body), index = pd_take_u64(&body);
	struct pd_text name = kind == RECORD_LOAD ? pd_take_string(&body) : PD_TEXT("");
	uint32_t table = code->next_table;

	if (kind == RECORD_LOAD)
		code->next_table = 0;
	if (body.overrun) {
		note_malformed(code, code->consumed);
		return;
	}
	if (kind == RECORD_LOAD)
		pd_map_set(&code->text_by_index, index,
			   (uint64_t)table << 32 |
				   (1 + pd_keyset_add(&code->texts, name.bytes, name.length)));

	uint64_t number = pd_map_get(&code->text_by_index, index);

	if (!number || !add(code, start, size, time, (uint32_t)number - 1))
		return;
	struct pd_jit_function *added = &code->functions.items[code->functions.count - 1];

	added->table = number >> 32;
	/* Code that has moved has been patched for its new place. */
	if (kind == RECORD_LOAD && size <= body.left && end <= UINT32_MAX)
		added->code = end - body.left;
}

/* An .eh_frame and then its index, which is of no use for one function. */
static void add_table(struct pd_jit_code *code, struct pd_cursor body)
{
	uint64_t size = pd_take_u64(&body), index_size = pd_take_u64(&body);

	pd_take_u64(&body); /* how much of it is mapped */

	struct pd_text table = pd_take(&body, size);

	code->next_table = 0;
	if (body.overrun || index_size > size)
		note_malformed(code, code->consumed);
	else if (index_size < size)
		code->next_table = 1 + pd_keyset_add(&code->tables, table.bytes, size - index_size);
}

static bool read_header(struct pd_jit_code *code, struct pd_text file)
{
	struct pd_cursor header = pd_cursor_over(file, false);
	uint32_t magic = pd_take_u32(&header);

	header.swap = magic != JITDUMP_MAGIC;
	pd_take_u32(&header); /* version */

	uint32_t size = pd_take_u32(&header);

	pd_take(&header, 3 * sizeof(uint32_t) + sizeof(uint64_t)); /* machine, spare, pid, time */
	code->counts_ticks = pd_take_u64(&header) & JITDUMP_COUNTS_TICKS;
	code->is_swapped = header.swap;
	if (header.overrun || size < JITDUMP_HEADER_SIZE || size > file.length ||
	    (header.swap && __builtin_bswap32(magic) != JITDUMP_MAGIC))
		return false;
	code->consumed = size;
	return true;
}

bool pd_read_jitdump(struct pd_jit_code *code, struct pd_text file)
{
	if (!code->consumed && !read_header(code, file))
		return false;

	struct pd_cursor cursor =
		pd_cursor_over(pd_text_after(file, code->consumed), code->is_swapped);

	for (;;) {
		uint32_t kind = pd_take_u32(&cursor), size = pd_take_u32(&cursor);
		uint64_t time = pd_take_u64(&cursor);

		if (!cursor.overrun && size < RECORD_HEADER_SIZE) {
			note_malformed(code, code->consumed);
			return true;
		}

		struct pd_text body = pd_take(&cursor, size - RECORD_HEADER_SIZE);

		if (cursor.overrun) /* the rest has not been written yet */
			return true;
		if (kind == RECORD_LOAD || kind == RECORD_MOVE)
			add_record(code, kind, time, pd_cursor_over(body, code->is_swapped));
		else if (kind == RECORD_UNWINDING)
			add_table(code, pd_cursor_over(body, code->is_swapped));
		code->consumed += size;
	}
}
