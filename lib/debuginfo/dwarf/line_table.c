#include "debuginfo/dwarf/line_table.h"

#include "debuginfo/dwarf/die_ranges.h"

struct row {
	uint64_t address;
	struct pd_file_line source;
};

struct sequence {
	size_t next_row, end_row;
};

/* The rows as the program gives them. Its sequences come in any order, and may overlap. */
struct listing {
	PD_VEC(struct row) rows;
	PD_VEC(struct sequence) sequences;
	struct pd_die_ranges sequence_ranges;
	size_t open_from; /* the first row of the sequence that is open */
};

/* The program's registers, as far as they matter. */
struct line_machine {
	uint64_t address;
	uint32_t file, line;
	bool is_discarded;
	uint64_t last_address; /* of a row, even one that was left out */
};

void pd_line_table_free(struct pd_line_table *table)
{
	pd_line_header_release(&table->header);
	pd_slim_release(&table->addresses);
	pd_slim_release(&table->files);
	pd_slim_release(&table->lines);
	free(table);
}

static void end_sequence(struct listing *listing, uint64_t end)
{
	if (listing->rows.count == listing->open_from)
		return;
	pd_die_ranges_add(&listing->sequence_ranges,
			  listing->rows.items[listing->open_from].address, end,
			  listing->sequences.count);
	PD_PUSH(listing->sequences, (struct sequence){ listing->open_from, listing->rows.count });
	listing->open_from = listing->rows.count;
}

/* Of the rows at one address, the last counts. One that changes only the column is left out. */
static inline void add_row(struct listing *listing, struct line_machine *machine)
{
	if (machine->is_discarded)
		return;
	if (PD_UNLIKELY(machine->address < machine->last_address ||
			machine->address - machine->last_address > UINT32_MAX))
		end_sequence(listing, machine->last_address + 1);
	machine->last_address = machine->address;

	struct row row = { machine->address, { machine->file, machine->line } };
	struct row *last = listing->rows.count > listing->open_from
				   ? &listing->rows.items[listing->rows.count - 1]
				   : NULL;

	if (last && row.address == last->address)
		*last = row;
	else if (!last || machine->line != last->source.line || machine->file != last->source.file)
		PD_PUSH(listing->rows, row);
}

static void take_extended(struct listing *listing, struct line_machine *machine,
			  struct pd_cursor *program)
{
	struct pd_cursor operands =
		pd_cursor_over(pd_take(program, pd_take_varint(program)), program->swap);
	uint8_t opcode = pd_take_u8(&operands);

	if (opcode == DW_LNE_end_sequence) {
		end_sequence(listing, machine->address);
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

static void run_program(struct listing *listing, const struct pd_line_header *header,
			struct pd_cursor program)
{
	struct line_machine machine = { .file = 1, .line = 1 };
	uint64_t step = header->address_step;

	while (program.left) {
		uint8_t opcode = pd_take_u8(&program),
			special = opcode - header->first_special_opcode;

		if (opcode >= header->first_special_opcode) {
			machine.address += step * (special / header->line_range);
			machine.line += header->line_base + special % header->line_range;
			add_row(listing, &machine);
		} else if (!opcode) {
			take_extended(listing, &machine, &program);
		} else if (opcode == DW_LNS_copy) {
			add_row(listing, &machine);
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
	pd_die_ranges_seal(&listing->sequence_ranges);
}

/* Stores the rows that count, in the order of their addresses. It uses the sequences up. */
static void store_rows(struct pd_line_table *table, struct listing *listing)
{
	const struct pd_die_ranges *ranges = &listing->sequence_ranges;
	const struct row *rows = listing->rows.items;
	PD_VEC(struct row) sorted = { 0 };

	PD_RESERVE(sorted, listing->rows.count + ranges->starts.count);
	for (size_t step = 0; step < ranges->starts.count; step++) {
		uint64_t start = pd_slim_at(&ranges->starts, step);
		uint32_t number = pd_die_of_step(ranges, step);

		if (number == PD_NO_DIE) {
			PD_PUSH(sorted, (struct row){ .address = start });
			continue;
		}
		struct sequence *sequence = &listing->sequences.items[number];
		uint64_t end = pd_slim_at(&ranges->starts, step + 1);
		size_t next = sequence->next_row;

		while (next < sequence->end_row && rows[next].address <= start)
			next++;
		PD_PUSH(sorted, (struct row){ start, rows[next - 1].source });
		while (next < sequence->end_row && rows[next].address < end)
			PD_PUSH(sorted, rows[next++]);
		sequence->next_row = next;
	}
	table->addresses = PD_SLIM(sorted, address);
	table->files = PD_SLIM(sorted, source.file);
	table->lines = PD_SLIM(sorted, source.line);
	free(sorted.items);
}

static void read_rows(struct pd_line_table *table, struct pd_cursor program)
{
	struct listing listing = { 0 };

	run_program(&listing, &table->header, program);
	store_rows(table, &listing);
	free(listing.rows.items);
	free(listing.sequences.items);
	pd_die_ranges_release(&listing.sequence_ranges);
}

struct pd_line_table *pd_line_table_new(struct pd_dwarf_file *dwarf, uint64_t offset)
{
	struct pd_line_table *table = PD_NEW(pd_line_table);
	PD_LOCAL(pd_buf) bytes = { 0 };
	struct pd_cursor program;

	if (pd_dwarf_size(dwarf, PD_DEBUG_LINE) &&
	    pd_dwarf_copy_unit(dwarf, PD_DEBUG_LINE, offset, UINT64_MAX, &bytes) &&
	    pd_line_header_read(&table->header, dwarf, pd_buf_text(&bytes), &program))
		read_rows(table, program);
	else
		pd_line_header_release(&table->header);
	return table;
}

struct pd_file_line pd_line_table_find(struct pd_line_table *table, uint64_t address)
{
	size_t started = pd_slim_count_up_to(&table->addresses, address, &table->last_found);

	if (!started)
		return (struct pd_file_line){ 0 };
	return (struct pd_file_line){ pd_slim_at(&table->files, started - 1),
				      pd_slim_at(&table->lines, started - 1) };
}
