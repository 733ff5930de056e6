#include "debuginfo/dwarf/seekable.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

enum {
	MOST_BLOCKS = 400, /* each saved state takes about 20 KB */
	STEP = 128 << 10,  /* of input, and of output that is thrown away */
	MOST_WASTE = 4,    /* times its size is inflated in vain before a block is kept */
};

struct block {
	uint64_t input_used;
	struct pd_buf state; /* compressed */
	uint64_t waste;
	struct pd_buf kept;
};

struct pd_seekable {
	const struct pd_elf_file *binary;
	struct pd_text packed;
	uint64_t size, block_size;
	PD_VEC(struct block) blocks; /* those that the first pass has reached */
	bool is_checked, is_damaged;

	struct inflate_state state;
	uint64_t input_given, position;
	struct pd_buf input, scratch;
	ZSTD_CCtx *state_packer;
};

struct pd_seekable *pd_seekable_new(const struct pd_elf_file *binary, struct pd_text packed,
				    uint64_t unpacked_size)
{
	struct pd_seekable *section = PD_NEW(pd_seekable);

	section->binary = binary;
	section->packed = packed;
	section->size = unpacked_size;
	section->block_size = PD_MAX(unpacked_size / MOST_BLOCKS, (uint64_t)STEP);
	isal_inflate_init(&section->state);
	section->state.crc_flag = ISAL_ZLIB;
	if (!(section->state_packer = ZSTD_createCCtx()))
		pd_out_of_memory();
	return section;
}

void pd_seekable_free(struct pd_seekable *section)
{
	PD_EACH (block, section->blocks) {
		pd_buf_release(&block->state);
		pd_buf_release(&block->kept);
	}
	free(section->blocks.items);
	pd_buf_release(&section->input);
	pd_buf_release(&section->scratch);
	ZSTD_freeCCtx(section->state_packer);
	free(section);
}

void pd_seekable_read_once(struct pd_seekable *section)
{
	section->block_size = PD_MAX(section->size, section->block_size);
}

/* ISA-L's state points only to the input and the output, and ends with its recent output. */
static void save_state(struct pd_seekable *section)
{
	const struct inflate_state *state = &section->state;
	size_t size = offsetof(struct inflate_state, tmp_out_buffer) + state->tmp_out_valid;
	char packed[ZSTD_COMPRESSBOUND(sizeof(*state))];
	struct block block = { .input_used = section->input_given - state->avail_in };

	size = ZSTD_compressCCtx(section->state_packer, packed, sizeof(packed), state, size, 1);
	if (ZSTD_isError(size))
		pd_out_of_memory();
	pd_put(&block.state, packed, size);
	PD_PUSH(section->blocks, block);
}

static void restore_state(struct pd_seekable *section, size_t number)
{
	const struct block *block = &section->blocks.items[number];

	if (ZSTD_isError(ZSTD_decompress(&section->state, sizeof(section->state),
					 block->state.bytes, block->state.length)))
		pd_out_of_memory();
	section->state.avail_in = 0;
	section->input_given = block->input_used;
	section->position = number * section->block_size;
}

/* Fills `out`, unless the stream ends or is damaged. Returns how much it wrote. */
static size_t inflate_into(struct pd_seekable *section, char *out, uint32_t size)
{
	struct inflate_state *state = &section->state;

	state->next_out = (uint8_t *)out;
	state->avail_out = size;
	while (state->avail_out && state->block_state != ISAL_BLOCK_FINISH &&
	       !section->is_damaged) {
		struct pd_text rest = pd_text_after(section->packed, section->input_given);
		uint32_t room = state->avail_out;

		if (!state->avail_in) {
			rest.length = PD_MIN(rest.length, (size_t)STEP);
			section->input.length = 0;
			pd_elf_file_copy_part(section->binary, rest, &section->input);
			section->input_given += rest.length;
			state->next_in = (uint8_t *)section->input.bytes;
			state->avail_in = rest.length;
		}
		bool had_input = state->avail_in;

		section->is_damaged = isal_inflate(state) != ISAL_DECOMP_OK ||
				      (!had_input && state->avail_out == room &&
				       state->block_state != ISAL_BLOCK_FINISH);
	}
	return size - state->avail_out;
}

/* `out` is NULL to throw the bytes away. */
static void inflate_until(struct pd_seekable *section, uint64_t end, struct pd_buf *out)
{
	while (section->position < end && !section->is_damaged) {
		uint64_t number = section->position / section->block_size;
		uint64_t stop = PD_MIN(end, (number + 1) * section->block_size);
		size_t size = PD_MIN(stop - section->position, (uint64_t)STEP);

		if (number == section->blocks.count)
			save_state(section);
		if (inflate_into(section, pd_buf_room(out ?: &section->scratch, size), size) < size)
			section->is_damaged = true;
		else if (out)
			out->length += size;
		section->position += size;
	}
}

static void seek(struct pd_seekable *section, uint64_t offset)
{
	if (section->blocks.count) {
		size_t nearest = PD_MIN(offset / section->block_size, section->blocks.count - 1);

		if (section->position > offset || section->position < nearest * section->block_size)
			restore_state(section, nearest);
	}
	inflate_until(section, offset, NULL);
}

/* Keeping the blocks in which many small parts are read bounds the time, at a cost in memory. */
static struct pd_text kept_block_at(struct pd_seekable *section, uint64_t offset)
{
	uint64_t number = offset / section->block_size, start = number * section->block_size;

	if (!section->is_checked)
		return PD_TEXT("");
	struct block *block = &section->blocks.items[number];

	if (section->position != offset)
		block->waste += offset - start + ISAL_DEF_HIST_SIZE;
	if (block->waste > MOST_WASTE * section->block_size && !block->kept.length) {
		seek(section, start);
		pd_buf_room(&block->kept, section->block_size);
		inflate_until(section, PD_MIN(start + section->block_size, section->size),
			      &block->kept);
	}
	return pd_buf_text(&block->kept);
}

void pd_seekable_copy(struct pd_seekable *section, uint64_t offset, uint64_t size,
		      struct pd_buf *out)
{
	for (uint64_t end = offset + size; offset < end && !section->is_damaged; offset += size) {
		uint64_t within = offset % section->block_size;
		struct pd_text kept = kept_block_at(section, offset);

		size = PD_MIN(end - offset, section->block_size - within);
		if (kept.length >= within + size) {
			pd_put(out, kept.bytes + within, size);
		} else {
			seek(section, offset);
			inflate_until(section, offset + size, out);
		}
	}
}

bool pd_seekable_is_sound(struct pd_seekable *section)
{
	if (!section->is_checked) {
		seek(section, section->size);
		section->is_damaged |= inflate_into(section, &(char){ 0 }, 1) > 0;
		section->is_checked = true;
	}
	return !section->is_damaged;
}
