/* The program in the stored samples. It uses no library, so they need no other file. x86-64. */
#ifndef SCAN
#define SCAN 12
#endif
#define KEPT __attribute__((noipa))

enum {
	WRITE = 1,
	FORK = 57,
	EXIT = 60,
	WAIT = 61,
	PRCTL = 157,
	SET_NAME = 15,
	PAGE = 4096
};

static volatile char pages[6 * PAGE];

static KEPT long call(long number, long a, long b, long c)
{
	__asm__ volatile("xor %%r10d, %%r10d; syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c)
			 : "rcx", "r10", "r11", "memory");
	return number;
}

static inline __attribute__((always_inline)) void spin(long millions)
{
	for (long i = 0; i < millions * 1000000; i++)
		__asm__ volatile("");
}

/* To a reader this is the C++ function app::emit(int). */
static void emit(int page) __asm__("_ZN3app4emitEi");

static KEPT void emit(int page)
{
	pages[page * PAGE] = 1;
	spin(4);
	call(WRITE, 1 + page % 2, (long)"\n\n\n\n\n\n", page);
}

static KEPT void scan(void)
{
	spin(SCAN);
	call(WRITE, -1, 0, 0);
}

static KEPT void parse(int depth)
{
	if (depth)
		parse(depth - 1);
	else
		scan();
	spin(3);
}

static KEPT void work(int page)
{
	parse(1);
	emit(page);
	emit(page + 1);
}

KEPT int main(void)
{
	/* Copied stacks end here, short of what the kernel put at the top. */
	volatile char padding[256];

	padding[0] = 0;
	if (call(FORK, 0, 0, 0)) {
		call(WAIT, -1, 0, 0);
		work(1);
	} else {
		call(PRCTL, SET_NAME, (long)"odd; name", 0);
		work(4);
	}
	return call(EXIT, padding[0], 0, 0);
}

__asm__(".text; .globl _start; .type _start, @function; _start: .cfi_startproc;"
	".cfi_undefined rip; call main; hlt; .cfi_endproc; .size _start, . - _start");
