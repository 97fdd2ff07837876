// SPDX-License-Identifier: GPL-2.0
#include "bond.h"
#include "cards.h"
#include "device.h"
#include "ethernet.h"
#include "ip.h"
#include "model.h"
#include "netdev.h"
#include "process.h"
#include "text.h"
#include "wait.h"

#define NETDEVS 4

const char *pf_name(int pf)
{
	return format("0000:00:%02x.%d", 4 + pf / 2, pf % 2);
}

/* The driver need not be loaded. */
void set_command_timeout(int ms)
{
	try_write_text("/sys/module/mlx5_core/parameters/cmd_timeout_ms", format("%d", ms));
}

/* Each name belongs to the right PCI function. */
static bool names_are_in_order(void)
{
	for (int i = 0; i < NETDEVS; i++) {
		const char *dir = format(DRIVER_DIR "%s", pf_name(i));

		if (!exists(format("%s/infiniband/mlx5_%d", dir, i)) ||
		    !exists(format("%s/net/eth%d", dir, i)))
			return false;
	}
	return true;
}

void unbind_all(void)
{
	for (int i = 0; i < NETDEVS; i++)
		try_write_text(DRIVER_DIR "unbind", pf_name(i));
}

/* Loading the driver again would not do: a rescan changes the order of probing. */
static void put_names_in_order(void)
{
	if (!exists("/sys/module/mlx5_ib") || !exists("/sys/module/rdma_ucm") ||
	    !exists("/sys/module/ib_umad"))
		run("modprobe -a mlx5_ib ib_umad rdma_ucm");
	if (names_are_in_order())
		return;
	unbind_all();
	for (int i = 0; i < NETDEVS; i++)
		write_text(DRIVER_DIR "bind", pf_name(i));
}

static void set_up_plain(void)
{
	put_names_in_order();
	assert_true(names_are_in_order());
}

static bool ports_are_unbonded(void)
{
	return !has_device("mlx5_bond_0") && !has_device("mlx5_bond_1") &&
	       model_stat("port.0.0.sends_on") < 0 && model_stat("port.1.0.sends_on") < 0;
}

static bool ports_have_devices(void)
{
	for (int i = 0; i < NETDEVS; i++)
		if (exists(format(DRIVER_DIR "%s", pf_name(i))) &&
		    !exists(format(DRIVER_DIR "%s/infiniband", pf_name(i))))
			return false;
	return true;
}

void reset_model(void)
{
	model("fault clear");
	set_command_timeout(60000);
	close_devices();
	for (int i = 0; i < NETDEVS; i++) {
		model("link %d.%d up", i / 2, i % 2);
		model("speed %d.%d default", i / 2, i % 2);
	}
}

static void tear_down_plain(void)
{
	bool was_bonded = has_device("mlx5_bond_0") || has_device("mlx5_bond_1");

	reset_model();
	reset_addresses();
	bond_delete("bond0");
	bond_delete("bond1");
	reset_ethernet();
	wait_until(ports_are_unbonded());

	for (int i = 0; i < NETDEVS; i++) {
		const char *netdev = format("eth%d", i);

		if (!exists(format("/sys/class/net/%s", netdev)))
			continue;
		set_up(netdev, false);
		set_mtu(netdev, 1500);
		set_host_address(netdev, 0);
	}
	if (was_bonded)
		wait_until(ports_have_devices());
}

const struct fixture plain_cards = { "plain", set_up_plain, tear_down_plain };
