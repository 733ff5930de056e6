/*
 * In a stripped musl, the code that handlers return to lies within the reach of the label `setjmp`.
 */
#include "debuginfo/symbols/elf_symbols.h"
#include "debuginfo/unwind/x86_kernel.h"

enum {
	LARGEST_C_LIBRARY =
		1 << 20, /* of those that have no unwind table to tell functions apart */
	LEAST_CODE_FOR_A_TABLE_BYTE = 16, /* in those; elsewhere it is about 6 */
};

void pd_add_signal_returns(struct pd_symtab *table, const struct pd_elf_file *binary)
{
	GElf_Shdr header;
	struct pd_text code = pd_elf_section_named(binary, ".text", &header);
	const struct pd_sigreturn *form;

	if (pd_elf_section_named(binary, ".eh_frame", &(GElf_Shdr){ 0 }).length >
	    code.length / LEAST_CODE_FOR_A_TABLE_BYTE)
		return;

	for (size_t i = 0; code.length <= LARGEST_C_LIBRARY && (form = pd_x86_sigreturn(i)); i++) {
		const char *found =
			form->machine == binary->header.e_machine
				? memmem(code.bytes, code.length, form->bytes, form->length)
				: NULL;
		const char *name = form->popped ? "__restore" : "__restore_rt";

		/* The `nop` before it is where its frame is looked up. */
		if (found && found > code.bytes && found[-1] == '\x90')
			PD_PUSH(table->symbols,
				(struct pd_symbol){
					.start = header.sh_addr + (found - 1 - code.bytes),
					.size = 1 + form->length,
					.text = pd_symtab_keep_text(table, pd_text_of(name)) });
	}
}
