// SPDX-License-Identifier: GPL-2.0
/* The QP state machine, against the masks that the manual page of ibv_modify_qp() requires. */
#include <compat/module.h>
#include <kunit/test.h>

#include "../verbs/qp_state.h"

#define TO_INIT (IB_QP_PKEY_INDEX | IB_QP_PORT)
#define TO_RTR (IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN)
#define RC_TO_RTR (TO_RTR | IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER)
#define RC_TO_RTS \
	(IB_QP_SQ_PSN | IB_QP_MAX_QP_RD_ATOMIC | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_TIMEOUT)

static const struct ib_device device = { .name = "kunit" };

/* What takes a QP to INIT, to RTR and to RTS */
static const struct {
	enum ib_qp_type type;
	u32 required[3];
} paths[] = {
	{ IB_QPT_RC, { TO_INIT | IB_QP_ACCESS_FLAGS, RC_TO_RTR, RC_TO_RTS } },
	{ IB_QPT_UC, { TO_INIT | IB_QP_ACCESS_FLAGS, TO_RTR, IB_QP_SQ_PSN } },
	{ IB_QPT_UD, { TO_INIT | IB_QP_QKEY, 0, IB_QP_SQ_PSN } },
	{ IB_QPT_RAW_PACKET, { IB_QP_PORT, 0, 0 } },
};

static int check(enum ib_qp_type type, enum ib_qp_state from, enum ib_qp_state to, u32 mask)
{
	mask |= IB_QP_STATE;
	return ib_qp_check_transition(&device, type, from, to, &mask);
}

static void each_required_attribute_is_required(struct kunit *test)
{
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		for (int from = IB_QPS_RESET; from < IB_QPS_RTS; from++) {
			unsigned long required = paths[i].required[from];
			enum ib_qp_type type = paths[i].type;
			unsigned int bit;

			KUNIT_EXPECT_EQ(test, check(type, from, from + 1, required), 0);
			for_each_set_bit(bit, &required, 32)
				KUNIT_EXPECT_EQ(test,
						check(type, from, from + 1, required & ~BIT(bit)),
						-EINVAL);
		}
	}
}

static void attributes_of_other_types_and_steps_are_refused(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, check(IB_QPT_UC, IB_QPS_INIT, IB_QPS_RTR, RC_TO_RTR), -EINVAL);
	KUNIT_EXPECT_EQ(test, check(IB_QPT_RC, IB_QPS_RTS, IB_QPS_RTS, IB_QP_QKEY), -EINVAL);
	KUNIT_EXPECT_EQ(test, check(IB_QPT_UD, IB_QPS_RTS, IB_QPS_RTS, IB_QP_QKEY), 0);
	KUNIT_EXPECT_EQ(test, check(IB_QPT_RC, IB_QPS_RTS, IB_QPS_RTS, IB_QP_PATH_MTU), -EINVAL);
}

static void only_reset_and_error_can_be_reached_out_of_turn(struct kunit *test)
{
	const enum ib_qp_type raw = IB_QPT_RAW_PACKET;

	for (int from = IB_QPS_RESET; from <= IB_QPS_ERR; from++) {
		KUNIT_EXPECT_EQ(test, check(raw, from, IB_QPS_RESET, 0), 0);
		KUNIT_EXPECT_EQ(test, check(raw, from, IB_QPS_ERR, 0), from ? 0 : -EINVAL);
		KUNIT_EXPECT_EQ(test, check(raw, from, IB_QPS_RTR, 0),
				from == IB_QPS_INIT ? 0 : -EINVAL);
	}
	KUNIT_EXPECT_EQ(test, check(raw, IB_QPS_RTS, IB_QPS_SQD, 0), -EOPNOTSUPP);
}

static void xrc_ignores_the_other_half(struct kunit *test)
{
	u32 mask = RC_TO_RTR;

	KUNIT_EXPECT_EQ(test,
			ib_qp_check_transition(&device, IB_QPT_XRC_INI, IB_QPS_INIT, IB_QPS_RTR,
					       &mask),
			0);
	KUNIT_EXPECT_EQ(test, mask, TO_RTR);
}

static struct kunit_case qp_state_cases[] = {
	KUNIT_CASE(each_required_attribute_is_required),
	KUNIT_CASE(attributes_of_other_types_and_steps_are_refused),
	KUNIT_CASE(only_reset_and_error_can_be_reached_out_of_turn),
	KUNIT_CASE(xrc_ignores_the_other_half),
	{},
};

static struct kunit_suite qp_state_suite = {
	.name = "ib_qp_state",
	.test_cases = qp_state_cases,
};

kunit_test_suite(qp_state_suite);

MODULE_IMPORT_NS("EXPORTED_FOR_KUNIT_TESTING");
