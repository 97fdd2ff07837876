// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <libgen.h>
#include <linux/sockios.h>
#include <net/if.h>

#include "bond.h"
#include "cards.h"
#include "device.h"
#include "devlink.h"
#include "eswitch.h"
#include "ethernet.h"
#include "events.h"
#include "model.h"
#include "netdev.h"
#include "text.h"
#include "wait.h"

#define PCI_DIR "/sys/bus/pci/devices/"
#define PFS 4

const char *vf_name(int pf)
{
	return format("0000:00:06.%d", pf);
}

void unbind_vf(int pf)
{
	try_write_text(DRIVER_DIR "unbind", vf_name(pf));
}

void set_num_vfs(int pf, int count)
{
	const char *autoprobe = format(PCI_DIR "%s/sriov_drivers_autoprobe", pf_name(pf));

	write_text(autoprobe, "0");
	write_text(format(PCI_DIR "%s/sriov_numvfs", pf_name(pf)), format("%d", count));
	write_text(autoprobe, "1");
}

void rebind_pf(int pf)
{
	write_text(DRIVER_DIR "unbind", pf_name(pf));
	write_text(DRIVER_DIR "bind", pf_name(pf));
	set_num_vfs(pf, 1);
}

/* The directory of the first file that matches @pattern and holds @text, or NULL */
static char *find_dir(const char *pattern, const char *text)
{
	char *found = NULL;
	glob_t all;

	glob(pattern, 0, NULL, &all);
	for (size_t i = 0; i < all.gl_pathc && !found; i++)
		if (!text || !strcmp(read_text(all.gl_pathv[i]), text))
			found = dirname((char *)format("%s", all.gl_pathv[i]));
	globfree(&all);
	return found;
}

const char *find_representor(int pf, const char *port_name)
{
	char *dir = find_dir(format(PCI_DIR "%s/net/*/phys_port_name", pf_name(pf)), port_name);

	return dir ? basename(dir) : NULL;
}

struct ibv_context *open_under(const char *dir)
{
	char *device;

	wait_until((device = find_dir(format("%s/infiniband/*/node_guid", dir), NULL)));
	return open_device(basename(device));
}

struct ibv_context *open_pf(int pf)
{
	return open_under(format(PCI_DIR "%s", pf_name(pf)));
}

static struct function open_function(int pf, const char *dir, const char *port_name)
{
	struct function function = { dir, .representor = find_representor(pf, port_name) };
	char *netdev = find_dir(format("%s/net/*/address", dir), NULL);

	assert_non_null(netdev);
	function.netdev = basename(netdev);
	function.ctx = open_under(dir);
	if (function.representor)
		set_up(function.representor, true);
	set_up(function.netdev, true);
	return function;
}

struct function start_vf(int pf)
{
	write_text(DRIVER_DIR "bind", vf_name(pf));
	return open_function(pf, format(PCI_DIR "%s", vf_name(pf)), format("pf%dvf0", pf % 2));
}

struct function open_sf(int pf, int sfnum, uint32_t port)
{
	const char *dir = find_dir(format(PCI_DIR "%s/mlx5_core.sf.*/sfnum", pf_name(pf)),
				   format("%d", sfnum));
	struct function sf;

	assert_non_null(dir);
	sf = open_function(pf, dir, format("pf%dsf%d", pf % 2, sfnum));
	sf.port = port;
	return sf;
}

struct function start_sf(int pf, int sfnum)
{
	uint32_t port;

	must(try_add_sf(pf, sfnum, &port));
	must(try_set_sf_active(pf, port, true));
	return open_sf(pf, sfnum, port);
}

/* A query can give the final speed before the event for an earlier, passing one has been raised. */
int await_speed(const struct function *function, uint64_t speed)
{
	do {
		wait_until(speed_of(function->ctx) == speed);
		sync_port(function->ctx, function->netdev);
	} while (speed_of(function->ctx) != speed);
	return count_speed_changes(function->ctx);
}

static void add_bond(int card, const char *mode)
{
	bond_card(card, mode);
	wait_until(find_dir(format(PCI_DIR "%s/*/mlx5_bond_*/node_guid", pf_name(2 * card)), NULL));
}

void form_eswitch_lag(const char *mode)
{
	must(try_set_switchdev(0, true));
	must(try_set_switchdev(1, true));
	if (strcmp(mode, "multiport") != 0) {
		add_bond(0, mode);
	} else {
		must(try_set_multiport(true));
		set_up("eth0", true);
		set_up("eth1", true);
	}
}

struct ibv_context *bond_far_end(const char *mode)
{
	add_bond(1, strcmp(mode, "multiport") ? mode : "balance-xor");
	return open_pf(2);
}

void bridge_add_port(const char *netdev)
{
	struct ifreq request = { .ifr_name = "br0", .ifr_ifindex = if_nametoindex(netdev) };

	if (!socket_ioctl(SIOCBRADDBR, "br0"))
		set_up("br0", true);
	must(socket_ioctl(SIOCBRADDIF, &request));
	wait_until(net_attr_is(netdev, "brport/state", "3"));
}

void bridge_uplinks(void)
{
	if (exists("/sys/class/net/bond0")) {
		bridge_add_port("bond0");
		return;
	}
	for (int port = 0; port < 2; port++) {
		bridge_add_port(format("eth%d", port));
		write_text(format("/sys/class/net/eth%d/brport/isolated", port), "1");
	}
}

/* Without IPv6, the netdevs send nothing of their own accord. */
static void set_up_cards(void)
{
	write_text("/proc/sys/net/ipv6/conf/all/disable_ipv6", "1");
	write_text("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1");
	for (int pf = 0; pf < PFS; pf++) {
		set_num_vfs(pf, 1);
		unbind_vf(pf);
		must(try_set_switchdev(pf, pf >= 2));
	}
}

static void tear_down_cards(void)
{
	reset_model();
	reset_ethernet();
	for (int pf = 0; pf < PFS; pf++)
		unbind_vf(pf);
	if (exists("/sys/class/net/br0")) {
		set_up("br0", false);
		must(socket_ioctl(SIOCBRDELBR, "br0"));
	}
	must(try_set_switchdev(0, false));
	must(try_set_switchdev(1, false));
	bond_delete("bond0");
	bond_delete("bond1");
	for (int pf = 0; pf < PFS; pf++) {
		set_up(format("eth%d", pf), false);
		set_host_address(format("eth%d", pf), 0);
		wait_until(!model_stat(format("port.%d.0.lag", pf / 2)));
		wait_until(!model_stat(format("port.%d.%d.vf0.pages", pf / 2, pf % 2)));
	}
}

/* Only a small guest runs out of pages within seconds. */
const struct fixture small_guest = { "pages", set_up_cards, tear_down_cards };
const struct fixture cards_with_vfs = { "eswitch", set_up_cards, tear_down_cards };
