/* Any part of a zlib section is read right in any order, and no damage passes as sound. */
#include "debuginfo/dwarf/seekable.h"
#include "base/map.h"
#include "check.h"

#include <zlib.h>

enum {
	SIZE = 1500001,
	PARTS = 600,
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
	check_part(section, plain, 0, SIZE);
}

static bool is_sound(struct pd_text packed, size_t size)
{
	PD_AUTO(pd_seekable) section = pd_seekable_new(&in_memory, packed, size);

	return pd_seekable_is_sound(section);
}

static void check_damage(char *bytes, size_t length)
{
	struct pd_text packed = { bytes, length };

	CHECK(!is_sound(packed, SIZE - 1) && !is_sound(packed, SIZE + 1));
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
		check_damage(packed, length);
	}
	return 0;
}
