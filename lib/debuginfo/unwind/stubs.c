#include "base/cursor.h"
#include "debuginfo/unwind/rule_sources.h"

#include <dwarf.h>
#include <endian.h>

enum {
	X86_PLT_ENTRY = 16,
	X86_PLT_HEADER_PUSHED = 6, /* where the header's push ends */
	X86_PLT_ENTRY_PUSHED = 11,
	X86_END_OF_CLONE = 10, /* bytes, from its system call to its return */
	X86_64_RAX = 0,
	AARCH64_PLT_HEADER = 32,
	/* In the kernel's rt_sigframe: after a siginfo, the head of a ucontext, and an address. */
	AARCH64_SIGNAL_REGISTERS = 128 + 176 + 8,
};

#define AARCH64_SIGRETURN "\x68\x11\x80\xd2\x01\x00\x00\xd4" /* mov x8, #139; svc #0 */

struct section {
	const char *name;
	struct pd_text code;
	uint64_t offset; /* of the address sought */
};

static bool find_code(const struct pd_elf_file *file, uint64_t address, struct section *found)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = pd_elf_next_section(file, section, &header));) {
		if (!(header.sh_flags & SHF_EXECINSTR) ||
		    address - header.sh_addr >= header.sh_size)
			continue;
		*found = (struct section){ pd_elf_section_name(file, &header),
					   pd_elf_section_bytes(file, &header),
					   address - header.sh_addr };
		return *found->name;
	}
	return false;
}

static struct pd_text code_at(const struct section *section, uint64_t offset)
{
	return offset < section->code.length ? pd_text_after(section->code, offset) : PD_TEXT("");
}

static bool holds_sigreturn(const struct section *section, uint64_t offset)
{
	return pd_text_starts(code_at(section, offset), PD_TEXT(AARCH64_SIGRETURN));
}

static bool draft_aarch64_sigreturn(union pd_rule_buffer *draft, const struct pd_arch *arch,
				    const struct section *section)
{
	/* A return address is looked up less one; a sample may hit either instruction. */
	if (!holds_sigreturn(section, section->offset + 1) &&
	    !holds_sigreturn(section, section->offset) &&
	    !holds_sigreturn(section, section->offset - 4))
		return false;
	draft->rule = (struct pd_rule){ .return_register = arch->pc, .is_signal_return = true };
	pd_rule_add(draft, PD_CFA_FROM_REGISTER, arch->sp, AARCH64_SIGNAL_REGISTERS);
	for (unsigned reg = 0; reg <= arch->pc; reg++)
		pd_rule_add(draft, PD_SAVED, reg, reg * arch->word_size);
	return true;
}

static void draft_aarch64_plt(union pd_rule_buffer *draft, const struct pd_arch *arch, bool is_lazy,
			      uint64_t offset)
{
	bool has_pushed = is_lazy && offset && offset < AARCH64_PLT_HEADER;

	draft->rule =
		(struct pd_rule){ .return_register = PD_AARCH64_LR, .returns_by_register = true };
	pd_rule_add(draft, PD_CFA_FROM_REGISTER, arch->sp, has_pushed ? 16 : 0);
}

static void draft_x86_stub(union pd_rule_buffer *draft, const struct pd_arch *arch,
			   unsigned words_pushed)
{
	draft->rule = (struct pd_rule){ .return_register = arch->pc };
	pd_rule_add(draft, PD_CFA_FROM_REGISTER, arch->sp, (1 + words_pushed) * arch->word_size);
	pd_rule_add(draft, PD_SAVED, arch->pc, -(uint64_t)arch->word_size);
}

/* A lazy entry pushes one word and jumps to the header, which pushes another. */
static unsigned words_pushed_by_plt(uint64_t offset)
{
	if (offset < X86_PLT_ENTRY)
		return 1 + (offset >= X86_PLT_HEADER_PUSHED);
	return offset % X86_PLT_ENTRY >= X86_PLT_ENTRY_PUSHED;
}

/* mov (%esp), REGISTER; ret */
static bool is_i386_thunk(struct pd_text code)
{
	return code.length >= 4 &&
	       (le32toh(PD_LOAD(uint32_t, code.bytes)) & 0xffffc7ff) == 0xc324048b;
}

static bool draft_i386_thunk(union pd_rule_buffer *draft, const struct pd_arch *arch,
			     const struct section *section)
{
	if (!is_i386_thunk(code_at(section, section->offset)) &&
	    !is_i386_thunk(code_at(section, section->offset - 3)))
		return false;
	draft_x86_stub(draft, arch, 0);
	return true;
}

/* syscall; test %rax, %rax; jl FAILED; jz CHILD; ret */
static bool is_end_of_clone(struct pd_text code)
{
	return code.length >= X86_END_OF_CLONE &&
	       pd_text_starts(code, PD_TEXT("\x0f\x05\x48\x85\xc0\x7c")) &&
	       pd_text_ends((struct pd_text){ code.bytes, X86_END_OF_CLONE },
			    PD_TEXT("\x74\x01\xc3"));
}

/*
 * glibc describes no frame around the system call in clone, since two threads return from it. The
 * new one has 0 in %rax and no caller; multiplying by that test makes its return address 0.
 */
static bool draft_x86_64_clone(union pd_rule_buffer *draft, const struct pd_arch *arch,
			       const struct section *section)
{
	const struct pd_instruction return_address[] = {
		{ .code = DW_OP_bregx, .reg = X86_64_RAX },
		{ .code = DW_OP_constu },
		{ .code = DW_OP_ne },
		{ .code = DW_OP_bregx, .reg = arch->sp },
		{ .code = DW_OP_deref },
		{ .code = DW_OP_mul },
	};

	for (unsigned back = 0; !is_end_of_clone(code_at(section, section->offset - back));)
		if (++back == X86_END_OF_CLONE)
			return false;
	draft->rule = (struct pd_rule){ .return_register = arch->pc };
	pd_rule_add(draft, PD_CFA_FROM_REGISTER, arch->sp, arch->word_size);
	draft->rule.instructions[draft->rule.length++] = (struct pd_instruction){
		.code = PD_COMPUTED, .reg = arch->pc, .length = PD_COUNT(return_address)
	};
	for (size_t i = 0; i < PD_COUNT(return_address); i++)
		pd_rule_add(draft, return_address[i].code, return_address[i].reg, 0);
	return true;
}

bool pd_rule_for_stub(union pd_rule_buffer *draft, const struct pd_arch *arch,
		      const struct pd_elf_file *code, uint64_t address)
{
	struct section section;

	if (!find_code(code, address, &section))
		return false;
	bool is_lazy = !strcmp(section.name, ".plt");
	bool is_plt = pd_text_starts(pd_text_of(section.name), PD_TEXT(".plt")) ||
		      !strcmp(section.name, ".iplt");

	if (!is_plt && arch->machine == EM_AARCH64)
		return draft_aarch64_sigreturn(draft, arch, &section);
	if (!is_plt && arch->machine == EM_X86_64)
		return draft_x86_64_clone(draft, arch, &section);
	if (!is_plt)
		return arch->machine == EM_386 && draft_i386_thunk(draft, arch, &section);
	if (arch->machine == EM_AARCH64)
		draft_aarch64_plt(draft, arch, is_lazy, section.offset);
	else
		draft_x86_stub(draft, arch, is_lazy ? words_pushed_by_plt(section.offset) : 0);
	return true;
}
