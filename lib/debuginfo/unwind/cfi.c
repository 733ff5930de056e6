#include "debuginfo/unwind/cfi.h"

#include "debuginfo/files/dwarf_file.h"
#include "debuginfo/unwind/rule_sources.h"

struct pd_cfi {
	const struct pd_elf_file *code;
	Dwarf_CFI *eh_frame;

	const struct pd_finder *finder;
	struct pd_found *files; /* NULL once .debug_frame was sought */
	struct pd_dwarf_file debug;
};

struct pd_cfi *pd_cfi_new(const struct pd_finder *finder, struct pd_found *files)
{
	struct pd_cfi *cfi = PD_NEW(pd_cfi);

	*cfi = (struct pd_cfi){ .code = files->code, .finder = finder, .files = files };
	if (cfi->code)
		cfi->eh_frame = dwarf_getcfi_elf(cfi->code->elf);
	return cfi;
}

void pd_cfi_free(struct pd_cfi *cfi)
{
	dwarf_cfi_end(cfi->eh_frame);
	pd_dwarf_file_release(&cfi->debug);
	free(cfi);
}

static bool has_debug_frame(const struct pd_elf_file *file)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     file && (section = pd_elf_next_section(file, section, &header));)
		if (header.sh_type != SHT_NOBITS &&
		    pd_text_ends(pd_text_of(pd_elf_section_name(file, &header)),
				 PD_TEXT("debug_frame")))
			return true;
	return false;
}

static Dwarf_CFI *debug_frame(struct pd_cfi *cfi)
{
	struct pd_found *files = PD_MOVE(cfi->files);
	const struct pd_elf_file *file = files ? cfi->code : NULL;

	if (files && !has_debug_frame(file)) {
		pd_find_dwarf(cfi->finder, files);
		file = files->debug;
	}
	if (has_debug_frame(file))
		pd_dwarf_file_open(&cfi->debug, file, PD_FOR_UNWINDING);
	return dwarf_getcfi(cfi->debug.dwarf);
}

/* Only a row's end is used: libdw gives too early a start after DW_CFA_restore_state. */
static bool draft_from_table(union pd_rule_buffer *draft, const struct pd_arch *arch,
			     Dwarf_CFI *table, uint64_t address, uint32_t *ahead)
{
	PD_AUTO_FREE Dwarf_Frame *row = NULL;
	Dwarf_Addr end = 0;

	if (!table || dwarf_cfi_addrframe(table, address, &row) ||
	    !pd_rule_from_row(draft, arch, row))
		return false;
	dwarf_frame_info(row, NULL, &end, NULL);
	if (end > address && !draft->rule.is_signal_return)
		*ahead = PD_MIN(end - address - 1, UINT32_MAX);
	return true;
}

bool pd_cfi_rule(struct pd_cfi *cfi, const struct pd_arch *arch, uint64_t address,
		 union pd_rule_buffer *draft, uint32_t *ahead)
{
	*ahead = 0;
	if (!cfi->code || cfi->code->header.e_machine != arch->machine)
		return false;
	bool found = draft_from_table(draft, arch, cfi->eh_frame, address, ahead);

	/* A handler returns to the first byte of this code, and not every table starts early. */
	if (!found)
		found = draft_from_table(draft, arch, cfi->eh_frame, address + 1,
					 &(uint32_t){ 0 }) &&
			draft->rule.is_signal_return;
	/* Older AArch64 kernels describe their signal return, but not the interrupted code. */
	if (!found || (draft->rule.is_signal_return && arch->machine == EM_AARCH64))
		found |= pd_rule_for_stub(draft, arch, cfi->code, address);
	return found || draft_from_table(draft, arch, debug_frame(cfi), address, ahead);
}
