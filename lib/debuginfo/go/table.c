#include "debuginfo/go/table.h"

#include "debuginfo/go/module.h"

enum {
	CALL_NUMBERS = 2, /* among a function's tables of values */
	CALL_LIST = 3,    /* among its data */

	/*
	 * The word of the module that function data counts from. Releases move it on, unannounced.
	 */
	FIRST_DATA_WORD = 38,
	LAST_DATA_WORD = 48,
	CALLS_CHECKED = 32,
};

struct pd_go_table {
	struct pd_memory memory;
	struct pd_go_module module;
	uint64_t code_base, data_base; /* 0 before Go 1.18 */
	bool has_calls;
};

struct function {
	uint32_t index;
	uint64_t start, room; /* up to the next */
	uint32_t name, unit, first_line;
	uint32_t stack_sizes, files, lines, call_numbers; /* offsets of tables of values, or 0 */
	uint64_t call_list;                               /* an address, or 0 */
};

/* Of the index: two for each function. */
static uint64_t index_entry(const struct pd_go_table *table, uint64_t number)
{
	if (table->module.version < PD_GO_1_18)
		return pd_memory_word(&table->memory, table->module.index, number);

	struct pd_cursor cursor = pd_memory_at(&table->memory, table->module.index + 4 * number);

	return pd_take_u32(&cursor);
}

static uint64_t start_of(const struct pd_go_table *table, uint32_t index)
{
	return table->code_base + index_entry(table, 2 * (uint64_t)index);
}

/* `data` is the address of the function's list of data. */
static uint64_t call_list_of(const struct pd_go_table *table, uint64_t data)
{
	const struct pd_memory *memory = &table->memory;

	if (table->module.version < PD_GO_1_18)
		return pd_memory_word(memory, data + -data % memory->word_size, CALL_LIST);

	struct pd_cursor cursor = pd_memory_at(memory, data + sizeof(uint32_t) * CALL_LIST);
	uint32_t offset = pd_take_u32(&cursor);

	return offset == UINT32_MAX ? 0 : table->data_base + offset;
}

static struct function read_function(const struct pd_go_table *table, uint32_t index)
{
	enum pd_go_version version = table->module.version;
	uint64_t address = table->module.functions + index_entry(table, 2 * (uint64_t)index + 1);
	struct pd_cursor whole = pd_memory_at(&table->memory, address);
	struct pd_cursor cursor =
		pd_cursor_at(whole, version < PD_GO_1_18 ? table->memory.word_size : 4);
	struct function function = { .index = index, .start = start_of(table, index) };

	function.room = start_of(table, index + 1) - function.start;
	function.name = pd_take_u32(&cursor);
	pd_take(&cursor, 8); /* arguments, deferred return */
	function.stack_sizes = pd_take_u32(&cursor);
	function.files = pd_take_u32(&cursor);
	function.lines = pd_take_u32(&cursor);
	if (version == PD_GO_1_2)
		return function;

	uint32_t value_tables = pd_take_u32(&cursor);

	function.unit = pd_take_u32(&cursor);
	if (version >= PD_GO_1_20)
		function.first_line = pd_take_u32(&cursor);
	pd_take(&cursor, 3); /* kind, flags */
	if (pd_take_u8(&cursor) <= CALL_LIST || value_tables <= CALL_NUMBERS)
		return function;
	function.call_list = call_list_of(table, address + (whole.left - cursor.left) +
							 sizeof(uint32_t) * value_tables);
	pd_take_array(&cursor, CALL_NUMBERS, sizeof(uint32_t));
	function.call_numbers = pd_take_u32(&cursor);
	return function;
}

static bool function_at(const struct pd_go_table *table, uint64_t address,
			struct function *function)
{
	uint32_t low = 0, high = table->module.count;

	if (address < table->module.start || address >= table->module.end)
		return false;
	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (start_of(table, middle) <= address)
			low = middle;
		else
			high = middle;
	}
	*function = read_function(table, low);
	return true;
}

/* A table of values has, for each run of code, the change in the value and the run's length. */
struct run {
	struct pd_cursor rest;
	uint64_t end; /* from the function's start */
	uint32_t value;
};

#define NO_VALUE UINT32_MAX

static struct run before_runs(const struct pd_go_table *table, uint32_t values)
{
	struct pd_cursor all = pd_cursor_over(values ? table->module.values : PD_TEXT(""), false);

	return (struct run){ pd_cursor_at(all, values), 0, NO_VALUE };
}

static bool next_run(const struct pd_go_table *table, struct run *run)
{
	uint32_t change = pd_take_varint(&run->rest), length = pd_take_varint(&run->rest);

	if (!length || (!change && run->end))
		return false;
	run->value += -(change & 1) ^ change >> 1;
	run->end += (uint64_t)length * table->module.instruction_size;
	return true;
}

static uint32_t value_at(const struct pd_go_table *table, uint32_t values, uint64_t offset)
{
	for (struct run run = before_runs(table, values); next_run(table, &run);)
		if (offset < run.end)
			return run.value;
	return NO_VALUE;
}

/* NULL unless a whole string starts there. */
static const char *string_at(struct pd_text strings, uint32_t offset)
{
	struct pd_cursor cursor = pd_cursor_at(pd_cursor_over(strings, false), offset);
	struct pd_text string = pd_take_string(&cursor);

	return cursor.overrun || !string.length ? NULL : string.bytes;
}

static bool call_at(const struct pd_go_table *table, const struct function *function,
		    uint64_t offset, struct pd_go_call *call)
{
	bool is_short = table->module.version >= PD_GO_1_20;
	uint32_t number = value_at(table, function->call_numbers, offset);
	struct pd_cursor cursor = pd_memory_at(&table->memory, function->call_list);

	pd_take_array(&cursor, number, is_short ? 16 : 20);
	pd_take(&cursor, is_short ? 4 : 12);

	uint32_t name = pd_take_u32(&cursor), site = pd_take_u32(&cursor);

	*call = (struct pd_go_call){ .key = (uint64_t)function->index << 32 | number,
				     .callee = string_at(table->module.names, name),
				     .site = function->start + site,
				     .first_line = is_short ? pd_take_u32(&cursor) : 0 };
	return function->call_list && !cursor.overrun && call->callee && site < function->room &&
	       (!name || !call->callee[-1]) &&
	       value_at(table, function->call_numbers, site) + 1 <= number;
}

/* Read from the wrong place, calls do not have both a name and a site in their caller. */
static bool calls_make_sense(const struct pd_go_table *table)
{
	unsigned checked = 0, named = 0;

	for (uint32_t i = 0; i < table->module.count && checked < CALLS_CHECKED; i++) {
		struct function function = read_function(table, i);
		struct run run = before_runs(table, function.call_numbers);
		struct pd_go_call call;

		if (!next_run(table, &run) || (run.value == NO_VALUE && !next_run(table, &run)))
			continue;
		if (!call_at(table, &function, run.end - 1, &call))
			return false;
		checked++;
		named += call.callee != table->module.names.bytes; /* as zeros would have it */
	}
	return named > checked / 2;
}

static bool find_calls(struct pd_go_table *table)
{
	if (table->module.version < PD_GO_1_18)
		return calls_make_sense(table);
	for (unsigned word = FIRST_DATA_WORD; word <= LAST_DATA_WORD; word++) {
		table->data_base = pd_memory_word(&table->memory, table->module.address, word);
		if (calls_make_sense(table))
			return true;
	}
	return false;
}

/* The end does not fit if a linker has moved parts of a very large program apart. */
static bool index_fits_code(const struct pd_go_table *table)
{
	const struct pd_go_module *module = &table->module;
	uint64_t previous = module->start;

	for (uint64_t i = 0; i <= module->count; i++) {
		uint64_t start = start_of(table, i);

		if (start < previous || (!i && start != previous))
			return false;
		previous = start;
	}
	return previous == module->end &&
	       module->end - module->start <= table->memory.binary->bytes.length;
}

struct pd_go_table *pd_go_table_new(const struct pd_elf_file *code)
{
	if (!code || !pd_may_be_go(code))
		return NULL;
	PD_AUTO(pd_go_table) table = PD_NEW(pd_go_table);

	table->memory = pd_memory_of(code);
	if (!pd_go_module_find(&table->memory, &table->module))
		return NULL;
	if (table->module.version >= PD_GO_1_18)
		table->code_base = table->module.start - index_entry(table, 0);
	if (!index_fits_code(table))
		return NULL;
	table->has_calls = find_calls(table);
	return PD_MOVE(table);
}

void pd_go_table_free(struct pd_go_table *table)
{
	pd_memory_release(&table->memory);
	free(table);
}

struct pd_text pd_go_table_names(const struct pd_go_table *table)
{
	return table->module.names;
}

bool pd_go_table_function(const struct pd_go_table *table, uint32_t index,
			  struct pd_go_function *function)
{
	if (index >= table->module.count)
		return false;

	struct function read = read_function(table, index);
	struct run run = before_runs(table, read.stack_sizes);

	/* Its tables end where it does, before the padding. C functions have none. */
	while (run.end < read.room && next_run(table, &run))
		;
	uint64_t size = run.end ? PD_MIN(run.end, read.room) : read.room;

	*function = (struct pd_go_function){ read.start, PD_MIN(size, UINT32_MAX), read.name };
	return true;
}

bool pd_go_table_line(const struct pd_go_table *table, uint64_t address, const char **file,
		      int *line)
{
	struct pd_cursor files = pd_cursor_over(table->module.unit_files, table->memory.swap);
	struct function function;

	if (!function_at(table, address, &function))
		return false;
	pd_take_array(&files,
		      (uint64_t)function.unit +
			      value_at(table, function.files, address - function.start),
		      sizeof(uint32_t));
	*file = string_at(table->module.file_names, pd_take_u32(&files));
	*line = (int32_t)value_at(table, function.lines, address - function.start);
	return !files.overrun && *file && *line > 0;
}

uint32_t pd_go_table_first_line(const struct pd_go_table *table, uint64_t address)
{
	struct function function;

	return function_at(table, address, &function) ? function.first_line : 0;
}

bool pd_go_table_call(const struct pd_go_table *table, uint64_t address, struct pd_go_call *call)
{
	struct function function;

	return table->has_calls && function_at(table, address, &function) &&
	       call_at(table, &function, address - function.start, call);
}
