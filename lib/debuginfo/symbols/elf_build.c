#include "debuginfo/symbols/elf_build.h"

#include "debuginfo/symbols/elf_symbols.h"

enum {
	SMALLEST_PAGE = 4 << 10,
	LARGEST_PAGE = 64 << 10,
	MAX_SEGMENTS = 32,
};

void pd_elf_build_free(struct pd_elf_build *build)
{
	pd_task_await(&build->loading);
	pd_found_release(&build->files);
	pd_symtab_release(&build->symbols);
	pd_symtab_release(&build->go_functions);
	pd_symtab_release(&build->stubs);
	pd_symtab_release(&build->function_starts);
	pd_symtab_release(&build->variables);
	free(build->segments.items);
	free(build);
}

static void add_symbols(const struct pd_elf_build *build, struct pd_symtab *table)
{
	const struct pd_found *files = &build->files;

	table->demangles = build->demangles;
	if (files->symbols) {
		pd_add_elf_symbols(table, files->symbols);
	} else if (files->code) {
		PD_AUTO(pd_elf_file) mini =
			files->code->has_mini_symtab ? pd_elf_file_mini_symtab(files->code) : NULL;

		if (mini)
			pd_add_elf_symbols(table, mini);
		pd_add_elf_symbols(table, files->code);
	}
}

static void finish(struct pd_elf_build *build, struct pd_symtab *table)
{
	PD_EACH (file, build->files.owned)
		pd_elf_file_page_out(*file); /* first, as sorting takes a second copy */
	pd_symtab_finish(table);
	build->has_unchecked_table = true;
}

struct pd_symtab *pd_elf_build_symbols(struct pd_elf_build *build)
{
	if (!build->symbols.is_finished) {
		add_symbols(build, &build->symbols);
		finish(build, &build->symbols);
	}
	return &build->symbols;
}

void pd_elf_build_read_variables(struct pd_elf_build *build)
{
	struct pd_symtab *table = &build->variables;
	const struct pd_elf_file *code = build->files.code;
	size_t kept = 0;

	add_symbols(build, table);
	/* A label such as _edata marks a border, and is no name for what follows it. */
	PD_EACH (symbol, table->symbols)
		if (!symbol->is_label)
			table->symbols.items[kept++] = *symbol;
	table->symbols.count = kept;
	pd_symtab_finish(table);
	for (size_t i = 0; code && i < PD_MIN(code->segments.count, (size_t)MAX_SEGMENTS); i++)
		PD_PUSH(build->segments, code->segments.items[i]);
}

struct pd_symtab *pd_elf_build_go_functions(struct pd_elf_build *build)
{
	if (!build->go_functions.is_finished) {
		pd_add_go_functions(&build->go_functions, build->files.code);
		finish(build, &build->go_functions);
	}
	return &build->go_functions;
}

static struct pd_symtab *stubs(struct pd_elf_build *build)
{
	if (!build->stubs.is_finished && build->files.code) {
		build->stubs.demangles = build->demangles;
		pd_add_plt_stubs(&build->stubs, build->files.code, pd_elf_build_symbols(build));
		if (!build->files.symbols)
			pd_add_signal_returns(&build->stubs, build->files.code);
		finish(build, &build->stubs);
	}
	return &build->stubs;
}

static struct pd_symtab *function_starts(struct pd_elf_build *build)
{
	if (!build->function_starts.is_finished && build->files.code) {
		pd_add_function_starts(&build->function_starts, build->files.code,
				       pd_elf_build_symbols(build));
		finish(build, &build->function_starts);
	}
	return &build->function_starts;
}

static void load(void *context)
{
	struct pd_elf_build *build = context;

	pd_elf_build_symbols(build);
	if (!build->files.symbols) {
		pd_elf_build_go_functions(build);
		stubs(build);
		function_starts(build);
	}
	build->was_intact_then = !pd_found_changed(&build->files);
}

void pd_elf_build_load_ahead(struct pd_elf_build *build, struct pd_crew *crew)
{
	if (build->was_loaded_ahead)
		return;
	build->was_loaded_ahead = true;
	pd_task_start(&build->loading, crew, PD_NEEDED_LATE, load, build);
}

/* A label has no size, but is over where the unwind tables start or end a function. */
static const struct pd_symbol *symbol_at(struct pd_elf_build *build, uint64_t address,
					 struct pd_valid_range *valid)
{
	const struct pd_symtab *table = pd_elf_build_symbols(build);
	const struct pd_symbol *symbol = pd_symtab_find(table, address, valid);
	struct pd_valid_range unbroken = PD_VALID_EVERYWHERE;

	if (!symbol || !symbol->is_label)
		return symbol;
	pd_symtab_find(function_starts(build), address, &unbroken);
	valid->back = PD_MIN(valid->back, unbroken.back);
	valid->ahead = PD_MIN(valid->ahead, unbroken.ahead);
	if (address - symbol->start <= unbroken.back)
		return symbol;
	return symbol->outer ? &table->symbols.items[symbol->outer - 1] : NULL;
}

void pd_elf_build_describe(struct pd_elf_build *build, uint64_t elf_address, struct pd_names *names,
			   struct pd_function *function)
{
	struct pd_valid_range *valid = &function->valid;
	const struct pd_symbol *symbol = symbol_at(build, elf_address, valid);
	/* Where symbols have been stripped, a label may reach over functions that had their own. */
	bool is_sure = symbol && (!symbol->is_label || build->files.symbols);
	const struct pd_symbol *other;

	if (!is_sure &&
	    (other = pd_symtab_find(pd_elf_build_go_functions(build), elf_address, valid)))
		pd_symtab_describe(&build->go_functions, other, elf_address, names, function);
	else if (!is_sure && (other = pd_symtab_find(stubs(build), elf_address, valid)))
		pd_symtab_describe(&build->stubs, other, elf_address, names, function);
	else if (!is_sure && (other = pd_symtab_find(function_starts(build), elf_address, valid)) &&
		 (!symbol || other->start > symbol->start))
		pd_symtab_describe(&build->function_starts, other, elf_address, names, function);
	else if (symbol)
		pd_symtab_describe(&build->symbols, symbol, elf_address, names, function);
}

bool pd_elf_build_recall(struct pd_elf_build *build, uint64_t elf_address, struct pd_names *names,
			 struct pd_function *function)
{
	if (!build->files.symbols) {
		pd_elf_build_describe(build, elf_address, names, function);
		return true;
	}
	const struct pd_symbol *symbol =
		pd_symtab_find(&build->symbols, elf_address, &function->valid);

	if (!symbol || symbol->is_label)
		return false;
	pd_symtab_describe(&build->symbols, symbol, elf_address, names, function);
	return true;
}

/* Segments can share a page of the file, each with its own bias, so go by the very offset. */
static bool address_by_offset(const struct pd_elf_file *code, uint64_t offset,
			      uint64_t *elf_address)
{
	PD_EACH (segment, code->segments) {
		if (offset - segment->p_offset < segment->p_filesz) {
			*elf_address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

/* A debug file has lost its offsets, but a mapping as long as its only code segment is that one. */
static bool address_by_length(const struct pd_elf_file *debug, const struct pd_mapping *mapping,
			      uint64_t address, uint64_t *elf_address)
{
	GElf_Phdr code = { 0 };
	int count = 0;

	PD_EACH (segment, debug->segments) {
		if (segment->p_flags & PF_X) {
			code = *segment;
			count++;
		}
	}
	for (uint64_t page = SMALLEST_PAGE; count == 1 && page <= LARGEST_PAGE; page *= 4) {
		uint64_t start = code.p_vaddr & -page;
		uint64_t end = (code.p_vaddr + code.p_memsz + page - 1) & -page;

		if (end - start == mapping->end - mapping->start && !(mapping->start % page)) {
			*elf_address = address - mapping->start + start;
			return true;
		}
	}
	return false;
}

bool pd_elf_build_address(const struct pd_elf_build *build, const struct pd_mapping *mapping,
			  uint64_t address, uint64_t *elf_address)
{
	const struct pd_elf_file *code = build->files.code;
	const struct pd_elf_file *debug =
		build->files.symbols ? build->files.symbols : build->files.debug;
	bool is_vdso = mapping->file->kind == PD_FILE_VDSO;

	/* A 32-bit process has a vdso of its own, under the same name. */
	if (code && is_vdso &&
	    (code->header.e_ident[EI_CLASS] == ELFCLASS64) != (mapping->start > UINT32_MAX))
		return false;
	if (code)
		return address_by_offset(code,
					 address - mapping->start + (is_vdso ? 0 : mapping->offset),
					 elf_address);
	*elf_address = address;
	return debug && (debug->header.e_type == ET_EXEC ||
			 address_by_length(debug, mapping, address, elf_address));
}
