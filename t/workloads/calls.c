/*
 * Calls that are hard to unwind, and a sampler that needs no perf_event_open.
 *
 * usage: calls spin SECONDS   only runs them, for a profiler
 *        calls copy           prints a line stream of samples with registers and a copied stack
 *        calls chain          the same with frame-pointer chains and the link register (AArch64)
 *
 * On x86 every instruction is sampled, by single-stepping. Elsewhere a timer samples.
 */
#define _GNU_SOURCE
#include <alloca.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define CALLED __attribute__((noinline, noclone))

static volatile long sink, rounds = 1, leaf_rounds = 1;
static volatile int stepping, chains, sampled;
static char *volatile escaped, *stack_top;
static jmp_buf way_back;

#ifdef __aarch64__
#define trap_each_instruction()
#else
/* The first trap comes after its return, so it needs no call-frame information. */
void trap_each_instruction(void);
#ifdef __x86_64__
#define TOP "(%rsp)"
#else
#define TOP "(%esp)"
#endif
__asm__(".text; trap_each_instruction: pushf; orl $0x100, " TOP "; popf; ret");
#endif

CALLED void leaf(void)
{
	for (long i = 0; i < leaf_rounds; i++)
		sink++;
}

CALLED void variable_frame(void)
{
	escaped = alloca(16 + (sink & 48));
	leaf();
	sink++;
}

CALLED void aligned_frame(void)
{
	_Alignas(64) char aligned[64];

	escaped = aligned;
	escaped = alloca(16 + (sink & 48));
	variable_frame();
	sink++;
}

CALLED void through_plt(void)
{
	for (long i = 0; i < rounds; i++)
		sink += getpagesize();
}

CALLED void through_vdso(void)
{
	struct timespec now;

	for (long i = 0; i < rounds / 8; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

CALLED void handler(int number)
{
	if (stepping)
		trap_each_instruction();
	leaf();
	sink += number;
}

CALLED void signalled(void)
{
	kill(getpid(), SIGUSR1);
	sink++;
}

CALLED _Noreturn void never_returns(void)
{
	leaf();
	stepping = 0;
	longjmp(way_back, 1);
}

/* Its return address is the first byte after it. */
CALLED void ends_in_call(void)
{
	never_returns();
}

CALLED void run(void)
{
	if (setjmp(way_back))
		return;
	if (stepping)
		trap_each_instruction();
	aligned_frame();
	through_plt();
	through_vdso();
	signalled();
	ends_in_call();
}

#ifdef __aarch64__
#define REGISTER_MASK "1ffffffff"
#define SAMPLE_SIGNAL SIGALRM
#define SP 31
#define PC 32
#define WITH_RESTORER 0x04000000

/* As in the kernel's vdso, which an emulator may lack: no call-frame information. */
void __kernel_rt_sigreturn(void);
__asm__(".text; nop; .globl __kernel_rt_sigreturn;"
	".type __kernel_rt_sigreturn, %function; __kernel_rt_sigreturn:"
	"mov x8, #139; svc #0; .size __kernel_rt_sigreturn, 8");

static size_t get_registers(const mcontext_t *context, uintptr_t *values)
{
	memcpy(values, context->regs, sizeof(context->regs));
	values[SP] = context->sp;
	values[PC] = context->pc;
	return PC + 1;
}

static void print_chain(const uintptr_t *record)
{
	if (!record || (char *)record > stack_top)
		return;
	print_chain((const uintptr_t *)record[0]);
	printf("%" PRIxPTR ";", record[1]);
}
#else
#define SAMPLE_SIGNAL SIGTRAP
#define SP 7
#define PC 8
#ifdef __x86_64__
#define REGISTER_MASK "ff01ff"
static const int in_perf_order[] = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
				     REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
				     REG_R11, REG_R12, REG_R13, REG_R14, REG_R15 };
#else
#define REGISTER_MASK "1ff"
static const int in_perf_order[] = { REG_EAX, REG_EBX, REG_ECX, REG_EDX, REG_ESI,
				     REG_EDI, REG_EBP, REG_ESP, REG_EIP };
#endif

static size_t get_registers(const mcontext_t *context, uintptr_t *values)
{
	for (size_t i = 0; i < sizeof(in_perf_order) / sizeof(int); i++)
		values[i] = context->gregs[in_perf_order[i]];
	return sizeof(in_perf_order) / sizeof(int);
}
#endif

static void print_copy(const uintptr_t *values, size_t count)
{
	printf("-\tregs=%zu:" REGISTER_MASK, sizeof(void *) / 4);
	for (size_t i = 0; i < count; i++)
		printf("%c%" PRIxPTR, i ? ',' : ':', values[i]);
	printf("\tustack=");
	for (const unsigned char *at = (void *)values[SP]; (char *)at < stack_top; at++) {
		putchar_unlocked("0123456789abcdef"[*at >> 4]);
		putchar_unlocked("0123456789abcdef"[*at & 15]);
	}
}

static void arm_timer(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 300 + sampled % 97 }, NULL);
}

static void sample(int number, siginfo_t *details, void *context)
{
	uintptr_t values[40];
	size_t count = get_registers(&((ucontext_t *)context)->uc_mcontext, values);

	printf("sample\t-\t-\t1\t1\tstep\t1\tu\t%" PRIxPTR "\tcalls\t-\t-\t-\t-\t", values[PC]);
#ifdef __aarch64__
	if (chains) {
		print_chain((const uintptr_t *)values[29]);
		printf("%" PRIxPTR "\tregs=2:40000000:%" PRIxPTR, values[PC], values[30]);
	}
#endif
	if (!chains)
		print_copy(values, count);
	printf("\n");
	sampled++;
#ifdef __aarch64__
	arm_timer();
#else
	if (!stepping)
		((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~0x100;
#endif
}

/* Makes the vdso a file like any other, since a 32-bit one is not the reader's. */
static void save_vdso(uintptr_t start, uintptr_t end, char *path)
{
	FILE *copy = fopen("vdso", "w");

	fwrite((void *)start, 1, end - start, copy);
	fclose(copy);
	if (!realpath("vdso", path))
		abort();
}

static void print_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4200], path[4097];
	uint64_t start, end, offset;

	while (fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %*s %4096[^\n]",
			   &start, &end, &offset, path) != 4)
			continue;
		if (!strcmp(path, "[vdso]"))
			save_vdso(start, end, path);
		if (path[0] == '/')
			printf("mmap\t-\t-\t1\t1\t%" PRIx64 "\t%" PRIx64 "\t%" PRIx64
			       "\tu\t-\t%s\n",
			       start, end - start, offset, path);
	}
	fclose(maps);
}

static void sample_self(void)
{
	struct sigaction action = { .sa_sigaction = sample, .sa_flags = SA_SIGINFO };

	printf("#pd\t1\n#info\tarch\t%s\n", SAMPLE_SIGNAL == SIGTRAP ? "x86_64" : "aarch64");
	print_mappings();
	sigaction(SAMPLE_SIGNAL, &action, NULL);
	stepping = SAMPLE_SIGNAL == SIGTRAP;
	if (!stepping) {
		rounds = 7;
		leaf_rounds = 150; /* so that the timer is sure to hit it under each caller */
		arm_timer();
	}
	do
		run();
	while (SAMPLE_SIGNAL != SIGTRAP && sampled < 1500);
	signal(SIGALRM, SIG_IGN);
	printf("#end\n");
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = handler };

#ifdef __aarch64__
	action.sa_flags = WITH_RESTORER;
	action.sa_restorer = __kernel_rt_sigreturn;
#endif
	sigaction(SIGUSR1, &action, NULL);
	stack_top = (char *)argv;
	if (argc == 3) {
		rounds = leaf_rounds = 20000;
		while (clock() < atof(argv[2]) * CLOCKS_PER_SEC)
			run();
	} else if (argc == 2) {
		chains = !strcmp(argv[1], "chain");
		sample_self();
	}
	return argc < 2;
}
