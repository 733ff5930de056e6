/*
 * All is read as instructions, and as a jitdump's table.
 * Besides, the first byte chooses a processor, and what the rest is:
 *   a table  the length of some call-frame instructions, those, registers, and a copied stack
 *   a file   ELF, whose rules, source lines and inlined calls are read
 */
#include "fuzz.h"

#include "debuginfo/dwarf/debug_info.h"
#include "debuginfo/unwind/cfi.h"
#include "debuginfo/unwind/generated.h"
#include "debuginfo/unwind/walk.h"
#include "debuginfo/unwind/x86_kernel.h"

enum {
	IS_FILE = 1 << 2,
	IS_SIGNAL_FRAME = 1 << 3,
	CODE_START = 0x1000,
	CODE_SIZE = 0x100,
	ADDRESSES_TRIED = 64,
};

/*
 * libdw sizes a row by the highest register that it names, up to 2 GB, and copes if refused.
 * An allocation of ours that is refused still aborts.
 */
const char *__asan_default_options(void); /* NOLINT */
const char *__asan_default_options(void)  /* NOLINT */
{
	return "allocator_may_return_null=1:max_allocation_size_mb=128";
}

static void put_entry(struct pd_buf *table, struct pd_buf *entry)
{
	pd_put_repeated(entry, 0, -entry->length % 4);
	pd_put_u32(table, entry->length);
	pd_put_text(table, pd_buf_text(entry));
	entry->length = 0;
}

/* One CIE with no instructions, and one FDE. */
static void put_eh_frame(struct pd_buf *table, const struct pd_arch *arch, bool is_signal_frame,
			 struct pd_text instructions)
{
	PD_LOCAL(pd_buf) entry = { 0 };

	pd_put_u32(&entry, 0);
	pd_put_string(&entry, is_signal_frame ? "\1zS" : "\1z");
	pd_put(&entry, "\0\1\x7c", 3); /* the code and data alignments are 1 and -4 */
	pd_put_char(&entry, arch->machine == EM_AARCH64 ? PD_AARCH64_LR : arch->pc);
	pd_put_char(&entry, 0);
	put_entry(table, &entry);
	pd_put_u32(&entry, table->length + 4);
	pd_put_u64(&entry, CODE_START);
	pd_put_u64(&entry, CODE_SIZE);
	pd_put_char(&entry, 0);
	pd_put_text(&entry, instructions);
	put_entry(table, &entry);
	pd_put_u32(table, 0);
}

static void put_elf(struct pd_buf *file, unsigned machine, struct pd_text eh_frame)
{
	struct {
		Elf64_Ehdr header;
		Elf64_Shdr sections[3];
		char strings[16];
	} head = {
		.header = { .e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB,
					 EV_CURRENT },
			    .e_type = ET_DYN,
			    .e_machine = machine,
			    .e_shoff = sizeof(head.header),
			    .e_shentsize = sizeof(*head.sections),
			    .e_shnum = PD_COUNT(head.sections),
			    .e_shstrndx = 1 },
		.sections[1] = { .sh_type = SHT_STRTAB,
				 .sh_offset = sizeof(head) - sizeof(head.strings),
				 .sh_size = sizeof(head.strings) },
		.sections[2] = { .sh_name = 1,
				 .sh_type = SHT_PROGBITS,
				 .sh_offset = sizeof(head),
				 .sh_size = eh_frame.length },
		.strings = "\0.eh_frame",
	};

	pd_put(file, &head, sizeof(head));
	pd_put_text(file, eh_frame);
}

static void walk_stack(struct pd_found *files, const struct pd_arch *arch, struct pd_cursor *input)
{
	PD_AUTO(pd_cfi) cfi = pd_cfi_new(NULL, files);
	PD_LOCAL(pd_buf) registers = { 0 };
	struct pd_user_state user = { .register_mask = ~pd_take_u64(input) >> 31 };
	struct pd_walk walk;
	union pd_rule_buffer found;

	/* Small values, so that they often point into the copy. */
	for (int i = 0; i < __builtin_popcountll(user.register_mask); i++)
		pd_put_u64(&registers, (int8_t)pd_take_u8(input));
	user.registers = pd_buf_text(&registers);
	user.stack = pd_take(input, input->left);
	pd_walk_start(&walk, arch, &user);
	for (size_t steps = 0; steps <= user.stack.length + 2; steps++) {
		uint64_t pc = CODE_START + walk.task.registers[arch->pc] % (2 * CODE_SIZE);
		bool has_rule = pd_cfi_rule(cfi, arch, pc, &found, &(uint32_t){ 0 });

		if (pd_walk_step(&walk, has_rule ? &found.rule : NULL) != PD_STEPPED)
			return;
	}
	abort();
}

static void read_file(struct pd_found *files, const struct pd_arch *arch)
{
	PD_AUTO(pd_cfi) cfi = pd_cfi_new(NULL, files);
	PD_AUTO(pd_debug_info) info = pd_debug_info_new(NULL, files, NULL);
	PD_LOCAL(pd_buf) text = { 0 };
	union pd_rule_buffer found;

	for (uint64_t address = CODE_START; address < CODE_START + ADDRESSES_TRIED; address++) {
		pd_cfi_rule(cfi, arch, address, &found, &(uint32_t){ 0 });
		pd_debug_info_line(info, address, &text);
		for (uint32_t call = pd_debug_info_innermost(info, address); call != PD_NO_CALL;
		     call = pd_debug_info_call(info, call)->outer)
			pd_put_string(&text, pd_debug_info_callee(info, call, &(bool){ false }));
	}
}

static void read_code(struct pd_text bytes, const struct pd_arch *arch)
{
	struct pd_code code = { bytes, bytes.length / 2 };
	struct pd_generated_rules known = { 0 };
	union pd_rule_buffer found;

	pd_generated_rule(&known, arch, (struct pd_generated_place){ bytes, 4, CODE_SIZE });
	pd_generated_rules_release(&known);
	pd_code_follows_call(code, arch);
	pd_code_follows_prologue(code, arch, code.at);
	if (arch->machine == EM_AARCH64)
		return;
	pd_code_find_switch(code, arch, bytes.length);
	pd_rule_for_x86_sigreturn(&found, arch, code, true);
	pd_rule_from_x86_code(&found, arch, code, bytes.length % 2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct pd_cursor input =
		pd_cursor_over((struct pd_text){ (const char *)bytes, size }, false);
	PD_LOCAL(pd_buf) table = { 0 };
	PD_LOCAL(pd_buf) file = { 0 };
	uint8_t choice = pd_take_u8(&input);
	const struct pd_arch *arch =
		pd_arch_of(pd_text_of(choice % 4 == 2 ? "aarch64" : "x86_64"),
			   &(struct pd_user_state){ .abi = choice % 4 == 1 ? 1 : 2 });

	read_code((struct pd_text){ (const char *)bytes, size }, arch);
	if (choice & IS_FILE) {
		pd_put_text(&file, pd_take(&input, input.left));
	} else {
		put_eh_frame(&table, arch, choice & IS_SIGNAL_FRAME,
			     pd_take(&input, pd_take_u8(&input)));
		put_elf(&file, arch->machine, pd_buf_text(&table));
	}
	PD_AUTO(pd_elf_file) elf = pd_elf_file_of(pd_buf_text(&file));
	struct pd_found files = { .code = elf,
				  .debug = elf,
				  .is_completed = true }; /* so none is sought */

	if (choice & IS_FILE)
		read_file(&files, arch);
	else
		walk_stack(&files, arch, &input);
	return 0;
}
