/* brief THREADS MICROSECONDS: runs threads one after another, each for that much CPU time. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static void *work(void *microseconds)
{
	struct timespec used;

	do {
		for (volatile int i = 0; i < 2000; i++)
			;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	} while (used.tv_sec * 1000000 + used.tv_nsec / 1000 < *(long *)microseconds);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	long microseconds = strtol(argv[2], NULL, 10);

	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, work, &microseconds) ||
		    pthread_join(thread, NULL))
			return 1;
	}
	return 0;
}
