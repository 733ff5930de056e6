/*
 * Calls `leaf` through generated x86-64 code that keeps no frame pointer, and writes
 * ./jit-PID.dump.
 *
 * usage: trampoline [table]   with an unwind table for that code
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CALLED __attribute__((noinline, noclone))
#define PUT(type, ...) fwrite((type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }), 1, dump)

/* sub $24, %rsp; call *%rdi; add $24, %rsp; ret */
static const char code[11] = "\x48\x83\xec\x18\xff\xd7\x48\x83\xc4\x18\xc3";
/* A CIE, and an FDE that starts 16 bytes before the table. */
static const char eh_frame[48] =
	"\x14\0\0\0\0\0\0\0\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0"
	"\x14\0\0\0\x1c\0\0\0\xd0\xff\xff\xff\x0b\0\0\0\0\x44\x0e\x20\x46\x0e\x08";
static const char name[] = "trampoline";
static volatile long sink;

CALLED void leaf(void)
{
	for (long i = 0; i < 40000000; i++)
		sink++;
}

CALLED void enter(void (*trampoline)(void (*)(void)))
{
	trampoline(leaf);
	sink++;
}

int main(int argc, char **argv)
{
	char path[32];
	void *memory =
		mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);

	sprintf(path, "jit-%d.dump", getpid());
	FILE *dump = fopen(path, "w+");

	PUT(uint32_t, 0x4a695444, 1, 40, 62, 0, getpid(), 0, 0, 0, 0);
	if (argc > 1) {
		PUT(uint32_t, 4, 40 + sizeof(eh_frame), 0, 0);
		PUT(uint64_t, sizeof(eh_frame), 0, 0);
		fwrite(eh_frame, sizeof(eh_frame), 1, dump);
	}
	PUT(uint32_t, 0, 56 + sizeof(name) + sizeof(code), 0, 0, getpid(), getpid());
	PUT(uint64_t, (uintptr_t)memory, (uintptr_t)memory, sizeof(code), 1);
	fwrite(name, sizeof(name), 1, dump);
	fwrite(code, sizeof(code), 1, dump);
	fflush(dump);
	mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0);
	enter(memcpy(memory, code, sizeof(code)));
	return !argv;
}
