// SPDX-License-Identifier: GPL-2.0
/* What the user can choose of a port's physical layer, and the module in it. */
#include <linux/ethtool.h>

#include "dev.h"
#include "fw/reg.h"

#define MCIA_MOST_BYTES 48U
#define MCIA_HEADER_WORDS 4
#define MODULE_NUMBER GENMASK(7, 0) /* in a lane's entry of PMLP */

/* Reed-Solomon has one code for slow lanes and another for fast ones. */
static const struct {
	u32 ethtool;
	u32 codes;
} fecs[] = {
	{ ETHTOOL_FEC_OFF, BIT(0) },
	{ ETHTOOL_FEC_BASER, BIT(1) },
	{ ETHTOOL_FEC_RS, BIT(2) | BIT(7) },
	{ ETHTOOL_FEC_LLRS, BIT(9) },
};

#define FEC_FIELD(mode)                                                    \
	{                                                                  \
		__mlx5_start(pplm_reg, fec_override_cap_##mode),           \
			__mlx5_start(pplm_reg, fec_override_admin_##mode), \
			__mlx5_width(pplm_reg, fec_override_admin_##mode)  \
	}

/* Each class of link modes has its own setting. One that firmware lacks reads as zeros. */
static const struct {
	u16 offered;
	u16 chosen;
	u16 width;
} fec_fields[] = {
	FEC_FIELD(10g_40g), FEC_FIELD(25g),	FEC_FIELD(50g),	    FEC_FIELD(56g),
	FEC_FIELD(100g),    FEC_FIELD(50g_1x),	FEC_FIELD(100g_2x), FEC_FIELD(200g_4x),
	FEC_FIELD(400g_8x), FEC_FIELD(100g_1x), FEC_FIELD(200g_2x), FEC_FIELD(400g_4x),
	FEC_FIELD(800g_8x),
};

int mlx5_phy_set_modes(struct mlx5_core_dev *dev, u32 modes, bool autoneg)
{
	__be32 ptys[mlx5_words(ptys_reg)] = {}, now[mlx5_words(ptys_reg)];
	int err;

	mlx5_set(ptys_reg, ptys, local_port, MLX5_LOCAL_PORT);
	mlx5_set(ptys_reg, ptys, proto_mask, MLX5_PTYS_ETHERNET);
	memcpy(now, ptys, sizeof(now));
	err = mlx5_reg_read(dev, MLX5_ACCESS_PTYS, now, sizeof(now));
	if (err)
		return err;
	if (!autoneg && !mlx5_get(ptys_reg, now, an_disable_cap))
		return -EOPNOTSUPP;

	mlx5_set(ptys_reg, ptys, an_disable_admin, !autoneg);
	if (mlx5_get(ptys_reg, now, ext_eth_proto_capability))
		mlx5_set(ptys_reg, ptys, ext_eth_proto_admin, modes);
	else
		mlx5_set(ptys_reg, ptys, eth_proto_admin,
			 mlx5_link_modes_to_legacy(modes) &
				 mlx5_get(ptys_reg, now, eth_proto_capability));
	err = mlx5_reg_write(dev, MLX5_ACCESS_PTYS, ptys, sizeof(ptys));
	if (err)
		return err;
	dev->port.choice.modes = modes;
	dev->port.choice.autoneg = autoneg;
	return 0;
}

bool mlx5_phy_has_fec(const struct mlx5_core_dev *dev)
{
	return dev->kind == MLX5_PF &&
	       mlx5_get(pcam_reg, dev->port.pcam, port_access_reg_cap_mask.regs_5000_to_507f.pplm);
}

int mlx5_phy_query_fec(struct mlx5_core_dev *dev, __be32 pplm[mlx5_words(pplm_reg)])
{
	memset(pplm, 0, mlx5_bytes(pplm_reg));
	mlx5_set(pplm_reg, pplm, local_port, MLX5_LOCAL_PORT);
	return mlx5_reg_read(dev, MLX5_ACCESS_PPLM, pplm, mlx5_bytes(pplm_reg));
}

static u32 fec_to_ethtool(u32 codes)
{
	u32 fec = 0;

	for (size_t i = 0; i < ARRAY_SIZE(fecs); i++)
		if (codes & fecs[i].codes)
			fec |= fecs[i].ethtool;
	return fec;
}

void mlx5_phy_decode_fec(const __be32 *pplm, struct ethtool_fecparam *fec)
{
	u32 chosen = 0;

	for (size_t i = 0; i < ARRAY_SIZE(fec_fields); i++)
		chosen |= __mlx5_get(pplm, fec_fields[i].chosen, fec_fields[i].width);
	fec->fec = fec_to_ethtool(chosen) ?: ETHTOOL_FEC_AUTO;
	fec->active_fec = fec_to_ethtool(mlx5_get(pplm_reg, pplm, fec_mode_active)) ?:
				  ETHTOOL_FEC_NONE;
}

/* Link modes that lack @fec are left to choose for themselves. */
int mlx5_phy_set_fec(struct mlx5_core_dev *dev, u32 fec)
{
	bool possible = fec == ETHTOOL_FEC_AUTO;
	__be32 pplm[mlx5_words(pplm_reg)];
	int err = mlx5_phy_query_fec(dev, pplm);
	u32 codes = 0;

	if (err)
		return err;
	for (size_t i = 0; i < ARRAY_SIZE(fecs); i++)
		if (fec == fecs[i].ethtool)
			codes = fecs[i].codes;
	for (size_t i = 0; i < ARRAY_SIZE(fec_fields); i++) {
		u32 usable = codes & __mlx5_get(pplm, fec_fields[i].offered, fec_fields[i].width);

		__mlx5_set(pplm, fec_fields[i].chosen, fec_fields[i].width,
			   usable ? BIT(__fls(usable)) : 0);
		possible |= usable;
	}
	err = possible ? mlx5_reg_write(dev, MLX5_ACCESS_PPLM, pplm, sizeof(pplm)) : -EOPNOTSUPP;
	if (!err)
		dev->port.choice.fec = fec;
	return err;
}

int mlx5_phy_start(struct mlx5_core_dev *dev)
{
	const struct mlx5_link_choice *choice = &dev->port.choice;
	int err = choice->modes ? mlx5_phy_set_modes(dev, choice->modes, choice->autoneg) : 0;

	return err || !choice->fec ? err : mlx5_phy_set_fec(dev, choice->fec);
}

/* Returns how many bytes it has read. */
int mlx5_phy_read_module(struct mlx5_core_dev *dev, const struct ethtool_module_eeprom *page)
{
	__be32 pmlp[mlx5_words(pmlp_reg)] = {};
	int err;

	mlx5_set(pmlp_reg, pmlp, local_port, MLX5_LOCAL_PORT);
	err = mlx5_reg_read(dev, MLX5_ACCESS_PMLP, pmlp, sizeof(pmlp));
	for (u32 done = 0; !err && done < page->length; done += MCIA_MOST_BYTES) {
		u32 size = min(page->length - done, MCIA_MOST_BYTES);
		__be32 mcia[mlx5_words(mcia_reg)] = {};

		mlx5_set(mcia_reg, mcia, module,
			 mlx5_get(pmlp_reg, pmlp, lane0_module_mapping) & MODULE_NUMBER);
		mlx5_set(mcia_reg, mcia, i2c_device_address, page->i2c_address);
		mlx5_set(mcia_reg, mcia, page_number, page->page);
		mlx5_set(mcia_reg, mcia, device_address, page->offset + done);
		mlx5_set(mcia_reg, mcia, size, size);
		err = mlx5_reg_read(dev, MLX5_ACCESS_MCIA, mcia, sizeof(mcia));
		if (!err && mlx5_get(mcia_reg, mcia, status))
			return -EIO;
		memcpy(page->data + done, mcia + MCIA_HEADER_WORDS, size);
	}
	return err ?: page->length;
}
