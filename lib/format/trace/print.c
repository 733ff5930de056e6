/* Runs a print format: the kernel's printf, and the helpers that give it texts. */
#include "format/trace/pointees.h"
#include "format/trace/program.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	MAX_WIDTH = 256,
	MAX_OUTPUT = 32 << 10, /* the kernel's own limit is a page or two */
};

struct printer {
	const struct pd_print_program *program;
	struct pd_text payload;
	const struct pd_kernel_texts *kernel;
	struct pd_buf *out;
	size_t limit;
	const struct pd_print_node *argument; /* the latest */
	bool has_failed;
};

struct conversion {
	bool is_left, has_zeros, is_alternate;
	char sign;            /* for a number that is not negative; or 0 */
	int width, precision; /* -1: none */
	unsigned size;
};

static void put_text(struct printer *printer, const struct pd_print_node *node);

static const struct pd_print_node *operand(const struct printer *printer,
					   const struct pd_print_node *node, unsigned position)
{
	return pd_print_operand(printer->program, node, position);
}

static const struct pd_print_node *after(const struct printer *printer,
					 const struct pd_print_node *node)
{
	return &printer->program->nodes.items[node->next];
}

static const struct pd_print_node *next_argument(struct printer *printer)
{
	return printer->argument = after(printer, printer->argument);
}

static uint64_t number(struct printer *printer, const struct pd_print_node *node)
{
	uint64_t value = 0;

	printer->has_failed |= !pd_print_number(printer->program, node, printer->payload, &value);
	return value;
}

static bool is_array(const struct printer *printer, const struct pd_print_node *node)
{
	return node->op == PD_PRINT_FIELD && printer->program->fields[node->value].is_array;
}

static struct pd_cursor bytes_of(struct printer *printer, const struct pd_print_node *node)
{
	struct pd_cursor bytes = pd_cursor_over(PD_TEXT(""), printer->program->swap);

	printer->has_failed |= node->op != PD_PRINT_FIELD ||
			       !pd_trace_field_locate(&printer->program->fields[node->value],
						      printer->payload, &bytes);
	return bytes;
}

static const char *literal(const struct printer *printer, const struct pd_print_node *node)
{
	return node->op == PD_PRINT_STRING ? printer->program->strings.bytes + node->value : NULL;
}

static void put_prefixed_hex(struct pd_buf *out, uint64_t value)
{
	pd_put_string(out, "0x");
	pd_put_hex(out, value);
}

/* Of an entry {VALUE, "NAME"}. NULL for one that ends the table, or that only the kernel knows. */
static const char *entry_of(const struct printer *printer, const struct pd_print_node *entry,
			    uint64_t *value)
{
	return pd_print_number(printer->program, operand(printer, entry, 0), printer->payload,
			       value)
		       ? literal(printer, operand(printer, entry, 1))
		       : NULL;
}

static void put_flags(struct printer *printer, const struct pd_print_node *node)
{
	uint64_t left = number(printer, operand(printer, node, 0)), mask;
	const char *separator = literal(printer, operand(printer, node, 1)) ?: "", *lead = "";

	for (node = operand(printer, node, 2);
	     node->op == PD_PRINT_LIST && left && printer->out->length < printer->limit;
	     node = after(printer, node)) {
		const char *name = entry_of(printer, node, &mask);

		if (!name || !mask || (left & mask) != mask)
			continue;
		pd_put_string(printer->out, lead);
		pd_put_string(printer->out, name);
		lead = separator;
		left &= ~mask;
	}
	if (left) {
		pd_put_string(printer->out, lead);
		put_prefixed_hex(printer->out, left);
	}
}

static void put_symbolic(struct printer *printer, const struct pd_print_node *node)
{
	const struct pd_print_node *subject = operand(printer, node, 0);
	uint64_t value = number(printer, subject), known;

	for (node = after(printer, subject); node->op == PD_PRINT_LIST;
	     node = after(printer, node)) {
		const char *name = entry_of(printer, node, &known);

		if (name && known == value) {
			pd_put_string(printer->out, name);
			return;
		}
	}
	put_prefixed_hex(printer->out, pd_narrowed(value, subject->size, false));
}

static void put_hex(struct printer *printer, const struct pd_print_node *array, uint64_t length,
		    char separator)
{
	struct pd_cursor bytes = bytes_of(printer, array);

	pd_put_hex_pairs(printer->out, pd_take(&bytes, PD_MIN(length, bytes.left)), separator);
}

static void put_array(struct printer *printer, const struct pd_print_node *node)
{
	struct pd_cursor bytes = bytes_of(printer, operand(printer, node, 0));
	uint64_t count = number(printer, operand(printer, node, 1));
	uint64_t size = number(printer, operand(printer, node, 2));

	printer->has_failed |= size > 8 || __builtin_popcountll(size) != 1;
	pd_put_char(printer->out, '{');
	for (uint64_t i = 0; !printer->has_failed && i < count && bytes.left >= size; i++) {
		pd_put_repeated(printer->out, ',', i > 0);
		put_prefixed_hex(printer->out, pd_take_sized(&bytes, size));
	}
	pd_put_char(printer->out, '}');
}

/* An array of longs, highest bits first, in groups of 32. */
static void put_bitmask(struct printer *printer, struct pd_cursor bytes)
{
	size_t size = printer->program->long_size;

	for (size_t group = bytes.left / size * size / 4; group--;) {
		struct pd_cursor at = pd_cursor_at(bytes, group * 4 / size * size);

		pd_putf(printer->out, "%08" PRIx32 "%s",
			(uint32_t)(pd_take_sized(&at, size) >> group * 4 % size * 8),
			group ? "," : "");
	}
}

static void put_kernel_string(struct printer *printer, uint64_t address)
{
	const char *text = pd_map_pointer(printer->kernel->strings, address);

	if (text)
		pd_put_string(printer->out, text);
	else
		pd_put_hex(printer->out, address);
}

static void put_text(struct printer *printer, const struct pd_print_node *node)
{
	const struct pd_print_node *first = operand(printer, node, 0);

	switch (node->op) {
	case PD_PRINT_STRING:
		pd_put_string(printer->out, literal(printer, node));
		break;
	case PD_PRINT_CHOICE:
		put_text(printer, operand(printer, node, number(printer, first) ? 1 : 2));
		break;
	case PD_PRINT_FLAGS:
		put_flags(printer, node);
		break;
	case PD_PRINT_SYMBOLIC:
		put_symbolic(printer, node);
		break;
	case PD_PRINT_HEX:
	case PD_PRINT_HEX_STRING:
		put_hex(printer, first, number(printer, after(printer, first)),
			node->op == PD_PRINT_HEX ? ' ' : 0);
		break;
	case PD_PRINT_ARRAY:
		put_array(printer, node);
		break;
	case PD_PRINT_BITMASK:
		put_bitmask(printer, bytes_of(printer, first));
		break;
	default:
		if (is_array(printer, node)) {
			struct pd_cursor bytes = bytes_of(printer, node);

			pd_put_text(printer->out, pd_text_within(bytes.at, bytes.left));
		} else {
			put_kernel_string(printer, number(printer, node));
		}
	}
}

static void pad(struct pd_buf *out, size_t start, size_t width, char filler)
{
	size_t length = out->length - start;

	if (length >= width)
		return;
	pd_put_repeated(out, filler, width - length);
	memmove(out->bytes + start + width - length, out->bytes + start, length);
	memset(out->bytes + start, filler, width - length);
}

static void put_integer(struct pd_buf *out, const struct conversion *how, char letter,
			uint64_t value)
{
	bool is_signed = letter == 'd' || letter == 'i', is_hex = tolower(letter) == 'x';
	size_t start = out->length;

	value = pd_narrowed(value, how->size, is_signed);
	if (is_signed && (int64_t)value < 0) {
		pd_put_char(out, '-');
		value = -value;
	} else if (is_signed && how->sign) {
		pd_put_char(out, how->sign);
	} else if (how->is_alternate && value) {
		pd_put_string(out, is_hex ? "0x" : letter == 'o' ? "0" : "");
	}
	size_t digits = out->length;
	int least = how->has_zeros && !how->is_left && how->precision < 0
			    ? how->width - (int)(digits - start)
			    : how->precision;

	if (letter == 'o' || letter == 'X')
		pd_putf(out, letter == 'o' ? "%" PRIo64 : "%" PRIX64, value);
	else
		(is_hex ? pd_put_hex : pd_put_decimal)(out, value);
	pad(out, digits, PD_MIN(PD_MAX(least, 0), MAX_WIDTH), '0');
}

/* `kind` is the letters after %p. */
static void put_pointer(struct printer *printer, struct conversion *how, struct pd_text kind)
{
	const struct pd_print_node *node = next_argument(printer);
	const struct pd_kernel_texts *kernel = printer->kernel;

	if (pd_text_is_among(kind, PD_TEXT("h,hC,hD,hN"))) {
		put_hex(printer, node, how->width < 0 ? 1 : how->width,
			" :-"[kind.length == 1       ? 0
			      : kind.bytes[1] == 'C' ? 1
			      : kind.bytes[1] == 'D' ? 2
						     : 3]);
		how->width = 0;
		return;
	}
	if (is_array(printer, node)) {
		printer->has_failed |= !pd_put_pointee(printer->out, kind, bytes_of(printer, node));
		return;
	}
	uint64_t address = pd_narrowed(number(printer, node), printer->program->long_size, false);
	bool is_code = kind.length && strchr("sSfFB", kind.bytes[0]);

	if (is_code && kernel->put_function &&
	    kernel->put_function(kernel->context, printer->out, address, isupper(kind.bytes[0])))
		return;
	if (address || is_code)
		put_prefixed_hex(printer->out, address);
	else
		pd_put_string(printer->out, "(nil)");
}

/* -1 if there is none. */
static int take_count(struct printer *printer, const char **format)
{
	int count = -1;

	if (**format == '*') {
		++*format;
		return (int)(number(printer, next_argument(printer)) & INT32_MAX);
	}
	for (; isdigit((uint8_t) * *format); ++*format)
		count = PD_MIN(PD_MAX(count, 0), MAX_OUTPUT) * 10 + (**format - '0');
	return count;
}

static struct conversion take_conversion(struct printer *printer, const char **format)
{
	struct conversion how = { .precision = -1, .size = 4 };

	for (; **format && strchr("-0#+ ", **format); ++*format) {
		how.is_left |= **format == '-';
		how.has_zeros |= **format == '0';
		how.is_alternate |= **format == '#';
		if (strchr("+ ", **format))
			how.sign = **format;
	}
	how.width = take_count(printer, format);
	if (**format == '.') {
		++*format;
		how.precision = take_count(printer, format);
		how.precision += how.precision < 0;
	}
	for (char last = 0; **format && strchr("hlLzZtj", **format); last = *(*format)++)
		how.size = **format == 'h'                         ? 2 - (last == 'h')
			   : last == 'l' || strchr("Lj", **format) ? 8
								   : printer->program->long_size;
	return how;
}

/* `format` is what follows a %. Returns what follows the conversion. */
static const char *convert(struct printer *printer, const char *format)
{
	struct conversion how = take_conversion(printer, &format);
	struct pd_buf *out = printer->out;
	size_t start = out->length;
	char letter = *format++;

	if (letter == '%') {
		pd_put_char(out, '%');
	} else if (letter == 'c') {
		char character = (char)number(printer, next_argument(printer));

		pd_put_repeated(out, character, character != 0);
	} else if (letter == 's') {
		put_text(printer, next_argument(printer));
		if (how.precision >= 0)
			out->length = PD_MIN(out->length, start + how.precision);
	} else if (letter == 'p') {
		struct pd_text kind = { format, 0 };

		for (; isalnum((uint8_t)*format); format++)
			kind.length++;
		put_pointer(printer, &how, kind);
	} else if (letter && strchr("diuxXo", letter)) {
		put_integer(out, &how, letter, number(printer, next_argument(printer)));
	} else {
		printer->has_failed = true;
		return "";
	}
	if (printer->has_failed && printer->argument != printer->program->nodes.items) {
		printer->has_failed = false;
		out->length = start;
		pd_put_char(out, '?');
	}
	size_t width = PD_MIN(PD_MAX(how.width, 0), MAX_WIDTH);

	if (how.is_left)
		pd_put_repeated(out, ' ', width - PD_MIN(width, out->length - start));
	pad(out, start, width, ' ');
	return format;
}

bool pd_print_run(const struct pd_print_program *program, struct pd_text payload,
		  const struct pd_kernel_texts *kernel, struct pd_buf *out)
{
	struct printer printer = { program,
				   payload,
				   kernel,
				   out,
				   out->length + MAX_OUTPUT,
				   &program->nodes.items[program->format],
				   !program->format };
	const char *format = literal(&printer, printer.argument);

	while (!printer.has_failed && *format) {
		size_t plain = strcspn(format, "%");

		pd_put(out, format, plain);
		format = format[plain] ? convert(&printer, format + plain + 1) : "";
		printer.has_failed |= out->length > printer.limit;
	}
	return !printer.has_failed;
}
