/* A program whose hot paths a compiler cannot guess. The argument is the number of rounds. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef OTHER_HALF
/* BOLT must tell it from the hot function of the same name. */
static __attribute__((noinline)) unsigned mix(unsigned value)
{
	return value * 7 + 1;
}

unsigned rare(unsigned value)
{
	return mix(value) ^ mix(value >> 3);
}
#else
unsigned rare(unsigned value);

static __attribute__((noinline)) unsigned mix(unsigned value)
{
	for (unsigned i = 0; i < value % 4 + 2; i++)
		value = value * 1103515245 + 12345;
	return value;
}

__attribute__((noinline)) unsigned turn(unsigned value, long round)
{
	if (round % 100 != 99)
		return mix(value) + 1;
	return rare(value) + 2;
}

int main(int argc, char **argv)
{
	long rounds = atol(argv[1]);
	unsigned value = 1;

	if (argc > 2) /* a tracer starts here */
		raise(SIGSTOP);
	for (long round = 0; round < rounds; round++)
		value = turn(value, round);
	printf("%u\n", value);
	return 0;
}
#endif
