/*
 * Spins in `leaf` for a moment, on a stack that is hard to follow.
 *
 * usage: switches signal|siginfo|altstack|context|by-hand|inline|library|syscall
 *
 * The second stack lies in main's frame, so that the frames of the first are within a copy's reach.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define CALLED __attribute__((noinline, noclone))

enum {
	STACK_SIZE = 20000,
	ITEMS = 4096,
};

static volatile long sink, done;
static int items[ITEMS];

CALLED void leaf(void)
{
	for (long i = 0; i < 40000000; i++)
		sink++;
}

/* The samples of `waiter` can fill the ring, so this outlasts a late recorder. */
CALLED void handler(int number)
{
	while (clock() < CLOCKS_PER_SEC / 4)
		leaf();
	done = number;
}

CALLED void waiter(int flags)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 20000 }, NULL);
	while (!done)
		;
}

CALLED void coroutine(void)
{
	leaf();
	sink++;
}

#ifdef __GLIBC__
CALLED void by_context(char *stack)
{
	static ucontext_t here, there;

	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
	there.uc_link = &here;
	makecontext(&there, coroutine, 0);
	swapcontext(&here, &there);
	sink++;
}
#endif

#ifdef __x86_64__
/* `finished` directly follows a function whose last row finds its caller by the frame pointer. */
void by_hand(char *top, void (*entry)(void));
__asm__(".text; .type by_hand, @function; by_hand: .cfi_startproc;"
	"push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16;"
	"mov %rsp, %rbp; .cfi_def_cfa_register rbp;"
	"and $-16, %rdi; mov %rdi, %rsp; lea finished(%rip), %rax; push %rax; jmp *%rsi;"
	".cfi_endproc; .size by_hand, . - by_hand;"
	".type finished, @function; finished: leave; ret; .size finished, . - finished");

/* The new stack is full of old return addresses, as a used one may be. */
CALLED void by_inline_assembly(void **stack)
{
	void **middle = stack + STACK_SIZE / sizeof(*stack) / 2;

	for (int i = 0; i < 16; i++)
		middle[i] = __builtin_return_address(0);
	__asm__ volatile("mov %%rsp, %%rbx; mov %0, %%rsp; call coroutine; mov %%rbx, %%rsp"
			 :
			 : "r"(middle)
			 : "rax", "rbx", "rcx", "rdx", "memory");
}
#endif

CALLED int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

CALLED void sorter(void)
{
	while (clock() < CLOCKS_PER_SEC / 2) {
		for (int i = 0; i < ITEMS; i++)
			items[i] = i * 7919 % ITEMS;
		qsort(items, ITEMS, sizeof(*items), compare);
	}
}

CALLED void asker(void)
{
	for (int i = 0; i < 200000; i++)
		sink += getppid();
}

CALLED void run(const char *mode, char *stack)
{
	if (!strcmp(mode, "altstack"))
		sigaltstack(&(stack_t){ .ss_sp = malloc(1 << 16), .ss_size = 1 << 16 }, NULL);
	if (!strcmp(mode, "library"))
		sorter();
	else if (!strcmp(mode, "syscall"))
		asker();
#ifdef __GLIBC__
	else if (!strcmp(mode, "context"))
		by_context(stack);
#endif
#ifdef __x86_64__
	else if (!strcmp(mode, "by-hand"))
		by_hand(stack + STACK_SIZE, coroutine);
	else if (!strcmp(mode, "inline"))
		by_inline_assembly((void **)stack);
#endif
	else
		waiter(SA_ONSTACK | (strcmp(mode, "siginfo") ? 0 : SA_SIGINFO));
	sink++;
}

int main(int argc, char **argv)
{
	char stack[STACK_SIZE] = { 0 }; /* the kernel copies no page that was never touched */

	if (argc == 2)
		run(argv[1], stack);
	return argc != 2;
}
