#include "debuginfo/unwind/cfi.h"

#include "debuginfo/unwind/draft.h"

#include <gelf.h>

struct pd_cfi {
	Elf *code;
	unsigned machine;
	Dwarf_CFI *eh_frame;

	pd_debug_finder *find_debug; /* NULL once it was called */
	void *context;
	Dwarf *debug;

	struct pd_keyset rules;
};

struct pd_cfi *pd_cfi_new(Elf *code, pd_debug_finder *find_debug, void *context)
{
	struct pd_cfi *cfi = PD_NEW(pd_cfi);
	GElf_Ehdr header;

	*cfi = (struct pd_cfi){ .code = code, .find_debug = find_debug, .context = context };
	if (code && gelf_getehdr(code, &header)) {
		cfi->machine = header.e_machine;
		cfi->eh_frame = dwarf_getcfi_elf(code);
	}
	return cfi;
}

void pd_cfi_free(struct pd_cfi *cfi)
{
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->debug);
	pd_keyset_release(&cfi->rules);
	free(cfi);
}

static bool has_debug_frame(Elf *elf)
{
	GElf_Shdr header;
	size_t strings;

	if (!elf || elf_getshdrstrndx(elf, &strings))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS
					   ? elf_strptr(elf, strings, header.sh_name)
					   : NULL;

		if (name && pd_text_ends(pd_text_of(name), PD_TEXT("debug_frame")))
			return true;
	}
	return false;
}

/* libdw inflates every section of a file that it opens, so it gets only one that will help. */
static Dwarf_CFI *debug_frame(struct pd_cfi *cfi)
{
	if (cfi->find_debug) {
		Elf *elf = has_debug_frame(cfi->code) ? cfi->code : cfi->find_debug(cfi->context);

		cfi->find_debug = NULL;
		if (has_debug_frame(elf))
			cfi->debug = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	}
	return dwarf_getcfi(cfi->debug);
}

/* Only a row's end is used: libdw gives too early a start after DW_CFA_restore_state. */
static bool draft_from_table(union pd_draft *draft, const struct pd_arch *arch, Dwarf_CFI *table,
			     uint64_t address, uint32_t *ahead)
{
	PD_AUTO_FREE Dwarf_Frame *row = NULL;
	Dwarf_Addr end = 0;

	if (!table || dwarf_cfi_addrframe(table, address, &row) ||
	    !pd_draft_from_row(draft, arch, row))
		return false;
	dwarf_frame_info(row, NULL, &end, NULL);
	if (end > address && !draft->rule.is_signal_return)
		*ahead = PD_MIN(end - address - 1, UINT32_MAX);
	return true;
}

const struct pd_rule *pd_cfi_rule(struct pd_cfi *cfi, const struct pd_arch *arch, uint64_t address,
				  uint32_t *ahead)
{
	union pd_draft draft;

	*ahead = 0;
	if (cfi->machine != arch->machine)
		return NULL;
	bool found = draft_from_table(&draft, arch, cfi->eh_frame, address, ahead);

	/* A handler returns to the first byte of this code, and not every table starts early. */
	if (!found)
		found = draft_from_table(&draft, arch, cfi->eh_frame, address + 1,
					 &(uint32_t){ 0 }) &&
			draft.rule.is_signal_return;
	/* Older AArch64 kernels describe their signal return, but not the interrupted code. */
	if (!found || (draft.rule.is_signal_return && arch->machine == EM_AARCH64))
		found |= pd_draft_for_stub(&draft, arch, cfi->code, address);
	if (!found && !draft_from_table(&draft, arch, debug_frame(cfi), address, ahead))
		return NULL;
	size_t size = sizeof(draft.rule) + draft.rule.length * sizeof(*draft.rule.instructions);
	uint32_t number = pd_keyset_add(&cfi->rules, &draft, size);

	return (const struct pd_rule *)cfi->rules.keys.items[number].bytes;
}
