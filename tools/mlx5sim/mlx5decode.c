// SPDX-License-Identifier: GPL-2.0
/* mlx5decode: name the fields in one of firmware's structures, such as a card's capabilities. */
#include <stdlib.h>

#include "base/layout.h"

int main(int argc, char **argv)
{
	static u8 bytes[1 << 16];
	size_t len;

	if (argc != 2 || *argv[1] == '-')
		die("usage: mlx5decode LAYOUT <BYTES, where LAYOUT is a name such as cmd_hca_cap");
	len = fread(bytes, 1, sizeof(bytes), stdin);
	if (ferror(stdin))
		die("cannot read the input: %m");
	layout_print(stdout, argv[1], "", bytes, len);
	putchar('\n');
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
