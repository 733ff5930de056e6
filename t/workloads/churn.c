/* Starts threads that live for a moment, from several threads at once, until it is killed. */
#include <pthread.h>
#include <stddef.h>

__attribute__((noinline)) void *blink(void *unused)
{
	for (volatile int i = 0; i < 1000000; i++)
		continue;
	return unused;
}

static void *start_threads(void *unused)
{
	for (pthread_t thread; !pthread_create(&thread, NULL, blink, NULL);)
		pthread_join(thread, NULL);
	return unused;
}

int main(void)
{
	pthread_t thread;

	for (int i = 0; i < 3; i++)
		pthread_create(&thread, NULL, start_threads, NULL);
	pthread_exit(NULL); /* so that the first thread is a zombie, with no maps to show */
}
