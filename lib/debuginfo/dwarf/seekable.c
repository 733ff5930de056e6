#include "debuginfo/dwarf/seekable.h"

#include "debuginfo/dwarf/inflater.h"

#include <zstd.h>

enum {
	MOST_BLOCKS = 400,        /* each saved point takes about 10 KB */
	LEAST_BLOCK = 128 << 10,  /* and the most output that is made at a time */
	RESUMING_COST = 16 << 10, /* in bytes that could be inflated meanwhile */
	MOST_WASTE = 8,           /* times its size is inflated in vain before a block is kept */
};

/* Both are compressed again, with zstd. */
struct block {
	struct pd_buf point;
	PD_VEC(struct pd_buf) pages; /* none unless it is kept */
	uint64_t waste;
};

struct pd_seekable {
	uint64_t size, block_size;
	PD_VEC(struct block) blocks; /* those that the first pass has reached */
	bool is_checked, is_damaged;

	struct pd_inflater *inflater;
	uint64_t position;
	struct pd_buf scratch;
};

struct pd_seekable *pd_seekable_new(const struct pd_elf_file *binary, struct pd_text packed,
				    uint64_t unpacked_size)
{
	struct pd_seekable *section = PD_NEW(pd_seekable);

	section->size = unpacked_size;
	section->block_size = PD_MAX(unpacked_size / MOST_BLOCKS, (uint64_t)LEAST_BLOCK);
	section->block_size += -section->block_size % PD_SEEKABLE_PAGE;
	section->inflater = pd_inflater_new(binary, packed);
	return section;
}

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
	pd_buf_release(&section->scratch);
	free(section);
}

void pd_seekable_read_once(struct pd_seekable *section)
{
	section->block_size *= MOST_BLOCKS + 1;
}

static struct pd_buf shrunk(const struct pd_buf *plain)
{
	size_t size = ZSTD_compressBound(plain->length);
	PD_AUTO_FREE char *room = pd_resize(NULL, size, 1);
	struct pd_buf packed = { 0 };

	size = ZSTD_compress(room, size, plain->bytes, plain->length, 1);
	if (ZSTD_isError(size))
		pd_out_of_memory();
	pd_put(&packed, room, size);
	return packed;
}

/* Borrowed until `scratch` is used again. */
static struct pd_text expanded(const struct pd_buf *packed, struct pd_buf *scratch)
{
	size_t size = ZSTD_getFrameContentSize(packed->bytes, packed->length);

	scratch->length = 0;
	if (ZSTD_decompress(pd_buf_room(scratch, size), size, packed->bytes, packed->length) !=
	    size)
		pd_out_of_memory();
	return (struct pd_text){ scratch->bytes, size };
}

/* `out` is NULL to throw the bytes away. */
static void inflate_until(struct pd_seekable *section, uint64_t end, struct pd_buf *out)
{
	while (section->position < end && !section->is_damaged) {
		uint64_t number = section->position / section->block_size;
		uint64_t stop = PD_MIN(end, (number + 1) * section->block_size);
		size_t size = PD_MIN(stop - section->position, (uint64_t)LEAST_BLOCK);

		if (number == section->blocks.count) {
			pd_inflater_save(section->inflater, &section->scratch);
			PD_PUSH(section->blocks,
				(struct block){ .point = shrunk(&section->scratch) });
		}
		section->scratch.length = 0;
		if (pd_inflate(section->inflater, pd_buf_room(out ?: &section->scratch, size),
			       size) < size)
			section->is_damaged = true;
		else if (out)
			out->length += size;
		section->position += size;
	}
}

/* Returns how much work that was, in bytes. */
static uint64_t seek(struct pd_seekable *section, uint64_t offset)
{
	uint64_t work = 0;

	if (section->blocks.count) {
		size_t nearest = PD_MIN(offset / section->block_size, section->blocks.count - 1);

		if (section->position > offset ||
		    section->position < nearest * section->block_size) {
			pd_inflater_resume(
				section->inflater,
				expanded(&section->blocks.items[nearest].point, &section->scratch));
			section->position = nearest * section->block_size;
			work = RESUMING_COST;
		}
	}
	work += offset - section->position;
	inflate_until(section, offset, NULL);
	return work;
}

/* Keeping the blocks in which many small parts are read bounds the time, at a cost in memory. */
static void keep(struct pd_seekable *section, struct block *block, uint64_t start)
{
	uint64_t end = PD_MIN(start + section->block_size, section->size);
	PD_LOCAL(pd_buf) page = { 0 };

	seek(section, start);
	while (section->position < end && !section->is_damaged) {
		page.length = 0;
		inflate_until(section, PD_MIN(section->position + PD_SEEKABLE_PAGE, end), &page);
		PD_PUSH(block->pages, shrunk(&page));
	}
}

/* Appends at least one byte of the part, unless there is damage. Returns how many. */
static uint64_t copy_some(struct pd_seekable *section, uint64_t offset, uint64_t size,
			  struct pd_buf *out)
{
	uint64_t within = offset % section->block_size;
	struct block *block =
		section->is_checked ? &section->blocks.items[offset / section->block_size] : NULL;

	if (block && !block->pages.count && block->waste / MOST_WASTE > section->block_size)
		keep(section, block, offset - within);
	if (section->is_damaged)
		return 0;
	if (block && block->pages.count) {
		struct pd_text rest = pd_text_after(
			expanded(&block->pages.items[within / PD_SEEKABLE_PAGE], &section->scratch),
			within % PD_SEEKABLE_PAGE);

		size = PD_MIN(size, (uint64_t)rest.length);
		pd_put(out, rest.bytes, size);
		return size;
	}
	uint64_t waste = seek(section, offset);

	if (block)
		block->waste += waste;
	size = PD_MIN(size, section->block_size - within);
	inflate_until(section, offset + size, out);
	return size;
}

void pd_seekable_copy(struct pd_seekable *section, uint64_t offset, uint64_t size,
		      struct pd_buf *out)
{
	for (uint64_t end = offset + size; offset < end && !section->is_damaged;)
		offset += copy_some(section, offset, end - offset, out);
}

bool pd_seekable_is_sound(struct pd_seekable *section)
{
	if (!section->is_checked) {
		seek(section, section->size);
		section->is_damaged |= !pd_inflater_ends_well(section->inflater);
		section->is_checked = true;
	}
	return !section->is_damaged;
}
