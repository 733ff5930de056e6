/* Quick gzip gives back its input, and the same bytes wherever its memory lies. */
#include "base/gzip_writer.h"
#include "base/map.h"
#include "check.h"

#include <libdeflate.h>

enum {
	LONGEST = 300000,
	PLACES = 4000,
};

static void check_round_trip(struct pd_text plain)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	PD_AUTO_FREE char *back = pd_alloc(plain.length, 1);
	PD_LOCAL(pd_buf) packed = { 0 };
	size_t used;

	pd_put_gzip_member(&packed, plain, PD_GZIP_QUICK);
	CHECK(libdeflate_gzip_decompress_ex(inflater, packed.bytes, packed.length, back,
					    plain.length, &used, NULL) == LIBDEFLATE_SUCCESS);
	CHECK(used == packed.length && !memcmp(back, plain.bytes, plain.length));
	libdeflate_free_decompressor(inflater);
}

static void check_places(void)
{
	struct pd_text plain = PD_TEXT(
		"abcdefghijklmnop, cdefghijklmnop, abcdefghijklm, bcdefghijklmnop, and that is all of it");
	PD_LOCAL(pd_buf) first = { 0 };
	void *wedges[PLACES];

	pd_put_gzip_member(&first, plain, PD_GZIP_QUICK);
	for (size_t i = 0; i < PLACES; i++) {
		PD_LOCAL(pd_buf) again = { 0 };

		wedges[i] = pd_resize(NULL, 1, 1 << 16);
		pd_put_gzip_member(&again, plain, PD_GZIP_QUICK);
		CHECK(pd_text_equal(pd_buf_text(&again), pd_buf_text(&first)));
	}
	for (size_t i = 0; i < PLACES; i++)
		free(wedges[i]);
}

int main(void)
{
	PD_AUTO_FREE char *noise = pd_alloc(LONGEST, 1);

	for (size_t i = 0; i < LONGEST; i++)
		noise[i] = (char)pd_hash_u64(i + 1, 0);
	for (size_t length = 1; length < LONGEST; length += 1 + length / 700 * length / 8)
		check_round_trip((struct pd_text){ noise, length });
	check_places();
	return 0;
}
