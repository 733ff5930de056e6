#include "debuginfo/unwind/cfi.h"

#include "debuginfo/unwind/debug_frame.h"
#include "debuginfo/unwind/eh_frame.h"
#include "debuginfo/unwind/rule_sources.h"
#include "debuginfo/unwind/x86_kernel.h"

struct pd_cfi {
	const struct pd_elf_file *code;
	struct pd_eh_frame eh_frame;

	const struct pd_finder *finder;
	struct pd_found *files; /* NULL once .debug_frame was sought */
	struct pd_debug_frame debug;
	struct pd_buf nearby_code;
};

/*
 * libdw sees the index only if its section comes first, and without it stops at the first zero.
 * BOLT puts the index last, and the functions that it has not moved after a zero.
 */
static void open_eh_frame(struct pd_eh_frame *eh_frame, const struct pd_elf_file *code)
{
	GElf_Shdr frames_header, index_header;
	struct pd_text frames = pd_elf_section_named(code, ".eh_frame", &frames_header);
	struct pd_text index = pd_elf_section_named(code, ".eh_frame_hdr", &index_header);

	if (frames.length && index.length && index.bytes > frames.bytes &&
	    code->header.e_ident[EI_CLASS] == ELFCLASS64)
		pd_eh_frame_open(eh_frame, code->header.e_machine,
				 (struct pd_section_copy){ frames, frames_header.sh_addr },
				 (struct pd_section_copy){ index, index_header.sh_addr });
	else
		eh_frame->table = dwarf_getcfi_elf(code->elf);
}

struct pd_cfi *pd_cfi_new(const struct pd_finder *finder, struct pd_found *files)
{
	struct pd_cfi *cfi = PD_NEW(pd_cfi);

	*cfi = (struct pd_cfi){ .code = files->code, .finder = finder, .files = files };
	if (cfi->code)
		open_eh_frame(&cfi->eh_frame, cfi->code);
	return cfi;
}

void pd_cfi_free(struct pd_cfi *cfi)
{
	pd_eh_frame_release(&cfi->eh_frame);
	pd_debug_frame_release(&cfi->debug);
	pd_buf_release(&cfi->nearby_code);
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
		pd_debug_frame_open(&cfi->debug, file);
	return dwarf_getcfi(cfi->debug.dwarf);
}

static bool draft_from_any(struct pd_cfi *cfi, const struct pd_arch *arch, uint64_t address,
			   union pd_rule_buffer *draft, struct pd_valid_range *valid)
{
	Dwarf_CFI *eh_frame = cfi->eh_frame.table;
	bool found = pd_rule_from_table(draft, arch, eh_frame, address, valid);

	/* A handler returns to the first byte of this code, and not every table starts early. */
	if (!found)
		found = pd_rule_from_table(draft, arch, eh_frame, address + 1,
					   &(struct pd_valid_range){ 0 }) &&
			draft->rule.is_signal_return;
	/* Older AArch64 kernels describe their signal return, but not the interrupted code. */
	if (!found || (draft->rule.is_signal_return && arch->machine == EM_AARCH64))
		found |= pd_rule_for_stub(draft, arch, cfi->code, address);
	return found || pd_rule_from_table(draft, arch, debug_frame(cfi), address, valid);
}

/* Go's tables, and a compiler's around inline assembly, do not tell of a change of stacks. */
static void mind_switch(struct pd_rule *rule, const struct pd_arch *arch, struct pd_code code,
			struct pd_valid_range *valid)
{
	const struct pd_instruction *cfa = rule->instructions;

	if (arch->machine == EM_AARCH64 || cfa->code != PD_CFA_FROM_REGISTER ||
	    cfa->reg != arch->sp)
		return;
	code.at -= valid->back;
	size_t end = pd_code_find_switch(code, arch, (size_t)valid->back + 1 + valid->ahead);

	if (end > valid->back)
		valid->ahead = end - valid->back - 1;
	else
		rule->has_switched_stack = end;
}

/*
 * A coroutine's first frame returns to the start of some function. The rule of the one before must
 * not carry the walk on, so a row's last byte gets a rule of its own.
 */
static void mind_last_byte(struct pd_rule *rule, const struct pd_arch *arch, struct pd_code code,
			   struct pd_valid_range *valid)
{
	code.at += (size_t)valid->ahead + 1;
	if (code.at > code.segment.length || pd_code_follows_call(code, arch))
		return;
	if (valid->ahead)
		valid->ahead--;
	else
		rule->caveat = PD_ENDS_NO_CALL;
}

bool pd_cfi_rule(struct pd_cfi *cfi, const struct pd_arch *arch, uint64_t address,
		 union pd_rule_buffer *draft, uint32_t *ahead)
{
	*ahead = 0;
	if (!cfi->code || cfi->code->header.e_machine != arch->machine)
		return false;
	struct pd_valid_range valid = { 0 };
	bool is_drafted = draft_from_any(cfi, arch, address, draft, &valid);
	struct pd_code code = pd_code_nearby(cfi->code, pd_code_in(cfi->code, address), valid.back,
					     valid.ahead, &cfi->nearby_code);
	struct pd_code next = { code.segment, code.at + 1 };

	/* musl and Go describe theirs as an ordinary function, or not at all. */
	if (pd_rule_for_x86_sigreturn(draft, arch, next, false) ||
	    pd_rule_for_x86_sigreturn(draft, arch, code, true))
		return true;
	if (!is_drafted)
		return false;
	if (!draft->rule.is_signal_return) {
		mind_switch(&draft->rule, arch, code, &valid);
		mind_last_byte(&draft->rule, arch, code, &valid);
	}
	pd_rule_note_if_plain(&draft->rule, arch);
	*ahead = valid.ahead;
	return true;
}
