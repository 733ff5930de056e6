/*
 * x86_decode: decodes one x86 instruction, just enough to get its length and its operands.
 */
#pragma once

#include "base/text.h"

enum pd_x86_map {
	PD_X86_ONE_BYTE,
	PD_X86_0F,
	PD_X86_0F38,
	PD_X86_0F3A,
};

enum {
	PD_X86_NO_REGISTER = 16
};

/* Registers are numbered as in the instruction encoding. */
struct pd_x86_instruction {
	uint8_t length;
	uint8_t map, opcode;
	uint8_t reg;       /* ModRM's middle field, which for some opcodes chooses the operation */
	uint8_t direct;    /* the register that ModRM's last field or the opcode's low bits name */
	uint8_t base;      /* of a memory operand with no index */
	bool is_absolute;  /* the memory operand has no register but the program counter */
	bool is_word_wide; /* it works on whole registers */
	int64_t displacement, immediate;
};

/* False if the code ends too soon, or is of a rare form. */
bool pd_x86_decode(struct pd_text code, bool is_64_bit, struct pd_x86_instruction *instruction);
/* Whether the last bytes can be read as a call through a register or memory. */
bool pd_x86_ends_in_indirect_call(struct pd_text code);
