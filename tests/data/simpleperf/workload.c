/* Three functions to profile. The argument multiplies the work of one of them. */
#include <stdlib.h>

static volatile unsigned long sink;

#define SPINNER(name)                                                         \
	__attribute__((noinline)) void name(long steps);                      \
	void name(long steps)                                                 \
	{                                                                     \
		unsigned long state = __LINE__;                               \
		for (long i = 0; i < steps; i++)                              \
			state = (state ^ (state >> 7)) * 0x9e3779b97f4a7c15U; \
		sink = state;                                                 \
	}

SPINNER(parse_input)
SPINNER(sort_rows)
SPINNER(write_output)

int main(int argc, char **argv)
{
	long factor = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	for (int round = 0; round < 20; round++) {
		parse_input(1500000);
		sort_rows(1000000 * factor);
		write_output(500000);
	}
	return 0;
}
