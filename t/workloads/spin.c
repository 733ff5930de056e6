/* Spends three parts of its time in hot, one in cold and one in libc. usage: spin [SECONDS] */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CALLED __attribute__((noinline))

static volatile unsigned long sink;
static char page[1 << 16];

static inline __attribute__((always_inline)) void count_to(unsigned long limit)
{
	volatile unsigned long i; /* on the stack, so that even a leaf sets up a frame */

	for (i = 0; i < limit; i++)
		sink += i;
}

CALLED void hot(void)
{
	count_to(300000);
}

CALLED void cold(void)
{
	count_to(100000);
}

CALLED void in_libc(void)
{
	for (int i = 0; i < 150; i++)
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

	while (clock() < seconds * CLOCKS_PER_SEC)
		work();
	return 0;
}
