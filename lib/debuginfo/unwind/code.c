#include "debuginfo/unwind/code.h"

#include "base/cursor.h"
#include "debuginfo/unwind/x86_decode.h"

#include <endian.h>

enum {
	AARCH64_INSTRUCTION = 4,
	LONGEST_PROLOGUE = 16, /* instructions */
	X86_DIRECT_CALL = 5,
	X86_SP = 4,
	X86_BP = 5,
	LARGE_SEGMENT = 8 << 20,
	MOST_COPIED = 16 << 10,
	MARGIN = 32, /* longer than an instruction, or the return from a signal handler */
};

struct pd_code pd_code_in(const struct pd_elf_file *file, uint64_t address)
{
	if (!file || !file->has_code)
		return (struct pd_code){ 0 };
	PD_EACH (segment, file->segments)
		if (segment->p_flags & PF_X && address - segment->p_vaddr < segment->p_filesz &&
		    segment->p_offset <= file->bytes.length &&
		    segment->p_filesz <= file->bytes.length - segment->p_offset)
			return (struct pd_code){ { file->bytes.bytes + segment->p_offset,
						   segment->p_filesz },
						 address - segment->p_vaddr };
	return (struct pd_code){ 0 };
}

struct pd_code pd_code_nearby(const struct pd_elf_file *file, struct pd_code code, uint32_t back,
			      uint32_t ahead, struct pd_buf *room)
{
	if (code.segment.length < LARGE_SEGMENT || (uint64_t)back + ahead > MOST_COPIED)
		return code;
	size_t before = PD_MIN(code.at, (size_t)back + MARGIN);
	struct pd_text part = pd_text_after(code.segment, code.at - before);

	part.length = PD_MIN(part.length, before + ahead + MARGIN);
	room->length = 0;
	pd_elf_file_copy_part(file, part, room);
	return (struct pd_code){ pd_buf_text(room), before };
}

static uint32_t aarch64_instruction(struct pd_code code, int64_t offset)
{
	struct pd_cursor cursor = pd_cursor_over(pd_code_from(code, offset), false);

	return le32toh(pd_take_u32(&cursor));
}

bool pd_code_follows_indirect_call(struct pd_code code, const struct pd_arch *arch)
{
	if (arch->machine != EM_AARCH64)
		return pd_x86_ends_in_indirect_call(
			(struct pd_text){ code.segment.bytes, code.at });
	/* blr, with or without a key */
	return (aarch64_instruction(code, -AARCH64_INSTRUCTION) & 0xfefff000) == 0xd63f0000;
}

bool pd_code_follows_call(struct pd_code code, const struct pd_arch *arch)
{
	if (arch->machine == EM_AARCH64)
		return (aarch64_instruction(code, -AARCH64_INSTRUCTION) & 0xfc000000) ==
			       0x94000000 ||
		       pd_code_follows_indirect_call(code, arch);
	/* A goroutine starts as if called by a `nop` that stands before a call. */
	return pd_text_starts(pd_code_from(code, -X86_DIRECT_CALL), PD_TEXT("\xe8")) ||
	       pd_text_starts(pd_code_from(code, -1), PD_TEXT("\x90\xe8")) ||
	       pd_code_follows_indirect_call(code, arch);
}

/* add x29, sp, #N */
static bool follows_aarch64_prologue(struct pd_code code, int64_t at)
{
	for (int i = 0; i < LONGEST_PROLOGUE && at < 0; i++, at += AARCH64_INSTRUCTION)
		if ((aarch64_instruction(code, at) & 0xffc003ff) == 0x910003fd)
			return true;
	return false;
}

/* The frame pointer is pushed or stored, and then pointed at that very place. */
static bool follows_x86_prologue(struct pd_code code, int64_t at, bool is_64_bit)
{
	struct pd_x86_instruction in;
	int64_t saved_at = -1;

	for (int i = 0; i < LONGEST_PROLOGUE && at < 0 &&
			pd_x86_decode(pd_code_from(code, at), is_64_bit, &in);
	     i++, at += in.length) {
		unsigned opcode = in.map ? 0 : in.opcode;

		if (opcode / 8 == 0x50 / 8)
			saved_at = in.direct == X86_BP ? 0 : -1;
		else if (opcode == 0x89 && in.reg == X86_BP && in.base == X86_SP)
			saved_at = in.displacement;
		else if ((opcode == 0x81 || opcode == 0x83) && in.direct == X86_SP)
			saved_at = -1;
		else if ((opcode == 0x89 && in.reg == X86_SP && in.direct == X86_BP) ||
			 (opcode == 0x8b && in.reg == X86_BP && in.direct == X86_SP) ||
			 (opcode == 0x8d && in.reg == X86_BP && in.base == X86_SP))
			return saved_at == in.displacement;
	}
	return false;
}

bool pd_code_follows_prologue(struct pd_code code, const struct pd_arch *arch, uint32_t offset)
{
	return arch->machine == EM_AARCH64
		       ? follows_aarch64_prologue(code, -(int64_t)offset)
		       : follows_x86_prologue(code, -(int64_t)offset, arch->word_size == 8);
}

/* `mov` or `xchg`, from anywhere but the frame pointer. */
static bool loads_sp(const struct pd_x86_instruction *in)
{
	if (in->map || !in->is_word_wide)
		return false;
	if (in->opcode == 0x87)
		return in->reg == X86_SP || in->direct == X86_SP;
	return in->opcode == 0x89 ? in->direct == X86_SP && in->reg != X86_BP
				  : in->opcode == 0x8b && in->reg == X86_SP && in->direct != X86_BP;
}

typedef uint8_t bytes_16 __attribute__((vector_size(16)));

/* Far quicker than decoding, and seldom true. It may look a little past `length`. */
static bool may_load_sp(struct pd_text code, size_t length, bool is_64_bit)
{
	const uint8_t rex = is_64_bit ? 0xff : 0;
	const size_t reach = sizeof(bytes_16) + 2;

	/* There, the first opcode has no byte before it to stand for the prefix. */
	if (!is_64_bit && length && strchr("\x87\x89\x8b", *code.bytes))
		return true;
	for (size_t i = 0; i < length; i += sizeof(bytes_16)) {
		if (code.length - i < reach)
			return true;
		bytes_16 prefix = (PD_LOAD(bytes_16, code.bytes + i) ^ 0x48) & rex;
		bytes_16 opcode = PD_LOAD(bytes_16, code.bytes + i + 1);
		bytes_16 modrm = PD_LOAD(bytes_16, code.bytes + i + 2);
		bytes_16 hits = (bytes_16)(((opcode == 0x89) & ((modrm & 0xc7) == 0xc4) &
					    ((prefix & 0xf9) == 0)) |
					   ((opcode == 0x8b) & ((modrm & 0x38) == 0x20) &
					    ((prefix & 0xfc) == 0)) |
					   ((opcode == 0x87) & ((prefix & 0xf8) == 0) &
					    (((modrm & 0xc7) == 0xc4) | ((modrm & 0x38) == 0x20))));

		if (PD_LOAD(uint64_t, &hits) | PD_LOAD(uint64_t, (char *)&hits + sizeof(uint64_t)))
			return true;
	}
	return false;
}

size_t pd_code_find_switch(struct pd_code code, const struct pd_arch *arch, size_t length)
{
	struct pd_text text = pd_code_from(code, 0);
	struct pd_x86_instruction in;

	length = PD_MIN(text.length, length);
	if (!may_load_sp(text, length, arch->word_size == 8))
		return 0;
	text.length = length;
	for (size_t at = 0; pd_x86_decode(pd_text_after(text, at), arch->word_size == 8, &in);
	     at += in.length)
		if (loads_sp(&in))
			return at + in.length;
	return 0;
}
