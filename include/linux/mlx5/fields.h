/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Access to firmware's structures. mlx5_ifc.h describes each as a C structure
 * in which one byte stands for one bit, counted from the top of the first
 * big-endian word. So offsetof() and sizeof() there give bits.
 */
#ifndef _LINUX_MLX5_FIELDS_H
#define _LINUX_MLX5_FIELDS_H

#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/stddef.h>
#include <linux/types.h>
#include <linux/unaligned.h>
#include <linux/mlx5/mlx5_ifc.h>

#define mlx5_bytes(layout) (sizeof(struct mlx5_ifc_##layout##_bits) / 8)
#define mlx5_words(layout) (sizeof(struct mlx5_ifc_##layout##_bits) / 32)

#define __mlx5_bit(layout, field) offsetof(struct mlx5_ifc_##layout##_bits, field)
#define __mlx5_width(layout, field) sizeof_field(struct mlx5_ifc_##layout##_bits, field)

/* A field's offset, which does not compile unless the field lies within one word */
#define __mlx5_checked(bit, width) ((bit) + BUILD_BUG_ON_ZERO((bit) % 32 + (width) > 32))
#define __mlx5_start(layout, field) \
	__mlx5_checked(__mlx5_bit(layout, field), __mlx5_width(layout, field))

static __always_inline u32 __mlx5_get(const __be32 *words, u32 bit, u32 width)
{
	return be32_to_cpu(words[bit / 32]) << bit % 32 >> (32 - width);
}

static __always_inline void __mlx5_set(__be32 *words, u32 bit, u32 width, u32 value)
{
	u32 shift = 32 - bit % 32 - width;
	u32 mask = U32_MAX >> (32 - width) << shift;

	words[bit / 32] &= cpu_to_be32(~mask);
	words[bit / 32] |= cpu_to_be32(value << shift & mask);
}

/* @field may name a member of a nested structure, as in ctx.state. */
#define mlx5_get(layout, buf, field) \
	__mlx5_get(buf, __mlx5_start(layout, field), __mlx5_width(layout, field))
#define mlx5_set(layout, buf, field, value) \
	__mlx5_set(buf, __mlx5_start(layout, field), __mlx5_width(layout, field), value)

#define mlx5_addr(layout, buf, field) ((void *)(buf) + __mlx5_bit(layout, field) / 8)
#define mlx5_get64(layout, buf, field) get_unaligned_be64(mlx5_addr(layout, buf, field))
#define mlx5_set64(layout, buf, field, value) \
	put_unaligned_be64(value, mlx5_addr(layout, buf, field))

#endif
