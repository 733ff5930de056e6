/* Any part of a large section is read right in any order, and no damage passes as sound. */
#include "base/map.h"
#include "check.h"
#include "debuginfo/dwarf/lazy_section.h"

#include <zlib.h>

enum {
	SIZE = 1500001,
	PARTS = 600,
	BUSY_START = 500000, /* of the bytes that are read so often that they are kept */
	BUSY_SIZE = 300000,
};

/* It has no file to read from, so the bytes are taken as they lie. */
static const struct pd_elf_file in_memory = { .fd = -1 };

/* Noise, zeros and near repeats take turns, for each kind of deflate block and long matches. */
static void fill(char *plain)
{
	for (size_t i = 0; i < SIZE; i++) {
		size_t kind = i / 70001 % 3;
		uint64_t noise = pd_hash_u64(i + 1, 0);

		if (!kind || !(noise % 97))
			plain[i] = (char)(noise >> 8);
		else if (kind == 1)
			plain[i] = plain[i - 32000];
	}
}

static void check_part(struct pd_seekable *section, const char *plain, size_t offset, size_t size)
{
	PD_LOCAL(pd_buf) part = { 0 };

	pd_seekable_copy(section, offset, size, &part);
	CHECK(pd_text_equal(pd_buf_text(&part), (struct pd_text){ plain + offset, size }));
}

static void check_parts(const char *plain, struct pd_text packed)
{
	PD_AUTO(pd_seekable) section = pd_seekable_new(&in_memory, packed, SIZE);

	for (size_t i = 1; i < PARTS; i++) {
		size_t offset = pd_hash_u64(i, 1) % SIZE, size = pd_hash_u64(i, 2) % (1 << i % 20);

		check_part(section, plain, offset, PD_MIN(size, SIZE - offset));
		if (i == PARTS / 2)
			CHECK(pd_seekable_is_sound(section));
	}
	for (size_t i = 1; i < PARTS; i++)
		check_part(section, plain, BUSY_START + pd_hash_u64(i, 3) % BUSY_SIZE, i * 20);
	check_part(section, plain, 0, SIZE);
}

static void check_view(struct pd_lazy_section *section, const char *plain, size_t offset,
		       size_t least)
{
	struct pd_text view = pd_lazy_section_view(section, offset, least);

	CHECK(view.length >= PD_MIN(least, SIZE - offset) && view.length <= SIZE - offset);
	CHECK(!memcmp(view.bytes, plain + offset, view.length));
}

static void check_views(const char *plain, struct pd_stored_section stored, bool is_scattered)
{
	PD_LOCAL(pd_lazy_section) section;

	pd_lazy_section_init(&section, &in_memory, stored,
			     (struct pd_section_use){ .is_scattered = is_scattered });
	for (size_t i = 1; i < PARTS; i++) {
		size_t border = (1 + i % 100) * PD_SEEKABLE_PAGE;

		check_view(&section, plain, pd_hash_u64(i, 1) % SIZE, 1 << i % 19);
		check_view(&section, plain, border - i % 7, 1 + i % 5);
	}
	for (size_t left = 0; left < 3; left++)
		check_view(&section, plain, SIZE - left, 2);
	CHECK(!pd_lazy_section_view(&section, UINT64_MAX, 1).length);
}

static struct pd_stored_section zlib_section(struct pd_text packed, uint64_t size)
{
	return (struct pd_stored_section){ packed, true, ELFCOMPRESS_ZLIB, size };
}

static bool is_sound_for(struct pd_stored_section stored, bool is_scattered)
{
	PD_LOCAL(pd_lazy_section) section;

	pd_lazy_section_init(&section, &in_memory, stored,
			     (struct pd_section_use){ .is_scattered = is_scattered });
	return pd_lazy_section_view(&section, 0, 1).length;
}

static bool is_sound(struct pd_text packed, uint64_t size)
{
	return is_sound_for(zlib_section(packed, size), false) ||
	       is_sound_for(zlib_section(packed, size), true);
}

static void check_damage(char *bytes, size_t length)
{
	struct pd_text packed = { bytes, length };

	CHECK(!is_sound(packed, SIZE - 1) && !is_sound(packed, SIZE + 1) &&
	      !is_sound(packed, UINT64_MAX));
	for (size_t back = 1; back < length; back *= 3) {
		CHECK(!is_sound((struct pd_text){ bytes, length - back }, SIZE));
		bytes[length - back] ^= 0x11;
		CHECK(!is_sound(packed, SIZE));
		bytes[length - back] ^= 0x11;
	}
}

int main(void)
{
	PD_AUTO_FREE char *plain = pd_alloc(SIZE, 1);
	PD_AUTO_FREE char *packed = pd_alloc(compressBound(SIZE), 1);

	fill(plain);
	for (int level = 0; level <= 9; level += 3) {
		uLongf length = compressBound(SIZE);

		CHECK(compress2((Bytef *)packed, &length, (Bytef *)plain, SIZE, level) == Z_OK);
		check_parts(plain, (struct pd_text){ packed, length });
		check_views(plain, zlib_section((struct pd_text){ packed, length }, SIZE), false);
		check_views(plain, zlib_section((struct pd_text){ packed, length }, SIZE), true);
		check_damage(packed, length);
	}
	check_views(plain, (struct pd_stored_section){ .bytes = { plain, SIZE } }, false);
	return 0;
}
