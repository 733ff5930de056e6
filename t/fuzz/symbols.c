/*
 * The first byte chooses what the rest is: a kallsyms table, a perf map, a jitdump or an ELF file.
 * JIT files are read in two parts, as if they grew, and must give what one reading gives.
 */
#include "fuzz.h"

#include "debuginfo/symbols/elf_build.h"
#include "debuginfo/symbols/jit_code.h"
#include "debuginfo/symbols/kallsyms.h"

enum {
	KALLSYMS,
	PERF_MAP,
	JITDUMP,
	ELF,
	KINDS
};

enum {
	MOST_TRIED = 256
};

static void name_all(struct pd_symtab *table, struct pd_names *names)
{
	for (size_t i = 0; i < PD_MIN(table->symbols.count, MOST_TRIED); i++) {
		uint64_t address = table->symbols.items[i].start + i % 2;
		struct pd_valid_range valid = PD_VALID_EVERYWHERE;
		const struct pd_symbol *symbol = pd_symtab_find(table, address, &valid);
		struct pd_function function;

		if (symbol &&
		    (symbol != pd_symtab_find(table, address - valid.back, &PD_VALID_EVERYWHERE) ||
		     symbol != pd_symtab_find(table, address + valid.ahead, &PD_VALID_EVERYWHERE)))
			abort();
		if (symbol)
			pd_symtab_describe(table, symbol, address, names, &function);
		if (symbol && (function.offset >= function.size || !function.name))
			abort();
	}
}

static void read_kallsyms(struct pd_text text, struct pd_names *names)
{
	PD_AUTO(pd_kallsyms) kallsyms = NULL;
	struct pd_diag diag = { 0 };

	if (!pd_kallsyms_read(&kallsyms, fuzz_file(text.bytes, text.length), &diag))
		return;
	name_all(&kallsyms->kernel, names);
	PD_EACH (module, kallsyms->modules)
		name_all(module, names);
}

static void read_jit_file(struct pd_jit_code *code, int kind, struct pd_text text)
{
	if (kind == PERF_MAP)
		pd_read_perf_map(code, text);
	else
		pd_read_jitdump(code, text);
}

static struct pd_text name_at(const struct pd_jit_code *code, const struct pd_jit_function *place)
{
	const struct pd_jit_function *found = pd_jit_code_find(code, place->start, place->time);

	return found ? code->texts.keys.items[found->text] : PD_TEXT("");
}

static void read_growing(int kind, struct pd_text text)
{
	PD_LOCAL(pd_jit_code) whole = { 0 };
	PD_LOCAL(pd_jit_code) grown = { 0 };

	read_jit_file(&whole, kind, text);
	read_jit_file(&grown, kind, (struct pd_text){ text.bytes, text.length / 2 });
	read_jit_file(&grown, kind, text);
	for (size_t i = 0; i < PD_MIN(whole.functions.count, MOST_TRIED); i++) {
		const struct pd_jit_function *function = &whole.functions.items[i];

		if (!pd_jit_code_first(&whole, function->start) ||
		    !pd_text_equal(name_at(&whole, function), name_at(&grown, function)))
			abort();
	}
}

static void read_elf(struct pd_text bytes, struct pd_names *names)
{
	PD_AUTO(pd_elf_build) build = PD_NEW(pd_elf_build);
	struct pd_elf_file *binary = pd_elf_file_of(bytes);
	const struct pd_mapping mapping = { .end = 4096, .file = &(struct pd_file){ 0 } };
	struct pd_function function = { .valid = PD_VALID_EVERYWHERE };
	uint64_t address;

	if (!binary)
		return;
	build->demangles = true;
	pd_found_adopt(&build->files, binary);
	pd_elf_build_describe(build, UINT64_MAX, names, &function); /* which loads every table */
	if (pd_elf_build_address(build, &mapping, 0x400, &address))
		pd_elf_build_describe(build, address, names, &function);
	name_all(&build->symbols, names);
	name_all(&build->stubs, names);
	name_all(&build->function_starts, names);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (!size)
		return 0;
	PD_AUTO(pd_names) names = pd_names_new();
	struct pd_text text = { (const char *)bytes + 1, size - 1 };
	int kind = bytes[0] % KINDS;

	if (kind == KALLSYMS)
		read_kallsyms(text, names);
	else if (kind == ELF)
		read_elf(text, names);
	else
		read_growing(kind, text);
	return 0;
}
