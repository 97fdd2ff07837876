// SPDX-License-Identifier: GPL-2.0
/* What the bits of PTYS's protocol masks mean. */
#include <kunit/visibility.h>
#include <linux/ethtool.h>

#include "port.h"

#define DATA_RATE_UNIT_MBPS 100

#define MODE(_mbps, _lanes, name)                                  \
	{                                                          \
		_mbps, _lanes, ETHTOOL_LINK_MODE_##name##_Full_BIT \
	}

/* Linux 6.12 has no names for lanes of 200 Gb/s. */
#define UNNAMED __ETHTOOL_LINK_MODE_MASK_NBITS

/* A bit stands for a speed and a number of lanes on any medium. We name the copper one. */
static const struct mlx5_link_mode {
	u32 mbps;
	u32 lanes;
	enum ethtool_link_mode_bit_indices ethtool;
} link_modes[] = {
	[0] = MODE(100, 1, 100baseT),	       [1] = MODE(1000, 1, 1000baseX),
	[3] = MODE(5000, 1, 5000baseT),	       [4] = MODE(10000, 1, 10000baseCR),
	[5] = MODE(40000, 4, 40000baseCR4),    [6] = MODE(25000, 1, 25000baseCR),
	[7] = MODE(50000, 2, 50000baseCR2),    [8] = MODE(50000, 1, 50000baseCR),
	[9] = MODE(100000, 4, 100000baseCR4),  [10] = MODE(100000, 2, 100000baseCR2),
	[11] = MODE(100000, 1, 100000baseCR),  [12] = MODE(200000, 4, 200000baseCR4),
	[13] = MODE(200000, 2, 200000baseCR2), [14] = { 200000, 1, UNNAMED },
	[15] = MODE(400000, 8, 400000baseCR8), [16] = MODE(400000, 4, 400000baseCR4),
	[17] = { 400000, 2, UNNAMED },	       [19] = MODE(800000, 8, 800000baseCR8),
	[20] = { 800000, 4, UNNAMED },
};

/* The older mask has a bit for each medium. @extended is the newer mask's bit, if it has one. */
static const struct {
	u32 mbps;
	u32 modes;
	u32 extended;
} legacy_modes[] = {
	{ 100, BIT(24), BIT(0) },
	{ 1000, GENMASK(1, 0) | BIT(25), BIT(1) },
	{ 10000, GENMASK(4, 2) | GENMASK(14, 12) | BIT(26), BIT(4) },
	{ 20000, BIT(5) },
	{ 25000, GENMASK(29, 27), BIT(6) },
	{ 40000, GENMASK(7, 6) | GENMASK(16, 15), BIT(5) },
	{ 50000, BIT(18) | GENMASK(31, 30), BIT(7) },
	{ 56000, BIT(8) },
	{ 100000, GENMASK(23, 20), BIT(9) },
};

u32 mlx5_link_modes_from_legacy(u32 legacy)
{
	u32 modes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(legacy_modes); i++)
		if (legacy & legacy_modes[i].modes)
			modes |= legacy_modes[i].extended;
	return modes;
}

u32 mlx5_link_modes_to_legacy(u32 modes)
{
	u32 legacy = 0;

	for (size_t i = 0; i < ARRAY_SIZE(legacy_modes); i++)
		if (modes & legacy_modes[i].extended)
			legacy |= legacy_modes[i].modes;
	return legacy;
}

u32 mlx5_link_modes_of_speed(u32 mbps)
{
	u32 modes = 0;

	for (size_t bit = 0; mbps && bit < ARRAY_SIZE(link_modes); bit++)
		if (link_modes[bit].mbps == mbps)
			modes |= BIT(bit);
	return modes;
}

/* A mode without a name cannot be asked for, so it goes with the others of its speed. */
u32 mlx5_link_modes_from_ethtool(const unsigned long *ethtool_modes)
{
	u32 modes = 0, unnamed = 0, same_speed = 0;

	for (size_t bit = 0; bit < ARRAY_SIZE(link_modes); bit++) {
		if (link_modes[bit].ethtool == UNNAMED) {
			unnamed |= BIT(bit);
		} else if (link_modes[bit].mbps &&
			   test_bit(link_modes[bit].ethtool, ethtool_modes)) {
			modes |= BIT(bit);
			same_speed |= mlx5_link_modes_of_speed(link_modes[bit].mbps);
		}
	}
	return modes | (unnamed & same_speed);
}

/* PTYS can give the speed in three ways, and firmware need not use them all. */
void mlx5_link_set_speed(struct mlx5_link *link, u32 oper_modes, u32 legacy_oper, u32 data_rate)
{
	link->mbps = data_rate * DATA_RATE_UNIT_MBPS;
	for (size_t i = 0; i < ARRAY_SIZE(legacy_modes); i++)
		if (legacy_oper & legacy_modes[i].modes)
			link->mbps = legacy_modes[i].mbps;
	link->lanes = link->mbps < SPEED_40000 ? 1 : 4;

	for (size_t bit = 0; bit < ARRAY_SIZE(link_modes); bit++) {
		if (oper_modes & BIT(bit) && link_modes[bit].mbps) {
			link->mbps = link_modes[bit].mbps;
			link->lanes = link_modes[bit].lanes;
		}
	}
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_link_set_speed);

void mlx5_link_modes_to_ethtool(u32 modes, unsigned long *ethtool_modes)
{
	for (size_t bit = 0; bit < ARRAY_SIZE(link_modes); bit++)
		if (modes & BIT(bit) && link_modes[bit].mbps && link_modes[bit].ethtool != UNNAMED)
			__set_bit(link_modes[bit].ethtool, ethtool_modes);
}
