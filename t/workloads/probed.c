/* Calls `outer` COUNT times in each of its first thread, a second one and a child. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/sdt.h>
#include <sys/wait.h>
#include <unistd.h>

unsigned short shop_sale_semaphore __attribute__((section(".probes")));
static volatile int sink;
static long count;

static __attribute__((noipa)) void inner(void)
{
	sink++;
}

static __attribute__((noipa)) void outer(void)
{
	if (shop_sale_semaphore)
		STAP_PROBE(shop, sale);
	inner();
	usleep(1000);
	if (shop_sale_semaphore)
		STAP_PROBE(shop, sale);
}

static __attribute__((noipa)) void *work(void *unused)
{
	for (long i = 0; i < count; i++)
		outer();
	return unused;
}

/* With a second argument, it first waits for a byte of input. */
int main(int argc, char **argv)
{
	pthread_t thread;
	int status;

	count = atol(argv[1]);
	if (argc > 2 && read(0, &status, 1) != 1)
		return 1;
	pid_t child = fork();

	if (!child)
		return !!work(NULL);
	if (child < 0 || pthread_create(&thread, NULL, work, NULL))
		return 1;
	work(NULL);
	return pthread_join(thread, NULL) || wait(&status) < 0 || status;
}
