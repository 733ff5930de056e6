/*
 * Spends three parts of its time in hot, one in cold and some in libc. usage: spin [SECONDS]
 * The speed of libc's part varies with the CPU and its load, so it is kept far below hot.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CALLED __attribute__((noinline))

static volatile unsigned long sink;
static unsigned long size; /* of this round, in percent */
static char page[1 << 16];

static inline __attribute__((always_inline)) void count_to(unsigned long limit)
{
	volatile unsigned long i; /* on the stack, so that even a leaf sets up a frame */

	for (i = 0; i < limit; i++)
		sink += i;
}

CALLED void hot(void)
{
	count_to(3000 * size);
}

CALLED void cold(void)
{
	count_to(1000 * size);
}

CALLED void in_libc(void)
{
	for (unsigned long i = 0; i < size / 2; i++)
		sink += (unsigned long)memchr(page, (int)(sink | 1) & 0x7f, sizeof(page));
}

CALLED void work(void)
{
	hot();
	cold();
	in_libc();
}

int main(int argc, char **argv)
{
	double seconds = argc > 1 ? atof(argv[1]) : 0.2;

	/* Equal rounds can fall in step with a sampling clock, which then sees only one part. */
	for (unsigned dice = 1; clock() < seconds * CLOCKS_PER_SEC;) {
		dice = dice * 1664525 + 1013904223;
		size = 40 + (dice >> 25);
		work();
	}
	return 0;
}
