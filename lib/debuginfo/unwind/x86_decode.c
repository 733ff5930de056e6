#include "debuginfo/unwind/x86_decode.h"

#include "base/cursor.h"

enum {
	LONGEST_INSTRUCTION = 15,
	LONGEST_CALL = 7, /* without prefixes */
	REX_B = 1,
	REX_X = 2,
	REX_R = 4,
	REX_W = 8,
};

/*
 * What follows each opcode, sixteen to a row:
 *   .  nothing     b  a byte      w  two bytes     z  two or four   v  two, four or eight
 *   m  ModRM       B  ModRM, b    Z  ModRM, z      t  ModRM, and for `test` a value
 *   a  an address  p  a prefix    ?  not read
 */
static const char one_byte_forms[] = "mmmmbz??mmmmbz??"
				     "mmmmbz??mmmmbz??"
				     "mmmmbzp?mmmmbzp?"
				     "mmmmbzp?mmmmbzp?"
				     "................"
				     "................"
				     "???mppppzZbB????"
				     "bbbbbbbbbbbbbbbb"
				     "BZ?Bmmmmmmmmmmmm"
				     "..........?....."
				     "aaaa....bz......"
				     "bbbbbbbbvvvvvvvv"
				     "BBw.??BZ?.???b??"
				     "mmmm???.mmmmmmmm"
				     "bbbb????zz?b????"
				     "p?pp?.tt..??..mm";
static const char two_byte_forms[] = "mmmm?.???????m??"
				     "mmmmmmmmmmmmmmmm"
				     "????????mmmmmmmm"
				     "?...????????????"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "BBBBmmm.mmmmmmmm"
				     "zzzzzzzzzzzzzzzz"
				     "mmmmmmmmmmmmmmmm"
				     "??.mBm?????mBmmm"
				     "mmmmmmmmm?Bmmmmm"
				     "mmBmBBBm........"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmm?";

static int64_t take_signed(struct pd_cursor *code, unsigned size)
{
	uint64_t value = 0;

	for (unsigned i = 0; i < size; i++)
		value |= (uint64_t)pd_take_u8(code) << (64 - 8 * (size - i));
	return size ? (int64_t)value >> (64 - 8 * size) : 0;
}

static void take_operands(struct pd_cursor *code, unsigned rex, struct pd_x86_instruction *out)
{
	unsigned modrm = pd_take_u8(code), mod = modrm >> 6, last = modrm & 7;
	bool has_index = false;

	out->reg = (modrm >> 3 & 7) | (rex & REX_R ? 8 : 0);
	out->direct = mod == 3 ? last | (rex & REX_B ? 8 : 0) : PD_X86_NO_REGISTER;
	if (mod == 3)
		return;
	if (last == 4) {
		unsigned sib = pd_take_u8(code);

		has_index = (sib >> 3 & 7) != 4 || rex & REX_X;
		last = sib & 7;
	}
	bool lacks_base = !mod && last == 5;

	out->displacement = take_signed(code, mod == 1 ? 1 : mod == 2 || lacks_base ? 4 : 0);
	out->is_absolute = lacks_base && !has_index;
	if (!lacks_base && !has_index)
		out->base = last | (rex & REX_B ? 8 : 0);
}

/* In 32-bit code the bytes that start a VEX or EVEX prefix are also old instructions. */
static bool is_vector_prefix(unsigned byte, struct pd_cursor rest, bool is_64_bit)
{
	return (byte == 0xc4 || byte == 0xc5 || byte == 0x62) &&
	       (is_64_bit || pd_take_u8(&rest) >= 0xc0);
}

static char take_opcode(struct pd_cursor *code, unsigned byte, bool is_64_bit,
			struct pd_x86_instruction *out)
{
	if (is_vector_prefix(byte, *code, is_64_bit)) {
		unsigned first = pd_take_u8(code);

		out->map = byte == 0xc5 ? PD_X86_0F : first & 7;
		pd_take(code, byte == 0x62 ? 2 : byte == 0xc4);
		byte = pd_take_u8(code);
		if (!out->map)
			return '?';
	} else if (byte == 0x0f) {
		byte = pd_take_u8(code);
		out->map = byte == 0x38 ? PD_X86_0F38 : byte == 0x3a ? PD_X86_0F3A : PD_X86_0F;
		if (out->map != PD_X86_0F)
			byte = pd_take_u8(code);
	}
	out->opcode = byte;
	if (out->map > PD_X86_0F)
		return out->map == PD_X86_0F3A ? 'B' : 'm';
	return (out->map ? two_byte_forms : one_byte_forms)[byte];
}

bool pd_x86_decode(struct pd_text bytes, bool is_64_bit, struct pd_x86_instruction *out)
{
	bytes.length = PD_MIN(bytes.length, LONGEST_INSTRUCTION);

	struct pd_cursor code = pd_cursor_over(bytes, false);
	unsigned byte, rex = 0, size = 4;

	while (one_byte_forms[byte = pd_take_u8(&code)] == 'p') {
		if (byte == 0x67 && !is_64_bit)
			return false;
		size = byte == 0x66 ? 2 : size;
	}
	if (is_64_bit && byte >> 4 == 4) {
		rex = byte;
		byte = pd_take_u8(&code);
		size = rex & REX_W ? 4 : size;
	}
	*out = (struct pd_x86_instruction){ .direct = (byte & 7) | (rex & REX_B ? 8 : 0),
					    .base = PD_X86_NO_REGISTER,
					    .is_word_wide = is_64_bit ? rex & REX_W : size == 4 };
	char form = take_opcode(&code, byte, is_64_bit, out);

	if (strchr("mBZt", form))
		take_operands(&code, rex, out);
	if (form == 't' && out->reg % 8 < 2)
		form = out->opcode & 1 ? 'z' : 'b';
	if (form == 'b' || form == 'B')
		size = 1;
	else if (form == 'w')
		size = 2;
	else if (form == 'a' || (form == 'v' && rex & REX_W))
		size = is_64_bit ? 8 : 4;
	else if (!strchr("zZv", form))
		size = 0;
	out->immediate = take_signed(&code, size);
	out->length = bytes.length - code.left;
	return !code.overrun && form != '?' && form != 'p';
}

bool pd_x86_ends_in_indirect_call(struct pd_text code)
{
	for (size_t length = 2; length <= PD_MIN(code.length, LONGEST_CALL); length++) {
		struct pd_text end = pd_text_after(code, code.length - length);
		uint8_t first = *end.bytes;
		struct pd_x86_instruction call;

		if (first == 0xff && pd_x86_decode(end, true, &call) && call.reg == 2 &&
		    call.length == length)
			return true;
	}
	return false;
}
