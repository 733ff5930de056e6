#include "debuginfo/symbols/kallsyms.h"

#include "base/block.h"
#include "base/short_numbers.h"
#include "base/source.h"

#include <inttypes.h>

enum {
	LONGEST_USUAL_NAME = 64,
	SHORT_LINE = 24,         /* most are longer */
	MAX_RESERVED = 32 << 20, /* bytes of a file, whose size may promise too much */
};

void pd_kallsyms_free(struct pd_kallsyms *kallsyms)
{
	pd_symtab_release(&kallsyms->kernel);
	pd_symtab_release(&kallsyms->others);
	pd_keyset_release(&kallsyms->module_names);
	PD_EACH (module, kallsyms->modules)
		pd_symtab_release(module);
	free(kallsyms->modules.items);
	free(kallsyms);
}

struct pd_symtab *pd_kallsyms_module(const struct pd_kallsyms *kallsyms, struct pd_text name)
{
	uint32_t index = pd_keyset_find(&kallsyms->module_names, name.bytes, name.length);

	return index == PD_NO_KEY ? NULL : &kallsyms->modules.items[index];
}

/* `module` is empty for the kernel's own. */
PD_INLINE void add_symbol(struct pd_kallsyms *kallsyms, uint64_t address, char type,
			  struct pd_text name, struct pd_text module)
{
	struct pd_symbol symbol = { .start = address, .size = UINT32_MAX, .is_label = true };
	struct pd_symtab *table = &kallsyms->kernel;

	type |= 'a' - 'A';
	if (!name.length || name.bytes[0] == '$' || type == 'a')
		return;
	bool is_kept =
		type == 't' || type == 'w' || (!module.length && (type == 'd' || type == 'b'));

	if (module.length || !is_kept)
		PD_PUSH(kallsyms->others.symbols, (struct pd_symbol){ .start = address });
	if (!is_kept)
		return;
	if (pd_text_is(name, "_etext") || pd_text_is(name, "_einittext"))
		symbol.size = 0;
	if (module.length)
		table = PD_SLOT(kallsyms->modules, pd_keyset_add(&kallsyms->module_names,
								 module.bytes, module.length));
	symbol.text = pd_symtab_keep_with_slack(table, name);
	PD_PUSH(table->symbols, symbol);
}

/* ADDRESS TYPE NAME, then a tab and [MODULE] if it is in one. */
static bool add_line(struct pd_kallsyms *kallsyms, struct pd_text line)
{
	struct pd_text digits, name;
	uint64_t address;

	/* nm leaves the address of an undefined symbol blank. */
	if (!line.length || line.bytes[0] == ' ')
		return true;
	if (!pd_split_with_slack(&line, ' ', &digits) ||
	    !pd_parse_hex_with_slack(digits, &address) || line.length < 3 || line.bytes[1] != ' ')
		return false;
	struct pd_text module = pd_text_after(line, 2);

	pd_split_with_slack(&module, '\t', &name);
	add_symbol(kallsyms, address, line.bytes[0], name, module);
	return true;
}

/* Does the same for as long as the lines that have been read are a 64-bit kernel's own. */
static void add_usual_lines(struct pd_kallsyms *kallsyms, struct pd_source *source)
{
	const size_t digits = 16, head = digits + strlen(" T ");
	struct pd_text text;
	uint64_t address;

	while ((text = pd_source_clean_text(source)).length > head + LONGEST_USUAL_NAME &&
	       pd_parse_short_hex((struct pd_text){ text.bytes, digits }, &address) &&
	       text.bytes[digits] == ' ' && text.bytes[digits + 1] > ' ' &&
	       text.bytes[digits + 2] == ' ') {
		struct pd_text name = { text.bytes + head, 0 };
		uint64_t blanks = UINT64_C(1) << (LONGEST_USUAL_NAME - 1);

#pragma GCC unroll 4
		for (size_t at = 0; at < LONGEST_USUAL_NAME; at += PD_BLOCK)
			blanks |= (uint64_t)PD_BLOCK_BITS(PD_BLOCK_AT(name.bytes + at) <= ' ')
				  << at;
		name.length = __builtin_ctzll(blanks);
		if (!name.length || name.bytes[name.length] != '\n')
			return;
		add_symbol(kallsyms, address, text.bytes[digits + 1], name, PD_TEXT(""));
		pd_source_take_clean_lines(source, 1, head + name.length + 1);
		pd_source_line_was_useful(source);
	}
}

/* No line has a size, so a symbol ends at the next of any kind and of any module. */
static void finish(struct pd_symtab *table, const struct pd_symtab *others)
{
	pd_symtab_end_labels(table, others);
	pd_symtab_finish(table);
}

static void resize(struct pd_symtab *table, size_t string_bytes, size_t symbols)
{
	table->strings.bytes = pd_resize(table->strings.bytes, string_bytes, 1);
	table->strings.capacity = string_bytes;
	table->symbols.items =
		pd_resize(table->symbols.items, symbols, sizeof(*table->symbols.items));
	table->symbols.capacity = symbols;
}

bool pd_kallsyms_read(struct pd_kallsyms **read, const char *path, struct pd_diag *diag)
{
	PD_AUTO(pd_kallsyms) kallsyms = PD_NEW(pd_kallsyms);
	PD_AUTO(pd_source) source = NULL;
	const struct pd_symtab *kernel = &kallsyms->kernel;
	struct pd_text line;

	if (!pd_source_open(&source, path, diag))
		return false;
	size_t size = PD_MIN((uint64_t)source->status.st_size, (uint64_t)MAX_RESERVED);

	/* Growing would copy the table several times. What is not used is given back. */
	resize(&kallsyms->kernel, size, size / SHORT_LINE);
	while (pd_source_line(source, &line)) {
		if (source->line_has_nul)
			return pd_fail(diag, "%s:%" PRIu64 ": " PD_ZEROED_LINE, source->name,
				       source->line_number);
		if (line.length && line.bytes[0] != ' ')
			pd_source_line_was_useful(source);
		if (!add_line(kallsyms, line))
			return pd_fail(diag,
				       "%s:%" PRIu64
				       ": not a line of /proc/kallsyms (ADDRESS TYPE NAME)",
				       source->name, source->line_number);
		add_usual_lines(kallsyms, source);
	}
	if (diag->failed)
		return false;
	resize(&kallsyms->kernel, kernel->strings.length, kernel->symbols.count);
	pd_symtab_finish(&kallsyms->others);
	finish(&kallsyms->kernel, &kallsyms->others);
	PD_EACH (module, kallsyms->modules)
		finish(module, &kallsyms->others);
	pd_symtab_release(&kallsyms->others);
	if (kernel->symbols.count && !kernel->symbols.items[kernel->symbols.count - 1].start)
		return pd_fail(
			diag,
			"%s: its addresses are hidden; copy it with CAP_SYSLOG and the sysctl "
			"kernel.kptr_restrict below 2",
			source->name);
	*read = PD_MOVE(kallsyms);
	return true;
}
