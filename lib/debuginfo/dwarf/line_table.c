#include "debuginfo/dwarf/line_table.h"

struct pd_line_sequence {
	uint64_t start;
	size_t first_row, row_count;
};

void pd_line_table_free(struct pd_line_table *table)
{
	pd_line_header_release(&table->header);
	pd_die_ranges_release(&table->sequence_ranges);
	free(table->rows.items);
	free(table->sequences.items);
	free(table);
}

/* The program's registers, as far as they matter, and the sequence that is open. */
struct line_machine {
	uint64_t address;
	uint32_t file, line;
	bool is_discarded;

	struct pd_line_sequence open;
	uint64_t last_address; /* of a row, even one that was left out */
};

static void end_sequence(struct pd_line_table *table, struct line_machine *machine, uint64_t end)
{
	if (machine->open.row_count) {
		pd_die_ranges_add(&table->sequence_ranges, machine->open.start, end,
				  table->sequences.count);
		PD_PUSH(table->sequences, machine->open);
	}
	machine->open.row_count = 0;
}

/* Of the rows at one address, the last counts. One that changes only the column is left out. */
static inline void add_row(struct pd_line_table *table, struct line_machine *machine)
{
	struct pd_line_sequence *open = &machine->open;

	if (machine->is_discarded)
		return;
	if (PD_UNLIKELY(machine->address < machine->last_address ||
			machine->address - open->start > UINT32_MAX))
		end_sequence(table, machine, machine->last_address + 1);
	machine->last_address = machine->address;
	if (!open->row_count)
		*open = (struct pd_line_sequence){ machine->address,
						   .first_row = table->rows.count };

	struct pd_line_row row = { machine->address - open->start, machine->file, machine->line };
	struct pd_line_row *last =
		open->row_count ? &table->rows.items[table->rows.count - 1] : NULL;

	if (last && row.offset == last->offset) {
		*last = row;
	} else if (!last || row.line != last->line || row.file != last->file) {
		PD_PUSH(table->rows, row);
		open->row_count++;
	}
}

static void take_extended(struct pd_line_table *table, struct line_machine *machine,
			  struct pd_cursor *program)
{
	struct pd_cursor operands =
		pd_cursor_over(pd_take(program, pd_take_varint(program)), program->swap);
	uint8_t opcode = pd_take_u8(&operands);

	if (opcode == DW_LNE_end_sequence) {
		end_sequence(table, machine, machine->address);
		*machine = (struct line_machine){ .file = 1, .line = 1 };
	} else if (opcode == DW_LNE_set_address) {
		unsigned size = operands.left == 4 ? 4 : 8;

		machine->address = pd_take_sized(&operands, size);
		machine->is_discarded = pd_is_discarded_address(machine->address, size);
	}
}

/* Its lowest 32 bits. */
static uint32_t take_signed_varint(struct pd_cursor *cursor)
{
	size_t left = cursor->left;
	uint32_t value = pd_take_varint(cursor);
	size_t bits = 7 * (left - cursor->left);

	return bits && bits < 32 && value >> (bits - 1) ? value | UINT32_MAX << bits : value;
}

static void read_rows(struct pd_line_table *table, struct pd_cursor program)
{
	const struct pd_line_header *header = &table->header;
	struct line_machine machine = { .file = 1, .line = 1 };
	uint64_t step = header->address_step;

	while (program.left) {
		uint8_t opcode = pd_take_u8(&program),
			special = opcode - header->first_special_opcode;

		if (opcode >= header->first_special_opcode) {
			machine.address += step * (special / header->line_range);
			machine.line += header->line_base + special % header->line_range;
			add_row(table, &machine);
		} else if (!opcode) {
			take_extended(table, &machine, &program);
		} else if (opcode == DW_LNS_copy) {
			add_row(table, &machine);
		} else if (opcode == DW_LNS_advance_pc) {
			machine.address += step * pd_take_varint(&program);
		} else if (opcode == DW_LNS_advance_line) {
			machine.line += take_signed_varint(&program);
		} else if (opcode == DW_LNS_set_file) {
			uint64_t file = pd_take_varint(&program);

			machine.file = PD_MIN(file, (uint64_t)UINT32_MAX);
		} else if (opcode == DW_LNS_const_add_pc) {
			machine.address += step * ((UINT8_MAX - header->first_special_opcode) /
						   header->line_range);
		} else if (opcode == DW_LNS_fixed_advance_pc) {
			machine.address += pd_take_u16(&program);
		} else {
			for (uint8_t left = header->operand_counts.bytes[opcode - 1]; left; left--)
				pd_take_varint(&program);
		}
	}
	pd_die_ranges_seal(&table->sequence_ranges);
	PD_TRIM(table->rows);
}

struct pd_line_table *pd_line_table_new(struct pd_dwarf_file *dwarf, uint64_t offset)
{
	struct pd_line_table *table = PD_NEW(pd_line_table);
	PD_LOCAL(pd_buf) bytes = { 0 };
	struct pd_cursor program;

	if (pd_dwarf_is_sound(dwarf, PD_DEBUG_LINE) &&
	    pd_dwarf_copy_unit(dwarf, PD_DEBUG_LINE, offset, UINT64_MAX, &bytes) &&
	    pd_line_header_read(&table->header, dwarf, pd_buf_text(&bytes), &program))
		read_rows(table, program);
	else
		pd_line_header_release(&table->header);
	return table;
}

const struct pd_line_row *pd_line_table_find(const struct pd_line_table *table, uint64_t address)
{
	uint32_t number = pd_die_ranges_find(&table->sequence_ranges, address);

	if (number == PD_NO_DIE)
		return NULL;
	const struct pd_line_sequence *sequence = &table->sequences.items[number];
	const struct pd_line_row *row = &table->rows.items[sequence->first_row];

	for (size_t count = sequence->row_count; count > 1; count -= count / 2)
		row += row[count / 2].offset <= address - sequence->start ? count / 2 : 0;
	return row;
}
