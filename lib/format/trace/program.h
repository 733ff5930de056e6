/*
 * program: compiles a tracepoint's print format, which is C, into a tree that can be run on
 * payloads.
 *
 * The format is untrusted. The tree's size and depth are bounded, and it has no loops.
 * libtraceevent is not used for this, since a format can make it divide by zero or read outside the
 * payload.
 */
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "format/trace/field.h"

enum pd_print_op {
	PD_PRINT_UNKNOWN, /* a name that only the kernel knows; it fails if it is reached */
	PD_PRINT_NUMBER,
	PD_PRINT_STRING, /* `value` is its offset in `strings` */
	PD_PRINT_FIELD,  /* `value` is its index */
	PD_PRINT_LIST,   /* {A, B} */
	PD_PRINT_INDEX,
	PD_PRINT_CAST,
	PD_PRINT_CHOICE,
	PD_PRINT_BINARY, /* `value` is the operator's one or two characters */
	PD_PRINT_LENGTH,
	PD_PRINT_FLAGS,
	PD_PRINT_SYMBOLIC,
	PD_PRINT_HEX,
	PD_PRINT_HEX_STRING,
	PD_PRINT_ARRAY,
	PD_PRINT_BITMASK,
};

#define PD_OPERATOR(first, second) ((first) | (second) << 8)

/* Nodes are known by their index. Node 0 is unknown, and stands for any that is absent. */
struct pd_print_node {
	uint64_t value;
	uint16_t first, next; /* its first operand, and the operand that follows this one */
	uint8_t op, depth;
	uint8_t size; /* of its type, if it is a number */
	bool is_signed;
};

/* The caller sets the first four members, which are borrowed, and zeroes the rest. */
struct pd_print_program {
	const struct pd_trace_field *fields;
	size_t field_count;
	unsigned long_size;
	bool swap;

	PD_VEC(struct pd_print_node) nodes;
	struct pd_buf strings; /* each ends in a NUL */
	uint16_t format;       /* a string, whose `next` is the first argument; 0 if unusable */
};

/* What the addresses in a payload stand for. */
struct pd_kernel_texts {
	const struct pd_map *strings; /* by address */
	/* May be NULL. Appends the function's name, or returns false. */
	bool (*put_function)(void *context, struct pd_buf *out, uint64_t address, bool with_offset);
	void *context;
};

/* `print` is what follows "print fmt:". */
void pd_print_compile(struct pd_print_program *program, struct pd_text print);
void pd_print_program_release(struct pd_print_program *program);

/* False if it has no value. `payload` may be empty, for a constant. */
bool pd_print_number(const struct pd_print_program *program, const struct pd_print_node *node,
		     struct pd_text payload, uint64_t *value);
/*
 * Appends the text, with ? for unknown values. If the format is malformed, returns false and may
 * have appended a part.
 */
bool pd_print_run(const struct pd_print_program *program, struct pd_text payload,
		  const struct pd_kernel_texts *kernel, struct pd_buf *out);

static inline const struct pd_print_node *pd_print_operand(const struct pd_print_program *program,
							   const struct pd_print_node *node,
							   unsigned position)
{
	const struct pd_print_node *operand = &program->nodes.items[node->first];

	while (position--)
		operand = &program->nodes.items[operand->next];
	return operand;
}
