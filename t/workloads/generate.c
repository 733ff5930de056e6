/*
 * generate NAME [WAY]: runs generated code at a fixed address, and names it in its perf map.
 *
 * WAY is `shared` or `private` (a memfd), `fork` (a child then runs other code at that address,
 * which it calls `child`), `turns` (three children do so under pid 500; it needs root) or `stay`
 * (it says "ready" and runs on). An empty NAME writes no map.
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PLACE ((char *)0x10000000)

static char path[64];

static void name_code(const char *name)
{
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	FILE *map = *name ? fopen(path, "w") : NULL;

	if (map) {
		fprintf(map, "%p 6 %s\n", (void *)PLACE, name);
		fclose(map);
	}
}

static void run_code(long milliseconds)
{
	for (clock_t start = clock(); clock() - start < milliseconds * 1000;)
		((void (*)(long))PLACE)(3000000);
}

/* The last writes no map, so its code has the parent's name. */
static void fork_in_turn(void)
{
	static const char *const names[] = { "first", "second_longer", "" };

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		FILE *last_pid = fopen("/proc/sys/kernel/ns_last_pid", "w");

		fputs("499", last_pid);
		fclose(last_pid);
		if (!fork()) {
			name_code(names[i]);
			run_code(50);
			_exit(0);
		}
		wait(NULL);
		usleep(300000);
	}
}

int main(int argc, char **argv)
{
	static const unsigned char count_down[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };
	const char *way = argc > 2 ? argv[2] : "";

	if (!strcmp(way, "shared") || !strcmp(way, "private")) {
		int fd = memfd_create("code", 0);

		if (write(fd, count_down, sizeof(count_down)) < 0)
			return 1;
		mmap(PLACE, 4096, PROT_READ | PROT_EXEC,
		     MAP_FIXED | (*way == 's' ? MAP_SHARED : MAP_PRIVATE), fd, 0);
	} else {
		memcpy(mmap(PLACE, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
		       count_down, sizeof(count_down));
	}
	name_code(argv[1]);
	if (!strcmp(way, "fork") && !fork())
		name_code("child");
	if (!strcmp(way, "turns"))
		fork_in_turn();
	if (!strcmp(way, "stay") && puts("ready") && !fflush(stdout))
		run_code(20000);
	run_code(100);
	wait(NULL);
	return 0;
}
