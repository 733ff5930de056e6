#include "debuginfo/dwarf/lazy_section.h"

enum {
	RECENT_PAGES = 16,
};

struct pd_recent_page {
	uint64_t offset;
	struct pd_buf bytes; /* empty if the slot is free */
};

void pd_lazy_section_init(struct pd_lazy_section *section, const struct pd_elf_file *binary,
			  struct pd_stored_section stored, struct pd_section_use use)
{
	uint64_t size = stored.is_packed ? stored.unpacked_size : stored.bytes.length;

	*section = (struct pd_lazy_section){ binary, stored, use,
					     .is_held_whole = size <= use.largest_whole ||
							      (stored.is_packed &&
							       stored.method != ELFCOMPRESS_ZLIB) };
}

void pd_lazy_section_release(struct pd_lazy_section *section)
{
	pd_task_await(&section->reading);
	pd_section_release(&section->whole);
	pd_seekable_cleanup(&section->seekable);
	for (size_t i = 0; section->recent && i < RECENT_PAGES; i++)
		pd_buf_release(&section->recent[i].bytes);
	free(section->recent);
	pd_buf_release(&section->joined);
	pd_lazy_section_init(section, section->binary, section->stored, section->use);
}

static void unpack(struct pd_lazy_section *section)
{
	if (section->is_held_whole || !section->stored.is_packed) {
		section->whole = pd_section_unpack(section->stored);
		return;
	}
	section->seekable = pd_seekable_new(section->binary, section->stored.bytes,
					    section->stored.unpacked_size);
	if (section->use.is_scattered)
		pd_seekable_keep_all(section->seekable);
}

static void make_first_pass(void *context)
{
	struct pd_lazy_section *section = context;

	unpack(section);
	if (section->seekable)
		pd_seekable_is_sound(section->seekable);
}

void pd_lazy_section_expect(struct pd_lazy_section *section, struct pd_crew *crew)
{
	if (section->is_read || !section->stored.is_packed)
		return;
	section->is_read = true;
	pd_task_start(&section->reading, crew, PD_NEEDED_LATE, make_first_pass, section);
}

uint64_t pd_lazy_section_claimed_size(struct pd_lazy_section *section)
{
	pd_task_await(&section->reading);
	if (!section->is_read) {
		section->is_read = true;
		unpack(section);
		if (section->whole.unpacked)
			pd_elf_file_page_out(section->binary);
	}
	return section->seekable ? section->stored.unpacked_size : section->whole.bytes.length;
}

void pd_lazy_section_read_once(struct pd_lazy_section *section)
{
	if (!section->is_read && pd_lazy_section_claimed_size(section) && section->seekable)
		pd_seekable_save_no_points(section->seekable);
}

void pd_lazy_section_copy(struct pd_lazy_section *section, uint64_t offset, uint64_t size,
			  struct pd_buf *out)
{
	uint64_t all = pd_lazy_section_claimed_size(section);

	if (offset >= all)
		return;
	size = PD_MIN(size, all - offset);
	if (section->seekable)
		pd_seekable_copy(section->seekable, offset, size, out);
	else
		pd_elf_file_copy_part(section->binary,
				      (struct pd_text){ section->whole.bytes.bytes + offset, size },
				      out);
}

uint64_t pd_lazy_section_size(struct pd_lazy_section *section)
{
	uint64_t size = pd_lazy_section_claimed_size(section);

	return !section->seekable || pd_seekable_is_sound(section->seekable) ? size : 0;
}

static struct pd_text rest_of_page(struct pd_lazy_section *section, uint64_t offset)
{
	uint64_t within = offset % PD_SEEKABLE_PAGE;

	if (!section->recent)
		section->recent = pd_alloc(RECENT_PAGES, sizeof(*section->recent));
	struct pd_recent_page *page = &section->recent[offset / PD_SEEKABLE_PAGE % RECENT_PAGES];

	if (page->offset != offset - within || !page->bytes.length) {
		page->offset = offset - within;
		page->bytes.length = 0;
		pd_lazy_section_copy(section, page->offset, PD_SEEKABLE_PAGE, &page->bytes);
	}
	return within < page->bytes.length ? pd_text_after(pd_buf_text(&page->bytes), within)
					   : PD_TEXT("");
}

struct pd_text pd_lazy_section_view(struct pd_lazy_section *section, uint64_t offset, size_t least)
{
	if (offset >= pd_lazy_section_size(section))
		return PD_TEXT("");
	if (section->is_held_whole)
		return pd_text_after(section->whole.bytes, offset);
	struct pd_text more = rest_of_page(section, offset);
	struct pd_buf *joined = &section->joined;

	if (more.length >= least)
		return more;
	for (joined->length = 0; more.length;
	     more = rest_of_page(section, offset + joined->length)) {
		pd_put(joined, more.bytes, PD_MIN(more.length, least - joined->length));
		if (joined->length == least)
			break;
	}
	return pd_buf_text(joined);
}
