#include "debuginfo/dwarf/seekable.h"

#include "debuginfo/dwarf/inflater.h"

#include <zstd.h>

enum {
	MOST_BLOCKS = 300, /* each saved point takes about 10 KB */
	LEAST_BLOCK = 128 << 10,
	STEP = 128 << 10,         /* of output */
	RESUMING_COST = 16 << 10, /* in bytes that could be inflated meanwhile */
	MOST_WASTE = 16,          /* times its size is inflated in vain before a block is kept */
};

/* Its point and its pages are compressed again, with zstd. */
struct block {
	uint64_t start;
	struct pd_buf point;
	PD_VEC(struct pd_buf) pages; /* none unless it is kept */
	uint64_t waste;
};

struct pd_seekable {
	uint64_t size, least_block_size;
	PD_VEC(struct block) blocks; /* those that the first pass has reached; at least one */
	bool is_checked, is_damaged;

	struct pd_inflater *inflater;
	uint64_t position;
	ZSTD_CCtx *shrinker; /* NULL while it is not in use */
	ZSTD_DCtx *expander;
};

void pd_seekable_free(struct pd_seekable *section)
{
	PD_EACH (block, section->blocks) {
		pd_buf_release(&block->point);
		PD_EACH (page, block->pages)
			pd_buf_release(page);
		free(block->pages.items);
	}
	free(section->blocks.items);
	pd_inflater_free(section->inflater);
	ZSTD_freeCCtx(section->shrinker);
	ZSTD_freeDCtx(section->expander);
	free(section);
}

static struct pd_buf shrunk(struct pd_seekable *section, const struct pd_buf *plain)
{
	size_t size = ZSTD_compressBound(plain->length);
	PD_AUTO_FREE char *room = pd_resize(NULL, size, 1);
	struct pd_buf small = { 0 };

	if (!section->shrinker && !(section->shrinker = ZSTD_createCCtx()))
		pd_out_of_memory();
	size = ZSTD_compressCCtx(section->shrinker, room, size, plain->bytes, plain->length, 1);
	if (ZSTD_isError(size))
		pd_out_of_memory();
	pd_put(&small, room, size);
	return small;
}

static struct pd_buf expanded(struct pd_seekable *section, const struct pd_buf *small)
{
	size_t size = ZSTD_getFrameContentSize(small->bytes, small->length);
	struct pd_buf plain = { 0 };

	if (!section->expander && !(section->expander = ZSTD_createDCtx()))
		pd_out_of_memory();
	plain.length = ZSTD_decompressDCtx(section->expander, pd_buf_room(&plain, size), size,
					   small->bytes, small->length);
	if (plain.length != size)
		pd_out_of_memory();
	return plain;
}

static void start_block(struct pd_seekable *section)
{
	PD_LOCAL(pd_buf) point = { 0 };

	pd_inflater_save(section->inflater, &point);
	PD_PUSH(section->blocks,
		(struct block){ section->position, .point = shrunk(section, &point) });
}

struct pd_seekable *pd_seekable_new(const struct pd_elf_file *binary, struct pd_text packed,
				    uint64_t unpacked_size)
{
	struct pd_seekable *section = PD_NEW(pd_seekable);

	section->size = unpacked_size;
	section->least_block_size = PD_MAX(unpacked_size / MOST_BLOCKS, (uint64_t)LEAST_BLOCK);
	section->inflater = pd_inflater_new(binary, packed);
	start_block(section);
	return section;
}

void pd_seekable_save_no_points(struct pd_seekable *section)
{
	section->least_block_size = UINT64_MAX;
}

static struct block *block_at(const struct pd_seekable *section, uint64_t offset)
{
	struct block *block = section->blocks.items;

	for (size_t count = section->blocks.count; count > 1; count -= count / 2)
		block += block[count / 2].start <= offset ? count / 2 : 0;
	return block;
}

static uint64_t end_of(const struct pd_seekable *section, const struct block *block)
{
	return block + 1 < section->blocks.items + section->blocks.count ? block[1].start
									 : section->size;
}

/* `out` is NULL to throw the bytes away. */
static void inflate_until(struct pd_seekable *section, uint64_t end, struct pd_buf *out)
{
	PD_LOCAL(pd_buf) scratch = { 0 };

	while (section->position < end && !section->is_damaged) {
		size_t size = PD_MIN(end - section->position, (uint64_t)STEP);

		if (pd_inflate(section->inflater, pd_buf_room(out ?: &scratch, size), size) < size)
			section->is_damaged = true;
		else if (out)
			out->length += size;
		section->position += size;
	}
}

/* Returns how much work that was, in bytes. */
static uint64_t seek(struct pd_seekable *section, uint64_t offset)
{
	const struct block *block = block_at(section, offset);
	uint64_t work = 0;

	if (section->position > offset || section->position < block->start) {
		PD_LOCAL(pd_buf) point = expanded(section, &block->point);

		pd_inflater_resume(section->inflater, pd_buf_text(&point));
		section->position = block->start;
		work = RESUMING_COST;
	}
	work += offset - section->position;
	inflate_until(section, offset, NULL);
	return work;
}

/* Keeping the blocks in which many small parts are read bounds the time, at a cost in memory. */
static void keep(struct pd_seekable *section, struct block *block)
{
	uint64_t end = end_of(section, block);
	PD_LOCAL(pd_buf) page = { 0 };

	seek(section, block->start);
	while (section->position < end && !section->is_damaged) {
		page.length = 0;
		inflate_until(section, PD_MIN(section->position + PD_SEEKABLE_PAGE, end), &page);
		PD_PUSH(block->pages, shrunk(section, &page));
	}
}

void pd_seekable_keep_all(struct pd_seekable *section)
{
	pd_seekable_save_no_points(section);
	keep(section, section->blocks.items);
	pd_seekable_is_sound(section);
}

/* Appends as much of the part as lies in its first page, and returns how much that is. */
static size_t copy_from_page(struct pd_seekable *section, const struct block *block,
			     uint64_t offset, uint64_t size, struct pd_buf *out)
{
	uint64_t within = offset - block->start;
	PD_LOCAL(pd_buf) page = expanded(section, &block->pages.items[within / PD_SEEKABLE_PAGE]);
	struct pd_text rest = pd_text_after(pd_buf_text(&page), within % PD_SEEKABLE_PAGE);

	size = PD_MIN(size, (uint64_t)rest.length);
	pd_put(out, rest.bytes, size);
	return size;
}

/* A part is likely to be read again from its start, so that is where a block is started. */
static void copy_in_first_pass(struct pd_seekable *section, uint64_t offset, uint64_t size,
			       struct pd_buf *out)
{
	const struct block *last = &section->blocks.items[section->blocks.count - 1];

	seek(section, offset);
	if (!section->is_damaged && offset > last->start &&
	    offset - last->start >= section->least_block_size)
		start_block(section);
	inflate_until(section, offset + size, out);
}

void pd_seekable_copy(struct pd_seekable *section, uint64_t offset, uint64_t size,
		      struct pd_buf *out)
{
	if (!section->is_checked)
		return copy_in_first_pass(section, offset, size, out);
	for (uint64_t end = offset + size; offset < end && !section->is_damaged;) {
		struct block *block = block_at(section, offset);
		uint64_t block_end = end_of(section, block);

		if (block->pages.count) {
			offset += copy_from_page(section, block, offset, end - offset, out);
		} else if (block->waste / MOST_WASTE > block_end - block->start) {
			keep(section, block);
		} else {
			block->waste += seek(section, offset);
			offset = PD_MIN(end, block_end);
			inflate_until(section, offset, out);
		}
	}
}

static void end_first_pass(struct pd_seekable *section)
{
	uint64_t next = section->blocks.items[section->blocks.count - 1].start;

	while (section->size - next > section->least_block_size && !section->is_damaged) {
		next = PD_MAX(next + section->least_block_size, section->position);
		copy_in_first_pass(section, next, 0, NULL);
	}
	seek(section, section->size);
	section->is_damaged |= !pd_inflater_ends_well(section->inflater);
	section->is_checked = true;
	ZSTD_freeCCtx(PD_MOVE(section->shrinker));
}

bool pd_seekable_is_sound(struct pd_seekable *section)
{
	if (!section->is_checked)
		end_first_pass(section);
	return !section->is_damaged;
}
