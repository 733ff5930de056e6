#include "debuginfo/symbols/kallsyms.h"

#include "base/block.h"
#include "base/short_numbers.h"
#include "base/source.h"

#include <inttypes.h>

enum {
	SHORT_LINE = 32,         /* most are longer */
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

/* ADDRESS TYPE NAME, then a tab and [MODULE] if it is in one. */
static bool add_line(struct pd_kallsyms *kallsyms, struct pd_text line)
{
	struct pd_symbol symbol = { .size = UINT32_MAX, .is_label = true };
	struct pd_symtab *table = &kallsyms->kernel;
	struct pd_text address, name;

	/* nm leaves the address of an undefined symbol blank. */
	if (!line.length || line.bytes[0] == ' ')
		return true;
	if (!pd_split_with_slack(&line, ' ', &address) ||
	    !pd_parse_hex_with_slack(address, &symbol.start) || line.length < 3 ||
	    line.bytes[1] != ' ')
		return false;

	char type = line.bytes[0] | ('a' - 'A');
	struct pd_text module = pd_text_after(line, 2);
	bool is_code = type == 't' || type == 'w';

	pd_split_with_slack(&module, '\t', &name);
	if (!name.length || name.bytes[0] == '$' || type == 'a')
		return true;
	bool is_kept = is_code || (!module.length && (type == 'd' || type == 'b'));

	if (module.length || !is_kept)
		PD_PUSH(kallsyms->others.symbols, (struct pd_symbol){ .start = symbol.start });
	if (!is_kept)
		return true;
	if (name.bytes[0] == '_' && (pd_text_is(name, "_etext") || pd_text_is(name, "_einittext")))
		symbol.size = 0;
	if (module.length)
		table = PD_SLOT(kallsyms->modules, pd_keyset_add(&kallsyms->module_names,
								 module.bytes, module.length));
	symbol.text = pd_symtab_keep_with_slack(table, name);
	PD_PUSH(table->symbols, symbol);
	return true;
}

/* No line has a size, so a symbol ends at the next of any kind and of any module. */
static void finish(struct pd_symtab *table, const struct pd_symtab *others)
{
	pd_symtab_end_labels(table, others);
	pd_symtab_finish(table);
}

/* Growing would copy the table several times, while room that is not used costs nothing. */
static void reserve(struct pd_symtab *table, uint64_t file_size)
{
	size_t size = PD_MIN(file_size, (uint64_t)MAX_RESERVED);

	pd_buf_room(&table->strings, size);
	PD_RESERVE(table->symbols, size / SHORT_LINE);
}

bool pd_kallsyms_read(struct pd_kallsyms **read, const char *path, struct pd_diag *diag)
{
	PD_AUTO(pd_kallsyms) kallsyms = PD_NEW(pd_kallsyms);
	PD_AUTO(pd_source) source = NULL;
	const struct pd_symtab *kernel = &kallsyms->kernel;
	struct pd_text line;

	if (!pd_source_open(&source, path, diag))
		return false;
	reserve(&kallsyms->kernel, source->status.st_size);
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
	}
	if (diag->failed)
		return false;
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
