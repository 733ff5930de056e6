#include "store/elf_section.h"

#include "base/decompressor.h"

#include <endian.h>
#include <libdeflate.h>
#include <zstd.h>

enum {
	COMPRESSED_BY_ZSTD = 2 /* ELFCOMPRESS_ZSTD, which libelf knows only from 0.189 */
};

struct pd_cursor pd_elf_cursor(Elf *elf, struct pd_text bytes)
{
	bool is_big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;

	return pd_cursor_over(bytes, is_big_endian != (BYTE_ORDER == BIG_ENDIAN));
}

/* As wide as the file's addresses. */
static uint64_t take_word(Elf *elf, struct pd_cursor *cursor)
{
	return gelf_getclass(elf) == ELFCLASS64 ? pd_take_u64(cursor) : pd_take_u32(cursor);
}

static const char *name_of(Elf *elf, const GElf_Shdr *header)
{
	size_t names;

	return elf_getshdrstrndx(elf, &names) ? "" : elf_strptr(elf, names, header->sh_name) ?: "";
}

static bool inflate_whole(struct pd_cursor packed, char *plain, size_t size)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();

	if (!inflater)
		pd_out_of_memory();
	bool is_whole = libdeflate_zlib_decompress(inflater, packed.at, packed.left, plain, size,
						   NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return is_whole;
}

struct pd_section pd_section_unpack(struct pd_stored_section stored)
{
	struct pd_cursor packed = pd_cursor_over(stored.bytes, false);
	uint64_t size = stored.unpacked_size;

	if (!stored.is_packed)
		return (struct pd_section){ stored.bytes, NULL };
	if (!size || size > SIZE_MAX / 2 || size / PD_MAX_EXPANSION > packed.left)
		return (struct pd_section){ PD_TEXT(""), NULL };

	/* Not pd_alloc: a size that lies must cost this section, not the whole run. */
	PD_AUTO_FREE char *plain = malloc(size);
	bool is_whole = false;

	if (plain)
		pd_advise_huge_pages(plain, size);
	if (plain && stored.method == ELFCOMPRESS_ZLIB)
		is_whole = inflate_whole(packed, plain, size);
	else if (plain && stored.method == COMPRESSED_BY_ZSTD)
		is_whole = ZSTD_decompress(plain, size, packed.at, packed.left) == size;
	if (!is_whole)
		return (struct pd_section){ PD_TEXT(""), NULL };

	struct pd_text bytes = { plain, size };

	return (struct pd_section){ bytes, PD_MOVE(plain) };
}

struct pd_stored_section pd_section_as_stored(Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;
	Elf_Data *raw = gelf_getshdr(section, &header) ? elf_rawdata(section, NULL) : NULL;

	if (!raw || !raw->d_buf)
		return (struct pd_stored_section){ .bytes = PD_TEXT("") };

	struct pd_text bytes = { raw->d_buf, raw->d_size };
	struct pd_cursor cursor = pd_elf_cursor(elf, bytes);

	if (header.sh_flags & SHF_COMPRESSED) {
		uint32_t method = pd_take_u32(&cursor);

		pd_take(&cursor, gelf_getclass(elf) == ELFCLASS64 ? 4 : 0);
		uint64_t size = take_word(elf, &cursor);

		take_word(elf, &cursor); /* alignment */
		return (struct pd_stored_section){ pd_take(&cursor, cursor.left), true, method,
						   size };
	}
	if (!strncmp(name_of(elf, &header), ".z", 2) && pd_take_prefix(&bytes, PD_TEXT("ZLIB"))) {
		cursor = pd_cursor_over(bytes, BYTE_ORDER != BIG_ENDIAN);
		uint64_t size = pd_take_u64(&cursor);

		return (struct pd_stored_section){ pd_take(&cursor, cursor.left), true,
						   ELFCOMPRESS_ZLIB, size };
	}
	return (struct pd_stored_section){ .bytes = bytes };
}

struct pd_section pd_section_read(Elf *elf, Elf_Scn *section)
{
	return pd_section_unpack(pd_section_as_stored(elf, section));
}

void pd_section_release(struct pd_section *section)
{
	free(section->unpacked);
	*section = (struct pd_section){ 0 };
}

Elf_Scn *pd_section_next_named(Elf *elf, Elf_Scn *section, const char *name)
{
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *own = name_of(elf, &header);

		if (own[0] == '.' && !strcmp(own + 1 + (own[1] == 'z'), name))
			return section;
	}
	return NULL;
}

struct pd_section pd_section_read_named(Elf *elf, const char *name)
{
	return pd_section_read(elf, pd_section_next_named(elf, NULL, name));
}

struct pd_debug_sup pd_debug_sup_parse(struct pd_text section)
{
	struct pd_cursor cursor = pd_cursor_over(section, false);
	struct pd_debug_sup link = { 0 };

	pd_take_u16(&cursor); /* version */
	link.is_supplement = pd_take_u8(&cursor);
	link.path = pd_take_string(&cursor);

	struct pd_text checksum = pd_take(&cursor, pd_take_varint(&cursor));

	link.id = pd_build_id_of(checksum.bytes, checksum.length);
	return link;
}
