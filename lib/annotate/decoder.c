#include "annotate/decoder.h"

#include "annotate/x86_text.h"
#include "base/cursor.h"

#include <capstone/capstone.h>
#include <elf.h>
#include <endian.h>
#include <inttypes.h>

enum {
	AARCH64_INSTRUCTION = 4,
};

struct pd_decoder {
	ZydisDecoder x86;
	ZydisFormatter formatter;
	csh aarch64;
	cs_insn *scratch; /* NULL for x86 */
};

static void start_x86(struct pd_decoder *decoder, bool is_64_bit, bool is_intel_syntax)
{
	ZydisDecoderInit(&decoder->x86,
			 is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
			 is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	pd_x86_formatter_init(&decoder->formatter, is_intel_syntax);
}

static bool start_aarch64(struct pd_decoder *decoder)
{
	return !cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &decoder->aarch64) &&
	       !cs_option(decoder->aarch64, CS_OPT_DETAIL, CS_OPT_ON) &&
	       (decoder->scratch = cs_malloc(decoder->aarch64));
}

struct pd_decoder *pd_decoder_new(unsigned machine, bool is_intel_syntax)
{
	PD_AUTO(pd_decoder) decoder = PD_NEW(pd_decoder);

	if (machine == EM_X86_64 || machine == EM_386)
		start_x86(decoder, machine == EM_X86_64, is_intel_syntax);
	else if (machine != EM_AARCH64 || !start_aarch64(decoder))
		return NULL;
	return PD_MOVE(decoder);
}

void pd_decoder_free(struct pd_decoder *decoder)
{
	if (decoder->scratch)
		cs_free(decoder->scratch, 1);
	if (decoder->aarch64)
		cs_close(&decoder->aarch64);
	free(decoder);
}

static struct pd_decoded decode_x86(struct pd_decoder *decoder, struct pd_text bytes,
				    uint64_t address, struct pd_buf *text)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction in;

	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder->x86, bytes.bytes, bytes.length, &in,
						 operands))) {
		if (text)
			pd_putf(text, ".byte  0x%02x", (uint8_t)*bytes.bytes);
		return (struct pd_decoded){ .length = 1 };
	}
	struct pd_decoded decoded = { .length = in.length };

	for (const ZydisDecodedOperand *at = operands; at < operands + in.operand_count_visible;
	     at++) {
		bool is_memory = at->type == ZYDIS_OPERAND_TYPE_MEMORY;
		ZyanU64 target;

		if ((is_memory
			     ? at->mem.base != ZYDIS_REGISTER_RIP
			     : at->type != ZYDIS_OPERAND_TYPE_IMMEDIATE || !at->imm.is_relative) ||
		    !ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&in, at, address, &target)))
			continue;
		decoded.target = target;
		decoded.reference = !is_memory              ? PD_BRANCHES_TO
				    : pd_x86_is_branch(&in) ? PD_BRANCHES_THROUGH
							    : PD_POINTS_TO;
	}
	if (text)
		pd_put_x86(&decoder->formatter, &in, operands, address, text);
	return decoded;
}

static bool is_aarch64_branch(const struct pd_decoder *decoder, const cs_insn *in)
{
	return in->id == ARM64_INS_BL || cs_insn_group(decoder->aarch64, in, ARM64_GRP_JUMP);
}

static struct pd_decoded decode_aarch64(struct pd_decoder *decoder, struct pd_text bytes,
					uint64_t address, struct pd_buf *text)
{
	struct pd_decoded decoded = { .length = AARCH64_INSTRUCTION };
	struct pd_cursor cursor = pd_cursor_over(bytes, false);
	const uint8_t *at = (const uint8_t *)bytes.bytes;
	cs_insn *in = decoder->scratch;

	if (!text)
		return decoded;
	if (!cs_disasm_iter(decoder->aarch64, &at, &bytes.length, &address, in)) {
		pd_putf(text, ".inst  0x%08" PRIx32, le32toh(pd_take_u32(&cursor)));
		return decoded;
	}
	const cs_arm64 *detail = &in->detail->arm64;

	pd_putf(text, *in->op_str ? "%-6s %s" : "%s%s", in->mnemonic, in->op_str);
	if (is_aarch64_branch(decoder, in) && detail->op_count &&
	    detail->operands[detail->op_count - 1].type == ARM64_OP_IMM) {
		decoded.reference = PD_BRANCHES_TO;
		decoded.target = detail->operands[detail->op_count - 1].imm;
	}
	return decoded;
}

struct pd_decoded pd_decode(struct pd_decoder *decoder, struct pd_text bytes, uint64_t address,
			    struct pd_buf *text)
{
	return (decoder->scratch ? decode_aarch64 : decode_x86)(decoder, bytes, address, text);
}
