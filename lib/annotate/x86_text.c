/*
 * Zydis gives the prefixes and the operands. Its AT&T mnemonics have sizes where no assembler takes
 * one (vmovqq) and lack them where one is needed (div), so those are made here.
 */
#include "annotate/x86_text.h"

enum {
	MNEMONIC_WIDTH = 6,
	LONGEST_TEXT = 256,
};

void pd_x86_formatter_init(ZydisFormatter *formatter, bool is_intel_syntax)
{
	static const ZydisFormatterProperty zeroed[] = { ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
							 ZYDIS_FORMATTER_PROP_DISP_PADDING,
							 ZYDIS_FORMATTER_PROP_IMM_PADDING,
							 ZYDIS_FORMATTER_PROP_HEX_UPPERCASE };

	ZydisFormatterInit(formatter, is_intel_syntax ? ZYDIS_FORMATTER_STYLE_INTEL
						      : ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < PD_COUNT(zeroed); i++)
		ZydisFormatterSetProperty(formatter, zeroed[i], 0);
	ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
	ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, is_intel_syntax);
}

/* Zydis has jnle for jg. */
static void put_mnemonic(struct pd_buf *out, const ZydisDecodedInstruction *in)
{
	static const char conditions[][2][4] = { { "nbe", "a" }, { "nb", "ae" }, { "nle", "g" },
						 { "nl", "ge" }, { "nz", "ne" }, { "z", "e" } };
	struct pd_text name = pd_text_of(ZydisMnemonicGetString(in->mnemonic));
	ZydisInstructionCategory category = in->meta.category;
	bool is_conditional = category == ZYDIS_CATEGORY_COND_BR ||
			      category == ZYDIS_CATEGORY_CMOV || category == ZYDIS_CATEGORY_SETCC;

	for (size_t i = 0; is_conditional && i < PD_COUNT(conditions); i++)
		if (pd_text_ends(name, pd_text_of(conditions[i][0])) &&
		    !pd_text_ends(name, PD_TEXT("cxz"))) {
			pd_put(out, name.bytes, name.length - strlen(conditions[i][0]));
			return pd_put_string(out, conditions[i][1]);
		}
	pd_put_text(out, name);
}

static const char *integer_suffix(unsigned bits)
{
	return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : bits == 64 ? "q" : "";
}

static const char *x87_suffix(const ZydisDecodedOperand *memory)
{
	if (memory->element_type == ZYDIS_ELEMENT_TYPE_INT)
		return memory->size == 16 ? "s" : memory->size == 32 ? "l" : "ll";
	return memory->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32   ? "s"
	       : memory->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64 ? "l"
	       : memory->element_type == ZYDIS_ELEMENT_TYPE_FLOAT80 ? "t"
								    : "";
}

/* The size of an operand in memory, where no register tells it. */
static const char *suffix_of(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *operands,
			     size_t count)
{
	ZydisInstructionCategory category = in->meta.category;
	const ZydisDecodedOperand *last = &operands[count - 1];

	if (category == ZYDIS_CATEGORY_CONVERT && last->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	    strstr(ZydisMnemonicGetString(in->mnemonic), "si2"))
		return integer_suffix(last->size);
	if (operands->type != ZYDIS_OPERAND_TYPE_MEMORY)
		return "";
	switch (category) {
	case ZYDIS_CATEGORY_X87_ALU:
		return x87_suffix(operands);
	case ZYDIS_CATEGORY_BINARY:
	case ZYDIS_CATEGORY_LOGICAL:
	case ZYDIS_CATEGORY_DATAXFER:
	case ZYDIS_CATEGORY_BITBYTE:
	case ZYDIS_CATEGORY_WIDENOP:
		return last->type == ZYDIS_OPERAND_TYPE_REGISTER ? ""
								 : integer_suffix(operands->size);
	case ZYDIS_CATEGORY_SHIFT:
	case ZYDIS_CATEGORY_ROTATE:
		return count == 2 ? integer_suffix(operands->size) : "";
	default:
		return "";
	}
}

static void put_att_mnemonic(struct pd_buf *out, const ZydisDecodedInstruction *in,
			     const ZydisDecodedOperand *operands, size_t count)
{
	static const struct {
		ZydisMnemonic mnemonic;
		char name[5];
	} renamed[] = { { ZYDIS_MNEMONIC_CBW, "cbtw" },   { ZYDIS_MNEMONIC_CWDE, "cwtl" },
			{ ZYDIS_MNEMONIC_CDQE, "cltq" },  { ZYDIS_MNEMONIC_CWD, "cwtd" },
			{ ZYDIS_MNEMONIC_CDQ, "cltd" },   { ZYDIS_MNEMONIC_CQO, "cqto" },
			{ ZYDIS_MNEMONIC_MOVZX, "movz" }, { ZYDIS_MNEMONIC_MOVSX, "movs" },
			{ ZYDIS_MNEMONIC_MOVSXD, "movs" } };

	for (size_t i = 0; i < PD_COUNT(renamed); i++)
		if (in->mnemonic == renamed[i].mnemonic)
			return pd_putf(out, "%s%s%s", renamed[i].name,
				       count ? integer_suffix(operands[1].size) : "",
				       count ? integer_suffix(operands[0].size) : "");
	put_mnemonic(out, in);
	pd_put_string(out, count ? suffix_of(in, operands, count) : "");
}

void pd_put_x86(const ZydisFormatter *formatter, const ZydisDecodedInstruction *in,
		const ZydisDecodedOperand *operands, uint64_t address, struct pd_buf *out)
{
	ZydisDecodedInstruction shown = *in;
	char whole[LONGEST_TEXT] = "";
	size_t start = out->length;
	bool is_att = formatter->style == ZYDIS_FORMATTER_STYLE_ATT;

	/* A long nop has a register that means nothing. */
	if (in->meta.category == ZYDIS_CATEGORY_WIDENOP)
		shown.operand_count_visible = PD_MIN(shown.operand_count_visible, 1);
	ZydisFormatterFormatInstruction(formatter, &shown, operands, shown.operand_count_visible,
					whole, sizeof(whole), address, NULL);

	const char *mnemonic = strstr(whole, ZydisMnemonicGetString(in->mnemonic));

	if (!mnemonic)
		return pd_put_string(out, whole);
	const char *rest = strchr(mnemonic, ' ');

	pd_put(out, whole, mnemonic - whole);
	if (is_att)
		put_att_mnemonic(out, in, operands, shown.operand_count_visible);
	else
		put_mnemonic(out, in);
	if (!rest)
		return;
	do
		pd_put_char(out, ' ');
	while (out->length - start <= MNEMONIC_WIDTH);
	if (is_att && pd_x86_is_branch(in) && operands->type != ZYDIS_OPERAND_TYPE_IMMEDIATE &&
	    rest[1] != '*')
		pd_put_char(out, '*');
	pd_put_string(out, rest + 1);
}
