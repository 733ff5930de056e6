#include "debuginfo/go/module.h"

#include "store/elf_section.h"

/* Words of runtime.moduledata. A slice is a pointer, a length and a capacity. */
enum {
	NAMES = 1,
	UNIT_FILES = 4,
	FILE_NAMES = 7,
	VALUES = 10,
	FUNCTIONS = 13,
	INDEX = 16,
	START = 20,

	OLD_INDEX = 3,
	OLD_FILES = 6,
	OLD_START = 10,
};

enum {
	MAX_HEADER_SIZE = 256
};

bool pd_may_be_go(const struct pd_elf_file *code)
{
	return !elf_nextscn(code->elf, NULL) ||
	       pd_section_next_named(code->elf, NULL, "gopclntab") ||
	       pd_section_next_named(code->elf, NULL, "go.buildinfo") ||
	       pd_section_next_named(code->elf, NULL, "noptrdata");
}

static struct pd_text slice(const struct pd_memory *memory, uint64_t address, unsigned word,
			    size_t width)
{
	struct pd_cursor cursor = pd_memory_at(memory, pd_memory_word(memory, address, word));

	return pd_take_array(&cursor, pd_memory_word(memory, address, word + 1), width);
}

static bool read_header(const struct pd_memory *memory, uint64_t header,
			struct pd_go_module *module)
{
	static const uint32_t magics[] = { [PD_GO_1_2] = 0xfffffffb,
					   [PD_GO_1_16] = 0xfffffffa,
					   [PD_GO_1_18] = 0xfffffff0,
					   [PD_GO_1_20] = 0xfffffff1 };
	struct pd_cursor cursor = pd_memory_at(memory, header);
	uint32_t magic = pd_take_u32(&cursor);

	while (module->version < PD_GO_1_20 && magics[module->version] != magic)
		module->version++;
	if (magics[module->version] != magic || pd_take_u16(&cursor))
		return false;
	module->instruction_size = pd_take_u8(&cursor);
	module->count = pd_memory_word(memory, header + 8, 0);
	return module->instruction_size && pd_take_u8(&cursor) == memory->word_size;
}

static bool read_module(const struct pd_memory *memory, uint64_t address, uint64_t header,
			struct pd_go_module *module)
{
	/*
	 * It points to the header and then just past it, which rules out nearly all else cheaply.
	 */
	if (pd_memory_word(memory, address, NAMES) - header > MAX_HEADER_SIZE &&
	    pd_memory_word(memory, address, OLD_INDEX) - header > MAX_HEADER_SIZE)
		return false;
	*module = (struct pd_go_module){ .address = address };
	if (!read_header(memory, header, module))
		return false;

	bool is_old = module->version == PD_GO_1_2;
	unsigned index = is_old ? OLD_INDEX : INDEX, start = is_old ? OLD_START : START;

	module->names = slice(memory, address, is_old ? 0 : NAMES, 1);
	module->unit_files = slice(memory, address, is_old ? OLD_FILES : UNIT_FILES, 4);
	module->file_names = slice(memory, address, is_old ? 0 : FILE_NAMES, 1);
	module->values = slice(memory, address, is_old ? 0 : VALUES, 1);
	module->functions = pd_memory_word(memory, address, is_old ? 0 : FUNCTIONS);
	module->index = pd_memory_word(memory, address, index);
	module->start = pd_memory_word(memory, address, start);
	module->end = pd_memory_word(memory, address, start + 1);
	return module->count && module->count < module->names.length &&
	       pd_memory_word(memory, address, index + 1) == module->count + UINT64_C(1);
}

static bool search(const struct pd_memory *memory, struct pd_go_module *module)
{
	size_t searched = 0;

	PD_EACH (segment, memory->segments) {
		if (!segment->is_writable ||
		    (searched += segment->bytes.length) > memory->binary->bytes.length)
			continue;
		for (uint64_t at = -segment->address % memory->word_size;
		     at < segment->bytes.length; at += memory->word_size) {
			uint64_t header = pd_memory_word(memory, segment->address + at, 0);

			if (header && read_module(memory, segment->address + at, header, module))
				return true;
		}
	}
	return false;
}

bool pd_go_module_find(struct pd_memory *memory, struct pd_go_module *module)
{
	if (search(memory, module))
		return true;
	pd_memory_relocate(memory);
	return memory->relocated.count && search(memory, module);
}
