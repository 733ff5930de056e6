/*
 * Takes an exact number of page faults in `touch`, so that a test can count every sample.
 * usage: faults COUNT [PAUSE_MICROSECONDS [THREADS]]
 * With THREADS, it starts that many one by one, and each takes COUNT faults after a SIGUSR1.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static long count, pause_length;
static pthread_barrier_t start_line;

__attribute__((noinline)) void touch(volatile char *page)
{
	*page = 1;
}

static void take_faults(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (long i = 0; i < count; i++) {
		touch(page);
		madvise(page, 1, MADV_DONTNEED);
		if (pause_length)
			usleep(pause_length);
	}
}

static void *worker(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	pthread_barrier_wait(&start_line);
	take_faults();
	return unused;
}

static int run_threads(int thread_count)
{
	pthread_t threads[thread_count];
	pthread_attr_t small;
	sigset_t go;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	pthread_barrier_init(&start_line, NULL, thread_count + 1);
	fputs("starting\n", stderr);
	for (int i = 0; i < thread_count; i++) {
		if (pthread_create(&threads[i], &small, worker, NULL))
			return 1;
		usleep(20);
	}
	fputs("waiting\n", stderr);
	sigwaitinfo(&go, NULL);
	pthread_barrier_wait(&start_line);
	for (int i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

int main(int argc, char **argv)
{
	count = atol(argv[1]);
	pause_length = argc > 2 ? atol(argv[2]) : 0;
	if (argc > 3)
		return run_threads(atoi(argv[3]));
	take_faults();
	return 0;
}
