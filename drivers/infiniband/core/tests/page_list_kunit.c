// SPDX-License-Identifier: GPL-2.0
/* Page lists for layouts of memory that a guest cannot be made to produce. */
#include <kunit/test.h>
#include <linux/sizes.h>
#include <rdma/ib_memory.h>

#define MAX_PIECES 3
#define MAX_PAGES 4
#define MAX_SHIFT 31

static const struct layout {
	const char *name;
	struct {
		dma_addr_t addr;
		u32 length;
	} pieces[MAX_PIECES];
	u64 offset, length, iova;
	u32 shift;
	u64 pages[MAX_PAGES];
} layouts[] = {
	{ "neighbours merge",
	  { { 0x12000, SZ_4K }, { 0x13000, SZ_4K } },
	  0,
	  SZ_8K,
	  0,
	  13,
	  { 0x12000 } },
	{ "a gap splits",
	  { { 0x12000, SZ_4K }, { 0x14000, SZ_4K } },
	  0,
	  SZ_8K,
	  0,
	  12,
	  { 0x12000, 0x14000 } },
	{ "the ends may be short",
	  { { 0x3ff000, SZ_4K }, { SZ_8M, SZ_2M }, { SZ_16M, SZ_4K } },
	  5,
	  SZ_2M + SZ_4K,
	  0x1ff005,
	  21,
	  { SZ_2M, SZ_8M, SZ_16M } },
	{ "the iova limits the size",
	  { { SZ_2M, SZ_2M } },
	  0,
	  SZ_16K,
	  SZ_8K,
	  13,
	  { SZ_2M, SZ_2M + SZ_8K } },
	{ "pieces outside the range do not count",
	  { { 0x1000, 512 }, { SZ_2M, SZ_64K }, { 0x3200, 512 } },
	  512,
	  SZ_64K,
	  0,
	  21,
	  { SZ_2M } },
	{ "a piece smaller than a page shows",
	  { { 0x1000, 512 }, { 0x3000, 512 } },
	  0,
	  1024,
	  0,
	  9,
	  { 0x1000, 0x3000 } },
};

KUNIT_ARRAY_PARAM_DESC(layout, layouts, name);

static void pages_are_as_large_as_they_can_be(struct kunit *test)
{
	const struct layout *layout = test->param_value;
	struct scatterlist pieces[MAX_PIECES];
	struct sg_table table = { .sgl = pieces };
	struct ib_umem umem = { &table, layout->offset, layout->length };
	__be64 pages[MAX_PAGES] = {};
	struct ib_page_walk walk;
	u64 count = 0;

	sg_init_table(pieces, MAX_PIECES);
	for (; table.nents < MAX_PIECES && layout->pieces[table.nents].length; table.nents++) {
		sg_dma_address(&pieces[table.nents]) = layout->pieces[table.nents].addr;
		sg_dma_len(&pieces[table.nents]) = layout->pieces[table.nents].length;
	}
	while (count < MAX_PAGES && layout->pages[count])
		count++;

	KUNIT_ASSERT_EQ(test, ib_umem_page_shift(&umem, layout->iova, MAX_SHIFT), layout->shift);
	KUNIT_ASSERT_EQ(test, ib_umem_count_pages(&umem, layout->shift), count);
	walk = ib_umem_walk_pages(&umem, layout->shift, 0);
	KUNIT_ASSERT_EQ(test, ib_umem_next_pages(&walk, pages, 1), 1);
	KUNIT_ASSERT_EQ(test, ib_umem_next_pages(&walk, pages + 1, MAX_PAGES - 1), count - 1);
	KUNIT_ASSERT_EQ(test, ib_umem_next_pages(&walk, pages, 1), 0);
	for (int i = 0; i < MAX_PAGES; i++)
		KUNIT_EXPECT_EQ(test, be64_to_cpu(pages[i]), layout->pages[i]);
}

static struct kunit_case page_list_cases[] = {
	KUNIT_CASE_PARAM(pages_are_as_large_as_they_can_be, layout_gen_params),
	{},
};

static struct kunit_suite page_list_suite = {
	.name = "uverbs_page_list",
	.test_cases = page_list_cases,
};

kunit_test_suite(page_list_suite);
