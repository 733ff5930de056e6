#include "debuginfo/go/table.h"
#include "debuginfo/symbols/elf_symbols.h"

void pd_add_go_functions(struct pd_symtab *table, const struct pd_elf_file *binary)
{
	PD_AUTO(pd_go_table) go = pd_go_table_new(binary);
	struct pd_go_function function;

	if (!go)
		return;

	struct pd_text names = pd_go_table_names(go);
	uint32_t first_text = pd_symtab_keep_text(table, names);

	for (uint32_t i = 0; first_text != PD_NAMELESS && pd_go_table_function(go, i, &function);
	     i++)
		if (function.name < names.length && function.size)
			PD_PUSH(table->symbols,
				(struct pd_symbol){ .start = function.start,
						    .size = function.size,
						    .text = first_text + function.name,
						    .binding = PD_GLOBAL });
}
