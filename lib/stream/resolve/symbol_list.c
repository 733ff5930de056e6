#include "stream/resolve/symbol_list.h"

#include "debuginfo/symbols/symbols.h"
#include "model/machine/machine.h"

struct symbol_list {
	struct pd_sink sink;
	struct pd_writing to;
	struct pd_symbols *symbols;
	struct pd_map listed; /* a set of images */
};

static void put_table(struct symbol_list *list, struct pd_symtab *table, pd_name path)
{
	struct pd_buf *out = &list->to.output->buf;
	struct pd_function function = { 0 };

	PD_EACH (symbol, table->symbols) {
		pd_name before = function.name;

		/*
		 * Through a search, which settles on the same one of several aliases as a sample's.
		 */
		const struct pd_symbol *found =
			pd_symtab_find(table, symbol->start, &function.valid);

		if (found)
			pd_symtab_describe(table, found, symbol->start, list->to.names, &function);
		if (function.name == before)
			continue;
		pd_put_text(out, pd_name_field(list->to.names, function.name));
		pd_put_char(out, '\t');
		pd_put_text(out, pd_name_field(list->to.names, path));
		pd_put_char(out, '\n');
	}
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct symbol_list *list = (struct symbol_list *)sink;
	struct pd_machine *machine = record->input->machine;

	if (record->kind != PD_MMAP)
		return true;
	const struct pd_process *process =
		pd_machine_thread(machine, record->pid, record->tid)->process;
	const struct pd_mapping *mapping = pd_space_find(
		pd_machine_space(machine, process, record->mmap.mode), record->mmap.start);

	if (!mapping || mapping->file->kind == PD_FILE_JIT)
		return true;
	struct pd_image *image =
		pd_symbols_open(list->symbols, mapping, pd_machine_origin(machine), record->time);

	if (pd_map_get(&list->listed, (uintptr_t)image))
		return true;
	pd_map_set(&list->listed, (uintptr_t)image, true);
	if (image->table) {
		put_table(list, image->table, mapping->file->path);
	} else if (image->build && pd_image_may_be_read(image, PD_USE_NAMES)) {
		put_table(list, pd_elf_build_symbols(image->build), mapping->file->path);
		put_table(list, pd_elf_build_go_functions(image->build), mapping->file->path);
	} else if (image->trust != PD_CHECKED) {
		pd_say(list->to.output->diag, PD_WARNING, "%s: not listed: %s",
		       pd_name_field(list->to.names, mapping->file->path).bytes, image->advice);
	}
	return pd_output_drain(list->to.output);
}

static void release(struct pd_sink *sink)
{
	struct symbol_list *list = (struct symbol_list *)sink;

	pd_symbols_cleanup(&list->symbols);
	pd_map_release(&list->listed);
}

struct pd_sink *pd_symbol_list_new(const struct pd_writing *writing,
				   const struct pd_symbol_options *options)
{
	struct symbol_list *list = PD_NEW(symbol_list);
	PD_AUTO(pd_sink) sink = &list->sink;

	*list = (struct symbol_list){ { .put = put, .release = release }, .to = *writing };
	return pd_symbols_new(&list->symbols, options, writing->names, writing->output->diag)
		       ? PD_MOVE(sink)
		       : NULL;
}
