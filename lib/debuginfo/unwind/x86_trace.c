/*
 * Code with no unwind table still says how it returns. This follows it from an address to a
 * return, and notes what it does to the stack pointer on the way.
 */
#include "base/map.h"
#include "debuginfo/unwind/code.h"
#include "debuginfo/unwind/x86_decode.h"

enum {
	SP = 4,
	BP = 5,
	REGISTERS = 16,
	MAX_INSTRUCTIONS = 4096,
	LONGEST_EPILOGUE = 16,
	MAX_BRANCHES = 128,
	LARGEST_FRAME = 1 << 24,
	NOWHERE = INT32_MIN,
};

/* One way through the code. Places on the stack count from where its pointer was at the start. */
struct path {
	uint64_t at;
	int32_t sp;        /* or NOWHERE */
	int32_t untouched; /* from here up, the stack is as it was at the start */
	int32_t called;    /* the highest stack pointer at any call, or NOWHERE */
	int32_t bp;        /* if the path has pointed it at the stack */
	int32_t saved[REGISTERS];
	bool has_set_bp, has_stored_bp;
};

enum outcome {
	GOES_ON,
	BRANCHES,
	RETURNS,
	MAY_RETURN, /* a jump through a register: a tail call, or a switch */
	LEAVES_BY_BP,
	UNCLEAR,
};

static void set_sp(struct path *path, int32_t from, int64_t change)
{
	bool is_known = from != NOWHERE && llabs(from + change) < LARGEST_FRAME;

	path->sp = is_known ? from + change : NOWHERE;
	path->untouched = PD_MAX(path->untouched, path->sp);
}

static void load(struct path *path, unsigned reg, int64_t offset)
{
	bool is_old = path->sp != NOWHERE && llabs(offset) < LARGEST_FRAME &&
		      path->sp + offset >= path->untouched;

	path->saved[reg] = is_old ? path->sp + offset : NOWHERE;
	if (reg == BP) {
		path->has_set_bp = is_old;
		path->bp = NOWHERE;
	}
}

static void pop(struct path *path, unsigned reg, int word)
{
	load(path, reg, 0);
	set_sp(path, reg == SP ? NOWHERE : path->sp, word);
}

/* The register that an instruction of the first map writes, if it can hold an address. */
static unsigned destination(const struct pd_x86_instruction *in)
{
	unsigned code = in->opcode;

	if (code < 0x38 && (code % 8 == 1 || code % 8 == 3))
		return code & 2 ? in->reg : in->direct;
	if (code == 0x8b || code == 0x8d || (code == 0x87 && in->direct != SP))
		return in->reg;
	if (code == 0x87 || code == 0x89 || code == 0xc7 || code / 8 == 0x90 / 8 ||
	    code / 8 == 0xb8 / 8 || ((code == 0x81 || code == 0x83) && in->reg != 7))
		return in->direct;
	return PD_X86_NO_REGISTER;
}

/* For `mov` and `lea`, the register that the value is a constant away from. */
static unsigned source(const struct pd_x86_instruction *in)
{
	return !in->is_word_wide    ? PD_X86_NO_REGISTER
	       : in->opcode == 0x89 ? in->reg
	       : in->opcode == 0x8b ? in->direct
	       : in->opcode == 0x8d ? in->base
				    : PD_X86_NO_REGISTER;
}

static enum outcome write_sp(struct path *path, const struct pd_x86_instruction *in)
{
	bool has_constant = in->opcode == 0x81 || in->opcode == 0x83;

	if (source(in) == BP && !path->has_set_bp)
		return LEAVES_BY_BP;
	if (source(in) == BP || source(in) == SP)
		set_sp(path, source(in) == BP ? path->bp : path->sp, in->displacement);
	else if (has_constant && (in->reg == 0 || in->reg == 5))
		set_sp(path, path->sp, in->reg ? -in->immediate : in->immediate);
	else
		path->sp = NOWHERE;
	return GOES_ON;
}

static enum outcome move_data(struct path *path, const struct pd_x86_instruction *in)
{
	bool is_on_stack = in->base == SP && in->is_word_wide;

	if (destination(in) == SP)
		return write_sp(path, in);
	/* Go has saved its frame pointer by `mov`. */
	if (in->opcode == 0x89 && in->reg == BP && is_on_stack) {
		path->has_stored_bp = true;
	} else if (in->opcode == 0x8b && in->reg == BP && is_on_stack && !path->has_stored_bp) {
		load(path, BP, in->displacement);
	} else if (destination(in) == BP) {
		path->has_set_bp = true;
		path->bp = source(in) == SP && !in->displacement ? path->sp : NOWHERE;
	}
	return GOES_ON;
}

static enum outcome run(struct path *path, const struct pd_x86_instruction *in, int word)
{
	unsigned code = in->opcode, operation = code == 0xff ? in->reg % 8 : 0;

	if (in->map)
		return in->map == PD_X86_0F && code >> 4 == 8 ? BRANCHES : GOES_ON;
	if (code >> 4 == 7 || code / 4 == 0xe0 / 4)
		return BRANCHES;
	if (code == 0xc2 || code == 0xc3 || (operation == 4 && in->is_absolute))
		return RETURNS;
	if (operation == 4)
		return MAY_RETURN;
	if (code == 0xc9 && !path->has_set_bp)
		return LEAVES_BY_BP;
	if (code == 0xc9) {
		set_sp(path, path->bp, 0);
		pop(path, BP, word);
	} else if (code == 0xe9 || code == 0xeb) {
		path->at += in->immediate;
	} else if ((code == 0xe8 && in->immediate) || operation == 2) {
		path->called = PD_MAX(path->called, path->sp);
	} else if (code / 8 == 0x50 / 8 || code == 0x68 || code == 0x6a || code == 0x9c ||
		   code == 0xe8 || operation == 6) {
		set_sp(path, path->sp, -word);
	} else if (code / 8 == 0x58 / 8) {
		pop(path, in->direct, word);
	} else if (code == 0x8f || code == 0x9d) {
		set_sp(path, path->sp, word);
	} else {
		return operation == 3 || operation == 5 ? UNCLEAR : move_data(path, in);
	}
	return GOES_ON;
}

/*
 * A path that has run on into the next function returns with the stack as it was at a
 * call, whereas a function that calls has a frame to take down.
 */
static bool can_return(const struct path *path)
{
	return path->sp == path->untouched && path->sp > path->called;
}

static void draft_return(union pd_rule_buffer *draft, const struct pd_arch *arch,
			 const struct path *path)
{
	static const uint8_t dwarf_64[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	int64_t cfa = path->sp + arch->word_size;

	draft->rule = (struct pd_rule){ .return_register = arch->pc };
	pd_rule_add(draft, PD_CFA_FROM_REGISTER, arch->sp, cfa);
	pd_rule_add(draft, PD_SAVED, arch->pc, path->sp - cfa);
	for (unsigned reg = 0; reg < arch->pc; reg++)
		if (path->saved[reg] != NOWHERE)
			pd_rule_add(draft, PD_SAVED, arch->word_size == 8 ? dwarf_64[reg] : reg,
				    path->saved[reg] - cfa);
}

/* A frame that was realigned has only a copy of the return address, and the way out goes on. */
static bool writes_sp_again(struct pd_text code, bool is_64_bit)
{
	struct pd_x86_instruction in;
	struct path straight = { 0 };

	for (int i = 0; i < LONGEST_EPILOGUE && pd_x86_decode(code, is_64_bit, &in); i++) {
		if (!in.map && destination(&in) == SP)
			return true;
		if (run(&straight, &in, 0) != GOES_ON || straight.at)
			break;
		code = pd_text_after(code, in.length);
	}
	return false;
}

static void draft_frame_pointer(union pd_rule_buffer *draft, const struct pd_arch *arch,
				struct pd_text rest)
{
	int64_t word = arch->word_size;

	draft->rule = (struct pd_rule){ .return_register = arch->pc };
	if (writes_sp_again(rest, word == 8))
		draft->rule.caveat = PD_CFA_IS_FLOOR;
	pd_rule_add(draft, PD_CFA_FROM_REGISTER, arch->fp, 2 * word);
	pd_rule_add(draft, PD_SAVED, arch->pc, -word);
	pd_rule_add(draft, PD_SAVED, arch->fp, -2 * word);
}

struct search {
	struct pd_text code;
	int word;
	struct path waiting[MAX_BRANCHES];
	size_t count, instructions;
	struct pd_map targets; /* of the jumps that were taken */
};

static bool is_new_target(struct search *search, uint64_t at)
{
	if (at >= search->code.length || pd_map_get(&search->targets, at))
		return false;
	pd_map_set(&search->targets, at, 1);
	return true;
}

/* Runs to the end of a path, and leaves its branches waiting. */
static enum outcome follow(struct search *search, struct path *path)
{
	struct pd_x86_instruction in;

	while (search->instructions++ < MAX_INSTRUCTIONS &&
	       pd_x86_decode(pd_text_after(search->code, path->at), search->word == 8, &in)) {
		uint64_t next = path->at += in.length;
		enum outcome outcome = run(path, &in, search->word);

		if (outcome > BRANCHES)
			return outcome;
		if (path->at != next && !is_new_target(search, path->at))
			break;
		if (outcome == BRANCHES && search->count < MAX_BRANCHES &&
		    is_new_target(search, next + in.immediate)) {
			search->waiting[search->count] = *path;
			search->waiting[search->count++].at += in.immediate;
		}
	}
	return UNCLEAR;
}

bool pd_rule_from_x86_code(union pd_rule_buffer *draft, const struct pd_arch *arch,
			   struct pd_code code, bool is_after_call)
{
	struct search search = { .code = code.segment, .word = arch->word_size, .count = 1 };
	enum outcome best = UNCLEAR;

	search.waiting[0] = (struct path){ .at = code.at,
					   .bp = NOWHERE,
					   .called = is_after_call ? 0 : NOWHERE };
	for (unsigned reg = 0; reg < REGISTERS; reg++)
		search.waiting[0].saved[reg] = NOWHERE;
	while (search.count && (best == UNCLEAR || best == MAY_RETURN)) {
		struct path path = search.waiting[--search.count];
		enum outcome outcome = follow(&search, &path);

		if (outcome == LEAVES_BY_BP)
			draft_frame_pointer(draft, arch, pd_text_after(code.segment, path.at));
		else if (outcome != UNCLEAR && can_return(&path))
			draft_return(draft, arch, &path);
		else
			continue;
		best = outcome;
	}
	pd_map_release(&search.targets);
	return best != UNCLEAR;
}
