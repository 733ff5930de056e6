/* job PARSE REST: a fixed amount of work, in percent of the usual for one function and for three
 * more. */
#include <stdlib.h>

#define OWN __attribute__((noinline))

static volatile unsigned table[1 << 20];

static inline __attribute__((always_inline)) void compute(long steps)
{
	for (volatile long i = 0; i < steps; i++)
		;
}

OWN void parse(long percent)
{
	compute(percent * 700000);
}

OWN void plan(long percent)
{
	compute(percent * 200000);
}

OWN void emit(long percent)
{
	compute(percent * 200000);
}

/* Bound by memory, and so the most disturbed by what else runs. */
OWN void look_up(long percent)
{
	unsigned at = 1;

	for (long i = 0; i < percent * 1500; i++)
		at = at * 1664525 + 1013904223 + table[at >> 12]++;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	parse(atol(argv[1]));
	plan(atol(argv[2]));
	look_up(atol(argv[2]));
	emit(atol(argv[2]));
	return 0;
}
