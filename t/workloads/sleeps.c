/*
 * sleeps NAPS: the thread "napper" works for 5 ms and sleeps for 20, NAPS times, while "hung" never
 * wakes. Prints the nanoseconds that the naps took, after "ready" on standard error. With 0 naps,
 * both threads sleep until it is killed. sleeps -SWITCHES: two threads hand a byte to and fro, to
 * switch that often in all.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define OWN __attribute__((noinline))

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static OWN void work(void)
{
	for (long long end = now(CLOCK_THREAD_CPUTIME_ID) + 5000000;
	     now(CLOCK_THREAD_CPUTIME_ID) < end;)
		for (volatile int i = 0; i < 20000; i++)
			;
}

/* The C library has no frame pointers, so -g misses this one and finds its caller. */
static OWN void doze(int milliseconds)
{
	usleep(milliseconds * 1000);
}

static OWN long long nap(void)
{
	long long start = now(CLOCK_MONOTONIC);

	doze(20);
	return now(CLOCK_MONOTONIC) - start;
}

static OWN void *hang(void *unused)
{
	pthread_setname_np(pthread_self(), "hung");
	fputs("ready\n", stderr);
	for (;;)
		doze(1000000);
	return unused;
}

static void *echo(void *pipes)
{
	char byte;

	while (read(((int *)pipes)[0], &byte, 1) == 1 && write(((int *)pipes)[3], &byte, 1) == 1)
		;
	return NULL;
}

static int hand_over(long switches)
{
	int pipes[4];
	pthread_t thread;
	char byte = 0;

	if (pipe(pipes) || pipe(pipes + 2) || pthread_create(&thread, NULL, echo, pipes))
		return 1;
	/* With two switches, a round takes about 20 microseconds. */
	for (; switches > 0; switches -= 2) {
		if (write(pipes[1], &byte, 1) != 1 || read(pipes[2], &byte, 1) != 1)
			return 1;
		for (long long due = now(CLOCK_MONOTONIC) + 12000; now(CLOCK_MONOTONIC) < due;)
			;
	}
	return 0;
}

int main(int argc, char **argv)
{
	long naps = argc > 1 ? atol(argv[1]) : 0;
	long long slept = 0;
	pthread_t thread;

	if (naps < 0)
		return hand_over(-naps);
	pthread_create(&thread, NULL, hang, NULL);
	pthread_setname_np(pthread_self(), "napper");
	if (!naps)
		pause();
	while (naps--) {
		work();
		slept += nap();
	}
	printf("%lld\n", slept);
	return 0;
}
