#include "debuginfo/dwarf/line_table.h"

#include <dwarf.h>

struct pd_line_table *pd_line_table_new(const struct pd_dwarf_file *dwarf,
					const struct pd_dwarf_file *supplement, uint64_t offset)
{
	struct pd_line_table *table = PD_NEW(pd_line_table);

	if (!pd_line_header_read(&table->header, dwarf, supplement, offset))
		pd_line_header_release(&table->header);
	return table;
}

void pd_line_table_free(struct pd_line_table *table)
{
	pd_line_header_release(&table->header);
	pd_die_ranges_release(&table->sequences);
	free(table->rows.items);
	free(table->sequence_ends.items);
	free(table);
}

static inline size_t start_of_sequence(const struct pd_line_table *table, size_t number)
{
	return number ? table->sequence_ends.items[number - 1] : 0;
}

/* The program's registers, as far as they matter, and where the open sequence starts. */
struct line_machine {
	struct pd_line_row row;
	size_t first_row;
	bool is_discarded; /* by the linker, which gives it a very low or high address */
};

static void end_sequence(struct pd_line_table *table, struct line_machine *machine, uint64_t end)
{
	if (table->rows.count > machine->first_row) {
		pd_die_ranges_add_one(&table->sequences,
				      table->rows.items[machine->first_row].address, end,
				      table->sequence_ends.count);
		PD_PUSH(table->sequence_ends, table->rows.count);
	}
	machine->first_row = table->rows.count;
}

/* Of the rows at one address, the last counts. */
static inline void add_row(struct pd_line_table *table, struct line_machine *machine)
{
	struct pd_line_row row = machine->row;

	if (machine->is_discarded)
		return;
	if (table->rows.count > machine->first_row) {
		struct pd_line_row *last = &table->rows.items[table->rows.count - 1];

		if (row.address == last->address) {
			*last = row;
			return;
		}
		if (PD_UNLIKELY(row.address < last->address))
			end_sequence(table, machine, last->address + 1);
	}
	PD_PUSH(table->rows, row);
}

static void take_extended(struct pd_line_table *table, struct line_machine *machine,
			  struct pd_cursor *program)
{
	struct pd_cursor operands =
		pd_cursor_over(pd_take(program, pd_take_varint(program)), program->swap);
	uint8_t opcode = pd_take_u8(&operands);

	if (opcode == DW_LNE_end_sequence) {
		end_sequence(table, machine, machine->row.address);
		*machine = (struct line_machine){ { .file = 1, .line = 1 },
						  .first_row = table->rows.count };
	} else if (opcode == DW_LNE_set_address) {
		bool is_short = operands.left == sizeof(uint32_t);
		uint64_t address = is_short ? pd_take_u32(&operands) : pd_take_u64(&operands);

		machine->row.address = address;
		machine->is_discarded = address < PD_LOWEST_ADDRESS ||
					address >= (is_short ? UINT32_MAX : UINT64_MAX) - 1;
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

static void read_rows(struct pd_line_table *table)
{
	const struct pd_line_header *header = &table->header;
	struct line_machine machine = { .row = { .file = 1, .line = 1 } };
	struct pd_line_row *row = &machine.row;
	uint64_t step = header->address_step;

	for (struct pd_cursor program = header->program; program.left;) {
		uint8_t opcode = pd_take_u8(&program),
			special = opcode - header->first_special_opcode;

		if (opcode >= header->first_special_opcode) {
			row->address += step * (special / header->line_range);
			row->line += header->line_base + special % header->line_range;
			add_row(table, &machine);
		} else if (!opcode) {
			take_extended(table, &machine, &program);
		} else if (opcode == DW_LNS_copy) {
			add_row(table, &machine);
		} else if (opcode == DW_LNS_advance_pc) {
			row->address += step * pd_take_varint(&program);
		} else if (opcode == DW_LNS_advance_line) {
			row->line += take_signed_varint(&program);
		} else if (opcode == DW_LNS_set_file) {
			uint64_t file = pd_take_varint(&program);

			row->file = PD_MIN(file, (uint64_t)UINT32_MAX);
		} else if (opcode == DW_LNS_const_add_pc) {
			row->address += step * ((UINT8_MAX - header->first_special_opcode) /
						header->line_range);
		} else if (opcode == DW_LNS_fixed_advance_pc) {
			row->address += pd_take_u16(&program);
		} else {
			for (uint8_t left = header->operand_counts.bytes[opcode - 1]; left; left--)
				pd_take_varint(&program);
		}
	}
	pd_die_ranges_seal(&table->sequences);
	table->has_rows_read = true;
}

const struct pd_line_row *pd_line_table_find(struct pd_line_table *table, uint64_t address)
{
	if (!table->has_rows_read)
		read_rows(table);
	uint32_t sequence = pd_die_ranges_find(&table->sequences, address);

	if (sequence == PD_NO_DIE)
		return NULL;
	size_t first = start_of_sequence(table, sequence);
	const struct pd_line_row *row = &table->rows.items[first];

	for (size_t count = table->sequence_ends.items[sequence] - first; count > 1;
	     count -= count / 2)
		row += row[count / 2].address <= address ? count / 2 : 0;
	return row;
}
